"""Compare, pick and pair codes in bulk. A pair of codes is one code, with SEPARATOR between its sides."""

from collections.abc import Sequence

import numpy as np

from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.patterns import Codes
from vatmine.vat.texts import starts_of

SEPARATOR = -(1 << 31)  # below every word, so that a pair sorts right after its left side


@inline
def code_at(codes: Codes, i: int) -> I32:
    return codes.words[codes.starts[i] : codes.starts[i + 1]]


@inline
def common_prefix(a: I32, b: I32) -> int:
    length = 0
    while length < min(len(a), len(b)) and a[length] == b[length]:
        length += 1
    return length


@inline
def compare(a: I32, b: I32) -> int:
    """Negative, zero or positive as code `a` sorts before, with or after code `b`."""
    i = common_prefix(a, b)
    return int(a[i] - b[i]) if i < min(len(a), len(b)) else len(a) - len(b)


@inline
def left_length(pair: I32) -> int:
    length = 0
    while length < len(pair) and pair[length] != SEPARATOR:
        length += 1
    return length


@inline
def append_code(out: Codes, i: int, code: I32) -> None:
    copy(out.words, out.starts[i], code, 0, len(code))
    out.starts[i + 1] = out.starts[i] + len(code)


@kernel
def gather_codes(codes: Codes, rows: I64, out: Codes) -> None:
    for i in range(len(rows)):
        append_code(out, i, code_at(codes, rows[i]))


@kernel
def split_pairs(pairs: Codes, out: Codes) -> None:
    number = len(pairs.starts) - 1
    for i in range(number):
        append_code(out, i, code_at(pairs, i)[: left_length(code_at(pairs, i))])
    for i in range(number):
        pair = code_at(pairs, i)
        append_code(out, number + i, pair[min(len(pair), len(code_at(out, i)) + 1) :])


@kernel
def make_pairs(left: Codes, right: Codes, out: Codes) -> None:
    for i in range(len(left.starts) - 1):
        append_code(out, i, code_at(left, i))
        middle, rest = out.starts[i + 1], code_at(right, i)
        out.words[middle] = SEPARATOR
        copy(out.words, middle + 1, rest, 0, len(rest))
        out.starts[i + 1] += 1 + len(rest)


@kernel
def find_leaders(codes: Codes, leaders: I64) -> None:
    """For sorted codes or pairs: the first row with the same code, or the same left side."""
    for i in range(len(leaders)):
        leaders[i] = i
        if i:
            code, leader = code_at(codes, i), code_at(codes, leaders[i - 1])
            if compare(code[: left_length(code)], leader[: left_length(leader)]) == 0:
                leaders[i] = leaders[i - 1]


@kernel
def mark_holding(codes: Codes, labels: I32, marks: U8) -> None:
    for i in range(len(marks)):
        marks[i] = holds_all(code_at(codes, i), labels)


@inline
def holds(words: I32, word: int) -> bool:
    i = 0
    while i < len(words) and words[i] != word:
        i += 1
    return i < len(words)


@inline
def holds_all(words: I32, labels: I32) -> bool:
    i = 0
    while i < len(labels) and holds(words, labels[i]):
        i += 1
    return i == len(labels)


def room_for_codes(number: int, words: int) -> Codes:
    codes = Codes(np.empty(number + 1, np.int64), np.empty(words, np.int32))
    codes.starts[0] = 0
    return codes


def part_of(codes: Codes, start: int, stop: int) -> Codes:
    starts = codes.starts[start : stop + 1]
    return Codes(starts - starts[0], codes.words[starts[0] : starts[-1]])


def join_codes(parts: Sequence[Codes]) -> Codes:
    starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
    return Codes(starts, np.concatenate([part.words[part.starts[0] : part.starts[-1]] for part in parts]))


def take_codes(codes: Codes, rows: np.ndarray) -> Codes:
    out = room_for_codes(len(rows), int(np.diff(codes.starts)[rows].sum()))
    gather_codes(codes, np.ascontiguousarray(rows, np.int64), out)
    return out


def paired(left: Codes, right: Codes) -> Codes:
    out = room_for_codes(left.number, len(left.words) + len(right.words) + left.number)
    make_pairs(left, right, out)
    return out


def both_sides(pairs: Codes) -> Codes:
    """All the left sides, and then all the right ones."""
    out = room_for_codes(2 * pairs.number, len(pairs.words))
    split_pairs(pairs, out)
    return Codes(out.starts, out.words[: out.starts[-1]])


def sides(pairs: Codes) -> tuple[Codes, Codes]:
    both = both_sides(pairs)
    return part_of(both, 0, pairs.number), part_of(both, pairs.number, both.number)


def holding(codes: Codes, labels: I32) -> np.ndarray:
    """Which codes hold all the labels. None holds one that was dropped, though a code's structure is negative too."""
    if (labels < 0).any():
        return np.zeros(codes.number, np.bool_)
    marks = np.empty(codes.number, np.uint8)
    mark_holding(codes, labels, marks)
    return marks.view(bool)


def holding_any(codes: Codes, labels: I32) -> np.ndarray:
    return np.diff(starts_of(np.isin(codes.words, labels))[codes.starts]) > 0
