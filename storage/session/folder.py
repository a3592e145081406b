"""A session's folder: a marker that names the format and the store, the store itself, and the writer's lock.

It is a Storage that can always be read, and written only inside `writing`. The store is opened anew when that begins
and ends; the old one is closed once the calls that other threads are making on it have returned.
"""

import json
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vatmine.errors import DamageError, InputError, StorageError
from vatmine.storage.backends import STORES, open_storage
from vatmine.storage.base import Bytes, Storage
from vatmine.storage.durable import sync, sync_name
from vatmine.storage.forks import in_children
from vatmine.storage.session import compacting
from vatmine.storage.session.locks import lock_writer

FORMAT = 2
FULL = 0.95  # a store whose pages take this share of it is not worth copying
MARKER = "vatmine-session.json"
DRAFT = MARKER + ".draft"


def is_session(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and os.path.isfile(os.path.join(path, MARKER))


def _mark(folder: Path, store: str) -> None:
    (folder / DRAFT).write_text(json.dumps({"format": FORMAT, "store": store}))
    sync(folder / DRAFT)
    (folder / DRAFT).replace(folder / MARKER)
    sync_name(folder)


def _unwritten(folder: Path, error: OSError) -> StorageError:
    return StorageError(f"{folder}: cannot be written ({error.strerror}); make room or name another folder")


def create(folder: Path, store: str) -> None:
    """Make a missing or empty folder a session."""
    if store == "memory":
        raise InputError("--store memory keeps nothing after the run; leave out --session or choose another store")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(path.name not in (DRAFT, MARKER) for path in folder.iterdir()) and not is_session(folder):
            raise InputError(f"{folder}: this folder has other files and is not a session; name a new or empty one")
        _mark(folder, store)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"{folder}: cannot be a session ({error.strerror}); name a new or empty folder") from None
    except OSError as error:
        raise _unwritten(folder, error) from None


def _marker_of(folder: Path) -> tuple[int, str]:
    """The format and the store."""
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
    if store not in STORES or version < 1:
        raise damaged
    return version, store


class SessionFolder(Storage):
    def __init__(self, folder: Path) -> None:
        self.folder, (self.format, self.store) = folder.absolute(), _marker_of(folder)
        self._reset()
        in_children(self, SessionFolder._reset)

    def _reset(self) -> None:
        self.writable = False
        self._storage: Storage | None = None
        self._opened: tuple[Path, int] | None = None  # the identity of that store
        self._calls: dict[int, Storage] = {}  # by thread, the store that it is calling
        self._changed = threading.Condition()

    @contextmanager
    def _using(self) -> Iterator[Storage]:
        with self._changed:
            if self._storage is None:
                self._opened = compacting.identity_of_store(self.folder, self.store)
                self._storage = open_storage(self.store, self._opened[0], writable=self.writable)
            storage = self._calls[threading.get_ident()] = self._storage
        try:
            yield storage
        finally:
            with self._changed:
                self._calls.pop(threading.get_ident(), None)
                self._changed.notify_all()

    def _reopen(self, writable: bool) -> None:
        with self._changed:
            storage, self._storage, self.writable = self._storage, None, writable
            if storage:
                self._calls.pop(threading.get_ident(), None)  # an interrupt may have left it
                self._changed.wait_for(lambda: storage not in self._calls.values())
                storage.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        if not os.access(self.folder, os.W_OK):
            raise InputError(f"{self.folder}: this session is read-only; copy it to a folder that you can write")
        process = os.getpid()
        with lock_writer(self.folder):
            try:
                self._reopen(writable=True)
                compacting.settle(self.folder)
                yield
            finally:
                if os.getpid() == process:
                    self._reopen(writable=False)

    def put(self, key: str, page: Bytes) -> None:
        with self._using() as storage:
            storage.put(key, page)

    def get(self, key: str) -> Bytes:
        with self._using() as storage:
            return storage.get(key)

    def size_of(self, key: str) -> int:
        with self._using() as storage:
            return storage.size_of(key)

    def compact(self) -> None:
        """For the writer, after a commit: give the room of deleted pages back to the disk, unless it is little."""
        if self.store in compacting.KEPT_IN and sum(map(self.size_of, self.keys())) < self.size_on_disk() * FULL:
            compacting.write_copy(self, self.folder, self.store)
            with self._changed:
                self._reopen(writable=True)
                compacting.change_places(self.folder)

    def delete(self, keys: Iterable[str]) -> None:
        doomed = list(keys)  # listing them may be a call of its own
        with self._using() as storage:
            storage.delete(doomed)

    def keys(self, prefix: str = "") -> Iterator[str]:
        with self._using() as storage:
            return iter(list(storage.keys(prefix)))

    def commit(self, manifest: bytes) -> None:
        """An older format's pages stay as they are, but an older vatmine must not read the new manifest."""
        if self.format < FORMAT:
            try:
                _mark(self.folder, self.store)
            except OSError as error:
                raise _unwritten(self.folder, error) from None
            self.format = FORMAT
        with self._using() as storage:
            storage.commit(manifest)

    def manifest(self) -> bytes | None:
        identity = compacting.identity_of_store(self.folder, self.store)
        if not identity[0].exists():
            return None
        if identity != self._opened:
            self.close()
        with self._using() as storage:
            return storage.manifest()

    def close(self) -> None:
        """A writer's store stays open until it has finished."""
        with self._changed:
            if not self.writable:
                self._reopen(writable=False)

    def size_on_disk(self) -> int:
        sizes = (path.stat() for path in self.folder.rglob("*") if path.is_file())
        return sum(min(size.st_size, 512 * getattr(size, "st_blocks", size.st_size)) for size in sizes)
