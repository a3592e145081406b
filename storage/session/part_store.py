"""The temporary pages of work in parts. They have a store of their own, which goes when the work is done."""

import shutil
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from vatmine.storage.backends import open_storage
from vatmine.storage.base import Bytes, Storage

PARTS = "parts"


def folder_of(session: Path, token: int) -> Path:
    return session / PARTS / f"{token:x}"


def remove_others(session: Path, tokens: Iterable[int]) -> None:
    """For the session's writer."""
    if (session / PARTS).is_dir():
        wanted = {folder_of(session, token) for token in tokens}
        for folder in set((session / PARTS).iterdir()) - wanted if wanted else [session / PARTS]:
            shutil.rmtree(folder, ignore_errors=True)


class PartStore(Storage):
    """A page that the last checkpoint may need is deleted only by `release`, once the next is committed.

    A page that a killed process wrote after that checkpoint may be put again.
    """

    def __init__(self, store: str, folder: Path) -> None:
        self._storage = open_storage(store, folder)
        self._inherited = set(self._storage.keys())
        self._fresh: set[str] = set()  # put since the last commit
        self._deleted: set[str] = set()
        self._lock = threading.Lock()

    def put(self, key: str, page: Bytes) -> None:
        with self._lock:
            if key in self._inherited or key in self._deleted:
                self._storage.delete([key])
                self._deleted.discard(key)
            self._fresh.add(key)
        self._storage.put(key, page)

    def get(self, key: str) -> Bytes:
        return self._storage.get(key)

    def delete(self, keys: Iterable[str]) -> None:
        doomed = set(keys)
        with self._lock:
            fresh = doomed & self._fresh
            self._fresh -= fresh
            self._deleted |= doomed - fresh
        self._storage.delete(fresh)

    def keys(self, prefix: str = "") -> Iterator[str]:
        return (key for key in self._storage.keys(prefix) if key not in self._deleted)

    def commit(self, manifest: bytes) -> None:
        self._fresh = set()
        self._storage.commit(manifest)

    def release(self) -> None:
        deleted, self._deleted = self._deleted, set()
        self._storage.delete(deleted)

    def manifest(self) -> bytes | None:
        return self._storage.manifest()

    def close(self) -> None:
        self._storage.close()
