"""Work that is measured inside a fresh Python process: `python calls.py FUNCTION JSON`.

Each function prepares what is not to be timed, and returns the work, which may return a number of patterns.
"""

import importlib
import io
import json
import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

Work = Callable[[], int | None]


def _records(data: str) -> list[list[int]]:
    with open(data) as file:
        return [list(map(int, line.split())) for line in file]


def count(data: str, options: dict[str, Any]) -> Work:
    import vatmine

    records = _records(data)
    vatmine.count([[1, 2], [1, 2, 3]], **options | {"min_count": 1})  # loads the kernels
    return lambda: vatmine.count(records, **options).patterns


def duckdb_sort(data: str, columns: list[str], out: str, memory: str, threads: int) -> Work:
    """Write some columns of a table to Parquet, in order of the first."""
    import duckdb

    def work() -> None:
        config: dict[str, Any] = {"memory_limit": memory, "threads": threads, "preserve_insertion_order": False}
        database = duckdb.connect(config=config | {"temp_directory": f"{out}.spill"})
        table = database.read_parquet(data) if data.endswith(".parquet") else database.read_csv(data, all_varchar=True)
        table.select(*columns).order(columns[0]).write_parquet(out)

    return work


def iterate(data: str, options: dict[str, Any]) -> Work:
    import vatmine

    return lambda: sum(1 for _ in vatmine.mine(data, **options))


def ask(command: str, inputs: list[str], options: dict[str, Any]) -> Work:
    """What a command does, with its rows as Python's objects."""
    import vatmine

    def rows() -> Iterable[object]:
        if command in ("mine", "rules"):
            yield from (vatmine.mine if command == "mine" else vatmine.mine_rules)(inputs[0], **options)
        elif command == "estimate":
            vatmine.estimate(inputs[0], **options)
        else:
            resources = {name: options.pop(name) for name in ("memory", "threads") if name in options}
            with vatmine.open(inputs[0], **resources) as session:
                if command == "add":
                    session.add(inputs[1])
                else:
                    k = options.pop("k")
                    yield from session.family().rules(**options, max_consequent=1).recommend_all(inputs[1], k=k)

    def work() -> int | None:
        found = sum(1 for _ in rows())
        return found if command in ("mine", "rules") else None

    return work


def least_of_top(data: str, options: dict[str, Any]) -> Work:
    import vatmine

    return lambda: min((found.count for found in vatmine.mine(data, **options)), default=1)


def _rows(data: str) -> Iterable[object]:
    """The rows of a file as its usual library gives them; of plain text, each line split."""
    module, ending = importlib.import_module, data.rpartition(".")[2]
    if ending == "sqlite":
        yield from module("sqlite3").connect(data).execute("select * from sales")
    elif ending == "xlsx":
        yield from module("openpyxl").load_workbook(data, read_only=True).active.values
    elif ending in ("parquet", "arrow"):
        yield module("pyarrow.parquet" if ending == "parquet" else "pyarrow.feather").read_table(data)
    elif ending == "jsonl":
        yield module("pyarrow.json").read_json(data)
    elif ending == "xml":
        yield from module("xml.etree.ElementTree").iterparse(data)
    elif ending == "zst":
        yield from map(bytes.split, io.BufferedReader(module("pyarrow").input_stream(data)))
    else:
        parse = json.loads if ending == "jsonl" else str.split
        parse = module("rdkit.Chem").MolFromSmiles if ending == "smi" else parse
        with module({"gz": "gzip", "xz": "lzma", "bz2": "bz2"}.get(ending, "io")).open(data, "rt") as file:
            yield from map(parse, file)


def read(data: str) -> Work:
    def work() -> None:
        deque(_rows(data), 0)

    return work


def _look_up(family: Any) -> None:
    for found in family.top(100):
        family.count(found.pattern)


QUERIES: dict[str, Callable[[Any], object]] = {
    "open": len,
    "iterate": lambda family: sum(1 for _ in family),
    "top": lambda family: list(family.top(100)),
    "sorted": lambda family: sum(1 for _ in family.sorted()),
    "containing": lambda family: len(family.containing(next(iter(family)).pattern[0])),
    "look-up": _look_up,
    "closed": lambda family: len(family.closed()),
    "maximal": lambda family: len(family.maximal()),
    "to-arrow": lambda family: family.to_arrow(),
    "to-pandas": lambda family: family.to_pandas(),
    "rules": lambda family: sum(1 for _ in family.rules(0.9, max_consequent=1)),
}


def query(session: str, name: str, options: dict[str, Any]) -> Work:
    import vatmine

    def work() -> None:
        with vatmine.open(session, read_only=True, **options) as opened:
            QUERIES[name](opened.family())

    return work


def pyfim_rules(data: str, min_count: int, confidence: float, out: str) -> Work:
    import fim

    records = _records(data)

    def work() -> int:
        # Mode "o" takes a rule's count from both its sides. The confidence is a float, so ties need some slack.
        rules = fim.arules(records, supp=-min_count, conf=100 * confidence - 1e-9, zmin=2, report="ac", mode="o")
        with open(out, "w") as file:
            file.writelines(f"{' '.join(map(str, body))}\t{head}\t{n}\t{share}\n" for head, body, n, share in rules)
        return len(rules)

    return work


def frame_rules(library: str, data: str, support: float, consequent: int | None) -> Work:
    import pandas as pd

    rows = pd.read_csv(data, usecols=["InvoiceNo", "Description"], dtype=str).dropna()
    rows["Description"] = rows["Description"].str.strip()
    module = importlib.import_module("mlxtend.frequent_patterns" if library == "mlxtend" else library)
    half = 0.5 - 1e-9  # the others divide floats, so ties need some slack

    def with_vatmine(rows: Any = rows, support: float = support) -> Any:
        family = module.mine(rows, id="InvoiceNo", item="Description", min_support=support)
        return family.rules(0.5, max_consequent=consequent).to_pandas()

    def with_mlxtend() -> Any:
        cells = rows.groupby(["InvoiceNo", "Description"]).size().unstack(fill_value=0) > 0
        return module.association_rules(module.fpgrowth(cells, support, use_colnames=True), min_threshold=half)

    def with_rusket() -> Any:
        cells = module.from_transactions(rows, "InvoiceNo", "Description")
        itemsets = module.fpgrowth(cells, min_support=support, use_colnames=True)
        return module.association_rules(itemsets, num_itemsets=len(cells), min_threshold=half)

    def with_pyfim() -> Any:
        baskets: dict[str, list[str]] = {}
        for invoice, item in zip(rows["InvoiceNo"].tolist(), rows["Description"].tolist(), strict=True):
            baskets.setdefault(invoice, []).append(item)
        least = math.ceil(support * len(baskets))
        return module.arules(list(baskets.values()), supp=-least, conf=100 * half, zmin=2, report="acl", mode="o")

    if library == "vatmine":
        with_vatmine(rows[:1000], 0.1)  # loads the kernels
    work = {"vatmine": with_vatmine, "mlxtend": with_mlxtend, "rusket": with_rusket, "fim": with_pyfim}[library]
    return lambda: len(work())


if __name__ == "__main__":
    prepared = globals()[sys.argv[1]](**json.loads(sys.argv[2]))
    began = time.perf_counter()
    patterns = prepared()
    print(json.dumps({"patterns": patterns, "seconds": round(time.perf_counter() - began, 4)}))
