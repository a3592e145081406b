"""An output file is written under another name, and takes its own only when it is complete."""

import glob
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from vatmine.errors import NoRoom, Stopped, StorageError
from vatmine.readers.identity import content_of
from vatmine.storage.durable import sync, sync_name
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.session.locks import try_lock

CACHED = 64 << 20  # bytes
DRAFT = "draft"  # the name of its state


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
        size = super().write(data)
        self._written = self.tell()
        if self._written > max(CACHED, self._advised + CACHED // 8) and sys.platform == "linux":
            self._advised = self._written
            os.posix_fadvise(self.fileno(), max(0, self._written - 8 * CACHED), 0, os.POSIX_FADV_DONTNEED)
        return size


def _draft_of(path: Path, token: int) -> Path:
    return path.with_name(f".{path.name[:100]}.vatmine-{token:08x}.part")


def _remove_drafts(path: Path) -> None:
    """Those that stopped processes left, and so no longer lock."""
    for other in path.parent.glob(glob.escape(f".{path.name[:100]}") + ".vatmine-*.part") if os.name == "posix" else ():
        with suppress(OSError), other.open("rb") as file:
            if try_lock(file):
                other.unlink()


def can_go_on(name: str, states: dict[str, Any]) -> bool:
    """Whether the draft that a checkpoint tells of, if any, is as it was then, and no other process is writing it."""
    if not (kept := states.get(DRAFT)):
        return True
    draft = _draft_of(Path(name).resolve(), kept["token"])
    with suppress(OSError), draft.open("rb") as file:
        is_free = not draft.is_symlink() and (os.name != "posix" or try_lock(file))
        return (
            is_free and draft.stat().st_size >= kept["size"] and content_of(str(draft), kept["size"]) == kept["content"]
        )
    return False


@contextmanager
def whole_file(name: str | os.PathLike[str], parts: Parts = WHOLE) -> Iterator[BinaryIO]:
    """A draft that a checkpoint tells of outlasts a stop, and is opened at its start with all that it holds."""
    in_place = is_special(Path(name))
    path = Path(name) if in_place else Path(name).resolve()
    is_told_of = False

    def state() -> dict[str, Any]:
        nonlocal is_told_of
        is_told_of = True
        with writing(name):
            file.flush()
            sync(draft)
            sync_name(draft)
        return {"token": token, "size": file.tell(), "content": content_of(str(draft), file.tell())}

    kept = parts.resumed(DRAFT, state)
    token: int = kept["token"] if kept else int.from_bytes(os.urandom(4))
    draft, stays = path if in_place else _draft_of(path, token), in_place
    with writing(name):
        if not (kept or in_place):
            _remove_drafts(path)
        file = draft.open("wb") if in_place else io.BufferedWriter(_Draft(draft, "r+" if kept else "w"))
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
    except (Stopped, KeyboardInterrupt) as stop:
        stays |= bool(kept or is_told_of) and not isinstance(stop, NoRoom)
        raise
    finally:
        with suppress(OSError):
            file.close()
        if not stays:
            draft.unlink(missing_ok=True)


def make_durable(name: str) -> None:
    """Have a finished file survive a power cut."""
    if not is_special(Path(name)):
        with writing(name):
            sync(Path(name))
            sync_name(Path(name))
