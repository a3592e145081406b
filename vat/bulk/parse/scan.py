"""What the parsers of text share: their output, their faults and the search for blanks.

A text is whole lines and ends with a line break. A parser returns 0, or a key of its module's FAULTS,
with the offset of the fault in `state[AT]`.
"""

from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.words import word_at
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64, lowest_bit, shift_right

TAB, LF, CR, SPACE = b"\t\n\r "
ZERO, NINE, MINUS, PLUS = b"09-+"
ONES = 0x0101010101010101
HIGHS = 0x8080808080808080 - (1 << 64)
NOT_A_NUMBER = -(1 << 63) + 1
MINUS_ONE, MINUS_TWO = (int.from_bytes(token, "little") for token in (b"-1", b"-2"))
RECORDS, AT, SIGNAL = range(3)
BLOCK = 112  # words; a count of them fits in seven bits


class Parsed(NamedTuple):
    """Room for the columns of `Records`. A parser's module says what it keeps in `extra` and `state[SIGNAL]`."""

    state: I64
    starts: I64
    labels: I32
    times: I64
    sources: I32
    targets: I32
    ids: I64  # for each record, where its id starts and ends in the text
    extra: I32


@inline
def fail(out: Parsed, fault: int, at: int) -> int:
    out.state[AT] = at
    return fault


@inline
def end_record(out: Parsed, rows: int) -> None:
    out.state[RECORDS] += 1
    out.starts[out.state[RECORDS]] = rows


@inline
def set_id(out: Parsed, start: int, end: int) -> None:
    out.ids[2 * out.state[RECORDS]] = start
    out.ids[2 * out.state[RECORDS] + 1] = end


@inline
def is_break(byte: int) -> bool:
    return (byte == LF) | (byte == CR)


@inline
def is_digit(byte: int) -> bool:
    return ZERO <= byte <= NINE


@inline
def below(word: int, limit: int) -> int:
    """A mask whose lowest set bit is in the first byte under `limit`; 0 if there is none."""
    return int(np.int64(np.uint64(word) - np.uint64(limit * ONES))) & ~word & HIGHS  # unsigned, as it may wrap


@inline
def equal_bytes(word: int, byte: int) -> int:
    """The low bit of each byte of the word that is this one."""
    differing = word ^ byte * ONES
    carried = int(np.int64(np.uint64(differing & ~HIGHS) + np.uint64(~HIGHS)))  # unsigned, as it may wrap
    return shift_right(~(carried | differing) & HIGHS, 7)


@kernel
def survey(text: U8, lowest_byte: int, found: I64) -> None:
    """Count its LFs, and say whether it has a byte below the lowest and whether it has one beyond ASCII."""
    words, breaks, low, high = as_i64(text), 0, 0, 0
    for first in range(0, len(words), BLOCK):
        block, counts = words[first : first + BLOCK], 0  # a count in each byte
        for i in range(len(block)):
            counts += equal_bytes(block[i], LF)
            low |= below(block[i], lowest_byte)
            high |= block[i] & HIGHS
        for place in range(8):
            breaks += counts >> 8 * place & 0xFF
    for at in range(8 * len(words), len(text)):
        breaks += text[at] == LF
        low |= text[at] < lowest_byte
        high |= text[at] > 127
    found[0], found[1], found[2] = breaks, low, high


@inline
def token_end(text: U8, at: int) -> int:
    while True:
        length = lowest_bit(below(word_at(text, at), SPACE + 1)) >> 3
        at += length
        if length < 8:
            return at


@inline
def next_token(text: U8, at: int) -> tuple[int, int]:
    """The start and end of the next token of this line; both are at the line break if there is none."""
    while text[at] <= SPACE:
        if is_break(text[at]):
            return at, at
        at += 1
    return at, token_end(text, at)


@inline
def past_blanks(text: U8, at: int) -> int:
    while text[at] == SPACE or text[at] == TAB:
        at += 1
    return at


@inline
def next_line(text: U8, at: int) -> int:
    """From a line's break."""
    return at + 1 + int(text[at] == CR and at + 1 < len(text) and text[at + 1] == LF)


@inline
def leave_to_caller(out: Parsed) -> int:
    out.state[SIGNAL] = 1
    return 0


@inline
def is_pair(text: U8, start: int, end: int, pair: int) -> bool:
    return end - start == 2 and word_at(text, start) & 0xFFFF == pair


@kernel
def line_end(text: U8, at: int) -> int:
    while not is_break(text[at]):
        at += 1
    return at


@kernel
def integer(text: U8, start: int, end: int) -> int:
    negative = start < end and text[start] == MINUS
    start += negative
    if not 0 < end - start <= 18:
        return NOT_A_NUMBER
    value = 0
    for at in range(start, end):
        if not is_digit(text[at]):
            return NOT_A_NUMBER
        value = 10 * value + text[at] - ZERO
    return -value if negative else value


@inline
def trimmed(text: U8, start: int, end: int) -> tuple[int, int]:
    """Without the blanks at both ends, no-break spaces included."""
    while start < end:
        if text[start] <= SPACE:
            start += 1
        elif text[end - 1] <= SPACE:
            end -= 1
        elif text[start] == 0xC2 and text[start + 1] == 0xA0:
            start += 2
        elif text[end - 1] == 0xA0 and text[end - 2] == 0xC2:
            end -= 2
        else:
            break
    return start, end
