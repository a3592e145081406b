"""Collect what a scan projects for many children, and hand each child its share in pages as large as memory allows."""

import threading
from collections.abc import Sequence

import numpy as np

from vatmine.storage.metatable import MetaTable
from vatmine.vat.jit import I32, I64
from vatmine.vat.pages import deal
from vatmine.vat.texts import starts_of


class Gatherer:
    def __init__(self, tables: Sequence[MetaTable], memory: int, page_words: int) -> None:
        self._tables, self._page_words = tables, page_words
        self._most = memory // 8  # in words, with room for the copy made in dealing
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
        for i in np.flatnonzero(np.diff(starts)).tolist():
            self._tables[first + i].add(words[starts[i] : starts[i + 1]], self._page_words)
