"""Tables that give their rows as Python values: JSON Lines and lists, and the base of workbooks and queries."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import TYPED
from vatmine.readers.files import TextFile
from vatmine.readers.grids.grid import HEAD_ROWS, NO_LOOSE, Grid, Table
from vatmine.readers.sizes import HEAD_SIZE, VALUE, groups_of, size_of
from vatmine.readers.source import Job
from vatmine.readers.strings import in_one_table
from vatmine.readers.tables.columns import listing
from vatmine.readers.values import MEMBER, Speller, as_text, flatten, number_cells
from vatmine.vat.bulk.parse.delimited import FAULTS, TOO_MANY
from vatmine.vat.records import Records
from vatmine.vat.texts import starts_of

Numbered = tuple[int, Any]  # a row or a line, after its number
Sized = tuple[Numbered, int]  # and about its bytes as text
ROW = 32  # what a row counts for beside its text


def sized(rows: Iterable[Numbered]) -> Iterator[Sized]:
    return ((row, size_of(row[1])) for row in rows)


def _head(rows: Iterator[Sized]) -> deque[Sized]:
    """Take the first rows."""
    head: deque[Sized] = deque()
    size = 0
    while len(head) < HEAD_ROWS and size < HEAD_SIZE and (row := next(rows, None)):
        head.append(row)
        size += row[1]
    return head


def _drained(head: deque[Sized], rest: Iterator[Sized]) -> Iterator[Sized]:
    while head:
        yield head.popleft()
    yield from rest


def head_text(cell: bytes) -> str:
    return cell.removeprefix(TYPED).decode(errors="replace")


class RowTable(Table):
    """Rows come with their numbers, and may lack empty cells at the end. Without `columns`, the table is raw."""

    def __init__(
        self,
        name: str,
        unit: str,
        columns: list[str] | None,
        rows: Iterable[Sized],
        job: Job,
        speller: Speller = as_text,
    ) -> None:
        self._place, self._job, self.raw = f"{name}, {unit}", job, columns is None
        self._rows, self._speller = iter(rows), speller
        self._first = _head(self._rows)
        head = [self._spelled(row) for row, _ in self._first]
        self.is_lists = len(columns or ()) == 1 and any(row[0].startswith(MEMBER) for row in head if row)
        super().__init__(name, columns or [], [list(map(head_text, row)) for row in head])

    def _spelled(self, row: Numbered) -> list[bytes]:
        try:
            return list(map(self._speller, row[1]))
        except UnicodeError:
            raise InputError(f"{self._place} {row[0]}: a cell is not valid text; mend it or leave it out") from None

    def skip(self, rows: int) -> None:
        for _ in range(rows):
            self._first.popleft()
        super().skip(rows)

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        least = ROW + VALUE * len(self.columns)  # as short rows are padded
        for group in groups_of(_drained(self._first, self._rows), self._job.budget.page // 2, least):
            try:
                grid = self._grid(group, fixed, loose)
            except (UnicodeError, InputError):
                deque(map(self._spelled, group), 0)  # to name the row
                raise
            if not self.is_lists:
                filled = self._filled(group, grid)
                grid = grid._replace(empty_rows=int((~filled).sum())) if self.keeps_empty else grid.take(filled)
            if len(grid.lines):
                yield grid

    def _grid(self, group: list[Numbered], fixed: list[int], loose: list[int] | None) -> Grid:
        width, rows = len(self.columns), list(map(itemgetter(1), group))
        if set(map(len, rows)) != {width}:
            rows = [[*row, *[None] * (width - len(row))] for row in rows]
            for number, row in group if loose is None else ():
                if any(map(self._speller, row[width:])):
                    raise InputError(f"{self._place} {number}: {FAULTS[TOO_MANY].partition(';')[0]}; name them all")
        rest = [] if loose is None else [[*map(row.__getitem__, loose), *row[width:]] for row in rows]
        parts = [*(list(map(itemgetter(i), rows)) for i in fixed), flatten(rest)]
        (*columns, others), values = in_one_table([number_cells(part, self._speller) for part in parts])
        cells = np.column_stack(columns) if fixed else np.zeros((len(rows), 0), np.int32)
        spread = NO_LOOSE if loose is None else Records(starts_of(map(len, rest)), others)
        lines = np.fromiter(map(itemgetter(0), group), np.int64, len(group))
        return Grid(cells, spread, values, lines, self._place)

    def _filled(self, group: list[Numbered], grid: Grid) -> np.ndarray:
        """Which rows have a value, be it in a column that is not read."""
        present = np.diff(grid.values.starts) > 0
        filled = np.asarray(present[grid.cells].any(axis=1))
        if grid.loose.number:
            filled |= np.diff(starts_of(present[grid.loose.labels].astype(np.int64))[grid.loose.starts]) > 0
        for i in np.flatnonzero(~filled).tolist():
            filled[i] = any(self._spelled(group[i]))
        return filled


def mappings(name: str, unit: str, rows: Iterable[Sized], job: Job, speller: Speller) -> Table:
    """A table of dictionaries, whose columns are the keys of the first rows."""
    rows = iter(rows)
    first = _head(rows)
    seen = len(first)
    keys = dict.fromkeys(key for (_, row), _ in first if isinstance(row, Mapping) for key in row)
    width = VALUE * len(keys)
    takes_all = not (job.reading.item or job.reading.source)

    def cells() -> Iterator[Sized]:
        for (number, row), size in _drained(first, rows):
            if type(row) is not dict and not isinstance(row, Mapping):
                raise InputError(f"{name}, {unit} {number}: this is not an object like those before; mend it")
            if takes_all and not row.keys() <= keys.keys():
                late = listing(map(str, row.keys() - keys.keys()))
                raise InputError(
                    f"{name}, {unit} {number}: the key {late} is new; put it in one of the first {seen} rows"
                )
            yield (number, tuple(map(row.get, keys))), size + width

    return RowTable(name, unit, list(map(str, keys)), cells(), job, speller)


def json_lines(file: TextFile, job: Job) -> Iterator[Sized]:
    decode = json.JSONDecoder().raw_decode  # `loads` spends as long on the blanks around a value, and there are none
    for number, line in file.lines(job.longest // 8):
        try:
            value, end = decode(line)
            if end < len(line):
                raise json.JSONDecodeError("Extra data", line, end)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too deep or too long")
            raise InputError(
                f"{file.name}, line {number}: this is not JSON ({cause}); write one value a line"
            ) from None
        yield (number, value), len(line)
