"""Machine operations for kernels. These bodies give the meaning; `lowering` gives the instructions."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vatmine.vat.jit.convention import F64, I16, I32, I64, U8

_ALL = (1 << 64) - 1


def popcount(bits: int) -> int:
    return (bits & _ALL).bit_count()


def lowest_bit(bits: int) -> int:
    """The position of the lowest set bit; 64 if there is none."""
    return (bits & -bits).bit_length() - 1 if bits else 64


def bit_length(bits: int) -> int:
    return (bits & _ALL).bit_length()


def shift_right(bits: int, by: int) -> int:
    """Shift 64 bits without copying the sign."""
    return (bits & _ALL) >> by


def extract_bits(bits: int, mask: int) -> int:
    """The bits under the mask, packed at the low end."""
    places = [i for i in range(64) if mask >> i & 1]
    return sum((bits >> place & 1) << i for i, place in enumerate(places))


def as_u8(array: NDArray[Any]) -> U8:
    return array.view(np.uint8)


def as_i16(array: NDArray[Any]) -> I16:
    return array.view(np.int16)


def as_i32(array: NDArray[Any]) -> I32:
    return array.view(np.int32)


def as_i64(array: NDArray[Any]) -> I64:
    """The same memory as 64-bit words. It need not be aligned."""
    return array.view(np.int64)


def as_f64(array: NDArray[Any]) -> F64:
    return array.view(np.float64)


def copy(target: NDArray[Any], at: int, source: NDArray[Any], start: int, count: int) -> None:
    """Copy elements of one type. The ranges may overlap."""
    target[at : at + count] = source[start : start + count]


def clear(array: NDArray[Any], at: int, count: int) -> None:
    array[at : at + count] = 0


def peek(array: I64, at: int) -> int:
    """Read a word that another thread writes."""
    return int(array[at])


def ticks() -> int:
    """A clock that is cheap to read, in a unit of the machine's. Some machines always give 0."""
    return time.perf_counter_ns()


LANES = 16
Lanes = NDArray[np.int32]  # sixteen 32-bit integers in vector registers; `+` adds them lane by lane


def splat(value: int) -> Lanes:
    return np.full(LANES, value, np.int32)


def load_lanes(array: I32, at: int) -> Lanes:
    return array[at : at + LANES].copy()


def store_lanes(array: I32, at: int, lanes: Lanes) -> None:
    array[at : at + LANES] = lanes


def keep_lanes(lanes: Lanes, bits: int) -> Lanes:
    """Zero each lane whose bit, among the lowest sixteen, is clear."""
    return np.where([bits >> i & 1 for i in range(LANES)], lanes, 0)


def lanes_at_least(lanes: Lanes, value: int) -> int:
    """A bit for each lane that holds at least this value."""
    return sum(1 << i for i in range(LANES) if lanes[i] >= value)


def sum_lanes(lanes: Lanes) -> int:
    return int(lanes.sum(dtype=np.int64))
