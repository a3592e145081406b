"""Add up, over the pages of a class, the count of each extension of each member."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from vatmine.errors import BudgetError
from vatmine.vat.frames import COUNT, MEMBER, SPARE
from vatmine.vat.jit import I32, I64, kernel
from vatmine.vat.jit.ops import as_i64, bit_length, copy, shift_right
from vatmine.vat.pages import GOLDEN


@kernel
def accumulate(slots: I32, used: I64, counted: I32, at: int, last: int) -> int:
    """Add the counts of members before `last` to a hash table, until it is three quarters full. Returns how far."""
    capacity = len(slots) // MEMBER
    shift = 65 - bit_length(capacity)
    while at < len(counted):
        member = counted[at + SPARE]
        if counted[at + COUNT] and member < last:
            key = as_i64(counted[at:])[0]
            slot = shift_right((key + (member << 32) + member) * GOLDEN, shift) * MEMBER
            while slots[slot + COUNT] and (slots[slot + SPARE] != member or as_i64(slots[slot:])[0] != key):
                slot = slot + MEMBER & len(slots) - 1
            if slots[slot + COUNT]:
                slots[slot + COUNT] += counted[at + COUNT]
            elif 4 * used[0] >= 3 * capacity:
                break
            else:
                copy(slots, slot, counted, at, MEMBER)
                used[0] += 1
        at += MEMBER
    return at


class Dense(ABC):
    """Sums for a class with so few possible extensions that each has a cell of an array."""

    last: int  # the members up to this one are counted
    cells: int

    @abstractmethod
    def add(self, page: I32, cells: I32) -> None: ...

    @abstractmethod
    def listed(self, cells: I32, least: int) -> Iterator[I32]:
        """The extensions with at least this count, as `Sums.add` takes them."""


class Sums:
    """Sums for the members from `first` to `last`. When they outgrow `memory`, `last` is lowered."""

    def __init__(self, first: int, last: int, memory: int) -> None:
        self.first, self.last = first, last
        self._most = memory // 8  # in words, with room for the copy made in growing or shrinking
        self._slots = np.zeros(MEMBER << max(4, min(8, (memory // 32 // MEMBER).bit_length() - 1)), np.int32)
        self._used = np.zeros(1, np.int64)
        self._lock = threading.Lock()

    def add(self, counted: I32) -> None:
        with self._lock:
            at = 0
            while (at := accumulate(self._slots, self._used, counted, at, self.last)) < len(counted):
                self._make_room()

    def _make_room(self) -> None:
        old, words = self._slots, len(self._slots)
        if 2 * words <= self._most:
            words *= 4 if 4 * words <= self._most else 2
        elif self.last - self.first > 1:
            self.last = (self.first + self.last) // 2
        else:
            raise BudgetError("one pattern has more extensions than fit in memory; raise --memory or the threshold")
        self._slots, self._used[0] = np.zeros(words, np.int32), 0
        accumulate(self._slots, self._used, old, 0, self.last)

    def frequent(self, min_count: int) -> tuple[I32, I64]:
        """The frequent extensions in order of member and key, and where those of each member start."""
        rows = self._slots.reshape(-1, MEMBER)
        rows = rows[rows[:, COUNT] >= min_count]
        rows = rows[np.lexsort((rows.view(np.int64)[:, 0], rows[:, SPARE]))]
        return rows.ravel(), np.searchsorted(rows[:, SPARE], np.arange(self.last + 1)).astype(np.int64)
