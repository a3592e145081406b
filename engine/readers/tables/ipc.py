"""An Arrow file or stream as a table. It is mapped, as one batch may be all of it, and given back slice by slice.

Compressed batches are unpacked whole, so their sizes are read first, from the FlatBuffers of File.fbs and Message.fbs.
"""

import struct
from collections.abc import Iterator
from typing import Any

from vatmine.readers.files import reading_errors
from vatmine.readers.grids.grid import Table
from vatmine.readers.source import Job
from vatmine.readers.tables.arrow import data_columns, from_batches
from vatmine.readers.tables.arrow_columns import pa, validate
from vatmine.readers.tables.mapped import MappedFile

ERRORS = (pa.ArrowException, LookupError, ValueError, struct.error)
MAGIC = b"ARROW1"
DICTIONARIES, BATCHES = 2, 3  # in Footer
HEADER = 2  # in Message
DATA = 1  # in DictionaryBatch
BUFFERS, COMPRESSION = 2, 3  # in RecordBatch


def _number(data: Any, at: int, form: str) -> int:
    return int(struct.unpack_from(form, data, at)[0])


def _field(data: Any, table: int, number: int) -> int:
    """Where the table or vector in a field starts; 0 if there is none."""
    places = table - _number(data, table, "<i")
    place = 4 + 2 * number
    offset = _number(data, places + place, "<H") if place < _number(data, places, "<H") else 0
    return table + offset + _number(data, table + offset, "<I") if offset else 0


def _structs(data: Any, vector: int, form: str) -> Iterator[tuple[int, ...]]:
    size = _number(data, vector, "<I") * struct.calcsize(form) if vector else 0
    return struct.iter_unpack(form, memoryview(data)[vector + 4 : vector + 4 + size])


def _messages(whole: Any, is_stream: bool) -> Iterator[Any]:
    if is_stream:
        yield from pa.ipc.MessageReader.open_stream(whole)
        return
    end = len(whole) - len(MAGIC) - 4
    footer = whole[end - _number(whole, end, "<i") : end]
    for field in (DICTIONARIES, BATCHES):
        for start, _, _ in _structs(footer, _field(footer, _number(footer, 0, "<I"), field), "<qqq"):
            yield pa.ipc.read_message(whole[start:])


def _unpacked_size(message: Any, file: MappedFile) -> int:
    """0 unless it is compressed. Each compressed buffer starts with its size."""
    metadata, body, size = message.metadata, message.body, 0
    batch = _field(metadata, _number(metadata, 0, "<I"), HEADER)
    if message.type == "dictionary":
        batch = _field(metadata, batch, DATA)
    if _field(metadata, batch, COMPRESSION):
        for start, length in _structs(metadata, _field(metadata, batch, BUFFERS), "<qq"):
            size += max(_number(body, start, "<q"), 0) if length else 0
            file.release()
    return size


def _check_room(file: MappedFile, is_stream: bool, path: str, job: Job) -> None:
    """The dictionaries are held throughout, and a batch until the next has been read."""
    dictionaries = previous = most = 0
    for message in _messages(pa.py_buffer(file.data), is_stream):
        if message.type == "dictionary":
            dictionaries += _unpacked_size(message, file)
        elif message.type == "record batch":
            size = _unpacked_size(message, file)
            most, previous = max(most, previous + size), size
        file.release()
    job.require(dictionaries + most, f"{path}: its compressed batches", "write it uncompressed or in smaller batches")


def table(path: str, job: Job) -> Table:
    with reading_errors(path, *ERRORS):
        file = MappedFile(path)
        is_stream = file.data[: len(MAGIC)].tobytes() != MAGIC
        reader = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(pa.py_buffer(file.data))
        _check_room(file, is_stream, path, job)
        names = data_columns(reader.schema)

    def batches() -> Iterator[Any]:
        with reading_errors(path, *ERRORS):
            for batch in reader if is_stream else map(reader.get_batch, range(reader.num_record_batches)):
                batch.validate()
                yield batch.select(names)

    def check(column: Any) -> None:
        validate(column)
        file.release()

    return from_batches(path, batches(), names, job, False, check)
