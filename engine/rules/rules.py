"""A set of association rules. It is made when first needed: straight into a file, or else into a log."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from vatmine.errors import InputError
from vatmine.family.listing import Listing, label_numbers, temporary_log
from vatmine.family.lookup import Encoded
from vatmine.family.patterns import PatternListing
from vatmine.family.summary import Summary
from vatmine.family.view import View, in_code_order, totals_of
from vatmine.kinds import check_has_rules
from vatmine.kinds.base import Kind
from vatmine.options.checks import whole
from vatmine.options.rules import Demands
from vatmine.rules.growing import Grower, counts_for, sequence_rules
from vatmine.rules.measures import STORED, Rule, RuleColumns
from vatmine.rules.minimal import MinimalRules, up_to_closure
from vatmine.rules.ratios import Ratio, have_lift
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog, add_totals
from vatmine.storage.forks import cached_property
from vatmine.storage.threads import work_through
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import holding, sides
from vatmine.vat.bulk.family.entries import UNBOUNDED, Window
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.bulk.family.rules import MOVES, STAYS
from vatmine.vat.jit import I32
from vatmine.vat.patterns import Codes
from vatmine.vat.search.blocks import Totals

if TYPE_CHECKING:
    from vatmine.writers import Writer

A_JOB = 2048  # patterns


def check_kind(kind: Kind, demands: Demands) -> None:
    check_has_rules(kind)
    if demands.minimal and not kind.is_set:
        raise InputError("--minimal is defined for itemsets only; leave it out")
    if kind.is_set and (both := set(demands.antecedent) & set(demands.consequent)):
        raise InputError(f"the label {both.pop()!r} is in both --antecedent and --consequent; leave it out of one")


class _Maker:
    """Makes the rules of one family, on all threads."""

    def __init__(self, family: PatternListing, demands: Demands) -> None:
        self.run, self.demands = family.run, demands
        self._left = label_numbers(self.run, demands.antecedent, "--antecedent")
        self._right = label_numbers(self.run, demands.consequent, "--consequent")
        self.family = family.containing(*demands.antecedent, *demands.consequent).where(min_size=2, min_count=1)
        self._name = f"rules {demands.given()}" if family.is_whole_run else None

    def _plan(self, left: I32, right: I32) -> tuple[Iterator[Patterns], Callable[[Patterns], Iterator[Patterns]]]:
        """The patterns to start from, and what makes the rules of a batch of them."""
        family, demands, run = self.family, self.demands, self.run
        if demands.minimal:
            return family.closed().sorted().batches(), MinimalRules(family, demands).rules
        batches = family.view.scan(family.log)
        ordered = in_code_order(run, batches, len(family.log.columns))
        if not run.kind.is_set:
            fetch = partial(family.counter.counts, threads=1)
            return ordered, partial(sequence_rules, fetch=fetch, confidence=Ratio.of(demands.min_confidence))
        wishes = np.zeros(len(run.alphabet), np.uint8)
        wishes[left], wishes[right] = STAYS, MOVES
        known, lookup, indexed = counts_for(family)
        longest = min(family.log.header.longest, family.view.window.max_size)
        grower = Grower(
            known, lookup, wishes, Ratio.of(demands.min_confidence), demands.max_consequent or longest, longest
        )
        return ordered if indexed else batches, grower.rules

    def _passing(self, rules: Patterns, left: I32, right: I32) -> Patterns:
        demands, marks = self.demands, np.ones(rules.number, bool)
        if demands.min_lift:
            marks &= have_lift(demands.min_lift, rules.counts * self.run.records, rules.extra[0::2] * rules.extra[1::2])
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
        batches, grow = self._plan(left, right)

        def job(batch: Patterns) -> Iterator[None]:
            for grown in grow(batch):
                if (rules := self._passing(grown, left, right)).number:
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

        def build(storage: Storage, prefix: str) -> dict[str, Any]:
            log = BlockLog(storage, prefix, False, columns=STORED)
            self.make(log.add)
            return log.state()

        if self._name:
            storage, prefix, state = self.run.derive(self._name, build)
            return BlockLog(storage, prefix, False, columns=STORED, state=state)
        self.make((log := temporary_log(self.run, False, STORED)).add)
        return log


def _labels_in(codes: Codes) -> np.ndarray:
    return np.diff(np.concatenate([[0], np.cumsum(codes.words >= 0)])[codes.starts])


class Rules(Listing[Rule]):
    """A rule's size and count are those of its two sides together."""

    shown_by = "confidence"

    def __init__(self, family: PatternListing, demands: Demands) -> None:
        check_kind(family.run.kind, demands)
        self._all = View(Window(is_set=False))
        super().__init__(RuleColumns(family.run), self._all)
        self.family, self._maker = family, _Maker(family, demands)

    @property
    def log(self) -> BlockLog:
        return self._maker.log

    @property
    def _streams(self) -> bool:
        return self.view is self._all and not self._maker.is_stored

    @property
    def summary(self) -> Summary:
        if self._streams and self._totals is None:
            self._totals = self._maker.make(lambda _: None)
        return super().summary

    def _feed(self, writer: "Writer") -> None:
        if self._streams and not writer.most_rows:
            self._totals = self._maker.make(writer.write_batch)
        else:
            super()._feed(writer)

    def advice(self) -> str:
        if not self.family.where(min_size=2):
            return f"no pattern of two labels has a count of {self.run.min_count:,}; lower the threshold"
        return "no rule passes; lower --min-confidence, --min-lift or the threshold"

    def recommend(self, record: Any, k: int = 10, by: str = "confidence") -> list[Rule]:
        """For a new basket or sequence, the best rule for each of k consequents, best first.

        The record contains the antecedent. For itemsets, it holds no label of the consequent.
        """
        encoded, best, k = Encoded(self.run, record), dict[Any, Rule](), whole(k, "k")
        if not len(encoded.known_labels):
            return []
        matcher, given = encoded.matcher(), encoded.as_record()
        held = np.zeros(len(self.run.alphabet), bool)
        held[encoded.known_labels] = self.run.kind.is_set

        def applies(batch: Patterns) -> np.ndarray:
            left, right = sides(batch.codes)
            stale = np.logical_or.reduceat(held[right.words.clip(0)], right.starts[:-1])
            return matcher.found_in(left, given) & ~stale

        for rule in self._with(self.view.testing(applies)).sorted(by):
            best.setdefault(rule.consequent, rule)
            if len(best) == k:
                break
        return list(best.values())

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Support against confidence, coloured by lift, for the `top` most frequent rules."""
        from vatmine.plots import plot_rules

        return plot_rules(self, ax, **options)

    def expand(self, rule: Rule) -> "Rules":
        """The rules that one stands for: those with more on either side, and the same count and confidence."""
        if not self.run.kind.is_set:
            raise InputError("only rules of itemsets can be expanded")
        left = round(rule.antecedent_support * self.run.records)
        demands = Demands(f"{rule.count}/{left}", antecedent=rule.antecedent, consequent=rule.consequent)
        rules = Rules(up_to_closure(self.family, [*rule.antecedent, *rule.consequent]), demands)
        return rules._with(rules.view.testing(lambda batch: batch.extra[0::2] == left))
