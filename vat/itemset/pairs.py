"""Scans of a class that is too large for an arena, done row by row where that beats listing occurrences first."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from vatmine.vat.driver import ends_search
from vatmine.vat.frames import CLOSED, COUNT, ENTRY, EXTENDS, MAXIMAL, MEMBER, SPAN, TAIL, WEIGHT
from vatmine.vat.itemset.layout import NARROW
from vatmine.vat.itemset.sieve import fitting, sifted
from vatmine.vat.jit import I32, I64, kernel
from vatmine.vat.jit.ops import as_i64, popcount
from vatmine.vat.search.classes import Class
from vatmine.vat.search.sums import Sums
from vatmine.vat.search.workspace import Portion, Scannable, Workspace
from vatmine.vat.texts import starts_of

LISTED = 1 << 18  # words of extensions that are handed on at a time
PAIR_SCANS, MOST_CELLS = 3, 1 << 24  # past either, two scans that shed the rare pairs are quicker
SPARSEST = 16  # cells for each word of the class; with more, listing the pairs that occur is quicker


class Pairs(NamedTuple):
    """A row of counts for each member from `first` to `last`: of the earlier members or, with `whole`, of all."""

    first: int
    last: int
    whole: bool
    keys: I64
    starts: I64  # of each of those rows


@kernel
def add_pairs(pairs: Pairs, page: I32, tail: int, cells: I32) -> None:
    entry = 0
    while entry < len(page):
        items, weight = page[entry + ENTRY : entry + page[entry + SPAN] - tail], page[entry + WEIGHT]
        for i in range(len(items)):
            if pairs.first <= items[i] < pairs.last:
                counts = cells[pairs.starts[items[i] - pairs.first] :]
                for j in range(len(items) if pairs.whole else i):
                    counts[items[j]] += weight
        entry += page[entry + SPAN]


@kernel
def list_pairs(pairs: Pairs, cells: I32, first: int, last: int, least: int, out: I32) -> int:
    """Write the extensions of these members as `count` lists them, and return their length."""
    at = 0
    for member in range(first, last):
        counts = cells[pairs.starts[member - pairs.first] : pairs.starts[member - pairs.first + 1]]
        for other in range(len(counts)):
            if counts[other] >= least and other != member:
                as_i64(out[at:])[0] = other << 32 | pairs.keys[other] & 0xFFFFFFFF
                out[at + COUNT], out[at + EXTENDS] = counts[other], member
                at += MEMBER
    return at


@kernel
def trim_rows(page: I32, signatures: I64, tail: int) -> int:
    """Drop, in place, items that no child needs, and return the page's new length.

    A member's signature has bit `m % 64` for each member m of its child. The child needs only rows with two of those,
    or with one if rows end in `tail` summands.
    """
    entry, kept, fewest = 0, 0, 1 if tail else 2
    while entry < len(page):
        end, weight, once, twice, needed = entry + page[entry + SPAN] - tail, page[entry + WEIGHT], 0, 0, 0
        for i in range(entry + ENTRY, end):
            bit, signature = 1 << (page[i] & 63), signatures[page[i]]
            needed |= (signature & once | bit) * (popcount(signature & once) + popcount(signature & twice) >= fewest)
            once, twice = once | bit, twice | once & bit
        if needed:
            at = kept + ENTRY
            for i in range(entry + ENTRY, end):
                page[at] = item = page[i]
                at += needed >> (item & 63) & 1
            for i in range(tail):
                page[at + i] = page[end + i]
            page[kept + SPAN], page[kept + WEIGHT] = at + tail - kept, weight
            kept = at + tail
        entry = end + tail
    return kept


def _count_pairs(pairs: Pairs, pages: Scannable) -> I32:
    total, lock = np.zeros(pairs.starts[-1], np.int32), threading.Lock()

    def count(workspace: Workspace, share: Iterator[I32]) -> None:
        cells = workspace.arena[: len(total)]
        cells.fill(0)
        for page in share:
            workspace.heed_stop()
            add_pairs(pairs, page, int(workspace.registers[TAIL]), cells)
        with lock:
            np.add(total, cells, out=total)

    pages.scan(count)
    return total


def _sums_of(pairs: Pairs, cells: I32, least: int, memory: int) -> Sums:
    sums, step = Sums(pairs.first, pairs.last, memory), max(1, LISTED // MEMBER // len(pairs.keys))
    out = np.empty(MEMBER * step * len(pairs.keys), np.int32)
    for first in range(pairs.first, pairs.last, step):
        sums.add(out[: list_pairs(pairs, cells, first, min(pairs.last, first + step), least, out)])
    return sums


class RowWorkspace(Workspace):
    @property
    def _whole(self) -> bool:
        return self.goal.only in (CLOSED, MAXIMAL)

    @property
    def _tail(self) -> int:
        return int(self.registers[TAIL])

    def portion(self, cls: Class, first: int, last: int, words: int, records: int, limit: int) -> Portion | None:
        whole_class = super().portion(cls, first, last, words, records, limit)
        most = fitting(len(self.arena))
        return whole_class or sifted(cls, first, last, words / records, limit, most, self._whole, self._tail)

    def count_whole(self, cls: Class, first: int, last: int, least: int, pages: Scannable) -> Sums | None:
        """With a cell for each pair, if those are few enough."""
        keys, whole, most = cls.keys, self._whole, pages.memory // 8
        starts = starts_of(np.full(last - first, len(keys)) if whole else np.arange(first, last))
        members = int(np.searchsorted(starts, min(most, len(self.arena)), "right")) - 1
        are_leaves = ends_search.function(cls.size + 1, self.goal.only, self.goal.max_size)
        if are_leaves or not members or starts[-1] > min(SPARSEST * pages.words, PAIR_SCANS * most, MOST_CELLS):
            return None
        pairs = Pairs(first, first + members, whole, keys, starts[: members + 1])
        return _sums_of(pairs, _count_pairs(pairs, pages), least, pages.memory // 2)

    def project_all(
        self, cls: Class, children: Sequence[Class], pages: Iterable[I32]
    ) -> Iterator[tuple[int, I64, I32]]:
        signatures = np.zeros(len(cls.keys), np.int64)
        if len(signatures) > NARROW and all(child.active == len(child.keys) for child in children):
            for child in children:
                signatures[child.origin] = np.bitwise_or.reduce(1 << (child.keys >> 32 & 63))
            pages = (page[: trim_rows(page, signatures, self._tail)] for page in pages)
        return super().project_all(cls, children, pages)
