"""A few closed patterns of a finished run, without selecting them all.

Whether a pattern is closed depends only on patterns of the same count. So those above some count can be judged among
themselves, or mined again at that higher threshold.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from vatmine.family.family import Family
from vatmine.family.readable import temporary_log
from vatmine.family.selection import select
from vatmine.family.view import Test, View
from vatmine.report.head import Head, head_of
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.search.workspace import UNBOUNDED

CANDIDATES = 20  # patterns that are judged for each closed one that is wanted


@contextmanager
def temporary(log: BlockLog) -> Iterator[BlockLog]:
    try:
        yield log
    finally:
        log.delete()


@contextmanager
def family_of(family: Family, patterns: Patterns) -> Iterator[Family]:
    """Some patterns as a family of the same run, which takes any other count from the records and builds no index."""
    with temporary(temporary_log(family.run, family.run.kind.is_set)) as log:
        log.add(Patterns(*patterns[:3]))
        part = Family(family.run, log)
        part.counter.log = None
        yield part


def _is_plain(view: View) -> bool:
    """Whether the options of `mine` can say what the view does."""
    return view.folds and not len(view.window.allowed) and view.window.max_count >= UNBOUNDED


def _first_of(closed: BlockLog, view: View, k: int, head: Head) -> Head:
    """`closed` is complete as far down as `head` is."""
    found = head_of(closed, view, k)
    return Head(found.patterns, max(found.floor, head.floor), head.hurried and found.floor <= head.floor)


class Closed:
    def __init__(self, family: Family) -> None:
        self.family, self.run = family, family.run
        self.all_closed = bool(family.selected & {"closed", "maximal"} or self.run.query.colossal)
        self.noun = "maximal pattern" if "maximal" in family.selected else "closed pattern"
        self.all_frequent = self.run.holds_all and family.log is family.counter.log
        self._mined: tuple[float, BlockLog | None] = math.inf, None

    def first(self, view: View, k: int, patience: float = math.inf, test: Test | None = None) -> Head:
        """The view's k most frequent closed patterns, or fewer where few of its most frequent patterns are closed.

        A pattern that passes `test` has only super-patterns of the same count that do.
        """
        narrow = view.testing(test) if test else view
        if self.all_closed:
            return head_of(self.family.log, narrow, k, patience)
        searches = self.run.kind.selects("closed") and _is_plain(view) and not test
        # Where a search can follow, and gives the whole answer, most of the time is left to it.
        head = head_of(self.family.log, narrow, CANDIDATES * k, patience / 4 if searches else patience)
        if self.all_frequent and _is_plain(view) and view.window.max_size >= UNBOUNDED:
            joined = self._joined(head, k)
            if joined.patterns.number == k or head.floor < 0:
                return joined
            if not searches and (joined.patterns.number or head.hurried):
                return joined
        if searches and (head.patterns.number or head.hurried):
            return self._searched(view, k)
        if not head.patterns.number:
            return head
        return _first_of(self._down_to(int(head.patterns.counts[-1])), narrow, k, head)

    def _joined(self, head: Head, k: int) -> Head:
        with family_of(self.family, head.sure) as part, temporary(temporary_log(self.run, self.run.kind.is_set)) as log:
            select(part, "closed", log)
            return _first_of(log, View(log.window), k, head)

    def _remine(self, **changes: Any) -> BlockLog:
        query = self.run.query
        limits = {"min_size": query.min_size, "max_size": query.max_size, "include": query.include} | query.journey
        return self.run.remine(only="closed", **limits | changes)

    def _searched(self, view: View, k: int) -> Head:
        """A top-k search raises its own threshold, however many patterns share a closure."""
        window, run = view.window, self.run
        limits = {
            "min_size": max(window.min_size, run.query.min_size),
            "max_size": min(window.max_size, run.max_size) if window.max_size < UNBOUNDED else run.query.max_size,
            "include": (*run.query.include, *map(run.alphabet.values.__getitem__, window.required.tolist())),
            "min_count": max(window.min_count, run.min_count),
        }
        with temporary(self._remine(top=k + 1, **limits)) as log:
            return head_of(log, View(log.window), k)

    def _down_to(self, count: int) -> BlockLog:
        least, log = self._mined
        if log is None or count < least:
            if log:
                log.delete()
            self._mined = count, (log := self._remine(min_count=count))
        return log
