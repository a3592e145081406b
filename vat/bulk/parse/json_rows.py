"""JSON Lines whose lines are objects. The values of the wanted keys go to `sources`, row by row; `times` has lines.

Plain text and integers are numbered as they stand. Any other value is numbered with the colon before it, for the
caller to decode. `state[SIGNAL]` is set, and nothing else counts, if a line is anything but a usual object.
"""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.parse.scan import (
    MINUS,
    RECORDS,
    SPACE,
    ZERO,
    Parsed,
    is_break,
    is_digit,
    leave_to_caller,
    next_line,
    past_blanks,
)
from vatmine.vat.jit import I32, U8, inline, kernel
from vatmine.vat.texts import Texts

QUOTE, BACKSLASH, COLON, COMMA, POINT, OPEN, CLOSE, OPEN_LIST, CLOSE_LIST = b'"\\:,.{}[]'
LONGEST_LINE = 1 << 19


@inline
def _plain_end(text: U8, at: int) -> int:
    """The next quote, backslash or control character."""
    while text[at] != QUOTE and text[at] != BACKSLASH and text[at] >= SPACE:
        at += 1
    return at


@inline
def _digits_end(text: U8, at: int) -> int:
    while is_digit(text[at]):
        at += 1
    return at


@kernel
def _value_end(text: U8, at: int) -> int:
    """The comma or brace after a value of any form, or else the line's end."""
    depth, is_quoted = 0, False
    while not is_break(text[at]):
        byte = text[at]
        if byte == QUOTE:
            is_quoted = not is_quoted
        elif is_quoted:
            at += byte == BACKSLASH and not is_break(text[at + 1])
        elif depth == 0 and (byte == COMMA or byte == CLOSE):
            break
        elif byte == OPEN or byte == OPEN_LIST:
            depth += 1
        elif byte == CLOSE or byte == CLOSE_LIST:
            depth -= 1
        at += 1
    return at


@inline
def _key_number(keys: Texts, text: U8, start: int, end: int, expected: int) -> int:
    """-1 for an unknown key. Keys mostly come in their order."""
    count = len(keys.starts) - 1
    for step in range(count):
        key = expected + step - count * (expected + step >= count)
        first = keys.starts[key]
        if keys.starts[key + 1] - first == end - start:
            place = 0
            while place < end - start and keys.data[first + place] == text[start + place]:
                place += 1
            if place == end - start:
                return key
    return -1


@inline
def _plain_value(text: U8, at: int, is_wanted: bool) -> tuple[int, int, int]:
    """The start and end of a value that needs no decoding, and what follows it; 0 for that if it does."""
    if text[at] == QUOTE:
        end = _plain_end(text, at + 1)
        is_trimmed = SPACE < text[at + 1] < 128 and SPACE < text[end - 1] < 128 and text[at + 1] != COLON
        return at + 1, end, end + 1 if text[end] == QUOTE and (is_trimmed or not is_wanted) else 0
    first = at + (text[at] == MINUS)
    end = _digits_end(text, first)
    if end == first or end - first > 18 or (text[first] == ZERO and end > at + 1):
        return at, end, 0
    if not is_wanted and text[end] == POINT and is_digit(text[end + 1]):
        end = _digits_end(text, end + 1)
    return at, end, end if text[end] == COMMA or text[end] == CLOSE else 0


@kernel
def _object(text: U8, at: int, table: Table, cells: I32, keys: Texts, slots: I32, is_strict: bool) -> int:
    """From its opening brace to its closing one; -1 if it is unusual, or no wanted key has a value."""
    key, is_filled = -1, False
    while True:
        at = past_blanks(text, at + 1)
        if text[at] != QUOTE:
            return -1
        end = _plain_end(text, at + 1)
        if text[end] != QUOTE:
            return -1
        key, colon = _key_number(keys, text, at + 1, end, key + 1), past_blanks(text, end + 1)
        if text[colon] != COLON or (key < 0 and is_strict):
            return -1
        slot = slots[key] if key >= 0 else -1
        start, end, at = _plain_value(text, past_blanks(text, colon + 1), slot >= 0)
        if not at:
            start, end = colon, _value_end(text, colon + 1)
            at = end
        if slot >= 0 or start == colon:
            code = intern(table, text, start, end)
            if slot >= 0:
                cells[slot], is_filled = code, True
        at = past_blanks(text, at)
        if text[at] != COMMA:
            return at if text[at] == CLOSE and is_filled else -1


@kernel
def parse_json_rows(text: U8, table: Table, out: Parsed, keys: Texts, slots: I32, width: int, is_strict: bool) -> int:
    """`slots` has each key's place in a row, or -1. With `is_strict`, no other key may come."""
    at = line = rows = 0
    empty = intern(table, text, 0, 0)
    while at < len(text):
        first = at = past_blanks(text, at)
        if not is_break(text[at]):
            if text[at] != OPEN or (rows + 1) * width > len(out.sources):
                return leave_to_caller(out)
            cells = out.sources[rows * width : (rows + 1) * width]
            for slot in range(width):
                cells[slot] = empty
            closing = _object(text, at, table, cells, keys, slots, is_strict)
            at = past_blanks(text, closing + 1)
            if closing < 0 or not is_break(text[at]) or at - first > LONGEST_LINE:
                return leave_to_caller(out)
            out.times[rows] = line
            rows += 1
        at = next_line(text, at)
        line += 1
    out.state[RECORDS] = rows
    return 0
