"""Cut a column of numbers into bins of equal frequency, from its tallies in sorted order."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Quantiles:
    """Of n numbers in order, bin i of k starts at the one with n * i // k before it.

    There is also a cut on both sides of each number that would fill a bin alone.
    """

    edges: list[float] = field(default_factory=list)
    passed: int = 0
    last_number: float = 0  # the latest, which may go on in the next tally
    last_count: int = 0

    def add(self, numbers: np.ndarray, counts: np.ndarray, rows: int, bins: int) -> None:
        """The next numbers of a column that has so many rows, and their counts. A number may come again."""
        ranks = np.arange(1, bins) * rows // bins - self.passed
        places = np.searchsorted(np.cumsum(counts), ranks[ranks >= 0], "right")
        self.edges += numbers[places[places < len(numbers)]].tolist()
        self.passed += int(counts.sum())
        if self.last_count:
            numbers, counts = np.append(self.last_number, numbers), np.append(self.last_count, counts)
        distinct, firsts = np.unique(numbers, return_index=True)
        totals = np.add.reduceat(counts.astype(np.int64), firsts)
        for place in np.flatnonzero(totals >= rows / bins).tolist():
            self.edges += distinct[place : place + 2].tolist()
        self.last_number, self.last_count = float(distinct[-1]), int(totals[-1])
