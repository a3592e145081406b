"""Cut a log into records: into sessions, at each long pause of an id, or into windows of one length.

A record's id is that of its rows, then `#` and its number among that id's records.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from vatmine.options.durations import Duration
from vatmine.readers.grids.buckets import CLASS, LONGEST, by_bucket, owners_of, with_classes_as_items
from vatmine.readers.grids.grouping import Grouper
from vatmine.readers.grids.pieces import repeats
from vatmine.readers.grids.times import TimeColumn
from vatmine.readers.relabel import keep_rows
from vatmine.readers.source import Job
from vatmine.readers.strings import concatenate, joined, opening_with, spelled_numbers, untyped, used_only
from vatmine.vat.bulk.dictionary import Dictionary, Labeller
from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.bulk.parse.pieces import Rows
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import Batch, Clock, Records
from vatmine.vat.texts import Texts, gather

BYTES_AN_ITEM = 16


class _Stretch(NamedTuple):
    """Consecutive items of the ordered log."""

    codes: I32
    labels: Texts
    times: I64
    opens: np.ndarray  # whether each is the first of a record
    names: Texts  # of the records that open here

    def split(self, at: int) -> tuple["_Stretch", "_Stretch"]:
        """Both parts are copies."""
        before, names = int(np.count_nonzero(self.opens[:at])), np.arange(self.names.number)
        return self._part(slice(at), names[:before]), self._part(slice(at, None), names[before:])

    def _part(self, items: slice, names: I64) -> "_Stretch":
        codes, labels = used_only(self.codes[items], self.labels)
        return _Stretch(codes, labels, self.times[items].copy(), self.opens[items].copy(), self.names.take(names))

    @property
    def size(self) -> int:
        return BYTES_AN_ITEM * len(self.codes) + len(self.labels.data)


class Cutter(Grouper):
    """Takes rows with times, which `column` has read."""

    def __init__(self, job: Job, column: TimeColumn) -> None:
        super().__init__(job)
        reading, self._column = job.reading, column
        self._is_window = reading.window is not None
        self._length = Duration.of("--window" if self._is_window else "--session-gap", reading.cut)
        # Of the last item so far: its id, its time, the first time of its id, and the number of its record.
        self._owner: bytes | None = None
        self._time = self._origin = self._number = 0
        self._held: list[_Stretch] = []
        job.parts.attributes("cutter", self, "_time", "_origin", "_number")
        if kept := job.parts.resumed("open record", self._state):
            self._owner = bytes.fromhex(kept["owner"])
            for codes, starts, data, times, opens, *names in map(job.parts.load, kept["held"]):
                self._held.append(_Stretch(codes, Texts(starts, data), times, opens, Texts(*names)))

    def _state(self) -> dict[str, Any] | None:
        held = [self._job.parts.save([x.codes, *x.labels, x.times, x.opens, *x.names]) for x in self._held]
        return None if self._owner is None else {"owner": self._owner.hex(), "held": held}

    def _length_in(self, ticks: int) -> Fraction:
        return self._length.ticks(Clock(self._column.dates, ticks))

    def batches(self, parts: Iterable[Rows]) -> Iterator[Batch]:
        """The last record of each stretch is held back, as it may go on in the next."""
        labeller, held = Labeller(), self._held
        size = sum(stretch.size for stretch in held)
        for buckets in super().batches(
            by_bucket(with_classes_as_items(rows), self._length_in(1), labeller) for rows in parts
        ):
            stretch = self._marked(buckets)
            if stretch.opens.any():
                ended, stretch = stretch.split(int(np.flatnonzero(stretch.opens)[-1]))
                if held or len(ended.codes):
                    yield self._records_of([*held, ended], buckets.clock)
                held[:], size = [], 0
            held.append(stretch)
            size += stretch.size
            if size > self._job.longest:
                raise self._job.too_long(self._job.name, f" with {self._length.option} {self._length.text}")
        if held:
            yield self._records_of(held, Clock(ticks=self._ticks))

    def _window_numbers(self, times: I64, opens_id: np.ndarray, length: Fraction) -> np.ndarray:
        origins = np.append(self._origin, times[opens_id[1:]])
        elapsed: np.ndarray = np.append(self._time, times) - origins[np.cumsum(opens_id)]
        self._origin = int(origins[-1])
        if length.denominator > 1 or length > LONGEST:
            elapsed = elapsed.astype(object) * length.denominator
        elapsed //= length.numerator
        return elapsed

    def _marked(self, buckets: Batch) -> _Stretch:
        """With the items at which records open, and the names of those."""
        assert buckets.ids is not None
        owners, (starts, codes, times, *_) = owners_of(buckets.ids), buckets.records
        is_new = ~repeats(owners)
        is_new[0] = owners.at(0) != self._owner
        opens_id = np.zeros(1 + len(times), bool)  # it starts with the last item so far
        opens_id[1 + starts[:-1][is_new]] = True
        length = self._length_in(buckets.clock.ticks)
        if self._is_window:
            is_cut = np.diff(self._window_numbers(times, opens_id, length)) != 0
        else:
            is_cut = np.diff(times, prepend=self._time) > min(math.floor(length), LONGEST)
        opens = opens_id[1:] | is_cut
        firsts = np.flatnonzero(opens)
        names = self._named(owners.take(np.searchsorted(starts, firsts, "right") - 1), opens_id[1 + firsts])
        self._owner, self._time = owners.at(owners.number - 1), int(times[-1])
        return _Stretch(codes, buckets.labels, times, opens, names)

    def _named(self, owners: Texts, opens_id: np.ndarray) -> Texts:
        if not owners.number:
            return owners
        places = np.arange(owners.number)
        numbers = 1 + places - np.maximum.accumulate(np.where(opens_id, places, -self._number))
        self._number = int(numbers[-1])
        parts = concatenate([untyped(owners), spelled_numbers(Numbers(numbers, b""))])
        return joined(np.column_stack([places, owners.number + places]), parts, [b"", b"#", b""])

    def _records_of(self, stretches: list[_Stretch], clock: Clock) -> Batch:
        """They hold whole records. Classes are taken out from among the items."""
        reading, labels = self._job.reading, Dictionary()
        codes = np.concatenate([labels.add(each.labels)[each.codes] for each in stretches])
        opens = np.concatenate([*(each.opens for each in stretches), [True]])
        records = Records(np.flatnonzero(opens), codes, np.concatenate([each.times for each in stretches]))
        names, texts, classes = concatenate([each.names for each in stretches]), labels.texts, None
        if len(marks := opening_with(texts, CLASS)):
            is_class = np.isin(codes, marks, kind="table")
            if reading.class_ is not None:
                spans = np.column_stack([texts.starts[:-1] + 1, texts.starts[1:]])[codes[is_class]]
                classes = self._classes(gather(texts.data, spans.ravel()), np.cumsum(opens)[:-1][is_class] - 1, names)
            records = keep_rows(records, ~is_class)
        codes, texts = used_only(records.labels, texts)
        return Batch(records._replace(labels=codes), texts, names, classes, clock)
