"""What looks wrong in the reading that was asked for: mend it where the sample makes that evident, and else name it."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.readers.grids.grid import HEAD_ROWS, Grid
from vatmine.readers.source import Job
from vatmine.readers.strings import words
from vatmine.readers.tables.column_names import TOTAL
from vatmine.readers.tables.sample import Column, Sample
from vatmine.readers.values import number_of
from vatmine.vat.jit import I64
from vatmine.vat.texts import Texts, gather

POINTED = re.compile(r"-?\d+\.0")
WHOLE_NUMBER = re.compile(r"-?\d{1,30}(\.0)?")
LEADING = 3  # columns among which an id is looked for


def _sums_rows(column: Column, others: list[Column]) -> bool:
    sums = (sum(number_of(cell) or 0 for cell in row) for row in zip(*(each.cells for each in others), strict=True))
    return all(number_of(cell or "0") == each for cell, each in zip(column.cells, sums, strict=True))


def mined_id(table: str, column: str) -> str:
    return f"{table}: column {column!r} is mined, but looks like an id; give --ignore {column!r}"


def columns_without_items(sample: Sample, layout: str, items: list[int], name: str, job: Job) -> set[str]:
    """Among the columns that no option names, those that hold an id or the total of each row."""
    found = set()
    for column in map(sample.column, items[: min(LEADING, len(items) - 1)]):
        is_id = column.is_named_id or (column.counts_up and len(column.cells) >= 10)
        if is_id and layout != "table" and column.is_named_id and len(column.cells) > 2:
            job.note(f"{name}: column {column.name!r} is taken as an id, and is not mined")
            found.add(column.name)
        elif is_id:
            job.note(mined_id(name, column.name))
    if layout == "onehot" and len(items) > 2 and TOTAL.fullmatch(sample.names[items[-1]]):
        *others, last = (column for column in map(sample.column, items) if column.name not in found)
        if _sums_rows(last, others):
            job.note(f"{name}: column {last.name!r} holds the total of each row, and is not mined")
            found.add(last.name)
    return found


def _pointed(values: Texts) -> I64:
    """The places of the strings that end in .0"""
    places = np.flatnonzero(np.diff(values.starts) > 2)
    for back, byte in ((2, ord(".")), (1, ord("0"))):
        places = places[values.data[values.starts[places + 1] - back] == byte]
    return places


def _without_points(grid: Grid) -> Grid:
    spans = np.column_stack([grid.values.starts[:-1], grid.values.starts[1:]])
    spans[_pointed(grid.values), 1] -= 2
    return grid._replace(values=gather(grid.values.data, spans.ravel()))


def _is_padded_with_floats(sample: Sample, items: list[int]) -> bool:
    """As pandas writes ragged rows of integers: the columns that have gaps are 12.0, and the full ones 12."""
    if not any(row[i].endswith(".0") for row in sample.rows for i in items if i < len(row)):
        return False
    columns = [column for column in map(sample.column, items) if column.values]
    whole = [column for column in columns if all(map(str.isdigit, column.distinct))]
    pointed = [column for column in columns if all(map(POINTED.fullmatch, column.distinct))]
    return bool(whole) and len(whole) + len(pointed) == len(columns)


class Spellings:
    """Looks for 12 beside 12.0, in the first rows of each grid and of the input."""

    def __init__(self, job: Job) -> None:
        self._job, self._is_named, self._has_points = job, False, False
        self._first: dict[int, set[str]] = {}  # by slot
        job.parts.attributes("spellings", self, "_is_named", "_has_points")
        for slot, numbers in job.parts.resumed("first spellings", self._first_numbers) or ():
            self._first[slot] = set(numbers.split())

    def _first_numbers(self) -> list[tuple[int, str]]:
        """Nothing else can have a twin."""
        return [(slot, " ".join(filter(WHOLE_NUMBER.fullmatch, seen))) for slot, seen in self._first.items()]

    def _compare(self, grid: Grid, slots: list[int]) -> None:
        """The slot -1 stands for the loose cells."""
        for slot in slots:
            codes = grid.cells[:HEAD_ROWS, slot] if slot >= 0 else grid.loose.labels[: 10 * HEAD_ROWS]
            seen = set(words(grid.values.take(np.unique(codes))))
            seen = seen | self._first.setdefault(slot, seen)
            if twin := next((word for word in sorted(seen) if POINTED.fullmatch(word) and word[:-2] in seen), None):
                self._job.note(
                    f"{grid.place} {grid.lines[0]} or later: {twin[:-2]} and {twin} are different labels, "
                    "as cells are compared as text; if they are one, write them alike"
                )
                self._is_named = True
                return

    def checked(self, grids: Iterable[Grid], sample: Sample, loose: list[int], slots: list[int]) -> Iterator[Grid]:
        """`slots` are the grids' columns of ids and items, and `loose` the table's columns of loose items."""
        if _is_padded_with_floats(sample, loose):
            self._job.note(f"{self._job.name}: some columns write whole numbers as 12.0, which is read as 12")
            grids = map(_without_points, grids)
        for grid in grids:
            if not self._is_named:
                self._has_points = self._has_points or len(_pointed(grid.values)) > 0
                if self._has_points or not self._first:
                    self._compare(grid, [*slots[:10], -1])
            yield grid
