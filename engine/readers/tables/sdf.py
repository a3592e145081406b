"""An SD file as a table: a column of molfiles, one of their titles, and one for each property."""

import re
from collections.abc import Iterator
from functools import partial

from vatmine.options.reading import MOLFILE
from vatmine.readers.bookmark import Previewed
from vatmine.readers.files import TextFile, every_line
from vatmine.readers.grids.grid import Table
from vatmine.readers.objects.molecules import BLOCK
from vatmine.readers.source import Job
from vatmine.readers.tables.chunked import chunked_mappings
from vatmine.readers.tables.rows import Sized
from vatmine.readers.text.chunks import last_line
from vatmine.readers.text.lines import Chunk, chunks_of

TITLE = "_Name"  # as RDKit calls it
PROPERTY = re.compile(r">[^<]*<(.*)>")
LINE_END = re.compile(rb"\r\n?|\n")
WIDEST_CHARACTER = 4  # bytes


def _row(lines: list[str]) -> dict[str, str]:
    """A property is a line that names it, and the lines of its value up to a blank one."""
    end = next((i + 1 for i, line in enumerate(lines) if i > 2 and line.startswith("M  END")), len(lines))
    row, name = {MOLFILE: BLOCK + "\n".join(lines[:end]), TITLE: lines[0]}, None
    for line in lines[end:]:
        if not line:
            name = None
        elif name is not None:
            row[name] += f" {line}"
        elif found := PROPERTY.match(line):
            name = found[1]
            row[name] = ""
    return row


def _last_molecule(buffer: bytearray, size: int) -> int:
    """Where the last whole line that ends a molecule ends, or 0."""
    end = last_line(buffer, size)
    mark = max(buffer.rfind(b"\n$$$$", 0, end), buffer.rfind(b"\r$$$$", 0, end))
    line_end = LINE_END.search(buffer, mark + 1) if mark >= 0 else None
    return line_end.end() if line_end else 0


def _chunks(file: TextFile, job: Job) -> Iterator[Chunk[Sized]]:
    longest = job.longest // 8

    def rows(text: bytes, first: int) -> Iterator[Sized]:
        lines: list[str] = []
        size = 0
        for number, line in every_line(text, file.name, first, longest):
            if line.startswith("$$$$"):
                yield (first, _row(lines or [""])), size
                lines, first, size = [], number + 1, 0
                continue
            lines.append(line.rstrip())
            size += len(line) + 1
            if size > longest:
                raise job.too_long(f"{file.name}, line {first}", " as Python objects, perhaps because $$$$ is missing")
        if any(lines):
            yield (first, _row(lines)), size

    return chunks_of(file, rows, WIDEST_CHARACTER * longest, job, _last_molecule)


def table(file: TextFile, job: Job) -> Table:
    rows = Previewed([file], partial(_chunks, job=job), job)
    return chunked_mappings(file.name, rows.head(), rows.in_parts(), job)
