"""XML, a piece at a time. No DTD is fetched, and no entity is expanded.

The parser cannot seek. It is given the records that are done while it has no handlers, so no Python runs for them.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain
from typing import Generic, TypeVar
from xml.parsers import expat

from vatmine.buffer.budget import MB
from vatmine.errors import BudgetError, InputError
from vatmine.readers.files import TextFile
from vatmine.readers.source import Job

T = TypeVar("T")


class XmlRecords(ABC, Generic[T]):
    """Follows the elements of a file, from the first that starts after the bytes that it has as `parsed`."""

    def __init__(self, file: TextFile, job: Job) -> None:
        self.file, self.job = file, job
        self.parser = expat.ParserCreate("utf-8" if job.reading.encoding else None)
        self.parser.EntityDeclHandler = self._refuse_entity
        self._done: list[T] = []
        self._passed = file.parsed or 0

    @abstractmethod
    def start(self, tag: str, attributes: dict[str, str]) -> None: ...

    @abstractmethod
    def end(self, tag: str) -> None: ...

    def give(self, record: T) -> None:
        """From `end`."""
        self._done.append(record)
        self.file.parsed = self.parser.CurrentByteIndex

    @property
    def where(self) -> str:
        return f"{self.file.name}, line {self.parser.CurrentLineNumber}"

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise InputError(f"{self.where}: the entity {name!r} is declared, and entities are not expanded; write it out")

    def _start_if_unread(self, tag: str, attributes: dict[str, str]) -> None:
        if self.parser.CurrentByteIndex >= self._passed:
            self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end
            self.start(tag, attributes)

    def _parse(self, data: bytes) -> None:
        try:
            self.parser.Parse(data, not data)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise InputError(f"{self.file.name}, line {error.lineno}: this is not XML ({cause}); mend it") from None
        except InputError:
            raise
        except (ValueError, LookupError) as error:
            raise InputError(f"{self.file.name}: {error}; name its encoding with --encoding") from None

    def _pieces(self) -> Iterator[bytes]:
        """The last is empty. The parser holds a tag or a comment until its end, so those may not be too long."""
        parser, most = self.parser, self.job.longest // 2
        held = reached = 0
        for data in chain(iter(lambda: self.file.read(2 * self.job.step), b""), [b""]):
            held = held + len(data) if parser.CurrentByteIndex in (reached, -1) else 0
            reached = max(reached, parser.CurrentByteIndex) if held else parser.CurrentByteIndex
            if held > most:
                raise BudgetError(
                    f"{self.where}: a tag or a comment takes over {most // MB} MB; shorten it, or raise --memory"
                )
            yield data

    def chunks(self) -> Iterator[list[T]]:
        """The records that end in each piece. No chunk is empty, so a checkpoint after one has come further."""
        fed = 0
        for data in self._pieces():
            fed += len(data)
            if fed <= self._passed:
                self.job.watch("passing", fed, "bytes", fed / max(self._passed, 1))
            else:
                self.job.advance(len(data), self.file.share())
                self.parser.StartElementHandler = self.parser.StartElementHandler or self._start_if_unread
            self._parse(data)
            if self._done:
                done, self._done = self._done, []
                yield done
