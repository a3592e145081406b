"""What a search adds up beside counts, where that lies in pages and registers, and the bar that a score must reach.

A pattern's **sums** are a row of 64-bit integers, which add up across records, pages and workers as counts do:

    [VALUE_BOUND, VALUE]   if the run is `valued`; the kind computes these two itself
    its count in each class, in the data set's order
    the limbs of its records' outcomes
    under IMPACT, the count and then the limbs of those of its records that are not below the mean

From VALUE to the outcome's limbs they are the further columns of a block. There, all but counts are zigzag-coded.

A record's **summands** are the last TAIL words of its entry in any page: its class if there are classes, and then a
word for each later sum. They are those of one record, so they count WEIGHT times. Only equal ones are merged.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vatmine.vat import frames
from vatmine.vat.jit import I64

VALUE_BOUND, VALUE, VALUES = range(3)
UNRANKED, WRACC, CHI_SQUARE, P_VALUE, IMPACT, BY_VALUE = range(6)
MOST_DIGITS = 10  # limbs in a sum of outcomes times a count
NO_TIES = 1 << 31
ANY_VALUE = -(1 << 62)

# Further registers. The sums from FIRST_CLASS, FIRST_LIMB and FIRST_ABOVE on are those parts of a row of WIDTH.
FIRST_CLASS, FIRST_LIMB, FIRST_ABOVE, WIDTH = range(frames.REGISTERS, frames.REGISTERS + 4)
MEASURE, TARGET, TARGETS, RECORDS, REPORTS_ALL, TIE_COUNT, TIE_SIZE = range(WIDTH + 1, WIDTH + 8)
ADDING = TIE_SIZE + 1  # 0 if the members' sums are given, or not needed
UNIT, BAR = ADDING + 1, ADDING + 3  # floats, each a mantissa and an exponent
TOTAL = BAR + 2  # the limbs of all records' outcomes
LEAST_VALUE = TOTAL + MOST_DIGITS
CURRENT = LEAST_VALUE + 1  # the sums of the pattern that is to be reported


class Bar(NamedTuple):
    """A pattern with a lower score is not wanted; nor one with this score and a lower count, or then a larger size."""

    score: float = -math.inf
    tie_count: int = 0
    tie_size: int = NO_TIES

    @property
    def least_score(self) -> float | None:
        """That which a wanted pattern may have; None if any will do."""
        if self.score == -math.inf:
            return None
        return math.nextafter(self.score, math.inf) if self.tie_count == NO_TIES else self.score


@dataclass(frozen=True)
class Summing:
    """The sums that a run declares, and the measure of them that it ranks by."""

    records: int
    classes: int = 0
    limbs: int = 0
    valued: bool = False
    measure: int = UNRANKED
    target: int = 0  # a class
    targets: int = 0  # the records in it
    outcome_total: tuple[int, ...] = ()  # in limbs
    unit: float = 1.0  # a sum of outcomes is this many times the user's number
    least_value: int = ANY_VALUE  # a threshold, whatever the measure
    reports_all: bool = False  # whether a pattern under the bar is reported if an extension of it might reach the bar

    @property
    def first_class(self) -> int:
        return VALUES * self.valued

    @property
    def first_limb(self) -> int:
        return self.first_class + self.classes

    @property
    def first_above(self) -> int:
        return self.first_limb + self.limbs

    @property
    def width(self) -> int:
        return self.first_above + (1 + self.limbs) * (self.measure == IMPACT)

    @property
    def columns(self) -> int:
        return self.first_above - self.valued

    @property
    def tail(self) -> int:
        return bool(self.classes) + self.width - self.first_limb

    def registers(self) -> I64:
        """All of a search's, with those set that never change."""
        registers = np.zeros(CURRENT + self.width, np.int64)
        registers[FIRST_CLASS : WIDTH + 1] = self.first_class, self.first_limb, self.first_above, self.width
        registers[[MEASURE, TARGET, TARGETS]] = self.measure, self.first_class + self.target, self.targets
        registers[[frames.TAIL, RECORDS, REPORTS_ALL]] = self.tail, self.records, self.reports_all
        registers[LEAST_VALUE] = self.least_value
        registers[UNIT : UNIT + 2] = _as_words(self.unit)
        registers[TOTAL : TOTAL + len(self.outcome_total)] = self.outcome_total
        return registers

    def total(self, summands: np.ndarray) -> I64:
        """The sums of the records whose summands are these rows."""
        sums = np.zeros(self.width, np.int64)
        if self.classes:
            sums[self.first_class : self.first_limb] = np.bincount(summands[:, 0], minlength=self.classes)
        sums[self.first_limb :] = summands[:, bool(self.classes) :].sum(axis=0, dtype=np.int64)
        return sums


def set_bar(registers: I64, bar: Bar) -> None:
    registers[BAR : BAR + 2] = _as_words(bar.score)
    registers[TIE_COUNT], registers[TIE_SIZE] = bar.tie_count, bar.tie_size


def _as_words(number: float) -> tuple[int, int]:
    """What is too small for this is 0, and what is infinite is only very large."""
    fraction, exponent = math.frexp(max(number, -1e300))
    return int(fraction * 2**53), exponent - 53


def zigzag(numbers: I64) -> I64:
    return numbers << 1 ^ numbers >> 63


def unzigzag(columns: I64) -> I64:
    return columns >> 1 ^ -(columns & 1)
