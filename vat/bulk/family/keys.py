"""Patterns as byte strings that sort as the patterns should, for the external sort.

A code's key is its words, each in 1, 2 or 5 bytes, and then a zero, so that a code sorts before its extensions.
A number is its length in bytes and then those bytes, highest first; all are inverted for descending order.
"""

import numpy as np

from vatmine.vat.bulk.family.batches import Patterns, room_for
from vatmine.vat.bulk.family.codes import code_at
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import bit_length
from vatmine.vat.records import NO_TIMES
from vatmine.vat.texts import Texts

LOW, SHORT, PAIR, HIGH = 1, 32, 192, 255  # first bytes: far below zero, the word 0, two-byte words, all higher ones
SINGLES = PAIR - SHORT
ASCENDING, DESCENDING = 0, 255


@inline
def _put_bytes(out: U8, at: int, value: int, length: int, flip: int) -> int:
    for i in range(length):
        out[at + i] = (value >> 8 * (length - 1 - i) ^ flip) & 255
    return at + length


@inline
def _get_bytes(data: U8, at: int, length: int, flip: int) -> int:
    value = 0
    for i in range(length):
        value = value << 8 | data[at + i] ^ flip
    return value


@inline
def put_number(out: U8, at: int, value: int, flip: int) -> int:
    length = bit_length(value) + 7 >> 3
    out[at] = length ^ flip
    return _put_bytes(out, at + 1, value, length, flip)


@inline
def get_number(data: U8, at: int, flip: int) -> tuple[int, int]:
    length = data[at] ^ flip
    return _get_bytes(data, at + 1, length, flip), at + 1 + length


@inline
def put_code(out: U8, at: int, code: I32) -> int:
    for i in range(len(code)):
        word = code[i]
        if LOW < word + SHORT < PAIR:
            out[at] = word + SHORT
            at += 1
        elif 0 <= word - SINGLES < HIGH - PAIR << 8:
            at = _put_bytes(out, at, word - SINGLES + (PAIR << 8), 2, 0)
        else:
            out[at] = LOW if word < 0 else HIGH
            at = _put_bytes(out, at + 1, word, 4, 0)
    out[at] = 0
    return at + 1


@inline
def get_code(data: U8, at: int, words: I32, end: int) -> tuple[int, int]:
    """Append a code to `words` from `end` on. Returns the new `at` and `end`."""
    while data[at]:
        if data[at] == LOW or data[at] == HIGH:
            words[end], at = _get_bytes(data, at + 1, 4, 0), at + 5
        elif data[at] < PAIR:
            words[end], at = data[at] - SHORT, at + 1
        else:
            words[end], at = _get_bytes(data, at, 2, 0) + SINGLES - (PAIR << 8), at + 2
        end += 1
    return at + 1, end


@inline
def put_figures(out: U8, at: int, patterns: Patterns, i: int) -> int:
    return put_number(out, put_number(out, at, patterns.counts[i], DESCENDING), patterns.sizes[i], ASCENDING)


@inline
def put_extra(out: U8, at: int, patterns: Patterns, i: int) -> int:
    columns = len(patterns.extra) // len(patterns.counts)
    for column in range(columns):
        at = put_number(out, at, patterns.extra[i * columns + column], ASCENDING)
    return at


@inline
def get_figures(data: U8, at: int, out: Patterns, i: int) -> int:
    out.counts[i], at = get_number(data, at, DESCENDING)
    out.sizes[i], at = get_number(data, at, ASCENDING)
    return at


@inline
def get_extra(data: U8, at: int, out: Patterns, i: int) -> None:
    columns = len(out.extra) // len(out.counts)
    for column in range(columns):
        out.extra[i * columns + column], at = get_number(data, at, ASCENDING)


@kernel
def write_keys(patterns: Patterns, by_code: bool, ranks: I64, out: Texts) -> None:
    at = 0
    for i in range(len(patterns.counts)):
        out.starts[i] = at
        if len(ranks):
            at = _put_bytes(out.data, at, ranks[i], 8, 0)
        if by_code:
            at = put_figures(out.data, put_code(out.data, at, code_at(patterns.codes, i)), patterns, i)
        else:
            at = put_code(out.data, put_figures(out.data, at, patterns, i), code_at(patterns.codes, i))
        at = put_extra(out.data, at, patterns, i)
    out.starts[len(patterns.counts)] = at


@kernel
def read_keys(rows: Texts, by_code: bool, ranked: bool, out: Patterns) -> None:
    end = 0
    for i in range(len(out.counts)):
        at = rows.starts[i] + 8 * ranked
        if not by_code:
            at = get_figures(rows.data, at, out, i)
        at, end = get_code(rows.data, at, out.codes.words, end)
        if by_code:
            at = get_figures(rows.data, at, out, i)
        get_extra(rows.data, at, out, i)
        out.codes.starts[i + 1] = end


@kernel
def mark_up_to(rows: Texts, last: U8, marks: U8) -> None:
    """Mark the rows that do not sort after `last`. No key is a prefix of another."""
    for i in range(len(marks)):
        row, at = rows.data[rows.starts[i] : rows.starts[i + 1]], 0
        while at < len(row) - 1 and row[at] == last[at]:
            at += 1
        marks[i] = row[at] <= last[at]


def keys_of(patterns: Patterns, by_code: bool = False, ranks: I64 = NO_TIMES) -> Texts:
    """Rows that sort by code, or else by descending count, size and code; before all that by unsigned `ranks`."""
    room = 29 * patterns.number + 5 * len(patterns.codes.words) + 9 * len(patterns.extra)
    out = Texts(np.empty(patterns.number + 1, np.int64), np.empty(room, np.uint8))
    write_keys(patterns, by_code, ranks, out)
    return Texts(out.starts, out.data[: out.starts[-1]])


def patterns_of(rows: Texts, columns: int, by_code: bool = False, ranked: bool = False) -> Patterns:
    out = room_for(rows.number, int(rows.starts[-1] - rows.starts[0]), columns)
    read_keys(rows, by_code, ranked, out)
    return out.part(0, rows.number)


def ranks_of(scores: np.ndarray) -> I64:
    """Ranks that put higher scores first."""
    if scores.dtype.kind == "i":  # a float would not keep every digit
        return (1 << 62) - scores.astype(np.int64)
    bits = (scores.astype(np.float64) + 0.0).view(np.int64)
    return np.where(bits < 0, bits, ~bits & np.iinfo(np.int64).max)
