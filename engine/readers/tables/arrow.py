"""Streams of Arrow batches as tables: Parquet and Arrow files, and frames from Python.

Arrays are read through their buffers, as Arrow's own conversions to NumPy import pandas.
"""

import mmap
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from vatmine.options.labels import TYPED
from vatmine.readers.files import arrow, reading_errors
from vatmine.readers.source import Job
from vatmine.readers.strings import concatenate, in_one_table, joined, words
from vatmine.readers.tables.grids import HEAD_ROWS, NO_LOOSE, Grid, Table
from vatmine.readers.values import MEMBER, as_cell, as_text, number_cells
from vatmine.vat.bulk.texts import Texts, starts_of, texts_of
from vatmine.vat.jit import I32
from vatmine.vat.records import Records

pa, pc = arrow(), arrow("pyarrow.compute")
Slices = Callable[[list[int], int], Iterable[list[Any]]]  # some columns, as arrays or lists of at most so many rows


def _buffer(array: Any, index: int, kind: type, length: int) -> np.ndarray:
    return np.frombuffer(array.buffers()[index] or b"", kind)[array.offset : array.offset + length]


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_nested(kind)) and hasattr(kind, "value_type") and not pa.types.is_map(kind)


def _texts(strings: Any) -> Texts:
    strings = strings.cast(pa.large_string())
    starts = _buffer(strings, 1, np.int64, len(strings) + 1)
    return concatenate([Texts(starts, np.frombuffer(strings.buffers()[2] or b"", np.uint8))])


def _spelled(values: Any, typed: bool) -> Texts:
    """Distinct values, none of them null."""
    kind = values.type
    if not len(values):
        return texts_of([])
    if pa.types.is_integer(kind):
        return joined(np.arange(len(values))[:, None], _texts(values), [TYPED if typed else b"", b""])
    if pa.types.is_temporal(kind) and not pa.types.is_duration(kind):
        plain = values.cast(pa.timestamp(kind.unit)) if pa.types.is_timestamp(kind) else values
        return _texts(
            pc.replace_substring_regex(plain.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "", max_replacements=1)
        )
    if pa.types.is_large_string(kind) or pa.types.is_string(kind):
        return _texts(pc.utf8_trim_whitespace(values))
    if pa.types.is_float32(kind):  # by its shortest decimal form, so that 0.1 stays 0.1
        values = values.cast(pa.string()).cast(pa.float64())
    return texts_of(map(as_cell if typed else as_text, values.to_pylist()))


def encode(column: Any, typed: bool) -> tuple[I32, Texts]:
    """A code for each cell, and the cells that they stand for."""
    if isinstance(column, list):
        return number_cells(column, as_cell if typed else as_text)
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if _is_list(column.type):
        codes, members = encode(column.flatten(), typed)
        lengths = pc.list_value_length(column).cast(pa.int64())
        offsets = starts_of(np.where(_nulls(lengths), 0, _buffer(lengths, 1, np.int64, len(lengths))))
        cells = joined(codes[:, None], members, [MEMBER, b""])
        return np.arange(len(column), dtype=np.int32), Texts(cells.starts[offsets], cells.data)
    if (
        pa.types.is_nested(column.type)
        or pa.types.is_null(column.type)
        or isinstance(column.type, pa.BaseExtensionType)
    ):
        return encode(column.to_pylist(), typed)
    if any(test(column.type) for test in (pa.types.is_string_view, pa.types.is_binary_view, pa.types.is_binary)):
        column = column.cast(pa.large_string())
    coded = column.dictionary_encode()
    codes, values = _buffer(coded.indices, 1, np.int32, len(coded)), _spelled(coded.dictionary, typed)
    if column.null_count:
        return np.where(_nulls(column), values.number, codes), concatenate([values, texts_of([b""])])
    return codes, values


def _nulls(array: Any) -> np.ndarray:
    return _buffer(array.is_null().cast(pa.uint8()), 1, np.uint8, len(array)).view(np.bool_)


