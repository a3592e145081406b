"""`--where`: drop the rows that fail a test. An empty cell passes only `!=`, `!~` and a test for being empty."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids.grid import Grid, shown
from vatmine.readers.grids.times import ORDERS, TimeColumn, parse
from vatmine.readers.source import Job
from vatmine.readers.strings import among, patched, words
from vatmine.readers.tables.columns import Test, folded
from vatmine.readers.values import number_of
from vatmine.vat.bulk.parse.times import DATE, DAY, DAY_FIRST, HOUR
from vatmine.vat.jit import I32
from vatmine.vat.texts import Texts, gather, texts_of

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS = ORDERINGS | {"=": operator.eq, "!=": operator.ne}
ISO_DAY, TIME_OF_DAY = re.compile(r"\d{4}-\d\d-\d\d"), re.compile(r":|[ap]m\b", re.IGNORECASE)
ZONE_NAME = re.compile(r"(z|utc|gmt)$", re.IGNORECASE)
DECIMAL_COMMA, THOUSANDS_POINT = re.compile(r",\d\d?$"), re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
PADDED = re.compile(r"0\d")


def numbers_in(grid: Grid, slot: int, column: str, job: Job) -> tuple[np.ndarray, list[Decimal | None]]:
    """A column's codes and the number of each, None for an empty cell. Beside 2,5 the cell 1.234 is refused."""
    codes, values = grid.column(slot)
    absent = among(values, job.reading.missing).tolist()
    texts = words(values)
    numbers = [None if empty else number_of(text) for empty, text in zip(absent, texts, strict=True)]
    if ord(",") in values.data and any(map(DECIMAL_COMMA.search, texts)):
        numbers = [None if THOUSANDS_POINT.fullmatch(text) else each for text, each in zip(texts, numbers, strict=True)]
    bad = np.array([number is None and not empty for empty, number in zip(absent, numbers, strict=True)], np.bool_)
    if bad.any():
        value = shown(values, codes[np.argmax(bad[codes])])
        raise grid.fault(
            bad[codes],
            f"{value} in column {column!r} is not a number such as 1234.5; mend it, or name it with --missing",
        )
    return codes, numbers


def _matcher(test: Test) -> Callable[[str], bool]:
    if test.operator.endswith("~"):
        try:
            pattern = re.compile(test.value)
        except re.error as error:
            raise InputError(
                f"--where: {test.value!r} is not a regular expression ({error}); escape its signs"
            ) from None
        return lambda text: bool(pattern.search(text))
    if test.value.casefold() in ("true", "false"):
        return lambda text: text.casefold() == test.value.casefold()
    number = None if PADDED.match(test.value) else number_of(test.value)
    return lambda text: (
        text == test.value or (number is not None and number_of(text) == number and not PADDED.match(text))
    )


def _by_text(grids: Iterable[Grid], slot: int, test: Test, job: Job) -> Iterator[Grid]:
    matches = _matcher(test)
    for grid in grids:
        codes, values = grid.column(slot)
        passes = np.fromiter(map(matches, words(values)), np.bool_, values.number)
        if not test.value:
            passes |= among(values, job.reading.missing)
        yield grid.take(passes[codes] != test.operator.startswith("!"))


def _by_number(grids: Iterable[Grid], slot: int, test: Test, job: Job) -> Iterator[Grid]:
    compare, bound = ORDERINGS[test.operator], number_of(test.value) or Decimal(0)
    for grid in grids:
        codes, numbers = numbers_in(grid, slot, test.column, job)
        yield grid.take(np.array([each is not None and compare(each, bound) for each in numbers], np.bool_)[codes])


def _as_written(values: Texts) -> Texts:
    """Times without the +01:00, +0100 or +01 at their end, so that they are compared by their own clocks."""
    starts, ends = values.starts[:-1], values.starts[1:].copy()
    colons = np.append(np.flatnonzero(values.data == ord(":")), len(values.data))
    first_colon = colons[np.searchsorted(colons, starts)]
    for width in (6, 5, 3):
        places = np.flatnonzero(ends - width > first_colon)
        signs = values.data[ends[places] - width]
        ends[places[(signs == ord("+")) | (signs == ord("-"))]] -= width
    return gather(values.data, np.column_stack([starts, ends]).ravel())


def _only_dates(values: Texts, day: str) -> Texts:
    """With some other day in place of each value that is no date."""
    are_dates = [parse(values, order)[0].kinds == DATE for order in ORDERS]
    others = np.flatnonzero(~np.any(are_dates, axis=0))
    return patched(values, others, [b"1970-01-02" if day == "1970-01-01" else b"1970-01-01"] * len(others))


def _by_date(grids: Iterable[Grid], slot: int, test: Test, job: Job) -> Iterator[Grid]:
    """A bound that has no time of day stands for its whole day."""
    reading, given = job.reading, texts_of([test.value.encode()])
    bound, is_doubtful = parse(given, DAY_FIRST)
    if is_doubtful or bound.kinds[0] not in (DATE, HOUR):
        raise InputError(f"--where: {test.operator} needs a number or a date such as 2024-01-31, not {test.value!r}")
    is_day = not TIME_OF_DAY.search(test.value) and bound.whole[0] % DAY == 0
    has_zone = len(_as_written(given).data) < len(given.data) or ZONE_NAME.search(test.value)
    is_time = list(map(folded, reading.time)) == [folded(test.column)]
    is_equality = test.operator not in ORDERINGS
    spelling = reading.time_format if is_time or not (is_equality or len(reading.time) > 1) else None
    takes_any_cell = is_equality and not spelling

    def pick(grid: Grid) -> tuple[I32, Texts]:
        codes, values = grid.column(slot)
        if not (has_zone or spelling):
            values = _as_written(values)
        return codes, _only_dates(values, test.value) if takes_any_cell else values

    if not takes_any_cell:
        grids = (grid.take(~among(grid.values, reading.missing)[grid.cells[:, slot]]) for grid in grids)
    for grid, times in TimeColumn(pick, spelling, job, f"test {slot}").read(grids):
        if (odd := times.kinds != bound.kinds[0]).any():
            raise grid.fault(odd, f"column {test.column!r} cannot be compared with {test.value}; test another column")
        if is_day:
            difference = times.whole // DAY - bound.whole // DAY
        else:
            difference = np.where(times.whole == bound.whole, times.nanos - bound.nanos, times.whole - bound.whole)
        yield grid.take(COMPARISONS[test.operator](difference, 0))


def _is_iso_day(text: str) -> bool:
    return bool(ISO_DAY.fullmatch(text) and parse(texts_of([text.encode()]), DAY_FIRST)[0].kinds[0] == DATE)


def passing(grids: Iterable[Grid], slot: int, test: Test, job: Job) -> Iterator[Grid]:
    if test.operator in COMPARISONS and _is_iso_day(test.value):
        return _by_date(grids, slot, test, job)
    if test.operator not in ORDERINGS:
        return _by_text(grids, slot, test, job)
    return (_by_date if number_of(test.value) is None else _by_number)(grids, slot, test, job)
