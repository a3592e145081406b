"""A hash table that numbers the distinct labels of one text in order of first sight, without copying them.

A label of up to 8 bytes is its own key, so finding it is one probe. A longer one is keyed by a hash and compared.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.texts import Texts, gather
from vatmine.vat.hashing import GOLDEN
from vatmine.vat.jit import I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64, shift_right

HASHED = 9  # the top byte of a long label's key; that of a label under 8 bytes is its length plus 1
COUNT, FULL = 0, 1


class Table(NamedTuple):
    slots: I64  # pairs of a key (0 if free) and a number
    spans: I64  # for each number, the start and the end of its label in the text
    state: I64  # COUNT, and FULL once a label found no room, which voids the whole pass
    shift: int


@inline
def word_at(text: U8, at: int) -> int:
    """Eight bytes, the first lowest, with zeros past the end."""
    if at + 8 <= len(text):
        return int(as_i64(text[at : at + 8])[0])
    return _last_word(text, at)


@kernel
def _last_word(text: U8, at: int) -> int:
    word = 0
    for i in range(at, len(text)):
        word |= text[i] << 8 * (i - at)
    return word


@inline
def _mixed(word: int) -> int:
    """Unsigned, because the compiler takes it that a signed product never overflows, and folds one that must."""
    return int(np.int64(np.uint64(word) * np.uint64(GOLDEN)))


@inline
def same_bytes(text: U8, a: int, b: int, length: int) -> bool:
    while length > 8:
        if word_at(text, a) != word_at(text, b):
            return False
        a, b, length = a + 8, b + 8, length - 8
    return length == 0 or (word_at(text, a) ^ word_at(text, b)) << 64 - 8 * length == 0


@kernel
def _add(table: Table, slot: int, key: int, start: int, end: int) -> int:
    number = int(table.state[COUNT])
    if 2 * number == len(table.spans):
        table.state[FULL] = 1
        return 0
    table.slots[slot], table.slots[slot + 1] = key, number
    table.spans[2 * number], table.spans[2 * number + 1] = start, end
    table.state[COUNT] = number + 1
    return number


@inline
def _by_key(table: Table, key: int, start: int, end: int) -> int:
    slot = 2 * shift_right(_mixed(key), table.shift)
    while table.slots[slot] != key:
        if table.slots[slot] == 0:
            return _add(table, slot, key, start, end)
        slot = (slot + 2) & (len(table.slots) - 1)
    return int(table.slots[slot + 1])


@kernel
def _by_hash(table: Table, text: U8, start: int, end: int) -> int:
    mixed = _mixed(word_at(text, end - 8)) ^ end - start
    for at in range(start, end - 8, 8):
        mixed = _mixed(mixed ^ shift_right(mixed, 29) ^ word_at(text, at))
    key = shift_right(mixed, 8) | HASHED << 56
    slot = 2 * shift_right(_mixed(key), table.shift)
    while table.slots[slot] != 0:
        if table.slots[slot] == key:
            number = int(table.slots[slot + 1])
            known = table.spans[2 * number]
            if table.spans[2 * number + 1] - known == end - start and same_bytes(text, known, start, end - start):
                return number
        slot = (slot + 2) & (len(table.slots) - 1)
    return _add(table, slot, key, start, end)


@inline
def intern_short(table: Table, word: int, start: int, length: int) -> int:
    """The number of a label of under 8 bytes, which are the low bytes of `word`."""
    return _by_key(table, word & (1 << 8 * length) - 1 | length + 1 << 56, start, start + length)


@inline
def intern(table: Table, text: U8, start: int, end: int) -> int:
    word = word_at(text, start)
    if end - start < 8:
        return intern_short(table, word, start, end - start)
    if end - start == 8 and shift_right(word, 56) > HASHED:
        return _by_key(table, word, start, end)
    return _by_hash(table, text, start, end)


def _empty_table(bits: int) -> Table:
    return Table(np.zeros(2 << bits, np.int64), np.empty(1 << bits, np.int64), np.zeros(2, np.int64), 64 - bits)


class Labeller:
    """A table for one thread, kept from one text to the next at the size that the last one needed."""

    def __init__(self) -> None:
        self.table = _empty_table(14)

    def run(self, text: U8, parse: Callable[[Table], int]) -> tuple[int, Texts]:
        """What `parse` returns, given a table with room enough, and the labels that it found."""
        while True:
            self.table.slots.fill(0)
            self.table.state.fill(0)
            result = parse(self.table)
            if not self.table.state[FULL]:
                return result, gather(text, self.table.spans[: 2 * self.table.state[COUNT]])
            self.table = _empty_table(65 - self.table.shift)
