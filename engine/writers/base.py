"""What every format's writer does."""

import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, ClassVar

from vatmine.errors import InputError
from vatmine.family.columns import Columns
from vatmine.family.view import View
from vatmine.storage.threads import in_order
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import Cursor, Window, cursor_of
from vatmine.vat.search.blocks import Block
from vatmine.writers.files import writing


class Writer(ABC):
    """Any thread may write. Rows are rendered on the calling thread, and only stored under a lock."""

    most_rows: ClassVar[int | None] = None

    def __init__(self, file: BinaryIO, columns: Columns, name: str) -> None:
        self.file, self.columns, self.name = file, columns, name
        self._lock = threading.Lock()

    @abstractmethod
    def render(self, batch: Patterns) -> Iterator[Any]:
        """The batch in pieces for `store`. Each is good until the next is asked for."""

    @abstractmethod
    def store(self, piece: Any) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Complete the file."""

    def abandon(self) -> None:  # noqa: B027
        """Let go of a file that will not be completed."""

    def keep(self, piece: Any) -> Any:
        """A piece that stays good."""
        return piece

    def check_room(self, rows: int) -> None:
        if self.most_rows and rows > self.most_rows:
            raise InputError(
                f"{self.name}: this format holds at most {self.most_rows:,} rows;"
                " keep fewer with --top, or write .csv or .parquet"
            )

    def _pieces(self, cursor: Cursor, view: View) -> Iterator[Any]:
        for batch in view.read(cursor):
            yield from self.render(batch)

    def _put(self, piece: Any) -> None:
        with self._lock, writing(self.name):
            self.store(piece)

    def write_steps(self, cursor: Cursor, view: View) -> Iterator[None]:
        """Write a block, with a chance to stop after each piece."""
        return map(self._put, self._pieces(cursor, view))

    def block_steps(self, block: Block) -> Iterator[None]:
        """As `write_steps`, for a block from the run's search. One folded entry may take any number of steps."""
        run = self.columns.run
        window = Window(run.kind.is_set, run.query.min_size, run.max_size)
        return self.write_steps(cursor_of(block.data, len(self.columns.stored)), View(window))

    def write_block(self, block: Block) -> None:
        deque(self.block_steps(block), 0)

    def write_batch(self, batch: Patterns) -> None:
        for piece in self.render(batch):
            self._put(piece)

    def write_in_order(self, batches: Iterable[Patterns], threads: int) -> None:
        step = self.batch_rows
        parts = (batch.part(first, first + step) for batch in batches for first in range(0, batch.number, step))
        for pieces in in_order(lambda part: list(map(self.keep, self.render(part))), parts, threads):
            for piece in pieces:
                self._put(piece)

    @property
    def batch_rows(self) -> int:
        """How many rows may be held in rendered form, judging by the longest label."""
        starts = self.columns.run.alphabet.texts.starts
        return max(1, (1 << 19) // int((starts[1:] - starts[:-1]).max(initial=32)))
