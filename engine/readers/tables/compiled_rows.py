"""A table of a row a line, whose usual rows a kernel reads. Python reads each chunk that has any other row."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np

from vatmine.readers.bookmark import Bookmark
from vatmine.readers.files import TextFile, numbered_lines
from vatmine.readers.grids.grid import NO_LOOSE, Grid
from vatmine.readers.source import Job
from vatmine.readers.tables.rows import RowTable, Sized
from vatmine.readers.text.chunks import Parser, parse_file
from vatmine.readers.text.lines import chunks_of
from vatmine.vat.bulk.parse.scan import RECORDS, SIGNAL, Parsed
from vatmine.vat.jit import I32, U8, Kernel
from vatmine.vat.texts import Texts, starts_of

Lines = Iterable[tuple[int, str]]


class CompiledRows(RowTable):
    """The file is at its first row, and `head` has some of its first rows."""

    keeps_place = True

    def __init__(self, file: TextFile, columns: list[str], head: Iterable[Sized], job: Job) -> None:
        super().__init__(file.name, "line", columns, head, job)
        self._file = self.text = file

    @abstractmethod
    def rows_of(self, lines: Lines) -> Iterator[Sized]: ...

    @abstractmethod
    def kernel_for(self, slots: I32, width: int) -> tuple[Kernel[..., int], tuple[Any, ...]]:
        """With its options. `slots` has each column's place in a grid, or -1."""

    @abstractmethod
    def finished(self, grid: Grid, fixed: list[int]) -> Grid | None:
        """With the cells that the kernel left unread; None if Python must read its lines."""

    def _rows_in(self, text: bytes, line: int) -> Iterator[Sized]:
        return self.rows_of(numbered_lines(text, self.name, line, self._job.longest // 8))

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        job, file, bookmark = self._job, self._file, Bookmark(self._job)
        if loose is not None or not fixed:
            parts = bookmark.in_parts([(file, chunks_of(file, self._rows_in, job.longest // 8, job))])
            return chain.from_iterable(self.grids_of(rows, fixed, loose) for rows in parts)
        return bookmark.through([(file, self._chunks(fixed))])

    def _in_python(self, text: bytes, line: int, fixed: list[int]) -> Iterator[Grid]:
        """The latest chunk. That may take long, so the file's place moves with each grid."""
        file = self._file
        starts = (file.parsed or 0) - len(text) + starts_of(map(len, text.splitlines(keepends=True)))
        for grid in self.grids_of(self._rows_in(text, line), fixed, None):
            file.first_line = int(grid.lines[-1]) + 1
            file.parsed = int(starts[file.first_line - line])
            yield grid

    def _chunks(self, fixed: list[int]) -> Iterator[Grid]:
        def collect(text: U8, values: Texts, out: Parsed) -> Grid | bytes:
            rows = out.state[RECORDS]
            cells = out.sources[: rows * len(fixed)].reshape(rows, len(fixed)).copy()
            grid = Grid(cells, NO_LOOSE, values, out.times[:rows].copy(), self._place)
            return (None if out.state[SIGNAL] else self.finished(grid, fixed)) or text.tobytes()

        slots = np.full(len(self.columns), -1, np.int32)
        slots[fixed] = np.arange(len(fixed))
        kernel, options = self.kernel_for(slots, len(fixed))
        parser = Parser(kernel, collect, options=options, lowest_byte=0, has_labels=False)
        for found, line in parse_file(self._file, parser, self._job, self._job.budget.page // 2):
            self.share = self._file.share()
            if isinstance(found, bytes):
                yield from self._in_python(found, line, fixed)
            else:
                yield found._replace(lines=found.lines + line)
