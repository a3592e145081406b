"""An output file is written under another name, and takes its own only when it is complete."""

import glob
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from vatmine.errors import StorageError
from vatmine.storage.durable import sync, sync_name
from vatmine.storage.session.locks import try_lock

CACHED = 64 << 20  # bytes


@contextmanager
def writing(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StorageError(f"{name}: {error.strerror or error}; make room, or write somewhere else") from error


def is_special(path: Path) -> bool:
    """Whether it is a pipe or a device, which must be written in place."""
    return path.exists() and not path.is_file()


class _Draft(io.FileIO):
    """A large file goes to disk as it grows, and so reuses a few pages of the system's cache without filling it."""

    _written = _advised = 0

    def write(self, data: Any) -> int:
        self._written += (size := super().write(data))
        if self._written > max(CACHED, self._advised + CACHED // 8) and sys.platform == "linux":
            self._advised = self._written
            os.posix_fadvise(self.fileno(), max(0, self._written - 8 * CACHED), 0, os.POSIX_FADV_DONTNEED)
        return size


def _new_draft(path: Path) -> Path:
    """A name for a draft of the file. Drafts that killed processes left, and so no longer lock, are removed."""
    stem = f".{path.name[:100]}.vatmine-"
    for other in path.parent.glob(f"{glob.escape(stem)}*.part") if os.name == "posix" else ():
        with suppress(OSError), other.open("rb") as file:
            if try_lock(file):
                other.unlink()
    return path.with_name(f"{stem}{os.urandom(4).hex()}.part")


@contextmanager
def whole_file(name: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    in_place = is_special(Path(name))
    path = Path(name) if in_place else Path(name).resolve()
    with writing(name):
        draft = path if in_place else _new_draft(path)
        file = draft.open("wb") if in_place else io.BufferedWriter(_Draft(draft, "w"))
    try:
        if os.name == "posix" and not in_place:
            with suppress(OSError):
                try_lock(file)
        yield file
        with writing(name):
            file.close()
            if not in_place:
                if path.exists():
                    draft.chmod(path.stat().st_mode)
                draft.replace(path)
    finally:
        with suppress(OSError):
            file.close()
        if not in_place:
            draft.unlink(missing_ok=True)


def make_durable(name: str) -> None:
    """Have a finished file survive a power cut."""
    if not is_special(Path(name)):
        with writing(name):
            sync(Path(name))
            sync_name(Path(name))
