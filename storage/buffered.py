"""Buffered pages: a Storage that keeps them in the LRU cache, and opens a scratch store only once one is evicted."""

from collections.abc import Callable, Iterable, Iterator

from vatmine.buffer.cache import PageCache
from vatmine.storage.base import Bytes, Storage


class Buffered(Storage):
    def __init__(self, capacity: int, scratch: Callable[[], Storage]) -> None:
        self.cache = PageCache(capacity, lambda key: scratch().get(key), self._spill)
        self._scratch = scratch
        self._spilled: dict[str, bool] = {}
        self._manifest: bytes | None = None

    def _spill(self, key: str, page: Bytes) -> None:
        self._scratch().put(key, page)
        self._spilled[key] = True

    def put(self, key: str, page: Bytes) -> None:
        self._spilled[key] = False
        self.cache.put(key, page)

    def get(self, key: str) -> Bytes:
        return self.cache.get(key)

    def delete(self, keys: Iterable[str]) -> None:
        doomed = list(keys)
        self.cache.discard(doomed)
        if spilled := [key for key in doomed if self._spilled.pop(key, False)]:
            self._scratch().delete(spilled)

    def keys(self, prefix: str = "") -> Iterator[str]:
        return (key for key in list(self._spilled) if key.startswith(prefix))

    def commit(self, manifest: bytes) -> None:
        self._manifest = manifest

    def manifest(self) -> bytes | None:
        return self._manifest

    def close(self) -> None:
        self.cache.discard(list(self._spilled))
        self._spilled.clear()
