"""Between blocks and batches of patterns.

An entry unfolds in sort order (by size, then by code), and unfolding can stop and go on at any pattern.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.family import entries
from vatmine.vat.bulk.family.codes import (
    code_at,
    common_prefix,
    compare,
    join_codes,
    part_of,
    room_for_codes,
    take_codes,
)
from vatmine.vat.bulk.family.entries import Cursor, Window, cursor_of, finished, next_entry, tally_entries
from vatmine.vat.emit import put_entry, put_varint
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import NO_TIMES
from vatmine.vat.search.blocks import Block

BATCH = 1 << 14  # patterns
WORDS_EACH = 16


class Patterns(NamedTuple):
    """`extra` holds the family's further columns, a pattern after a pattern."""

    codes: Codes
    sizes: I64
    counts: I64
    extra: I64 = NO_TIMES

    @property
    def number(self) -> int:
        return len(self.counts)

    @property
    def table(self) -> I64:
        """`extra` with a row a pattern."""
        return self.extra.reshape(self.number, len(self.extra) // max(self.number, 1))

    def take(self, chosen: np.ndarray) -> "Patterns":
        """By positions or by a mask."""
        if chosen.dtype == bool and chosen.all():
            return self
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return Patterns(take_codes(self.codes, rows), self.sizes[rows], self.counts[rows], self.table[rows].ravel())

    def part(self, start: int, stop: int) -> "Patterns":
        codes = part_of(self.codes, start, stop)
        return Patterns(codes, self.sizes[start:stop], self.counts[start:stop], self.table[start:stop].ravel())


def room_for(number: int, words: int, columns: int) -> Patterns:
    """An uncleared batch for a kernel to fill."""
    codes = room_for_codes(number, words)
    return Patterns(codes, np.empty(number, np.int64), np.empty(number, np.int64), np.empty(number * columns, np.int64))


def plain(codes: Codes, sizes: I64 | int, counts: I64 | int, columns: int = 0) -> Patterns:
    """Patterns whose further columns are all zero."""
    zeros = np.zeros(codes.number, np.int64)
    return Patterns(codes, zeros + sizes, zeros + counts, np.zeros(codes.number * columns, np.int64))


def concatenate(batches: Sequence[Patterns]) -> Patterns:
    codes = join_codes([batch.codes for batch in batches])
    return Patterns(codes, *(np.concatenate(column) for column in list(zip(*batches, strict=True))[1:]))


@inline
def pick_from(c: Cursor, first: int, label: int) -> None:
    """Make the picks from `first` on the consecutive folded labels from `label` on."""
    for i in range(first, c.registers[entries.PICKED]):
        c.picks[i] = label + i - first
        c.chosen[c.places[label + i - first]] = 1


@inline
def advance(c: Cursor) -> bool:
    """Go to the entry's next pattern."""
    picked = c.registers[entries.PICKED]
    for i in range(picked - 1, -1, -1):
        c.chosen[c.places[c.picks[i]]] = 0
        if c.picks[i] < c.registers[entries.FOLDED] - picked + i:
            pick_from(c, i, c.picks[i] + 1)
            return True
    if picked == c.registers[entries.MOST]:
        return False
    c.registers[entries.PICKED] += 1
    pick_from(c, 0, 0)
    return True


@inline
def _beyond(w: Window, count: int, size: int, code: I32) -> bool:
    return count < w.min_count or size > w.last_size or (size == w.last_size and compare(code, w.last) > 0)


@kernel
def unfold(c: Cursor, w: Window, out: Patterns) -> int:
    """Fill `out` with the next patterns, and return how many those are. The window may tighten between calls."""
    number, at = 0, 0
    while number < len(out.counts):
        if not c.registers[entries.OPEN]:
            if not next_entry(c, w):
                break
            pick_from(c, 0, 0)
            c.registers[entries.OPEN] = 1
        if at + c.registers[entries.WORDS] >= len(out.codes.words):
            break
        end, size, count = at, c.registers[entries.SIZE] + c.registers[entries.PICKED], c.registers[entries.COUNT]
        for i in range(c.registers[entries.WORDS]):
            out.codes.words[end] = c.words[i]
            end += c.chosen[i]
        if count <= w.min_count and _beyond(w, count, size, out.codes.words[at:end]):
            c.registers[entries.OPEN] = 0
            continue
        out.codes.starts[number + 1], out.sizes[number], out.counts[number] = end, size, count
        for i in range(len(c.extra)):
            out.extra[number * len(c.extra) + i] = c.extra[i]
        number, at = number + 1, end
        c.registers[entries.OPEN] = advance(c)
    return number


@kernel
def pack(patterns: Patterns, data: U8) -> int:
    """Write the patterns as entries, and return the bytes that they take."""
    at, columns = 0, len(patterns.extra) // max(len(patterns.counts), 1)
    for i in range(len(patterns.counts)):
        code = code_at(patterns.codes, i)
        shared = common_prefix(code, code_at(patterns.codes, i - 1)) if i else 0
        at = put_entry(data, at, code, shared, patterns.sizes[i], patterns.counts[i])
        for column in range(columns):
            at = put_varint(data, at, patterns.extra[i * columns + column])
    return at


@inline
def entry_bytes(c: Cursor) -> int:
    """The most that one of the cursor's entries takes."""
    return 5 * len(c.code) + 25 + 10 * len(c.extra)


@kernel
def copy_entries(c: Cursor, w: Window, data: U8) -> int:
    """Write as many as fit of the next entries that have a pattern in the window, still folded. Returns their bytes."""
    at = 0
    while at + entry_bytes(c) <= len(data) and next_entry(c, w):
        words = c.words[: c.registers[entries.WORDS]]
        for i in range(len(words)):
            words[i] = words[i] if c.chosen[i] else ~words[i]
        at = put_entry(data, at, words, 0, c.registers[entries.SIZE], c.registers[entries.COUNT])
        for column in range(len(c.extra)):
            at = put_varint(data, at, c.extra[column])
    return at


def next_batch(cursor: Cursor, window: Window) -> Patterns:
    """Some more patterns; perhaps none, though the cursor is not finished."""
    number = BATCH // (1 + len(cursor.extra) // WORDS_EACH)
    out = room_for(number, number * WORDS_EACH + int(cursor.registers[entries.WORDS]) + 1, len(cursor.extra))
    return out.part(0, unfold(cursor, window, out))


def batches_of(cursor: Cursor, window: Window) -> Iterator[Patterns]:
    while not finished(cursor):
        batch = next_batch(cursor, window)
        if batch.number:
            yield batch


def entries_of(cursor: Cursor, window: Window) -> Iterator[I64]:
    """Rows of (count, size, folded), one for each entry that has a pattern in the window."""
    while not finished(cursor):
        rows = np.empty((4 * BATCH, 3), np.int64)
        number = tally_entries(cursor, window, rows.ravel())
        if number:
            yield rows[:number]


def tallies_of(counts: I64, sizes: I64, folded: I64) -> I64:
    """The tally rows of a `Block` with these entries."""
    keys, groups, sharing = np.unique(sizes << 32 | folded, return_inverse=True, return_counts=True)
    sums = np.zeros(len(keys), np.int64)
    np.add.at(sums, groups, counts)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF, sharing, sums])


def packed(patterns: Patterns) -> bytes:
    data = np.empty(5 * len(patterns.codes.words) + 25 * patterns.number + 10 * len(patterns.extra), np.uint8)
    return data[: pack(patterns, data)].tobytes()


def block_of(patterns: Patterns) -> Block:
    """Counts and further columns are not negative."""
    return Block(packed(patterns), tallies_of(patterns.counts, patterns.sizes, np.zeros_like(patterns.sizes)))


def block_entries(block: Block, is_set: bool, columns: int = 0) -> I64:
    """(count, size, folded) for each entry of a block."""
    rows = list(entries_of(cursor_of(block.data, columns), Window(is_set, min_size=0)))
    return np.concatenate(rows) if rows else np.zeros((0, 3), np.int64)


def folded_blocks(cursor: Cursor, window: Window) -> Iterator[Block]:
    """For a log with the window's sizes. The window may not end within a count."""
    data = np.empty(BATCH * WORDS_EACH + entry_bytes(cursor), np.uint8)
    while length := copy_entries(cursor, window, data):
        block = Block(data[:length].tobytes(), NO_TIMES)
        yield block._replace(tallies=tallies_of(*block_entries(block, window.is_set, len(cursor.extra)).T))
