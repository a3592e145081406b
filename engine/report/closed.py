"""A few closed patterns of a finished run, without selecting them all.

Whether a pattern is closed depends only on patterns of the same count. So those above some count can be judged among
themselves, or mined again at that higher threshold.
"""

import copy
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from vatmine.family.family import Family
from vatmine.family.readable import temporary_log
from vatmine.family.selection import select
from vatmine.family.view import Test, View
from vatmine.report.head import Head, head_of
from vatmine.report.patience import UNHURRIED, Patience
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.search.workspace import UNBOUNDED

CANDIDATES = 20  # patterns that are judged for each closed one that is wanted
BEFORE_SEARCHING = 0.1  # seconds of reading the family, where mining again would give the answer too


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


def _has_sub_patterns(family: Family) -> bool:
    """Whether its log has every frequent pattern, up to the run's largest size."""
    run = copy.copy(family.run)
    run.query = replace(run.query, max_size=None)
    return run.holds_all and family.log is family.counter.log


class Closed:
    def __init__(self, family: Family) -> None:
        self.family, self.run = family, family.run
        self.all_closed = bool(family.selected & {"closed", "maximal"} or self.run.query.colossal)
        self.noun = "maximal pattern" if "maximal" in family.selected else "closed pattern"
        self.all_frequent = _has_sub_patterns(family)
        self._mined: tuple[float, BlockLog | None] = math.inf, None

    def first(self, view: View, k: int, patience: Patience = UNHURRIED, test: Test | None = None) -> Head:
        """The view's k most frequent closed patterns, or fewer where few of its most frequent patterns are closed.

        A pattern that passes `test` has only super-patterns of the same count that do. Only endless patience lets the
        records be mined again, which one thread at a time may do.
        """
        narrow = view.testing(test) if test else view
        if self.all_closed:
            return head_of(self.family.log, narrow, k, patience)
        searches = self.run.kind.selects("closed") and _is_plain(view) and not test
        head = head_of(
            self.family.log, narrow, CANDIDATES * k, patience.at_most(BEFORE_SEARCHING) if searches else patience
        )
        if not (head.patterns.number or head.hurried):
            return head
        found = Head(head.patterns.part(0, 0), self.family.log.header.highest, True)
        if self.all_frequent and _is_plain(view) and view.window.max_size >= self.run.max_size:
            found = self._joined(head, k)
            if found.patterns.number == k or found.floor < 0:
                return found._replace(hurried=False)
            if not searches and found.floor <= head.floor and (found.patterns.number or head.hurried):
                return found
        if not patience.is_endless:
            return found._replace(hurried=True)
        if searches:
            return self._searched(view, k)
        return _first_of(self._down_to(int(head.patterns.counts[-1])), narrow, k, head)

    def _joined(self, head: Head, k: int) -> Head:
        """A pattern of the run's largest size cannot be judged, as the family lacks its super-patterns."""
        largest = head.patterns.counts[head.patterns.sizes >= self.run.max_size]
        head = head._replace(floor=int(largest.max(initial=head.floor)))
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
