"""Number distinct byte strings, and count the records that hold each."""

import numpy as np

from vatmine.vat.bulk.texts import Texts
from vatmine.vat.hashing import GOLDEN
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import bit_length, copy, shift_right


@inline
def _slot(slots: I32, known: Texts, texts: Texts, i: int) -> int:
    """Where string i is, or belongs, in the hash table of the known ones."""
    text = texts.data[texts.starts[i] : texts.starts[i + 1]]
    mixed = len(text)
    for j in range(len(text)):
        mixed = (mixed ^ text[j]) * GOLDEN
    slot = shift_right(mixed * GOLDEN, 65 - bit_length(len(slots)))
    while slots[slot]:
        start, j = known.starts[slots[slot] - 1], 0
        if known.starts[slots[slot]] - start == len(text):
            while j < len(text) and known.data[start + j] == text[j]:
                j += 1
            if j == len(text):
                break
        slot = slot + 1 & len(slots) - 1
    return slot


@kernel
def intern(slots: I32, known: Texts, number: int, texts: Texts, numbers: I32) -> int:
    """Look up or add each string; there is room for all. Returns how many are then known."""
    for i in range(len(texts.starts) - 1):
        slot = _slot(slots, known, texts, i)
        if not slots[slot]:
            size = texts.starts[i + 1] - texts.starts[i]
            copy(known.data, known.starts[number], texts.data, texts.starts[i], size)
            known.starts[number + 1] = known.starts[number] + size
            number += 1
            slots[slot] = number
        if len(numbers):
            numbers[i] = slots[slot] - 1
    return number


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
            intern(self._slots, room, 0, self.texts, np.zeros(0, np.int32))
        numbers = np.empty(texts.number, np.int32)
        self.number = intern(self._slots, room, self.number, texts, numbers)
        return numbers
