"""Walk the entries of a block (see `vatmine.vat.emit`), keeping those that a window lets through."""

from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.family.codes import code_at, compare, holds, holds_all
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import NO_WORDS

UNBOUNDED = 1 << 62
BITMAP_BITS = 4096
FEW_WORDS = 48  # up to which a code's new words are put in order one by one
NO_BYTES: U8 = np.zeros(0, np.uint8)


class Window(NamedTuple):
    """Which patterns are read. Of those with exactly `min_count`, none after (`last_size`, `last`) in sort order."""

    is_set: bool
    min_size: int = 1
    max_size: int = UNBOUNDED
    min_count: int = 0
    max_count: int = UNBOUNDED
    required: I32 = NO_WORDS  # distinct labels
    allowed: U8 = NO_BYTES  # a flag a label; empty to allow all
    last_size: int = UNBOUNDED
    last: I32 = NO_WORDS


class Cursor(NamedTuple):
    """A place in a block, and the entry that was read last."""

    data: U8
    registers: I64
    extra: I64
    code: I32  # as stored
    order: I64  # for a set: label << 32 | place in `code`, ascending
    words: I32  # in canonical order, folded labels included
    chosen: I32  # for each of `words`, 1 if the current pattern holds it
    places: I32  # where the folded labels are in `words`
    picks: I32  # which of the folded labels the current pattern holds, ascending


AT, SIZE, COUNT, WORDS, FOLDED, STORED, ORDERED, VALID, PICKED, MOST, OPEN = range(11)


def cursor_of(data: bytes | bytearray | memoryview, columns: int, longest: int | None = None) -> Cursor:
    """A code has no more words than its block has bytes, and memory that is never touched costs nothing."""
    room = (len(data) if longest is None else longest) + 1
    code, words, chosen, places, picks = np.empty((5, room), np.int32)
    registers, extra = np.zeros(OPEN + 1, np.int64), np.zeros(columns, np.int64)
    return Cursor(
        np.frombuffer(data, np.uint8), registers, extra, code, np.empty(room, np.int64), words, chosen, places, picks
    )


def finished(cursor: Cursor) -> bool:
    return bool(cursor.registers[AT] == len(cursor.data) and not cursor.registers[OPEN])


@inline
def get_varint(data: U8, at: int) -> tuple[int, int]:
    value = data[at]
    if value < 128:
        return value, at + 1
    value, shift = value & 127, 0
    while data[at] >= 128:
        at, shift = at + 1, shift + 7
        value |= (data[at] & 127) << shift
    return value, at + 1


@inline
def read_entry(c: Cursor) -> int:
    """Read the next entry as it is stored. Returns how many words it shares with the one before."""
    shared, at = get_varint(c.data, c.registers[AT])
    fresh, at = get_varint(c.data, at)
    for i in range(shared, shared + fresh):
        word, at = get_varint(c.data, at)
        c.code[i] = word >> 1 ^ -(word & 1)
    size, at = get_varint(c.data, at)
    count, at = get_varint(c.data, at)
    for i in range(len(c.extra)):
        c.extra[i], at = get_varint(c.data, at)
    c.registers[AT], c.registers[STORED], c.registers[SIZE], c.registers[COUNT] = at, shared + fresh, size, count
    c.registers[VALID] = min(c.registers[VALID], shared)
    return shared


@inline
def _insert(order: I64, start: int, end: int, gap: int) -> None:
    """Insertion sort among keys that lie `gap` apart. Those before `start` are in order."""
    for place in range(start, end):
        key, i = order[place], place
        while i >= gap and order[i - gap] > key:
            order[i] = order[i - gap]
            i -= gap
        order[i] = key


@kernel
def _shell_sort(order: I64) -> None:
    gap = len(order)
    while gap > 1:
        gap = gap // 3 | 1
        _insert(order, gap, len(order), gap)


