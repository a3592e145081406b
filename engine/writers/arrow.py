"""Arrow tables and data frames.

Arrays are made from buffers, because `pyarrow.array` would import pandas.
"""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from vatmine.errors import need
from vatmine.family.columns import Columns, Lead
from vatmine.kinds.base import Kind, Style
from vatmine.options.targets import VALUE
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import part_of
from vatmine.vat.patterns import Codes
from vatmine.vat.texts import Texts, texts_of
from vatmine.writers.leads import as_text
from vatmine.writers.text import Formatter


def _numbers(values: np.ndarray) -> Any:
    buffer = pa.py_buffer(values.copy())  # a view would keep its whole batch in memory
    is_empty = np.isnan(values) if values.dtype.kind == "f" else np.zeros(0, bool)
    validity = pa.py_buffer(np.packbits(~is_empty, bitorder="little")) if is_empty.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, buffer])


def _decimals(units: np.ndarray, places: int) -> Any:
    words = np.column_stack([units, units >> 63])
    return pa.Array.from_buffers(pa.decimal128(38, places), len(units), [None, pa.py_buffer(words)])


def _strings(texts: Texts) -> Any:
    buffers = [None, pa.py_buffer(texts.starts.astype(np.int32)), pa.py_buffer(texts.data)]
    return pa.Array.from_buffers(pa.string(), texts.number, buffers)


def _lead(lead: Lead, typed: bool) -> Any:
    if lead.is_whole or (typed and lead.values and _are_integers(lead.values)):
        return _numbers(np.array(lead.values, np.int64)[lead.rows])
    return _strings(texts_of(as_text(value).encode() for value in lead.values).take(lead.rows))


def _are_integers(values: Iterable[Any]) -> bool:
    return all(type(value) is int and abs(value) < 1 << 63 for value in values)


def _type_of(value: Any) -> Any:
    """The Arrow type of a JSON value; None if it has none, as for a list of numbers and text."""
    if isinstance(value, dict):
        fields = {name: _type_of(part) for name, part in value.items()}
        return None if any(field is None for field in fields.values()) else pa.struct(fields)
    if isinstance(value, list):
        types = set(map(_type_of, value))
        return pa.list_(types.pop()) if len(types) == 1 and None not in types else None
    return {str: pa.string(), int: pa.int64()}.get(type(value))


class Tabulator:
    """A pattern's column has the shape of its JSON form or, where Arrow has no type for that, is that JSON as text.

    Labels are text, or with `typed` integers if all of them are.
    """

    def __init__(self, columns: Columns, typed: bool) -> None:
        self.columns, self._typed, run = columns, typed, columns.run
        values = run.alphabet.values if typed else []
        integers = bool(values) and _are_integers(values)
        self._integers = np.array(values, np.int64) if integers else None
        self._flat = type(run.kind).tokens is Kind.tokens and type(run.kind).notation is Kind.notation
        if not self._flat:
            self._formatter = Formatter(run, Style.JSON, ('{"cell":', "}\n"), spelling=str if integers else None)

    def _lists(self, codes: Codes) -> Any:
        if self._integers is not None:
            labels = _numbers(self._integers[codes.words])
        else:
            alphabet, words = self.columns.run.alphabet.narrowed(codes.words)
            labels = _strings(alphabet.texts.take(words))
        return pa.ListArray.from_arrays(_numbers(codes.starts.astype(np.int32)), labels)

    def _cells(self, codes: Codes) -> Any:
        if self._flat or not codes.number:
            return self._lists(codes)
        from pyarrow import json as reader

        text = self._formatter.text(codes)
        shape = _type_of(json.loads(text[: text.index(b"\n")])["cell"])
        if shape is None:
            return _strings(texts_of(line[len('{"cell":') : -1] for line in text.split(b"\n")[:-1]))
        reading = reader.ReadOptions(use_threads=False, block_size=len(text) + 1)
        parsing = reader.ParseOptions(explicit_schema=pa.schema({"cell": shape}))
        return reader.read_json(pa.BufferReader(text), reading, parsing, pa.system_memory_pool()).column(0).chunk(0)

    def batch(self, batch: Patterns) -> Any:
        codes, rows = self.columns.codes(batch), batch.number
        cells = [self._cells(part_of(codes, i * rows, (i + 1) * rows)) for i in range(len(self.columns.cells))]
        numbers = {name: _numbers(column) for name, column in self.columns.numbers(batch).items()}
        if VALUE in numbers and self.columns.value_places:
            numbers[VALUE] = _decimals(self.columns.value_units(batch), self.columns.value_places)
        leads = (_lead(lead, self._typed) for lead in self.columns.leads(batch))
        texts = (_strings(texts_of(map(str.encode, column))) for column in self.columns.strings(batch).values())
        return pa.RecordBatch.from_arrays([*leads, *cells, *numbers.values(), *texts], names=self.columns.names)


def table_of(columns: Columns, batches: Iterable[Patterns]) -> Any:
    tabulator = Tabulator(columns, typed=True)
    return pa.Table.from_batches([tabulator.batch(batch) for batch in batches] or [tabulator.batch(columns.blank)])


def _as_lists(pattern: Any) -> Any:
    return list(map(_as_lists, pattern)) if type(pattern) is tuple else pattern


def frame_of(columns: Columns, batches: Iterable[Patterns]) -> Any:
    """A cell is a list, a list of lists, or for trees and graphs the pattern's own object."""
    pandas, run = need("pandas", "pandas"), columns.run
    labels = np.fromiter(run.alphabet.values, object, len(run.alphabet))
    cells: dict[str, list[Any]] = {name: [] for name in columns.cells}
    leads: dict[str, list[Any]] = {name: [] for name in columns.leading}
    numbers = [columns.numbers(columns.blank)]
    texts = columns.strings(columns.blank)
    for batch in batches:
        for column, lead in zip(leads.values(), columns.leads(batch), strict=True):
            column += lead.tolist()
        codes = columns.codes(batch)
        if run.kind.is_set:
            words, starts = labels[codes.words].tolist(), codes.starts.tolist()
            patterns = list(map(words.__getitem__, map(slice, starts, starts[1:])))
        else:
            patterns = [_as_lists(pattern) for pattern in columns.patterns(codes)]
        for i, column in enumerate(cells.values()):
            column += patterns[i * batch.number : (i + 1) * batch.number]
        numbers.append(columns.numbers(batch))
        for name, strings in columns.strings(batch).items():
            texts[name] += strings
    objects = {name: np.fromiter(column, object, len(column)) for name, column in cells.items()}
    return pandas.DataFrame(
        {**leads, **objects} | {name: np.concatenate([part[name] for part in numbers]) for name in numbers[0]} | texts
    )
