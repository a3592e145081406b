"""Make files and folders survive a power cut."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

_UNSUPPORTED = {errno.EINVAL, errno.ENOTSUP, errno.ENOTTY}


def _sync_handle(handle: int) -> None:
    if sys.platform == "darwin":  # where fsync leaves the bytes in the drive's own cache
        import fcntl

        try:
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _UNSUPPORTED:  # as it is on network disks
                raise
    os.fsync(handle)


def sync(path: Path) -> None:
    """Make a file's bytes, or a folder's names, durable. Windows and some file systems have no way to sync a folder."""
    if sys.platform == "win32" and path.is_dir():
        return
    handle = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        _sync_handle(handle)
    except OSError as error:
        if error.errno not in _UNSUPPORTED or not path.is_dir():
            raise
    finally:
        os.close(handle)


def sync_name(path: Path) -> None:
    """Make a new name durable, unless its folder is one that may be written but not read."""
    with suppress(PermissionError):
        sync(path.resolve().parent)
