"""The layouts: which items each row of a grid holds. Each is written once, for tables of every format."""

import numpy as np

from vatmine.errors import Offer
from vatmine.readers.grids.grid import Grid, shown
from vatmine.readers.relabel import substitute, without
from vatmine.readers.source import Job
from vatmine.readers.strings import (
    among,
    concatenate,
    distinct_rows,
    joined,
    opening_with,
    patched,
    untyped,
    used_only,
    words,
)
from vatmine.readers.tables.sample import NO_VALUE
from vatmine.readers.tables.written_lists import as_list_cell
from vatmine.readers.values import amount_of, number_of
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.cells import MEMBER, split_cells
from vatmine.vat.records import Batch, Records
from vatmine.vat.texts import Texts, starts_of, texts_of

MANY_VALUES = 1000


class Layout:
    """`slots` are the grids' columns of items, and `names` their labels. Each method gives a record for each row."""

    def __init__(self, slots: list[int], names: list[bytes], separator: str | None, job: Job) -> None:
        self._slots, self._names, self._separator, self._job = slots, texts_of(names), separator, job
        self._labeller = Labeller()
        self._suspects = [token for token in NO_VALUE if token not in job.reading.missing]

    def _suggest_missing(self, values: Texts) -> None:
        for token in words(values.take(np.flatnonzero(among(values, self._suspects)))):
            if token in self._suspects:
                self._job.note(
                    f"{token!r} is mined as a value; if it means that there is none, give --missing {token!r}"
                )
                self._suspects.remove(token)

    def _split(self, batch: Batch) -> Batch:
        """With each label that is a list replaced by its members."""
        cells = batch.labels
        if self._separator is None and not len(opening_with(cells, MEMBER)):
            return batch
        if self._separator is not None:
            written = np.concatenate([opening_with(cells, byte) for byte in b"[{"])
            cells = patched(
                cells, written, (as_list_cell(cell, self._separator) for cell in cells.take(written).tolist())
            )
        starts, members = np.zeros(cells.number + 1, np.int64), np.empty(len(cells.data), np.int32)
        separator = ord(self._separator) if self._separator else MEMBER
        _, labels = self._labeller.run(cells.data, lambda table: split_cells(cells, separator, table, starts, members))
        return Batch(substitute(batch.records, starts, members), labels)

    def _plain(self, records: Records, values: Texts) -> Batch:
        batch = without(self._split(Batch(records, values)), self._job.reading.missing)
        self._suggest_missing(batch.labels)
        return batch

    def long(self, grid: Grid) -> Batch:
        codes, values = used_only(grid.cells[:, self._slots].ravel(), grid.values)
        return self._plain(Records(np.arange(len(grid.lines) + 1) * len(self._slots), codes), values)

    def baskets(self, grid: Grid) -> Batch:
        if self._slots:
            return self.long(grid)
        codes, values = (
            used_only(grid.loose.labels, grid.values) if grid.cells.size else (grid.loose.labels, grid.values)
        )
        return self._plain(Records(grid.loose.starts, codes), values)

    def edges(self, grid: Grid) -> Batch:
        """The cells as they are; an edge that lacks its source or its target is no edge."""
        cells, absent = grid.cells[:, self._slots], among(grid.values, self._job.reading.missing)
        values = concatenate([grid.values, texts_of([b""])])
        whole = ~absent[cells[:, :2]].any(axis=1)
        cells = np.where(absent[cells], grid.values.number, cells)[whole]
        if self._names.number > len(self._slots):  # graphs have a third column, for the label
            cells = np.column_stack([cells, np.full(len(cells), grid.values.number)])
        codes, labels = used_only(cells.astype(np.int32).ravel(), values)
        return Batch(Records(starts_of(whole * cells.shape[1]), codes), labels)

    def onehot(self, grid: Grid) -> Batch:
        cells, values = used_only(grid.cells[:, self._slots], grid.values)
        amounts = np.array([amount_of(text) for text in words(values)], np.int8)
        amounts[among(values, self._job.reading.missing)] = 0
        if (amounts < 0).any():
            bad = amounts[cells] < 0
            row, column = np.argwhere(bad)[0]
            value, name = shown(values, cells[row, column]), shown(self._names, column)
            raise grid.fault(
                bad.any(axis=1),
                f"{value} in column {name} is neither yes nor no; give --ignore {name}, or another --format",
                self._without(np.unique(np.nonzero(bad)[1]), words(values.take(np.flatnonzero(amounts < 0)))),
            )
        found = amounts[cells]
        if amounts.max(initial=0) > 1:
            name = shown(self._names, int(np.argmax((found > 1).any(axis=0))))
            self._job.note(
                f"any positive number in column {name} means that the item is there; "
                f"if it is no item, give --ignore {name}"
            )
        return marked(found, self._names)

    def _without(self, columns: np.ndarray, cells: list[str]) -> Offer:
        """The way to read a onehot table past the cells that are neither yes nor no, and their columns."""
        reading = self._job.reading
        if set(cells) <= set(NO_VALUE):
            return Offer({"missing": [*reading.missing, *cells]})
        return Offer({"ignore": [*reading.ignore, *words(self._names.take(columns))]})

    def table(self, grid: Grid) -> Batch:
        cells = grid.cells[:, self._slots]
        batch = self._split(Batch(Records(np.arange(cells.size + 1), cells.ravel()), grid.values))
        columns = np.repeat(
            np.tile(np.arange(cells.shape[1], dtype=np.int32), len(cells)), np.diff(batch.records.starts)
        )
        present = ~among(batch.labels, self._job.reading.missing)[batch.records.labels]
        codes, pairs = distinct_rows(np.column_stack([columns[present], batch.records.labels[present]]), self._labeller)
        self._suggest_missing(batch.labels.take(pairs[:, 1]))
        self._suggest_bins(pairs, batch.labels)
        parts = untyped(concatenate([self._names, batch.labels]))
        labels = joined(pairs + np.array([0, self._names.number]), parts, [b"", b"=", b""])
        return Batch(Records(starts_of(present)[batch.records.starts[:: cells.shape[1]]], codes), labels)

    def _suggest_bins(self, pairs: np.ndarray, values: Texts) -> None:
        for column in np.flatnonzero(np.bincount(pairs[:, 0]) >= MANY_VALUES)[:10].tolist():
            sample = words(values.take(pairs[pairs[:, 0] == column, 1][:50]))
            if sum(number_of(text) is not None for text in sample) >= 45:
                name = shown(self._names, column)
                self._job.note(
                    f"column {name} has over {MANY_VALUES:,} different numbers, each an item; "
                    f"cut it into bins with --map, or give --ignore {name}"
                )


def marked(matrix: np.ndarray, names: Texts) -> Batch:
    """For each row, the columns that are not zero."""
    places = np.flatnonzero(matrix)
    starts = np.searchsorted(places, np.arange(len(matrix) + 1) * matrix.shape[1])
    codes, labels = used_only((places % max(matrix.shape[1], 1)).astype(np.int32), names)
    return Batch(Records(starts, codes), labels)
