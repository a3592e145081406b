"""JSON Lines: a value a line, and a table if those are objects."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.files import TextFile, numbered_lines
from vatmine.readers.grids.grid import HEAD_ROWS, Grid
from vatmine.readers.sizes import HEAD_SIZE
from vatmine.readers.source import Job
from vatmine.readers.strings import opening_with, patched
from vatmine.readers.tables.compiled_rows import CompiledRows, Lines
from vatmine.readers.tables.rows import Keys, Sized, head_of
from vatmine.readers.text.lines import Chunk, chunks_of
from vatmine.readers.values import as_text
from vatmine.vat.bulk.parse.json_rows import COLON, parse_json_rows
from vatmine.vat.jit import I32, Kernel
from vatmine.vat.texts import texts_of

DECODE = json.JSONDecoder().raw_decode  # `loads` spends as long on the blanks around a value, and there are none


def _decoded(text: str) -> Any:
    value, end = DECODE(text)
    if end < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return value


def _values(lines: Lines, name: str) -> Iterator[Sized]:
    for number, line in lines:
        try:
            value = _decoded(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too deep or too long")
            raise InputError(f"{name}, line {number}: this is not JSON ({cause}); write one value a line") from None
        yield (number, value), len(line)


def json_chunks(file: TextFile, job: Job) -> Iterator[Chunk[Sized]]:
    longest = job.longest // 8

    def values(text: bytes, first: int) -> Iterator[Sized]:
        return _values(numbered_lines(text, file.name, first, longest), file.name)

    return chunks_of(file, values, longest, job)


def first_values(file: TextFile, job: Job) -> Iterator[Sized]:
    """Enough for a table's head. They are still to be read."""
    return _values(file.first_lines(HEAD_ROWS, HEAD_SIZE, job.longest // 8), file.name)


class JsonTable(CompiledRows):
    def __init__(self, file: TextFile, job: Job) -> None:
        head = head_of(first_values(file, job))
        self._keys = Keys(head, f"{file.name}, line", job)
        super().__init__(file, self._keys.columns, self._keys.rows(head), job)

    def rows_of(self, lines: Lines) -> Iterator[Sized]:
        return self._keys.rows(_values(lines, self.name))

    def kernel_for(self, slots: I32, width: int) -> tuple[Kernel[..., int], tuple[Any, ...]]:
        keys = texts_of(key.encode(errors="surrogatepass") for key in self.columns)
        return parse_json_rows, (keys, slots, width, self._keys.are_all_read)

    def finished(self, grid: Grid, fixed: list[int]) -> Grid | None:
        places = opening_with(grid.values, COLON)
        try:
            cells = [as_text(_decoded(cell[1:].decode().strip(" \t"))) for cell in grid.values.take(places).tolist()]
        except (ValueError, RecursionError):
            return None
        values = patched(grid.values, places, cells)
        are_filled = np.diff(values.starts)[grid.cells].any(axis=1)
        return grid._replace(values=values) if self.is_lists or are_filled.all() else None
