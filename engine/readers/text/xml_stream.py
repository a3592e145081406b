"""XML, a piece at a time. No DTD is fetched, and no entity is expanded."""

from collections.abc import Callable, Iterator
from itertools import chain
from xml.parsers import expat

from vatmine.buffer.budget import MB
from vatmine.errors import BudgetError, InputError
from vatmine.readers.files import TextFile
from vatmine.readers.source import Job


def parser_for(
    file: TextFile, start: Callable[[str, dict[str, str]], None], end: Callable[[str], None], job: Job
) -> expat.XMLParserType:
    parser = expat.ParserCreate("utf-8" if job.reading.encoding else None)

    def entity(name: str, *_: object) -> None:
        where = f"{file.name}, line {parser.CurrentLineNumber}"
        raise InputError(f"{where}: the entity {name!r} is declared, and entities are not expanded; write it out")

    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = start, end, entity
    return parser


def fed(parser: expat.XMLParserType, file: TextFile, job: Job) -> Iterator[None]:
    """Give the parser the file, with a pause after each piece."""
    with file:
        held = reached = 0
        for data in chain(iter(lambda: file.read(1 << 16), b""), [b""]):
            held = held + len(data) if parser.CurrentByteIndex in (reached, -1) else 0
            reached = max(reached, parser.CurrentByteIndex) if held else parser.CurrentByteIndex
            if held > job.longest // 2:  # the parser holds a tag or a comment until its end
                raise BudgetError(
                    f"{file.name}, line {parser.CurrentLineNumber}: a tag or a comment takes over "
                    f"{job.longest // 2 // MB} MB; shorten it, or raise --memory"
                )
            try:
                parser.Parse(data, not data)
            except expat.ExpatError as error:
                cause = expat.ErrorString(error.code)
                raise InputError(f"{file.name}, line {error.lineno}: this is not XML ({cause}); mend it") from None
            except InputError:
                raise
            except (ValueError, LookupError) as error:
                raise InputError(f"{file.name}: {error}; name its encoding with --encoding") from None
            yield
