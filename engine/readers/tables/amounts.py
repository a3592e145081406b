"""A table's outcomes and values. Where rows are grouped by id, these go along as items, and are taken out afterwards.

A value follows its item. An outcome comes first in its row, with the row's place; its label starts with a byte that no
other has.
"""

from dataclasses import replace

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids.grid import Grid
from vatmine.readers.numbers import read_numbers, why_no_number
from vatmine.readers.relabel import keep_rows
from vatmine.readers.source import Job
from vatmine.readers.strings import among, concatenate, distinct_rows, opening_with, used_only
from vatmine.vat import decimals
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import Batch, Records
from vatmine.vat.texts import Texts, starts_of

OUTCOME, VALUE = 0xFD, 0xFC  # UTF-8 holds neither
FILE, LINE = 3, 4  # the columns that follow an outcome's own


def _as_labels(mark: int, rows: I64) -> Texts:
    data = np.column_stack([np.full(len(rows), mark, np.uint8), np.ascontiguousarray(rows).view(np.uint8)])
    return Texts(np.arange(len(rows) + 1) * data.shape[1], data.ravel())


def _from_labels(labels: Texts, columns: int) -> I64:
    data = labels.data[labels.starts[0] : labels.starts[-1]]
    return data.reshape(-1, 1 + 8 * columns)[:, 1:].copy().view(np.int64)


def _with_records(batch: Batch, records: Records) -> Batch:
    codes, labels = used_only(records.labels, batch.labels)
    return replace(batch, records=records._replace(labels=codes), labels=labels)


