"""The MetaTables that a search has in hand, found by ID, and saved as pages that describe their own work.

A table lives while a frontier entry names it, or a live child still has to be built from it.
"""

import itertools
import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vatmine.errors import BudgetError
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.base import Bytes
from vatmine.storage.metatable import MetaTable
from vatmine.storage.placement import PagePlacement
from vatmine.vat.jit import I32
from vatmine.vat.records import NO_WORDS
from vatmine.vat.search.classes import Class, split_classes
from vatmine.vat.search.trail import Trail


class IDs(NamedTuple):
    """The patterns `(table, first)` up to `(table, last)`, with all that extends them: one entry of a frontier."""

    table: int
    first: int
    last: int
    large: bool = False  # they were found not to fit an arena
    trail: Trail | None = None  # in a level-wise search: if given, only its open classes are left of all that


class Tables:
    def __init__(self, placement: PagePlacement, lock: threading.Condition, records: int, deepest: int) -> None:
        self.placement, self._lock, self._records, self._deepest = placement, lock, records, deepest
        self._live: dict[int, MetaTable] = {}
        self._numbers = itertools.count()

    def __getitem__(self, number: int) -> MetaTable:
        return self._live[number]

    def new(self, cls: Class, parent: MetaTable | None) -> MetaTable:
        if parent and parent.depth >= self._deepest:
            raise BudgetError(f"patterns grow past a size of {self._deepest:,}; give --max-size or raise --memory")
        records = int(parent.outline.counts[cls.origin]) if parent else self._records
        return MetaTable(next(self._numbers), cls, parent, self.placement, records)

    def claim(
        self,
        table: MetaTable,
        first: int,
        last: int,
        *,
        large: bool = False,
        soon: bool = False,
        trail: Trail | None = None,
    ) -> IDs:
        """IDs that keep the table alive until they are retired. With `soon`, it is built along with its siblings."""
        with self._lock:
            each: MetaTable | None = table
            while each:
                each.needs += 1
                self._live[each.number] = each
                if soon and each.parent and not (each.built or each.building):
                    each.parent.waiting[each.number] = each
                each = each.parent if each.needs == 1 else None
        return IDs(table.number, first, last, large, trail)

    def release(self, table: MetaTable | None) -> None:
        with self._lock:
            while table:
                table.needs -= 1
                if table.needs:
                    return
                del self._live[table.number]
                parent = None if table.built else table.parent
                if parent:
                    parent.waiting.pop(table.number, None)
                table.drop()
                table = parent

    def retire(self, entries: Iterable[IDs]) -> None:
        for ids in entries:
            self.release(self._live[ids.table])

    def clear(self) -> None:
        for table in self._live.values():
            table.drop()
        self._live.clear()

    def save(self, entries: Iterable[IDs]) -> Bytes:
        """The entries with the classes of all their ancestors, as docs/format.md describes a frontier's page."""
        places: dict[int, int] = {}
        tables: list[MetaTable] = []
        rows: list[int] = []
        trails: list[I32] = []
        for ids in entries:
            lineage = itertools.takewhile(lambda table: table.number not in places, self[ids.table].lineage())
            for table in reversed(list(lineage)):
                places[table.number] = len(tables)
                tables.append(table)
            rows += places[ids.table], ids.first, ids.last
            trails.append(ids.trail.words if ids.trail else NO_WORDS)
        parents = [places[table.parent.number] if table.parent else -1 for table in tables]
        inherited = [table.inherited for table in tables]
        words = np.concatenate([NO_WORDS, *map(_own_words, tables)])
        arrays = [np.array(parents), words, np.array(rows)]
        if any(lengths := [len(trail) for trail in trails]):
            return pack([*arrays, np.array(inherited), np.array(lengths), np.concatenate(trails)])
        return pack([*arrays, np.array(inherited)] if any(inherited) else arrays)

    def restore(self, page: Bytes) -> list[IDs]:
        parents, words, rows, *inherited = unpack(page)
        tables: list[MetaTable] = []
        with self._lock:
            roots = [table for table in self._live.values() if not table.parent]
            for parent, cls in zip(parents.tolist(), split_classes(words.astype(np.int32)), strict=True):
                if parent < 0:
                    tables.append(roots[0] if roots else self.new(cls, None))
                elif inherited and (length := inherited[0][len(tables)]):
                    tables.append(self.new(cls.with_code(tables[parent].cls.code[:length], cls.code), tables[parent]))
                else:
                    tables.append(self.new(cls, tables[parent]))
            entries = [
                self.claim(tables[at], first, last, soon=True) for at, first, last in rows.reshape(-1, 3).tolist()
            ]
        return with_trails(entries, page)


def with_trails(entries: list[IDs], page: Bytes) -> list[IDs]:
    """The entries that were saved in this page, with their trails."""
    if not (arrays := unpack(page)[4:]):
        return entries
    lengths, words = arrays
    parts = np.split(words, np.cumsum(lengths[:-1], dtype=np.int64))
    trails = [Trail(part.astype(np.int32)) if len(part) else None for part in parts]
    return [ids._replace(trail=trail) for ids, trail in zip(entries, trails, strict=True)]


def _own_words(table: MetaTable) -> I32:
    cls = table.cls
    return cls.with_code(cls.code[table.inherited :]).words if table.inherited else cls.words
