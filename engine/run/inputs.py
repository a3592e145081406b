"""The files that an input is read from, so that no output replaces one of them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from vatmine.errors import InputError
from vatmine.options.reading import Reading, is_path, is_url
from vatmine.readers.identity import paths_of
from vatmine.run.state import Json
from vatmine.storage.session.folder import MARKER
from vatmine.storage.session.locks import WRITER_LOCK

STANDARD_INPUT = 0


def database_file(url: str) -> str:
    """That of an address such as sqlite:///shop.db; empty for a server's."""
    return unquote(url.partition(":///")[2].partition("?")[0]).removeprefix("file:")


def _identity(file: str | int) -> list[int]:
    """The same under any name, also once the file is moved; unlike an inode's number, never that of a later file."""
    status = os.stat(file)
    return [status.st_ino, status.st_size, status.st_mtime_ns]


def files_of(data: Any, reading: Reading) -> list[Json]:
    names = [database_file(path) if is_url(path) else path for path in paths_of(data) or ()]
    names += [os.fspath(path) for path in (reading.map, reading.classes, reading.outcomes) if is_path(path)]
    files: list[Json] = []
    for name in names:
        with suppress(OSError):
            if name == "-":
                files.append({"identity": _identity(STANDARD_INPUT)})
            elif not os.path.isfile(os.path.join(name, MARKER)):
                files.append({"path": os.path.realpath(name), "identity": _identity(name)})
    return files


def _is_among(path: Path, file: Json) -> bool:
    """A session of version 0.1 knows only its input's name. An input may be a folder of files."""
    if "name" in file:
        return path.name == Path(file["name"]).name
    return file["identity"] == _identity(str(path)) or ("path" in file and path.is_relative_to(file["path"]))


def check_is_no_input(output: str | os.PathLike[str], files: Iterable[Json], session: Path | None) -> None:
    path = Path(output).resolve()
    if not path.is_file():
        return
    if any(_is_among(path, file) for file in files):
        raise InputError(f"{output}: the input was read from this file, and the output would replace it; name another")
    if session and any(path.is_relative_to(session.resolve() / part) for part in ("store", MARKER, WRITER_LOCK)):
        raise InputError(f"{output}: this file is part of the session; name another")
