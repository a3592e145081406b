"""The form in which every table hands rows to the layouts: dictionary-encoded cells, in Arrow's memory layout."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import InputError, Offer
from vatmine.options.labels import TYPED
from vatmine.readers.files import TextFile
from vatmine.readers.source import Job
from vatmine.readers.strings import used_only
from vatmine.storage.base import Storage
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
    text: TextFile | None = None  # its file, if each grid is one chunk of that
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


class Spool:
    """Grids held back, on disk once they outgrow a page, until the rest of a column has been seen."""

    def __init__(self, job: Job) -> None:
        self._job, self._name, self._count, self._bytes = job, f"spool/{os.urandom(8).hex()}", 0, 0
        self._held: deque[Grid] = deque()
        self._places: list[tuple[int, str]] = []  # the number of each file's first stored grid, and its place
        self._store: Storage | None = None
        job.parts.wait_while(self.__bool__)

    def __bool__(self) -> bool:
        return bool(self._held or self._count)

    def add(self, grid: Grid) -> None:
        arrays: list[np.ndarray] = [grid.cells, grid.loose.starts, grid.loose.labels, *grid.values, grid.lines]
        arrays.append(
            np.frombuffer(grid.ids.mark + grid.ids.values.astype(np.int64).tobytes() if grid.ids else b"", np.uint8)
        )
        self._bytes += sum(array.nbytes for array in arrays)
        if self._bytes <= self._job.budget.page:
            self._held.append(grid)
            return
        self._store = self._store or self._job.scratch()
        for i, array in enumerate(arrays):
            self._store.put(f"{self._name}/{self._count}/{i}", array.tobytes())
        if not self._places or self._places[-1][1] != grid.place:
            self._places.append((self._count, grid.place))
        self._count += 1

    def drain(self) -> Iterator[Grid]:
        while self._held:
            yield self._held.popleft()
        count, self._count = self._count, 0
        for number in range(count):
            assert self._store is not None
            keys = [f"{self._name}/{number}/{i}" for i in range(7)]
            pages = [bytes(self._store.get(key)) for key in keys]
            self._store.delete(keys)
            cells, labels = (np.frombuffer(pages[i], np.int32) for i in (0, 2))
            starts, offsets, lines = (np.frombuffer(pages[i], np.int64) for i in (1, 3, 5))
            place = next(place for first, place in reversed(self._places) if first <= number)
            values = Texts(offsets, np.frombuffer(pages[4], np.uint8))
            marked = len(pages[6]) - lines.nbytes
            ids = Numbers(np.frombuffer(pages[6][marked:], np.int64), pages[6][:marked]) if pages[6] else None
            yield Grid(cells.reshape(len(lines), -1), Records(starts, labels), values, lines, place, ids=ids)
