"""The form in which every table hands rows to the layouts: dictionary-encoded cells, in Arrow's memory layout."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import InputError, Offer
from vatmine.options.labels import TYPED
from vatmine.readers.files import TextFile
from vatmine.readers.strings import used_only
from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import Records
from vatmine.vat.texts import Texts

HEAD_ROWS = 500


class Grid(NamedTuple):
    """Some rows. Codes index `values`, which are trimmed and may repeat."""

    cells: I32  # a row of codes for each row, for the fixed columns
    loose: Records  # for each row, the codes of its loose cells; no rows at all if none were asked for
    values: Texts
    lines: I64
    place: str  # goes before a line's number in messages
    empty_rows: int = 0  # how many are wholly empty, in unread columns too; counted by text files and workbooks
    ids: Numbers | None = None  # the cells of the table's `id_column`, whose codes then mean nothing

    def take(self, kept: Any) -> "Grid":
        if kept.all():
            return self
        loose = self.loose.take(kept) if self.loose.number else self.loose
        ids = self.ids and Numbers(self.ids.values[kept], self.ids.mark)
        return Grid(self.cells[kept], loose, self.values, self.lines[kept], self.place, ids=ids)

    def compact(self) -> "Grid":
        """With no values but those of its own cells. It has no loose ones."""
        cells, values = used_only(self.cells, self.values)
        return self._replace(cells=cells, values=values)

    def column(self, slot: int) -> tuple[I32, Texts]:
        return used_only(self.cells[:, slot], self.values)

    def fault(self, rows: Any, cause: str, *offers: Offer) -> InputError:
        """The error for the first of the marked rows."""
        return InputError(f"{self.place} {self.lines[np.argmax(rows)]}: {cause}", *offers)


NO_LOOSE = Records(np.zeros(1, np.int64), np.zeros(0, np.int32))


def shown(texts: Texts, code: int) -> str:
    return repr(texts.at(code).removeprefix(TYPED).decode(errors="replace")[:60])


class Table(ABC):
    """The rows of a file, a query or a frame. `head` has the first of them as text.

    With `raw`, nothing says yet which row is the header.
    """

    raw = False
    is_attributes = False  # the format itself says that each cell is column=value
    keeps_empty = False  # whether its grids hold the rows that have no value at all
    is_lists = False  # its one column holds lists
    names: Sequence[bytes] | None = None  # the columns as labels, where those are not just their text
    id_column: int | None = None  # a column that serves only as the id, so that grids may give it as numbers
    text: TextFile | None = None  # its file, which is to be closed if its grids are not read
    keeps_place = False  # whether its grids have a bookmark of their own, and are only those after it
    share: float | None = None  # how much of it the grids have given, if that is known

    def __init__(self, name: str, columns: list[str], head: list[list[str]]) -> None:
        self.name, self.columns, self.head = name, columns, head

    @property
    def is_empty(self) -> bool:
        return not self.head

    def skip(self, rows: int) -> None:
        """Drop rows from the head of a raw table."""
        del self.head[:rows]

    @abstractmethod
    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        """All the rows, once. Both lists of columns ascend. With `loose`, cells past the last column are loose too."""