class ArrowTable(Table):
    """`head` holds the first rows of every column. With `typed`, numbers stay numbers."""

    keeps_empty = True

    def __init__(self, name: str, columns: list[Any], head: list[Any], slices: Slices, job: Job, typed: bool) -> None:
        self.name, self.columns = name, [str(column).strip() for column in columns]
        self.names = [as_cell(column if isinstance(column, int | float) else str(column)) for column in columns]
        self._slices, self._job, self._typed = slices, job, typed
        with reading_errors(name, pa.ArrowException):
            coded = [encode(column, typed) for column in head]
        texts = [np.array(words(values), object)[codes].tolist() for codes, values in coded]
        self.head = [list(row) for row in zip(*texts, strict=True)]
        self.is_lists = len(coded) == 1 and coded[0][1].data[:1].tobytes() == MEMBER
        self._widest = max((len(values.data) // max(len(codes), 1) for codes, values in coded), default=0)

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        wanted, budget, first = fixed + (loose or []), self._job.budget, 1
        rows = max(
            1,
            min(
                self._job.batch_rows // 4,
                budget.work // (64 * max(len(wanted), 1)),
                budget.page // (self._widest + 1),
            ),
        )
        for columns in self._slices(wanted, rows):
            with reading_errors(self.name, pa.ArrowException):
                codes, values = in_one_table([encode(column, self._typed) for column in columns])
            cells = np.column_stack(codes)
            rest = NO_LOOSE
            if loose is not None:
                rest = Records(np.arange(len(cells) + 1) * len(loose), cells[:, len(fixed) :].ravel())
            grid = Grid(cells[:, : len(fixed)], rest, values, first + np.arange(len(cells)), f"{self.name}, row")
            first += len(cells)
            yield grid


def from_batches(
    name: str,
    batches: Iterator[Any],
    names: list[str],
    job: Job,
    typed: bool,
    checked: Callable[[Any], Any] = lambda column: column,
) -> Table:
    """Each slice of a batch goes through `checked` before it is read."""
    first = next((batch for batch in batches if batch.num_rows), None)
    held = [] if first is None else [first]

    def slices(columns: list[int], rows: int) -> Iterator[list[Any]]:
        for batch in chain(iter(lambda: held.pop() if held else None, None), batches):
            for start in range(0, batch.num_rows, rows):
                yield [checked(batch.column(i).slice(start, rows)) for i in columns]

    head = [checked(column.slice(0, head_rows(len(names)))) for batch in held for column in batch.columns]
    return ArrowTable(name, names, head, slices, job, typed)


def head_rows(width: int) -> int:
    return max(5, min(HEAD_ROWS, 100 * HEAD_ROWS // max(width, 1)))


def _data_columns(schema: Any) -> list[str]:
    """Without the row numbers that pandas stores."""
    return [name for name in schema.names if not name.startswith("__index_level_")]


def parquet(path: str, job: Job) -> Table:
    with reading_errors(path, pa.ArrowException):
        file = arrow("pyarrow.parquet").ParquetFile(pa.OSFile(path), pre_buffer=False, buffer_size=1 << 16)
    names = _data_columns(file.schema_arrow)

    def slices(columns: list[int], rows: int) -> Iterator[list[Any]]:
        with reading_errors(path, pa.ArrowException, KeyError):
            for batch in file.iter_batches(rows, columns=list({names[i]: None for i in columns}), use_threads=False):
                yield [batch.column(names[i]) for i in columns]

    return ArrowTable(path, names, next(slices(list(range(len(names))), head_rows(len(names))), []), slices, job, False)


def ipc(path: str, job: Job) -> Table:
    """The file is mapped, as one batch may be all of it. What has been read is given back slice by slice."""
    with reading_errors(path, pa.ArrowException, ValueError), open(path, "rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        is_stream = mapped[:6] != b"ARROW1"
        reader = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(pa.py_buffer(mapped))
    names = _data_columns(reader.schema)

    def batches() -> Iterator[Any]:
        with reading_errors(path, pa.ArrowException, KeyError):
            for batch in reader if is_stream else map(reader.get_batch, range(reader.num_record_batches)):
                batch.validate()
                yield batch.select(names)

    def checked(column: Any) -> Any:
        if hasattr(mmap, "MADV_DONTNEED"):
            mapped.madvise(mmap.MADV_DONTNEED)
        with reading_errors(path, pa.ArrowException):
            column.validate(full=True)
        return column

    return from_batches(path, batches(), names, job, False, checked)
