"""The store that keeps copies of its pages in this process, up to a limit."""

import threading
from collections.abc import Iterable, Iterator

from vatmine.errors import BudgetError, DamageError
from vatmine.storage.backends.pages import flat
from vatmine.storage.base import Bytes, Storage


class MemoryStorage(Storage):
    def __init__(self, limit: int | None = None) -> None:
        self.limit = limit
        self.used = 0
        self._pages: dict[str, bytes] = {}
        self._manifest: bytes | None = None
        self._lock = threading.Lock()

    def put(self, key: str, page: Bytes) -> None:
        view = flat(page)
        with self._lock:
            used = self.used + len(view) - len(self._pages.get(key, b""))
            if self.limit is not None and used > self.limit:
                raise BudgetError("the memory store is full; raise --memory, or use --store lmdb to spill to disk")
            self._pages[key] = page if isinstance(page, bytes) else view.tobytes()
            self.used = used

    def get(self, key: str) -> Bytes:
        try:
            return memoryview(self._pages[key])
        except KeyError:
            raise DamageError(f"the memory store has no page {key}") from None

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            with self._lock:
                self.used -= len(self._pages.pop(key, b""))

    def keys(self, prefix: str = "") -> Iterator[str]:
        with self._lock:
            return iter([key for key in self._pages if key.startswith(prefix)])

    def commit(self, manifest: bytes) -> None:
        self._manifest = bytes(manifest)

    def manifest(self) -> bytes | None:
        return self._manifest

    def close(self) -> None:
        self.delete(self.keys())
