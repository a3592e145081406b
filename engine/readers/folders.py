"""A folder of Parquet files, as Spark, Hive and pandas write it: a subfolder NAME=VALUE gives its files a column."""

import os
from urllib.parse import unquote

from vatmine.errors import InputError

HIDDEN = (".", "_")  # as are markers and checksums
PARQUET = (".parquet", ".pq", ".parq")
NULL = "__HIVE_DEFAULT_PARTITION__"
LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi"}


def _fail(error: OSError) -> None:
    raise InputError(f"{error.filename}: cannot be read ({error.strerror}); check the path and its permissions")


def files_in(folder: str) -> list[str]:
    """All that are not hidden, in order of their paths."""
    found: list[str] = []
    for place, folders, files in os.walk(folder, onerror=_fail, followlinks=True):
        folders[:] = [name for name in folders if "=" in name or not name.startswith(HIDDEN)]
        found += (os.path.join(place, name) for name in files if not name.startswith(HIDDEN))
    return sorted(found)


def is_part(path: str) -> bool:
    """Hive writes its files with no extension."""
    if path.lower().endswith(PARQUET):
        return True
    if "." in os.path.basename(path) or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(4) == b"PAR1"


def parts_of(folder: str) -> list[str]:
    files = files_in(folder)
    kinds = [kind for name, kind in LOGS.items() if os.path.isdir(os.path.join(folder, name))]
    kinds += ["Iceberg" for path in files if path.endswith(".metadata.json")]
    for kind in kinds:
        raise InputError(f"{folder}: this {kind} table's files may hold deleted rows; export it as plain Parquet")
    if not (parts := list(filter(is_part, files))):
        raise InputError(f"{folder}: this folder is no session and holds no Parquet file; name the files to read")
    return parts


def partition_of(path: str, folder: str) -> dict[str, str]:
    names = os.path.relpath(path, folder).split(os.sep)[:-1]
    pairs = (map(unquote, name.split("=", 1)) for name in names if "=" in name)
    return {column: "" if value == NULL else value for column, value in pairs}
