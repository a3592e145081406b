"""A spreadsheet's last row of totals is no record."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

import numpy as np

from vatmine.readers.grids.grid import Grid
from vatmine.readers.source import Job
from vatmine.readers.strings import words
from vatmine.readers.tables.column_names import TOTAL
from vatmine.readers.tables.sample import Sample
from vatmine.readers.values import number_of
from vatmine.storage.forks import cached_property


def _amount(cell: str) -> Decimal:
    return number_of(cell.replace(",", "") if number_of(cell) is None else cell) or Decimal(0)


class Totals:
    """`items` are the columns of items, which are the last of each grid unless they are loose."""

    def __init__(self, sample: Sample, layout: str, items: list[int]) -> None:
        self._sample, self._layout, self._items = sample, layout, items

    @cached_property
    def _sums(self) -> list[Decimal]:
        return [sum(map(_amount, self._sample.column(i).values), Decimal(0)) for i in self._items]

    def _outweighs_sample(self, cells: list[str]) -> bool:
        """For a row whose label is not read: each of its numbers is at least the sum of those in the sample."""
        amounts = list(map(_amount, cells))
        if max(amounts) <= 1 or cells in ([row[i] for i in self._items if i < len(row)] for row in self._sample.rows):
            return False
        is_shown = self._sample.total is not None or len(self._sample.rows) >= 100
        return is_shown and all(amount >= each for amount, each in zip(amounts, self._sums, strict=True))

    def _ends_with_totals(self, grid: Grid) -> bool:
        cells = words(grid.values.take(grid.cells[-1]))
        if not cells or self._layout == "baskets":
            return False
        if TOTAL.fullmatch(cells[0]) and not any(cells[0] in row for row in self._sample.rows):
            if self._layout == "long":
                return not cells[-1]
            return len(cells) > 1 and all(not cell or cell[-1].isdigit() for cell in cells[1:])
        return self._layout == "onehot" and self._outweighs_sample(cells[-len(self._items) :])

    def dropped(self, grids: Iterable[Grid], job: Job) -> Iterator[Grid]:
        """Such a row waits until it is known to be the last."""
        waiting = None
        job.parts.wait_while(lambda: waiting is not None)
        for grid in grids:
            if waiting:
                yield waiting
            waiting = None
            if self._ends_with_totals(grid):
                is_last = np.arange(len(grid.lines)) == len(grid.lines) - 1
                grid, waiting = grid.take(~is_last)._replace(empty_rows=grid.empty_rows), grid.take(is_last)
            yield grid
        if waiting:
            job.note(f"{waiting.place} {waiting.lines[0]}: this last row holds totals, and is left out")
            waiting = None
        elif self._sample.total and self._layout != "long" and not job.reading.where:
            test = f"{self._sample.names[0]}!={self._sample.total}"
            job.note(f"{job.name}: the row {self._sample.total!r} is mined; if it holds totals, give --where {test!r}")
