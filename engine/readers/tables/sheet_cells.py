"""The rows of a worksheet's XML (ECMA-376, part 1, 18.3), as Python values.

Rows and cells are cut out by regular expressions, and the text of a cell is interpreted once, however often it recurs.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import fromstring

from vatmine.readers.source import Job

PIECE = 1 << 17
PREFIX = re.compile(rb"<(\w+:)?worksheet\b")
ATTRIBUTE = re.compile(rb"""([\w:]+)\s*=\s*["']([^"']*)""")
ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["'](\d+)""")
ROW = re.compile(rb"<row(?=[\s/>])([^>]*)>")
# A cell's column if its first attribute gives it, and the rest of it.
CELL = re.compile(rb'<c(?=[\s/>])(?: r="([A-Z]{1,3})\d+")?([^>]*+(?:(?<=/)>|>[^<]*+(?:<(?!/c\s*>)[^<]*+)*+))')
PLAIN = re.compile(rb"<v>([^<&]*)</v>|<is><t>([^<&\r]*)</t></is>")
COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
MOST_COLUMNS = 1 << 14


class Unsaved(NamedTuple):
    """The cell of a formula that was never calculated, and what stands in for its value."""

    value: Any


@cache
def column_number(letters: bytes) -> int:
    """From 0."""
    number = -1
    for letter in letters:
        number = 26 * (number + 1) + letter - ord("A")
    if number >= MOST_COLUMNS:
        raise ValueError(f"there is no column {letters.decode()}")
    return number


@lru_cache(1 << 10)
def _attributes(tag: bytes) -> dict[bytes, bytes]:
    return dict(ATTRIBUTE.findall(tag))


def rich_text(element: Any) -> str:
    """The text of a string's runs, without its phonetic guides."""
    return "".join(part.text or "" for path in ("{*}t", "{*}r/{*}t") for part in element.iterfind(path))


class Cells(dict[bytes, Any]):
    """The value of each cell's text. `number` reads a number in a style, and `date` one in ISO's notation."""

    def __init__(
        self, strings: list[str], number: Callable[[float, int], Any], date: Callable[[str], Any], is_stale: bool
    ) -> None:
        self._strings, self._number, self._date = strings, number, date
        self._is_stale = is_stale  # the workbook asks to be calculated, so a formula's 0 may be a placeholder
        self.has_unsaved = False

    def _value(self, text: str | None, attributes: dict[bytes, bytes]) -> Any:
        kind = attributes.get(b"t", b"n")
        if not text:
            return None
        if kind == b"n":
            number = int(text) if text.lstrip("-").isdigit() else float(text)
            return self._number(number, int(attributes.get(b"s", 0)))
        if kind == b"s":
            return self._strings[int(text)]
        if kind == b"b":
            return text in ("1", "true")
        return self._date(text) if kind == b"d" else text

    def __missing__(self, cell: bytes) -> Any:
        tag, _, content = cell.partition(b">")
        attributes = _attributes(tag)
        if not content:
            value = None
        elif plain := PLAIN.fullmatch(content):
            value = self._value((plain[1] or plain[2] or b"").decode(), attributes)
        else:
            element = fromstring(b"<c>%b</c>" % content.partition(b"<extLst")[0])
            inline = element.find("is")
            value = self._value(element.findtext("v") if inline is None else rich_text(inline), attributes)
            is_lacking = value is None and (attributes.get(b"t") != b"str" or element.find("v") is None)
            if element.find("f") is not None and (is_lacking or (self._is_stale and value == 0)):
                value, self.has_unsaved = Unsaved(value), True
        self[cell] = value
        return value


def pieces_of(source: IO[bytes], path: str, job: Job) -> Iterator[bytes]:
    """The sheet's text without the prefix of its namespace, in pieces that cut no row and no merged range."""
    rest = source.read(PIECE)
    if not (root := PREFIX.search(rest)):
        raise ValueError("a sheet is not a worksheet in UTF-8")
    prefix, is_whole = root[1] or b"", False
    while rest:
        more = source.read(max(PIECE, len(rest)))
        cut = max(rest.rfind(b"<%b%b" % (prefix, tag)) for tag in (b"row ", b"row>", b"mergeCell "))
        if closed := rest.find(b"</%bsheetData" % prefix) >= 0 or is_whole:
            cut = rest.rfind(b"<")
        is_whole = closed
        piece, rest = (rest[: max(cut, 0)], rest[max(cut, 0) :] + more) if more else (rest, b"")
        if len(rest) > job.longest // 2:
            raise job.too_long(path)
        if prefix:
            piece = piece.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
        if not more and not re.search(rb"</worksheet\s*>", piece):
            raise ValueError("a sheet is cut short")
        yield COMMENT.sub(b"", piece) if b"<!--" in piece else piece


def _row(text: bytes, cells: Cells) -> list[Any]:
    row: list[Any] = []
    for letters, cell in CELL.findall(text):
        if not letters:
            letters = _attributes(cell.partition(b">")[0]).get(b"r", b"").rstrip(b"0123456789")
        gap = column_number(letters) - len(row) if letters else 0
        if gap < 0:
            row[gap] = cells[cell]
            continue
        if gap:
            row += [None] * gap
        row.append(cells[cell])
    return row


def rows_of(
    pieces: Iterator[bytes], cells: Cells, is_wanted: Callable[[int], bool]
) -> Iterator[tuple[int, list[Any], int]]:
    """Each row's number, its values if that number is wanted, and about its bytes."""
    number = held = 0
    for piece in pieces:
        parts = ROW.split(piece)
        for tag, text in zip(parts[1::2], parts[2::2], strict=True):
            given = ROW_NUMBER.search(tag)
            number = int(given[1]) if given else number + 1
            yield number, _row(text, cells) if is_wanted(number) else [], len(text) // 2
        held += len(piece)
        if held > 16 * PIECE:
            cells.clear()
            held = 0
