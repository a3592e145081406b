"""Add up the sums of some members of a class, and count their extensions, a page at a time."""

import threading
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from vatmine.storage.metatable import MetaTable
from vatmine.storage.search.scans import Scanner
from vatmine.vat.jit import I32, I64
from vatmine.vat.search.sums import Sums
from vatmine.vat.search.workspace import Scannable, Workspace

CACHED_SUMS = 64 << 20  # bytes, beyond which two scans into a small table beat one into a large


def add_up(scanner: Scanner, table: MetaTable, first: int, last: int, width: int) -> I64:
    """A row of sums for each of the members from `first` on, as far towards `last` as one scan takes."""
    cls, last, lock = table.cls, min(last, first + scanner.limits.members_a_scan(table)), threading.Lock()
    totals = np.zeros((last - first, width), np.int64)

    def consume(workspace: Workspace, pages: Iterator[I32]) -> None:
        own = np.zeros_like(totals)
        for page in pages:
            workspace.add_up(cls, first, last, page, own)
        with lock:
            np.add(totals, own, out=totals)

    scanner.scan(table, consume)
    return totals


def count(scanner: Scanner, table: MetaTable, first: int, last: int, least: int, totals: I64 | None) -> Sums:
    """For the members from `first` on, as far towards `last` as memory allows. Counts below `least` may be missing."""
    cls, words, limits = table.cls, table.words, scanner.limits
    last, memory = min(last, first + limits.members_a_scan(table)), limits.scan_bytes
    pages = Scannable(words, memory, partial(scanner.scan, table))
    if quicker := scanner.workspaces.mine().count_whole(cls, first, last, least, pages):
        return quicker

    def scan(add: Callable[[I32, int], None], goes_on: Callable[[], bool] = lambda: True) -> None:
        def consume(workspace: Workspace, pages: Iterator[I32]) -> None:
            for page in pages:
                for counted, part in workspace.count(cls, first, sums.last, page, totals):
                    add(counted, part)

        scanner.scan(table, consume, goes_on)

    for_all = least * min(words, limits.page_words) <= words  # a page's share of `least` sheds nothing
    sums = Sums(first, last, memory if for_all else min(memory, CACHED_SUMS))
    scan(lambda counted, _: sums.add(counted), lambda: for_all or sums.last == last)
    if for_all or sums.last == last:
        return sums
    # The rare extensions do not fit. A frequent one has its share of `least` in some page, as few others do.
    sums = Sums(first, last, memory)
    scan(lambda counted, part: sums.add(counted, -(-least * part // words)))
    with sums.recounting():
        scan(lambda counted, _: sums.add(counted, admits=False))
    return sums
