"""Who owns a folder: the one writer of a session, and the run behind a temporary folder.

Both hold a lock of the operating system on a file that names them, so a kill releases it. A forked child would
share that lock for as long as it kept the file open, so it closes the file at once, and it removes no parent's folder.
"""

import io
import os
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from vatmine.buffer import system
from vatmine.errors import InputError
from vatmine.storage.forks import in_children

WRITER_LOCK = "writer.lock"
_OWNER_LOCK = "vatmine-temp.lock"
TRIES = 5
_PREFIX = "vatmine-temp-"


def try_lock(file: BinaryIO, shared: bool = False) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(1 << 20)  # locked bytes cannot be read, so lock one beyond the holder's name
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _holder(lock: Path) -> str:
    return lock.read_text("utf-8", "replace").partition("\n")[0].strip()


def _lock_soon(file: BinaryIO) -> bool:
    """One who asks what the writer is doing holds the lock for a moment."""
    for _ in range(TRIES):
        if try_lock(file):
            return True
        time.sleep(0.01)
    return False


def announce(folder: Path, work: str) -> None:
    """For the writer. Only `work_of_writer` depends on it, so a failure stops nothing."""
    with suppress(OSError), (folder / WRITER_LOCK).open("a") as file:
        file.write(f"{work}\n")


def work_of_writer(folder: Path) -> str | None:
    """The last line that it wrote; None if there is no writer."""
    with suppress(OSError), (folder / WRITER_LOCK).open("rb") as file:
        if not try_lock(file, shared=True):
            file.seek(0)
            return file.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
        _unlock(file)
    return None


@contextmanager
def _refusing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder}: cannot write here ({error.strerror}); choose another folder") from error


def _unlock(file: BinaryIO) -> None:
    """Closing would do, but for a child that was forked a moment ago and has yet to close its copy."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(file, fcntl.LOCK_UN)


@contextmanager
def _hold(lock: Path) -> Iterator[None]:
    with _refusing(lock.parent):
        file = io.FileIO(lock, "a")
    in_children(file, io.FileIO.close)
    process = os.getpid()
    with file:
        with _refusing(lock.parent):
            if not _lock_soon(file):
                holder = _holder(lock) or "another process"
                raise InputError(f"{lock.parent} is being written by {holder}; wait for it to end, or stop it")
            file.truncate(0)
            file.write(f"process {process} on {platform.node()}\n".encode())
        try:
            yield
        finally:
            if os.getpid() == process:
                _unlock(file)


@contextmanager
def lock_writer(folder: Path) -> Iterator[None]:
    """Be the only writer of a folder, which is made if need be. The file `writer.lock` stays in it."""
    with _refusing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    with _hold(folder / WRITER_LOCK):
        yield


def disk_folder() -> Path:
    usual = Path(tempfile.gettempdir())
    choices = (usual, Path("/var/tmp"), Path(os.path.expanduser("~/.cache")), Path())
    return next((path for path in choices if os.access(path, os.W_OK) and not system.in_memory(path)), usual)


def _abandoned(folder: Path) -> bool:
    """An owner signs only once it holds the lock. Locks may not reach across hosts, so only ours are judged."""
    if folder.is_symlink() or (sys.platform != "win32" and folder.stat().st_uid != os.getuid()):
        return False
    if not _holder(folder / _OWNER_LOCK).endswith(f" on {platform.node()}"):
        return False
    with (folder / _OWNER_LOCK).open("r+b") as file:
        return try_lock(file)


def _remove(folder: Path) -> None:
    """The lock file goes last, so that the next run finishes a removal that was cut short."""
    with suppress(OSError):
        shutil.rmtree(folder / "work", ignore_errors=True)
        if not (folder / "work").exists():
            (folder / _OWNER_LOCK).unlink(missing_ok=True)
            folder.rmdir()


@contextmanager
def temp_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty private folder, on real disk unless `parent` is given. Those that killed runs left are removed."""
    parent = (parent or disk_folder()).absolute()
    with _refusing(parent):
        parent.mkdir(parents=True, exist_ok=True)
        for other in parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if _abandoned(other):
                    _remove(other)
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    process = os.getpid()
    try:
        with _hold(folder / _OWNER_LOCK):
            with _refusing(parent):
                (folder / "work").mkdir(0o700)
            yield folder / "work"
    finally:
        if os.getpid() == process:
            _remove(folder)
