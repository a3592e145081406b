"""One LMDB environment, shared by all the stores of this process that name it, as LMDB allows a single open.

Transactions are short and take turns, so the map can grow between any two. The data file is never shorter than the
pages in use: a shorter one was truncated, and is refused before a read of it can raise SIGBUS.

LMDB forbids using an environment across a fork. So a fork waits until no transaction is open, and the child closes all.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import lmdb
from lmdb.verify import VerifyError, verify

from vatmine.buffer import system
from vatmine.buffer.budget import MB
from vatmine.storage.forks import at_fork

DATA = "data.mdb"
_FIRST_SIZE = 64 * MB
_LOCK_SIZE = 8192
_MOST_TOUCHED = 2 * MB
_FAULT = 64 * 1024  # what Linux maps around one touched byte
_shared: dict[tuple[int, int], "Map"] = {}
_sharing = threading.RLock()
_paused: list["Map"] = []  # for a fork


class Map:
    def __init__(self, folder: Path, writable: bool, durable: bool) -> None:
        self._file = folder.resolve() / DATA
        self._lock = threading.RLock()
        self._users = self._touched = 0
        self._open(writable, durable)

    @staticmethod
    def share(folder: Path, writable: bool, durable: bool) -> "Map":
        with _sharing:
            found = _shared.get(_identity(folder / DATA)) if (folder / DATA).exists() else None
            if found is None:
                found = _shared[_identity(folder / DATA)] = Map(folder, writable, durable)
            elif writable and (not found._writable or durable > found._durable):
                with found._lock:
                    found._env.close()
                    found._open(writable, durable)
            found._users += 1
            return found

    def leave(self) -> None:
        with _sharing, self._lock:
            self._users -= 1
            if not self._users:
                del _shared[next(key for key, value in _shared.items() if value is self)]
                self._env.close()

    def _open(self, writable: bool, durable: bool) -> None:
        # A durable store syncs each transaction's data: without that, a power cut can ruin earlier commits too.
        self._env = lmdb.open(
            str(self._file.parent),
            map_size=_FIRST_SIZE,
            readonly=not writable,
            create=False,
            sync=durable,
            metasync=False,
            mode=0o777,
            lock=_lockable(self._file.with_name("lock.mdb"), writable),
            lib_version=0,
            max_spare_txns=0,  # a child that closed a spare one would give up the parent's place among the readers
        )
        self._writable, self._durable = writable, durable
        self._page = self._env.stat()["psize"]
        try:
            self._check()
        except BaseException:
            self._env.close()
            raise
        if writable:
            self._env.reader_check()
        self._addresses = system.mappings_of(self._file)

    def _check(self) -> None:
        """LMDB trusts its tree, and a flipped bit there can crash it, so the tree is first read without the map."""
        last = self._env.info()["last_txnid"]
        if self._used() > self._file.stat().st_size:
            raise lmdb.CorruptedError(f"{DATA} is truncated")
        try:
            faults = verify(str(self._file)) if last else []  # type: ignore[no-untyped-call]
        except VerifyError as error:
            faults = [str(error)]
        faults = [fault for fault in faults if "a leak" not in fault]  # lost space harms no page
        # A tree that changed meanwhile has a live writer, which checked it on opening.
        if faults and last == self._env.info()["last_txnid"]:
            raise lmdb.CorruptedError(f"{DATA}: {faults[0]}")

    def _used(self) -> int:
        return (self._env.info()["last_pgno"] + 1) * self._page

    def _resize(self, size: int) -> None:
        self._addresses = []
        self._env.set_mapsize(size)
        self._addresses = system.mappings_of(self._file)

    def touch(self, size: int = 0) -> None:
        """Within a transaction, note a visit to an entry. Visited pages count as resident until they are released."""
        self._touched += size + _FAULT
        if self._touched >= _MOST_TOUCHED:
            self._touched = 0
            for addresses in self._addresses:
                system.release(addresses)

    @contextmanager
    def read(self) -> Iterator["lmdb.Transaction[memoryview]"]:
        with self._lock:
            while True:
                try:
                    transaction = self._env.begin(buffers=True)
                    break
                except lmdb.MapResizedError:  # by a writer in another process
                    self._resize(2 * self._used())
            with transaction:
                yield transaction

    @contextmanager
    def write(self, entries: int, size: int = 0) -> Iterator["lmdb.Transaction[memoryview]"]:
        """A transaction that changes this many entries, with values of this total size."""
        with self._lock:
            used = self._used()
            most = used + size + (4 * entries + 64) * self._page + used // 128  # the last is for the free list
            if most > self._env.info()["map_size"]:
                self._resize(2 * most // MB * MB)
            # LMDB does not write a last page that it took and freed, so the file is lengthened, sparsely, beforehand.
            if most > self._file.stat().st_size:
                os.truncate(self._file, most)
            with self._env.begin(write=True, buffers=True) as transaction:
                yield transaction

    def sync(self) -> None:
        with self._lock:
            self._env.sync(True)

    def shorten(self) -> None:
        """Cut off the unused end of the file. Windows refuses while it is mapped."""
        with self._lock, suppress(OSError):
            os.truncate(self._file, self._used())


def _before_fork() -> None:
    _sharing.acquire()
    for each in list(_shared.values()):
        each._lock.acquire()
        _paused.append(each)


def _after_fork() -> None:
    while _paused:
        _paused.pop()._lock.release()
    _sharing.release()


def _after_fork_in_child() -> None:
    for each in _shared.values():
        each._env.close()
    _shared.clear()
    _after_fork()


at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child)


def _lockable(lock: Path, needed: bool) -> bool:
    """Give the lock file real blocks: LMDB would map a sparse one, which raises SIGBUS on a full disk."""
    try:
        if not lock.exists() or lock.stat().st_size < _LOCK_SIZE:
            with lock.open("ab") as file:
                file.write(bytes(_LOCK_SIZE))
    except OSError:
        if needed:
            raise
        return False
    return needed or os.access(lock, os.W_OK)


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino
