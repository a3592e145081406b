"""Rows of text: some cells of tokens, then some numbers, with fixed strings around them."""

import math
from typing import NamedTuple

from vatmine.vat.bulk.family.batches import advance, pick_from
from vatmine.vat.bulk.family.digits import (
    NUMBER_BYTES,
    PADDING,
    TINY,
    put_bytes,
    put_decimal,
    put_float,
    put_integer,
    put_tiny,
)
from vatmine.vat.bulk.family.entries import COUNT, FOLDED, MOST, OPEN, PICKED, SIZE, WORDS, Cursor, Window, next_entry
from vatmine.vat.hashing import hash_slot
from vatmine.vat.jit import F64, I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64, as_u8
from vatmine.vat.patterns import Codes
from vatmine.vat.texts import Texts

QUOTE = ord('"')
INTEGER = 0
DECIMAL = -1  # less its places: the bits of the number are an integer, in units of the last place
CHUNK = 1 << 19  # bytes after which a call returns, so that the text is written while it is still in the cache


class Layout(NamedTuple):
    """All texts are padded."""

    labels: Texts  # each followed by `between` bytes, which stay only before another label
    between: int
    widest: int  # bytes in the longest of `labels`
    fixed: Texts  # what precedes each field, what ends the row, a cell's opening and closing, infinity and no number
    cells: int
    digits: I64  # for each number, its significant digits, INTEGER or DECIMAL
    powers: F64
    special: int  # a cell that holds this byte or a double quote is quoted as in CSV; 0 if none can


ENDING, OPENING, CLOSING, INFINITY, NO_NUMBER = range(5)


@inline
def _put_text(out: U8, at: int, texts: Texts, i: int) -> int:
    return put_bytes(out, at, texts.data, texts.starts[i], texts.starts[i + 1] - texts.starts[i])


@inline
def _put_mark(out: U8, at: int, layout: Layout, mark: int) -> int:
    return _put_text(out, at, layout.fixed, layout.cells + len(layout.digits) + mark)


@inline
def _row_bytes(layout: Layout, tokens: int) -> int:
    """No row with this many tokens needs more."""
    cells = 2 * (tokens * layout.widest + layout.cells * len(layout.fixed.data))
    return cells + NUMBER_BYTES * len(layout.digits) + PADDING


@kernel
def _quote_cell(out: U8, start: int, end: int, special: int) -> int:
    quotes, plain = 0, True
    for i in range(start, end):
        quotes += out[i] == QUOTE
        plain &= out[i] != special
    if plain and not quotes:
        return end
    at = end + quotes + 1
    out[at] = QUOTE
    for i in range(end - 1, start - 1, -1):
        byte = out[i]
        out[at - 1] = byte
        at -= 1 + (byte == QUOTE)
        out[at] = byte
    out[start] = QUOTE
    return end + quotes + 2


@inline
def _put_cell(out: U8, start: int, layout: Layout, tokens: I32) -> int:
    at, pending = _put_mark(out, start, layout, OPENING), 0
    for i in range(len(tokens)):
        if tokens[i] >= 0:
            at, pending = _put_text(out, at, layout.labels, tokens[i]), layout.between
        else:
            out[at - pending] = ~tokens[i]
            at, pending = at - pending + 1, 0
    at = _put_mark(out, at - pending, layout, CLOSING)
    return _quote_cell(out, start, at, layout.special) if layout.special else at


# The text of floats written lately: slots of the float's bits, the text's length, and the text.
SLOT_BITS = 10
SLOTS, SLOT = 1 << SLOT_BITS, 16


@inline
def _put_number(out: U8, at: int, layout: Layout, column: int, value: float, bits: int, recent: I64) -> int:
    at = _put_text(out, at, layout.fixed, layout.cells + column)
    if layout.digits[column] == INTEGER:
        return put_integer(out, at, int(value))
    if layout.digits[column] <= DECIMAL:
        return put_decimal(out, at, bits, DECIMAL - layout.digits[column])
    if not math.isfinite(value):
        return _put_mark(out, at, layout, NO_NUMBER if math.isnan(value) else INFINITY)
    if 0 < abs(value) < TINY:
        return put_tiny(out, at, value, layout.digits[column], layout.powers)
    if layout.cells > 1:  # the measures of rules seldom repeat
        return put_float(out, at, value, layout.digits[column], layout.powers)
    slot = recent[hash_slot(bits, SLOT_BITS) * SLOT :]
    if slot[0] != bits or not slot[1]:
        slot[0], slot[1] = bits, put_float(as_u8(slot[2:]), 0, value, layout.digits[column], layout.powers)
    return put_bytes(out, at, as_u8(slot[2:]), 0, slot[1])


