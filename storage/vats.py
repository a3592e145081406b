"""Single VATs, for those who search by hand. Each lists, for each root page, which of its records hold the pattern.

The VATs that extend one pattern share a MetaTable. Only the latest tables are kept; a VAT of any other is rebuilt.
"""

import math
import threading
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from cachetools import LRUCache

from vatmine.storage.metatable import MetaTable
from vatmine.storage.tables import Tables
from vatmine.vat.records import NO_WORDS
from vatmine.vat.search.classes import class_of
from vatmine.vat.vat import VAT, PatternID, Row

KEPT = 4096  # tables


class Meaning(Protocol):
    """What a kind and its data say about single patterns. Records are numbered within their root page."""

    columns: tuple[str, ...]

    def singles(self) -> list[tuple[PatternID, int]]: ...

    def id_of(self, pattern: Any) -> PatternID: ...

    def pattern(self, pattern: PatternID) -> Any: ...

    def size(self, pattern: PatternID) -> int: ...

    def joins(self, a: PatternID, b: PatternID) -> list[PatternID]: ...

    def holders(self, pattern: PatternID, page: int, of_both_parents: np.ndarray | None = None) -> np.ndarray: ...

    def rows(self, pattern: PatternID, page: int, records: np.ndarray) -> list[Row]: ...


class Vats:
    def __init__(self, meaning: Meaning, tables: Tables, pages: int) -> None:
        self._meaning, self._tables, self._pages = meaning, tables, range(pages)
        self._classes: LRUCache[PatternID, MetaTable] = LRUCache(math.inf)
        self._homes: dict[PatternID, MetaTable] = {}
        self._lock = threading.RLock()

    def table_of(self, pattern: PatternID) -> MetaTable:
        with self._lock:
            if pattern not in self._homes:
                self._store(pattern[:-1], pattern, (self._meaning.holders(pattern, page) for page in self._pages))
            return self._homes[pattern]

    def _store(self, prefix: PatternID, pattern: PatternID, lists: Iterator[np.ndarray]) -> None:
        if prefix not in self._classes:
            self._classes[prefix] = self._tables.new(class_of(0, np.array(prefix), 0, NO_WORDS), None)
        table, first = self._classes[prefix], len(self._classes[prefix].sizes)
        for records in lists:
            table.append(records)
        table.index[pattern], self._homes[pattern] = range(first, len(table.sizes)), table

    def _make_room(self) -> None:
        while len(self._classes) > KEPT:
            _, table = self._classes.popitem()
            for pattern in table.index:
                del self._homes[pattern]
            table.drop()

    def _list(self, pattern: PatternID, page: int) -> np.ndarray:
        with self._lock:
            table = self.table_of(pattern)
            return next(table.pages(table.index[pattern][page : page + 1]))

    def _count(self, pattern: PatternID) -> int:
        table = self.table_of(pattern)
        return sum(table.sizes[page] for page in table.index[pattern])

    def vat(self, pattern: PatternID) -> VAT:
        def pages() -> Iterator[list[Row]]:
            lists = ((page, self._list(pattern, page)) for page in self._pages)
            return (self._meaning.rows(pattern, page, records) for page, records in lists if len(records))

        with self._lock:
            self._make_room()
            return VAT(pattern, self._count(pattern), self._meaning.size(pattern), self._meaning.columns, pages)

    def join(self, a: PatternID, b: PatternID) -> list[tuple[PatternID, int]]:
        def both(page: int) -> np.ndarray:
            return np.intersect1d(self._list(a, page), self._list(b, page), assume_unique=True)

        with self._lock:
            self._make_room()
            self.table_of(a), self.table_of(b)
            joined = self._meaning.joins(a, b)
            for pattern in joined:
                if pattern not in self._homes:
                    self._store(a, pattern, (self._meaning.holders(pattern, page, both(page)) for page in self._pages))
            return [(pattern, self._count(pattern)) for pattern in joined]

    def clear(self) -> None:
        for table in self._classes.values():
            table.drop()
        self._classes.clear()
        self._homes.clear()
