"""The stored outcomes of records and values of items, and the one scale in which each are summed as integers."""

from dataclasses import dataclass

import numpy as np

from vatmine.errors import InputError
from vatmine.vat import decimals
from vatmine.vat.jit import I64

MOST_LIMBS = 6
MOST_VALUE = 2.0**61  # what the sizes of all values may add up to, in units of their last decimal


@dataclass
class Extent:
    """What the numbers seen so far need."""

    places: int = 0
    whole_digits: int = 0
    magnitude: float = 0.0  # the sum of their sizes

    def add(self, numbers: I64, uses: I64 | int = 1) -> None:
        self.places = int(numbers[:, decimals.PLACES].max(initial=self.places))
        self.whole_digits = int(decimals.whole_digits(numbers).max(initial=self.whole_digits))
        with np.errstate(over="ignore"):
            self.magnitude += float((np.abs(decimals.as_floats(numbers)) * uses).sum())

    def __or__(self, other: "Extent") -> "Extent":
        digits = max(self.whole_digits, other.whole_digits)
        return Extent(max(self.places, other.places), digits, self.magnitude + other.magnitude)

    def outcome_scale(self) -> tuple[int, int]:
        """The decimals that are kept, and the limbs that a number then takes."""
        places = min(self.places, MOST_LIMBS * decimals.LIMB_DIGITS - self.whole_digits)
        if places < 0:
            raise InputError(f"an outcome has {self.whole_digits} digits before its point; give them in a larger unit")
        return places, max(1, -(-(places + self.whole_digits) // decimals.LIMB_DIGITS))

    def value_places(self) -> int:
        """The decimals that are kept."""
        if not self.magnitude < MOST_VALUE:
            raise InputError(f"the values add up to over {MOST_VALUE:.1e}; give them in a larger unit")
        places = 0
        while places < min(self.places, decimals.MOST_DIGITS) and self.magnitude * 10 ** (places + 1) < MOST_VALUE:
            places += 1
        return places
