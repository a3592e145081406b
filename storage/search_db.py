"""The DB of one search: it maps IDs to MetaTables, builds their pages when needed, and does the counting.

Every method may be called from any thread; each thread works in a workspace of its own.
"""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vatmine.storage.db import Source
from vatmine.storage.gather import Gatherer
from vatmine.storage.metatable import MetaTable
from vatmine.storage.placement import PagePlacement
from vatmine.storage.scan_pool import ScanPool
from vatmine.storage.tables import IDs, Tables
from vatmine.vat.jit import I32
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.sums import Dense, Sums
from vatmine.vat.search.workspace import Level, Sieve, Workspace

MEMBERS_A_SCAN = 4096
CACHED_SUMS = 64 << 20  # bytes, beyond which two scans into a small table beat one into a large
FAN_OUT = 16  # one scan projects about this many times the parent's size, or a few pages, at most


class Step(NamedTuple):
    """Progress on one frontier entry. The blocks, the released entries and the held ones replace it together."""

    blocks: list[Block]
    released: list[IDs]  # for anyone to take
    held: list[IDs]  # what the same call will go on with


@dataclass(frozen=True)
class Limits:
    page_words: int
    search_words: int  # a class with more is expanded a page at a time
    scan_bytes: int  # for the sums of one scan, or for the pages that it gathers


