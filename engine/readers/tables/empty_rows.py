"""In a onehot text file or workbook, a row of empty cells is a record with no items, or else only padding.

It is a record if another row of its file leaves an item's cell empty, since that is then how absence is written.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.readers.grids.grid import Grid
from vatmine.readers.grids.spool import Spool
from vatmine.readers.source import Job


def _has_gap(grid: Grid, first_item: int) -> np.ndarray:
    """Which rows have an empty cell among their items."""
    is_empty = np.diff(grid.values.starts) == 0
    if not is_empty.any():
        return np.zeros(len(grid.lines), np.bool_)
    return np.asarray(is_empty[grid.cells[:, first_item:]].any(axis=1))


def settle_empty_rows(grids: Iterable[Grid], first_item: int, name: str, job: Job) -> Iterator[Grid]:
    """One file's grids, with or without their empty rows. From the first such row, they wait until that is known."""
    waiting = Spool(job)
    are_records, empty_rows = False, 0
    if kept := job.parts.resumed("empty rows", lambda: [are_records, empty_rows]):
        are_records, empty_rows = kept
    for grid in grids:
        empty_rows += grid.empty_rows
        are_records = are_records or int(_has_gap(grid, first_item).sum()) > grid.empty_rows
        if empty_rows and not are_records:
            waiting.add(grid)
        else:
            yield from waiting.drain()
            yield grid
    for grid in waiting.drain():
        yield grid.take(~_has_gap(grid, first_item))
    if empty_rows and are_records:
        counted = "1 empty row is a record" if empty_rows == 1 else f"{empty_rows:,} empty rows are records"
        job.note(f"{name}: {counted} with no items, as other rows write absence as an empty cell")
