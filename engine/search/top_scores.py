"""Top-k by a measure: the bar that rises as patterns come in, and the least count that can reach a score."""

import math
import threading
from bisect import bisect_left
from dataclasses import replace

import numpy as np

from vatmine.family.columns import Columns
from vatmine.run.run import Run
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.batches import batches_of
from vatmine.vat.bulk.family.entries import Window, cursor_of
from vatmine.vat.jit import F64
from vatmine.vat.search import summing
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.summing import NO_TIES, Bar, Summing
from vatmine.vat.search.workspace import UNBOUNDED, Goal
from vatmine.vat.summed.measures import scores_of

OUTCOMES_KEPT = 1 << 16
EXACT_BELOW = 2.0**53  # larger values that differ may tie as floats
ROUNDING = 1 + 1e-9  # more than a sum of so many floats is out by


class Reach:
    """What the best pattern of each count could score, whatever the records hold."""

    def __init__(self, run: Run, sums: Summing) -> None:
        self._run, self._sums = run, sums

    def least_count(self, score: float) -> int:
        """No rarer pattern has this score."""
        if score <= 0 or self._sums.measure == summing.BY_VALUE:
            return 1
        if self._sums.measure == summing.IMPACT:
            return self._least_for_impact(score)
        least = self._least_of_one_side(score, is_target=True)
        if self._sums.measure == summing.CHI_SQUARE:
            least = min(least, self._least_of_one_side(score, is_target=False))
        return least

    def _least_of_one_side(self, score: float, is_target: bool) -> int:
        sums = replace(self._sums, valued=False, target=0)

        def best(count: int) -> float:
            return float(scores_of(sums, np.array([count * is_target]), np.array([count]))[0])

        side = sums.targets if is_target else sums.records - sums.targets
        return 1 + bisect_left(range(1, side + 1), score, key=best)

    @cached_property
    def _gains(self) -> F64:
        return np.asarray(self._run.db.greatest_impacts(self._sums, OUTCOMES_KEPT).clip(0) * ROUNDING)

    def _least_for_impact(self, score: float) -> int:
        totals, last = np.cumsum(self._gains), self._gains[-1]
        if score <= totals[-1] or not last:
            return 1 + int(np.searchsorted(totals, score))
        return len(totals) + int(min((score - totals[-1]) / last, self._sums.records))


class TopScores:
    """The ranks of the best patterns accepted so far, which set the goal's bar and, through it, its cut.

    `ties` says which patterns with the score of the k-th are wanted: all, none, or with None those that rank up to the
    next one, so that the family can tell whether a tie was cut.
    """

    def __init__(self, k: int, ties: bool | None, goal: Goal, columns: Columns, by: str, reach: Reach) -> None:
        self._k, self._ties = k + (ties is None), ties
        self._goal, self._columns, self._by, self._reach = goal, columns, by, reach
        self._lock = threading.Lock()
        state = columns.run.state
        self._rows = np.zeros((0, 4))  # (score, count, size, patterns), best first
        self._raise(Bar(-math.inf if state.bar is None else state.bar))
        self._merge(np.array(state.best, float).reshape(-1, 4))

    def state(self) -> list[list[float]]:
        return list(self._rows.tolist())

    def accept(self, block: Block) -> None:
        for batch in batches_of(cursor_of(block.data, len(self._columns.stored)), Window(is_set=False)):
            scores = self._columns.scores(batch, self._by)
            rows = np.column_stack([scores, batch.counts, batch.sizes, np.ones(batch.number)])
            with self._lock:
                self._merge(rows[scores >= self._goal.bar.score])

    def _merge(self, rows: F64) -> None:
        if not len(rows):
            return
        rows = np.concatenate([self._rows, rows])
        rows = rows[np.lexsort((rows[:, 2], -rows[:, 1], -rows[:, 0]))]
        firsts = np.flatnonzero(np.append(True, (rows[1:, :3] != rows[:-1, :3]).any(axis=1)))
        rows = np.column_stack([rows[firsts, :3], np.add.reduceat(rows[:, 3], firsts)])
        last = int(np.searchsorted(np.cumsum(rows[:, 3]), self._k))
        self._rows = rows[: last + 1]
        if last < len(rows):
            score, count, size, _ = rows[last].tolist()
            if self._ties is None and abs(score) < EXACT_BELOW:
                self._raise(Bar(score, int(count), int(size)))
            else:
                self._raise(Bar(score, NO_TIES if self._ties is False else 0))

    def _raise(self, bar: Bar) -> None:
        if bar.score != self._goal.bar.score:
            self._goal.cut = self._reach.least_count(bar.score), UNBOUNDED
        self._goal.bar = bar
