"""Fisher's exact test, one-sided: the hypergeometric upper tail, as a logarithm so that no p is too small.

A table is (both, left, right, records): of `records`, `left` have one property, `right` another, and `both` have both.
A term is computed from Stirling's series and the table's distance from independence, after Loader (2000), so that
nothing large is subtracted from anything large.
"""

import math
from fractions import Fraction

import numpy as np

from vatmine.vat.jit import F64, I64, inline, kernel

SERIES_FROM = 16
# ln x! - (x ln x - x + ln sqrt(2 pi x)), where the series is not yet good enough.
SMALL_ERRORS: F64 = np.array(
    [0, *(math.lgamma(x + 1) - x * math.log(x) + x - math.log(2 * math.pi * x) / 2 for x in range(1, SERIES_FROM))]
)
NEGLIGIBLE = 1e-17
ROUNDING = 2.0**13 + 1  # drops the last 13 bits, so that tables with one p get one number
LN_10 = math.log(10)


@inline
def _stirling_error(x: int) -> float:
    if x < SERIES_FROM:
        return float(SMALL_ERRORS[x])
    inverse = 1 / x
    square = inverse * inverse
    return inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square * (1 / 1680 - square / 1188))))


@inline
def _root(x: int) -> float:
    """What stands under the square root in Stirling's formula."""
    return 2 * math.pi * x if x else 1.0


@inline
def _cell(seen: int, row: int, column: int, records: int) -> float:
    """One cell's part in minus the logarithm of the table's probability."""
    if seen == 0:
        return 0.0
    expected = row * column
    excess = seen * records - expected
    ratio = math.log1p(excess / expected) if 2 * excess > -expected else math.log(seen * records / expected)
    return seen * ratio + _stirling_error(seen)


@kernel
def _log_term(both: int, left: int, right: int, records: int) -> float:
    """The logarithm of the probability of exactly this table. No margin is 0."""
    not_left, not_right = records - left, records - right
    only_left, only_right, neither = left - both, right - both, not_left - right + both
    cells = _cell(both, left, right, records) + _cell(only_left, left, not_right, records)
    cells += _cell(only_right, not_left, right, records) + _cell(neither, not_left, not_right, records)
    margins = _stirling_error(left) + _stirling_error(not_left) + _stirling_error(right) + _stirling_error(not_right)
    above = _root(left) * _root(not_left) * _root(right) * _root(not_right)
    below = _root(records) * _root(both) * _root(only_left) * _root(only_right) * _root(neither)
    return margins - _stirling_error(records) - cells + math.log(above / below) / 2


@kernel
def _log_far_tail(both: int, left: int, right: int, records: int) -> float:
    """For a table at or above the mean, from where the terms only fall."""
    term = total = 1.0
    for k in range(both, min(left, right)):
        term *= (left - k) * (right - k) / ((k + 1) * (records - left - right + k + 1))
        total += term
        if term < NEGLIGIBLE * total:
            break
    return _log_term(both, left, right, records) + math.log(total)


@kernel
def log10_p(both: int, left: int, right: int, records: int) -> float:
    """For the chance of at least `both`, were the two properties independent."""
    left, right = min(left, right), max(left, right)
    if both <= max(0, left + right - records):
        return 0.0
    if both * records >= left * right:
        logarithm = _log_far_tail(both, left, right, records)
    else:  # fewer with both is more with only the left
        logarithm = math.log1p(-math.exp(_log_far_tail(left - both + 1, left, records - right, records)))
    scaled = logarithm / LN_10 * ROUNDING
    return scaled - (scaled - logarithm / LN_10)


@kernel
def fill_log10_p(both: I64, left: I64, right: I64, records: int, out: F64) -> None:
    for i in range(len(out)):
        out[i] = log10_p(both[i], left[i], right[i], records)


def log10_p_of(both: I64, left: I64, right: I64 | int, records: int) -> F64:
    out = np.empty(len(both))
    if len(out):
        columns = (np.ascontiguousarray(np.broadcast_to(each, out.shape), np.int64) for each in (both, left, right))
        fill_log10_p(next(columns), next(columns), next(columns), records, out)
    return out


def exact_p(both: int, left: int, right: int, records: int) -> Fraction:
    """Slow unless a margin is small."""
    left, right = sorted((left, right))
    ways = sum(math.comb(right, k) * math.comb(records - right, left - k) for k in range(both, left + 1))
    return Fraction(ways, math.comb(records, left))
