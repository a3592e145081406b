"""Number distinct byte strings, and count the records that hold each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.words import first_bytes, same_bytes, word_at
from vatmine.vat.hashing import hash_slot, mix
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import bit_length, copy
from vatmine.vat.texts import Texts

COUNT, FULL = 0, 1
NO_KEY = 0


class Table(NamedTuple):
    """A hash table that numbers strings in order of first sight. `known.data` has room for all that may come."""

    slots: I32  # a string's number plus 1, or 0
    known: Texts
    state: I64  # COUNT, and FULL once a string found no number, which voids the whole pass
    keys: I64 = np.zeros(0, np.int64)  # by slot: a short string's bytes and a 1 after them; without it, more compact


@kernel
def _add(table: Table, slot: int, text: U8, key: int) -> int:
    known, number = table.known, int(table.state[COUNT])
    if number == len(known.starts) - 1:
        table.state[FULL] = 1
        return 0
    copy(known.data, known.starts[number], text, 0, len(text))
    known.starts[number + 1] = known.starts[number] + len(text)
    table.slots[slot] = table.state[COUNT] = number + 1
    if len(table.keys):
        table.keys[slot] = key
    return number


@inline
def is_numbered(table: Table, number: int, text: U8, start: int, end: int) -> bool:
    """Whether the string is the one with this number."""
    known, at = table.known, table.known.starts[number]
    return known.starts[number + 1] - at == end - start and same_bytes(known.data, at, text, start, end - start)


@inline
def _intern_by_text(table: Table, text: U8, start: int, end: int) -> int:
    digest = mix(end - start, word_at(text, end - 8) if end - start >= 8 else first_bytes(text, start, end - start))
    for at in range(start, end - 8, 8):
        digest = mix(digest, word_at(text, at))
    slot = hash_slot(mix(digest, 0), bit_length(len(table.slots)) - 1)
    while table.slots[slot]:
        if is_numbered(table, table.slots[slot] - 1, text, start, end):
            return int(table.slots[slot] - 1)
        slot = slot + 1 & len(table.slots) - 1
    return _add(table, slot, text[start:end], NO_KEY)


@kernel
def _intern_apart(table: Table, text: U8, start: int, end: int) -> int:
    """A call of its own, which keeps the parsers' loops small."""
    return _intern_by_text(table, text, start, end)


@inline
def intern(table: Table, text: U8, start: int, end: int) -> int:
    """The number of a string, which is added if it is new. Most are shorter than a word, and are their own keys."""
    if end - start >= 8 or not len(table.keys):
        return _intern_apart(table, text, start, end)
    past = 1 << 8 * (end - start)
    key = word_at(text, start) & past - 1 | past
    slot = hash_slot(key, bit_length(len(table.slots)) - 1)
    while table.slots[slot]:
        if table.keys[slot] == key:
            return int(table.slots[slot] - 1)
        slot = slot + 1 & len(table.slots) - 1
    return _add(table, slot, text[start:end], key)


@kernel
def intern_all(table: Table, texts: Texts, numbers: I32) -> None:
    """For a table without keys. `numbers` may be empty."""
    for i in range(len(texts.starts) - 1):
        number = _intern_by_text(table, texts.data, texts.starts[i], texts.starts[i + 1])
        if len(numbers):
            numbers[i] = number


@kernel
def count_records(starts: I64, labels: I32, counts: I32, last_seen: I32) -> None:
    """Add 1 to a label's count for each record that holds it. `last_seen` starts as zeros."""
    for record in range(1, len(starts)):
        for row in range(starts[record - 1], starts[record]):
            label = labels[row]
            if label >= 0:
                counts[label] += last_seen[label] != record
                last_seen[label] = record


def record_counts(starts: I64, labels: I32, distinct: int) -> I32:
    counts = np.zeros(distinct, np.int32)
    count_records(starts, labels, counts, np.zeros(distinct, np.int32))
    return counts


class Dictionary:
    """Strings numbered in order of first appearance, each with a count."""

    def __init__(self) -> None:
        self.number = 0
        self._starts = np.zeros(1, np.int64)
        self._data = np.zeros(0, np.uint8)
        self._counts = np.zeros(0, np.int32)
        self._slots = np.zeros(16, np.int32)

    @property
    def texts(self) -> Texts:
        return Texts(self._starts[: self.number + 1], self._data[: self._starts[self.number]])

    @property
    def counts(self) -> I32:
        return self._counts[: self.number]

    @property
    def nbytes(self) -> int:
        return self._starts.nbytes + self._data.nbytes + self._counts.nbytes + self._slots.nbytes

    def add(self, texts: Texts) -> I32:
        """The number of each string."""
        most = self.number + texts.number
        for array, size in (
            (self._starts, most + 1),
            (self._counts, most),
            (self._data, int(self._starts[self.number] + texts.starts[-1] - texts.starts[0])),
        ):
            if size > len(array):
                array.resize(size + size // 8, refcheck=False)
        room = Texts(self._starts, self._data)
        if 4 * most > 3 * len(self._slots):
            self._slots = np.zeros(0, np.int32)
            self._slots = np.zeros(1 << (4 * most // 3).bit_length(), np.int32)
            intern_all(Table(self._slots, room, np.zeros(2, np.int64)), self.texts, np.zeros(0, np.int32))
        numbers = np.empty(texts.number, np.int32)
        table = Table(self._slots, room, np.array([self.number, 0], np.int64))
        intern_all(table, texts, numbers)
        self.number = int(table.state[COUNT])
        return numbers

    def find(self, texts: Texts) -> I32:
        """The number of each string, or 0 for one that was never added."""
        numbers = np.empty(texts.number, np.int32)
        intern_all(Table(self._slots, self.texts, np.array([self.number, 0], np.int64)), texts, numbers)
        return numbers


class Labeller:
    """Numbers the labels of one text after another, for one thread, with as many slots as the last one needed."""

    def __init__(self) -> None:
        self.slots = np.zeros(1 << 14, np.int32)

    def run(self, text: U8, parse: Callable[[Table], int]) -> tuple[int, Texts]:
        """What `parse` returns, given a table with room enough, and the labels that it found."""
        while True:
            self.slots.fill(0)
            known = Texts(np.zeros(len(self.slots) // 2 + 1, np.int64), np.empty(len(text), np.uint8))
            table = Table(self.slots, known, np.zeros(2, np.int64), np.empty(len(self.slots), np.int64))
            result = parse(table)
            if not table.state[FULL]:
                starts = known.starts[: table.state[COUNT] + 1].copy()
                return result, Texts(starts, known.data[: starts[-1]].copy())
            self.slots = np.zeros(2 * len(self.slots), np.int32)
