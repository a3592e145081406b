"""Tables that give their rows as Python values: lists, and the base of JSON Lines, workbooks and queries."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import TYPED
from vatmine.readers.grids.grid import HEAD_ROWS, NO_LOOSE, Grid, Table
from vatmine.readers.sizes import HEAD_SIZE, VALUE, groups_of, size_of
from vatmine.readers.source import Job
from vatmine.readers.strings import in_one_table
from vatmine.readers.tables.columns import listing
from vatmine.readers.values import MEMBER, Speller, as_text, flatten, number_cells, number_values
from vatmine.vat.bulk.parse.delimited import FAULTS, TOO_MANY
from vatmine.vat.jit import I32
from vatmine.vat.records import Records
from vatmine.vat.texts import Texts, starts_of

Numbered = tuple[int, Any]  # a row or a line, after its number
Sized = tuple[Numbered, int]  # and about its bytes as text
ROW = 32  # what a row counts for beside its text


def sized(rows: Iterable[Numbered]) -> Iterator[Sized]:
    return ((row, size_of(row[1])) for row in rows)


def head_of(rows: Iterator[Sized]) -> deque[Sized]:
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
        self._first = head_of(self._rows)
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
        return self.grids_of(_drained(self._first, self._rows), fixed, loose)

    def grids_of(self, rows: Iterable[Sized], fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        least = ROW + VALUE * len(self.columns)  # as short rows are padded
        return self._grids(groups_of(rows, self._job.budget.page // 2, least), fixed, loose)

    def _grids(self, groups: Iterable[list[Numbered]], fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        for group in groups:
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
        (*columns, others), values = in_one_table(list(map(self._numbered, parts)))
        cells = np.column_stack(columns) if fixed else np.zeros((len(rows), 0), np.int32)
        spread = NO_LOOSE if loose is None else Records(starts_of(map(len, rest)), others)
        lines = np.fromiter(map(itemgetter(0), group), np.int64, len(group))
        return Grid(cells, spread, values, lines, self._place)

    def _numbered(self, cells: list[Any]) -> tuple[I32, Texts]:
        if self._speller is as_text and set(map(type, cells)) == {int}:
            return number_values(cells, b"%d".__mod__)
        return number_cells(cells, self._speller)

    def _filled(self, group: list[Numbered], grid: Grid) -> np.ndarray:
        """Which rows have a value, be it in a column that is not read."""
        present = np.diff(grid.values.starts) > 0
        filled = np.asarray(present[grid.cells].any(axis=1))
        if grid.loose.number:
            filled |= np.diff(starts_of(present[grid.loose.labels].astype(np.int64))[grid.loose.starts]) > 0
        for i in np.flatnonzero(~filled).tolist():
            filled[i] = any(self._spelled(group[i]))
        return filled


class Keys:
    """The columns of a table of dictionaries, which are the keys of its first rows."""

    def __init__(self, head: deque[Sized], place: str, job: Job) -> None:
        self._keys = dict.fromkeys(key for (_, row), _ in head if isinstance(row, Mapping) for key in row)
        self._seen, self._place = len(head), place
        self.columns = list(map(str, self._keys))
        self.are_all_read = not (job.reading.item or job.reading.source)

    def rows(self, dictionaries: Iterable[Sized]) -> Iterator[Sized]:
        keys, width = self._keys, VALUE * len(self._keys)
        for (number, row), size in dictionaries:
            if type(row) is not dict and not isinstance(row, Mapping):
                raise InputError(f"{self._place} {number}: this is not an object like those before; mend it")
            if self.are_all_read and not row.keys() <= keys.keys():
                late = listing(map(str, row.keys() - keys.keys()))
                raise InputError(
                    f"{self._place} {number}: the key {late} is new; put it in one of the first {self._seen} rows"
                )
            yield (number, tuple(map(row.get, keys))), size + width


def mappings(name: str, unit: str, rows: Iterable[Sized], job: Job, speller: Speller) -> Table:
    rows = iter(rows)
    first = head_of(rows)
    keys = Keys(first, f"{name}, {unit}", job)
    return RowTable(name, unit, keys.columns, keys.rows(_drained(first, rows)), job, speller)
