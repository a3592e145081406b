"""A sheet of an xlsx workbook as a table. Formulas give the values that were last saved."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing

from vatmine.errors import BudgetError, InputError, need
from vatmine.readers.files import reading_errors
from vatmine.readers.source import Job
from vatmine.readers.tables.columns import listing
from vatmine.readers.tables.grids import HEAD_ROWS, Table
from vatmine.readers.tables.rows import Numbered, RowTable


def _sheet_rows(path: str, job: Job) -> Iterator[Numbered]:
    openpyxl = need("openpyxl", "xlsx")
    with (
        reading_errors(path, zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError),
        open(path, "rb") as file,
    ):
        strings = sum(part.file_size for part in zipfile.ZipFile(file).infolist() if "sharedStrings" in part.filename)
        if 3 * strings > max(job.budget.work // 2, job.longest):
            raise BudgetError(
                f"{path}: its texts need --memory {15 * strings // 2**20 + 128}M; give that, or save it as CSV"
            )
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheets, wanted = {sheet.title: sheet for sheet in book.worksheets}, job.reading.sheet
            if wanted is None:
                filled = [
                    name
                    for name, sheet in sheets.items()
                    if any(map(any, sheet.iter_rows(max_row=HEAD_ROWS, values_only=True)))
                ]
                wanted = (filled or list(sheets) or [""])[0]
                if len(filled) > 1:
                    job.note(f"{path}: the sheet {wanted!r} is read, and not {listing(filled[1:])} (--sheet)")
            if wanted not in sheets:
                raise InputError(f"{path}: there is no sheet {wanted!r}; the sheets are {listing(sheets)}")
            sheets[wanted].reset_dimensions()  # which some programs write wrongly
            yield from enumerate(sheets[wanted].iter_rows(values_only=True), 1)


def workbook(path: str, job: Job) -> Table:
    table = RowTable(path, "row", None, _sheet_rows(path, job), job)
    width = max(map(len, table.head), default=0)
    table.head = [row + [""] * (width - len(row)) for row in table.head]
    return table
