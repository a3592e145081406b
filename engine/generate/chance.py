"""Random choices that come out the same everywhere.

They use only `Random.random`, the one method whose stream Python promises to keep, and the four operations that IEEE
754 rounds exactly. `math.log`, `math.exp` and `sum` of floats differ between systems or versions.
"""

import bisect
import itertools
import random
from collections.abc import Iterable

from vatmine.vat.bulk.generate.draws import SURE


def distribution(weights: Iterable[float]) -> list[int]:
    totals = list(itertools.accumulate(weights))
    running = [int(total / totals[-1] * SURE) for total in totals]
    return running[: running.index(SURE) + 1]


def poisson_sizes(mean: float) -> list[int]:
    """The distribution of one plus a Poisson number, so never 0, with this mean in all."""
    rate, mode = mean - 1, int(mean - 1)
    weights = [0.0] * mode + [1.0]
    for k in range(mode, 0, -1):
        weights[k - 1] = weights[k] * k / rate
    while weights[-1] * SURE > 1:
        weights.append(weights[-1] * rate / len(weights))
    return distribution([0.0, *weights])


class Chance:
    def __init__(self, seed: int) -> None:
        self.uniform = random.Random(seed).random

    def below(self, bound: int) -> int:
        return int(self.uniform() * bound)

    def pick(self, distribution: list[int]) -> int:
        return bisect.bisect_right(distribution, self.below(SURE))

    def exponential(self) -> float:
        """With mean 1, by von Neumann's method: keep a fraction if the falling run that it starts has odd length."""
        whole = 0
        while True:
            first = last = self.uniform()
            odd = True
            while (drawn := self.uniform()) < last:
                last, odd = drawn, not odd
            if odd:
                return whole + first
            whole += 1

    def weights(self, count: int) -> list[int]:
        return distribution(self.exponential() for _ in range(count))

    def normal(self) -> float:
        """Nearly standard: twelve uniform numbers added up."""
        return sum(self.below(SURE) for _ in range(12)) / SURE - 6

    def some(self, values: list[int], count: int) -> list[int]:
        """Up to `count` of the values, in their order."""
        chosen: list[int] = []
        for i, value in enumerate(values):
            if self.below(len(values) - i) < count - len(chosen):
                chosen.append(value)
        return chosen
