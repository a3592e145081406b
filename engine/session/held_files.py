"""The files whose records a session holds, so that none is added twice: under any name, or after it grew."""

import os
from typing import Any

from vatmine.errors import InputError
from vatmine.options.reading import Reading, is_url
from vatmine.readers.folders import files_in, is_part
from vatmine.readers.identity import content_of, paths_of
from vatmine.run.inputs import database_file
from vatmine.run.state import InputFacts, Json


def held_files(data: Any, reading: Reading) -> list[Json]:
    """A `part` tells the sheets of a workbook apart, and the queries on a database."""
    names = [database_file(path) if is_url(path) else path for path in paths_of(data) or () if path != "-"]
    paths = [each for name in names for each in (filter(is_part, files_in(name)) if os.path.isdir(name) else [name])]
    sizes = [(path, os.path.getsize(path)) for path in paths if os.path.isfile(path)]
    part = [reading.sheet, reading.query]
    return [
        {"path": os.path.realpath(path), "size": size, "content": content_of(path, size), "part": part}
        for path, size in sizes
        if size
    ]


def _repeats(new: Json, held: Json) -> str | None:
    if new["part"] != held["part"]:
        return None
    if (new["size"], new["content"]) == (held["size"], held["content"]):
        return "is already in the session" + ("" if new["path"] == held["path"] else f", as {held['path']}")
    has_grown = new["path"] == held["path"] and new["size"] > held["size"]
    if has_grown and content_of(new["path"], held["size"]) == held["content"]:
        return "has grown, and its first records are already in the session"
    return None


def check_are_new(files: list[Json], known: InputFacts) -> None:
    """Version 0.1 kept only the name of the first file."""
    named = {os.path.realpath(each["name"]) for each in known.files_read if "name" in each}
    held = list(known.held)
    for file in files:
        causes = [_repeats(file, each) for each in held]
        if file["path"] in named and not any(each["path"] == file["path"] for each in held):
            causes.append("is already in the session")
        for cause in filter(None, causes):
            raise InputError(f"{file['path']}: this file {cause}; give only new records")
        held.append(file)
