"""Cut a text file into chunks of whole records, for a reader that is written in Python."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from vatmine.readers.files import TextFile
from vatmine.readers.source import Job
from vatmine.readers.text.chunks import last_line

T = TypeVar("T")


@dataclass(frozen=True)
class Chunk(Generic[T]):
    """Its entries are read whenever they are asked for."""

    text: bytes
    line: int  # the number of its first
    read: Callable[[bytes, int], Iterator[T]]

    def __iter__(self) -> Iterator[T]:
        return self.read(self.text, self.line)


def _pieces(file: TextFile, size: int, longest: int, cut: Callable[[bytearray, int], int]) -> Iterator[bytes]:
    held = bytearray()
    with io.BufferedReader(file) as source:
        while more := source.read(max(size, len(held) // 2)):
            held += more
            end = cut(held, len(held))
            if not end and len(held) > longest + 1:
                end = len(held)
            if end:
                piece, held = bytes(memoryview(held)[:end]), held[end:]
                yield piece
        if held:
            yield bytes(held)


def chunks_of(
    file: TextFile,
    read: Callable[[bytes, int], Iterator[T]],
    longest: int,
    job: Job,
    cut: Callable[[bytearray, int], int] = last_line,
) -> Iterator[Chunk[T]]:
    """`read` takes a text and the number of its first line. It must refuse a record of over `longest` bytes."""
    for text in _pieces(file, job.step, longest, cut):
        chunk = Chunk(text, file.first_line, read)
        file.parsed = (file.parsed or 0) + len(text)
        file.first_line += text.count(b"\n")
        if b"\r" in text:
            file.first_line += text.count(b"\r") - text.count(b"\r\n")
        job.advance(len(text), file.share())
        yield chunk
