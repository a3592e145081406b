"""Work on the cells of a table: number them and their combinations, spell numbers, join cells and split lists."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import ZERO, trimmed
from vatmine.vat.bulk.words import word_at
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64, copy
from vatmine.vat.texts import Texts

MEMBER = 0xFE  # in a cell that holds a list, the byte before each member; UTF-8 never holds it
MOST_DIGITS = 19  # of any number with 64 bits and a sign


class Numbers(NamedTuple):
    """String i is `mark` and then the digits of `values[i]`, which is not negative."""

    values: NDArray[Any]
    mark: bytes


@kernel
def mark_used(codes: I32, used: U8) -> None:
    for i in range(len(codes)):
        used[codes[i]] = 1


@kernel
def renumber(codes: I32, numbers: I32, renumbered: I32, used: I64) -> int:
    """Number codes in order of first sight, and list them in `used`. `numbers` starts as zeros. Gives how many."""
    count = 0
    for i in range(len(codes)):
        code = codes[i]
        if not numbers[code]:
            used[count] = code
            count += 1
            numbers[code] = count
        renumbered[i] = numbers[code] - 1
    return count


@kernel
def spell_numbers(numbers: I64, mark: U8, out: Texts) -> None:
    """`mark` has one byte or none."""
    at = out.starts[0] = 0
    for i in range(len(numbers)):
        if len(mark):
            out.data[at] = mark[0]
        at += len(mark)
        number, digits, power = numbers[i], 1, 10
        while digits < MOST_DIGITS and number >= power:
            digits, power = digits + 1, power * 10
        for place in range(digits):
            rest = int(np.int64(np.uint64(number) // np.uint64(10)))  # unsigned division is quicker
            out.data[at + digits - 1 - place] = ZERO + number - 10 * rest
            number = rest
        at += digits
        out.starts[i + 1] = at


@kernel
def number_rows(text: U8, width: int, table: Table, numbers: I32) -> int:
    """Give equal numbers to equal rows of `width` bytes."""
    for row in range(len(numbers)):
        numbers[row] = intern(table, text, row * width, (row + 1) * width)
    return 0


@inline
def _append(out: U8, at: int, texts: Texts, i: int) -> int:
    """There is room for a word after the string."""
    start, size = texts.starts[i], texts.starts[i + 1] - texts.starts[i]
    if size <= 8:
        as_i64(out[at : at + 8])[0] = word_at(texts.data, start)
    else:
        copy(out, at, texts.data, start, size)
    return int(at + size)


@kernel
def join_cells(codes: I32, cells: Texts, glue: Texts, out: Texts) -> None:
    """Make one string of each row of codes, with glue before, between and after its cells."""
    width = len(glue.starts) - 2
    at = out.starts[0] = 0
    for row in range(len(out.starts) - 1):
        for column in range(width):
            at = _append(out.data, at, glue, column)
            at = _append(out.data, at, cells, codes[row * width + column])
        at = out.starts[row + 1] = _append(out.data, at, glue, width)


@kernel
def split_cells(cells: Texts, separator: int, table: Table, starts: I64, members: I32) -> int:
    """The members of each cell, trimmed, without empty ones. A cell that is not a list is split at `separator`."""
    text, count = cells.data, 0
    for cell in range(len(cells.starts) - 1):
        at, stop = cells.starts[cell], cells.starts[cell + 1]
        mark = MEMBER if at < stop and text[at] == MEMBER else separator
        while at < stop:
            first = at
            while at < stop and text[at] != mark:
                at += 1
            start, end = trimmed(text, first, at)
            if start < end:
                members[count] = intern(table, text, start, end)
                count += 1
            at += 1
        starts[cell + 1] = count
    return 0
