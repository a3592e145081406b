"""The first rows as a table for a terminal. A pattern that is too wide goes on over several lines."""

import re
import shutil
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from vatmine.family.columns import Columns

NARROWEST = 16  # characters for a pattern
GAP, INDENT = "  ", "  "
_LABEL = re.compile(r"""(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\S)+""")  # it may be quoted, and hold blanks


def _width(text: str) -> int:
    """The places that it takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") - bool(unicodedata.combining(each)) for each in text)


def _pieces(text: str, room: int) -> Iterator[str]:
    """Whole labels where they fit a line, else their words, else parts of those."""
    for label in _LABEL.findall(text):
        for word in [label] if _width(label) <= room else label.split(" "):
            step = max(len(word), 1) if _width(word) <= room else room if word.isascii() else room // 2
            yield from (word[first : first + step] for first in range(0, len(word), step))


def _wrapped(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    lines: list[str] = []
    for piece in _pieces(text, width - len(INDENT)):
        if lines and _width(lines[-1]) + 1 + _width(piece) <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(INDENT * bool(lines) + piece)
    return lines


def _fitted(widths: list[int], texts: int) -> list[int]:
    """The first columns, which hold text, share what the numbers leave. The narrower get all that they need first."""
    room = shutil.get_terminal_size().columns - sum(widths[texts:]) - len(GAP) * (len(widths) - 1)
    fitted = list(widths)
    for done, column in enumerate(sorted(range(texts), key=widths.__getitem__)):
        fitted[column] = min(widths[column], max(NARROWEST, room // (texts - done)))
        room -= fitted[column]
    return fitted


def table_of(preview: list[list[str]], columns: Columns, needed: set[str]) -> str:
    """With the numbers that are always worth showing, and those that are `needed` besides."""
    texts, wanted = len(columns.leading) + len(columns.cells), {*columns.shown, *needed}
    kept = [i for i, name in enumerate(columns.names) if i < texts or name in wanted]
    rows = [[row[i] for i in kept] for row in preview]
    titles = [[name] for name in rows[0]]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    if _fitted(widths, texts) != widths:  # a title of two words then takes two lines
        titles[texts:] = [re.split(r"(?<=\w\w_)(?=\w\w)", name, maxsplit=1) for name in rows[0][texts:]]
        widths[texts:] = [
            max(map(_width, [*titles[i], *(row[i] for row in rows[1:])])) for i in range(texts, len(widths))
        ]
        widths = _fitted(widths, texts)

    def padded(column: int, text: str) -> str:
        blanks = " " * (widths[column] - _width(text))
        return text + blanks if column < texts else blanks + text

    cells = [titles, *([_wrapped(text, width) for text, width in zip(row, widths, strict=True)] for row in rows[1:])]
    lines = (line for row in cells for line in zip_longest(*row, fillvalue=""))
    return "\n".join(GAP.join(padded(*cell) for cell in enumerate(line)).rstrip() for line in lines)
