"""Grids held back, on disk once they outgrow a page, until the rest of a column has been seen."""

import functools
import os
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from vatmine.readers.grids.grid import Grid
from vatmine.readers.source import Job
from vatmine.vat.bulk.parse.cells import Numbers
from vatmine.vat.records import Records
from vatmine.vat.texts import Texts

PAGES = 8  # of a stored grid


def _pages_of(grid: Grid) -> list[bytes]:
    arrays: list[np.ndarray] = [grid.cells, grid.loose.starts, grid.loose.labels, *grid.values, grid.lines]
    ids = grid.ids.mark + grid.ids.values.astype(np.int64).tobytes() if grid.ids else b""
    return [*(array.tobytes() for array in arrays), ids, grid.place.encode(errors="surrogatepass")]


def _grid_of(pages: list[bytes]) -> Grid:
    cells, labels = (np.frombuffer(pages[i], np.int32) for i in (0, 2))
    starts, offsets, lines = (np.frombuffer(pages[i], np.int64) for i in (1, 3, 5))
    values = Texts(offsets, np.frombuffer(pages[4], np.uint8))
    marked = len(pages[6]) - lines.nbytes
    ids = Numbers(np.frombuffer(pages[6][marked:], np.int64), pages[6][:marked]) if pages[6] else None
    place = pages[7].decode(errors="surrogatepass")
    return Grid(cells.reshape(len(lines), -1), Records(starts, labels), values, lines, place, ids=ids)


class Spool:
    """Checkpoints hold a spool that has a name, and wait until any other is empty."""

    def __init__(self, job: Job, name: str | None = None) -> None:
        self._job, self._prefix, self._bytes = job, f"spool/{os.urandom(8).hex()}", 0
        self._held: deque[Grid] = deque()  # they come before those that are stored
        self._first = self._end = 0  # the numbers of the stored ones
        self._store = functools.cache(job.parts.scratch(job.scratch) if name else job.scratch)
        if name is None:
            job.parts.wait_while(self.__bool__)
        elif kept := job.parts.resumed(name, self._state):
            self._prefix, self._first, self._end = kept

    def _state(self) -> list[Any]:
        while self._held:
            self._first -= 1
            self._put(self._first, self._held.pop())
        return [self._prefix, self._first, self._end]

    def __bool__(self) -> bool:
        return bool(self._held) or self._first < self._end

    def _keys(self, number: int) -> list[str]:
        return [f"{self._prefix}/{number}/{i}" for i in range(PAGES)]

    def _put(self, number: int, grid: Grid) -> None:
        for key, page in zip(self._keys(number), _pages_of(grid), strict=True):
            self._store().put(key, page)

    def add(self, grid: Grid) -> None:
        self._bytes += sum(array.nbytes for array in (grid.cells, *grid.loose, *grid.values, grid.lines))
        if self._bytes <= self._job.budget.page and self._first == self._end:
            self._held.append(grid)
        else:
            self._put(self._end, grid)
            self._end += 1

    def drain(self) -> Iterator[Grid]:
        while self:
            if self._held:
                yield self._held.popleft()
                continue
            keys = self._keys(self._first)
            pages = [bytes(self._store().get(key)) for key in keys]
            self._store().delete(keys)
            self._first += 1
            yield _grid_of(pages)
