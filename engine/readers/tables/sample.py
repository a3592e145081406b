"""A table's first rows, and what they show of each column. Nothing is worked out until it is asked for."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from vatmine.readers.tables.column_names import IDS, NO_LABELS, TOTAL, Meaning, Role, meaning_of
from vatmine.readers.tables.columns import extent
from vatmine.readers.values import ABSENT, PRESENT, number_of
from vatmine.storage.forks import cached_property

NUMBER = re.compile(r"[-+]?[$€£]?\d[\d.,]*(e[-+]?\d+)?%?|-?\.\d+", re.IGNORECASE)
DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d\d|[A-Za-z]{3,9} \d\d?,? \d{4}")
HOUR = re.compile(r"\d\d?:\d\d")
COUNTER = re.compile(r"\D{0,12}(\d{1,18})")
ATOM = r"\[[^\]\s]+\]|Cl|Br|[BCNOPSFI]|[cnos]\d"
MOLECULE = re.compile(rf"(?:{ATOM})(?:{ATOM}|[bcnops\d()=#$:/\\.%+*-])*+")
NO_VALUE = ("NA", "N/A", "n/a", "NaN", "nan", "NONE", "None", "NULL", "null", "#N/A", "?")


def is_flag(cell: str) -> bool:
    word = cell.casefold()
    return word in ABSENT or word in PRESENT or number_of(cell) in (0, 1)


def is_molecule(cell: str) -> bool:
    """Whether it is spelled as SMILES are."""
    return MOLECULE.fullmatch(cell) is not None


class Column:
    """`cells` has one for each row; `values` are those that hold something."""

    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name, self.cells = name, cells
        self.values = [cell for cell in cells if cell and cell not in NO_VALUE]
        self.distinct = set(self.values)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return bool(self.values) and sum(map(bool, map(test, self.values))) >= 0.9 * len(self.values)

    @cached_property
    def meaning(self) -> Meaning:
        return meaning_of(self.name)

    @property
    def role(self) -> Role:
        return self.meaning.role

    @cached_property
    def is_numeric(self) -> bool:
        return self.mostly(NUMBER.fullmatch)

    @cached_property
    def has_fractions(self) -> bool:
        return self.is_numeric and not self.mostly(lambda cell: cell.removesuffix(".0").isdigit())

    @cached_property
    def is_date(self) -> bool:
        return self.mostly(DATE.match)

    @cached_property
    def is_hour(self) -> bool:
        return self.mostly(HOUR.match)

    @cached_property
    def is_flags(self) -> bool:
        return all(map(is_flag, self.distinct))

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.cells) > 1

    @property
    def repeats(self) -> bool:
        return len(self.distinct) < len(self.values)

    @cached_property
    def counts_up(self) -> bool:
        """As 1, 2, 3 or T100, T200, T300 do, with few gaps."""
        if not self.is_unique or len(self.cells) < 3:
            return False
        numbers = [int(found[1]) for cell in self.cells if (found := COUNTER.fullmatch(cell))]
        steps = [after - before for before, after in pairwise(numbers)]
        return len(numbers) == len(self.cells) and min(steps) > 0 and steps.count(min(steps)) > 0.7 * len(steps)

    @property
    def is_named_id(self) -> bool:
        """Whether both its name and its cells say that it tells the rows apart."""
        is_apart = not self.repeats and 2 * len(self.values) > len(self.cells) > 1
        return is_apart and self.role in IDS and self.meaning.fit >= 0.5 and not self.is_flags


class Sample:
    """Rows below a header, or with `names` None, rows whose columns are 1, 2, 3. A last row of totals is left out."""

    def __init__(self, names: list[str] | None, rows: list[list[str]], missing: Sequence[str] = ()) -> None:
        self.has_header = names is not None
        self.rows = [row for row in rows if any(row)]
        labels = [row[0] for row in self.rows]
        is_total = len(labels) > 2 and TOTAL.fullmatch(labels[-1]) and labels.count(labels[-1]) == 1
        self.total = self.rows.pop()[0] if is_total else None
        width = max(map(extent, self.rows), default=0)
        self.names = [*names, *[""] * (width - len(names))] if names else [str(i + 1) for i in range(width)]
        self._missing, self._columns = missing, dict[int, Column]()

    def column(self, place: int) -> Column:
        if place not in self._columns:
            cells = [row[place] if place < len(row) and row[place] not in self._missing else "" for row in self.rows]
            self._columns[place] = Column(self.names[place], cells)
        return self._columns[place]

    @property
    def columns(self) -> list[Column]:
        return list(map(self.column, range(len(self.names))))


def leading_columns(sample: Sample, columns: list[Column]) -> int:
    """How many of the first columns of a table of baskets hold no items, but an id, a date or a count."""
    for place, column in enumerate(columns[:-1]):
        later = {value for each in columns[place + 1 :] for value in each.distinct}
        is_apart = not column.distinct & later
        is_odd = column.is_date or (column.is_numeric and not columns[-1].is_numeric and is_apart)
        is_named = column.role in (*IDS, *NO_LABELS) and sample.has_header
        if not (is_odd or is_named or (column.counts_up and (is_apart or len(column.cells) >= 10))):
            return place
    return 0
