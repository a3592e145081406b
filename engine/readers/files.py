"""Files and standard input as streams of UTF-8: decompressed, with no byte-order mark, and with a head to look at."""

import codecs
import importlib
import io
import itertools
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from vatmine.buffer.system import release_library_pages
from vatmine.errors import InputError, Offer

COMPRESSORS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2", ".zst": "pyarrow"}
HEAD, LONGEST_HEAD = 1 << 17, 1 << 22
NOT_UTF8 = "the text is not UTF-8; name its encoding, such as --encoding cp1252 or --encoding utf-16"
ENCODINGS = (Offer({"encoding": "cp1252"}), Offer({"encoding": "utf-16"}))


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def extension_of(path: str) -> str:
    """The extension in lower case, before that of any compression."""
    stem, extension = os.path.splitext(path.lower())
    return os.path.splitext(stem)[1] if extension in COMPRESSORS else extension


def arrow(module: str = "pyarrow") -> Any:
    """Import a part of Arrow, and give back the memory that loading it touched."""
    known = module in sys.modules
    loaded = importlib.import_module(module)
    if not known:
        release_library_pages()
    return loaded


@contextmanager
def reading_errors(name: str, *others: type[Exception]) -> Iterator[None]:
    """Report a library's failure to read a file as bad input."""
    failures: tuple[type[Exception], ...] = (OSError, EOFError, lzma.LZMAError, zlib.error, *others)
    try:
        yield
    except InputError:
        raise
    except UnicodeError as error:
        raise InputError(f"{name}: {error}; name the file's encoding with --encoding") from error
    except failures as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise InputError(f"{name}: cannot be read ({cause}); check the path, and that the file is whole") from error


def open_bytes(path: str, closing: ExitStack) -> Any:
    if path == "-":
        return sys.stdin.buffer
    file = closing.enter_context(open(path, "rb"))
    module = COMPRESSORS.get(os.path.splitext(path.lower())[1])
    if module == "pyarrow":
        return closing.enter_context(arrow().CompressedInputStream(file, "zstd"))
    return closing.enter_context(importlib.import_module(module).open(file)) if module else file


def _too_long(name: str, number: int, longest: int) -> InputError:
    return InputError(f"{name}, line {number}: the line has over {longest:,} bytes; split it, or raise --memory")


def _lines(source: Any, name: str, first: int, longest: int) -> Iterator[tuple[int, str]]:
    with io.TextIOWrapper(source, "latin-1") as text:
        for number, line in enumerate(iter(lambda: text.readline(longest), ""), first):
            if len(line) == longest:
                raise _too_long(name, number, longest)
            try:
                line = line if line.isascii() else line.encode("latin-1").decode()
            except UnicodeDecodeError:
                raise InputError(f"{name}, line {number}: {NOT_UTF8}", *ENCODINGS) from None
            yield number, line


