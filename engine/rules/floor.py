"""The score that the best K rules so far have reached, and what it rules out.

Count, leverage and p all improve with the count of both sides together, and worsen with the count of either side alone.
Each side is in at least the records of both, so no rule of count n beats the table (n, n, n).
"""

import bisect
import math
import threading
from typing import Any

import numpy as np

from vatmine.options.query import BY_COUNT
from vatmine.options.targets import LOG_P, P_VALUE
from vatmine.rules.measures import Measures, RuleColumns
from vatmine.storage.parts import Parts
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.jit import I64

LEVERAGE = "leverage"
BOUNDED = (BY_COUNT, LEVERAGE, P_VALUE, LOG_P)
DOUBT = 1e-9  # a bound is trusted only beyond this share of the floor
LONG = 4  # labels; the rules of a shorter itemset are made sooner than bounded


class Floor:
    """Safe on threads. Scores are higher for better rules."""

    def __init__(self, columns: RuleColumns, by: str, k: int, score: float = -math.inf) -> None:
        self._columns, self.by, self.k, self.score = columns, by, k, score
        self._records = columns.run.records
        self._scores: list[np.ndarray] = []
        self._held = 0
        self._lock = threading.Lock()

    def take_part(self, parts: Parts, name: str) -> None:
        """Before it hears of any rule. A checkpoint holds the score, and those that may yet raise it, by their bits."""

        def state() -> dict[str, Any]:
            self.settle()
            scores = [each.astype(self._type).view(np.int64) for each in self._scores]
            return {"score": self.score if math.isfinite(self.score) else None, "held": scores and parts.save(scores)}

        if kept := parts.resumed(name, state):
            self.score = self.score if kept["score"] is None else max(self.score, kept["score"])
            self._scores = [bits.view(self._type) for bits in parts.load(kept["held"])] if kept["held"] else []
            self._held = sum(map(len, self._scores))

    @property
    def _type(self) -> type:
        is_whole = self._columns.scores(self._columns.blank, self.by).dtype.kind == "i"
        return np.int64 if is_whole else np.float64

    def within_reach(self, rules: Patterns) -> Patterns:
        return rules.take(self._columns.scores(rules, self.by) >= self.score)

    def raised_by(self, rules: Patterns) -> Patterns:
        """Take note of rules that pass every option."""
        with self._lock:
            self._scores.append(self._columns.scores(rules, self.by))
            self._held += rules.number
            if self._held >= self.k * (1 if self.score == -math.inf else 2):
                self.settle()
        return rules

    def settle(self) -> None:
        if self._held >= self.k:
            best = np.partition(np.concatenate(self._scores), -self.k)[-self.k :]
            self.score, self._scores, self._held = max(self.score, best[0].item()), [best], self.k

    def _may_reach(self, both: I64, left: I64, right: I64) -> np.ndarray:
        if not self.is_bounded or self.score == -math.inf:
            return np.ones(len(both), bool)
        name = LOG_P if self.by == P_VALUE else self.by
        best = Measures(both, left, right, self._records).of([name])[name] * (-1 if name == LOG_P else 1)
        return best >= self.score - DOUBT * abs(self.score)

    @property
    def least_count(self) -> int:
        """No rule with a lower count reaches the floor. Up to half the records, the bound rises with the count."""

        def may_reach(count: int) -> bool:
            return bool(self._may_reach(*np.full((3, 1), count))[0])

        most = self._records if self.by == BY_COUNT else self._records // 2
        return 1 + bisect.bisect_left(range(1, most), True, key=may_reach)

    def worth_growing(self, rules: Patterns) -> Patterns:
        """Moving a label to the right can only raise the count of the left side."""
        return rules.take(self._may_reach(rules.counts, rules.table[:, 0], rules.counts))

    @property
    def is_bounded(self) -> bool:
        return self.by in BOUNDED

    def worth_splitting(self, itemsets: Patterns) -> np.ndarray:
        """A record that lacks just one label of an itemset holds one side, and not the other, of each of its rules.

        If s records do so, the two sides' counts are together at least s above twice the rule's. The greater is then
        at least s / 2 above it, and their product is least if one is s above it and the other equal to it.
        """
        both, spare = itemsets.counts, np.zeros(itemsets.number, np.int64)
        if self.by != BY_COUNT and self.score > -math.inf and itemsets.sizes.max() > LONG:
            spare = self._columns.run.db.near_misses(itemsets.codes)
        return self._may_reach(both, both, both + (spare if self.by == LEVERAGE else (spare + 1) // 2))
