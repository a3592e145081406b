"""Find a table's header, and the columns that the options name."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from vatmine.errors import InputError
from vatmine.options.reading import Reading
from vatmine.readers.grids.grid import Table
from vatmine.readers.strings import composed

TEST = re.compile(r"\s*(.+?)\s*(>=|<=|!=|<>|==|!~|[=<>~])\s*(.*?)\s*", re.DOTALL)
TITLE_ROWS = 20


class Test(NamedTuple):
    column: str
    operator: str
    value: str


def parse_test(text: str) -> Test:
    found = TEST.fullmatch(composed(text))
    if not found:
        raise InputError(f"--where {text!r} is not a test; write a column, one of = != < <= > >= ~ !~, and a value")
    column, value = (re.sub(r"""^(["'`])(.*)\1$""", r"\2", part) for part in (found[1], found[3]))
    return Test(column, {"==": "=", "<>": "!="}.get(found[2], found[2]), value)


def role_columns(reading: Reading) -> list[str]:
    """The columns that hold something other than items."""
    singles = [reading.source, reading.target, reading.segment_column, reading.class_, reading.outcome, *reading.value]
    return [*reading.id, *reading.time, *(name for name in singles if name is not None)]


def named_columns(reading: Reading) -> list[str]:
    tested = [parse_test(text).column for text in reading.where]
    return [*role_columns(reading), *reading.item, *tested, *reading.ignore]


def folded(name: str) -> str:
    return re.sub(r"[\s_-]+", "", composed(name)).casefold()


def may_be_read(columns: list[str], reading: Reading) -> list[int]:
    """The columns that the options do not rule out; at least one, if there is any."""
    if reading.item or reading.source is not None:
        named = set(map(folded, named_columns(replace(reading, ignore=()))))
        found = [i for i, column in enumerate(columns) if folded(column) in named]
    else:
        found = [i for i, column in enumerate(columns) if column not in reading.ignore]
    return found or list(range(len(columns)))[:1]


def listing(names: Iterable[str], most: int = 30) -> str:
    names = [" ".join(name.split())[:40] for name in names if name]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def find_column(table: Table, name: str) -> int:
    """By its exact name, or else without regard to case, blanks, hyphens and underscores."""
    found = [i for i, column in enumerate(table.columns) if column == name.strip()]
    found = found or [i for i, column in enumerate(table.columns) if folded(column) == folded(name)]
    if len(found) > 1:
        raise InputError(f"{table.name}: {len(found)} columns are called {name!r}; rename all but one")
    if not found:
        hint = (
            "; with --no-header they are 1, 2, 3" if name.isdigit() and table.raw and "1" not in table.columns else ""
        )
        raise InputError(f"{table.name}: there is no column {name!r}; the columns are {listing(table.columns)}{hint}")
    return found[0]


def filled(row: list[str]) -> int:
    return sum(map(bool, row))


def extent(row: list[str]) -> int:
    """The cells up to the last that is not empty."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def header_row(head: list[list[str]], names: Iterable[str]) -> int:
    """The first row that holds the named columns, or else the first that is too full to be a title."""
    top = head[:TITLE_ROWS]
    if wanted := set(map(folded, names)):
        for i, row in enumerate(top):
            if wanted <= set(map(folded, row)):
                return i
    widths = Counter(filter(None, map(extent, head)))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    first = next((i for i, row in enumerate(head) if any(row)), 0)
    return next(
        (i for i, row in enumerate(top) if 2 * filled(row) > usual or (filled(row) and extent(row) >= usual)), first
    )