def _filled(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    return ((number, trimmed) for number, line in lines if (trimmed := line.strip()))


def every_line(text: bytes, name: str, first: int, longest: int) -> Iterator[tuple[int, str]]:
    """Those of a part of a file, as they stand, each after its number."""
    return _lines(io.BytesIO(text), name, first, longest)


def numbered_lines(text: bytes, name: str, first: int, longest: int) -> Iterator[tuple[int, str]]:
    """As `TextFile.lines`, for a part of a file."""
    return _filled(every_line(text, name, first, longest))


class TextFile(io.RawIOBase):
    """`head` is the start of the file, which `read` gives too, unless `skip` drops some of it first."""

    def __init__(self, path: str, encoding: str | None = None) -> None:
        self.name, self._encoding = name_of(path), encoding
        self.first_line = 1
        self.parsed: int | None = 0  # the bytes that were given as chunks; None if what follows is not to be read
        self._closing = ExitStack()
        try:
            self._recoded = encoding is not None and "a".encode(encoding) and codecs.lookup(encoding).name != "utf-8"
        except LookupError:
            raise InputError(f"--encoding {encoding} is unknown; try cp1252, latin-1 or utf-16") from None
        with reading_errors(self.name):
            self._file = open_bytes(path, self._closing)
            self._decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
        self._read_head()
        self._refuse_fence()

    def reopened(self) -> "TextFile":
        """The same file from its start. It is not standard input."""
        return TextFile(self.name, self._encoding)

    def _refuse_fence(self) -> None:
        """Data that was pasted from a chat or a page may still be between its fences, perhaps after a few words."""
        for number, line in enumerate(self.head[:1024].splitlines()[:5], 1):
            if re.fullmatch(rb"\s*(`{3,}|~{3,}) ?\w*\s*", line):
                raise InputError(
                    f"{self.name}, line {number}: this is a Markdown fence; keep only the lines between the fences"
                )
            if b'"' in line or b"<" in line:  # what follows may be quoted text
                return

    def _read_head(self) -> None:
        start = self._more()
        while (following := self._more()) and len(start) < LONGEST_HEAD and len(start.splitlines()) < 3:
            start += following
        self.whole = not following
        self.head = (start + following).removeprefix(codecs.BOM_UTF8)
        self._ahead = memoryview(self.head)

    def _more(self) -> bytes:
        with reading_errors(self.name):
            data: bytes = self._file.read(HEAD)
            return self._decoder.decode(data, final=len(data) < HEAD).encode() if self._recoded else data

    def lengthen_head(self) -> None:
        """Double it. Nothing may have been read or skipped yet."""
        parts = [self._more() for _ in range(len(self.head) // HEAD + 1)]
        self.whole = not parts[-1]
        self.head += b"".join(parts)
        self._ahead = memoryview(self.head)

    def head_lines(self) -> list[str]:
        """The whole lines of the head, with their line breaks."""
        lines = self.head.splitlines(keepends=True)
        if not self.whole and len(lines) > 1:
            lines.pop()
        try:
            return [codecs.utf_8_decode(line, "strict", self.whole)[0] for line in lines]
        except UnicodeDecodeError as error:
            raise InputError(f"{self.name}, line {lines.index(error.object) + 1}: {NOT_UTF8}", *ENCODINGS) from None

    def skip(self, lines: int) -> None:
        self._ahead = self._ahead[sum(map(len, bytes(self._ahead).splitlines(keepends=True)[:lines])) :]
        self.first_line += lines

    def go_to(self, parsed: int, line: int, watch: Callable[[], None]) -> None:
        """Go on where another reading of the file had come. Only a plain file can seek; others are read up to there."""
        done, spare = min(parsed, len(self._ahead)), memoryview(bytearray(HEAD))
        self._ahead = self._ahead[done:]
        if not self._recoded and self.share() is not None:
            self._file.seek(parsed - done, os.SEEK_CUR)
            done = parsed
        while done < parsed and (count := self.readinto(spare[: parsed - done])):
            self.parsed = done = done + count
            watch()
        self.parsed, self.first_line = parsed, line

    def lines(self, longest: int) -> Iterator[tuple[int, str]]:
        """Each line that is not blank, trimmed, after its number."""
        return _filled(_lines(io.BufferedReader(self), self.name, self.first_line, longest))

    def bare_lines(self, longest: int) -> Iterator[str]:
        """As `lines`, without their numbers and with no step of Python's for each."""
        return itertools.chain.from_iterable(
            filter(None, map(str.strip, block.split("\n"))) for block in self._blocks(longest)
        )

    def _blocks(self, longest: int) -> Iterator[str]:
        number = self.first_line
        with io.TextIOWrapper(io.BufferedReader(self), "latin-1") as text:
            while block := text.read(min(HEAD, longest)):
                rest = text.readline(longest)
                if len(rest) == longest:
                    raise _too_long(self.name, number + block.count("\n"), longest)
                block += rest
                try:
                    yield block.encode("latin-1").decode()
                except UnicodeDecodeError as error:
                    number += block.count("\n", 0, error.start)
                    raise InputError(f"{self.name}, line {number}: {NOT_UTF8}", *ENCODINGS) from None
                number += block.count("\n")

    def first_lines(self, count: int, size: int, longest: int) -> Iterator[tuple[int, str]]:
        """As `lines`, for at least so many or so many bytes of them, but leaving them to be read."""
        while not self.whole and len(self.head) < size + longest:
            lines = self.head.splitlines()[:-1]
            if sum(map(bool, lines)) >= count or sum(map(len, lines)) >= size:
                break
            self.lengthen_head()
        end = max(map(self.head.rfind, b"\r\n")) + 1
        is_cut = not self.whole and len(self.head) - end < longest
        return numbered_lines(self.head[:end] if is_cut else self.head, self.name, self.first_line, longest)

    def share(self) -> float | None:
        """How much of it has been read, if it is a plain file."""
        if not isinstance(self._file, io.BufferedReader) or self._file.closed or not self._file.seekable():
            return None
        return self._file.tell() / max(os.fstat(self._file.fileno()).st_size, 1)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ahead and self._recoded:
            self._ahead = memoryview(self._more())
        if self._ahead or self._recoded:
            part, self._ahead = self._ahead[: len(buffer)], self._ahead[len(buffer) :]
            buffer[: len(part)] = part
            return len(part)
        with reading_errors(self.name):
            return int(self._file.readinto(buffer))

    def close(self) -> None:
        self._closing.close()
        super().close()


class Rewritten(TextFile):
    """The rest of a text file, as a subclass's `_more` changes it."""

    def __init__(self, file: TextFile) -> None:
        vars(self).update(vars(file))
        self._source, self._recoded = file, True
        self._held = b""  # the end of what was read, whose fate depends on what follows
        self._read_head()


class Substituted(Rewritten):
    """The rest of a text file, with one byte in place of each occurrence of some text."""

    def __init__(self, file: TextFile, text: bytes, byte: bytes) -> None:
        self._text, self._byte = text, byte
        super().__init__(file)

    def _more(self) -> bytes:
        while data := self._source.read(HEAD):
            if self._byte in data:
                raise InputError(f"{self.name}: this is binary data, not text; check --format and --encoding")
            data = (self._held + data).replace(self._text, self._byte)
            data, self._held = data[: 1 - len(self._text)], data[1 - len(self._text) :]
            if data:
                return data
        data, self._held = self._held, b""
        return data
