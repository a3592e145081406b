"""The room that a disk has for patterns, and what to say when they will not fit."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from vatmine.buffer.budget import MB
from vatmine.errors import NoRoom
from vatmine.run.amounts import in_bytes

RESERVE = 256 * MB  # left free for others, or a twentieth of a small disk
SMALL = 16 * MB  # less is written without a look at the disk
FEWER_PATTERNS = "ask for fewer with --only closed, --top K, --max-size N or a higher threshold"
Place = Path | int  # a folder, or an open file


def place_of(file: IO[Any], name: str) -> Place | None:
    """None for a pipe, a device or memory, which take any amount."""
    with suppress(OSError, AttributeError):
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return file.fileno() if os.name == "posix" else Path(name).resolve().parent
    return None


def free_bytes(place: Place) -> int:
    """What may still be written there. A file system that tells no size takes any amount."""
    disk = shutil.disk_usage(place)
    return max(0, disk.free - min(RESERVE, disk.total // 20)) if disk.total else sys.maxsize


def file_room(place: Place, written: int = 0) -> int:
    """The size that a file may reach."""
    room = written + free_bytes(place)
    if sys.platform == "win32":
        return room
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    return room if limit == resource.RLIM_INFINITY else min(room, limit)


def remedy(noun: str) -> str:
    return FEWER_PATTERNS if noun == "patterns" else "ask for fewer with --top K, --max-size N or a higher threshold"


def check_reserve(place: Place, name: object, written: int, noun: str = "patterns") -> None:
    """It is called for each SMALL bytes, so that many must still fit."""
    if file_room(place, written) - written < SMALL:
        raise NoRoom(f"{name}: stopped after {in_bytes(written)}, as room is running out; make more, or {remedy(noun)}")
