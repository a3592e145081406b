"""The DB of one search: it maps IDs to MetaTables, and takes each step in the way that suits the class.

Every method may be called from any thread.
"""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vatmine.storage.db import RootRecords
from vatmine.storage.metatable import MetaTable
from vatmine.storage.placement import PagePlacement
from vatmine.storage.search import counting
from vatmine.storage.search.deepening import HIGHEST, Deepening, taken_apart
from vatmine.storage.search.descent import Descent
from vatmine.storage.search.projection import Projector
from vatmine.storage.search.scans import Scanner
from vatmine.storage.search.tables import IDs, Tables
from vatmine.storage.threads import in_order
from vatmine.vat.jit import F64, I32, I64
from vatmine.vat.records import NO_WORDS
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.sums import Sums
from vatmine.vat.search.workspace import Portion, Workspace


class Step(NamedTuple):
    """Progress on one frontier entry. The blocks, the released entries and the held ones replace it together."""

    blocks: list[Block]
    released: list[IDs]  # for anyone to take
    held: list[IDs]  # what the same call will go on with

    def given_up(self) -> "Step":
        """For a caller that will not go on."""
        return Step(self.blocks, self.released + self.held, [])


class SearchDB:
    def __init__(
        self,
        source: RootRecords,
        scanner: Scanner,
        placement: PagePlacement,
        viable: Callable[[I32], bool] | None = None,
    ) -> None:
        """`viable`, if given, says from a pattern's code whether anything that extends it can be wanted."""
        self.source, self.limits = source, scanner.limits
        self.tables = Tables(placement, scanner.pool.changed, source.records, self.limits.depth)
        self._scanner, self._viable = scanner, viable
        self._projector = Projector(source, self.tables, scanner)

    def shard(self, number: int, shards: int, placement: PagePlacement) -> "SearchDB":
        """One that counts in a part of the records, in the same workspaces."""
        return SearchDB(replace(self.source, pages=self.source.pages[number::shards]), self._scanner, placement)

    def workspace(self) -> Workspace:
        return self._scanner.workspaces.mine()

    def in_another_workspace(self) -> AbstractContextManager[None]:
        return self._scanner.workspaces.another()

    def interrupt(self, stop: bool = False) -> None:
        self._scanner.workspaces.interrupt(stop)

    def close(self) -> None:
        self._scanner.workspaces.clear()
        self.tables.clear()

    def share(self, ids: IDs) -> float:
        """A guess at the part of the whole search that lies under these IDs."""
        table = self.tables[ids.table]
        return table.share * (ids.trail.share if ids.trail else ids.last - ids.first) / table.outline.active

    def depth(self, ids: IDs) -> int:
        """That of the classes whose members are to be searched next."""
        return ids.trail.depth if ids.trail else self.tables[ids.table].depth

    def root(self) -> Step:
        """The first frontier: the frequent labels."""
        source, sums = self.source, self.workspace().goal.sums
        totals = np.sum([sums.total(source.summands(page)) for page in source.pages], axis=0) if sums else None
        classes, blocks = self.workspace().root(source.label_counts, source.records, totals)
        return Step(blocks, [self.tables.claim(self.tables.new(cls, None), 0, cls.active) for cls in classes], [])

    def steps(self, ids: IDs, is_wanted: Callable[[], bool]) -> Iterator[Step]:
        """Work on an entry until none of it is held. Some is released whenever `is_wanted` says that others wait."""
        table = self.tables[ids.table]
        if table.outline.counts[ids.first : ids.last].max() < self.workspace().goal.floor:
            yield Step([], [], [])
        elif not (portion := self._portion(ids)) and not ids.trail:
            yield self.expand(ids)
        elif not portion or (ids.trail and (portion.last < ids.last or ids.trail.height > HIGHEST)):
            yield self._give_up(ids)
        else:
            if portion.last < ids.last:
                rest = self.tables.claim(table, portion.last, ids.last)
                ids = self.tables.claim(table, ids.first, portion.last)
                yield Step([], [rest], [ids])
            search = self.deepen if self.workspace().goal.level_wise else self.exhaust
            yield from search(ids, portion, is_wanted)

    def _give_up(self, ids: IDs) -> Step:
        """For an entry that cannot be searched in an arena as it stands."""
        table = self.tables[ids.table]
        if ids.trail:
            return Step([], taken_apart(self.tables, table, ids.trail), [])
        return Step([], [self.tables.claim(table, ids.first, ids.last, large=True)], [])

    def _built(self, ids: IDs) -> MetaTable:
        return self._projector.built(self.tables[ids.table])

    def _portion(self, ids: IDs) -> Portion | None:
        """Those of the IDs that can be searched in an arena."""
        if ids.large or self._viable:
            return None
        table, most = self._built(ids), self.limits.search_words
        return self.workspace().portion(table.outline, ids.first, ids.last, table.words, table.records, most)

    def _begin(self, table: MetaTable, first: int, portion: Portion) -> bool:
        pages = map(portion.cut, table.runs(table.groups(self.limits.page_words))) if portion.cut else table.pages()
        merge = not portion.cut and len(table.sizes) > 1
        return self.workspace().begin(table.cls, first, portion.last, pages, merge=merge)

    def part(self, ids: IDs, first: int, last: int) -> IDs:
        """Some of these patterns as an entry of their own, for a probe. Its pages are built with those of others."""
        return self.tables.claim(self.tables[ids.table], first, last, large=ids.large, soon=True)

    def fits(self, ids: IDs) -> bool:
        """Whether all these patterns can be searched in an arena at once."""
        portion = self._portion(ids)
        return portion is not None and portion.last == ids.last

    def thin(self, ids: IDs, figures: F64) -> tuple[list[Block], float] | None:
        """For a probe of patterns that fit: as `Workspace.thin`, with the seconds that it took after loading them."""
        portion = self._portion(ids)
        if not portion or not self._begin(self.tables[ids.table], ids.first, portion):
            return None
        began = time.perf_counter()
        blocks = self.workspace().thin(figures)
        return None if blocks is None else (blocks, time.perf_counter() - began)

    def glance(self, ids: IDs, storing: bool) -> Step:
        """For a probe: one level down. With `storing`, blocks hold their patterns whatever the goal."""
        workspace = self.workspace()
        goal = workspace.goal
        workspace.goal = replace(goal, storing=storing or goal.storing)
        try:
            return self.expand(ids)
        finally:
            workspace.goal = goal

    def exhaust(self, ids: IDs, portion: Portion, is_wanted: Callable[[], bool]) -> Iterator[Step]:
        """Search depth first in this thread's arena, a quantum at a time. What does not fit is released."""
        table, workspace, began = self.tables[ids.table], self.workspace(), time.perf_counter()
        if not self._begin(table, ids.first, portion):
            yield self._give_up(ids)
            return
        worth_sharing = 3 * time.perf_counter() - 2 * began
        descent = Descent(self.tables, workspace, table)
        while True:
            released = descent.advance()
            if released is None and is_wanted() and time.perf_counter() > worth_sharing:
                released = descent.share_out()
            held = descent.held()
            yield Step([workspace.take_block()], released or [], held)
            if not held:
                return

    def deepen(self, ids: IDs, portion: Portion, is_wanted: Callable[[], bool]) -> Iterator[Step]:
        """Go one level down in this thread's arena, a quantum at a time. The class stays there for its next entry."""
        table, workspace, began = self.tables[ids.table], self.workspace(), time.perf_counter()
        if workspace.begun != ids[:3] and not self._begin(table, ids.first, portion):
            yield self._give_up(ids)
            return
        workspace.begun, worth_sharing = ids[:3], 3 * time.perf_counter() - 2 * began
        deepening = Deepening(self.tables, workspace, ids, self.limits.page_words // 4)
        while True:
            released, held = deepening.advance(lambda: is_wanted() and time.perf_counter() > worth_sharing)
            yield Step([workspace.take_block()], released, held)
            if not held:
                return

    def expand(self, ids: IDs) -> Step:
        """Go one level down in one scan, for as many of these patterns as memory allows."""
        totals = self.add_up(ids)
        return self.settle(ids, self.count(ids, self.workspace().min_count, totals), totals)

    def add_up(self, ids: IDs) -> I64 | None:
        """In a run with sums, a row of them for each of the first of these patterns."""
        sums = self.workspace().goal.sums
        return counting.add_up(self._scanner, self._built(ids), ids.first, ids.last, sums.width) if sums else None

    def count(self, ids: IDs, least: int = 1, totals: I64 | None = None) -> Sums:
        """The counts of the extensions of the first of these patterns. Those below `least` may be left out."""
        last = ids.last if totals is None else ids.first + len(totals)
        return counting.count(self._scanner, self._built(ids), ids.first, last, least, totals)

    def settle(self, ids: IDs, sums: Sums, totals: I64 | None) -> Step:
        """Judge those patterns by the counts in all the records."""
        table, workspace = self.tables[ids.table], self.workspace()
        classes, blocks = workspace.choose(table.cls, ids.first, sums.last, *sums.frequent(workspace.min_count), totals)
        rest = [self.tables.claim(table, sums.last, ids.last, large=ids.large)] if sums.last < ids.last else []
        children = [self.tables.new(cls, table) for cls in classes if not self._viable or self._viable(cls.code)]
        if workspace.goal.rising:  # the last is taken first, and the most frequent raise the floor soonest
            children.sort(key=lambda child: child.records)
        claimed = [self.tables.claim(child, 0, child.outline.active, soon=True) for child in children]
        return Step(blocks, rest + claimed, [])

    def count_with(self, ids: IDs, counters: Sequence[Callable[[np.ndarray], I32]], threads: int) -> I64:
        """Run a kind's own counters on each page of these patterns' class. Gives their sums, end to end."""
        pages = itertools.chain([NO_WORDS], self._built(ids).pages())  # there may be none
        jobs = ((number, page) for page in pages for number in range(len(counters)))
        totals: dict[int, I64] = {}
        for number, counts in in_order(lambda job: (job[0], counters[job[0]](job[1])), jobs, threads):
            totals[number] = np.add(counts, totals.get(number, 0), dtype=np.int64)
        return np.concatenate(list(totals.values()))
