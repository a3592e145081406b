"""Scores of a pattern's sums, the best being the greatest, and bounds on the scores of all that extends the pattern.

An extension holds some of the pattern's records. The best keeps just those of the target (Wrobel 1997), or those that
are not below the mean. Chi-square is convex, so it is greatest where either class is left (Morishita and Sese 2000).
A bound is the same function as the score, of that best choice, so that rounding cannot put it below a score.

`r` is a search's registers, which `vatmine.vat.search.summing` lays out.
"""

import numpy as np

from vatmine.vat.bulk.fisher import log10_p
from vatmine.vat.decimals import LIMB
from vatmine.vat.jit import F64, I64, inline, kernel
from vatmine.vat.search import summing
from vatmine.vat.search.summing import FIRST_ABOVE, FIRST_LIMB, MEASURE, RECORDS, TARGET, TARGETS, Summing

POWERS_OF_2: F64 = np.ldexp(1.0, np.arange(-1126, 972))  # by the exponent of a whole mantissa
LEAST_EXPONENT = -1126


@inline
def float_at(r: I64, at: int) -> float:
    return float(r[at] * POWERS_OF_2[r[at + 1] - LEAST_EXPONENT])


@inline
def _carry(number: int) -> tuple[int, int]:
    """Digits on both sides of 0 give each integer one form, in which nothing cancels."""
    carried = (number + LIMB // 2) // LIMB
    return carried, number - carried * LIMB


@kernel
def _excess(r: I64, limbs: I64, times: int, totals: int) -> float:
    """`times` the integer of these limbs, less `totals` times that of all outcomes. Only the result is rounded."""
    excess, weight, own, both = 0.0, 1.0, 0, 0
    for k in range(len(limbs) + 4):
        own, digit = _carry(own + (limbs[k] if k < len(limbs) else 0))
        both, digit = _carry(both + digit * times - totals * r[summing.TOTAL + k])
        excess, weight = excess + digit * weight, weight * LIMB
    return excess


@inline
def _impact(r: I64, limbs: I64, count: int) -> float:
    return float(_excess(r, limbs, r[RECORDS], count) / (r[RECORDS] * float_at(r, summing.UNIT)))


@kernel
def _of_table(r: I64, hits: int, count: int) -> float:
    """For `count` records, of which `hits` are in the target class."""
    targets, records = r[TARGETS], r[RECORDS]
    if targets == 0:
        return 0.0
    if r[MEASURE] == summing.P_VALUE:
        return 0.0 - log10_p(hits, count, targets, records)
    excess = float(hits * records - count * targets)
    if r[MEASURE] == summing.WRACC:
        return float(excess / (records * records))
    if excess == 0:
        return 0.0
    margins = float(count * (records - count)) * float(targets * (records - targets))
    return float(excess * excess * records / margins)  # one division, so that equal statistics tie


@kernel
def score(r: I64, sums: I64, count: int) -> float:
    if r[MEASURE] == summing.BY_VALUE:
        return float(sums[summing.VALUE])
    if r[MEASURE] == summing.IMPACT:
        return _impact(r, sums[r[FIRST_LIMB] : r[FIRST_ABOVE]], count)
    return _of_table(r, sums[r[TARGET]], count)


@kernel
def bound(r: I64, sums: I64, count: int, fewest: int) -> tuple[float, int]:
    """The best score of any `fewest` or more of a pattern's records, and the most of them that can have that score."""
    if r[MEASURE] == summing.BY_VALUE:
        return float(sums[summing.VALUE_BOUND]), count
    if r[MEASURE] == summing.IMPACT:
        above = sums[r[FIRST_ABOVE]]
        return _impact(r, sums[r[FIRST_ABOVE] + 1 : r[summing.WIDTH]], above), above
    hits = sums[r[TARGET]]
    kept = max(hits, fewest)
    best = _of_table(r, hits, kept), kept
    if r[MEASURE] == summing.CHI_SQUARE:
        misses = count - hits
        kept = max(misses, fewest)
        other = _of_table(r, kept - misses, kept), kept
        if other[0] > best[0] or (other[0] == best[0] and other[1] > best[1]):
            best = other
    return best[0], best[1] if best[0] else count


@kernel
def fill_scores(r: I64, rows: I64, counts: I64, out: F64) -> None:
    width = len(rows) // len(out)
    for i in range(len(out)):
        out[i] = score(r, rows[i * width :], counts[i])


@kernel
def fill_means(r: I64, rows: I64, counts: I64, out: F64) -> None:
    width = len(rows) // len(out)
    for i in range(len(out)):
        limbs = rows[i * width + r[FIRST_LIMB] : i * width + r[FIRST_ABOVE]]
        out[i] = _excess(r, limbs, 1, 0) / (counts[i] * float_at(r, summing.UNIT))


def scores_of(sums: Summing, rows: np.ndarray, counts: I64, means: bool = False) -> F64:
    """By the measure of `sums`, or else the mean outcome. A row need only reach as far as the outcome's limbs."""
    out = np.empty(len(counts))
    if len(out):
        fill = fill_means if means else fill_scores
        fill(sums.registers(), np.ascontiguousarray(rows, np.int64).ravel(), np.ascontiguousarray(counts), out)
    return out
