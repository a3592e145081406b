"""Top-k: the threshold that rises as patterns come in, and the thresholds that attempts start from."""

import math
import threading
from collections import Counter

import numpy as np

from vatmine.storage.dataset import Dataset
from vatmine.vat.jit import I64
from vatmine.vat.workspace import UNBOUNDED, Goal

GROWTH = 4


class Best:
    """A histogram of the accepted patterns that may be among the first k, which sets the goal's cut.

    With `ties` None it cuts above the count of the k-th, so that fewer than k patterns are left, and no tie is cut.
    """

    def __init__(self, k: int, ties: bool | None, goal: Goal, state: list[list[int]]) -> None:
        self._k, self._ties, self._goal = k, ties, goal
        self._histogram = Counter({(-count, size): number for count, size, number in state})
        self._lock = threading.Lock()
        self._cut()

    def state(self) -> list[list[int]]:
        return [[-count, size, number] for (count, size), number in self._histogram.items()]

    def add(self, entries: I64) -> None:
        """Rows of (count, size, folded labels)."""
        goal = self._goal
        rows, numbers = np.unique(entries[entries[:, 0] >= goal.cut[0]], axis=0, return_counts=True)
        with self._lock:
            for (count, size, folded), number in zip(rows.tolist(), numbers.tolist(), strict=True):
                for chosen in range(max(0, goal.min_size - size), min(folded, goal.max_size - size) + 1):
                    self._histogram[-count, size + chosen] += number * math.comb(folded, chosen)
            self._cut()

    def _cut(self) -> None:
        ranked, total = sorted(self._histogram), 0
        for place, (count, size) in enumerate(ranked):
            total += self._histogram[count, size]
            if total >= self._k:
                # One size more, so that the family can tell whether a tie was cut.
                self._goal.cut = (self._ties is None) - count, size + 1 if self._ties is False else UNBOUNDED
                for key in ranked[place + 1 :]:
                    del self._histogram[key]
                return


def first_threshold(data: Dataset, k: int) -> int:
    """The count of the k-th label, which k patterns reach if any pattern will do; but no lower than is safe to try."""
    best = np.zeros(0, np.int64)
    for _, _, counts in data.labels():
        best = np.sort(np.concatenate([best, counts]))[-k:]
    return int(best[0]) if len(best) == k else int(best.max(initial=1))


def most_searched(attempts: list[list[int]], k: int) -> int:
    """Where patterns are sifted after the search: how many an attempt may find, lest it fall into an explosion."""
    return GROWTH * max([k, 250, *(searched for _, _, searched in attempts)])


def next_threshold(attempts: list[list[int]], wanted: float) -> int:
    """After attempts (threshold, patterns, _) that fell short: where a power law through the last two gives enough."""
    (before, fewer, _), (threshold, found, _) = ([[0, 0, 0], *attempts])[-2:]
    factor = 0.5
    if found > fewer > 0:
        slope = math.log(found / fewer) / math.log(before / threshold)
        factor = min(0.97, max(0.3, (found / wanted) ** (1 / slope)))
    return min(threshold - 1, int(threshold * factor))
