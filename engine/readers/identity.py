"""Which files an input names, and whether they are the ones that were read before."""

import hashlib
import json
import os
from typing import Any

from vatmine.options.reading import Reading, is_path, is_url
from vatmine.readers.files import reading_errors
from vatmine.readers.folders import files_in

SAMPLES, SAMPLE = 16, 4096


def paths_of(data: Any) -> list[str] | None:
    """None for data from Python."""
    parts = data if isinstance(data, list | tuple) else [data]
    return list(map(os.fspath, parts)) if parts and all(map(is_path, parts)) else None


def described(reading: Reading) -> dict[str, Any]:
    """The options that were given, as plain JSON, with the mapping in full."""
    if reading.map is None:
        return reading.describe(None)
    from vatmine.readers.mapping.mapfile import mapper_of

    return reading.describe(mapper_of(reading.map).describe())


def content_of(path: str, size: int) -> str:
    """A hash of samples of the file's first `size` bytes."""
    content = hashlib.sha256()
    with reading_errors(path), open(path, "rb") as file:
        for i in range(SAMPLES + 1):
            file.seek(max(0, size - SAMPLE) * i // SAMPLES)
            content.update(file.read(min(SAMPLE, size)))
    return content.hexdigest()


def _identity(path: str) -> list[Any]:
    with reading_errors(path):
        status = os.stat(path)
    return [os.path.basename(path), status.st_size, status.st_mtime_ns, status.st_ino, content_of(path, status.st_size)]


def fingerprint(data: Any, reading: Reading) -> str | None:
    paths = paths_of(data)
    beside = [given for given in (reading.classes, reading.outcomes) if given is not None]
    if paths is None or not all(map(is_path, beside)):
        return None
    paths += map(os.fspath, beside)
    within = {path: files_in(path) for path in paths if os.path.isdir(path)}
    paths = [file for path in paths for file in within.get(path, [path])]
    if any(path == "-" or is_url(path) or not os.path.isfile(path) for path in paths):
        return None
    partitions = [os.path.relpath(file, folder) for folder, files in within.items() for file in files]
    options = described(reading)
    for name in options.keys() & {"classes", "outcomes"}:  # `resume` names them from the root
        options[name] = os.path.abspath(options[name])
    facts = [options, list(map(_identity, paths)), *partitions]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
