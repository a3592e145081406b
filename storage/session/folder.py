"""A session's folder: a marker that names the format and the store, the store itself, and the writer's lock.

It is a Storage that can always be read, and written only inside `writing`.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vatmine.errors import DamageError, InputError, StorageError
from vatmine.storage.backends import STORES, open_storage
from vatmine.storage.base import Bytes, Storage
from vatmine.storage.session.locks import lock_writer

FORMAT = 1
MARKER = "vatmine-session.json"
DRAFT = MARKER + ".draft"


def is_session(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and os.path.isfile(os.path.join(path, MARKER))


def create(folder: Path, store: str) -> None:
    """Make a missing or empty folder a session."""
    if store == "memory":
        raise InputError("--store memory keeps nothing after the run; leave out --session or choose another store")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(path.name not in (DRAFT, MARKER) for path in folder.iterdir()) and not is_session(folder):
            raise InputError(f"{folder}: this folder has other files and is not a session; name a new or empty one")
        with (folder / DRAFT).open("w") as draft:
            json.dump({"format": FORMAT, "store": store}, draft)
            draft.flush()
            os.fsync(draft.fileno())
        (folder / DRAFT).replace(folder / MARKER)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{folder}: cannot be a session ({error.strerror}); name a new or empty folder") from None
    except OSError as error:
        raise StorageError(
            f"{folder}: cannot be written ({error.strerror}); make room or name another folder"
        ) from None


def _store_of(folder: Path) -> str:
    if not is_session(folder):
        raise InputError(f"{folder}: not a vatmine session; name a folder that was given to --session")
    damaged = DamageError(f"{folder / MARKER}: damaged; restore it from a copy, or mine into a new session")
    try:
        marker = json.loads((folder / MARKER).read_bytes())
        version, store = int(marker["format"]), str(marker["store"])
    except (ValueError, KeyError, TypeError):
        raise damaged from None
    if version > FORMAT:
        raise InputError(
            f"{folder}: this session has format {version}, from a newer vatmine than this one,"
            f" which reads format {FORMAT}; upgrade vatmine"
        )
    if store not in STORES or version != FORMAT:
        raise damaged
    return store


class SessionFolder(Storage):
    def __init__(self, folder: Path) -> None:
        self.folder, self.store = folder.absolute(), _store_of(folder)
        self.writable = False
        self._storage: Storage | None = None

    @property
    def _open(self) -> Storage:
        if self._storage is None:
            self._storage = open_storage(self.store, self.folder / "store", writable=self.writable)
        return self._storage

    @contextmanager
    def writing(self) -> Iterator[None]:
        if not os.access(self.folder, os.W_OK):
            raise InputError(f"{self.folder}: this session is read-only; copy it to a folder that you can write")
        with lock_writer(self.folder):
            self.close()
            self.writable = True
            try:
                yield
            finally:
                self.writable = False
                self.close()

    def put(self, key: str, page: Bytes) -> None:
        self._open.put(key, page)

    def get(self, key: str) -> Bytes:
        return self._open.get(key)

    def delete(self, keys: Iterable[str]) -> None:
        self._open.delete(keys)

    def keys(self, prefix: str = "") -> Iterator[str]:
        return self._open.keys(prefix)

    def commit(self, manifest: bytes) -> None:
        self._open.commit(manifest)

    def manifest(self) -> bytes | None:
        return self._open.manifest() if (self.folder / "store").exists() else None

    def close(self) -> None:
        storage, self._storage = self._storage, None
        if storage:
            storage.close()

    def size_on_disk(self) -> int:
        sizes = (path.stat() for path in self.folder.rglob("*") if path.is_file())
        return sum(min(size.st_size, 512 * getattr(size, "st_blocks", size.st_size)) for size in sizes)
