"""Make the rules of one family, on all threads: straight into a sink, or into a log."""

import threading
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from vatmine.family.listing import label_numbers, temporary_log
from vatmine.family.patterns import PatternListing
from vatmine.family.view import in_code_order, totals_of
from vatmine.options.rules import Demands
from vatmine.rules import minimal
from vatmine.rules.counts import ItemsetCounts
from vatmine.rules.growing import Grower, sequence_rules
from vatmine.rules.measures import RuleColumns
from vatmine.rules.ratios import Ratio, have_lift
from vatmine.run.state import Json
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog, add_totals
from vatmine.storage.forks import cached_property
from vatmine.storage.threads import work_through
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import holding, sides
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.bulk.family.rules import MOVES, STAYS
from vatmine.vat.jit import I32
from vatmine.vat.patterns import Codes
from vatmine.vat.search.blocks import Totals

A_JOB = 2048  # patterns
Grow = Callable[[Patterns], Iterator[Patterns]]
Plan = tuple[Iterator[Patterns], Grow]  # the patterns to start from, and what makes the rules of a batch of them


def _labels_in(codes: Codes) -> np.ndarray:
    return np.diff(np.concatenate([[0], np.cumsum(codes.words >= 0)])[codes.starts])


def _then(grow: Grow, step: Callable[[Patterns], Patterns]) -> Grow:
    return lambda batch: (step(rules) for rules in grow(batch) if rules.number)


class RuleMaker:
    def __init__(self, family: PatternListing, demands: Demands) -> None:
        self.run, self.demands, self.columns = family.run, demands, RuleColumns(family.run)
        self._left = label_numbers(self.run, demands.antecedent, "--antecedent")
        self._right = label_numbers(self.run, demands.consequent, "--consequent")
        self._family = family.containing(*demands.antecedent, *demands.consequent).where(min_size=2, min_count=1)
        self._confidence = Ratio.of(demands.min_confidence)
        self._name = f"rules {demands.given()}" if family.is_whole_run else None

    def _sequence_plan(self) -> Plan:
        family = self._family
        grow: Grow = partial(
            sequence_rules, fetch=partial(family.counter.counts, threads=1), confidence=self._confidence
        )
        if self.run.kind.is_timed:
            from vatmine.rules.timed import EventLift

            grow = _then(grow, EventLift(self.run).added_to)
        return in_code_order(self.run, family.view.scan(family.log), len(family.log.columns)), grow

    def _itemset_plan(self, left: I32, right: I32) -> Plan:
        family, demands = self._family, self.demands
        if demands.minimal:
            family = minimal.itemsets_of(family)
            if (closed := minimal.closures_of(family)) is not None:
                rules = minimal.MinimalRules(family, demands).rules
                return closed.sorted().batches(), _then(rules, partial(minimal.within_limits, family))
        wishes = np.zeros(len(self.run.alphabet), np.uint8)
        wishes[left], wishes[right] = STAYS, MOVES
        counts, longest = ItemsetCounts(family), min(family.log.header.longest, family.view.window.max_size)
        deepest = demands.max_consequent or longest
        grow: Grow = Grower(counts.known, counts.fetch, wishes, self._confidence, deepest, longest).rules
        if demands.minimal:
            grow = _then(grow, partial(minimal.most_general, self.run.kind, counts))
        batches = family.view.scan(family.log)
        return in_code_order(self.run, batches, len(family.log.columns)) if counts.uses_index else batches, grow

    def _passing(self, rules: Patterns, left: I32, right: I32) -> Patterns:
        demands, marks = self.demands, np.ones(rules.number, bool)
        if demands.min_lift:
            marks &= have_lift(demands.min_lift, *self.columns.lift_terms(rules))
        if len(left) or len(right) or (demands.max_consequent and (demands.minimal or not self.run.kind.is_set)):
            antecedents, consequents = sides(rules.codes)
            marks &= holding(antecedents, left) & holding(consequents, right)
            marks &= _labels_in(consequents) <= (demands.max_consequent or UNBOUNDED)
        return rules if marks.all() else rules.take(marks)

    def make(self, sink: Callable[[Patterns], None]) -> Totals:
        """`sink` is called from several threads."""
        totals, lock, left, right = Totals(), threading.Lock(), self._left, self._right
        if left is None or right is None:
            return totals
        prepare_reading()
        batches, grow = self._itemset_plan(left, right) if self.run.kind.is_set else self._sequence_plan()

        def job(batch: Patterns) -> Iterator[None]:
            for grown in grow(batch):
                if grown.number and (rules := self._passing(grown, left, right)).number:
                    sink(rules)
                    with lock:
                        add_totals(totals, totals_of(rules))
                yield

        jobs = (batch.part(first, first + A_JOB) for batch in batches for first in range(0, batch.number, A_JOB))
        work_through(job, jobs, self.run.budget.threads)
        return totals

    @property
    def is_stored(self) -> bool:
        return "log" in vars(self) or self._name in self.run.state.derived

    @cached_property
    def log(self) -> BlockLog:
        """The rules of a run's whole family are kept in its session."""

        def build(storage: Storage, prefix: str) -> Json:
            log = BlockLog(storage, prefix, False, columns=self.columns.stored)
            self.make(log.add)
            return log.state()

        if self._name:
            storage, prefix, state = self.run.derive(self._name, build)
            return BlockLog(storage, prefix, False, columns=self.columns.stored, state=state)
        log = temporary_log(self.run, False, self.columns.stored)
        self.make(log.add)
        return log
