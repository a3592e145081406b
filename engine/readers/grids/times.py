"""Read a column of times. Whether a date starts with its day or its month is settled by the whole column."""

import datetime
import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from vatmine.errors import InputError, Offer
from vatmine.readers.grids.grid import Grid, shown
from vatmine.readers.grids.spool import Spool
from vatmine.readers.source import Job
from vatmine.readers.strings import words
from vatmine.readers.values import number_of
from vatmine.vat.bulk.parse.times import BAD, BILLION, DATE, DAY_FIRST, MONTH_FIRST, NUMBER, YEAR_FIRST, parse_times
from vatmine.vat.jit import I32, I64, U8
from vatmine.vat.texts import Texts

ORDERS = {DAY_FIRST: "day first", MONTH_FIRST: "month first", YEAR_FIRST: "year first"}
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
LARGEST = 1 << 62


class Times(NamedTuple):
    kinds: U8
    whole: I64
    nanos: I32


def parse(values: Texts, order: int) -> tuple[Times, bool]:
    """The times, and whether another order might give others."""
    times = Times(
        np.empty(values.number, np.uint8), np.empty(values.number, np.int64), np.empty(values.number, np.int32)
    )
    return times, bool(parse_times(values, order, *times))


@functools.lru_cache(1 << 14)
def _by_format(text: str, spelling: str) -> tuple[int, int, int]:
    try:
        moment = datetime.datetime.strptime(text, spelling)
    except ValueError:
        return BAD, 0, 0
    since = moment.replace(tzinfo=moment.tzinfo or datetime.UTC) - EPOCH
    return DATE, since.days * 86400 + since.seconds, 1000 * since.microseconds


def _format_offers(date: str) -> list[Offer]:
    """The formats, day first and month first, that read a date such as 1/2/2024 9:30."""
    clocks = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
    days = [
        sign.join([*order, year]) for order in (("%d", "%m"), ("%m", "%d")) for sign in "/.-" for year in ("%Y", "%y")
    ]
    spellings = (day + clock for day in days for clock in clocks)
    return [Offer({"time_format": each}) for each in spellings if _by_format(date, each)[0] != BAD]


def note_of(order: int) -> str:
    return f"dates are read {ORDERS[order]}, as only that fits them all (--time-format)"


class TimeColumn:
    """`pick` gives a grid's codes and the distinct values that they index."""

    def __init__(
        self, pick: Callable[[Grid], tuple[I32, Texts]], spelling: str | None, job: Job, role: str = "time"
    ) -> None:
        self._pick, self._spelling, self._job = pick, spelling, job
        self._orders, self._kind = list(job.reading.date_orders or ORDERS), BAD
        self._doubt: InputError | None = None
        job.parts.attributes(f"dates of {role}", self, "_orders", "_kind")

    @property
    def dates(self) -> bool:
        return self._kind not in (BAD, NUMBER)

    def read(self, grids: Iterable[Grid]) -> Iterator[tuple[Grid, Times]]:
        """Each grid with the times of its rows. Grids wait while two readings of their dates are possible."""
        waiting = Spool(self._job)
        for grid in grids:
            times = self._times(grid)
            if waiting and len(self._orders) == 1:
                yield from ((held, self._times(held)) for held in waiting.drain())
            if self._doubt and len(self._orders) > 1:
                waiting.add(grid)
            else:
                yield grid, times
        if waiting and self._doubt:
            raise self._doubt

    def _formatted(self, values: Texts, spelling: str) -> Times:
        try:
            parts = np.array([_by_format(text, spelling) for text in words(values)], np.int64).reshape(-1, 3)
        except re.error:
            raise InputError(f"--time-format {spelling!r} names a field twice; write it as %d/%m/%Y %H:%M") from None
        return Times(parts[:, 0].astype(np.uint8), parts[:, 1], parts[:, 2].astype(np.int32))

    def _mend_numbers(self, values: Texts, times: Times) -> None:
        """Read the numbers that are not plain, such as 1e6 and 1,5."""
        places = np.flatnonzero(times.kinds == BAD)
        for place, text in zip(places.tolist(), words(values.take(places)), strict=True):
            number = number_of(text)
            if number is None or abs(number) >= LARGEST:
                return
            billionths = round(number * BILLION)
            if billionths != number * BILLION:
                self._job.note("times are rounded to nine decimals")
            times.kinds[place], (times.whole[place], times.nanos[place]) = NUMBER, divmod(billionths, BILLION)

    def _readings(self, values: Texts) -> dict[int, Times]:
        if self._spelling:
            return dict.fromkeys(self._orders, self._formatted(values, self._spelling))
        times, mattered = parse(values, self._orders[0])
        if mattered:
            return {self._orders[0]: times} | {order: parse(values, order)[0] for order in self._orders[1:]}
        self._mend_numbers(values, times)
        return dict.fromkeys(self._orders, times)

    def _times(self, grid: Grid) -> Times:
        codes, values = self._pick(grid)
        readings = self._readings(values)
        fitting = [order for order, times in readings.items() if times.kinds.all()]
        if not fitting:
            bad = max((times.kinds[codes] == BAD for times in readings.values()), key=np.argmax)
            remedy = (
                f"a date of the form {self._spelling}" if self._spelling else "a number or a date like those before"
            )
            cause = (
                f"the time {shown(values, codes[np.argmax(bad)])} is not {remedy}; mend it, or give its --time-format"
            )
            raise grid.fault(bad, cause)
        if len(fitting) == 1 < len(self._orders):
            self._job.note(note_of(fitting[0]))
        self._orders = fitting
        kinds, whole, nanos = readings[fitting[0]]
        times = Times(kinds[codes], whole[codes], nanos[codes])
        self._kind = self._kind or (times.kinds[0] if len(codes) else BAD)
        if (odd := times.kinds != self._kind).any():
            value = shown(values, codes[np.argmax(odd)])
            raise grid.fault(odd, f"the time {value} is not like those before; use only numbers or only dates")
        for order in fitting[1:]:
            if not self._doubt and (differs := readings[order].whole != readings[fitting[0]].whole).any():
                value = shown(values, int(np.argmax(differs)))
                cause = f"the date {value} can be read {ORDERS[fitting[0]]} or {ORDERS[order]}, and so can all others"
                self._doubt = grid.fault(
                    differs[codes],
                    f"{cause}; give --time-format, such as '%d/%m/%Y' or '%m/%d/%Y %H:%M'",
                    *_format_offers(value[1:-1]),
                )
        return times
