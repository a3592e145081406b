"""The store with a file for each page. A file is written once under a draft name and appears whole, by a rename."""

import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from vatmine.storage.backends.disk import DiskStorage, read_checked, write_checked
from vatmine.storage.backends.pages import flat
from vatmine.storage.base import Bytes
from vatmine.storage.durable import sync

_UNSAFE = re.compile(r"[^a-z0-9_/-]")  # capitals too, as some file systems ignore case
_MOST_UNSYNCED = 4096


class FlatStorage(DiskStorage):
    suffix = ".page"

    def __init__(self, folder: Path, writable: bool = True, durable: bool = True) -> None:
        super().__init__(folder, writable, durable)
        self._pages = self.folder / "pages"
        self._unsynced: list[Path] = []
        self._lock = threading.Lock()
        if writable:
            with self.writing():
                self._pages.mkdir(exist_ok=True)
                for name in self._names(".draft"):
                    (self._pages / name).unlink()
                if durable:
                    sync(self.folder)

    def write_file(self, path: Path, key: str, page: memoryview) -> None:
        write_checked(path, key, page)

    def read_file(self, path: Path, key: str) -> memoryview | None:
        """None if the file was altered."""
        return read_checked(path, key)

    def put(self, key: str, page: Bytes) -> None:
        path = self._path(key)
        draft = path.with_suffix(".draft")
        with self.writing():
            try:
                self.write_file(draft, key, flat(page))
                draft.replace(path)
            except BaseException:
                draft.unlink(missing_ok=True)
                raise
            if self.durable:
                with self._lock:
                    self._unsynced.append(path)
                if len(self._unsynced) >= _MOST_UNSYNCED:
                    self.flush()

    def get(self, key: str) -> Bytes:
        with self.reading():
            try:
                page = self.read_file(self._path(key), key)
            except FileNotFoundError:
                raise self.damage(f"page {key} is missing") from None
        if page is None:
            raise self.damage(f"page {key} fails its checksum")
        return page

    def size_of(self, key: str) -> int:
        with self.reading(), suppress(FileNotFoundError):
            return self._path(key).stat().st_size
        return 0

    def delete(self, keys: Iterable[str]) -> None:
        with self.writing():
            for key in keys:
                self._path(key).unlink(missing_ok=True)

    def keys(self, prefix: str = "") -> Iterator[str]:
        with self.reading():
            for name in self._names(self.suffix):
                key = unquote(name.removesuffix(self.suffix).replace("+", "/"))
                if key.startswith(prefix):
                    yield key

    def flush(self) -> None:
        if self.durable:
            with self._lock:
                for path in self._unsynced:
                    with suppress(FileNotFoundError):  # deleted since
                        sync(path)
                sync(self._pages)
                self._unsynced.clear()

    def close(self) -> None:
        """No file stays open between calls."""

    def _path(self, key: str) -> Path:
        name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02x}", key).replace("/", "+")
        return self._pages / f"{name}{self.suffix}"

    def _names(self, suffix: str) -> Iterator[str]:
        with suppress(FileNotFoundError), os.scandir(self._pages) as entries:
            yield from (entry.name for entry in entries if entry.name.endswith(suffix))
