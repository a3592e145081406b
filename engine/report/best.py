"""The first rows of a stream by a ranking, in memory. One pass may fill many of these."""

import math
from collections.abc import Sequence

import numpy as np

from vatmine.family.ranking import Ranking
from vatmine.report import head
from vatmine.storage.sort import order
from vatmine.vat.bulk.family.batches import Patterns, concatenate


class BestRows:
    """It holds one row more than k, which tells whether any was left out."""

    def __init__(self, ranking: Ranking, k: int) -> None:
        self.ranking, self._k, self._held = ranking, k, ranking.columns.blank
        self.bar: tuple[float, int] = -math.inf, 0  # the score, and then the count, that a row must reach

    def add(self, batch: Patterns) -> None:
        batch = batch.take(_reaching(self.ranking.scores(batch), batch.counts, *self.bar))
        if not batch.number:
            return
        held = concatenate([self._held, batch])
        held = held.take(order(self.ranking.keys(held))[: self._k + 1])
        if held.codes.starts[-1] > head.MOST_WORDS:
            self._k = min(self._k, int(np.searchsorted(held.codes.starts, head.MOST_WORDS)))
        self._held = held.take(np.arange(min(held.number, self._k + 1)))
        if self.is_cut:
            self.bar = self.ranking.scores(self._held)[-1], self._held.counts[-1]

    @property
    def is_cut(self) -> bool:
        return self._held.number > self._k

    @property
    def rows(self) -> Patterns:
        return self._held.take(np.arange(min(self._k, self._held.number)))


def _reaching(scores: np.ndarray, counts: np.ndarray, score: np.ndarray | float, count: np.ndarray | int) -> np.ndarray:
    return np.asarray((scores > score) | ((scores == score) & (counts >= count)))


class BestByLabel:
    """The first k rows that hold each of some labels."""

    def __init__(self, ranking: Ranking, k: int, labels: Sequence[int]) -> None:
        self.ranking, self.of_label = ranking, {label: BestRows(ranking, k) for label in labels}
        slots = len(ranking.columns.run.alphabet) + 1  # the last serves the words that are no label
        self._scores, self._counts = np.full(slots, np.inf), np.full(slots, np.iinfo(np.int64).max)
        self._scores[list(labels)], self._counts[list(labels)] = -np.inf, 0

    def add(self, batch: Patterns) -> None:
        words, owners = batch.codes.words.clip(-1), np.repeat(np.arange(batch.number), np.diff(batch.codes.starts))
        scores = self.ranking.scores(batch).astype(float)[owners]
        matters = _reaching(scores, batch.counts[owners], self._scores[words], self._counts[words])
        words, owners = words[matters], owners[matters]
        for label in np.unique(words).tolist():
            self.of_label[label].add(batch.take(np.unique(owners[words == label])))
            self._scores[label], self._counts[label] = self.of_label[label].bar
