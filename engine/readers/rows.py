"""Carriers that give their rows as Python values: JSON Lines and lists, and the base of workbooks and queries."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.labels import TYPED
from vatmine.readers.columns import listing
from vatmine.readers.files import TextFile
from vatmine.readers.grids import HEAD_ROWS, NO_LOOSE, Grid, Table
from vatmine.readers.source import Job
from vatmine.readers.values import MEMBER, Speller, as_text, flatten, number_values
from vatmine.vat.parse.delimited import FAULTS, TOO_MANY
from vatmine.vat.records import Records
from vatmine.vat.texts import starts_of

Numbered = tuple[int, Sequence[Any]]


def head_text(cell: bytes) -> str:
    return cell.removeprefix(TYPED).decode(errors="replace")


class RowTable(Table):
    """Rows come with their numbers, and may lack empty cells at the end. Without `columns`, the table is raw."""

    keeps_empty = False  # whether a row with no value at all is a record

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
        self._rows = self._spelled(rows, speller)
        self._first: list[tuple[int, list[bytes]]] = []
        cells = 0
        while len(self._first) < HEAD_ROWS and cells < 400 * HEAD_ROWS and (row := next(self._rows, None)):
            self._first.append(row)
            cells += len(row[1])
        self.is_lists = len(columns or ()) == 1 and any(row[0].startswith(MEMBER) for _, row in self._first if row)
        super().__init__(name, columns or [], [list(map(head_text, row)) for _, row in self._first])

    def _spelled(self, rows: Iterable[Numbered], speller: Speller) -> Iterator[tuple[int, list[bytes]]]:
        for number, row in rows:
            try:
                yield number, list(map(speller, row))
            except UnicodeError:
                raise InputError(f"{self._place} {number}: a cell is not valid text; mend it or leave it out") from None

    def skip(self, rows: int) -> None:
        del self._first[:rows]
        super().skip(rows)

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        rows, width = (
            (row for row in chain(self._first, self._rows) if any(row[1]) or self.keeps_empty or self.is_lists),
            len(self.columns),
        )
        while group := list(islice(rows, max(1, self._job.batch_rows // (8 * max(width, 8))))):
            for number, row in group:
                row += [b""] * (width - len(row))
                if loose is None and any(row[width:]):
                    raise InputError(f"{self._place} {number}: {FAULTS[TOO_MANY].partition(';')[0]}; name them all")
            cells = [row[i] for _, row in group for i in fixed]
            rest = [] if loose is None else [[row[i] for i in loose] + row[width:] for _, row in group]
            codes, values = number_values(cells + flatten(rest), bytes)
            spread = NO_LOOSE if loose is None else Records(starts_of(map(len, rest)), codes[len(cells) :])
            lines = np.array([number for number, _ in group])
            yield Grid(codes[: len(cells)].reshape(len(group), len(fixed)), spread, values, lines, self._place)


def mappings(name: str, unit: str, rows: Iterable[tuple[int, Any]], job: Job, speller: Speller) -> Table:
    """A table of dictionaries, whose columns are the keys of the first rows."""
    rows = iter(rows)
    first = list(islice(rows, HEAD_ROWS))
    keys = dict.fromkeys(key for _, row in first if isinstance(row, Mapping) for key in row)
    takes_all = not (job.reading.item or job.reading.source)

    def cells() -> Iterator[Numbered]:
        for number, row in chain(first, rows):
            if not isinstance(row, Mapping):
                raise InputError(f"{name}, {unit} {number}: this is not an object like those before; mend it")
            if takes_all and not row.keys() <= keys.keys():
                late = listing(map(str, row.keys() - keys.keys()))
                raise InputError(
                    f"{name}, {unit} {number}: the key {late} is new; put it in one of the first {HEAD_ROWS} rows"
                )
            yield number, list(map(row.get, keys))

    return RowTable(name, unit, list(map(str, keys)), cells(), job, speller)


def json_lines(file: TextFile, job: Job) -> Iterator[tuple[int, Any]]:
    for number, line in file.lines(job.longest // 8):
        try:
            yield number, json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too deep or too long")
            raise InputError(
                f"{file.name}, line {number}: this is not JSON ({cause}); write one value a line"
            ) from None
