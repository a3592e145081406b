"""The LMDB store. A page is a header entry and chunks of one size, so that freed space fits whatever comes next.

The header is written last and deleted first: a page that is listed is whole. Pages wait in memory until they fill a
transaction, since each transaction of a durable store costs a sync.
"""

import errno
import itertools
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import lmdb
import numpy as np

from vatmine.buffer.budget import MB
from vatmine.errors import StorageError
from vatmine.storage.backends.disk import MANIFEST, DiskStorage
from vatmine.storage.backends.lmdb_map import DATA, Map
from vatmine.storage.backends.pages import HEADER, blank, flat, header_of
from vatmine.storage.base import Bytes
from vatmine.storage.durable import sync

CHUNK = 128 * 1024 - 16  # with LMDB's own 16 bytes, a whole number of its pages
_BATCH = 256  # entries listed or deleted in a transaction
_ENTRY = 4096  # what an entry may add to a transaction besides its value
_UNFINISHED = b"u"  # names the last page that took several transactions, whose chunks a kill may have orphaned

Entry = tuple[bytes, Bytes]


def _head(key: str) -> bytes:
    return b"h" + key.encode()


def _chunks(key: str) -> bytes:
    return b"c" + key.encode() + b"\0"


def _entries(key: str, page: memoryview) -> list[Entry]:
    places = enumerate(range(0, len(page), CHUNK))
    chunks: list[Entry] = [(_chunks(key) + i.to_bytes(4), page[at : at + CHUNK]) for i, at in places]
    return [*chunks, (_head(key), header_of(key, page))]


