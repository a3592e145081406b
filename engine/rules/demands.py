"""What a rule must meet, checked before any work is done."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import InputError
from vatmine.options.query import exact_fraction, whole
from vatmine.vat.jit import I64

LARGEST_COUNT = 1 << 31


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


def _labels(given: Any) -> tuple[Any, ...]:
    return tuple(given) if isinstance(given, list | tuple | set | frozenset) else (given,)


@dataclass(frozen=True)
class Demands:
    min_confidence: Any = 0  # a Fraction once checked, as is `min_lift`
    min_lift: Any = 0
    antecedent: Any = ()
    consequent: Any = ()
    max_consequent: int | None = None
    minimal: bool = False

    def __post_init__(self) -> None:
        confidence = exact_fraction(self.min_confidence, "--min-confidence")
        lift = exact_fraction(self.min_lift, "--min-lift")
        if not 0 <= confidence <= 1:
            raise InputError(f"--min-confidence {self.min_confidence} is out of range; give 0 to 1, or 0% to 100%")
        if not 0 <= lift <= LARGEST_COUNT:
            raise InputError(f"--min-lift {self.min_lift} is out of range; give a number from 0 up, such as 1.2")
        if self.max_consequent is not None:
            whole(self.max_consequent, "max_consequent")
        sides = {"antecedent": _labels(self.antecedent), "consequent": _labels(self.consequent)}
        for name, value in (sides | {"min_confidence": confidence, "min_lift": lift}).items():
            object.__setattr__(self, name, value)

    @property
    def confidence(self) -> Ratio:
        return Ratio.of(self.min_confidence)

    def lifted(self, counts: I64, antecedents: I64, consequents: I64, records: int) -> np.ndarray:
        """Which rules have the lift. Floats decide all but the nearest, and integers those."""
        seen, expected = counts * records, antecedents * consequents
        margin = seen - float(self.min_lift) * expected
        marks, near = margin > 0, np.flatnonzero(abs(margin) <= 1e-12 * seen)
        above, below = self.min_lift.as_integer_ratio()
        marks[near] = seen[near].astype(object) * below >= expected[near].astype(object) * above
        return marks & (expected > 0)
