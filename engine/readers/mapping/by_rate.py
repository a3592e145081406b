"""Cut a column of numbers where the rate of a target changes.

The cut that most lowers the entropy of the target is made first, and a cut is made only if it passes the minimum
description length test of Fayyad and Irani (1993).
"""

import math
from decimal import ROUND_FLOOR, Decimal
from itertools import pairwise

import numpy as np

MOST_BINS = 5
PLACES = 2048  # a column with over twice as many numbers is cut only at about this many of its quantiles
# Some neighbouring numbers, between which no cut is tried: their rows, and those of them that have the target.
SPAN = np.dtype([("low", "f8"), ("high", "f8"), ("count", "i8"), ("hits", "i8")])


def _merged(spans: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Neighbours with the same key become one."""
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    merged: np.ndarray = spans[firsts]
    merged["high"] = np.maximum.reduceat(spans["high"], firsts)
    for name in ("count", "hits"):
        merged[name] = np.add.reduceat(spans[name], firsts)
    return merged


def extended(spans: np.ndarray, more: np.ndarray, rows: int) -> np.ndarray:
    """With further spans, in order, of a column that has so many rows in all.

    Once all its rows are in, the spans are the same however they came.
    """
    spans = np.concatenate([spans, more])
    spans = _merged(spans, np.cumsum(np.append(False, spans["low"][1:] > spans["high"][:-1])))
    if len(spans) <= 2 * PLACES and (spans["low"] == spans["high"]).all():
        return spans
    ends = np.cumsum(spans["count"])
    keys = ends * PLACES // rows + (ends - spans["count"]) * PLACES // rows  # a heavy one stays apart
    if ends[-1] < rows:  # the last number may have more rows to come
        keys[-1] += 1
    return _merged(spans, keys)


def _bits(count: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """The entropy of the target, times the number of rows."""
    whole, first, second = (part * np.log2(np.maximum(part, 1)) for part in (count, hits, count - hits))
    return np.asarray(whole - first - second)


def _best_cut(spans: np.ndarray) -> tuple[float, int]:
    """The bits that it saves, which are 0 if it fails the test, and the first span above it."""
    counts, hits = np.cumsum(spans["count"]), np.cumsum(spans["hits"])
    if len(spans) < 2:
        return 0, 0
    rows, all_hits = counts[-1], hits[-1]
    left = _bits(counts[:-1], hits[:-1]) + _bits(rows - counts[:-1], all_hits - hits[:-1])
    place = int(np.argmin(left))
    sizes = np.array([rows, counts[place], rows - counts[place]])  # of the whole, and of the two parts
    found = np.array([all_hits, hits[place], all_hits - hits[place]])
    classes = (found > 0).astype(int) + (found < sizes)
    whole, below, above = classes * _bits(sizes, found) / sizes
    saved = float(_bits(rows, all_hits) - left[place])
    cost = math.log2(rows - 1) + math.log2(3 ** classes[0] - 2) - (whole - below - above)
    return (saved if saved > cost else 0), place + 1


def roundest(below: float, number: float) -> float:
    """The number of fewest digits that is over `below` and at most `number`."""
    if below < 0 <= number:
        return 0.0
    exact = Decimal(repr(number))
    steps = (Decimal(1).scaleb(exact.adjusted() - digits) for digits in range(17))
    rounded = (float(exact.quantize(step, ROUND_FLOOR)) for step in steps)
    return next((each for each in rounded if each > below), number)


def edges_of(spans: np.ndarray) -> list[float]:
    starts = [0, len(spans)]
    while len(starts) <= MOST_BINS:
        cuts = [(*_best_cut(spans[start:stop]), start) for start, stop in pairwise(starts)]
        saved, place, start = max(cuts)
        if not saved:
            break
        starts = sorted([*starts, start + place])
    return [roundest(float(spans["high"][i - 1]), float(spans["low"][i])) for i in starts[1:-1]]
