"""Long tables, whose rows are grouped by id before they are mined. DuckDB, which only sorts them, is the baseline."""

import functools
import importlib.util
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from vatmine.buffer.system import cores

from .contest import BASELINE, Bench, Contest, Program, flags_of
from .samples import SEED

MEMORY = "256M"
ROWS_A_RECORD, ROWS_AT_ONCE, PRODUCTS = 10, 1 << 17, 20_000


def _parts(records: int, in_order: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Baskets and products, of which a few are common."""
    random = np.random.default_rng(SEED)
    for first in range(0, records * ROWS_A_RECORD, ROWS_AT_ONCE):
        rows = np.arange(first, min(first + ROWS_AT_ONCE, records * ROWS_A_RECORD))
        baskets = rows // ROWS_A_RECORD if in_order else random.integers(0, records, len(rows))
        yield baskets, (PRODUCTS * random.random(len(rows)) ** 4).astype(np.int32)


def _shuffled(path: Path, records: int) -> None:
    schema = pa.schema({"basket": pa.int64(), "product": pa.int32()})
    with pq.ParquetWriter(path, schema) as file:
        for columns in _parts(records, in_order=False):
            file.write_table(pa.table(list(columns), schema=schema))


def _orders(path: Path, records: int) -> None:
    """As a shop exports them: an order's rows together, text ids, and columns that are not mined."""
    with path.open("wb") as file:
        for baskets, products in _parts(records, in_order=True):
            basket, product = (pa.array(column).cast(pa.string()) for column in (baskets, products))
            columns = {
                "basket": pc.binary_join_element_wise("order", basket, "-"),
                "product": product,
                "description": pc.binary_join_element_wise("The product with the number", product, " "),
                "quantity": products % 7 + 1,
                "day": pa.array((baskets // 5000).astype(np.int32), pa.date32()),
                "price": products % 400 / 20,
            }
            options = pyarrow.csv.WriteOptions(include_header=not file.tell(), quoting_style="none")
            pyarrow.csv.write_csv(pa.table(columns), file, options)


GENERATED: dict[str, tuple[Callable[[Path, int], None], str]] = {
    "shuffled.parquet": (_shuffled, "0.1%"),
    "orders.csv": (_orders, "1%"),
}


def _programs(bench: Bench, data: Path, id: str, item: str, support: str) -> Iterator[Program]:
    memory = bench.options.memory or MEMORY
    for threads in bench.options.threads or ["default"]:
        options = {"id": id, "item": item, "min_support": support, "memory": memory}
        options |= {} if threads == "default" else {"threads": threads}
        yield bench.command(f"{threads} threads, {memory}", ["mine", data, *flags_of(options)])
    if not importlib.util.find_spec("duckdb"):
        bench.skipped["duckdb"] = "the duckdb package"
        return
    sorting = {"data": data, "columns": [id, item], "out": bench.folder / "sorted.parquet"}
    yield bench.call("DuckDB sorts it", "duckdb_sort", BASELINE, True, **sorting, memory=f"{memory}B", threads=cores())


def _generated(bench: Bench, name: str, records: int) -> Iterator[Program]:
    write, support = GENERATED[name]
    path = bench.work / "generated" / f"{records}-{name}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(draft := path.with_name(f"draft-{name}"), records)
        draft.rename(path)
    return _programs(bench, path, "basket", "product", support)


def grouping(bench: Bench) -> Iterator[Contest]:
    """Long tables mined within a small budget, beside DuckDB sorting them."""
    for given in bench.options.table:
        path, id, item, support = given.rsplit(":", 3)
        programs = functools.partial(_programs, bench, Path(path).resolve(), id, item, support)
        yield Contest(f"{Path(path).name} at {support}", programs)
    for records in () if bench.options.table else bench.options.records or [1_000_000]:
        for name in GENERATED:
            yield Contest(
                f"{name}, {records * ROWS_A_RECORD:,} rows", functools.partial(_generated, bench, name, records)
            )
