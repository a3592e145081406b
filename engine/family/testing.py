"""Rows with the figures that they have in other data, beside their own."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from vatmine.family.columns import Columns, Numbers
from vatmine.family.figures import gathered
from vatmine.family.listing import Listed, Listing
from vatmine.family.readable import temporary_log
from vatmine.family.rows import extended
from vatmine.run.run import Run
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes

TEST = "test_"


class TestedColumns(Columns):
    """After its own stored columns, a row has its count in the other data and the columns that `other` stores."""

    def __init__(self, own: Columns, other: Columns) -> None:
        super().__init__(own.run, (*own.stored, *(TEST + name for name in ("count", *other.stored))))
        self._own, self._other = own, other
        self.noun, self.cells, self.asked = own.noun, own.cells, own.asked
        self._added = [TEST + name for name in other.tested]
        self.spmf = {**own.spmf, **{name: name.upper() for name in self._added}}

    def _own_part(self, batch: Patterns) -> Patterns:
        return batch._replace(extra=self._table(batch)[:, : len(self._own.stored)].ravel())

    def _test_numbers(self, batch: Patterns) -> Numbers:
        table = self._table(batch)[:, len(self._own.stored) :]
        there = Patterns(batch.codes, batch.sizes, table[:, 0], table[:, 1:].ravel())
        return dict(zip(self._added, self._other.test_figures(there), strict=True))

    def numbers(self, batch: Patterns) -> Numbers:
        return self._own.numbers(self._own_part(batch)) | self._test_numbers(batch)

    def column(self, batch: Patterns, name: str) -> np.ndarray:
        return self._test_numbers(batch)[name] if name in self._added else self._own.column(self._own_part(batch), name)

    def scores(self, batch: Patterns, name: str) -> np.ndarray:
        """An empty cell ranks last."""
        if name in self._added:
            return np.asarray(np.nan_to_num(self.column(batch, name), nan=-1))
        return self._own.scores(self._own_part(batch), name)

    def named(self, column: str) -> str:
        return super().named(column) if column.startswith("test") else self._own.named(column)

    @property
    def shown(self) -> list[str]:
        return [*self._own.shown, *(name for name in self._added if name != "test_support" or len(self.cells) == 1)]

    def codes(self, batch: Patterns) -> Codes:
        return self._own.codes(batch)

    def wholes(self, batch: Patterns) -> Codes:
        return self._own.wholes(batch)

    def tables(self, batch: Patterns) -> tuple[I64, I64, I64]:
        return self._own.tables(self._own_part(batch))

    def rows(self, batch: Patterns) -> list[Any]:
        figures = zip(*(column.tolist() for column in self._test_numbers(batch).values()), strict=True)
        return [
            extended(row, **{name: None if math.isnan(x) else x for name, x in zip(self._added, each, strict=True)})
            for row, each in zip(self._own.rows(self._own_part(batch)), figures, strict=True)
        ]


def recounted(listing: Listing[Any], other: Columns) -> Iterator[tuple[Patterns, Patterns]]:
    """Each batch as it is, and as it is in the records of those columns' run."""
    progress, done = other.run.resources.progress, 0
    try:
        for batch in gathered(listing.view.scan(listing.log), len(listing.columns.stored) + len(other.stored)):
            yield batch, other.counted(batch)
            done += batch.number
            listing.run.resources.pace("testing", done, other.noun, done / listing.log.totals.patterns)
    finally:
        progress.clear()


def tested(listing: Listed, other: Run) -> Listed:
    """The same rows in the same order, with the test columns."""
    there = listing.columns_over(other)
    columns = TestedColumns(listing.columns, there)
    log = temporary_log(listing.run, listing.log.window.is_set, columns.stored)
    for own, batch in recounted(listing, there):
        log.add(own._replace(extra=np.column_stack([own.table, batch.counts, batch.table]).ravel()))
    result = listing.only_of(log)
    result.columns, result.cut_tie = columns, listing.cut_tie
    return result
