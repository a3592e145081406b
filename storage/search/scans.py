"""Scans of a class's pages, on all the threads that have nothing else to do, each in a workspace of its own."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vatmine.storage.metatable import MetaTable
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.vat.jit import I32
from vatmine.vat.search.workspace import Workspace

MEMBERS_A_SCAN = 4096


@dataclass(frozen=True)
class Limits:
    page_words: int
    search_words: int  # a class with more is expanded a page at a time
    scan_bytes: int  # for the sums of one scan, or for the pages that it gathers
    depth: int  # the most classes from the root to a pattern
    row_bytes: int = 0  # of a member's sums

    def members_a_scan(self, table: MetaTable) -> int:
        """Each comes back as a class with its whole code, and those are copied once or twice."""
        return max(1, min(MEMBERS_A_SCAN, self.scan_bytes // 16 // (table.length + 1 + self.row_bytes)))


class Workspaces:
    def __init__(self, new: Callable[[], Workspace]) -> None:
        self._new = new
        self._by_thread: dict[int, Workspace] = {}
        self._stopped = False

    def mine(self) -> Workspace:
        """That of the calling thread."""
        if (thread := threading.get_ident()) not in self._by_thread:
            self._by_thread[thread] = self._new()
            self._by_thread[thread].pause(self._stopped)
        return self._by_thread[thread]

    @contextmanager
    def another(self) -> Iterator[None]:
        """Meanwhile the calling thread has a new one, so that a search that is paused in its own can go on."""
        own = self._by_thread.pop(threading.get_ident())
        try:
            yield
        finally:
            self._by_thread[threading.get_ident()] = own
            own.pause(self._stopped)

    def interrupt(self, stop: bool = False) -> None:
        """End every quantum now. After `stop`, all calls raise Stopped."""
        self._stopped |= stop
        for workspace in list(self._by_thread.values()):
            workspace.pause(stop)

    def clear(self) -> None:
        self._by_thread.clear()


@dataclass(frozen=True)
class Scanner:
    pool: ScanPool
    workspaces: Workspaces
    limits: Limits

    def scan(
        self,
        table: MetaTable,
        consume: Callable[[Workspace, Iterator[I32]], None],
        goes_on: Callable[[], bool] = lambda: True,
    ) -> None:
        """Each thread that takes part calls `consume` once, with its workspace and its share of the pages."""

        def share(groups: Iterator[range]) -> None:
            workspace = self.workspaces.mine()
            workspace.begun = None
            consume(workspace, table.runs(group for group in groups if goes_on()))

        self.pool.scan(table.groups(self.limits.page_words), share)
