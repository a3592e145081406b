"""Apply a mapper's bins and groups to the columns of grids."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids.grid import Grid, Spool, Table
from vatmine.readers.mapping.mapper import Bins, Mapper, names_of
from vatmine.readers.source import Job
from vatmine.readers.strings import concatenate, renamed
from vatmine.readers.tables.columns import find_column
from vatmine.readers.tables.where import numbers_in
from vatmine.readers.values import as_text
from vatmine.storage.sort import Sorter
from vatmine.vat.jit import F64, I32
from vatmine.vat.texts import Texts, texts_of

# A sorted row: a column's slot, a number whose bytes sort as it does, and how often a grid holds it.
TALLY = np.dtype([("slot", ">u4"), ("number", ">u8"), ("count", "<i8")])
SIGN = np.uint64(1 << 63)


def _sortable(numbers: F64) -> np.ndarray:
    bits = (numbers + 0.0).view(np.uint64)
    return np.where(bits & SIGN, ~bits, bits | SIGN)


def _number_at(key: int) -> float:
    bits = np.uint64(key)
    return float((bits ^ SIGN if bits & SIGN else ~bits).view(np.float64))


class _Column:
    """A binned column. `low`, `high` and `count` describe the numbers seen so far."""

    def __init__(self, slot: int, name: str, bins: Bins, job: Job) -> None:
        self.slot, self.name, self.bins, self._job = slot, name, bins, job
        self.low, self.high, self.count = math.inf, -math.inf, 0
        self.edges = list(bins.edges)

    def numbers(self, grid: Grid) -> tuple[I32, F64]:
        codes, found = numbers_in(grid, self.slot, self.name, self._job)
        numbers = np.array([math.nan if number is None else float(number) for number in found])
        if np.isinf(numbers).any():
            raise grid.fault(np.isinf(numbers)[codes], f"a number in column {self.name!r} is too large; mend it")
        return codes, numbers

    def survey(self, grid: Grid) -> Texts:
        codes, numbers = self.numbers(grid)
        known = ~np.isnan(numbers)
        tally = np.empty(np.count_nonzero(known), TALLY)
        tally["slot"], tally["number"], tally["count"] = self.slot, _sortable(numbers[known]), np.bincount(codes)[known]
        self.low, self.high = numbers[known].min(initial=self.low), numbers[known].max(initial=self.high)
        self.count += int(tally["count"].sum())
        return Texts(TALLY.itemsize * np.arange(len(tally) + 1), tally.view(np.uint8))

    def settle(self, cuts: Iterable[float]) -> None:
        self.edges = sorted({cut for cut in cuts if self.low < cut <= self.high})

    def labels(self) -> list[bytes]:
        """Each bin holds its lower edge. Given edges leave the two ends open; found ones end at the column's ends."""
        if self.bins.labels:
            return [label.encode() for label in self.bins.labels]
        ends = [-math.inf, *self.edges, math.inf] if self.bins.edges else [self.low, *self.edges, self.high]
        labels = [b"[%b,%b)" % (as_text(float(low)), as_text(float(high))) for low, high in pairwise(ends)]
        if self.bins.edges:
            labels[0] = b"(" + labels[0][1:]
        else:
            labels[-1] = labels[-1][:-1] + b"]"
        return labels

    def binned(self, grid: Grid) -> tuple[I32, Texts]:
        codes, numbers = self.numbers(grid)
        places = np.where(np.isnan(numbers), 0, 1 + np.searchsorted(self.edges, numbers, "right"))
        return places.astype(np.int32)[codes], texts_of([b"", *self.labels()])


class _HeavyValues:
    """Watches a column's numbers go by in order, and cuts on both sides of each that would fill a bin alone."""

    def __init__(self, column: _Column) -> None:
        self.cuts: list[float] = []
        self._enough = column.count / column.bins.equal_frequency
        self._last = np.zeros(0, TALLY)  # the latest number, which may go on in the next rows

    def add(self, tally: np.ndarray) -> None:
        if not len(tally):
            return
        tally = np.concatenate([self._last, tally])
        numbers, firsts = np.unique(tally["number"], return_index=True)
        counts = np.add.reduceat(tally["count"], firsts)
        for place in np.flatnonzero(counts >= self._enough).tolist():
            self.cuts += map(_number_at, numbers[place : place + 2].tolist())
        self._last = tally[-1:].copy()
        self._last["count"] = counts[-1]


def _quantiles(tallies: Iterable[Texts], columns: Sequence[_Column]) -> None:
    """Of n numbers in order, bin i of k starts at the one with n * i // k before it."""
    passed, cuts = dict.fromkeys(columns, 0), {column: list[float]() for column in columns}
    heavy = {column: _HeavyValues(column) for column in columns}
    for rows in tallies:
        tally = rows.data[rows.starts[0] : rows.starts[-1]].view(TALLY)
        for column in columns:
            own, bins = tally[tally["slot"] == column.slot], column.bins.equal_frequency
            ranks = np.arange(1, bins) * column.count // bins - passed[column]
            places = np.searchsorted(np.cumsum(own["count"]), ranks[ranks >= 0], "right")
            cuts[column] += map(_number_at, own["number"][places[places < len(own)]].tolist())
            heavy[column].add(own)
            passed[column] += int(own["count"].sum())
    for column in columns:
        column.settle([*cuts[column], *heavy[column].cuts])


def _surveyed(grids: Iterable[Grid], columns: Sequence[_Column], job: Job) -> Iterator[Grid]:
    """The same grids, once all of them have been seen and the columns have their edges."""
    spool = Spool(job)
    with Sorter(job.scratch, job.budget.work // 4) as sorter:
        for grid in grids:
            spool.add(grid)
            for column in columns:
                tally = column.survey(grid)
                if column.bins.equal_frequency:
                    sorter.add(tally)
        _quantiles(sorter.sorted(), [column for column in columns if column.bins.equal_frequency])
    for column in columns:
        if (bins := column.bins.equal_width) and column.count:
            step = column.high / bins - column.low / bins
            digits = 5 - math.floor(math.log10(step)) if step else 0  # so that a label shows its edges exactly
            column.settle(round(float(column.low + i * step), digits) for i in range(1, bins))
        job.bins[column.name] = {
            "edges": list(map(float, column.edges)),
            "labels": [each.decode() for each in column.labels()],
        }
    yield from spool.drain()


def recoded(grids: Iterable[Grid], table: Table, slots: dict[int, int], job: Job) -> Iterator[Grid]:
    """`slots` has the place in the grids of each column of the table that holds items or classes."""
    mapper: Mapper = job.reading.map

    def slot_of(name: str) -> int:
        if (column := find_column(table, name)) not in slots:
            raise InputError(
                f"{table.name}: the mapping changes the column {name!r}, which holds no items; list it among them"
            )
        return slots[column]

    binned = [_Column(slot_of(name), name, bins, job) for name, bins in mapper.bins.items()]
    grouped = {slot_of(name): names_of(groups) for name, groups in mapper.column_groups.items()}
    if unsettled := [column for column in binned if not (column.bins.edges or column.bins.labels)]:
        grids = _surveyed(grids, unsettled, job)
    for grid in grids:
        changes = {column.slot: column.binned(grid) for column in binned}
        for slot, names in grouped.items():
            codes, values = grid.column(slot)
            changes[slot] = codes, renamed(values, names)
        cells, parts = grid.cells.copy(), [grid.values]
        for slot, (codes, values) in changes.items():
            cells[:, slot] = codes + sum(part.number for part in parts)
            parts.append(values)
        yield grid._replace(cells=cells, values=concatenate(parts))
