"""A sheet of an xlsx workbook as a table. Formulas give the values that were last saved.

openpyxl reads the list of sheets and the styles of dates. The cells are streamed here, as its way is slow and keeps
something of every row.
"""

import re
import warnings
import zipfile
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import iterparse

import numpy as np

from vatmine.errors import BudgetError, InputError, need
from vatmine.readers.bookmark import Bookmark
from vatmine.readers.files import reading_errors
from vatmine.readers.grids.grid import HEAD_ROWS, Grid, Table
from vatmine.readers.source import Job
from vatmine.readers.tables.columns import folded, listing, named_columns
from vatmine.readers.tables.rows import RowTable, Sized
from vatmine.readers.tables.sheet_cells import Cells, Unsaved, column_number, pieces_of, rich_text, rows_of

MOST_ROWS = 1 << 24  # 16 times those of Excel
STEP = 4096  # rows or texts between two reports of progress
MERGED = re.compile(rb"""<mergeCell\s[^>]*?ref=["'](([A-Z]{1,3})(\d{1,8}):([A-Z]{1,3})(\d{1,8}))""")
STALE = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")


class _Workbook:
    def __init__(self, file: Any, path: str, job: Job) -> None:
        self._path, self._job, self._dates = path, job, need("openpyxl.utils.datetime", "xlsx")
        book = need("openpyxl.reader.excel", "xlsx").ExcelReader(file, read_only=True, keep_links=False)
        self._archive = book.archive
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            book.read_manifest()
            book.read_workbook()
            need("openpyxl.styles.stylesheet", "xlsx").apply_stylesheet(book.archive, book.wb)
        self._styles = book.wb
        self._strings = self._shared_strings(book.package.find(need("openpyxl.xml.constants", "xlsx").SHARED_STRINGS))
        self._is_stale = STALE.search(book.archive.read(book.parser.workbook_part_name)) is not None
        self.sheets = {
            sheet.name: link.target
            for sheet, link in book.parser.find_sheets()
            if link.target in book.valid_files and "chartsheet" not in link.Type
        }

    def _shared_strings(self, part: Any) -> list[str]:
        if part is None:
            return []
        size = self._archive.getinfo(part.PartName[1:]).file_size
        if 3 * size > max(self._job.budget.work // 2, self._job.longest):
            needed = 15 * size // 2**20 + 128
            raise BudgetError(f"{self._path}: its texts need --memory {needed}M; give that, or save it as CSV")
        strings = []
        with self._archive.open(part.PartName[1:]) as source:
            events = iterparse(source, ("start", "end"))
            _, root = next(events)
            for event, element in events:
                if event == "end" and element.tag.endswith("}si"):
                    is_plain = len(element) == 1 and element[0].tag.endswith("}t")
                    strings.append((element[0].text or "" if is_plain else rich_text(element)).replace("x005F_", ""))
                    root.clear()
                    if not len(strings) % STEP:
                        self._job.watch("opening", len(strings), "texts", source.tell() / size)
        return strings

    def _number(self, number: float, style: int) -> Any:
        styles = self._styles
        if style not in styles._date_formats:
            return number
        try:
            return self._dates.from_excel(number, styles.epoch, timedelta=style in styles._timedelta_formats)
        except (OverflowError, ValueError):
            return number

    def saved_rows(self, sheet: str, is_wanted: Callable[[int], bool] = lambda _: True) -> Iterator[Sized]:
        """With the empty rows that the file leaves out. A row whose number is not wanted is empty too."""
        cells, last = Cells(self._strings, self._number, self._dates.from_ISO8601, self._is_stale), 0
        with self._archive.open(self.sheets[sheet]) as source:
            for number, row, size in rows_of(pieces_of(source, self._path, self._job), cells, is_wanted):
                if not last < number <= MOST_ROWS:
                    raise ValueError(f"row {number} is out of place")
                if number > last + 1:
                    yield from (((skipped, []), 0) for skipped in range(last + 1, number))
                if cells.has_unsaved:
                    row = [
                        self._stand_in(cell, i, sheet) if type(cell) is Unsaved else cell for i, cell in enumerate(row)
                    ]
                yield (number, row), size
                last = number

    def _stand_in(self, cell: Unsaved, column: int, sheet: str) -> Any:
        letters = need("openpyxl.utils", "xlsx").get_column_letter(column + 1)
        fault = "have no saved value, and are empty" if cell.value is None else "give 0, perhaps as a placeholder"
        remedy = "open the workbook in a spreadsheet program and save it"
        self._job.note(f"{self._path}: formulas in column {letters} of the sheet {sheet!r} {fault}; {remedy}")
        return cell.value

    def _merged_down(self, sheet: str) -> np.ndarray:
        """The first row, last row and column of each range that is merged within a column, in order."""
        down, examples = array("i"), dict[bool, str]()
        size = self._archive.getinfo(self.sheets[sheet]).file_size
        with self._archive.open(self.sheets[sheet]) as source:
            for piece in pieces_of(source, self._path, self._job):
                self._job.watch("opening", source.tell(), "bytes", source.tell() / size)
                for name, left, top, right, bottom in MERGED.findall(piece) if b"<mergeCell" in piece else ():
                    examples.setdefault(left == right, name.decode())
                    if left == right:
                        down.extend([int(top), int(bottom), column_number(left)])
        for is_down, name in examples.items():
            meaning = "down a column give their value to each row" if is_down else "across columns fill only the first"
            self._job.note(f"{self._path}: cells such as {name} that are merged {meaning}")
        ranges = np.array(down, np.int32).reshape(-1, 3)
        return ranges[np.argsort(ranges[:, 0])]

    def rows(self, sheet: str, done: Callable[[], int]) -> Iterator[Sized]:
        """Those after the row that is done. Of the others, only those that open a merged range are interpreted."""
        ranges = map(np.ndarray.tolist, self._merged_down(sheet))
        following = next(ranges, None)
        repeated: dict[int, tuple[int, Any]] = {}  # by column, the last row and the value

        def is_wanted(number: int) -> bool:
            return number > done() or bool(following and following[0] == number)

        for sized in self.saved_rows(sheet, is_wanted):
            number, row = sized[0]
            while following and following[0] <= number:
                _, last, column = following
                repeated[column] = last, row[column] if column < len(row) else None
                following = next(ranges, None)
            if number <= done():
                if not number % STEP:
                    self._job.watch("passing", number, "rows", number / done())
                continue
            for column, (last, value) in repeated.items():
                if number <= last:
                    row += [None] * (column + 1 - len(row))
                    row[column] = value
            yield sized

    def chosen_sheet(self) -> str:
        """The first that has the named columns, or else the first that is not empty."""
        job, named = self._job, set(map(folded, named_columns(self._job.reading)))
        filled, fitting, notes = [], [], list(job.notes)
        for name in self.sheets:
            head = [row for (_, row), _ in islice(self.saved_rows(name), HEAD_ROWS) if any(row)]
            filled += [name] * bool(head)
            fitting += [name] * any(named <= {folded(str(cell)) for cell in row} for row in head)
        job.notes[:] = notes  # none about the sheets that are not read
        if len(filled) > 1 and not fitting and job.reading.header is not False:
            columns = listing(named_columns(job.reading))
            raise InputError(f"{self._path}: none of the sheets {listing(filled)} has {columns}; name one with --sheet")
        chosen: str = (fitting or filled or list(self.sheets) or [""])[0]
        if others := [name for name in filled if name != chosen]:
            job.note(f"{self._path}: the sheet {chosen!r} is read, and not {listing(others)} (--sheet)")
        return chosen


def _sheet_rows(path: str, done: Callable[[], int], job: Job) -> Iterator[Sized]:
    errors = zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError
    with reading_errors(path, *errors), open(path, "rb") as file:
        book = _Workbook(file, path, job)
        sheet = book.chosen_sheet() if job.reading.sheet is None else job.reading.sheet
        if sheet not in book.sheets:
            raise InputError(f"{path}: there is no sheet {sheet!r}; the sheets are {listing(book.sheets)}")
        yield from book.rows(sheet, done)


class _Sheet(RowTable):
    keeps_place = True

    def __init__(self, path: str, job: Job) -> None:
        self._done = 0  # the last row that an earlier process has read
        super().__init__(path, "row", None, _sheet_rows(path, lambda: self._done, job), job)

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        bookmark = Bookmark(self._job)
        self._done = bookmark.rows
        self._first = deque(((number, row), size) for (number, row), size in self._first if number > self._done)
        for grid in super().grids(fixed, loose):
            yield grid
            bookmark.rows = int(grid.lines[-1])
            self._job.parts.pause()


def table(path: str, job: Job) -> Table:
    made = _Sheet(path, job)
    width = max(map(len, made.head), default=0)
    made.head = [row + [""] * (width - len(row)) for row in made.head]
    return made
