"""Buffered pages: a Storage that keeps them in the LRU cache, and opens a scratch store only once one is evicted.

A forked child has a scratch store of its own. It reads what its parent spilled, and deletes none of it.
"""

import bisect
from collections.abc import Callable, Iterable, Iterator

from vatmine.buffer.cache import PageCache
from vatmine.storage import forks
from vatmine.storage.base import Bytes, Storage

LAST_CHARACTER = "\U0010ffff"


class Buffered(Storage):
    def __init__(self, capacity: int, scratch: Callable[[], Storage]) -> None:
        self.cache = PageCache(capacity, self._load, self._spill)
        self._scratch = scratch
        self._spilled: dict[str, Storage | None] = {}  # every key, and the store that has its page, if any does
        self._in_order: list[str] = []  # the same keys, so that those with a prefix are found without a scan
        self._listing = forks.Lock()
        self._manifest: bytes | None = None

    def _load(self, key: str) -> Bytes:
        return (self._spilled.get(key) or self._scratch()).get(key)

    def _spill(self, key: str, page: Bytes) -> None:
        storage = self._scratch()
        storage.put(key, page)
        self._spilled[key] = storage

    def put(self, key: str, page: Bytes) -> None:
        with self._listing:
            if key not in self._spilled:
                bisect.insort(self._in_order, key)
            self._spilled[key] = None
        self.cache.put(key, page)

    def get(self, key: str) -> Bytes:
        return self.cache.get(key)

    def delete(self, keys: Iterable[str]) -> None:
        doomed = list(keys)
        self.cache.discard(doomed)
        with self._listing:
            for key in doomed:
                place = bisect.bisect_left(self._in_order, key)
                if self._in_order[place : place + 1] == [key]:
                    del self._in_order[place]
            spilled = {key: storage for key in doomed if (storage := self._spilled.pop(key, None))}
        if spilled:
            own = self._scratch()
            own.delete([key for key, storage in spilled.items() if storage is own])

    def keys(self, prefix: str = "") -> Iterator[str]:
        with self._listing:
            first, last = (bisect.bisect_left(self._in_order, each) for each in (prefix, prefix + LAST_CHARACTER))
            return iter(self._in_order[first:last])

    def commit(self, manifest: bytes) -> None:
        self._manifest = manifest

    def manifest(self) -> bytes | None:
        return self._manifest

    def close(self) -> None:
        self.cache.discard(list(self._spilled))
        self._spilled.clear()
        self._in_order.clear()
