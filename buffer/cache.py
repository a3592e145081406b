"""The LRU page cache. A dirty page leaves only after it was spilled, so every page is here or can be loaded."""

import threading
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

Page = TypeVar("Page")
ENTRY = 256  # bytes charged for a page's key and bookkeeping


def _size(page: Any) -> int:
    return memoryview(page).nbytes


class PageCache(Generic[Page]):
    """At most `capacity` bytes of bytes-like pages or NumPy arrays, for any number of threads.

    Pages are kept, not copied: do not change one afterwards, or put a small view of a large array. `spill` runs under
    the cache's lock and must not call the cache; `load` runs outside it.
    """

    def __init__(self, capacity: int, load: Callable[[str], Page], spill: Callable[[str, Page], None]) -> None:
        self.capacity = capacity
        self.hits = self.misses = self.evictions = self.spilled_bytes = 0
        self._load, self._spill = load, spill
        self._pages: LRUCache[str, Page] = LRUCache(capacity, getsizeof=lambda page: _size(page) + ENTRY)
        self._dirty: set[str] = set()
        self._loading: dict[str, object] = {}  # a ticket for each load, void once its key is put or discarded
        self._lock = threading.Lock()

    @property
    def used(self) -> int:
        return int(self._pages.currsize)

    def put(self, key: str, page: Page, dirty: bool = True) -> None:
        """A dirty page is one that `load` could not give yet. If it is larger than the cache it is spilled at once."""
        with self._lock:
            self._forget(key)
            self._admit(key, page, dirty)

    def get(self, key: str) -> Page:
        with self._lock:
            if key in self._pages:
                self.hits += 1
                return self._pages[key]
            self.misses += 1
            ticket = self._loading[key] = object()
        page = self._load(key)
        with self._lock:
            if self._loading.get(key) is ticket:
                del self._loading[key]
                self._admit(key, page, dirty=False)
        return page

    def discard(self, keys: Iterable[str]) -> None:
        """Drop pages without spilling them. Copies spilled earlier are the caller's to delete."""
        for key in keys:
            with self._lock:
                self._forget(key)

    def _forget(self, key: str) -> None:
        self._pages.pop(key, None)
        self._loading.pop(key, None)
        self._dirty.discard(key)

    def _admit(self, key: str, page: Page, dirty: bool) -> None:
        room = self.capacity - _size(page) - ENTRY
        if room >= 0:
            while self.used > room:
                self._evict()
            self._pages[key] = page
            if dirty:
                self._dirty.add(key)
        elif dirty:
            self._write(key, page)

    def _evict(self) -> None:
        key, page = self._pages.popitem()
        if key in self._dirty:
            try:
                self._write(key, page)
            except BaseException:
                self._pages[key] = page
                raise
            self._dirty.remove(key)
        self.evictions += 1

    def _write(self, key: str, page: Page) -> None:
        self._spill(key, page)
        self.spilled_bytes += _size(page)
