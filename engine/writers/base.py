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
from vatmine.writers.parts import Cutter


class Writer(ABC):
    """Any thread may write. Rows are rendered on the calling thread, and only stored under a lock."""

    most_rows: ClassVar[int | None] = None

    def __init__(self, file: BinaryIO, columns: Columns, name: str) -> None:
        self.file, self.name = file, name
        self._lock = threading.Lock()
        self.use(columns)

    def use(self, columns: Columns) -> None:
        """Go on with the rows of another run, whose columns have the same names. No thread may be writing."""
        self.columns, self.cutter = columns, Cutter(columns)

    @abstractmethod
    def render(self, part: Patterns) -> Iterator[Any]:
        """A part of a batch in pieces for `store`. Each is good until the next is asked for."""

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

    def _rendered(self, batch: Patterns) -> Iterator[Any]:
        for part in self.cutter.parts(batch):
            yield from self.render(part)

    def _pieces(self, cursor: Cursor, view: View) -> Iterator[Any]:
        for batch in view.read(cursor):
            yield from self._rendered(batch)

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
        for piece in self._rendered(batch):
            self._put(piece)

    def write_in_order(self, batches: Iterable[Patterns], threads: int) -> None:
        parts = (part for batch in batches for part in self.cutter.parts(batch))
        for pieces in in_order(lambda part: list(map(self.keep, self.render(part))), parts, threads):
            for piece in pieces:
                self._put(piece)
