"""Add up, over the pages of a class, the count of each extension of each member."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from vatmine.errors import BudgetError
from vatmine.vat.frames import COUNT, EXTENDS, MEMBER
from vatmine.vat.hashing import hash_slot
from vatmine.vat.jit import I32, I64, kernel
from vatmine.vat.jit.ops import as_i64, bit_length, copy

FEWEST = 16  # slots


@kernel
def accumulate(slots: I32, used: I64, counted: I32, at: int, last: int, least: int, admits: bool) -> int:
    """Add the counts from `least` up, of members before `last`, to a hash table until it is three quarters full.

    Without `admits`, only to keys that it has. Returns how far it got.
    """
    capacity = len(slots) // MEMBER
    bits = bit_length(capacity) - 1
    while at < len(counted):
        member = counted[at + EXTENDS]
        if counted[at + COUNT] >= least and member < last:
            key = as_i64(counted[at:])[0]
            slot = hash_slot(key + (member << 32) + member, bits) * MEMBER
            while slots[slot + COUNT] and (slots[slot + EXTENDS] != member or as_i64(slots[slot:])[0] != key):
                slot = slot + MEMBER & len(slots) - 1
            if slots[slot + COUNT]:
                slots[slot + COUNT] += counted[at + COUNT]
            elif admits:
                if 4 * used[0] >= 3 * capacity:
                    break
                copy(slots, slot, counted, at, MEMBER)
                used[0] += 1
        at += MEMBER
    return at


class Sums:
    """Sums for the members from `first` to `last`. When they outgrow `memory`, `last` is lowered."""

    def __init__(self, first: int, last: int, memory: int) -> None:
        self.first, self.last = first, last
        self._most = memory // 8  # in words, with room for the copy made in growing or shrinking
        self._slots = np.zeros(FEWEST * MEMBER, np.int32)
        self._used = np.zeros(1, np.int64)
        self._lock = threading.Lock()

    def add(self, counted: I32, least: int = 1, admits: bool = True) -> None:
        with self._lock:
            at = 0
            while (at := accumulate(self._slots, self._used, counted, at, self.last, least, admits)) < len(counted):
                self._make_room()

    @contextmanager
    def recounting(self) -> Iterator[None]:
        """Count the keys so far again from zero. A slot with no count is free, so meanwhile each has one more."""
        self._rehash(min(self._most, MEMBER * 8 * int(self._used[0])))
        counts = self._slots[COUNT::MEMBER]
        np.minimum(counts, 1, out=counts)
        yield
        counts -= counts > 0

    def _rehash(self, words: int) -> None:
        """Into a table of about this many words, or the same one if that would be too full."""
        old, words = self._slots, 1 << max(words, FEWEST * MEMBER).bit_length() - 1
        self._slots = np.zeros(words if 3 * words >= 4 * MEMBER * self._used[0] else len(old), np.int32)
        self._used[0] = 0
        accumulate(self._slots, self._used, old, 0, self.last, 1, True)

    def _make_room(self) -> None:
        words = len(self._slots)
        if 2 * words <= self._most:
            words *= 4 if 4 * words <= self._most else 2
        elif self.last - self.first > 1:
            self.last = (self.first + self.last) // 2
        else:
            raise BudgetError("one pattern has more extensions than fit in memory; raise --memory or the threshold")
        self._rehash(words)

    def frequent(self, min_count: int) -> tuple[I32, I64]:
        """The frequent extensions in order of member and key, and where those of each member start."""
        rows = self._slots.reshape(-1, MEMBER)
        rows = rows[rows[:, COUNT] >= min_count]
        rows = rows[np.lexsort((rows.view(np.int64)[:, 0], rows[:, EXTENDS]))]
        return rows.ravel(), np.searchsorted(rows[:, EXTENDS], np.arange(self.last + 1)).astype(np.int64)
