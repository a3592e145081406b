"""How far the files of an input are read, so that a later process can go on from there.

Readers are chains of generators. When the first is asked for more, the others have dealt with all that it gave, so
that is where reading pauses. One that holds rows back says so with `Parts.wait_while`, and one that remembers
something names that with `Parts.resumed`. One that gathers records into batches is given them in parts, and ends a
batch with each part.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain
from typing import Generic, TypeVar

from vatmine.readers.files import TextFile
from vatmine.readers.source import Job

T = TypeVar("T")
OF_FILES, OF_TABLES = "bookmark", "tables"  # a table of text has the first, within the second


class Bookmark:
    """Files come each with an iterator that is not begun, and sets the file's `parsed` before it gives a chunk.

    Without `seeks`, that iterator finds the place in `parsed` when it begins, and passes over what lies before.
    """

    def __init__(self, job: Job, name: str = OF_FILES, seeks: bool = True) -> None:
        self._job, self._seeks, self._opened = job, seeks, 0
        self._number = 0  # of the file that is being read
        self.rows = 0  # of that file, for a reader that counts them
        self._offset: int | None = 0
        self._line = 0
        job.parts.attributes(name, self, "_number", "rows", "_offset", "_line")

    def is_next_read(self) -> bool:
        """Ask once for each file, in order."""
        self._opened += 1
        if self._opened - 1 > self._number:
            self._number, self.rows, self._offset, self._line = self._opened - 1, 0, 0, 0
        return self._opened - 1 < self._number or self._offset is None

    def end_file(self) -> None:
        self._offset = None

    def _find_place(self, file: TextFile, offset: int) -> None:
        if self._seeks:
            file.go_to(offset, self._line, lambda: self._job.watch("passing", file.parsed or 0, "bytes", None))
        else:
            file.parsed = offset
        self._job.restore()

    def _unread(self, files: Iterable[tuple[TextFile, Iterator[T]]]) -> Iterator[T]:
        for file, chunks in files:
            with file:
                if self.is_next_read():
                    continue
                if self._offset:
                    self._find_place(file, self._offset)
                for chunk in chunks:
                    self._offset, self._line = file.parsed, file.first_line
                    yield chunk
                self.end_file()

    def through(self, files: Iterable[tuple[TextFile, Iterator[T]]]) -> Iterator[T]:
        """The unread chunks, with a pause after each."""
        for chunk in self._unread(files):
            yield chunk
            self._job.parts.pause()

    def in_parts(self, files: Iterable[tuple[TextFile, Iterator[Iterable[T]]]]) -> Iterator[Iterator[T]]:
        """What the unread chunks hold. A part ends only where a checkpoint is due."""
        return map(chain.from_iterable, self._job.parts.of(self._unread(files)))


def forget_files(job: Job) -> None:
    """Once a table is read, so that no later one takes its place for its own."""
    job.parts.resumed(OF_FILES, lambda: None)


class Previewed(Generic[T]):
    """Files whose first entries say how all are read. Look at `head` as far as needed, and then read `in_parts`.

    A chunk must give its entries as often as it is asked. Where checkpoints are made, the files are opened again.
    """

    def __init__(
        self,
        files: Iterable[TextFile],
        chunks_of: Callable[[TextFile], Iterator[Iterable[T]]],
        job: Job,
        seeks: bool = True,
    ) -> None:
        self._files, self._chunks_of, self._job, self._seeks = iter(files), chunks_of, job, seeks
        self._opened: list[TextFile] = []
        self._seen: deque[Iterable[T]] = deque()
        self._chunks = self._from_start()

    def _from_start(self) -> Generator[Iterable[T], None, None]:
        for file in self._files:
            if self._job.parts.keeps:
                self._opened.append(file)
            with file:
                yield from self._chunks_of(file)

    def head(self) -> Iterator[T]:
        for chunk in self._chunks:
            self._seen.append(chunk)
            yield from chunk

    def _going_on(self) -> Iterator[Iterable[T]]:
        while self._seen:
            yield self._seen.popleft()
        yield from self._chunks

    def in_parts(self) -> Iterator[Iterator[T]]:
        if not self._job.parts.keeps:
            yield chain.from_iterable(self._going_on())
            return
        self._chunks.close()
        self._seen.clear()
        files = chain(map(TextFile.reopened, self._opened), self._files)
        yield from Bookmark(self._job, seeks=self._seeks).in_parts((file, self._chunks_of(file)) for file in files)
