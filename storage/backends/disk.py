"""What the stores on disk share: the manifest file, checked files, and the wording of failures.

The manifest is replaced by a rename, after the pages and the new file are synced. A reader therefore sees whole
commits only, and needs no lock.
"""

import errno
import os
import shutil
import threading
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vatmine.buffer.budget import MB
from vatmine.errors import DamageError, StorageError
from vatmine.storage.backends.pages import HEADER, blank, flat, header_of
from vatmine.storage.base import Storage
from vatmine.storage.durable import sync
from vatmine.storage.forks import in_children

MANIFEST = "store.manifest"
FULL = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


def write_checked(path: Path, key: str, page: memoryview) -> None:
    with path.open("wb") as file:
        file.write(header_of(key, page))
        file.write(page)


def read_checked(path: Path, key: str) -> memoryview | None:
    """The page in a file that `write_checked` wrote, or None if it was altered."""
    with path.open("rb") as file:
        page = blank(max(os.fstat(file.fileno()).st_size - HEADER.size, 0))
        header = file.read(HEADER.size)
        file.readinto(page)
    return page if header == header_of(key, page) else None


class DiskStorage(Storage):
    """A store in a folder. A subclass keeps the pages. A forked child may only read a store that it inherits."""

    def __init__(self, folder: Path, writable: bool, durable: bool) -> None:
        self.folder, self.writable, self.durable = folder.absolute(), writable, durable
        self._committing = threading.Lock()
        in_children(self, type(self)._inherit)
        if writable and not folder.is_dir():
            with self.writing():
                folder.mkdir(parents=True, exist_ok=True)
                if durable:
                    sync(self.folder.parent)

    def _inherit(self) -> None:
        self.writable = False

    @abstractmethod
    def flush(self) -> None:
        """Show every page to other readers and, if the store is durable, sync them."""

    def commit(self, manifest: bytes) -> None:
        draft = self.folder / f"{MANIFEST}.draft"
        with self.writing(), self._committing:
            self.flush()
            write_checked(draft, MANIFEST, flat(manifest))
            if self.durable:
                sync(draft)
            draft.replace(self.folder / MANIFEST)
            if self.durable:
                sync(self.folder)

    def manifest(self) -> bytes | None:
        with self.reading():
            try:
                page = read_checked(self.folder / MANIFEST, MANIFEST)
            except FileNotFoundError:
                return None
        if page is None:
            raise self.damage("the manifest fails its checksum")
        return page.tobytes()

    def damage(self, what: str) -> DamageError:
        return DamageError(f"{self.folder}: {what}; restore the folder from a copy, or mine the input again")

    @contextmanager
    def writing(self) -> Iterator[None]:
        if not self.writable:
            raise StorageError(f"{self.folder}: the store is open for reading only")
        try:
            yield
        except OSError as error:
            # LMDB reports a write that was cut short as EIO.
            full = error.errno in FULL or (error.errno == errno.EIO and shutil.disk_usage(self.folder).free < MB)
            cause, remedy = ("the disk is full", "free some space") if full else ("cannot write", "check the disk")
            raise StorageError(f"{self.folder}: {cause} ({error.strerror}); {remedy}, then run again") from error

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"{self.folder}: cannot read ({error.strerror}); check the disk and access") from error
