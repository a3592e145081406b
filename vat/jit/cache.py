"""The folder of compiled kernels. A file appears whole, by a rename, and ends with a CRC-32: damage is a miss."""

import atexit
import functools
import os
import zlib
from contextlib import suppress
from pathlib import Path


@functools.cache
def _home() -> Path:
    """VATMINE_CACHE, else the user's cache folder."""
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("VATMINE_CACHE") or Path(home, "vatmine")).absolute()


def _temporary_folder() -> Path:
    import shutil
    import tempfile

    path, owner = Path(tempfile.mkdtemp(prefix="vatmine-kernels-")), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # a forked child inherits this handler
            shutil.rmtree(path, ignore_errors=True)

    return path


@functools.cache
def folder() -> Path:
    """Where new kernels go: their home or, if that cannot be written, a folder for this process alone."""
    with suppress(OSError):
        _home().mkdir(parents=True, exist_ok=True)
        if os.access(_home(), os.W_OK):
            return _home()
    return _temporary_folder()


def store(name: str, code: bytes) -> None:
    draft = folder() / f"draft-{os.urandom(16).hex()}"  # containers that share the folder may share process ids too
    try:
        draft.write_bytes(code + zlib.crc32(code).to_bytes(4))
        draft.replace(folder() / name)
    finally:
        draft.unlink(missing_ok=True)


def fetch(name: str) -> bytes | None:
    for place in (_home, folder):
        with suppress(OSError):
            data = (place() / name).read_bytes()
            if len(data) > 4 and data[-4:] == zlib.crc32(data[:-4]).to_bytes(4):
                return data[:-4]
    return None
