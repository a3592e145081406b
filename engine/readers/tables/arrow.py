"""Streams of Arrow batches as tables: what Parquet files, Arrow files and frames from Python share."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.files import reading_errors
from vatmine.readers.grids.grid import HEAD_ROWS, NO_LOOSE, Grid, Table
from vatmine.readers.sizes import HEAD_SIZE
from vatmine.readers.source import Job
from vatmine.readers.strings import in_one_table, words
from vatmine.readers.tables.arrow_columns import decoded_size, encode, pa, pandas_type, plain_numbers
from vatmine.readers.tables.columns import may_be_read
from vatmine.readers.values import MEMBER, as_cell
from vatmine.vat.records import Records
from vatmine.vat.texts import Texts, texts_of

Slices = Callable[[list[int], int], Iterable[list[Any]]]  # some columns, as arrays or lists of about so many rows
WHOLE = re.compile(rb"^(\xff-?\d+)\.0$")
Check = Callable[[Any], None]


class ArrowTable(Table):
    """`head` holds the first rows of every column. With `typed`, numbers stay numbers.

    Each array goes through `check` before it is read.
    """

    keeps_empty = True
    length = 0  # its rows, if their number is known

    def __init__(
        self,
        name: str,
        columns: list[Any],
        head: list[Any],
        slices: Slices,
        job: Job,
        typed: bool,
        check: Check | None = None,
    ) -> None:
        self.name, self.columns = name, [str(column).strip() for column in columns]
        self.names = [as_cell(column if isinstance(column, int | float) else str(column)) for column in columns]
        self._slices, self._job, self._typed, self._check = slices, job, typed, check
        with reading_errors(name, pa.ArrowException):
            shown = self._checked(next(self._cut(head, HEAD_SIZE))) if head else []
            coded = [encode(column, typed) for column in shown]
            used = may_be_read(self.columns, job.reading) if head else []
            self._row_size = sum(decoded_size(head[i]) // max(len(head[i]), 1) for i in used)
        texts = [np.array(words(values), object)[codes].tolist() for codes, values in coded]
        self.head = [list(row) for row in zip(*texts, strict=True)]
        self.is_lists = len(coded) == 1 and coded[0][1].data[:1].tobytes() == MEMBER

    def _cut(self, columns: list[Any], enough: int) -> Iterator[list[Any]]:
        """The same rows in parts of at most about `enough` bytes, or of one row."""
        size, rows = sum(map(decoded_size, columns)), len(columns[0])
        if rows <= 1 and size > self._job.longest:
            raise self._job.too_long(self.name)
        if rows <= 1 or size <= enough:
            yield columns
            return
        step = max(1, min(rows * enough // size, (rows + 1) // 2))
        for start in range(0, rows, step):
            yield from self._cut([column[start : start + step] for column in columns], enough)

    def _checked(self, columns: list[Any]) -> list[Any]:
        if self._check:
            for column in columns:
                self._check(column)
        return columns

    def _parts(self, wanted: list[int]) -> Iterator[list[Any]]:
        budget = self._job.budget
        by_width = budget.work // (64 * max(len(wanted), 1))
        rows = min(self._job.batch_rows // 4, by_width, 2 * budget.page // max(self._row_size, 1))
        for columns in self._slices(wanted, max(rows, 1)):
            with reading_errors(self.name, pa.ArrowException):
                yield from self._cut(columns, 3 * budget.page)

    def _grid(self, part: list[Any], fixed: list[int], loose: list[int] | None, first: int) -> Grid:
        """Padding turns a column of integers into floats. Among loose columns of other types, that is undone."""
        id_slot = fixed.index(self.id_column) if self.id_column is not None else None
        ids = None if id_slot is None else plain_numbers(part[id_slot], self._typed)
        coded = [
            (np.zeros(len(column), np.int32), texts_of([])) if ids and slot == id_slot else encode(column, self._typed)
            for slot, column in enumerate(part)
        ]
        floats = [i for i in range(len(fixed), len(part)) if _is_float(part[i])]
        if self._typed and len(floats) < len(loose or ()):
            for i in floats:
                coded[i] = coded[i][0], _as_integers(coded[i][1])
        codes, values = in_one_table(coded)
        if ids and id_slot is not None:
            codes[id_slot] = coded[id_slot][0]
        cells, rest = np.stack(codes).T, NO_LOOSE
        if loose is not None:
            rest = Records(np.arange(len(cells) + 1) * len(loose), cells[:, len(fixed) :].ravel())
        lines = np.arange(first, first + len(cells))
        return Grid(cells[:, : len(fixed)], rest, values, lines, f"{self.name}, row", ids=ids)

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        done = 0
        for part in self._parts(fixed + (loose or [])):
            with reading_errors(self.name, pa.ArrowException):
                self._checked(part)
                grid = self._grid(part, fixed, loose, done + 1)
            done += len(grid.lines)
            self.share = done / self.length if self.length else None
            yield grid


def from_batches(
    name: str, batches: Iterator[Any], names: list[str], job: Job, typed: bool, check: Check | None = None
) -> Table:
    first = next((batch for batch in batches if batch.num_rows), None)
    held = [] if first is None else [first]
    for batch in held:
        check_types(batch.schema, name, job)

    def slices(columns: list[int], rows: int) -> Iterator[list[Any]]:
        for batch in chain(iter(lambda: held.pop() if held else None, None), batches):
            for start in range(0, batch.num_rows, rows):
                yield [batch.column(i).slice(start, rows) for i in columns]

    head = [column.slice(0, head_rows(len(names))) for batch in held for column in batch.columns]
    return ArrowTable(name, names, head, slices, job, typed, check)


def head_rows(width: int) -> int:
    return max(5, min(HEAD_ROWS, 100 * HEAD_ROWS // max(width, 1)))


def check_types(schema: Any, name: str, job: Job) -> None:
    for field in map(schema.field, may_be_read(schema.names, job.reading)):
        if kind := pandas_type(field):
            raise InputError(f"{name}: column {field.name!r} holds pandas {kind}; store them as text, or give --ignore")


def data_columns(schema: Any) -> list[str]:
    """Without the row numbers that pandas stores."""
    return [name for name in schema.names if not name.startswith("__index_level_")]


def _as_integers(cells: Texts) -> Texts:
    """With each whole number spelled as an integer."""
    return texts_of(WHOLE.sub(rb"\1", cell) for cell in cells.tolist())


def _is_float(column: Any) -> bool:
    return not isinstance(column, list) and bool(pa.types.is_floating(column.type))