class LmdbStorage(DiskStorage):
    def __init__(self, folder: Path, writable: bool = True, durable: bool = True) -> None:
        super().__init__(folder, writable, durable)
        self._transaction = 4 * MB if durable else 2 * MB
        self._gather = self._transaction if durable else CHUNK // 2
        self._waiting: dict[str, bytes] = {}
        self._waiting_size = 0
        self._lock = threading.RLock()
        self._shared: Map | None = None
        self._closed = False
        try:
            with self.writing() if writable else self.reading(), self._translated():
                if (self.folder / MANIFEST).exists() and not self._exists():
                    raise self.damage(f"{DATA} is missing or empty")
                if writable or self._exists():
                    self._recover()
        except BaseException:
            self.close()
            raise

    def _inherit(self) -> None:
        """The pages that were waiting stay readable, and the map is opened afresh."""
        super()._inherit()
        self._lock, self._shared = threading.RLock(), None

    def _exists(self) -> bool:
        return (self.folder / DATA).exists() and (self.folder / DATA).stat().st_size > 0

    @property
    def _map(self) -> Map:
        """Opened on first use, since a reader may come before the first writer."""
        if self._shared is None:
            with self._lock:
                if self._closed:
                    raise StorageError(f"{self.folder}: the store is closed")
                self._shared = self._shared or Map.share(self.folder, self.writable, self.durable)
        return self._shared

    def put(self, key: str, page: Bytes) -> None:
        view = flat(page)
        with self.writing(), self._translated(), self._lock:
            if self._waiting_size + len(view) + _ENTRY > self._gather:
                self._write_waiting({key: view})
            else:
                self._waiting[key] = view.tobytes()
                self._waiting_size += len(view) + _ENTRY

    def get(self, key: str) -> Bytes:
        if (waiting := self._waiting.get(key)) is not None:
            return memoryview(waiting)
        with self.reading(), self._translated(), self._map.read() as transaction:
            header = bytes(transaction.get(_head(key), b""))
            self._map.touch()
            if len(header) != HEADER.size:
                raise self.damage(f"page {key} is missing")
            size = HEADER.unpack(header)[0]
            last = min(max(size - 1, 0) // CHUNK, 2**32 - 1)
            if size and transaction.get(_chunks(key) + last.to_bytes(4)) is None:
                raise self.damage(f"page {key} is cut short")
            page = blank(size)
            for i, at in enumerate(range(0, size, CHUNK)):
                chunk, room = transaction.get(_chunks(key) + i.to_bytes(4), b""), page[at : at + CHUNK]
                if len(chunk) != len(room):
                    raise self.damage(f"page {key} is cut short")
                np.copyto(np.frombuffer(room, np.uint8), np.frombuffer(chunk, np.uint8))  # without the GIL
                self._map.touch(len(chunk))
        if header != header_of(key, page):
            raise self.damage(f"page {key} fails its checksum")
        return page

    def size_of(self, key: str) -> int:
        with self.reading(), self._translated(), self._map.read() as transaction:
            header = bytes(transaction.get(_head(key), b""))
            self._map.touch()
        return int(HEADER.unpack(header)[0]) if len(header) == HEADER.size else len(self._waiting.get(key, b""))

    def delete(self, keys: Iterable[str]) -> None:
        rest = iter(keys)
        with self.writing(), self._translated():
            while batch := list(itertools.islice(rest, _BATCH // 2)):
                with self._lock:
                    for key in batch:
                        if key in self._waiting:
                            self._waiting_size -= len(self._waiting.pop(key)) + _ENTRY
                    self._erase(batch)

    def keys(self, prefix: str = "") -> Iterator[str]:
        with self._lock:
            waiting = {key for key in self._waiting if key.startswith(prefix)}
        yield from waiting
        with self.reading(), self._translated():
            names = self._names(_head(prefix)) if self._shared or self._exists() else ()
            stored = (name[1:].decode(errors="replace") for name in names)
            yield from (key for key in stored if key not in waiting)

    def flush(self) -> None:
        with self._translated(), self._lock:
            self._write_waiting({})
            if self.durable:
                self._map.sync()

    def close(self) -> None:
        with self._lock:
            if self._shared:
                if self.writable:
                    self._shared.shorten()
                self._shared.leave()
            self._shared, self._closed = None, True
            self._waiting.clear()

    def _recover(self) -> None:
        with self._map.read() as transaction:
            key = bytes(transaction.get(_UNFINISHED, b"")).decode(errors="replace")
            orphaned = key and transaction.get(_head(key)) is None
        if self.writable and orphaned:
            self._erase([key])
        if self.writable and self.durable:
            sync(self.folder)

    def _write_waiting(self, more: dict[str, memoryview]) -> None:
        batch: list[Entry] = []
        size = 0
        for key, page in (self._waiting | more).items():
            for name, value in _entries(key, flat(page)):
                batch.append((name, value))
                size += len(value)
                if size >= self._transaction and len(value) == CHUNK:
                    self._write([*batch, (_UNFINISHED, key.encode())])
                    batch, size = [], 0
        if batch:
            self._write(batch)
        self._waiting, self._waiting_size = {}, 0

    def _write(self, entries: list[Entry]) -> None:
        with self._map.write(len(entries), sum(len(value) for _, value in entries)) as transaction:
            for name, value in entries:
                transaction.put(name, value)
                self._map.touch()

    def _erase(self, keys: list[str]) -> None:
        with self._map.read() as transaction:
            names = [_head(key) for key in keys if transaction.get(_head(key)) is not None]
        names += [name for key in keys for name in self._names(_chunks(key))]
        if names:
            with self._map.write(len(names)) as transaction:
                for name in names:
                    transaction.delete(name)
                    self._map.touch()

    def _names(self, prefix: bytes) -> Iterator[bytes]:
        """The entries under a prefix. No transaction is open while the caller has control."""
        start = prefix
        while True:
            batch: list[bytes] = []
            with self._map.read() as transaction:
                cursor = transaction.cursor()
                found = cursor.set_range(start)
                while found and len(batch) < _BATCH and (name := bytes(cursor.key())).startswith(prefix):
                    batch.append(name)
                    self._map.touch()
                    found = cursor.next()
                self._map.touch()
            yield from batch
            if len(batch) < _BATCH:
                return
            if batch[-1] < start:
                raise self.damage(f"the keys in {DATA} are out of order")
            start = batch[-1] + b"\0"

    @contextmanager
    def _translated(self) -> Iterator[None]:
        """LMDB's positive codes are the system's errors, with EIO for a short write. The rest are its own findings."""
        try:
            yield
        except lmdb.ReadersFullError as error:
            raise OSError(errno.EBUSY, "too many readers at once") from error
        except lmdb.Error as error:
            if getattr(error, "code", 0) > 0:
                raise OSError(error.code, os.strerror(error.code)) from error
            raise self.damage(f"LMDB cannot use the store ({error})") from error