class SearchDB:
    def __init__(
        self,
        source: Source,
        workspaces: Callable[[], Workspace],
        placement: PagePlacement,
        limits: Limits,
        viable: Callable[[I32], bool] | None = None,
    ) -> None:
        """`viable`, if given, says from a pattern's code whether anything that extends it can be wanted."""
        self.source, self.limits, self.placement = source, limits, placement
        self.scans = ScanPool()
        self.tables = Tables(placement, self.scans.changed, source.records)
        self.idle = 0  # threads with nothing to do, to which a search then releases some of its work
        self._viable = viable
        self._new_workspace = workspaces
        self._workspaces: dict[int, Workspace] = {}
        self._stopped = False

    def workspace(self) -> Workspace:
        if (thread := threading.get_ident()) not in self._workspaces:
            self._workspaces[thread] = self._new_workspace()
            self._workspaces[thread].pause(self._stopped)
        return self._workspaces[thread]

    def interrupt(self, stop: bool = False) -> None:
        """End every quantum now. After `stop`, all calls raise Stopped."""
        self._stopped |= stop
        for workspace in list(self._workspaces.values()):
            workspace.pause(stop)

    def close(self) -> None:
        self._workspaces.clear()
        self.tables.clear()

    def share(self, ids: IDs) -> float:
        """A guess at the part of the whole search that lies under these IDs."""
        table = self.tables[ids.table]
        return table.share * (ids.last - ids.first) / table.cls.active

    def depth(self, ids: IDs) -> int:
        return self.tables[ids.table].depth

    def pages(self, ids: IDs) -> Iterator[np.ndarray]:
        """The pages of these patterns' class."""
        return self._built(self.tables[ids.table]).pages()

    def root(self) -> Step:
        """The first frontier: the frequent labels."""
        classes, blocks = self.workspace().root(self.source.label_counts, self.source.records)
        return Step(blocks, [self.tables.claim(self.tables.new(cls, None), 0, cls.active) for cls in classes], [])

    def steps(self, ids: IDs, level_wise: bool) -> Iterator[Step]:
        """Work on an entry in the way that suits it, until none of it is held."""
        if self.tables[ids.table].cls.counts[ids.first : ids.last].max() < self.workspace().goal.floor:
            yield Step([], [], [])
        elif not level_wise and self.fits(ids):
            yield from self.exhaust(ids)
        elif not level_wise and (sieve := self._sieve(ids)):
            if sieve.last < ids.last:
                rest = self.tables.claim(self.tables[ids.table], sieve.last, ids.last)
                ids = self.tables.claim(self.tables[ids.table], ids.first, sieve.last)
                yield Step([], [rest], [ids])
            yield from self.exhaust(ids, sieve)
        else:
            yield self.expand(ids)

    def _sieve(self, ids: IDs) -> Sieve | None:
        if ids.large or self._viable:
            return None
        table = self._built(self.tables[ids.table])
        entry_words = table.words / table.records
        return self.workspace().sieve(table.cls, ids.first, ids.last, entry_words, self.limits.search_words)

    def fits(self, ids: IDs) -> bool:
        """Whether to `exhaust` these IDs rather than `expand` them."""
        return (
            not ids.large and not self._viable and self._built(self.tables[ids.table]).words <= self.limits.search_words
        )

    def expand(self, ids: IDs) -> Step:
        """Go one level down in one scan, for as many of these patterns as memory allows."""
        return self.settle(ids, self.count(ids, self.workspace().min_count))

    def count(self, ids: IDs, least: int = 1) -> Sums:
        """The counts, in this DB's records, of the extensions of the first of these patterns.

        Those below `least` may be left out.
        """
        table, memory = self._built(self.tables[ids.table]), self.limits.scan_bytes
        last, words = min(ids.last, ids.first + MEMBERS_A_SCAN), table.words
        if dense := self.workspace().dense(table.cls, ids.first, last, words, memory // 8):
            sums = Sums(ids.first, dense.last, memory // 2)
            for counted in dense.listed(self._count_dense(table, dense), least):
                sums.add(counted)
            return sums
        for_all = least * min(words, self.limits.page_words) <= words  # a page's share of `least` sheds nothing
        sums = Sums(ids.first, last, memory if for_all else min(memory, CACHED_SUMS))
        self._scan(table, sums, lambda counted, _: sums.add(counted), lambda: for_all or sums.last == last)
        if for_all or sums.last == last:
            return sums
        # The rare extensions do not fit. A frequent one has its share of `least` in some page, as few others do.
        sums = Sums(ids.first, last, memory)
        self._scan(table, sums, lambda counted, part: sums.add(counted, -(-least * part // words)))
        with sums.recounting():
            self._scan(table, sums, lambda counted, _: sums.add(counted, admits=False))
        return sums

    def _scan(
        self, table: MetaTable, sums: Sums, add: Callable[[I32, int], None], goes_on: Callable[[], bool] = lambda: True
    ) -> None:
        def count(groups: Iterator[range]) -> None:
            for page in table.runs(group for group in groups if goes_on()):
                for counted, words in self.workspace().count(table.cls, sums.first, sums.last, page):
                    add(counted, words)

        self.scans.scan(table.groups(self.limits.page_words), count)

    def _count_dense(self, table: MetaTable, dense: Dense) -> I32:
        total, lock = np.zeros(dense.cells, np.int32), threading.Lock()

        def count(groups: Iterator[range]) -> None:
            cells = self.workspace().count_dense(dense, table.runs(groups))
            with lock:
                np.add(total, cells, out=total)

        self.scans.scan(table.groups(self.limits.page_words), count)
        return total

    def settle(self, ids: IDs, sums: Sums) -> Step:
        """Judge those patterns by the counts in all the records."""
        table, workspace = self.tables[ids.table], self.workspace()
        classes, blocks = workspace.choose(table.cls, ids.first, sums.last, *sums.frequent(workspace.min_count))
        rest = [self.tables.claim(table, sums.last, ids.last, large=ids.large)] if sums.last < ids.last else []
        children = [self.tables.new(cls, table) for cls in classes if not self._viable or self._viable(cls.code)]
        if workspace.goal.rising:  # the last is taken first, and the most frequent raise the floor soonest
            children.sort(key=lambda child: child.records)
        return Step(blocks, rest + [self.tables.claim(child, 0, child.cls.active, soon=True) for child in children], [])

    def exhaust(self, ids: IDs, sieve: Sieve | None = None) -> Iterator[Step]:
        """Search depth first in this thread's arena, a quantum at a time. What does not fit is released."""
        path = [self._built(self.tables[ids.table])]
        workspace, began = self.workspace(), time.perf_counter()
        pages = map(sieve.sift, path[0].runs(path[0].groups(self.limits.page_words))) if sieve else path[0].pages()
        if not workspace.begin(path[0].cls, ids.first, ids.last, pages, not sieve and len(path[0].sizes) > 1):
            yield Step([], [self.tables.claim(path[0], ids.first, ids.last, large=True)], [])
            return
        worth_sharing = 3 * time.perf_counter() - 2 * began
        while True:
            fitted = workspace.advance()
            levels = workspace.stack()
            self._follow(path, levels, workspace)
            released = []
            if not fitted:
                released = self._give_up(path, levels, len(levels) - 1, levels[-1].first, large=len(levels) == 1)
            elif self.idle and time.perf_counter() > worth_sharing:
                released = self._share_out(path, levels)
            held = [
                self.tables.claim(t, at.first, at.last)
                for t, at in zip(path, levels, strict=True)
                if at.first < at.last
            ]
            yield Step([workspace.take_block()], released, held)
            if not held:
                return

    def _follow(self, path: list[MetaTable], levels: list[Level], workspace: Workspace) -> None:
        """Make `path` the tables of the frames now on the stack."""
        for depth, level in enumerate(levels[1:], 1):
            if depth >= len(path) or path[depth].cls.origin != level.origin:
                path[depth:] = [self.tables.new(workspace.describe(level), path[depth - 1])]
        del path[len(levels) :]

    def _share_out(self, path: list[MetaTable], levels: list[Level]) -> list[IDs]:
        for depth, level in enumerate(levels):
            if level.last - level.first > (level is levels[-1]):
                return self._give_up(path, levels, depth, (level.first + level.last) // 2, large=False)
        return []

    def _give_up(self, path: list[MetaTable], levels: list[Level], depth: int, first: int, large: bool) -> list[IDs]:
        level, levels[depth] = levels[depth], levels[depth]._replace(last=first)
        self.workspace().give_up(level, first)
        return [self.tables.claim(path[depth], first, level.last, large=large)] if first < level.last else []

    def _built(self, table: MetaTable) -> MetaTable:
        """Give the table its pages, building from the nearest ancestor that has some."""
        while True:
            with self.scans.changed:
                missing = list(itertools.takewhile(lambda each: not each.built, table.lineage()))
                if not missing:
                    return table
                if missing[-1].building:
                    self.scans.wait()
                    continue
                batch = self._batch(missing[-1])
            self._build(batch)

    def _batch(self, table: MetaTable) -> list[MetaTable]:
        """The table and those of its waiting siblings that come next, now marked as being built."""
        batch, parent = [table], table.parent
        if parent:
            parent.waiting.pop(table.number, None)
            parent.scans += 1
            fan_out = min(FAN_OUT, parent.scans**2) if self.workspace().goal.rising else FAN_OUT
            room = parent.records * max(fan_out, 4 * self.limits.page_words // max(1, parent.words))
            while parent.waiting and room > 0 and len(batch) < MEMBERS_A_SCAN:
                sibling = parent.waiting.popitem()[1]
                if not sibling.building and sibling.records >= self.workspace().goal.floor:
                    batch.append(sibling)
                    room -= sibling.records
        for each in batch:
            each.building = True
            each.needs += 1
        return sorted(batch, key=lambda each: each.cls.origin)

    def _build(self, batch: list[MetaTable]) -> None:
        parent, built = batch[0].parent, False
        try:
            self._project(parent, batch) if parent else self._enter(batch[0])
            built = True
        finally:
            with self.scans.changed:
                for table in batch:
                    table.building, table.built = False, built
                    self.tables.release(parent) if built else table.drop()
                    self.tables.release(table)
                self.scans.changed.notify_all()

    def _enter(self, root: MetaTable) -> None:
        def enter(pages: Iterator[int]) -> None:
            for page in pages:
                for entries in self.workspace().enter(self.source.read(page)):
                    root.add(entries, self.limits.page_words)

        self.scans.scan(self.source.pages, enter)

    def _project(self, parent: MetaTable, children: list[MetaTable]) -> None:
        gatherer = Gatherer(children, self.placement, self.limits.scan_bytes, self.limits.page_words)
        classes = [child.cls for child in children]

        def project(groups: Iterator[range]) -> None:
            for first, sizes, words in self.workspace().project_all(parent.cls, classes, parent.runs(groups)):
                gatherer.add(first, sizes, words)

        self.scans.scan(parent.groups(self.limits.page_words), project)
        gatherer.flush()