class Amounts:
    """The grids' columns from `slot` on are the outcome's, if there is one, and then the values'."""

    def __init__(self, slot: int, job: Job) -> None:
        self._job, self._labeller = job, Labeller()
        self._outcome_slot = None if job.reading.outcome is None else slot
        self._first_value = slot + (job.reading.outcome is not None)
        self._places: dict[str, int] = {}
        job.parts.attributes("amounts", self, "_places")

    def _read(self, grid: Grid, slot: int, name: str, may_lack: np.ndarray) -> tuple[I32, I64, np.ndarray]:
        """Each row's code, the number of each code, and which rows have none."""
        codes, cells = grid.column(slot)
        numbers, is_number = read_numbers(cells)
        lacks = among(cells, self._job.reading.missing)[codes]
        is_bad = np.where(lacks, ~may_lack, ~is_number[codes])
        if is_bad.any():
            row = np.flatnonzero(is_bad)[:1]
            cause = "is missing" if lacks[row[0]] else why_no_number(cells.take(codes[row]))
            raise grid.fault(is_bad, f"{name} {cause}; mend it, or drop the row with --where")
        return codes, numbers, lacks

    def _outcomes(self, grid: Grid, may_lack: bool) -> tuple[I64, np.ndarray]:
        assert self._outcome_slot is not None
        name = f"the outcome in column {self._job.reading.outcome!r}"
        codes, numbers, lacks = self._read(grid, self._outcome_slot, name, np.full(len(grid.lines), may_lack))
        return numbers[codes], lacks

    def of_rows(self, grid: Grid, batch: Batch) -> Batch:
        """Where each row is a record."""
        return replace(batch, outcomes=self._outcomes(grid, may_lack=False)[0])

    def _values(self, grid: Grid, has_no_item: np.ndarray) -> tuple[I32, I64]:
        """Each row's code, and for each code the product of the columns."""
        columns = [
            self._read(grid, slot, f"the value in column {name!r}", has_no_item)[:2]
            for slot, name in enumerate(self._job.reading.value, self._first_value)
        ]
        if len(columns) == 1:
            return columns[0]
        codes, choices = distinct_rows(np.column_stack([codes for codes, _ in columns]), self._labeller)
        factors = [numbers[choices[:, i]] for i, (_, numbers) in enumerate(columns)]
        digits = np.prod([decimals.digits_of(factor) for factor in factors], axis=0)
        is_long = np.abs(digits) >= 10**decimals.MOST_DIGITS
        places = np.sum([factor[:, decimals.PLACES] for factor in factors], axis=0)
        for i in np.flatnonzero(is_long):  # so many digits are rounded, with a note, when they are summed
            excess = len(str(abs(digits[i]))) - decimals.MOST_DIGITS + 1
            digits[i], places[i] = digits[i] // 10**excess, places[i] - excess
        return codes, decimals.decimals_of(digits.tolist(), places.tolist())

    def _add_values(self, grid: Grid, batch: Batch) -> Batch:
        lengths = np.diff(batch.records.starts)
        if (lengths > 1).any():
            raise grid.fault(lengths > 1, "the row has several items, but --value is one item's; give each a row")
        codes, values = self._values(grid, lengths == 0)
        pairs = np.column_stack([batch.records.labels, batch.labels.number + codes[lengths > 0]])
        records = Records(2 * batch.records.starts, pairs.ravel().astype(np.int32))
        return Batch(records, concatenate([batch.labels, _as_labels(VALUE, values)]))

    def _add_outcomes(self, grid: Grid, batch: Batch, ids: I32 | I64) -> Batch:
        outcomes, lacks = self._outcomes(grid, may_lack=True)
        is_new = ~lacks
        is_new[1:] &= (ids[1:] != ids[:-1]) | (outcomes[1:] != outcomes[:-1]).any(axis=1) | lacks[:-1]
        file = self._places.setdefault(grid.place, len(self._places))
        marks = np.column_stack([outcomes, np.full(len(ids), file), grid.lines])[is_new]
        starts, codes = batch.records.starts, batch.labels.number + np.arange(len(marks))
        records = Records(starts + starts_of(is_new), np.insert(batch.records.labels, starts[:-1][is_new], codes))
        return Batch(records, concatenate([batch.labels, _as_labels(OUTCOME, marks)]))

    def added(self, grid: Grid, batch: Batch, ids: I32 | I64) -> Batch:
        """The items of the grid's rows, with the amounts among them."""
        if self._job.reading.value:
            batch = self._add_values(grid, batch)
        return batch if self._outcome_slot is None else self._add_outcomes(grid, batch, ids)

    def _place(self, mark: I64) -> str:
        return f"{list(self._places)[mark[FILE]]} {mark[LINE]}"

    def _take_outcomes(self, batch: Batch) -> Batch:
        assert batch.ids is not None
        is_outcome = np.isin(batch.records.labels, opening_with(batch.labels, OUTCOME), kind="table")
        starts = starts_of(is_outcome)[batch.records.starts]
        if not (lengths := np.diff(starts)).all():
            record = self._job.id_text(batch.ids.at(int(np.argmin(lengths))))
            raise InputError(f"{self._job.name}: id {record!r} has no outcome; give it one, or drop it with --where")
        marks = _from_labels(batch.labels.take(batch.records.labels[is_outcome]), LINE + 1)
        outcomes = marks[starts[:-1], :FILE]
        if (differs := (marks[:, :FILE] != np.repeat(outcomes, lengths, axis=0)).any(axis=1)).any():
            other = int(np.argmax(differs))
            owner = int(np.searchsorted(starts, other, "right")) - 1
            name = self._job.id_text(batch.ids.at(owner))
            raise InputError(
                f"{self._place(marks[other])}: the outcome of id {name!r} differs from that in"
                f" {self._place(marks[starts[owner]])}; give its rows one, or use --value for a number a row"
            )
        return replace(_with_records(batch, keep_rows(batch.records, ~is_outcome)), outcomes=outcomes)

    def taken_out(self, batch: Batch) -> Batch:
        """From grouped records, what `added` put among their items."""
        if self._outcome_slot is not None:
            batch = self._take_outcomes(batch)
        if not self._job.reading.value:
            return batch
        starts, pairs = batch.records.starts, batch.records.labels
        codes, values = used_only(pairs[1::2], batch.labels)
        records = Records(starts // 2, pairs[::2], codes.astype(np.int64))
        return replace(_with_records(batch, records), values=_from_labels(values, 3))
