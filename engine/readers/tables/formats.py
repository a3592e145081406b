"""Choose the reader of a table: by its file's extension, or by what Python gave."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from typing import Any

from vatmine.errors import InputError
from vatmine.readers.bookmark import Previewed
from vatmine.readers.files import TextFile, extension_of
from vatmine.readers.grids.grid import Table
from vatmine.readers.objects import lists, structures
from vatmine.readers.sizes import VALUE, groups_of, size_of
from vatmine.readers.source import Job, Stream
from vatmine.readers.tables import records as tables
from vatmine.readers.tables import rows
from vatmine.readers.tables.chunked import ChunkedTable
from vatmine.readers.tables.delimited import Delimited
from vatmine.readers.values import as_cell, as_text

PARQUET, IPC, WORKBOOKS = (".parquet", ".pq"), (".arrow", ".arrows", ".feather", ".ipc"), (".xlsx", ".xlsm")
JSON_LINES = (".jsonl", ".ndjson")


def _is_json(path: str, file: TextFile) -> bool:
    return extension_of(path) in JSON_LINES or (path == "-" and file.head.lstrip().startswith((b'{"', b'["', b"[[")))


def _binary_table(path: str, extension: str, job: Job) -> Table:
    if not path.lower().endswith(extension):
        raise InputError(f"{path}: {extension} files cannot be read while compressed; unpack it")
    if extension in PARQUET:
        from vatmine.readers.tables import parquet

        return parquet.table(path, job)
    if extension in IPC:
        from vatmine.readers.tables import ipc

        return ipc.table(path, job)
    from vatmine.readers.tables import workbooks

    return workbooks.table(path, job)


def table_of(path: str, file: TextFile | None, job: Job) -> Table:
    extension = extension_of(path)
    if extension == ".xls":
        raise InputError(f"{path}: the old Excel format cannot be read; save it as .xlsx or .csv")
    if extension in (*PARQUET, *IPC, *WORKBOOKS):
        return _binary_table(path, extension, job)
    file = file or TextFile(path, job.reading.encoding)
    if extension == ".arff" or job.reading.format == "arff":
        from vatmine.readers.tables.arff import ArffTable

        return ArffTable(file, job)
    if job.reading.format == "sdf":
        from vatmine.readers.tables import sdf

        return sdf.table(file, job)
    if _is_json(path, file):
        from vatmine.readers.tables.json_table import JsonTable

        return JsonTable(file, job)
    return Delimited(file, job)


def _folder_tables(folder: str, job: Job) -> Iterator[Table]:
    from vatmine.readers import folders
    from vatmine.readers.tables import parquet

    parts = folders.parts_of(folder)
    if others := sorted({*folders.files_in(folder)} - {*parts}):
        job.note(f"{folder}: files that are not Parquet, such as {others[0]}, are left out")
    for path in parts:
        yield parquet.table(path, job, folders.partition_of(path, folder))


def _tables(paths: list[str], first: TextFile | None, job: Job) -> Iterator[Table]:
    for i, path in enumerate(paths):
        if os.path.isdir(path):
            yield from _folder_tables(path, job)
        else:
            yield table_of(path, None if i else first, job)


def read_files(paths: list[str], first: TextFile | None, job: Job) -> Stream:
    """`first` is the first file, if it is open already."""
    if first is None and (extension_of(paths[0]) in JSON_LINES or paths[0] == "-"):
        first = TextFile(paths[0], job.reading.encoding)
    if first is None or not _is_json(paths[0], first):
        return tables.read(_tables(paths, first, job), job)
    from vatmine.readers.tables.json_table import first_values, json_chunks

    value = next((value for (_, value), _ in first_values(first, job)), None)
    if isinstance(value, Mapping) and (job.reading.names_columns or not lists.is_structure(value)):
        return tables.read(_tables(paths, first, job), job)
    files = chain([first], (TextFile(path, job.reading.encoding) for path in paths[1:]))
    return _read_json(Previewed(files, partial(json_chunks, job=job), job), value, job)


def _read_json(lines: Previewed[rows.Sized], first: Any, job: Job) -> Stream:
    """JSON Lines that are not objects with columns."""
    if job.reading.names_columns:
        cells = (_sequences(part, job) for part in lines.in_parts())
        return tables.read([ChunkedTable(job.name, None, _sequences(lines.head(), job), cells, job)], job)
    if lists.is_structure(first):
        records = ((record for (_, record), _ in part) for part in lines.in_parts())
        return structures.read(first, records, job, as_text)

    def grouped(part: Iterable[rows.Sized]) -> Iterator[list[Any]]:
        return groups_of(((record, size) for (_, record), size in part), job.budget.page // 2, VALUE)

    _, entry = lists.first_entry(lists.checked(grouped(lines.head()), job))
    groups = chain.from_iterable(map(grouped, lines.in_parts()))
    return lists.read_groups(entry, lists.checked(groups, job, job.parts), job, as_text)


def _sequences(numbered: Iterable[rows.Sized], job: Job) -> Iterator[rows.Sized]:
    for (number, row), size in numbered:
        if isinstance(row, str | bytes | Mapping) or not isinstance(row, Iterable):
            raise InputError(f"{job.name}, row {number}: {row!r:.40} is not a list of cells; mend it")
        cells = list(row)
        yield (number, cells), size or size_of(cells)


def read_query(address: str, job: Job) -> Stream:
    from vatmine.readers.tables.sql import query

    return tables.read([query(address, job)], job)


def read_rows(data: Iterable[Any], job: Job) -> Stream:
    """Rows from Python: dictionaries, named tuples, or lists after a header."""
    rest = enumerate(data, 1)
    head = list(islice(rest, 1))
    first = head[0][1] if head else None
    numbered = ((row, size_of(row[1]) if isinstance(row[1], Mapping) else 0) for row in chain(head, rest))
    if isinstance(first, Mapping):
        return tables.read([rows.mappings(job.name, "row", numbered, job, as_cell)], job)
    columns = list(getattr(first, "_fields", ())) or None
    return tables.read([rows.RowTable(job.name, "row", columns, _sequences(numbered, job), job, as_cell)], job)
