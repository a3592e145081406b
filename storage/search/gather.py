"""Collect what a scan projects for many children, and hand each child its share in pages as large as memory allows."""

import threading
from collections.abc import Sequence

import numpy as np

from vatmine.storage.metatable import MetaTable
from vatmine.storage.placement import PagePlacement
from vatmine.vat.jit import I32, I64
from vatmine.vat.search.pages import deal
from vatmine.vat.texts import starts_of

BUNDLE_WORDS = 1 << 16
MOST_WORDS = 1 << 22  # held at a time; touching more memory would cost more than larger pages save


class Gatherer:
    def __init__(self, tables: Sequence[MetaTable], placement: PagePlacement, memory: int, page_words: int) -> None:
        self._tables, self._placement, self._page_words = tables, placement, page_words
        self._most = min(memory // 8, MOST_WORDS)  # in words, with room for the copy made in dealing
        self._parts: list[tuple[int, I64, I32]] = []
        self._words = 0
        self._lock = threading.Lock()

    def add(self, first: int, sizes: I64, words: I32) -> None:
        with self._lock:
            if self._words + len(words) > self._most:
                self.flush()
            if len(words) > min(self._most // 2, len(sizes) * self._page_words // 8):
                self._hand_out(first, starts_of(sizes), words)
            elif len(words):
                self._parts.append((first, sizes.copy(), words.copy()))
                self._words += len(words) + 2 * len(sizes)

    def flush(self) -> None:
        totals = np.zeros(len(self._tables), np.int64)
        for first, sizes, _ in self._parts:
            totals[first : first + len(sizes)] += sizes
        starts = starts_of(totals)
        dealt, cursors = np.empty(starts[-1], np.int32), starts.copy()
        for first, sizes, words in self._parts:
            deal(words, sizes, dealt, cursors[first:])
        self._parts, self._words = [], 0
        self._hand_out(0, starts, dealt)

    def _hand_out(self, first: int, starts: I64, words: I32) -> None:
        """Neighbours are searched one after the other, so their small shares go into one bundle."""
        filled = np.flatnonzero(np.diff(starts))
        tables, starts = [self._tables[first + i] for i in filled.tolist()], np.append(starts[filled], starts[-1])
        bounds, at = starts.tolist(), 0
        while at < len(tables):
            end = int(starts.searchsorted(bounds[at] + min(BUNDLE_WORDS, self._page_words), "right")) - 1
            if end == at:
                tables[at].add(words[bounds[at] : bounds[at + 1]], self._page_words)
            else:
                bundle, persistence = self._placement.put(words[bounds[at] : bounds[end]], end - at)
                for i in range(at, end):
                    tables[i].adopt(bundle, persistence, bounds[i] - bounds[at], bounds[i + 1] - bounds[i])
            at = max(end, at + 1)
