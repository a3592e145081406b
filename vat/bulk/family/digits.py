"""Numbers and strings as text. Writers overshoot by up to PADDING bytes, so every buffer has that many to spare."""

import math

import numpy as np

from vatmine.vat.jit import F64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64

PADDING = 32
NUMBER_BYTES = 48  # the longest text of a number
EXACT = 17  # significant digits that tell any two floats apart
SAFE = 15  # significant digits that a float holds exactly
POWERS: F64 = np.array([float(10**exponent) for exponent in range(64)])
TINY = 1e-10  # a number below this is written with an exponent
ZERO, POINT, MINUS, EXPONENT = b"0.-e"


@inline
def put_bytes(out: U8, at: int, source: U8, start: int, length: int) -> int:
    """Copy in steps of 16 bytes, which most texts need only one of."""
    done = 0
    while True:
        words, target = as_i64(source[start + done :]), as_i64(out[at + done :])
        first, second = words[0], words[1]
        target[0], target[1] = first, second
        done += 16
        if done >= length:
            return at + length


@inline
def _put_few(out: U8, at: int, value: int, digits: int) -> int:
    """Up to 8 digits at once: one word is split into halves, then into quarters, then into bytes."""
    high = (value & 0xFFFFFFFF) // 10_000
    fours = high | (value - 10_000 * high) << 32
    high = fours * 10486 >> 20 & 0x7F0000007F
    twos = high | (fours - 100 * high) << 16
    high = twos * 103 >> 10 & 0xF000F000F000F
    ones = high | (twos - 10 * high) << 8
    as_i64(out[at:])[0] = (ones | 0x3030303030303030) >> 8 * (8 - digits)
    return at + digits


@kernel
def _put_digits(out: U8, at: int, value: int, digits: int) -> int:
    """Exactly this many, with zeros in front."""
    if digits <= 8:
        return _put_few(out, at, value, digits)
    high = (value & 0x7FFFFFFFFFFFFFFF) // 100_000_000
    at = _put_few(out, at, high, digits - 8) if digits <= 16 else _put_digits(out, at, high, digits - 8)
    return _put_few(out, at, value - 100_000_000 * high, 8)


@inline
def put_integer(out: U8, at: int, value: int) -> int:
    if value < 100:
        tens = value * 103 >> 10
        out[at] = ZERO + tens
        at += tens > 0
        out[at] = ZERO + value - 10 * tens
        return at + 1
    digits, limit = 3, 1000
    while value >= limit:
        digits, limit = digits + 1, limit * 10
    return _put_digits(out, at, value, digits)


@kernel
def put_decimal(out: U8, at: int, units: int, places: int) -> int:
    """Exactly units / 10^places, with no zero at the end of its decimals."""
    out[at] = MINUS
    at, units = at + (units < 0), abs(units)
    while places and units % 10 == 0:
        units, places = units // 10, places - 1
    digits, rest = 0, units
    while rest or digits <= places:
        digits, rest = digits + 1, rest // 10
    end = at + digits + (places > 0)
    for place in range(end - 1, at - 1, -1):
        if places and place == end - 1 - places:
            out[place] = POINT
        else:
            out[place], units = ZERO + units % 10, units // 10
    return end


@inline
def _halves(value: float) -> tuple[float, float]:
    scaled = value * 134217729.0
    high = scaled - (scaled - value)
    return high, value - high


@inline
def _rounded_product(a: float, b: float) -> int:
    """The integer nearest to a * b, which may have more digits than a float (Dekker's exact product)."""
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    return int(product) + math.floor(product - int(product) + error + 0.5)


@kernel
def put_float(out: U8, at: int, value: float, digits: int, powers: F64) -> int:
    """A finite value below 10^17 in plain decimals, to `digits` significant ones.

    With EXACT it reads back equal, unless it is below 10^-6, where the powers of ten are themselves rounded.
    """
    out[at] = MINUS
    at, value = at + (value < 0), abs(value)
    whole = 1 - (value < 1) - (value < 0.1) - (value < 0.01)  # digits before the point, or minus the zeros after it
    while value >= powers[max(1, whole)]:
        whole += 1
    while -24 < whole < 0 and value * powers[1 - whole] < 1:
        whole -= 1
    decimals = max(1, min(digits, SAFE) - whole)
    scaled = int(value * powers[decimals] + 0.5)
    if digits == EXACT and scaled / powers[decimals] != value:
        decimals = max(1, EXACT - whole)
        scaled = _rounded_product(value, powers[decimals])
    one = int(powers[min(decimals, 18)])
    units = int(value) + (scaled - int(value) * one >= one)
    point = put_integer(out, at, units)
    out[point] = POINT
    if scaled == units * one:
        out[point + 1] = ZERO
        return point + 2
    at = _put_digits(out, point + 1, scaled - units * one, decimals)
    while out[at - 1] == ZERO:
        at -= 1
    return at


@kernel
def put_tiny(out: U8, at: int, value: float, digits: int, powers: F64) -> int:
    """A value between 0 and TINY, or -TINY, such as 1.5e-42, to at most SAFE - 1 digits."""
    exponent = 0
    while abs(value) < 1:
        step = 22 if abs(value) * powers[22] < 10 else 1
        value, exponent = value * powers[step], exponent + step
    at = put_float(out, at, value, min(digits, SAFE - 1), powers)
    out[at], out[at + 1] = EXPONENT, MINUS
    return put_integer(out, at + 2, exponent)
