"""How far the files of an input are read, so that a later process can go on from there.

Readers are chains of generators. When the first is asked for more, the others have dealt with all that it gave, so
that is where reading pauses. One that holds rows back says so with `Parts.wait_while`, and one that remembers
something names that with `Parts.resumed`.
"""

from collections.abc import Iterator
from typing import TypeVar

from vatmine.readers.files import TextFile
from vatmine.readers.source import Job

T = TypeVar("T")


class Bookmark:
    def __init__(self, job: Job) -> None:
        self._job, self._opened = job, 0
        self._number = 0  # of the file that is being read
        self.rows = 0  # of that file, for a reader that counts them
        self._offset: int | None = 0
        self._line = 0
        job.parts.attributes("bookmark", self, "_number", "rows", "_offset", "_line")

    def is_next_read(self) -> bool:
        """Ask once for each file, in order."""
        self._opened += 1
        if self._opened - 1 > self._number:
            self._number, self.rows, self._offset, self._line = self._opened - 1, 0, 0, 0
        return self._opened - 1 < self._number or self._offset is None

    def chunks(self, file: TextFile, parsed: Iterator[T]) -> Iterator[T]:
        """`parsed` has one item for each chunk of `parse_file`, and is not begun."""
        if self._offset:
            file.go_to(self._offset, self._line, lambda: self._job.watch("passing", file.parsed or 0, "bytes", None))
            self._job.restore()
        for item in parsed:
            yield item
            self._offset, self._line = file.parsed, file.first_line
            self._job.parts.pause()
        self.end_file()

    def end_file(self) -> None:
        self._offset = None

    def through(self, files: Iterator[tuple[TextFile, Iterator[T]]]) -> Iterator[T]:
        for file, parsed in files:
            with file:
                if not self.is_next_read():
                    yield from self.chunks(file, parsed)
