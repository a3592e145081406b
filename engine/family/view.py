"""A lazy choice among the patterns of a log, and the order in which they are read."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vatmine.run.run import Run
from vatmine.storage.family.log import BlockLog, add_totals
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.sort import Sorter
from vatmine.vat.bulk.family.batches import Patterns, batches_of, entries_of, tallies_of
from vatmine.vat.bulk.family.entries import UNBOUNDED, Cursor, Window
from vatmine.vat.bulk.family.keys import keys_of, patterns_of
from vatmine.vat.jit import I32, U8
from vatmine.vat.search.blocks import Totals

Test = Callable[[Patterns], np.ndarray]
SAMPLED_PAGES = 8


@dataclass(frozen=True)
class View:
    """The window is applied to folded entries, by compiled code; the tests, to what it lets through."""

    window: Window
    tests: tuple[Test, ...] = ()
    order: str | None = None
    limits: tuple[Test, ...] = ()  # those of the tests that, like the window, look at no measure

    def sizes(self, least: int, most: int = UNBOUNDED) -> "View":
        w = self.window
        return replace(self, window=w._replace(min_size=max(w.min_size, least), max_size=min(w.max_size, most)))

    def counts(self, least: int, most: int = UNBOUNDED) -> "View":
        w = self.window._replace(max_count=min(self.window.max_count, most))
        if least > w.min_count:
            w = w._replace(min_count=min(least, UNBOUNDED), last_size=UNBOUNDED)
        return replace(self, window=w)

    def up_to(self, last: Patterns) -> "View":
        """Nothing after this pattern of the view, in order of count."""
        bound = {"min_count": int(last.counts[0]), "last_size": int(last.sizes[0])}
        return replace(self, window=self.window._replace(last=last.codes.words.copy(), **bound))  # type: ignore[arg-type]

    def requiring(self, labels: I32) -> "View":
        required = np.union1d(self.window.required, labels).astype(np.int32)
        return replace(self, window=self.window._replace(required=required))

    def allowing(self, allowed: U8) -> "View":
        before = self.window.allowed
        return replace(self, window=self.window._replace(allowed=allowed & before if len(before) else allowed))

    def testing(self, test: Test) -> "View":
        return replace(self, tests=(*self.tests, test))

    def limiting(self, test: Test) -> "View":
        return replace(self.testing(test), limits=(*self.limits, test))

    def nothing(self) -> "View":
        return self.sizes(1, 0)

    @property
    def folds(self) -> bool:
        """Whether an entry can be judged without unfolding it."""
        return not self.tests and self.window.last_size == UNBOUNDED

    def passing(self, batch: Patterns) -> Patterns:
        for test in self.tests:
            if batch.number:
                batch = batch.take(test(batch))
        return batch

    def read(self, cursor: Cursor) -> Iterator[Patterns]:
        return (batch for batch in map(self.passing, batches_of(cursor, self.window)) if batch.number)

    def scan(self, log: BlockLog) -> Iterator[Patterns]:
        """The patterns as the log has them, whatever `order` is."""
        for cursor in log.cursors(self.window):
            yield from self.read(cursor)

    def sample(self, log: BlockLog) -> Iterator[Patterns]:
        """The first batch of a few pages, from all over the log."""
        for cursor in itertools.islice(log.cursors(self.window), 0, None, log.pages // SAMPLED_PAGES + 1):
            yield from itertools.islice(self.read(cursor), 1)

    def totals(self, log: BlockLog) -> Totals:
        totals, window = Totals(), self.window
        if not self.tests and log.header.within(window):
            return log.totals
        for page, header in log.headers():
            if not self.tests and header.within(window):
                add_totals(totals, header.totals)
            elif header.meets(window) and self.folds:
                for rows in entries_of(log.cursor(page, header), window):
                    totals.add(tallies_of(*rows.T), window.min_size, window.max_size)
            elif header.meets(window):
                for batch in self.read(log.cursor(page, header)):
                    add_totals(totals, totals_of(batch))
        return totals


def totals_of(batch: Patterns) -> Totals:
    totals, sizes = Totals(support_sum=int(batch.counts.sum())), np.bincount(batch.sizes)
    totals.by_size.update({size: int(sizes[size]) for size in np.flatnonzero(sizes).tolist()})
    return totals


def sorter_for(run: Run) -> Sorter:
    """Two of these, and the batches around them, fit in the budget."""
    return Sorter(
        run.scratch, run.budget.work * 3 // 8, run.budget.threads, partial(run.resources.limit.check, "sorting")
    )


def in_code_order(
    run: Run, batches: Iterable[Patterns], columns: int, parts: Parts = WHOLE, name: str = ""
) -> Iterator[Patterns]:
    """By code, then by descending count, then by size."""
    with sorter_for(run).take_part(parts, name) as sorter:
        for batch in batches:
            sorter.add(keys_of(batch, by_code=True))
        for rows in sorter.sorted(parts.pause):
            yield patterns_of(rows, columns, by_code=True)
