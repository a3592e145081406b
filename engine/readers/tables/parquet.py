"""A Parquet file as a table.

Arrow reads a given number of rows, whatever their size, and holds a page of each column meanwhile. So the pages of
each row group are looked at first, to see that they fit and how many rows may be read at once.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from vatmine.options.labels import LONGEST
from vatmine.readers.files import arrow, reading_errors
from vatmine.readers.grids.grid import Table
from vatmine.readers.sizes import HEAD_SIZE
from vatmine.readers.source import Job
from vatmine.readers.tables.arrow import ArrowTable, check_types, data_columns, head_rows
from vatmine.readers.tables.arrow_columns import pa
from vatmine.readers.tables.columns import may_be_read
from vatmine.readers.tables.mapped import MappedFile
from vatmine.readers.tables.parquet_metadata import Page, footers, pages
from vatmine.storage.threads import ahead
from vatmine.vat.bulk.parse.thrift import longest_plain

pq = arrow("pyarrow.parquet")
ERRORS = (pa.ArrowException, LookupError, ValueError)
NUMBERS = ("INT32", "INT64", "FLOAT", "DOUBLE")
BUFFER = 1 << 16
VALUE = 12  # bytes of a decoded value beside its text: an offset or a number, and its levels
LONG_LIST = 1 << 18  # bytes allowed for each list, as only their mean length is known before they are read


def _longest_in(dictionary: Page, codec: str) -> int:
    if codec == "UNCOMPRESSED":
        return longest_plain(dictionary.stored)
    try:
        text = pa.decompress(dictionary.stored, dictionary.size, "lz4_raw" if codec == "LZ4" else codec.lower())
    except OSError:  # Hadoop's LZ4, which has the same name
        return min(dictionary.size, LONGEST)
    return longest_plain(np.frombuffer(text, np.uint8))


class _ParquetFile:
    def __init__(self, path: str, job: Job) -> None:
        self._path, self._job, self._mapped = path, job, MappedFile(path)
        first = next(self._parts())
        schema, self.length = first.schema_arrow, first.metadata.num_rows
        check_types(schema, path, job)
        self.names = data_columns(schema)

    def _parts(self) -> Iterator[Any]:
        """Readers that each know some of the row groups."""
        source = pa.OSFile(self._path)
        for footer in footers(self._mapped):
            metadata = pq.read_metadata(pa.BufferReader(footer))
            self._mapped.release()
            yield pq.ParquetFile(source, metadata=metadata, pre_buffer=False, buffer_size=BUFFER)

    def _needs(self, chunk: Any, columns: int) -> tuple[int, int]:
        """The bytes that reading a column chunk holds, and the most text that one of its values decodes to."""
        size, is_text = chunk.total_uncompressed_size, chunk.physical_type == "BYTE_ARRAY"
        if size <= BUFFER and (not is_text or size * chunk.num_values <= HEAD_SIZE):
            return 2 * size, size if is_text else 0
        if chunk.physical_type in NUMBERS and 2 * size * columns <= self._job.budget.work // 4:
            return 2 * size, 0
        dictionary = largest = stored = 0
        widest = LONGEST if "DELTA_BYTE_ARRAY" in chunk.encodings else 0
        for page in pages(self._mapped, chunk):
            largest, stored = max(largest, page.size), max(stored, len(page.stored))
            if not page.is_dictionary:
                widest = max(widest, page.size // max(page.values, 1))
                continue
            dictionary = page.size
            if is_text and dictionary <= self._job.budget.work // 2:
                widest = max(widest, _longest_in(page, chunk.compression))
        return dictionary + largest + stored, widest

    def _rows_at_once(self, group: Any, leaves: list[int]) -> int:
        held = row = 0
        has_lists = False
        for chunk in map(group.column, leaves):
            holds, widest = self._needs(chunk, len(leaves))
            held += holds
            has_lists |= chunk.num_values > group.num_rows
            row += (VALUE + widest) * -(-chunk.num_values // group.num_rows)
        self._job.require(held, f"{self._path}: the pages of its columns", "write smaller pages and row groups")
        if row > self._job.longest and group.num_rows == 1:
            raise self._job.too_long(self._path)
        rows = 2 * self._job.budget.page // max(row, 1)
        return max(1, min(rows, self._job.budget.work // LONG_LIST) if has_lists else rows)

    def _batches(self, names: list[str], rows: int) -> Iterator[Any]:
        wanted = set(names)
        for part in self._parts():
            leaves = [i for i, path in enumerate(part.reader.column_paths) if path[0] in wanted]
            for number in range(part.num_row_groups):
                if (group := part.metadata.row_group(number)).num_rows:
                    step = min(rows, self._rows_at_once(group, leaves))
                    yield from part.reader.iter_batches(step, [number], leaves, use_threads=False)

    def slices(self, columns: list[int], rows: int, enough: int = 0) -> Iterator[list[Any]]:
        """Small batches are put together, until they have half the rows or `enough` bytes; by default, a page."""
        names = [self.names[i] for i in columns]
        held: list[Any] = []
        count = size = 0
        with reading_errors(self._path, *ERRORS):
            for batch in chain(self._batches(names, rows), [None]):
                if batch is not None:
                    held.append(batch)
                    count += batch.num_rows
                    size += batch.get_total_buffer_size() + 1024 * len(names)
                if held and (batch is None or 2 * count > rows or size >= (enough or self._job.budget.page)):
                    whole = pa.concat_batches(held) if len(held) > 1 else held[0]
                    held, count, size = [], 0, 0
                    yield [whole.column(name) for name in names]


def _repeated(text: str, rows: int) -> Any:
    data = text.encode(errors="replace")
    value = pa.Array.from_buffers(
        pa.string(), 1, [None, pa.py_buffer(np.array([0, len(data)], np.int32)), pa.py_buffer(data)]
    )
    return pa.DictionaryArray.from_arrays(
        pa.Array.from_buffers(pa.int8(), rows, [None, pa.py_buffer(bytes(rows))]), value
    )


class _PartitionFile(_ParquetFile):
    """With further columns, whose values are in the names of its folders."""

    def __init__(self, path: str, job: Job, partition: dict[str, str]) -> None:
        super().__init__(path, job)
        self._own = len(self.names)
        self._values = {name: value for name, value in partition.items() if name not in self.names}
        self.names += self._values

    def slices(self, columns: list[int], rows: int, enough: int = 0) -> Iterator[list[Any]]:
        own = [i for i in columns if i < self._own] or [0]
        for arrays in super().slices(own, rows, enough):
            found = dict(zip(own, arrays, strict=True))
            yield [
                found[i] if i < self._own else _repeated(self._values[self.names[i]], len(arrays[0])) for i in columns
            ]


def table(path: str, job: Job, partition: dict[str, str] | None = None) -> Table:
    """In the head, a column that will not be read is empty."""
    with reading_errors(path, *ERRORS):
        file = _PartitionFile(path, job, partition) if partition else _ParquetFile(path, job)
    used = may_be_read(file.names, job.reading)
    first = next(file.slices(used, 2 * head_rows(len(used)), HEAD_SIZE), [])
    found = dict(zip(used, first, strict=False))
    head = [found.get(i, pa.nulls(len(first[0]))) for i in range(len(file.names))] if first else []

    def slices(columns: list[int], rows: int) -> Iterator[list[Any]]:
        return ahead(file.slices(columns, rows)) if job.budget.threads > 1 else file.slices(columns, rows)

    whole = ArrowTable(path, file.names, head, slices, job, False)
    whole.length = file.length
    return whole
