"""Arrow arrays as codes and cells. They are read through their buffers, as Arrow's conversions import pandas."""

from typing import Any

import numpy as np

from vatmine.options.labels import TYPED
from vatmine.readers.files import arrow
from vatmine.readers.sizes import VALUE, size_of
from vatmine.readers.strings import by_first_sight, concatenate, joined, spelled_numbers
from vatmine.readers.values import MEMBER, as_cell, as_text, number_cells
from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.jit import I32
from vatmine.vat.texts import Texts, starts_of, texts_of

pa, pc = arrow(), arrow("pyarrow.compute")
# A time as Python writes it, by its zone's own clock and with its offset, but with none of the parts that are zero.
PLAIN_TIME = {r"(Z|\+0000)$": "", r"(:.*[-+]\d\d)(\d\d)$": r"\1:\2", r"\.0+($|[-+])": r"\1", r" 00:00:00$": ""}
PANDAS_TYPES = {b"pandas.period": "periods", b"pandas.interval": "intervals"}
COUNTLESS = 1 << 20  # values that are too many for a slice, whatever they are


def _buffer(array: Any, index: int, kind: type, length: int) -> np.ndarray:
    return np.frombuffer(array.buffers()[index] or b"", kind)[array.offset : array.offset + length]


def _is_list(kind: Any) -> bool:
    return hasattr(kind, "value_field") and not pa.types.is_map(kind)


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
        values = values.cast(pa.string())
        for pattern, replacement in PLAIN_TIME.items():
            values = pc.replace_substring_regex(values, pattern, replacement, max_replacements=1)
        return _texts(values)
    if pa.types.is_large_string(kind) or pa.types.is_string(kind):
        return _texts(pc.utf8_trim_whitespace(values))
    if pa.types.is_float32(kind):  # by its shortest decimal form, so that 0.1 stays 0.1
        values = values.cast(pa.string()).cast(pa.float64())
    return texts_of(map(as_cell if typed else as_text, values.to_pylist()))


def _runs(column: Any) -> Any:
    """The run of each row of a run-end encoded array."""
    ends = column.run_ends.cast(pa.int64())
    runs = np.searchsorted(_buffer(ends, 1, np.int64, len(ends)), column.offset + np.arange(len(column)), "right")
    return pa.Array.from_buffers(pa.int64(), len(runs), [None, pa.py_buffer(runs)])


def _encode_rows(values: Any, rows: Any, typed: bool) -> tuple[I32, Texts]:
    if pa.types.is_string_view(values.type) or pa.types.is_binary_view(values.type):  # from which Arrow cannot take
        values = values.cast(pa.large_string())
    return encode(values.take(rows), typed)


def pandas_type(field: Any) -> str | None:
    """The name of a type that only pandas can read. To all others a period is a bare number."""
    kind = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
    name = getattr(kind, "extension_name", "").encode() or (field.metadata or {}).get(b"ARROW:extension:name", b"")
    return PANDAS_TYPES.get(name)


def encode(column: Any, typed: bool) -> tuple[I32, Texts]:
    """A code for each cell, and the cells that they stand for."""
    if isinstance(column, list):
        return number_cells(column, as_cell if typed else as_text)
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_dictionary(column.type):
        return _encode_rows(column.dictionary, column.indices, typed)
    if pa.types.is_run_end_encoded(column.type):
        return _encode_rows(column.values, _runs(column), typed)
    if _is_list(column.type):
        codes, members = encode(column.flatten(), typed)
        lengths = pc.list_value_length(column).cast(pa.int64())
        offsets = starts_of(np.where(_nulls(lengths), 0, _buffer(lengths, 1, np.int64, len(lengths))))
        cells = joined(codes[:, None], members, [MEMBER, b""])
        return np.arange(len(column), dtype=np.int32), Texts(cells.starts[offsets], cells.data)
    if pa.types.is_float16(column.type):
        column = column.cast(pa.float32())
    if (
        pa.types.is_nested(column.type)
        or pa.types.is_null(column.type)
        or isinstance(column.type, pa.BaseExtensionType)
    ):
        return encode(column.to_pylist(), typed)
    if any(test(column.type) for test in (pa.types.is_string_view, pa.types.is_binary_view, pa.types.is_binary)):
        column = column.cast(pa.large_string())
    numbers = plain_numbers(column, typed)
    if numbers and (limit := int(numbers.values.max(initial=0)) + 1) <= 4 * len(column):  # so they can index a table
        codes, used = by_first_sight(numbers.values, limit)
        return codes, spelled_numbers(Numbers(used, numbers.mark))
    coded = column.dictionary_encode()
    codes, values = _buffer(coded.indices, 1, np.int32, len(coded)), _spelled(coded.dictionary, typed)
    if column.null_count:
        return np.where(_nulls(column), values.number, codes), concatenate([values, texts_of([b""])])
    return codes, values


