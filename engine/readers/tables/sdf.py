"""An SD file as a table: a column of molfiles, one of their titles, and one for each property."""

import re
from collections.abc import Iterator

from vatmine.options.reading import MOLFILE
from vatmine.readers.files import TextFile
from vatmine.readers.grids.grid import Table
from vatmine.readers.objects.molecules import BLOCK
from vatmine.readers.source import Job
from vatmine.readers.tables.rows import Sized, mappings
from vatmine.readers.values import as_text

TITLE = "_Name"  # as RDKit calls it
PROPERTY = re.compile(r">[^<]*<(.*)>")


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


def _rows(file: TextFile, job: Job) -> Iterator[Sized]:
    lines: list[str] = []
    first, size = 1, 0
    for number, line in file.every_line(job.longest // 8):
        if line.startswith("$$$$"):
            yield (first, _row(lines or [""])), size
            lines, first, size = [], number + 1, 0
            continue
        lines.append(line.rstrip())
        size += len(line) + 1
        if size > job.longest // 8:
            raise job.too_long(f"{file.name}, line {first}", " as Python objects, perhaps because $$$$ is missing")
    if any(lines):
        yield (first, _row(lines)), size


def table(file: TextFile, job: Job) -> Table:
    return mappings(file.name, "line", _rows(file, job), job, as_text)