@kernel
def write_rows(layout: Layout, tokens: Codes, numbers: F64, recent: I64, place: I64, out: U8) -> int:
    """Write the rows from `place[0]` on while they fit, and return their bytes. Both inputs go a column at a time."""
    at, rows = 0, (len(tokens.starts) - 1) // layout.cells
    for row in range(place[0], rows):
        length = 0
        for cell in range(row, layout.cells * rows, rows):
            length += tokens.starts[cell + 1] - tokens.starts[cell]
        if at > min(CHUNK, len(out) - _row_bytes(layout, length)):
            break
        for cell in range(layout.cells):
            i = cell * rows + row
            at = _put_text(out, at, layout.fixed, cell)
            at = _put_cell(out, at, layout, tokens.words[tokens.starts[i] : tokens.starts[i + 1]])
        for column in range(len(layout.digits)):
            i = column * rows + row
            at = _put_number(out, at, layout, column, numbers[i], as_i64(numbers)[i], recent)
        at = _put_mark(out, at, layout, ENDING)
        place[0] = row + 1
    return at


# Sets go from a block straight to text. An entry is split before its last few folded labels: the text of each choice
# among those is made once, so that a row is three copies, whatever its size.
SPLIT = 6


class Pieces(NamedTuple):
    text: U8  # the endings; as long as the output
    starts: I64  # room for 2^SPLIT endings
    sizes: I64
    tails: I64  # slots of a count, a length, and the text from that count to the end of the row


@inline
def _make_endings(c: Cursor, layout: Layout, pieces: Pieces, first: int, folded: int) -> None:
    at = 0
    for choice in range(1 << folded):
        left, size = choice, 0
        for i in range(first, c.registers[WORDS]):
            optional = 1 - c.chosen[i]
            present, left = c.chosen[i] | left & 1, left >> optional
            end = _put_text(pieces.text, at, layout.labels, c.words[i])
            at, size = at + (end - at) * present, size + (present & optional)
        pieces.starts[choice + 1], pieces.sizes[choice] = at, size


@kernel
def _make_tail(layout: Layout, count: int, records: int, slot: I64) -> None:
    """The numbers of a row are size, count and support, or count alone."""
    text, column = as_u8(slot[2:]), len(layout.digits) // 2
    at = put_integer(text, _put_text(text, 0, layout.fixed, 1 + column), count)
    if column:
        at = put_float(text, _put_text(text, at, layout.fixed, 3), count / records, layout.digits[2], layout.powers)
    slot[0], slot[1] = count, _put_mark(text, at, layout, ENDING)


@inline
def _put_beginning(c: Cursor, layout: Layout, words: int, out: U8, at: int) -> int:
    at = _put_mark(out, _put_text(out, at, layout.fixed, 0), layout, OPENING)
    for i in range(words):
        at += (_put_text(out, at, layout.labels, c.words[i]) - at) * c.chosen[i]
    return at


@inline
def _put_rest(layout: Layout, size: int, tail: I64, out: U8, at: int) -> int:
    at = _put_mark(out, at - layout.between, layout, CLOSING)
    if len(layout.digits) > 1:
        at = put_integer(out, _put_text(out, at, layout.fixed, 1), size)
    return put_bytes(out, at, as_u8(tail[2:]), 0, tail[1])


@inline
def _open_split(c: Cursor) -> None:
    """Leave the last labels to the endings; OPEN is one more than their number."""
    split = min(SPLIT, c.registers[FOLDED] + 1 >> 1)
    c.registers[FOLDED] -= split
    c.registers[PICKED] = max(0, c.registers[PICKED] - split)
    c.registers[MOST] = min(c.registers[MOST], c.registers[FOLDED])
    c.registers[OPEN] = split + 1
    pick_from(c, 0, 0)


@kernel
def write_sets(c: Cursor, w: Window, layout: Layout, records: int, pieces: Pieces, out: U8) -> int:
    """Write the next patterns while they fit, and return their bytes. No cell needs quotes, and `w.last` is unset."""
    at = 0
    while c.registers[OPEN] or next_entry(c, w):
        if not c.registers[OPEN]:
            _open_split(c)
        split, count = c.registers[OPEN] - 1, c.registers[COUNT]
        limit = min(CHUNK, len(out) - (_row_bytes(layout, c.registers[WORDS]) << split))
        if at > limit:
            return at
        tail = pieces.tails[(count & SLOTS - 1) * SLOT :]
        if tail[0] != count:
            _make_tail(layout, count, records, tail)
        if not split:
            at = _put_beginning(c, layout, c.registers[WORDS], out, at)
            at, c.registers[OPEN] = _put_rest(layout, c.registers[SIZE], tail, out, at), 0
            continue
        first = c.places[c.registers[FOLDED]]
        _make_endings(c, layout, pieces, first, split)
        beginning = pieces.starts[1 << split]
        while c.registers[OPEN]:
            if at > limit:
                return at
            length = _put_beginning(c, layout, first, pieces.text, beginning) - beginning
            for choice in range(1 << split):
                size = c.registers[SIZE] + c.registers[PICKED] + pieces.sizes[choice]
                if w.min_size <= size <= w.max_size:
                    at = put_bytes(out, at, pieces.text, beginning, length)
                    at = _put_text(out, at, Texts(pieces.starts, pieces.text), choice)
                    at = _put_rest(layout, size, tail, out, at)
            c.registers[OPEN] *= advance(c)
    return at
