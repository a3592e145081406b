"""Segments, as the leading part of each record's id, so that grouping by id brings a segment's records together.

The part is the segment's number in five digits. So an id that is a plain number stays one, which is quick to group.
"""

import datetime
from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import TYPED
from vatmine.readers.grids.grid import Grid
from vatmine.readers.grids.times import EPOCH, TimeColumn
from vatmine.readers.source import SEGMENT_DIGITS, Job
from vatmine.readers.strings import among, concatenate, distinct_rows, spelled_numbers
from vatmine.vat.bulk.dictionary import Dictionary, Labeller
from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.bulk.parse.pieces import Coded
from vatmine.vat.jit import I64
from vatmine.vat.texts import Texts, gather, texts_of

MOST_SEGMENTS = 50_000
FIRST = 10 ** (SEGMENT_DIGITS - 1)  # is added to a segment's number, so that it starts with no zero
POWERS = 10 ** np.arange(1, 19 - SEGMENT_DIGITS)
A_DAY = 86_400


def _period(day: int, period: str) -> bytes:
    date = (EPOCH + datetime.timedelta(days=day)).date()
    if period == "week":
        return b"%04d-W%02d" % date.isocalendar()[:2]
    return date.isoformat()[: {"year": 4, "month": 7, "day": 10}[period]].encode()


def _prefixed(ids: Texts, codes: np.ndarray, numbers: np.ndarray) -> Texts:
    """Each of these ids with its segment's number, which goes after the mark of a typed one."""
    digits = spelled_numbers(Numbers(numbers + FIRST, b"")).data
    starts, ends = ids.starts[:-1][codes], ids.starts[1:][codes]
    marked, own = starts + (ids.data[starts] == TYPED[0]), len(ids.data) + SEGMENT_DIGITS * np.arange(len(codes))
    spans = np.column_stack([starts, marked, own, own + SEGMENT_DIGITS, marked, ends])
    parts = gather(np.concatenate([ids.data, digits]), spans.ravel())
    return Texts(parts.starts[::3].copy(), parts.data)


class Segmenter:
    """It lists the segments in `job.segments`, as they are first seen."""

    def __init__(self, slot: int, job: Job) -> None:
        self._slot, self._job, self._names, self._labeller = slot, job, Dictionary(), Labeller()
        self._names.add(texts_of(job.segments))

    def _with_value(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        lacking: int = self._job.parts.resumed("no segment", lambda: lacking) or 0
        for grid in grids:
            kept = ~among(grid.values, self._job.reading.missing)[grid.cells[:, self._slot]]
            lacking += len(kept) - int(np.count_nonzero(kept))
            if kept.any():
                yield grid.take(kept)
        if lacking:
            self._job.note(f"{lacking:,} {'row' if lacking == 1 else 'rows'} with no segment: skipped")

    def _by_period(self, grids: Iterable[Grid], period: str) -> Iterator[Grid]:
        clock = TimeColumn(lambda grid: grid.column(self._slot), self._job.reading.time_format, self._job, "segment")
        for grid, times in clock.read(grids):
            if not clock.dates:
                raise grid.fault([True], f"--segment-by :{period} needs dates, not numbers; give their --time-format")
            days, codes = np.unique(times.whole // A_DAY, return_inverse=True)
            cells = grid.cells.copy()
            cells[:, self._slot] = grid.values.number + codes
            periods = texts_of(_period(day, period) for day in days.tolist())
            yield grid._replace(cells=cells, values=concatenate([grid.values, periods]))

    def named(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        """The rows that have a segment, with its name in their cell."""
        period = self._job.reading.segment_period
        return self._by_period(self._with_value(grids), period) if period else self._with_value(grids)

    def _numbers(self, grid: Grid) -> I64:
        codes, names = grid.column(self._slot)
        numbers, segments = self._names.add(names), self._job.segments
        if self._names.number > MOST_SEGMENTS:
            raise InputError(
                f"{self._job.name}: there are more than {MOST_SEGMENTS:,} segments, which is the limit;"
                " name a column with fewer values, or for dates add :day, :week, :month or :year"
            )
        segments += map(self._names.texts.at, range(len(segments), self._names.number))
        return numbers.astype(np.int64)[codes]

    def ids(self, grid: Grid, own: Coded | Numbers | None) -> Coded | Numbers:
        """A row without an id of its own is a record, whose id is its position."""
        numbers, job = self._numbers(grid), self._job
        if own is None:
            own = Numbers(job.positions + np.arange(len(numbers)), TYPED)
            job.positions += len(numbers)
        if isinstance(own, Coded):
            codes, pairs = distinct_rows(np.column_stack([own.codes, numbers]), self._labeller)
            return Coded(codes, _prefixed(own.texts, *pairs.astype(np.int64).T))
        if own.values.min() >= 0 and own.values.max() < POWERS[-1]:
            return Numbers(
                (numbers + FIRST) * POWERS[np.searchsorted(POWERS, own.values, "right")] + own.values, own.mark
            )
        rows = np.arange(len(numbers), dtype=np.int32)
        return Coded(rows, _prefixed(spelled_numbers(own), rows, numbers))


def taken_out(ids: Texts) -> tuple[I64, Texts]:
    """The records' segments, by number, and their own ids."""
    firsts = ids.starts[:-1] + (ids.data[ids.starts[:-1]] == TYPED[0])
    places = firsts[:, None] + np.arange(SEGMENT_DIGITS)
    numbers = (ids.data[places].astype(np.int64) - ord("0")) @ 10 ** np.arange(SEGMENT_DIGITS)[::-1] - FIRST
    return numbers, Texts(ids.starts - SEGMENT_DIGITS * np.arange(len(ids.starts)), np.delete(ids.data, places.ravel()))
