"""Find the edges of bins from all of their columns' numbers, which are tallied and sorted within the budget."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids.grid import Grid
from vatmine.readers.mapping import by_frequency, by_rate
from vatmine.readers.relabel import given_classes
from vatmine.readers.source import Job
from vatmine.readers.strings import words
from vatmine.readers.tables.binned import BinnedColumn
from vatmine.readers.tables.columns import listing
from vatmine.readers.tables.doubts import mined_id
from vatmine.readers.values import as_label, number_values
from vatmine.storage.sort import Sorter
from vatmine.vat.jit import F64
from vatmine.vat.texts import Texts

AUTO_BINS = 4  # with no target
# A sorted row: a column's slot, a number whose bytes sort as it does, a grid's rows that hold it, and their targets.
TALLY = np.dtype([("slot", ">u4"), ("number", ">u8"), ("count", "<i4"), ("hits", "<i4")])
SIGN = np.uint64(1 << 63)
NO_SPANS = np.zeros(0, by_rate.SPAN)


def _sortable(numbers: F64) -> np.ndarray:
    bits = (numbers + 0.0).view(np.uint64)
    return np.where(bits & SIGN, ~bits, bits | SIGN)


def _numbers(tally: np.ndarray) -> F64:
    bits = tally["number"].astype(np.uint64)
    return np.where(bits & SIGN, bits ^ SIGN, ~bits).view(np.float64)


def _by_slot(rows: Texts) -> Iterator[tuple[int, np.ndarray]]:
    tally = rows.data[rows.starts[0] : rows.starts[-1]].view(TALLY)
    for own in np.split(tally, np.flatnonzero(np.diff(tally["slot"])) + 1) if len(tally) else ():
        yield int(own["slot"][0]), own


class Survey:
    """`columns` loses those of `--bins auto` that turn out not to need bins."""

    def __init__(self, columns: list[BinnedColumn], class_slot: int | None, name: str, job: Job) -> None:
        self.columns = {column.slot: column for column in columns}
        self._class_slot, self._name, self._job = class_slot, name, job
        self._is_auto = any(column.bins.auto for column in columns)
        self._target = job.target if self._is_auto else None
        self.rows = self._hits = self._sorted = 0
        self._is_tallied = self._is_done = False
        self._slot: int | None = None  # of the column that is being cut, in one of these two ways
        self._quantiles, self._spans = by_frequency.Quantiles(), NO_SPANS
        job.parts.attributes("survey", self, "rows", "_hits", "_sorted", "_is_tallied", "_is_done", "_slot")
        if kept := job.parts.resumed("surveyed columns", self._state):
            self._restore(kept)
        are_given = self._target is not None and job.reading.classes is not None
        self._classes = islice(given_classes(job) if are_given else (), self.rows, None)

    def _state(self) -> dict[str, Any]:
        return {
            "columns": [[slot, column.state()] for slot, column in self.columns.items()],
            "quantiles": vars(self._quantiles),
            "spans": self._job.parts.save([self._spans.view(np.int64)]) if len(self._spans) else None,
        }

    def _restore(self, kept: dict[str, Any]) -> None:
        self.columns = {slot: self.columns[slot] for slot, _ in kept["columns"]}
        for slot, state in kept["columns"]:
            self.columns[slot].restore(state)
        self._quantiles = by_frequency.Quantiles(**kept["quantiles"])
        if kept["spans"]:
            self._spans = self._job.parts.load(kept["spans"])[0].view(by_rate.SPAN)

    def _have_target(self, grid: Grid) -> np.ndarray:
        marks = np.zeros(len(grid.lines), np.bool_)
        if self._target is None or (self._class_slot is None and self._job.reading.classes is None):
            return marks
        if self._class_slot is None:
            codes, names = number_values(list(islice(self._classes, len(marks))), as_label)
        else:
            codes, names = grid.column(self._class_slot)
        marks[: len(codes)] = np.array([name == self._target for name in words(names)], np.bool_)[codes]
        return marks

    def _tally(self, column: BinnedColumn, grid: Grid, hits: np.ndarray) -> Texts:
        codes, numbers = column.numbers(grid)
        known = ~np.isnan(numbers)
        tally = np.empty(np.count_nonzero(known), TALLY)
        tally["slot"], tally["number"] = column.slot, _sortable(numbers[known])
        tally["count"], tally["hits"] = np.bincount(codes)[known], np.bincount(codes, hits)[known]
        column.observe(numbers[known], int(tally["count"].sum()))
        return Texts(TALLY.itemsize * np.arange(len(tally) + 1), tally.view(np.uint8))

    def _add(self, grid: Grid, sorter: Sorter) -> None:
        hits = self._have_target(grid)
        self.rows, self._hits = self.rows + len(hits), self._hits + int(hits.sum())
        for column in list(self.columns.values()):
            try:
                tally = self._tally(column, grid, hits)
            except InputError as error:
                if not column.bins.auto:
                    raise
                del self.columns[column.slot]
                if column.is_mostly_numbers(grid):
                    self._job.note(f"--bins auto does not cut column {column.name!r}: {error.message}")
                continue
            if not column.bins.equal_width:
                sorter.add(tally)

    def _is_cut_by_rate(self, column: BinnedColumn) -> bool:
        return column.bins.auto and 0 < self._hits < self.rows

    def _take(self, column: BinnedColumn, tally: np.ndarray) -> None:
        """The next of the sorted tallies."""
        if column.slot != self._slot:
            self._end_column()
            self._slot = column.slot
        numbers = _numbers(tally)
        if self._is_cut_by_rate(column):
            more = np.rec.fromarrays([numbers, numbers, tally["count"], tally["hits"]], by_rate.SPAN)
            self._spans = by_rate.extended(self._spans, np.asarray(more).astype(by_rate.SPAN), column.count)
        else:
            self._quantiles.add(numbers, tally["count"], column.count, column.bins.equal_frequency or AUTO_BINS)
        self._sorted += int(tally["count"].sum())

    def _end_column(self) -> None:
        if self._slot is None:
            return
        column = self.columns[self._slot]
        if self._is_cut_by_rate(column):
            column.settle(by_rate.edges_of(self._spans))
            self._job.cut_for = self._target
            if not column.edges:
                column.leave_out()
        else:
            column.settle(self._quantiles.edges)
        self._slot, self._quantiles, self._spans = None, by_frequency.Quantiles(), NO_SPANS

    def _pause(self) -> None:
        total = sum(column.count for column in self.columns.values() if not column.bins.equal_width)
        self._job.watch("sorting", self._sorted, "numbers", self._sorted / max(total, 1))
        self._job.parts.pause()

    def read(self, grids: Iterable[Grid]) -> None:
        """It takes no grids if a checkpoint has seen them all."""
        if self._is_done:
            return
        job = self._job
        with Sorter(job.scratch, job.budget.work // 4).take_part(job.parts, "tallies") as sorter:
            for grid in () if self._is_tallied else grids:
                self._add(grid, sorter)
            kept = (column for column in self.columns.values() if column.has_many_numbers or not column.bins.auto)
            self.columns, self._is_tallied = {column.slot: column for column in kept}, True
            for rows in sorter.sorted(self._pause):
                for slot, tally in _by_slot(rows):
                    if slot in self.columns:
                        self._take(self.columns[slot], tally)
                self._pause()
        self._end_column()
        self._settle()
        self._is_done = True

    def _settle(self) -> None:
        job = self._job
        for column in self.columns.values():
            if (bins := column.bins.equal_width) and column.count:
                step = column.high / bins - column.low / bins
                digits = 5 - math.floor(math.log10(step)) if step else 0  # so that a label shows its edges exactly
                column.settle(round(float(column.low + i * step), digits) for i in range(1, bins))
            labels = [each.decode() for each in column.labels()]
            job.bins[column.name] = {"edges": list(map(float, column.edges)), "labels": labels}
            if column.bins.missing:
                job.bins[column.name]["missing"] = list(column.bins.missing)
        if self._is_auto:
            self._tell()

    def _tell(self) -> None:
        job, columns = self._job, [column for column in self.columns.values() if column.bins.auto]
        way = "into bins of equal frequency" if job.cut_for is None else f"where the rate of {job.cut_for!r} changes"
        if cut := [column.name for column in columns if column.edges]:
            job.note(f"{self._name}: {listing(cut)}: cut {way} (--bins)")
        flat = [column.name for column in columns if not column.edges]
        doubts = {name: job.names.within(mined_id(self._name, name)) for name in flat}
        for name in [name for name in flat if doubts[name] in job.notes]:
            job.notes.remove(doubts[name])
            job.note(f"{self._name}: column {name!r} is taken as an id, and is not mined")
            flat.remove(name)
        if flat:
            job.note(f"{self._name}: {listing(flat)}: left out, as no cut changes the rate; --bins COL=4 keeps one")
        if not columns:
            job.note(f"{self._name}: --bins auto found no column of over 10 different numbers to cut")
        for column in columns:
            if marks := sorted(column.marks - {*job.reading.missing}):
                job.note(f"{self._name}: among the numbers of {column.name!r}, {listing(marks)} is taken as missing")
