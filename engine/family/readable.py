"""A lazy view of a log, whose rows can be counted and read: what listings are made of."""

import copy
import itertools
import operator
import os
import sys
from collections.abc import Callable, Iterator
from typing import Generic, Self, TypeVar, overload

import numpy as np

from vatmine.errors import InputError
from vatmine.family.columns import Columns
from vatmine.family.ranking import Ranking
from vatmine.family.summary import Summary
from vatmine.family.view import View
from vatmine.options.checks import whole
from vatmine.run.run import Run
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import Window
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.search.blocks import Totals

Row = TypeVar("Row")


def temporary_log(run: Run, is_set: bool, columns: tuple[str, ...] = ()) -> BlockLog:
    """A log of buffered pages, which lasts as long as the session's other temporary pages."""
    return BlockLog(run.resources.buffered, f"derived/{os.urandom(8).hex()}/", is_set, columns=columns)


class Readable(Generic[Row]):
    def __init__(self, columns: Columns, log: BlockLog | None) -> None:
        """Without a log, a subclass makes one when it is first needed."""
        self.run, self.columns, self._log = columns.run, columns, log
        self.view = View(log.window if log else Window(is_set=False))
        self.cut_tie = False  # whether `top` left out a row that ranks with the last one kept
        self._totals: Totals | None = None

    @property
    def log(self) -> BlockLog:
        assert self._log
        return self._log

    @property
    def tests(self) -> int | None:
        """How many rows `max_p` has tested."""
        return None

    def _with(self, view: View) -> Self:
        other = copy.copy(self)
        other.view, other.cut_tie, other._totals = view, False, None
        return other

    def only_of(self, log: BlockLog) -> Self:
        """Some of its rows, which that log holds, in the same order."""
        other = self._with(View(log.window, order=self.view.order))
        other._log = log
        return other

    # Counting.

    @property
    def _records(self) -> int:
        return self.run.records

    @property
    def totals(self) -> Totals:
        if self._totals is None:
            self._totals = self.view.totals(self.log)
        return self._totals

    @property
    def total(self) -> int:
        """The number of rows. Unlike `len`, it may exceed 2^63."""
        return self.totals.patterns

    @property
    def summary_totals(self) -> Totals:
        """The totals, for a caller that will not go on to read the rows."""
        return self.totals

    @property
    def summary(self) -> Summary:
        return Summary.of(self.run, self.summary_totals, self.cut_tie, self.tests)

    def counted(self) -> str:
        return f"{self.total:,} {self.columns.noun.removesuffix('s' * (self.total == 1))}"

    def __len__(self) -> int:
        if self.total > sys.maxsize:
            raise OverflowError(f"len cannot return {self.total:,}; use .total")
        return self.total

    def __bool__(self) -> bool:
        return self.total > 0 if self.view.folds else next(self.view.scan(self.log), None) is not None

    # Reading.

    def batches(self) -> Iterator[Patterns]:
        """The rows as arrays, a bounded number at a time."""
        prepare_reading()
        batches = self.view.scan(self.log)
        return Ranking(self.columns, self.view.order).sorted(batches) if self.view.order else batches

    def pour(self, sink: Callable[[Patterns], None]) -> None:
        """Pass on the rows in any order, perhaps from several threads."""
        prepare_reading()
        for batch in self.view.scan(self.log):
            sink(batch)

    def __iter__(self) -> Iterator[Row]:
        return itertools.chain.from_iterable(map(self.columns.rows, self.batches()))

    @overload
    def __getitem__(self, place: int) -> Row: ...

    @overload
    def __getitem__(self, place: slice) -> Self: ...

    def __getitem__(self, place: int | slice) -> Row | Self:
        """A row, or a listing of some, by their places in the order of iteration."""
        if not isinstance(place, slice):
            if not -self.total <= operator.index(place) < self.total:
                raise IndexError(f"there is no row {place} among {self.counted()}")
            place %= self.total
            return next(iter(self[place : place + 1]))
        wanted = range(self.total)[place]
        if wanted.step < 0:
            raise InputError("rows cannot be read backwards; reverse a list of them")
        log, done = temporary_log(self.run, self.log.window.is_set, self.columns.stored), 0
        for batch in self.batches() if wanted else ():
            first = max(wanted.start - done, (wanted.start - done) % wanted.step)
            if first < batch.number:
                log.add(batch.take(np.arange(first, min(wanted.stop - done, batch.number), wanted.step)))
            if (done := done + batch.number) >= wanted.stop:
                break
        return self.only_of(log)

    def head(self, rows: int = 10) -> Self:
        """The first rows in the order of iteration. For the best by a column, use `top`."""
        return self[: whole(rows, "rows", 0)]
