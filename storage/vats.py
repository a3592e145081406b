"""Single VATs, for those who search by hand. Each lists, for each root page, which of its records hold the pattern.

The VATs that extend one pattern share a MetaTable. Only the latest tables are kept; a VAT of any other is rebuilt.
"""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np
from cachetools import LRUCache

from vatmine.buffer.budget import Budget
from vatmine.storage.db import DB, FindVats, Holders, Labels
from vatmine.storage.matcher import Matching
from vatmine.storage.metatable import MetaTable
from vatmine.storage.placement import PagePlacement
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import NO_TIMES, NO_WORDS, Records
from vatmine.vat.search.classes import class_of
from vatmine.vat.vat import VAT, PatternID, Row

KEPT = 4096  # tables


class Joining(Matching, Protocol):
    """What single VATs ask of a kind."""

    vat_columns: ClassVar[tuple[str, ...]]

    def size(self, code: Sequence[int]) -> int: ...

    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]: ...

    def vat_rows(self, code: Sequence[int], record: Records) -> Iterator[Row]: ...


class VatDB(DB):
    def __init__(
        self,
        data: Dataset,
        kind: Joining,
        alphabet: Labels,
        budget: Budget,
        label_vats: FindVats,
        placement: PagePlacement,
        read_id: Callable[[bytes], Any],
    ) -> None:
        super().__init__(data, kind, alphabet, budget, label_vats)
        self._kind, self._placement, self._read_id = kind, placement, read_id
        self._classes: LRUCache[PatternID, MetaTable] = LRUCache(math.inf)
        self._homes: dict[PatternID, MetaTable] = {}
        self._lock = threading.RLock()

    def metatable(self, pattern: PatternID) -> MetaTable:
        with self._lock:
            if pattern not in self._homes:
                self._store(pattern[:-1], pattern, self._lists(codes_of([pattern])))
            return self._homes[pattern]

    def _lists(self, pattern: Codes) -> Iterator[np.ndarray]:
        """For each root page, the places of the records that hold the pattern."""
        if not (vats := self._vats_for(pattern)):
            yield from (self._matched(pattern, self._page(page)) for page in self._pages)
            return
        done = 0
        for page, _, places in self._found_in(vats, pattern):
            yield from [NO_TIMES] * (page - done)
            yield places
            done = page + 1
        yield from [NO_TIMES] * (len(self._pages) - done)

    def _store(self, prefix: PatternID, pattern: PatternID, lists: Iterator[np.ndarray]) -> None:
        if prefix not in self._classes:
            cls = class_of(0, np.array(prefix), 0, NO_WORDS)
            self._classes[prefix] = MetaTable(0, cls, None, self._placement, self._data.facts.records)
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
            table = self.metatable(pattern)
            return next(table.pages(table.index[pattern][page : page + 1]))

    def _count(self, pattern: PatternID) -> int:
        table = self.metatable(pattern)
        return sum(table.sizes[page] for page in table.index[pattern])

    def _rows(self, pattern: PatternID) -> Iterator[list[Row]]:
        for page in self._pages:
            if len(places := self._list(pattern, page).astype(np.int64)):
                records, ids = self._page(page), Holders(self._data, page, places).ids(self._read_id)
                bodies = (self._kind.vat_rows(list(pattern), records.take(place)) for place in places[:, None])
                yield [(record_id, *rest) for record_id, body in zip(ids, bodies, strict=True) for rest in body]

    def vat(self, pattern: PatternID) -> VAT:
        """Where a pattern occurs. It is rebuilt from the root pages if it is no longer held."""
        with self._lock:
            self._make_room()
            count, size = self._count(pattern), self._kind.size(pattern)
            return VAT(pattern, count, size, self._kind.vat_columns, lambda: self._rows(pattern))

    def join(self, a: PatternID, b: PatternID) -> list[tuple[PatternID, int]]:
        """Intersect the VATs of two patterns of a class: the ID and count of each pattern that they combine into."""

        def holders(pattern: PatternID, page: int) -> np.ndarray:
            both = np.intersect1d(self._list(a, page), self._list(b, page), assume_unique=True)
            if self._kind.is_set or not len(both):
                return both
            return both.take(self._matched(codes_of([pattern]), self._page(page).take(both)))

        with self._lock:
            self._make_room()
            for parent in (a, b):
                self.metatable(parent)
            joined = list(map(tuple, self._kind.join(list(a), list(b))))
            for pattern in joined:
                if pattern not in self._homes:
                    self._store(a, pattern, (holders(pattern, page) for page in self._pages))
            return [(pattern, self._count(pattern)) for pattern in joined]

    def close(self) -> None:
        for table in self._classes.values():
            table.drop()
        self._classes.clear()
        self._homes.clear()
