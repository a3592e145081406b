"""The signs that a row names the columns of the rows below it, and the signs that it is one of them."""

import re

from vatmine.readers.tables.column_names import Role, are_numbered
from vatmine.readers.tables.columns import extent
from vatmine.readers.tables.sample import DATE, HOUR, NO_VALUE, NUMBER, Column, Sample, is_flag, is_molecule
from vatmine.readers.tables.subheader import subheader
from vatmine.storage.forks import cached_property

MOST_SEEN = 50  # columns


def _is_figure(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or DATE.match(cell) or HOUR.match(cell))


def _members(text: str) -> set[str]:
    return {part.strip(" '\"[]{}") for part in re.split("[,;|\t]", text)}


def _is_like_its_cells(column: Column) -> bool:
    """Whether its name is a number, a code, a molecule or a list, as they are."""
    if _is_figure(column.name):
        return column.mostly(_is_figure)
    if re.search(r"\d", column.name):
        form = re.sub(r"\d+", "0", column.name)
        if column.mostly(lambda cell: re.sub(r"\d+", "0", cell) == form):
            return True
    if is_molecule(column.name) and column.mostly(is_molecule):
        return True
    return bool(_members(column.name) & _members(",".join(column.distinct)) - {""})


class FirstRow:
    def __init__(self, rows: list[list[str]]) -> None:
        rows = list(filter(any, rows)) or [[]]
        self._cells = rows[0][: extent(rows[0])]
        self._has_subheader = subheader(rows[1:]) is not None
        rows = [rows[0], *rows[1 + self._has_subheader :]]
        self._below = [row for row in rows[1:] if row != rows[0]]  # files that were joined repeat their header

    @cached_property
    def _columns(self) -> list[Column]:
        return list(map(Sample(self._cells, self._below).column, range(min(len(self._cells), MOST_SEEN))))

    @cached_property
    def _heads_figures(self) -> int:
        """The words that stand above numbers, dates or yes and no."""
        worded = [each for each in self._columns if each.name not in NO_VALUE and not _is_figure(each.name)]
        worded = [each for each in worded if each.name not in each.distinct and (each.name or each.counts_up)]
        return sum(each.mostly(_is_figure) or (each.mostly(is_flag) and not is_flag(each.name)) for each in worded)

    @cached_property
    def _known_names(self) -> int:
        fresh = [each for each in self._columns if each.name and each.name not in each.distinct]
        named = [each for each in fresh if each.role is not Role.UNKNOWN and each.meaning.fit >= 0.7]
        return sum(not re.search(r"\d", each.name) for each in named)

    @cached_property
    def _recurring(self) -> int:
        return sum(each.name in each.distinct for each in self._columns)

    @cached_property
    def _is_numbered(self) -> bool:
        return are_numbered(self._cells) and 2 * self._recurring < len(self._columns)

    @property
    def is_record(self) -> bool:
        """Evidently: no cell is like a name, and half of them come again in their own columns."""
        if 2 * self._recurring < max(len(self._columns), 3):
            return False
        return not (self._heads_figures or self._known_names or are_numbered(self._cells))

    @property
    def may_be_record(self) -> bool:
        if self._heads_figures or self._is_numbered:
            return False
        anywhere = set(self._cells) & {cell for row in self._below for cell in row if cell}
        return max(sum(map(_is_like_its_cells, self._columns)), len(anywhere)) > self._known_names

    @property
    def heads_baskets(self) -> bool:
        """Evidently: its cells are like names, and are not among the items below."""
        if self._has_subheader:
            return True
        words = {cell for cell in self._cells if not cell.isdigit()} or set(self._cells)
        if not self._below or any(cell and cell in words for row in self._below for cell in row):
            return False
        if are_numbered(self._cells):
            return len(self._cells) >= max(map(extent, self._below)) and (len(self._below) > 2 or self._known_names > 0)
        return 2 * self._known_names > len(self._cells) or bool(self._known_names and self._heads_figures)
