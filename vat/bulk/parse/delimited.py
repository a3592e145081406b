"""Delimited text, as spreadsheets write it. Cells are trimmed, and blank lines are left out.

Each column has a role. FIXED cells go to `sources`, row by row. LOOSE cells that are not empty go to `labels`, with
`starts`. `times` has each row's line, from 0. A quoted cell that holds `""` keeps its quotes, for the caller to undo.
A row whose cells are all empty is left out too, or else kept and counted in `state[SIGNAL]`.
"""

from vatmine.vat.bulk.dictionary import Table, intern, is_numbered
from vatmine.vat.bulk.parse.scan import (
    CR,
    LF,
    ONES,
    RECORDS,
    SIGNAL,
    SPACE,
    TAB,
    Parsed,
    below,
    equal_bytes,
    fail,
    is_break,
    trimmed,
)
from vatmine.vat.bulk.words import word_at
from vatmine.vat.jit import I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64, bit_length, lowest_bit, popcount, shift_right

SKIPPED, FIXED, LOOSE, REFUSED = range(4)
OPEN_QUOTE, TOO_FEW, TOO_MANY = range(1, 4)
FAULTS = {
    OPEN_QUOTE: 'a quote opens a cell and does not close it; close it, and write a quote inside quotes as ""',
    TOO_FEW: "the row has too few cells; mend it if it is cut short, or give --format baskets for rows of any length",
    TOO_MANY: "the row has more cells than there are columns; put quotes around a cell that holds the delimiter",
}
QUOTE = ord('"')
BLOCK = 64


@inline
def _is_blank(byte: int, delimiter: int) -> bool:
    return (byte == SPACE or byte == TAB) and byte != delimiter


@inline
def _cell_end(text: U8, at: int, delimiter: int) -> int:
    while True:
        word = word_at(text, at)
        length = lowest_bit(below(word ^ delimiter * ONES, 1) | below(word, CR + 1)) >> 3
        at += length
        if length < 8:
            if text[at] == delimiter or is_break(text[at]):
                return at
            at += 1


@inline
def _pass_cells(text: U8, start: int, delimiter: int, most: int) -> tuple[int, int]:
    """Pass up to `most` cells, but none with a quote. Gives where the next starts, and how many were passed.

    A cell that ends the line is not counted, but its text is passed.
    """
    at, passed = start, 0
    while True:
        word = word_at(text, at)
        ends = equal_bytes(word, delimiter)
        stops = shift_right(below(word ^ QUOTE * ONES, 1) | below(word, CR + 1), 7) & ~ends
        ends &= (stops - 1) & ~stops
        if passed + popcount(ends) >= most:
            for _ in range(most - passed - 1):
                ends &= ends - 1
            return at + (lowest_bit(ends) >> 3) + 1, most
        passed += popcount(ends)
        start = at + (bit_length(ends) >> 3) + 1 if ends else start
        if stops:
            stop = at + (lowest_bit(stops) >> 3)
            return stop if is_break(text[stop]) else start, passed
        at += 8


@inline
def _next_quote(text: U8, at: int) -> int:
    while at + BLOCK <= len(text):
        words, found = as_i64(text[at : at + BLOCK]), 0
        for i in range(BLOCK // 8):
            found |= below(words[i] ^ QUOTE * ONES, 1)
        if found:
            break
        at += BLOCK
    while at < len(text):
        length = lowest_bit(below(word_at(text, at) ^ QUOTE * ONES, 1)) >> 3
        at += length
        if length < 8:
            return at
    return len(text)


@inline
def _closing_quote(text: U8, opening: int) -> tuple[int, bool]:
    """Its place, or the end of the text, and whether a doubled quote came before it."""
    at, doubled = _next_quote(text, opening + 1), False
    while at + 1 < len(text) and text[at + 1] == QUOTE:
        at, doubled = _next_quote(text, at + 2), True
    return at, doubled


@kernel
def _quoted(text: U8, opening: int, delimiter: int) -> tuple[int, int, int, int]:
    """The start and end of the content, where the cell stops (-1 for a fault), and the lines that it spans."""
    closing, doubled = _closing_quote(text, opening)
    if closing == len(text):
        return 0, 0, -1, 0
    stop = _cell_end(text, closing + 1, delimiter)
    after, end = trimmed(text, closing + 1, stop)
    if after < end:  # as in `"Heroes" album`, which is taken as it stands unless it would swallow other cells
        return opening, end, stop if _cell_end(text, opening, delimiter) == stop else -1, 0
    lines = 0
    for at in range(opening, closing):
        lines += text[at] == LF
    return opening + (not doubled), closing + doubled, stop, lines


@kernel
def parse_delimited(
    text: U8, table: Table, out: Parsed, delimiter: int, roles: U8, skips: I64, width: int, keeps_empty: bool
) -> int:
    """The last role is that of all further columns. `width` is the number of FIXED ones.

    `skips` has for each column how many are SKIPPED from there on.
    """
    at = line = rows = loose = 0
    while at < len(text):
        first, column, filled, fixed = at, 0, False, rows * width
        out.times[rows] = line
        while True:
            if filled and column < len(skips) and skips[column]:
                at, passed = _pass_cells(text, at, delimiter, skips[column])
                column += passed
            while _is_blank(text[at], delimiter):
                at += 1
            if text[at] == QUOTE:
                start, end, stop, lines = _quoted(text, at, delimiter)
                if stop < 0:
                    return fail(out, OPEN_QUOTE, at)
                line += lines
            else:
                start, end = at, _cell_end(text, at, delimiter)
                stop = end
            start, end = trimmed(text, start, end)
            role = roles[min(column, len(roles) - 1)]
            if role == FIXED:
                if rows and end - start >= 8 and is_numbered(table, out.sources[fixed - width], text, start, end):
                    out.sources[fixed] = out.sources[fixed - width]  # as in the row above, which saves hashing it
                else:
                    out.sources[fixed] = intern(table, text, start, end)
                fixed += 1
            elif role == LOOSE and start < end:
                out.labels[loose] = intern(table, text, start, end)
                loose += 1
            elif role == REFUSED and start < end:
                return fail(out, TOO_MANY, first)
            at, column, filled = stop + 1, column + 1, filled | (start < end)
            if text[stop] != delimiter:
                break
        at += text[stop] == CR and at < len(text) and text[at] == LF
        line += 1
        is_kept_empty = keeps_empty and not filled and column > 1 and fixed == (rows + 1) * width
        if filled or is_kept_empty:
            out.state[SIGNAL] += is_kept_empty
            rows += 1
            if fixed < rows * width:
                return fail(out, TOO_FEW, first)
            out.starts[rows] = loose
    out.state[RECORDS] = rows
    return 0


@kernel
def last_row(text: U8, delimiter: int) -> int:
    """Where the last whole row ends, or 0. The text may stop anywhere."""
    at = end = 0
    while at < len(text):
        quote = before = back = _next_quote(text, at)
        while back > at and not is_break(text[back - 1]):
            back -= 1
        if back > at:
            end = back
        while before and _is_blank(text[before - 1], delimiter):
            before -= 1
        opens = quote < len(text) and (before == 0 or text[before - 1] == delimiter or is_break(text[before - 1]))
        at = (_closing_quote(text, quote)[0] if opens else quote) + 1
    return end
