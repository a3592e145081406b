"""What every format's writer does."""

import io
import itertools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, BinaryIO, ClassVar

import numpy as np

from vatmine.errors import InputError, NoRoom
from vatmine.family.columns import Columns
from vatmine.family.view import View
from vatmine.run.amounts import in_bytes, rounded
from vatmine.run.state import Json
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.threads import in_order
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import Cursor, Window, cursor_of
from vatmine.vat.search.blocks import Block, Totals
from vatmine.writers import room
from vatmine.writers.files import writing
from vatmine.writers.parts import Cutter

SAMPLED_ROWS = 2000  # of a batch
NUMBERS = 3  # a row's numbers take about as much room as this many labels
WIDEST_MARKS = 64  # bytes around a label, or of a number, in any format


def units_of(totals: Totals) -> int:
    """What the size of a file is proportional to: its labels, and a few more for each row."""
    return sum((size + NUMBERS) * rows for size, rows in totals.by_size.items())


def first_batches(cursors: Iterable[Cursor], view: View) -> Iterator[Patterns]:
    """A sample of the rows of these blocks."""
    return (batch for cursor in cursors for batch in itertools.islice(view.read(cursor), 1))


class Writer(ABC):
    """Any thread may write. Rows are rendered on the calling thread, and only stored under a lock."""

    most_rows: ClassVar[int | None] = None
    doubt: ClassVar[int] = 2  # a sample of rows may make the file seem this many times its size
    parts: Parts = WHOLE  # of the work that feeds it
    own_parts: Parts = WHOLE  # the same, if it can go on with a file that an earlier process began

    def __init__(self, file: BinaryIO, columns: Columns, name: str) -> None:
        self.file, self.name = file, name
        self.place = room.place_of(file, name)
        self.written = self._checked = 0  # bytes: now, and at the last look at the disk
        self._streamed = Totals()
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

    def state(self) -> Json:
        """For a checkpoint, in a format that can go on: put every row in the file, and give what `go_on` needs."""
        raise NotImplementedError

    def go_on(self, state: Json) -> None:
        """With the draft of an earlier process, before any row is written."""
        raise NotImplementedError

    def take_part(self, parts: Parts) -> None:  # noqa: B027
        """Before `write_steps` on the cursors of one log, which a checkpoint holds."""

    def _cut_to(self, size: int) -> None:
        self.written = self.file.seek(size)
        self.file.truncate()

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
                f" write .csv or .parquet, or {room.remedy(self.columns.noun)}"
            )

    def twin(self, file: BinaryIO) -> "Writer":
        """One that writes as many bytes for the same rows."""
        return type(self)(file, self.columns, self.name)

    def bytes_a_unit(self, sample: Iterable[Patterns]) -> Fraction:
        """For each of `units_of`, judged by writing some rows to memory."""
        file, totals = io.BytesIO(), Totals()
        twin = self.twin(file)
        header = file.tell()
        for batch in sample:
            spread = batch.take(np.arange(0, batch.number, batch.number // SAMPLED_ROWS + 1))
            part = next(self.cutter.parts(spread))
            twin.write_batch(part)
            totals.by_size.update(part.sizes.tolist())
        twin.finish()
        return Fraction(file.tell() - header, max(1, units_of(totals)))

    def expect(self, totals: Totals, sample: Callable[[], Iterable[Patterns]], so_far: bool = False) -> None:
        """Refuse these rows if the file cannot hold them. With `so_far`, more may follow."""
        self.check_room(totals.patterns)
        units = units_of(totals)
        at_most = units * (self.cutter.widest + WIDEST_MARKS)
        if self.place is None or self.most_rows or at_most < room.SMALL:
            return
        free = max(room.SMALL, room.file_room(self.place, self.written))
        if at_most > free and (size := int(units * self.bytes_a_unit(sample()))) > self.doubt * free:
            noun = self.columns.noun
            raise NoRoom(
                f"{self.name}: {'at least' if so_far else 'about'} {rounded(totals.patterns)} {noun} would take"
                f" {in_bytes(size)}, and there is room for {in_bytes(free)}; {room.remedy(noun)}"
            )

    def _rendered(self, batch: Patterns) -> Iterator[Any]:
        for part in self.cutter.parts(batch):
            yield from self.render(part)

    def _steps(self, cursor: Cursor, view: View) -> Iterator[Iterable[Any]]:
        """The pieces that each move of the cursor gives."""
        return map(self._rendered, view.read(cursor))

    def _put(self, piece: Any) -> None:
        with self._lock, writing(self.name):
            self.store(piece)
            if self.place is not None:
                self.written = self.columns.run.resources.progress.written = self.file.tell()
                if self.written >= self._checked + room.SMALL:
                    self._checked = self.written
                    room.check_reserve(self.place, self.name, self.written, self.columns.noun)

    def write_steps(self, cursor: Cursor, view: View, until: Callable[[], bool] = lambda: False) -> Iterator[None]:
        """Write a block, with a chance to stop after each piece. `until` ends it where the cursor can go on."""
        for pieces in self._steps(cursor, view):
            yield from map(self._put, pieces)
            if until():
                return

    def block_steps(self, block: Block) -> Iterator[None]:
        """As `write_steps`, for a block from the run's search. One folded entry may take any number of steps."""
        run = self.columns.run
        window = Window(run.kind.is_set, run.query.min_size, run.max_size)
        view, columns = View(window), len(self.columns.stored)
        with self._lock:
            self._streamed.add(block.tallies, window.min_size, window.max_size)
            self.expect(self._streamed, lambda: first_batches([cursor_of(block.data, columns)], view), so_far=True)
        return self.write_steps(cursor_of(block.data, columns), view)

    def write_batch(self, batch: Patterns) -> None:
        for piece in self._rendered(batch):
            self._put(piece)

    def write_in_order(self, batches: Iterable[Patterns], threads: int) -> None:
        parts = (part for batch in batches for part in self.cutter.parts(batch))
        for pieces in in_order(lambda part: list(map(self.keep, self.render(part))), parts, threads):
            for piece in pieces:
                self._put(piece)
