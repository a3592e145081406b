"""Passing over all the patterns or rules of a family or, where they are too many, over the most frequent.

A pass returns its floor: it has seen every row with a higher count. That is -1 if it has seen them all.
"""

import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vatmine.family.family import Family
from vatmine.family.listing import Listing
from vatmine.family.view import View
from vatmine.options.rules import Demands
from vatmine.report.closed import family_of
from vatmine.report.head import Head, head_of
from vatmine.report.patience import Check, Patience
from vatmine.rules.rules import Rules
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.search.blocks import Totals

Sink = Callable[[Patterns], None]


class Effort(NamedTuple):
    patterns: float  # so many are read
    rules: float  # so many are made, going by the patterns' sizes
    head: int  # the most frequent patterns that stand in for a family with more
    patience: float = math.inf  # seconds in which to find those


QUICK = Effort(200_000, 100_000, 500, 0.05)  # for a click
FOR_REPORT = Effort(20_000_000, 20_000_000, 20_000)
FOR_A_LABEL = Effort(0, 0, 20, 0.05)  # where a report's pass has missed it
THOROUGH = Effort(500_000_000, 50_000_000, 10_000)  # what the explorer goes on to by itself
ENDLESS = Effort(math.inf, math.inf, 0)  # on request
RULES_A_PATTERN = 100  # on average, of those that stand in
DEARER = 8  # times, is a rule of theirs: its sides are counted in the records
LONGEST = 10  # items; the rules of one such itemset are always made


def _rules_at_most(totals: Totals, is_set: bool) -> int:
    return sum(number * (2**size - 2 if is_set else size - 1) for size, number in totals.by_size.items())


def _fits(family: Family, view: View, effort: Effort, fits: Callable[[Totals], bool]) -> bool:
    """The view is counted only if that may help, and there is time. Its tests can only leave less."""
    if fits(family.totals):
        return True
    return effort.patience == math.inf and view is not family.view and fits(View(view.window).totals(family.log))


def _watched(view: View, check: Check) -> View:
    """`check` hears of each batch, even if the view's own tests leave nothing of it."""

    def test(batch: Patterns) -> np.ndarray:
        check()
        return np.ones(batch.number, bool)

    return View(view.window, (test, *view.tests))


def pass_over_patterns(family: Family, view: View, effort: Effort, sink: Sink, check: Check) -> int:
    """Patterns with further columns are stored one by one, so with time to spare they are all read."""
    is_listed = bool(family.log.columns) and effort.patience == math.inf
    if is_listed or _fits(family, view, effort, lambda totals: totals.patterns <= effort.patterns):
        for batch in _watched(view, check).scan(family.log):
            sink(batch)
        return -1
    head = head_of(family.log, view, effort.head, Patience(effort.patience, check))
    if head.patterns.number:
        sink(head.patterns)
    return head.floor


def pass_over(listing: Listing[Any], sink: Sink) -> None:
    """Rules are made on several threads, which take turns at the sink."""
    lock = threading.Lock()

    def in_turn(batch: Patterns) -> None:
        with lock:
            sink(batch)

    listing.pour(in_turn)


def pass_over_rules(family: Family, view: View, demands: Demands, effort: Effort, sink: Sink, check: Check) -> int:
    """The rules of a view of the family. The demands must judge each rule by itself."""
    is_set = family.run.kind.is_set
    if _fits(family, view, effort, lambda totals: _rules_at_most(totals, is_set) <= effort.rules):
        pass_over(Rules(family._with(_watched(view, check)), demands), sink)
        return -1
    head = head_of(family.log, view.sizes(2), effort.head, Patience(effort.patience, check))
    work = np.cumsum(2.0 ** head.patterns.sizes.clip(0, 64) if is_set else head.patterns.sizes)
    most = min(RULES_A_PATTERN * effort.head, effort.rules / DEARER)
    is_taken = work <= max(most, 2**LONGEST)
    with family_of(family, head.patterns.take(is_taken)) as part:
        pass_over(Rules(part, demands), sink)
    return int(head.patterns.counts[~is_taken].max(initial=head.floor))


def counted_view(family: Family, view: View, effort: Effort, check: Check) -> Totals | None:
    """The numbers of patterns in a view, unless that takes more effort."""
    if view is family.view:
        return family.totals
    if view.folds and effort.patience == math.inf:
        return view.totals(family.log)
    if _fits(family, view, effort, lambda totals: totals.patterns <= effort.patterns):
        return _watched(view, check).totals(family.log)
    return None


def most_frequent(family: Family, view: View, k: int, effort: Effort, check: Check) -> Head:
    """These need no pass."""
    return head_of(family.log, view, k, Patience(effort.patience, check))
