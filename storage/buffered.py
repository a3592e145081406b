"""Buffered pages: a Storage that keeps them in the LRU cache, and opens a scratch store only once one is evicted.

A forked child has a scratch store of its own. It reads what its parent spilled, and deletes none of it.
"""

from collections.abc import Callable, Iterable, Iterator

from vatmine.buffer.cache import PageCache
from vatmine.storage.base import Bytes, Storage


class Buffered(Storage):
    def __init__(self, capacity: int, scratch: Callable[[], Storage]) -> None:
        self.cache = PageCache(capacity, self._load, self._spill)
        self._scratch = scratch
        self._spilled: dict[str, Storage | None] = {}  # every key, and the store that has its page, if any does
        self._manifest: bytes | None = None

    def _load(self, key: str) -> Bytes:
        return (self._spilled.get(key) or self._scratch()).get(key)

    def _spill(self, key: str, page: Bytes) -> None:
        storage = self._scratch()
        storage.put(key, page)
        self._spilled[key] = storage

    def put(self, key: str, page: Bytes) -> None:
        self._spilled[key] = None
        self.cache.put(key, page)

    def get(self, key: str) -> Bytes:
        return self.cache.get(key)

    def delete(self, keys: Iterable[str]) -> None:
        doomed = list(keys)
        self.cache.discard(doomed)
        if spilled := {key: storage for key in doomed if (storage := self._spilled.pop(key, None))}:
            own = self._scratch()
            own.delete([key for key, storage in spilled.items() if storage is own])

    def keys(self, prefix: str = "") -> Iterator[str]:
        return (key for key in list(self._spilled) if key.startswith(prefix))

    def commit(self, manifest: bytes) -> None:
        self._manifest = manifest

    def manifest(self) -> bytes | None:
        return self._manifest

    def close(self) -> None:
        self.cache.discard(list(self._spilled))
        self._spilled.clear()
