"""Parquet files, a row group at a time.

PyArrow cannot go on with a file. So a checkpoint completes one, the next begins after it, and the end joins them.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import parquet

from vatmine.buffer.budget import MB
from vatmine.family.columns import Columns
from vatmine.run.state import Json
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.writers.arrow import Tabulator
from vatmine.writers.base import Writer

LIBRARY_BYTES = 40 * MB  # the part of pyarrow that is in use, and its encoders
ROW_GROUP_BYTES = 8 * MB
MOST_PIECES = 64  # each takes kilobytes, however few its rows are


class ParquetWriter(Writer):
    doubt = 10  # many rows compress better than few

    def __init__(self, file: BinaryIO, columns: Columns, name: str) -> None:
        self._group_bytes = min(ROW_GROUP_BYTES, columns.run.budget.work // 32)
        columns.run.resources.charge("pyarrow", LIBRARY_BYTES)
        super().__init__(file, columns, name)
        self._writer: Any = None
        self._held: list[Any] = []
        self._bytes = 0
        self._ends: list[int] = []  # of the files that checkpoints completed

    def use(self, columns: Columns) -> None:
        super().use(columns)
        self._tabulator = Tabulator(columns, typed=False)

    def render(self, part: Patterns) -> Iterator[Any]:
        yield self._tabulator.batch(part)

    def store(self, piece: Any) -> None:
        self._held.append(piece)
        self._bytes += piece.get_total_buffer_size()
        if self._bytes >= self._group_bytes:
            self._write_group()
        elif len(self._held) >= MOST_PIECES:
            self._held = pa.Table.from_batches(self._held).combine_chunks(pa.system_memory_pool()).to_batches()

    def _write_group(self) -> None:
        table = pa.Table.from_batches(self._held)
        if self._writer is None:
            self._writer = parquet.ParquetWriter(self.file, table.schema, memory_pool=pa.system_memory_pool())
        self._writer.write_table(table)
        self._held, self._bytes = [], 0
        if self._group_bytes < ROW_GROUP_BYTES:
            pa.default_memory_pool().release_unused()  # the encoders use it all the same, and it hoards for each thread

    def _complete(self) -> bool:
        """Whether there were rows since the last checkpoint."""
        if self._held:
            self._write_group()
        if self._writer is None:
            return False
        self._writer.close()
        self._writer = None
        return True

    def state(self) -> Json:
        if self._complete():
            self._ends.append(self.file.tell())
        return {"ends": self._ends}

    def go_on(self, state: Json) -> None:
        self._ends = state["ends"]
        self._cut_to(max(self._ends, default=0))

    def finish(self) -> None:
        if not self._ends:
            if self._writer is None and not self._held:
                self._held = [self._tabulator.batch(self.columns.blank)]
            self._complete()
        elif len(ends := self.state()["ends"]) > 1:
            from vatmine.writers.parquet_footer import join

            join(self.file, ends, self.name, partial(self.columns.run.resources.limit.check, "writing"))

    def abandon(self) -> None:
        if self._writer is not None:
            with suppress(OSError):
                self._writer.close()
