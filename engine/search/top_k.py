"""Top-k: the threshold that rises as patterns come in, and the thresholds that attempts start from."""

import math
import threading
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.options.query import Query
from vatmine.storage.family.log import block_entries
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.jit import I64
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.workspace import UNBOUNDED, Goal

GROWTH = 4
FEW_LABELS = 50_000  # which any budget has room for, unless they are long
FEWEST_SEARCHED = 250
MOST = 1 << 36  # patterns of one count and size, so that sums are exact even as floats
BY_LARGER = ("closed", "maximal")  # the selections that a label outside a pattern can decide
# The options under which each label of the alphabet is among the patterns that are ranked.
KEEP_EACH_LABEL = {"top", "min_count", "min_support", "max_size", "exclude", "sort", "sort_by", "order", "algorithm"}


class TopK:
    """A histogram of the accepted patterns that may be among the first k, which sets the goal's cut.

    It cuts `margin` above the count of the k-th and, without `ties`, also after its size. Numbers stop at MOST, which
    can only make the cut late.
    """

    def __init__(self, k: int, goal: Goal, state: list[list[int]], is_set: bool, ties: bool, margin: int = 0) -> None:
        self._is_set = is_set
        self._k, self._goal, self._ties, self._margin = k, goal, ties, margin
        self._ranks = self._numbers = np.zeros(0, np.int64)
        self._lock = threading.Lock()
        self._merge(_rows_of(state))

    def state(self) -> list[list[int]]:
        rows = np.column_stack([-(self._ranks >> 32), self._ranks & UNBOUNDED, self._numbers])
        return list(rows.tolist())

    def accept(self, block: Block) -> None:
        self.add(block_entries(block, self._is_set, self._goal.sums.columns if self._goal.sums else 0))

    def add(self, entries: I64) -> None:
        """Rows of (count, size, folded labels)."""
        entries = entries[entries[:, 0] >= self._goal.cut[0]]
        rows, has_folded = entries.copy(), entries[:, 2] > 0
        rows[:, 2] = 1
        unfolded = _rows_of(self._unfolded(Counter(map(tuple, entries[has_folded].tolist()))))
        with self._lock:
            self._merge(np.concatenate([rows[~has_folded], unfolded]))

    def _unfolded(self, entries: Counter[tuple[int, ...]]) -> Iterator[list[int]]:
        goal = self._goal
        for (count, size, folded), number in entries.items():
            for chosen in range(max(0, goal.min_size - size), min(folded, goal.max_size - size) + 1):
                yield [count, size + chosen, patterns := number * math.comb(folded, chosen)]
                if patterns >= self._k:
                    break

    def _merge(self, rows: I64) -> None:
        """Rows of (count, size, patterns)."""
        ranks, places = np.unique(np.append(self._ranks, -rows[:, 0] << 32 | rows[:, 1]), return_inverse=True)
        numbers = np.minimum(np.bincount(places, np.append(self._numbers, rows[:, 2])), MOST).astype(np.int64)
        last = int(np.searchsorted(np.cumsum(numbers), min(self._k, 1 << 62)))
        self._ranks, self._numbers = ranks[: last + 1], numbers[: last + 1]
        if last < len(ranks):
            count, size = -int(ranks[last] >> 32), int(ranks[last] & UNBOUNDED)
            # The family tells from pattern k + 1 whether a tie was cut. Until one is known, it may be one size more.
            largest = size + int(self._numbers.sum() == self._k)
            cut = count + self._margin, UNBOUNDED if self._ties else largest
            self._goal.cut = max(cut, self._goal.cut, key=lambda each: (each[0], -each[1]))


def _rows_of(rows: Iterable[list[int]]) -> I64:
    return np.array([(count, size, min(number, MOST)) for count, size, number in rows], np.int64).reshape(-1, 3)


def first_threshold(data: Dataset, k: int) -> int:
    """The count of the k-th label, which k patterns reach; but higher where that may be far too low."""
    wanted = min(k, 10 * math.isqrt(k))  # the pairs of so many labels are likely to do
    rank = max(1, min(wanted, data.facts.labels // 4))
    best = highest_counts(data, rank)
    return above_the_tail(data, int(best[0] if rank == wanted else max(best[0], best[-1] // 2)), int(best[-1]) + 1)


def highest_counts(data: Dataset, number: int) -> I64:
    """Those of so many labels, ascending."""
    best = np.ones(1, np.int64)
    for _, _, counts in data.labels():
        best = np.sort(np.concatenate([best, counts]))[-number:]
    return best


def above_the_tail(data: Dataset, lower: int, threshold: int) -> int:
    """Where to go from a threshold on the way to a `lower` one, so that no more labels come in than may be needed."""
    if data.facts.labels <= FEW_LABELS or lower >= threshold - 1:
        return lower
    frequent = sum(int(np.count_nonzero(counts >= threshold)) for _, _, counts in data.labels())
    allowed = max(FEW_LABELS, 2 * frequent)
    if data.facts.labels <= allowed:
        return lower
    return max(lower, min(int(highest_counts(data, allowed + 1)[0]) + 1, threshold - 1))


def labels_for_top(query: Query) -> int | None:
    """How many of the commonest labels decide the answer, if each label is a pattern; None if any may matter.

    A pattern ranks after each of its labels. So the first K need only K labels, and one more shows a tie that is cut.
    """
    is_plain = query.given().keys() <= KEEP_EACH_LABEL
    return query.most_frequent + 1 if query.most_frequent and is_plain else None


def most_searched(attempts: list[list[int]], k: int) -> int:
    """Where patterns are sifted after the search: how many an attempt may find, lest it fall into an explosion."""
    return GROWTH * max([k, FEWEST_SEARCHED, *(searched for _, _, searched in attempts)])


def next_threshold(attempts: list[list[int]], wanted: float) -> int:
    """After attempts (threshold, patterns, _) that fell short: where a power law through the last two gives enough."""
    (before, fewer, _), (threshold, found, _) = ([[0, 0, 0], *attempts])[-2:]
    factor = 0.5
    if found > fewer > 0:
        slope = math.log(found / fewer) / math.log(before / threshold)
        factor = min(0.97, max(0.3, (found / wanted) ** (1 / slope)))
    return min(threshold - 1, int(threshold * factor))
