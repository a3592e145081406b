"""`--where`: drop the rows that fail a test. An empty cell passes only `!=`, `!~` and a test for being empty."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids.grid import Grid, shown
from vatmine.readers.grids.times import TimeColumn, parse
from vatmine.readers.source import Job
from vatmine.readers.strings import among, words
from vatmine.readers.tables.columns import Test
from vatmine.readers.values import number_of
from vatmine.vat.bulk.parse.times import DATE, DAY_FIRST, HOUR
from vatmine.vat.texts import texts_of

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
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


def _by_date(grids: Iterable[Grid], slot: int, test: Test, job: Job) -> Iterator[Grid]:
    bound, is_doubtful = parse(texts_of([test.value.encode()]), DAY_FIRST)
    if is_doubtful or bound.kinds[0] not in (DATE, HOUR):
        raise InputError(f"--where: {test.operator} needs a number or a date such as 2024-01-31, not {test.value!r}")
    is_one_of_several = len(job.reading.time) > 1
    column = TimeColumn(lambda grid: grid.column(slot), None if is_one_of_several else job.reading.time_format, job)
    dated = (grid.take(~among(grid.values, job.reading.missing)[grid.cells[:, slot]]) for grid in grids)
    for grid, times in column.read(dated):
        if (odd := times.kinds != bound.kinds[0]).any():
            raise grid.fault(odd, f"column {test.column!r} cannot be compared with {test.value}; test another column")
        difference = np.where(times.whole == bound.whole, times.nanos - bound.nanos, times.whole - bound.whole)
        yield grid.take(ORDERINGS[test.operator](difference, 0))


def passing(grids: Iterable[Grid], slot: int, test: Test, job: Job) -> Iterator[Grid]:
    if test.operator not in ORDERINGS:
        return _by_text(grids, slot, test, job)
    return (_by_date if number_of(test.value) is None else _by_number)(grids, slot, test, job)
