"""Exact decimal numbers, many at once: a matrix with a row (high, low, places) for each.

The number is (high * 10**18 + low) / 10**places, where high and low have the same sign. It has no zero at the end of
its digits, so equal numbers have equal rows.
"""

from collections.abc import Iterable

import numpy as np

from vatmine.vat.jit import I64

HIGH, LOW, PLACES = range(3)
WORD_DIGITS, LIMB_DIGITS = 18, 9
MOST_DIGITS = 2 * WORD_DIGITS
WORD, LIMB = 10**WORD_DIGITS, 10**LIMB_DIGITS  # the limbs of 2**31 numbers can be summed in 64 bits
POWERS = 10 ** np.arange(WORD_DIGITS + 1)


def digits_of(numbers: I64) -> np.ndarray:
    """Each number's digits as one of Python's integers."""
    return np.asarray(numbers[:, HIGH].astype(object) * WORD + numbers[:, LOW].astype(object))


def _row(digits: int, places: int) -> tuple[int, int, int]:
    while digits and digits % 10 == 0:
        digits, places = digits // 10, places - 1
    high, low = divmod(abs(digits), WORD)
    return (-high, -low, places) if digits < 0 else (high, low, places if digits else 0)


def decimals_of(digits: Iterable[int], places: Iterable[int]) -> I64:
    """From integers of up to MOST_DIGITS digits."""
    return np.array(list(map(_row, digits, places)), np.int64).reshape(-1, 3)


def whole_digits(numbers: I64) -> I64:
    """How many digits each has before its point; below 0, how many zeros follow the point."""
    high, low = (np.searchsorted(POWERS, np.abs(numbers[:, word]), "right") for word in (HIGH, LOW))
    return np.asarray(np.where(high > 0, high + WORD_DIGITS, low) - numbers[:, PLACES])


def as_floats(numbers: I64) -> np.ndarray:
    """Close to each number, but not always the closest float."""
    return np.asarray((numbers[:, HIGH] * float(WORD) + numbers[:, LOW]) * 10.0 ** -numbers[:, PLACES].astype(float))


def scaled(numbers: I64, places: int) -> I64:
    """Each number times 10**places, which must fit. Halves are rounded away from zero."""
    shifts = places - numbers[:, PLACES]
    result = numbers[:, LOW] * POWERS[np.clip(shifts, 0, WORD_DIGITS)]
    long = np.flatnonzero((shifts < 0) | (numbers[:, HIGH] != 0))
    digits = digits_of(numbers[long])
    up, down = (10 ** np.maximum(sign * shifts[long], 0).astype(object) for sign in (1, -1))
    result[long] = np.sign(digits) * ((np.abs(digits) * up + down // 2) // down)
    return np.asarray(result)


def _fit_a_word(numbers: I64, places: int) -> bool:
    """Whether each, times 10**places, is surely whole and below WORD, as usual numbers are."""
    shifts = places - numbers[:, PLACES]
    if numbers[:, HIGH].any() or shifts.min(initial=0) < 0:
        return False
    return bool(int(np.abs(numbers[:, LOW]).max(initial=1)) * 10 ** int(shifts.max(initial=0)) < WORD)


def limbs_of(numbers: I64, places: int, count: int) -> I64:
    """Row k has digit k, in base LIMB and with the number's sign, of each number times 10**places.

    Digits past those places are left out.
    """
    if count <= 2 and _fit_a_word(numbers, places):
        units = numbers[:, LOW] * POWERS[places - numbers[:, PLACES]]
        low = np.fmod(units, LIMB)
        return np.array([low, (units - low) // LIMB][:count], np.int64).reshape(count, len(numbers))
    first, shift = np.divmod(places - numbers[:, PLACES], LIMB_DIGITS)
    high, low = np.abs(numbers[:, HIGH]), np.abs(numbers[:, LOW])
    limbs, columns = np.zeros((count + 2, len(numbers)), np.int64), np.arange(len(numbers))
    carried = np.zeros(len(numbers), np.int64)
    for k, part in enumerate([low % LIMB, low // LIMB, high % LIMB, high // LIMB, 0]):
        following, rest = np.divmod(part * POWERS[shift], LIMB)
        limbs[np.clip(first + k, -1, count) + 1, columns] = carried + rest
        carried = following
    return np.asarray(limbs[1:-1] * np.sign(numbers[:, HIGH] | numbers[:, LOW]))


def from_limbs(limbs: Iterable[int]) -> int:
    """The integer that limbs, or sums of limbs, stand for."""
    return sum(int(limb) * LIMB**k for k, limb in enumerate(limbs))
