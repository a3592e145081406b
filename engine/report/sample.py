"""A few rows of a stream, each as likely as any other."""

import numpy as np

from vatmine.vat.bulk.family.batches import Patterns, concatenate

MOST_ROWS = 1000


class Sample:
    """Whenever it is full, the chance of being in it is halved, for past rows too."""

    def __init__(self, blank: Patterns) -> None:
        self.rows, self._chance, self._random = blank, 1.0, np.random.default_rng(0)

    def _some(self, batch: Patterns, chance: float) -> Patterns:
        number = self._random.binomial(batch.number, chance)
        return batch.take(np.sort(self._random.choice(batch.number, number, replace=False)))

    def add(self, batch: Patterns) -> None:
        if (some := self._some(batch, self._chance)).number:
            self.rows = concatenate([self.rows, some])
        while self.rows.number > MOST_ROWS:
            self.rows, self._chance = self._some(self.rows, 0.5), self._chance / 2
