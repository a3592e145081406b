"""Compare ratios of counts with a threshold, exactly."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from vatmine.options.rules import LARGEST_COUNT
from vatmine.vat.jit import I64


class Ratio(NamedTuple):
    """A threshold whose terms are small enough to multiply by counts."""

    above: int
    below: int
    strict: bool

    @classmethod
    def of(cls, least: Fraction) -> "Ratio":
        """No ratio of counts lies between a fraction and the nearest one with small terms, so the test stays exact."""
        near = least.limit_denominator(LARGEST_COUNT)
        return cls(near.numerator, near.denominator, near < least)

    def met(self, counts: I64, totals: I64) -> np.ndarray:
        return (totals > 0) & (counts * self.below >= totals * self.above + self.strict)


def have_lift(least: Fraction, seen: I64, expected: I64) -> np.ndarray:
    """Where seen / expected is at least so much. Floats decide all but the nearest, and integers those."""
    margin = seen - float(least) * expected
    marks, near = margin > 0, np.flatnonzero(abs(margin) <= 1e-12 * seen)
    above, below = least.as_integer_ratio()
    marks[near] = seen[near].astype(object) * below >= expected[near].astype(object) * above
    return marks & (expected > 0)
