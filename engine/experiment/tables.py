"""The first records of a table, in the table's own format: its first rows, or all the rows of its first ids."""

import codecs
import io
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from vatmine.errors import InputError
from vatmine.options.reading import Reading
from vatmine.options.resources import Allowance
from vatmine.readers.files import TextFile, arrow
from vatmine.readers.grids.grid import Grid
from vatmine.readers.source import Job
from vatmine.readers.strings import among
from vatmine.readers.tables.formats import table_of
from vatmine.readers.tables.records import TableReader
from vatmine.run.resources import Resources
from vatmine.vat.jit import I64


def _grids(source: Path, reading: Reading) -> Iterator[Grid]:
    """As `mine` reads them, with the ids in the first columns."""
    with closing(Resources(Allowance())) as resources:
        job = Job(str(source), reading, None, resources.budget, resources.scratch)
        table = table_of(str(source), None, job)
        yield from TableReader(table, job).scanner.grids(table, list(reading.id))


def _ids(grid: Grid, reading: Reading) -> list[object]:
    """One for each row; None where it lacks one."""
    if grid.ids:
        return [str(number).encode() for number in grid.ids.values.tolist()]
    if not reading.id:
        return list(grid.lines.tolist())
    values, cells = grid.values.tolist(), grid.cells[:, : len(reading.id)]
    lacking = np.asarray(among(grid.values, reading.missing)[cells].any(axis=1)).tolist()
    rows = zip(cells.tolist(), lacking, strict=True)
    return [None if lacks else b"\0".join(values[code] for code in row) for row, lacks in rows]


def chosen_rows(source: Path, records: int, reading: Reading) -> tuple[I64, np.ndarray]:
    """The line or the number at which each row starts, and whether it belongs to one of the first records."""
    seen: set[object] = set()
    starts, kept = [np.zeros(0, np.int64)], []
    for grid in _grids(source, reading):
        starts.append(grid.lines)
        for id in _ids(grid, reading):
            if id is not None and len(seen) < records:
                seen.add(id)
            kept.append(id in seen)
        if not reading.id and len(kept) > records:
            break
    if len(seen) < records:
        raise InputError(f"{source} has {len(seen):,} records, not {records:,}; lower --records")
    return np.concatenate(starts), np.array(kept)


def text_head(source: Path, records: int, reading: Reading) -> Iterator[bytes]:
    """All that comes before the first row is kept."""
    starts, kept = chosen_rows(source, records, reading)
    verdicts = zip(starts.tolist(), kept.tolist(), strict=True)
    (start, verdict), is_kept = next(verdicts), True
    encoder = codecs.getincrementalencoder(reading.encoding or "utf-8")()
    with io.TextIOWrapper(io.BufferedReader(TextFile(str(source), reading.encoding)), "utf-8", newline="") as lines:
        for number, line in enumerate(lines, 1):
            if number == start:
                is_kept, (start, verdict) = verdict, next(verdicts, (0, False))
            if is_kept:
                yield encoder.encode(line)
            elif not start:
                return


def parquet_head(source: Path, records: int, reading: Reading) -> Iterator[bytes]:
    starts, kept = chosen_rows(source, records, reading)
    places, done = starts[kept] - 1, 0
    parquet, out = arrow("pyarrow.parquet"), io.BytesIO()
    with parquet.ParquetFile(source) as file, parquet.ParquetWriter(out, file.schema_arrow) as writer:
        for batch in file.iter_batches(1 << 20):
            first, last = np.searchsorted(places, [done, done + batch.num_rows])
            writer.write_batch(batch.take(places[first:last] - done))
            done += batch.num_rows
    yield out.getvalue()