@inline
def _reorder(c: Cursor) -> None:
    """Bring `order` up to date: drop the words that have changed, and insert the new ones."""
    valid, kept = c.registers[VALID], 0
    for i in range(c.registers[ORDERED]):
        key = c.order[i]
        c.order[kept] = key
        kept += (key & 0xFFFFFFFF) < valid
    for place in range(valid, c.registers[STORED]):
        c.order[place] = (c.code[place] ^ c.code[place] >> 63) << 32 | place
    if c.registers[STORED] - valid > FEW_WORDS:
        _shell_sort(c.order[: c.registers[STORED]])
    else:
        _insert(c.order, valid, c.registers[STORED], 1)
    c.registers[VALID] = c.registers[ORDERED] = c.registers[STORED]


@inline
def _lay_out(c: Cursor, w: Window) -> bool:
    """Fill `words`, `chosen` and `places`. A folded label that is required becomes a plain one; a banned one goes."""
    length, folded = 0, 0
    if w.is_set:
        _reorder(c)
    for i in range(c.registers[STORED]):
        word = c.order[i] >> 32 if w.is_set else c.code[i]
        optional = w.is_set and c.code[c.order[i] & 0xFFFFFFFF] < 0
        if len(w.allowed) and word >= 0 and not w.allowed[word]:
            if optional:
                continue
            return False
        if len(w.required) and optional and holds(w.required, word):
            optional = False
            c.registers[SIZE] += 1
        c.words[length], c.chosen[length], c.places[folded] = word, 1 - optional, length
        length, folded = length + 1, folded + optional
    c.registers[WORDS], c.registers[FOLDED] = length, folded
    return holds_all(c.words[:length], w.required)


@inline
def next_entry(c: Cursor, w: Window) -> bool:
    """Go to the next entry with a pattern in the window: one with from PICKED to MOST of its folded labels."""
    while c.registers[AT] < len(c.data):
        read_entry(c)
        count = c.registers[COUNT]
        largest = min(w.max_size, w.last_size) if count == w.min_count else w.max_size
        reach = c.registers[STORED] if w.is_set else c.registers[SIZE]
        has_size = c.registers[SIZE] <= largest and reach >= w.min_size
        if w.min_count <= count <= w.max_count and has_size and _lay_out(c, w):
            c.registers[PICKED] = max(0, w.min_size - c.registers[SIZE])
            c.registers[MOST] = min(c.registers[FOLDED], largest - c.registers[SIZE])
            if c.registers[PICKED] <= c.registers[MOST]:
                return True
    return False


@kernel
def tally_entries(c: Cursor, w: Window, rows: I64) -> int:
    """Write (count, size, folded) for as many of the next entries as fit, and return how many those are."""
    number = 0
    while 3 * number < len(rows) and next_entry(c, w):
        rows[3 * number], rows[3 * number + 1] = c.registers[COUNT], c.registers[SIZE]
        rows[3 * number + 2] = c.registers[FOLDED]
        number += 1
    return number


@kernel
def survey(c: Cursor, is_set: bool, bitmap: U8, facts: I64) -> None:
    """Set each label's bit. `facts` gets the lowest count, the highest, the longest code and the number of entries."""
    lowest, highest, longest, entries = UNBOUNDED, 0, 0, 0
    while c.registers[AT] < len(c.data):
        shared = read_entry(c)
        for i in range(shared, c.registers[STORED]):
            if is_set or c.code[i] >= 0:
                bit = (c.code[i] ^ c.code[i] >> 63) & BITMAP_BITS - 1
                bitmap[bit >> 3] |= 1 << (bit & 7)
        lowest, highest = min(lowest, c.registers[COUNT]), max(highest, c.registers[COUNT])
        longest, entries = max(longest, c.registers[STORED]), entries + 1
    facts[0], facts[1], facts[2], facts[3] = lowest, highest, longest, entries


@kernel
def find_floors(c: Cursor, queries: Codes, exact: bool, found: I64) -> None:
    """Entries and queries are in order of code. For each query, the count of the last entry not after it, or with
    `exact` of the entry equal to it; else -1."""
    query, previous = 0, -1
    while query < len(found) and c.registers[AT] < len(c.data):
        read_entry(c)
        while query < len(found):
            side = compare(code_at(queries, query), c.code[: c.registers[STORED]])
            if side > 0:
                break
            found[query] = c.registers[COUNT] if side == 0 else previous
            query += 1
        previous = -1 if exact else c.registers[COUNT]
    for rest in range(query, len(found)):
        found[rest] = previous
