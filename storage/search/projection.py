"""Give MetaTables their pages: the root's from the records, and any other's from its parent's."""

import itertools
from collections.abc import Iterator

from vatmine.storage.db import RootRecords
from vatmine.storage.metatable import MetaTable
from vatmine.storage.search.gather import Gatherer
from vatmine.storage.search.scans import Scanner
from vatmine.storage.search.tables import Tables
from vatmine.vat.jit import I32
from vatmine.vat.search.workspace import Workspace

FAN_OUT = 16  # one scan projects about this many times the parent's size, or a few pages, at most


class Projector:
    def __init__(self, source: RootRecords, tables: Tables, scanner: Scanner) -> None:
        self._source, self._tables, self._scanner = source, tables, scanner
        self._pool, self._workspaces, self._limits = scanner.pool, scanner.workspaces, scanner.limits

    def built(self, table: MetaTable) -> MetaTable:
        """The table with its pages, built from the nearest ancestor that has some."""
        while True:
            with self._pool.changed:
                missing = list(itertools.takewhile(lambda each: not each.built, table.lineage()))
                if not missing:
                    return table
                if missing[-1].building:
                    self._pool.wait()
                    continue
                batch = self._batch(missing[-1])
            self._build(batch)

    def _batch(self, table: MetaTable) -> list[MetaTable]:
        """The table and those of its waiting siblings that come next, now marked as being built."""
        batch, parent, goal = [table], table.parent, self._workspaces.mine().goal
        if parent:
            parent.waiting.pop(table.number, None)
            parent.scans += 1
            fan_out = min(FAN_OUT, parent.scans**2) if goal.rising else FAN_OUT
            room = parent.records * max(fan_out, 4 * self._limits.page_words // max(1, parent.words))
            most = self._limits.members_a_scan(table)
            while parent.waiting and room > 0 and len(batch) < most:
                sibling = parent.waiting.popitem()[1]
                if not sibling.building and sibling.records >= goal.floor:
                    batch.append(sibling)
                    room -= sibling.records
        for each in batch:
            each.building = True
            each.needs += 1
        return sorted(batch, key=lambda each: each.outline.origin)

    def _build(self, batch: list[MetaTable]) -> None:
        parent, built = batch[0].parent, False
        try:
            if parent:
                self._project(parent, batch)
            else:
                self._enter(batch[0])
            built = True
        finally:
            with self._pool.changed:
                for table in batch:
                    table.building, table.built = False, built
                    if built:
                        self._tables.release(parent)
                    else:
                        table.drop()
                    self._tables.release(table)
                self._pool.changed.notify_all()

    def _enter(self, root: MetaTable) -> None:
        def enter(pages: Iterator[int]) -> None:
            for page in pages:
                records, summands = self._source.read(page), self._source.summands(page)
                for entries in self._workspaces.mine().enter(records, summands=summands):
                    root.add(entries, self._limits.page_words)

        self._pool.scan(self._source.pages, enter)

    def _project(self, parent: MetaTable, children: list[MetaTable]) -> None:
        gatherer = Gatherer(children, self._tables.placement, self._limits.scan_bytes, self._limits.page_words)
        cls, classes = parent.cls, [child.cls for child in children]

        def project(workspace: Workspace, pages: Iterator[I32]) -> None:
            for first, sizes, words in workspace.project_all(cls, classes, pages):
                gatherer.add(first, sizes, words)

        self._scanner.scan(parent, project)
        gatherer.flush()
