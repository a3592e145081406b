"""Make the rules of one family, on all threads: straight into a sink, or into a log."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from vatmine.family.figures import gathered
from vatmine.family.improvement import Share, improving
from vatmine.family.listing import Listing
from vatmine.family.patterns import PatternListing
from vatmine.family.pipeline import AT_ONCE, NamedParts
from vatmine.family.significance import significant
from vatmine.family.view import Test, in_code_order, totals_of
from vatmine.options.checks import flag
from vatmine.options.rules import SIDES, Demands
from vatmine.options.targets import VALUE
from vatmine.rules import minimal
from vatmine.rules.counts import ItemsetCounts
from vatmine.rules.floor import Floor
from vatmine.rules.growing import Fetch, Grower, sequence_rules
from vatmine.rules.measures import RuleColumns
from vatmine.rules.ratios import Ratio, have_lift
from vatmine.rules.sides import Sides
from vatmine.rules.strides import Marked, Strides
from vatmine.run.parts import log_in, or_else_whole, parts_of
from vatmine.run.rows_in_parts import RowStep, rest_in_parts
from vatmine.run.state import SO_FAR, Json
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog, add_totals
from vatmine.storage.forks import cached_property
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.threads import in_order, work_through
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import paired, sides, take_codes
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes
from vatmine.vat.search.blocks import Totals

PHASE = "making rules"
A_JOB = 2048  # patterns
Step = Callable[[Patterns], Patterns]


class _Found(Exception):
    """One rule is enough."""


class _Plan:
    """The patterns to start from, what makes the rules of a batch of them, and the steps that then sift those."""

    def __init__(
        self, batches: Iterator[Patterns], grow: Callable[[Patterns], Iterator[Patterns]], count: Fetch
    ) -> None:
        self.batches, self.grow, self.count = batches, grow, count
        self.worth: Test | None = None  # which patterns to grow, if not all
        self.steps: list[Step] = []
        self.strides = Strides()

    def _marked(self, batches: Iterator[Patterns], threads: int) -> Iterator[Marked]:
        if worth := self.worth:
            return in_order(lambda batch: (batch, worth(batch)), gathered(batches), threads)
        return ((batch, np.ones(batch.number, bool)) for batch in batches)

    def in_parts(self, step: NamedParts, threads: int) -> Iterable[Iterator[Patterns]]:
        """The patterns that are left to grow."""

        def cut(batches: Iterator[Patterns]) -> Iterator[RowStep]:
            return self.strides.steps(self._marked(batches, threads))

        if step.parts.keeps:
            step.parts.phase = PHASE
            return rest_in_parts(self.batches, cut, step.parts, f"{step.name} done")
        if self.worth:
            return [gathered(batch.take(marks) for batch, marks in self._marked(self.batches, threads))]
        return [self.batches]


class _Making:
    """What a checkpoint holds of one making of rules, besides its place among the patterns."""

    def __init__(self, floor: Floor | None, step: NamedParts) -> None:
        are_few_needed = bool(floor and floor.is_bounded and floor.score > -math.inf)
        kept = step.parts.resumed(step.name, self._state) or {}
        self.are_few_needed: bool = kept.get("are_few_needed", are_few_needed)  # it decides the patterns' order
        self.totals = Totals.from_json(kept["totals"]) if kept else Totals()
        self.is_done: bool = kept.get("is_done", False)
        if floor:
            floor.take_part(step.parts, f"{step.name} floor")

    def _state(self) -> Json:
        return {"are_few_needed": self.are_few_needed, "totals": self.totals.to_json(), "is_done": self.is_done}


class RuleMaker:
    def __init__(self, family: PatternListing, demands: Demands) -> None:
        self.run, self.demands, self.columns = family.run, demands, RuleColumns(family.run)
        self._whole, self._sides = family, Sides(family.run, demands)
        self._family = self._sides.patterns_of(family)
        self._pipeline = family.pipeline
        self._confidence = Ratio.of(demands.min_confidence)
        self._name = f"rules {demands.given()}" if family.is_whole_run else None

    # Growing.

    def _shown(self, batches: Iterator[Patterns], family: PatternListing) -> Iterator[Patterns]:
        return self.run.resources.paced(batches, "making rules of", "patterns", family.log.totals.patterns)

    def _sequence_plan(self) -> _Plan:
        family, count = self._family, partial(self._family.counter.counts, threads=1)
        batches = in_code_order(self.run, family.view.scan(family.log), len(family.log.columns))
        plan = _Plan(
            self._shown(batches, family), partial(sequence_rules, fetch=count, confidence=self._confidence), count
        )
        plan.steps.append(partial(self._sides.meeting, were_grown=False))
        if self.run.kind.is_timed:
            from vatmine.rules.timed import EventLift

            plan.steps.append(EventLift(self.columns).added_to)
        return plan

    def _closure_plan(self, family: PatternListing, closed: PatternListing) -> _Plan:
        rules = minimal.MinimalRules(family, self.demands).rules
        plan = _Plan(self._shown(closed.sorted().batches(), closed), rules, partial(self.run.db.counts, threads=1))
        plan.steps += [partial(minimal.within_limits, family), partial(self._sides.meeting, were_grown=False)]
        return plan

    def _itemset_plan(self, floor: Floor | None, are_few_needed: bool) -> _Plan:
        family = minimal.itemsets_of(self._family) if self.demands.minimal else self._family
        if self.demands.minimal and (closed := minimal.closures_of(family)) is not None:
            return self._closure_plan(family, closed)
        counts = ItemsetCounts(family, are_few_needed)
        longest = min(family.log.header.longest, family.view.window.max_size)
        grower = Grower(
            counts.known, counts.fetch, self._sides.wishes, self._confidence, self._sides.most_right, longest
        )
        batches = self._shown(family.view.scan(family.log), family)
        if counts.uses_index:
            batches = in_code_order(self.run, batches, len(family.log.columns))
        plan = _Plan(batches, grower.rules, counts.of)
        if floor and floor.is_bounded:
            plan.worth = floor.worth_splitting
            plan.grow = partial(grower.rules, prune=floor.worth_growing)
        plan.steps.append(partial(self._sides.meeting, were_grown=True))
        if self.demands.minimal:
            plan.steps.append(partial(minimal.most_general, self.columns, counts))
        return plan

    # Sifting.

    @cached_property
    def _tested(self) -> "RuleMaker":
        """The maker of all the rules that the threshold and the limits on sizes, labels and sides allow."""
        given = self.demands.given()
        return RuleMaker(self._whole.allowed(), Demands(**{name: given[name] for name in SIDES if name in given}))

    @cached_property
    def tests(self) -> int | None:
        return None if self.demands.max_p is None else self._sides.count_rules(self._tested._family)

    @cached_property
    def _is_significant(self) -> Test:
        def passing(test: Test) -> Listing[Any]:
            step = self._step("to test")
            log = self._pipeline.log(self.run, step, False, self.columns.stored)
            self._tested.make(lambda rules: log.add(rules.take(test(rules))), step=step)
            return Listing[Any](self.columns, log).within(self._pipeline)

        return significant(self.columns, self.demands, self.tests or 0, passing)

    def _improving(self, count: Fetch, rules: Patterns) -> Patterns:
        assert self.demands.min_improvement is not None
        (left, right), (both, antecedents, consequents) = sides(rules.codes), self.columns.tables(rules)

        def confidence(shorter: Codes, rows: I64) -> Share:
            return count(self.columns.joined(paired(shorter, take_codes(right, rows)))), count(shorter)

        overall = consequents, np.full(rules.number, self.run.records)
        margin = self.demands.min_improvement
        return rules.take(improving(self.run.kind, left, (both, antecedents), overall, confidence, margin))

    def _plan(self, floor: Floor | None, are_few_needed: bool) -> _Plan:
        """The cheap steps come first, and the floor hears only of rules that passed all the others."""
        prepare_reading()
        demands = self.demands
        plan = self._itemset_plan(floor, are_few_needed) if self.run.kind.is_set else self._sequence_plan()
        if demands.min_lift:
            plan.steps.append(lambda rules: rules.take(have_lift(demands.min_lift, *self.columns.lift_terms(rules))))
        if floor and floor.by != VALUE:
            plan.steps.insert(len(plan.steps) if self.run.kind.is_timed else 0, floor.within_reach)
        if demands.max_p is not None:
            is_significant = self._is_significant
            plan.steps.append(lambda rules: rules.take(is_significant(rules)))
        if demands.min_improvement is not None:
            plan.steps.append(partial(self._improving, plan.count))
        if self.columns.has_value:
            plan.steps.append(self.columns.with_values)
        if floor and floor.by == VALUE:
            plan.steps.append(floor.within_reach)
        if floor:
            plan.steps.append(floor.raised_by)
        return plan

    def _step(self, *purpose: object) -> NamedParts:
        return self._pipeline.step(self.run, None, PHASE, [self.demands.given(), purpose])

    def make(self, sink: Callable[[Patterns], None], floor: Floor | None = None, step: NamedParts = AT_ONCE) -> Totals:
        """`sink` is called from several threads. With a floor, it gets at least the rules that end up above it.

        In a step that is kept, it gets only those that no earlier call gave it. The totals are of all.
        """
        making = _Making(floor, step)
        if making.is_done or not self._sides.can_be_met:
            return making.totals
        try:
            plan = self._plan(floor, making.are_few_needed)
            for batches in plan.in_parts(step, self.run.budget.threads):
                self._follow(plan, batches, sink, making.totals)
        finally:
            self.run.resources.progress.clear()
        making.is_done = True
        return making.totals

    def counted(self) -> Totals:
        """Of rules that are not stored."""
        return self.make(lambda _: None, step=self._step("to count"))

    def _follow(
        self, plan: _Plan, batches: Iterator[Patterns], sink: Callable[[Patterns], None], totals: Totals
    ) -> None:
        lock = threading.Lock()

        def job(batch: Patterns) -> Iterator[None]:
            grown = 0
            for rules in plan.grow(batch):
                grown += rules.number
                for step in plan.steps:
                    rules = step(rules) if rules.number else rules
                if rules.number:
                    sink(rules)
                    with lock:
                        add_totals(totals, totals_of(rules))
                self.run.resources.limit.check(PHASE)
                yield
            plan.strides.note(batch, grown)

        jobs = (batch.part(first, first + A_JOB) for batch in batches for first in range(0, batch.number, A_JOB))
        work_through(job, jobs, self.run.budget.threads)

    def obstacle(self) -> str:
        """Where there is no rule: the first option, of those given, that leaves none."""
        given: dict[str, Any] = {}
        for name, value in sorted(self.demands.given().items(), key=lambda option: option[0] not in SIDES):
            given[name] = value
            if name == "max_p":
                given["correct"] = self.demands.correct
            if not RuleMaker(self._whole, Demands.of(given)).makes_any():
                return flag(name)
        return "the query"

    def makes_any(self) -> bool:
        def stop(_: Patterns) -> None:
            raise _Found

        try:
            self.make(stop)
        except _Found:
            return True
        return False

    # Storing.

    @property
    def is_stored(self) -> bool:
        return "log" in vars(self) or self._name in self.run.state.derived

    @property
    def is_made_in_parts(self) -> bool:
        """Whether to store the rules on their way to a pipe, so that the time limit does not undo their making."""
        has_begun = any(name.startswith(SO_FAR) for name in self.run.state.derived)
        return bool(self._name and self.run.durable and (self.run.resources.allowance.time_limit or has_begun))

    def log_above(self, floor: Floor | None) -> BlockLog:
        step = self._step("to store", floor and [floor.by, floor.k])
        log = self._pipeline.log(self.run, step, False, self.columns.stored)
        self.make(log.add, floor, step)
        return log

    def _store(self, parts: Parts, storage: Storage, prefix: str) -> Json:
        log = log_in(parts, storage, prefix, False, self.columns.stored)
        self.make(log.add, step=NamedParts(parts, "rules"))
        return log.state()

    @cached_property
    def log(self) -> BlockLog:
        """The rules of a run's whole family are kept in its session."""

        def in_parts(prefix: str) -> Json:
            with parts_of(self.run, PHASE, prefix) as parts:
                return self._store(parts, self.run.storage, prefix)

        def build(storage: Storage, prefix: str) -> Json:
            whole = partial(self._store, WHOLE, storage, prefix)
            if storage is not self.run.storage:
                return whole()
            return or_else_whole(self.run.resources, partial(in_parts, prefix), whole)

        if not self._name:
            return self.log_above(None)
        storage, prefix, state = self.run.derive(self._name, build)
        return BlockLog(storage, prefix, False, columns=self.columns.stored, state=state)
