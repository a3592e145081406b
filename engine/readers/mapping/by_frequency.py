"""Cut a column of numbers into bins of equal frequency, from its tallies in sorted order."""

from collections.abc import Iterable

import numpy as np


def edges_of(tallies: Iterable[tuple[np.ndarray, np.ndarray]], rows: int, bins: int) -> list[float]:
    """Tallies are numbers and their counts; a number may come again.

    Of n numbers in order, bin i of k starts at the one with n * i // k before it. There is also a cut on both sides
    of each number that would fill a bin alone.
    """
    edges: list[float] = []
    passed = 0
    last_number, last_count = np.zeros(0), np.zeros(0, np.int64)  # the latest, which may go on in the next tally
    for numbers, counts in tallies:
        ranks = np.arange(1, bins) * rows // bins - passed
        places = np.searchsorted(np.cumsum(counts), ranks[ranks >= 0], "right")
        edges += numbers[places[places < len(numbers)]].tolist()
        passed += int(counts.sum())
        distinct, firsts = np.unique(np.concatenate([last_number, numbers]), return_index=True)
        totals = np.add.reduceat(np.concatenate([last_count, counts]), firsts)
        for place in np.flatnonzero(totals >= rows / bins).tolist():
            edges += distinct[place : place + 2].tolist()
        last_number, last_count = distinct[-1:], totals[-1:]
    return edges
