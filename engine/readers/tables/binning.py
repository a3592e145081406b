"""Apply a mapper's bins and groups to the columns of grids."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from vatmine.errors import InputError
from vatmine.readers.counting import Count
from vatmine.readers.grids.grid import Grid, Table
from vatmine.readers.grids.spool import Spool
from vatmine.readers.mapping.mapper import OTHER_COLUMNS, Mapper, names_of
from vatmine.readers.source import Job
from vatmine.readers.strings import concatenate, renamed
from vatmine.readers.tables.binned import BinnedColumn
from vatmine.readers.tables.columns import find_column
from vatmine.readers.tables.sample import NO_VALUE
from vatmine.readers.tables.survey import Survey


def _changed(grid: Grid, binned: Iterable[BinnedColumn], grouped: Mapping[int, dict[str, str]]) -> Grid:
    changes = {column.slot: column.binned(grid) for column in binned}
    for slot, names in grouped.items():
        codes, values = grid.column(slot)
        changes[slot] = codes, renamed(values, names)
    if not changes:
        return grid
    cells, parts = grid.cells.copy(), [grid.values]
    for slot, (codes, values) in changes.items():
        cells[:, slot] = codes + sum(part.number for part in parts)
        parts.append(values)
    return grid._replace(cells=cells, values=concatenate(parts))


def _spooled(grids: Iterable[Grid], spool: Spool) -> Iterator[Grid]:
    for grid in grids:
        spool.add(grid)
        yield grid


def _surveyed(grids: Iterable[Grid], survey: Survey, job: Job) -> Iterator[Grid]:
    """The grids wait until all their numbers have been seen."""
    spool, count = Spool(job, "rows to bin"), Count(job.parts, "binned rows")
    survey.read(_spooled(grids, spool))
    for grid in spool.drain():
        job.watch("binning", count.number, "rows", count.number / survey.rows)
        count.number += len(grid.lines)
        yield _changed(grid, survey.columns.values(), {})
        job.parts.pause()


def recoded(grids: Iterable[Grid], table: Table, slots: dict[int, int], job: Job) -> Iterator[Grid]:
    """`slots` has the place in the grids of each column of the table that holds items or classes."""
    mapper: Mapper = job.reading.map

    def slot_of(name: str) -> int:
        if (column := find_column(table, name)) not in slots:
            raise InputError(
                f"{table.name}: the column {name!r} is to be binned or grouped, and holds no items; list it among them"
            )
        return slots[column]

    class_slot = None if job.reading.class_ is None else slot_of(job.reading.class_)
    binned = [BinnedColumn(slot_of(name), name, cut, job) for name, cut in mapper.bins.items() if name != OTHER_COLUMNS]
    grouped = {slot_of(name): names_of(groups) for name, groups in mapper.column_groups.items()}
    if OTHER_COLUMNS in mapper.bins:
        taken = {class_slot, *grouped, *(column.slot for column in binned)}
        auto = replace(mapper.bins[OTHER_COLUMNS], missing=NO_VALUE)
        binned += [BinnedColumn(slot, table.columns[i], auto, job) for i, slot in slots.items() if slot not in taken]
    settled = [column for column in binned if column.bins.edges or column.bins.labels]
    grids = (_changed(grid, settled, grouped) for grid in grids)
    if unsettled := [column for column in binned if column not in settled]:
        grids = _surveyed(grids, Survey(unsettled, class_slot, table.name, job), job)
    yield from grids
