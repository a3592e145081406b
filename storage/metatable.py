"""The VATs of one equivalence class, and where they are kept."""

import itertools
import threading
from array import array
from collections.abc import Iterator
from enum import StrEnum

import numpy as np

from vatmine.errors import BudgetError
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.base import Bytes, Storage
from vatmine.vat.classes import Class
from vatmine.vat.jit import I32
from vatmine.vat.pages import cut_near

_searches = itertools.count()


class Persistence(StrEnum):
    VOLATILE = "volatile"  # in memory only
    BUFFERED = "buffered"  # behind the LRU cache, on disk when evicted, gone after the run
    PERSISTENT = "persistent"  # written to the session's store


class Shelves:
    """The place of each Persistence. Unless one is forced, pages are volatile while `memory` lasts, then buffered."""

    def __init__(self, buffered: Storage, persistent: Storage, memory: int, forced: Persistence | None) -> None:
        self._stores = {Persistence.BUFFERED: buffered, Persistence.PERSISTENT: persistent}
        self._volatile: dict[str, Bytes] = {}
        self._free = memory
        self._forced = forced
        self.prefix = f"class/{next(_searches)}/"
        self._lock = threading.Lock()

    def put(self, key: str, page: Bytes) -> Persistence:
        with self._lock:
            fits = len(page) <= self._free
            persistence = self._forced or (Persistence.VOLATILE if fits else Persistence.BUFFERED)
            if persistence is Persistence.VOLATILE:
                if not fits:
                    raise BudgetError("volatile VATs have used up the budget; raise --memory or drop --persistence")
                self._free -= len(page)
                self._volatile[key] = page
                return persistence
        self._stores[persistence].put(key, page)
        return persistence

    def get(self, key: str) -> Bytes:
        return self._volatile.get(key) or self._stores[self._forced or Persistence.BUFFERED].get(key)

    def delete(self, keys: list[str]) -> None:
        with self._lock:
            stored = [key for key in keys if key not in self._volatile]
            self._free += sum(len(self._volatile.pop(key, b"")) for key in keys)
        if stored:
            self._stores[self._forced or Persistence.BUFFERED].delete(stored)


class MetaTable:
    """The frequent extensions of one prefix, and the pages that hold their VATs.

    The pages are a cache: the DB builds them from the parent's when they are first needed.
    """

    def __init__(self, number: int, cls: Class, parent: "MetaTable | None", shelves: Shelves, share: float) -> None:
        self.number, self.cls, self.parent = number, cls, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.share = share  # of the whole search, as far as can be guessed
        self.persistence = Persistence.VOLATILE  # the most durable that any of its pages has
        self.sizes = array("q")
        self.index: dict[tuple[int, ...], range] = {}  # the pages of each VAT that is held by itself
        self.built = self.building = False
        self.needs = 0  # frontier entries on this table, and needed children that have no pages of their own
        self.waiting: dict[int, MetaTable] = {}  # children whose pages are worth building in one scan
        self._shelves = shelves
        self._lock = threading.Lock()

    @property
    def words(self) -> int:
        return sum(self.sizes)

    @property
    def records(self) -> int:
        """The count of the prefix, which is not the empty one."""
        assert self.parent
        return int(self.parent.cls.counts[self.cls.origin])

    def lineage(self) -> Iterator["MetaTable"]:
        """This table, its parent, and so on to the root."""
        table: MetaTable | None = self
        while table:
            yield table
            table = table.parent

    def _key(self, page: int) -> str:
        return f"{self._shelves.prefix}{self.number}/{page}"

    def append(self, page: np.ndarray) -> None:
        with self._lock:
            key = self._key(len(self.sizes))
            self.sizes.append(len(page))
        if (persistence := self._shelves.put(key, pack([page]))) is not Persistence.VOLATILE:
            self.persistence = persistence

    def add(self, entries: I32, page_words: int) -> None:
        while len(entries):
            size = len(entries) if len(entries) <= page_words else cut_near(entries, page_words)
            self.append(entries[:size])
            entries = entries[size:]

    def pages(self, numbers: range | None = None) -> Iterator[np.ndarray]:
        for page in numbers or range(len(self.sizes)):
            yield unpack(self._shelves.get(self._key(page)))[0]

    def groups(self, page_words: int) -> Iterator[range]:
        """Runs of pages that are worth handling as one."""
        first = words = 0
        for page, size in enumerate(self.sizes):
            if words and words + size > page_words:
                yield range(first, page)
                first, words = page, 0
            words += size
        if words:
            yield range(first, len(self.sizes))

    def runs(self, groups: Iterator[range]) -> Iterator[list[np.ndarray]]:
        return (list(self.pages(group)) for group in groups)

    def drop(self) -> None:
        self._shelves.delete([self._key(page) for page in range(len(self.sizes))])
        self.sizes, self.built = array("q"), False
