"""Random draws from four words of state (xoshiro256+), and the tokens that the generators write.

A chance is an integer out of `SURE`. A distribution is the running total of its chances, which ends at `SURE`.
"""

from vatmine.vat.bulk.family.digits import put_integer
from vatmine.vat.jit import I64, U8, inline, kernel
from vatmine.vat.jit.ops import shift_right

SURE = 1 << 32
TOKEN = 20  # the most bytes that a number and its blank take
BLANK, NEWLINE, MINUS = b" \n-"


@inline
def uniform(state: I64) -> int:
    """From 0 up to, and without, `SURE`."""
    a, b, c, d = state[0], state[1], state[2] ^ state[0], state[3] ^ state[1]
    total = shift_right(a, 2) + shift_right(state[3], 2)
    state[0], state[1] = a ^ d, b ^ c
    state[2] = c ^ (b << 17)
    state[3] = d << 45 | shift_right(d, 19)  # a rotation
    return (total >> 30) & (SURE - 1)


@inline
def below(state: I64, bound: int) -> int:
    return uniform(state) * bound >> 32


@inline
def pick(state: I64, distribution: I64) -> int:
    drawn, low, size = uniform(state), 0, len(distribution)
    while size > 1:
        half = size >> 1
        low += half & -int(distribution[low + half - 1] <= drawn)
        size -= half
    return low


@kernel
def put_number(out: U8, at: int, number: int) -> int:
    """Write a number and a blank."""
    if number < 0:
        out[at] = MINUS
        at += 1
    at = put_integer(out, at, abs(number))
    out[at] = BLANK
    return at + 1


@inline
def end_line(out: U8, at: int) -> None:
    """Turn the last blank into a line break."""
    out[at - 1] = NEWLINE
