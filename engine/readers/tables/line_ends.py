"""A stray sign that ends the lines of a table, as in `milk,bread;`, is no delimiter and no part of a cell."""

import re
from collections.abc import Iterable

from vatmine.readers.files import HEAD, Rewritten, TextFile


def stray_end(lines: list[str], signs: Iterable[str]) -> str | None:
    """The sign that ends most lines and stands within none, while another does. The lines have no quoted cells."""
    lines = [line.strip(" ") for line in lines if line.strip()]
    for sign in signs:
        inner = "".join(line.rstrip(f"{sign} ") for line in lines)
        ends_most = 2 * sum(line.endswith(sign) for line in lines) > len(lines)
        if ends_most and sign not in inner and any(other in inner for other in signs):
            return sign
    return None


class WithoutEnds(Rewritten):
    """The rest of a text file, without a sign wherever it ends a line."""

    def __init__(self, file: TextFile, sign: str) -> None:
        self._stray = f"{sign} ".encode()
        super().__init__(file)

    def _more(self) -> bytes:
        while data := self._source.read(HEAD):
            *lines, last = re.split(rb"([\r\n])", self._held + data)
            kept = last.rstrip(self._stray)
            self._held = last[len(kept) :]
            if data := b"".join(line.rstrip(self._stray) for line in lines) + kept:
                return data
        return b""
