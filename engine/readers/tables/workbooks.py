"""A sheet of an xlsx workbook as a table. Formulas give the values that were last saved.

openpyxl reads the parts and the cells. The loop over rows is ours, as its own keeps something of every row.
"""

import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import iterparse

from vatmine.errors import BudgetError, InputError, need
from vatmine.readers.files import reading_errors
from vatmine.readers.grids.grid import HEAD_ROWS, Table
from vatmine.readers.source import Job
from vatmine.readers.tables.columns import listing
from vatmine.readers.tables.rows import Numbered, RowTable, sized

MOST_ROWS = 1 << 24  # 16 times those of Excel


def _opened(file: Any, path: str, job: Job) -> Any:
    """A reader that has the workbook's texts and date styles, and has not touched its sheets."""
    book = need("openpyxl.reader.excel", "xlsx").ExcelReader(file, read_only=True, data_only=True, keep_links=False)
    strings = sum(part.file_size for part in book.archive.infolist() if "sharedStrings" in part.filename)
    if 3 * strings > max(job.budget.work // 2, job.longest):
        raise BudgetError(
            f"{path}: its texts need --memory {15 * strings // 2**20 + 128}M; give that, or save it as CSV"
        )
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
        book.read_manifest()
        book.read_strings()
        book.read_workbook()
        need("openpyxl.styles.stylesheet", "xlsx").apply_stylesheet(book.archive, book.wb)
    return book


def _elements(source: Any, tag: str) -> Iterator[Any]:
    """The rows of a sheet. Each part of the sheet's sections is dropped once it has been read."""
    path = []
    for event, element in iterparse(source, ("start", "end")):
        if event == "start":
            path.append(element)
            continue
        path.pop()
        if element.tag == tag:
            yield element
        if len(path) == 2:
            path[-1].remove(element)


def _rows(book: Any, part: str) -> Iterator[Numbered]:
    """With the empty rows that the file leaves out."""
    sheets, styles = need("openpyxl.worksheet._reader", "xlsx"), book.wb
    with book.archive.open(part) as source:
        dates = styles.epoch, styles._date_formats, styles._timedelta_formats
        parser, last = sheets.WorkSheetParser(source, book.shared_strings, True, *dates), 0
        for element in _elements(source, sheets.ROW_TAG):
            number, cells = parser.parse_row(element)
            parser.row_dimensions.clear()
            if not last < number <= MOST_ROWS:
                raise ValueError(f"row {number} is out of place")
            yield from ((skipped, ()) for skipped in range(last + 1, number))
            row = [None] * max((cell["column"] for cell in cells), default=0)
            for cell in cells:
                row[cell["column"] - 1] = cell["value"]
            yield number, row
            last = number


def _sheet_rows(path: str, job: Job) -> Iterator[Numbered]:
    errors = zipfile.BadZipFile, LookupError, ValueError, TypeError, SyntaxError
    with reading_errors(path, *errors), open(path, "rb") as file:
        book, wanted = _opened(file, path, job), job.reading.sheet
        parts = {
            sheet.name: link.target
            for sheet, link in book.parser.find_sheets()
            if link.target in book.valid_files and "chartsheet" not in link.Type
        }
        if wanted is None:
            filled = [name for name in parts if any(any(row) for _, row in islice(_rows(book, parts[name]), HEAD_ROWS))]
            wanted = (filled or list(parts) or [""])[0]
            if len(filled) > 1:
                job.note(f"{path}: the sheet {wanted!r} is read, and not {listing(filled[1:])} (--sheet)")
        if wanted not in parts:
            raise InputError(f"{path}: there is no sheet {wanted!r}; the sheets are {listing(parts)}")
        yield from _rows(book, parts[wanted])


def table(path: str, job: Job) -> Table:
    made = RowTable(path, "row", None, sized(_sheet_rows(path, job)), job)
    width = max(map(len, made.head), default=0)
    made.head = [row + [""] * (width - len(row)) for row in made.head]
    return made