def plain_numbers(column: Any, typed: bool) -> Numbers | None:
    """A column of integers as it stands, unless one is missing, negative or too large."""
    if not isinstance(column, pa.Array) or not pa.types.is_integer(column.type) or column.null_count:
        return None
    values = _buffer(column, 1, np.dtype(str(column.type)).type, len(column))
    values = values.view(np.int64) if values.dtype == np.uint64 else values
    return Numbers(values, TYPED if typed else b"") if values.min(initial=0) >= 0 else None


def _nulls(array: Any) -> np.ndarray:
    return _buffer(array.is_null().cast(pa.uint8()), 1, np.uint8, len(array)).view(np.bool_)


def _offsets(array: Any) -> np.ndarray | None:
    """Those of strings or lists that lie one after another; None for other types."""
    kind, types = array.type, pa.types
    if types.is_string(kind) or types.is_binary(kind) or types.is_list(kind) or types.is_map(kind):
        return _buffer(array, 1, np.int32, len(array) + 1)
    if types.is_large_string(kind) or types.is_large_binary(kind) or types.is_large_list(kind):
        return _buffer(array, 1, np.int64, len(array) + 1)
    return None


def _members(lists: Any) -> Any:
    """The part of their values that a slice of lists spans, with no copy and no look at the rest."""
    if pa.types.is_fixed_size_list(lists.type):
        return lists.values.slice(lists.offset * lists.type.list_size, len(lists) * lists.type.list_size)
    offsets = _offsets(lists)
    if offsets is None:  # views
        lists.validate(full=True)
        return lists.flatten()
    if offsets[0] < 0 or offsets[-1] > len(lists.values) or (offsets[1:] < offsets[:-1]).any():
        raise pa.ArrowInvalid("the offsets of a list are out of place")
    return lists.values[int(offsets[0]) : int(offsets[-1])]


def _lengths(array: Any) -> np.ndarray | None:
    """Those of strings; None for other types."""
    if pa.types.is_string_view(array.type) or pa.types.is_binary_view(array.type):
        views = np.frombuffer(array.buffers()[1], np.int32, 4 * len(array), 16 * array.offset)
        return np.where(_nulls(array), 0, views[::4])
    offsets = None if pa.types.is_nested(array.type) else _offsets(array)
    return None if offsets is None else np.diff(offsets)


def decoded_size(column: Any) -> int:
    """About the bytes of a column as text, in which a value takes its room each time that it occurs."""
    if isinstance(column, list):
        return size_of(column)
    if isinstance(column, pa.ChunkedArray):
        return sum(map(decoded_size, column.chunks))
    kind, size = column.type, VALUE * len(column)
    if not 0 < len(column) < COUNTLESS:
        return size
    if isinstance(kind, pa.BaseExtensionType):
        return decoded_size(column.storage)
    if pa.types.is_struct(kind):
        return size + sum(decoded_size(column.field(i)) for i in range(kind.num_fields))
    if _is_list(kind) or pa.types.is_map(kind):
        return size + 2 * decoded_size(_members(column))
    if pa.types.is_run_end_encoded(kind):
        return decoded_size(pa.DictionaryArray.from_arrays(_runs(column), column.values))
    if pa.types.is_dictionary(kind):
        lengths = _lengths(column.dictionary) if len(column.dictionary) else None
        indices = column.indices.drop_null().cast(pa.int64())
        used = _buffer(indices, 1, np.int64, len(indices))
        return size if lengths is None else size + int(lengths.take(used, mode="clip").sum())
    if pa.types.is_fixed_size_binary(kind):
        return size + len(column) * int(kind.byte_width)
    lengths = _lengths(column)
    return size if lengths is None else size + int(lengths.sum())


def validate(column: Any) -> None:
    """Raise unless it is sound. Arrow's own check of a slice of lists visits the members of all the others too."""
    if len(column) and _is_list(column.type):
        validate(_members(column))
    else:
        column.validate(full=True)
