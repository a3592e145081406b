"""What one threshold will give: counted if that is quick, and else estimated by probes of the search tree.

One thread probes while the others count, so the two share the pages of the root class. It joins them once the count
is expected to finish in time.
"""

import io
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from vatmine.errors import Stopped
from vatmine.family.columns import Columns
from vatmine.search.miner import Miner
from vatmine.search.plan import Plan
from vatmine.search.probes import Amount, longest_of
from vatmine.search.sampling import Sampler
from vatmine.search.survey import Survey, bytes_of, from_root, reckon
from vatmine.storage.search.db import Step
from vatmine.storage.search.tables import IDs
from vatmine.vat.bulk.family.entries import Window
from vatmine.vat.search.blocks import Block, Totals
from vatmine.vat.search.workspace import Goal
from vatmine.writers.text import TextWriter

GRACE = 1.0  # seconds past the limit in which the first probe may still finish
GLIMPSE = 0.03  # seconds that a probe may plan for, however short the limit is; a third of them is waited for
COUNTING = 0.1  # the least share of the time that goes to counting on a single thread
LONGEST = Decimal("1e300")  # seconds, so that they are a float
IN_TIME = 0.7  # of the time that is left: what a count or a probe is planned to take


class Forecast(NamedTuple):
    min_count: int
    patterns: int
    low: int
    high: int | None  # None if the probes give no upper end
    exact: bool
    bytes: int  # as TSV
    seconds: float  # to count them
    upper_bound: bool = False  # the figures are those of a wider search, from which the answer is chosen


class _Tally:
    """The results of a search that only counts. Its checkpoints keep nothing, and are moments to change course."""

    ending = False

    def __init__(self, goal: Goal) -> None:
        self._goal, self._lock = goal, threading.Lock()
        self.totals, self.entries, self.longest = Totals(), 0, (0, 0)
        self.checkpoint_due = math.inf
        self.at_checkpoint: Callable[[], None] = lambda: None

    def accept(self, blocks: list[Block]) -> None:
        with self._lock:
            for block in blocks:
                self.totals.add(block.tallies, self._goal.min_size, self._goal.max_size)
                self.entries += int(block.tallies[:, 2].sum())
                self.longest = max(self.longest, longest_of(block))

    def checkpoint(self, frontier: Callable[[], dict[str, Any]]) -> None:
        self.at_checkpoint()

    def watched(self, miner: Miner, steps: Iterator[Step]) -> Iterator[Step]:
        return steps

    def show(self, share_done: float) -> None:
        """The caller shows the thresholds that are done."""


class _Forecaster(Miner):
    def __init__(self, plan: Plan, goal: Goal, seconds: float) -> None:
        self.tally = _Tally(goal)
        super().__init__(plan.run, partial(plan.database, goal), self.tally)
        self._is_set, self._threads = plan.run.kind.is_set, plan.run.budget.threads
        self._began, self._seconds = time.monotonic(), seconds
        self._turn = threading.Lock()  # of the thread that probes
        self._counted: dict[int, float] = {}  # the seconds of each thread
        self._expected = 0.0  # the seconds of all the threads, by the probes
        self.tally.at_checkpoint = self._heed_time
        self.tally.checkpoint_due = self._began + COUNTING * seconds

    def first_step(self) -> Step:
        step = super().first_step()
        self.survey = Survey(Sampler(self.db, self._is_set), from_root(self.db, step))
        return step

    @property
    def _time_left(self) -> float:
        return self._began + self._seconds - time.monotonic()

    @property
    def _has_glimpsed(self) -> bool:
        return self.survey.spent > GLIMPSE / 3 or self.survey.is_exact

    def _heed_time(self) -> None:
        if self._time_left <= 0 and self._has_glimpsed:
            raise Stopped("stopped at the time limit")
        self.tally.checkpoint_due = time.monotonic() + min(COUNTING * self._seconds, self._time_left)

    def seconds_to_count(self) -> tuple[float, float]:
        """On all the threads: so far, and in all."""
        so_far = sum(self._counted.copy().values())
        return so_far / self._threads, max(so_far, self._expected) / self._threads

    def _needs_probe(self) -> bool:
        if not self._has_glimpsed:
            return True
        so_far, in_all = self.seconds_to_count()
        is_counts_turn = self._threads == 1 and so_far < COUNTING * (time.monotonic() - self._began)
        if self.survey.is_exact or is_counts_turn or self._time_left <= 0:
            return False
        is_overdue = so_far == in_all and self._time_left < self._seconds / 2
        return is_overdue or not so_far or in_all - so_far > IN_TIME * self._time_left

    def _probe(self) -> None:
        """A count that has finished still needs some rows, to judge their size."""
        while not (self.is_over and (self.tally.ending or self.survey.finished or self.survey.latest.typical)):
            if self.survey.advance(max(GLIMPSE, IN_TIME * self._time_left)):
                self._expected = float(min(reckon(self.survey.finished).total.seconds, LONGEST))
                self._heed_time()
                if not self._needs_probe():
                    return

    def steps(self, thread: int, ids: IDs) -> Iterator[Step]:
        if self._needs_probe() and self._turn.acquire(blocking=False):
            yield Step([], [self.db.part(ids, ids.first, ids.last)], [])
            self._probe()
            self._turn.release()
            return
        began = time.monotonic()
        for step in super().steps(thread, ids):
            now = time.monotonic()
            self._counted[thread], began = self._counted.get(thread, 0) + now - began, now
            if not self._turn.locked() and self._needs_probe():
                yield step.given_up()
                return
            yield step


def _search(miner: _Forecaster, plan: Plan, seconds: float) -> bool:
    """Whether it has counted all."""
    try:
        with plan.run.resources.limit.instead(seconds + GRACE):
            miner.run(plan.run.budget.threads)
    except Stopped as stop:
        if stop.status > 128:  # by a signal
            raise
        return False
    return True


def forecast(plan: Plan, seconds: float, at_most: float) -> tuple[Forecast, tuple[int, int]]:
    """With the size and count of the largest pattern that was met. The first probe may take `at_most` seconds."""
    run, goal = plan.run, plan.goal(storing=False)
    goal.storing = False
    with closing(_Forecaster(plan, goal, seconds)) as miner:
        is_all = _search(miner, plan, at_most)
    tally, survey = miner.tally, miner.survey
    total = found = Amount.of(tally.totals, tally.entries)
    low, high = found.patterns, found.patterns if is_all else None
    if not is_all and survey.finished:
        total, low, high = reckon(survey.finished)
        if found.patterns > total.patterns:  # the probes have missed what the count has met, and more is to come
            reach = high / max(total.patterns, Decimal(1))
            total, high = found.plus(found), max(reach, Decimal(2)) * found.patterns
        low = max(low, found.patterns)
    elif not is_all:
        total = max(found, survey.latest.total, key=lambda amount: amount.patterns)
    writer = TextWriter(io.BytesIO(), Columns(run, plan.columns), "a sample", "tsv")
    size = bytes_of(total, survey.bytes_a_unit(writer, Window(run.kind.is_set, goal.min_size, goal.max_size)))
    so_far, in_all = miner.seconds_to_count()
    row = Forecast(
        *(run.min_count, int(total.patterns), int(low), None if high is None else math.ceil(high)),
        exact=is_all or survey.is_exact,
        bytes=int(size),
        seconds=round(so_far if is_all else in_all, 3),
    )
    return row, max(tally.longest, *(probe.longest for probe in [*survey.finished, survey.latest]))
