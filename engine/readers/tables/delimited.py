"""CSV, TSV and the like as a table. The csv module reads the head, to find the delimiter; a kernel reads the rows."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from vatmine.errors import InputError, Offer
from vatmine.readers.bookmark import Bookmark
from vatmine.readers.files import Substituted, TextFile, extension_of
from vatmine.readers.grids.grid import HEAD_ROWS, NO_LOOSE, Grid, Table
from vatmine.readers.source import Job
from vatmine.readers.strings import opening_with, patched
from vatmine.readers.tables.columns import folded, named_columns
from vatmine.readers.tables.line_ends import WithoutEnds, stray_end
from vatmine.readers.text.chunks import Parser, last_line, parse_file
from vatmine.vat.bulk.parse.delimited import FAULTS, FIXED, LOOSE, QUOTE, REFUSED, SKIPPED, last_row, parse_delimited
from vatmine.vat.bulk.parse.scan import CR, RECORDS, SIGNAL, Parsed
from vatmine.vat.jit import U8, prepare
from vatmine.vat.records import Records
from vatmine.vat.texts import Texts, copy_spans, texts_of

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
TABBED = (".tsv", ".tab")
STAND_IN = "\x02"  # for a delimiter of several bytes
LONG_HINT = ", perhaps because a quote is not closed"
SPELLED = {"tab": "\t", "\\t": "\t", "space": " ", "blank": " "}
SPARSEST = 3
QUOTED = re.compile(rb'"((?:[^"]|"")*+)"')


def character(given: str, flag: str) -> str:
    given = SPELLED.get(given.lower(), given)
    if len(given) != 1 or not given.isascii() or given in '"\r\n\0':
        raise InputError(f"{flag} {given!r} will not do; give one ASCII character, or the word tab or space")
    return given


def _several_characters(given: str | None) -> str:
    """The delimiter if it takes more than a byte, and else nothing."""
    if not given or given.lower() in SPELLED or len(given.encode()) == 1 or re.search('["\r\n\0]', given):
        return ""
    return given.replace("\\t", "\t")


def _rows(lines: list[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows, and the number of lines before each and after the last."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, ends = [], [0]
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append([cell.strip() for cell in row])
            ends.append(reader.line_num)
    except csv.Error:
        pass  # the kernel meets the same fault, and names its line
    return rows, ends


def _bare(lines: list[str]) -> list[str]:
    """Without the quoted cells."""
    return re.sub(r'(?:^|(?<=[,;|\t])) *"(?:[^"]|"")*+"', "", "".join(lines), flags=re.MULTILINE).splitlines()


def _without_stray_ends(file: TextFile, lines: list[str], job: Job) -> TextFile:
    sign = None if extension_of(file.name) in TABBED else stray_end(_bare(lines[:HEAD_ROWS]), DELIMITERS)
    if sign is None:
        return file
    if names := set(map(folded, named_columns(job.reading))):
        if any(names <= set(map(folded, row)) for row in _rows(lines, sign)[0]) or all(map(str.isdigit, names)):
            return file  # a column of lists, with an empty one beside it
    job.note(f"{file.name}: the {DELIMITERS[sign]} that end its lines are left out; to keep them, give --delimiter")
    return WithoutEnds(file, sign)


def _find_delimiter(file: TextFile, lines: list[str], job: Job) -> str:
    if extension_of(file.name) in TABBED:
        return "\t"
    lines = lines[:HEAD_ROWS]
    splits = {each: list(filter(any, _rows(lines, each)[0])) for each in DELIMITERS}
    names = set(map(folded, named_columns(job.reading)))
    if len(names) > 1 and job.reading.header is not False:
        for each, rows in splits.items():
            if any(names <= set(map(folded, row)) for row in rows):
                return each
    bare = _bare(lines)
    spread = {each: sum(each in line.strip(" ") for line in bare) for each in DELIMITERS}
    likely = [each for each in DELIMITERS if spread[each] and 2 * spread[each] >= max(spread.values())]
    even = [each for each in likely if len(set(map(len, splits[each]))) == 1]
    for choice in (likely, even, [each for each in likely if each == "\t"]):
        if len(choice) == 1:
            return choice[0]
    if likely:
        choices = " or ".join(f"--delimiter {each!r}" for each in likely)
        raise InputError(
            f"{file.name}: more than one character could separate the cells; give {choices}",
            *(
                Offer.showing({"delimiter": each.replace("\t", "tab")}, "cells", splits[each][0])
                for each in even or likely
            ),
        )
    return ","


def _unquoted(values: Texts) -> Texts:
    found = {i: match for i in opening_with(values, QUOTE).tolist() if (match := QUOTED.fullmatch(values.at(i)))}
    strings = (match[1].replace(b'""', b'"').decode().strip().encode() for match in found.values())
    return patched(values, np.array(list(found), np.int64), strings)


class Delimited(Table):
    raw = keeps_place = True

    def __init__(self, file: TextFile, job: Job) -> None:
        self.file, self.job = file, job
        lines = file.head_lines()
        if declared := re.fullmatch(r'"?sep=(.)"?\s*', "".join(lines[:1])):  # Excel's own way to say it
            file.skip(1)
            del lines[0]
        given = job.reading.delimiter or (declared and declared[1])
        self._written = _several_characters(given)
        if self._written:
            self.file, self.delimiter = Substituted(file, self._written.encode(), STAND_IN.encode()), STAND_IN
            lines = self.file.head_lines()
        elif given:
            self.delimiter = character(given, "--delimiter")
        else:
            if (trimmed := _without_stray_ends(file, lines, job)) is not file:
                self.file, lines = trimmed, trimmed.head_lines()
            self.delimiter = _find_delimiter(file, lines, job)
            if self.delimiter != "," and extension_of(file.name) not in TABBED:
                job.note(f"{file.name}: cells are taken to be separated by {DELIMITERS[self.delimiter]} (--delimiter)")
        head, self._ends = _rows(lines, self.delimiter)
        if self._written:
            head = [[cell.replace(STAND_IN, self._written) for cell in row] for row in head]
        self._all_seen = self._ends[-1] == len(lines)
        self.text = self.file
        super().__init__(file.name, [], head)

    @property
    def is_empty(self) -> bool:
        return self.file.whole and self._all_seen and not any(map(any, self.head))

    def skip(self, rows: int) -> None:
        self.file.skip(self._ends[rows] - self._ends[0])
        del self._ends[:rows]
        super().skip(rows)

    def _cut(self, buffer: bytearray, size: int) -> int:
        if buffer.find(QUOTE, 0, size) < 0:
            return last_line(buffer, size)
        return last_row(np.frombuffer(buffer, np.uint8, size - (buffer[size - 1] == CR)), ord(self.delimiter))

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        return Bookmark(self.job).through([(self.file, self._chunks(fixed, loose))])

    def _chunks(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        roles = np.full(len(self.columns) + 1, SKIPPED, np.uint8)
        roles[fixed], roles[loose or []], roles[-1] = FIXED, LOOSE, REFUSED if loose is None else LOOSE

        def collect(text: U8, values: Texts, out: Parsed) -> Grid:
            rows = out.state[RECORDS]
            cells = out.sources[: rows * len(fixed)].reshape(rows, len(fixed)).copy()
            rest = (
                NO_LOOSE
                if loose is None
                else Records(out.starts[: rows + 1].copy(), out.labels[: out.starts[rows]].copy())
            )
            lines, empty_rows = out.times[:rows].copy(), int(out.state[SIGNAL])
            if self._written and ord(STAND_IN) in values.data:  # within quotes
                values = texts_of(cell.replace(STAND_IN.encode(), self._written.encode()) for cell in values.tolist())
            return Grid(cells, rest, _unquoted(values), lines, f"{self.name}, line", empty_rows)

        prepare([parse_delimited, last_row, copy_spans])
        read, columns = np.flatnonzero(roles != SKIPPED), np.arange(len(self.columns))
        skips = read[np.searchsorted(read, columns)] - columns
        options = ord(self.delimiter), roles, skips, len(fixed), self.keeps_empty
        sparsity = min(len(roles) // len(read), SPARSEST)
        parser = Parser(parse_delimited, collect, FAULTS, options, self._cut, 1, LONG_HINT, sparsity)
        for grid, line in parse_file(self.file, parser, self.job, self.job.budget.page // (2 if fixed else 1)):
            grid.lines[:] += line
            self.share = self.file.share()
            yield grid
