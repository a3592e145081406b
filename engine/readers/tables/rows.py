"""Carriers that give their rows as Python values: JSON Lines and lists, and the base of workbooks and queries."""

import json
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import TYPED
from vatmine.readers.files import TextFile
from vatmine.readers.source import Job
from vatmine.readers.strings import in_one_table
from vatmine.readers.tables.columns import listing
from vatmine.readers.tables.grids import HEAD_ROWS, NO_LOOSE, Grid, Table
from vatmine.readers.values import MEMBER, Speller, as_text, flatten, number_cells
from vatmine.vat.bulk.parse.delimited import FAULTS, TOO_MANY
from vatmine.vat.bulk.texts import starts_of
from vatmine.vat.records import Records

Numbered = tuple[int, Sequence[Any]]


def head_text(cell: bytes) -> str:
    return cell.removeprefix(TYPED).decode(errors="replace")


class RowTable(Table):
    """Rows come with their numbers, and may lack empty cells at the end. Without `columns`, the table is raw."""

    def __init__(
        self,
        name: str,
        unit: str,
        columns: list[str] | None,
        rows: Iterable[Numbered],
        job: Job,
        speller: Speller = as_text,
    ) -> None:
        self._place, self._job, self.raw = f"{name}, {unit}", job, columns is None
        self._rows, self._speller = iter(rows), speller
        self._first: list[Numbered] = []
        cells = 0
        while len(self._first) < HEAD_ROWS and cells < 400 * HEAD_ROWS and (row := next(self._rows, None)):
            self._first.append(row)
            cells += len(row[1])
        head = list(map(self._spelled, self._first))
        self.is_lists = len(columns or ()) == 1 and any(row[0].startswith(MEMBER) for row in head if row)
        super().__init__(name, columns or [], [list(map(head_text, row)) for row in head])

    def _spelled(self, row: Numbered) -> list[bytes]:
        try:
            return list(map(self._speller, row[1]))
        except UnicodeError:
            raise InputError(f"{self._place} {row[0]}: a cell is not valid text; mend it or leave it out") from None

    def skip(self, rows: int) -> None:
        del self._first[:rows]
        super().skip(rows)

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        rows = chain(self._first, self._rows)
        while group := list(islice(rows, max(1, self._job.batch_rows // (8 * max(len(self.columns), 8))))):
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


def mappings(name: str, unit: str, rows: Iterable[tuple[int, Any]], job: Job, speller: Speller) -> Table:
    """A table of dictionaries, whose columns are the keys of the first rows."""
    rows = iter(rows)
    first = list(islice(rows, HEAD_ROWS))
    keys = dict.fromkeys(key for _, row in first if isinstance(row, Mapping) for key in row)
    takes_all = not (job.reading.item or job.reading.source)

    def cells() -> Iterator[Numbered]:
        for number, row in chain(first, rows):
            if type(row) is not dict and not isinstance(row, Mapping):
                raise InputError(f"{name}, {unit} {number}: this is not an object like those before; mend it")
            if takes_all and not row.keys() <= keys.keys():
                late = listing(map(str, row.keys() - keys.keys()))
                raise InputError(
                    f"{name}, {unit} {number}: the key {late} is new; put it in one of the first {HEAD_ROWS} rows"
                )
            yield number, tuple(map(row.get, keys))

    return RowTable(name, unit, list(map(str, keys)), cells(), job, speller)


def json_lines(file: TextFile, job: Job) -> Iterator[tuple[int, Any]]:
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
        yield number, value
