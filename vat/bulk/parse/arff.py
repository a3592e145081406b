"""ARFF's dense rows. The wanted cells go to `sources`, row by row, and `times` has each row's line, from 0.

`state[SIGNAL]` is set, and nothing else counts, if a row is sparse, has an escape, or is faulty.
"""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import (
    RECORDS,
    SPACE,
    Parsed,
    is_break,
    leave_to_caller,
    line_end,
    next_line,
    past_blanks,
)
from vatmine.vat.jit import I32, U8, inline, kernel

COMMA, PERCENT, OPEN, CLOSE, QUOTE, APOSTROPHE, BACKSLASH, UNKNOWN = b",%{}\"'\\?"


@inline
def _is_bare(byte: int) -> bool:
    return (byte > SPACE) & (byte < 128) & (byte != COMMA) & (byte != PERCENT) & (byte != OPEN) & (byte != CLOSE)


@inline
def _cell(text: U8, at: int) -> tuple[int, int, int]:
    """Its start, its end and what follows it; 0 for that if it is unusual."""
    quote, end = text[at], at
    if quote != QUOTE and quote != APOSTROPHE:
        while _is_bare(text[end]):
            end += 1
        return at, at if quote == UNKNOWN and end == at + 1 else end, end if end > at else 0
    end += 1
    while text[end] != quote and text[end] != BACKSLASH and text[end] >= SPACE:
        end += 1
    is_trimmed = SPACE < text[at + 1] < 128 and SPACE < text[end - 1] < 128
    return at + 1, end, end + 1 if text[end] == quote and is_trimmed else 0


@inline
def _row(text: U8, at: int, table: Table, cells: I32, slots: I32) -> int:
    """Where it ends; -1 if it is unusual."""
    for column in range(len(slots)):
        if column and text[at] != COMMA:
            return -1
        start, end, at = _cell(text, past_blanks(text, at + (column > 0)))
        if not at:
            return -1
        if slots[column] >= 0:
            cells[slots[column]] = intern(table, text, start, end)
        at = past_blanks(text, at)
    return at if is_break(text[at]) or text[at] == PERCENT else -1


@kernel
def parse_arff(text: U8, table: Table, out: Parsed, slots: I32, width: int) -> int:
    """`slots` has each attribute's place in a row, or -1."""
    at = line = rows = 0
    while at < len(text):
        at = past_blanks(text, at)
        if not is_break(text[at]) and text[at] != PERCENT:
            if rows * width + width > len(out.sources):
                return leave_to_caller(out)
            at = _row(text, at, table, out.sources[rows * width :], slots)
            if at < 0:
                return leave_to_caller(out)
            out.times[rows] = line
            rows += 1
        at = next_line(text, line_end(text, at))
        line += 1
    out.state[RECORDS] = rows
    return 0
