"""Excel workbooks. Patterns are written as strings, so no label is ever a formula or a number."""

import math
import tempfile
from collections.abc import Iterator
from typing import Any, BinaryIO

from vatmine.errors import InputError, need
from vatmine.family.columns import Columns
from vatmine.kinds.base import Style
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.writers.base import Writer
from vatmine.writers.text import Formatter

LONGEST_CELL = 32_767


class SheetWriter(Writer):
    most_rows = (1 << 20) - 1

    def __init__(self, file: BinaryIO, columns: Columns, name: str) -> None:
        super().__init__(file, columns, name)
        self._formatter, self._rows = Formatter(columns.run, Style.TEXT), 0
        parent = columns.run.resources.temp_parent()
        self._folder = tempfile.TemporaryDirectory(dir=parent, prefix="vatmine-")
        options = {"constant_memory": True, "tmpdir": self._folder.name, "use_zip64": True}
        self._book = need("xlsxwriter", "xlsx").Workbook(file, options)
        self._sheet = self._book.add_worksheet(columns.noun)
        self._sheet.freeze_panes(1, 0)
        self._sheet.set_column(0, len(columns.cells) - 1, 50)
        self._sheet.set_column(len(columns.cells), len(columns.names) - 1, 14)
        bold = self._book.add_format({"bold": True})
        for column, title in enumerate(columns.names):
            self._sheet.write_string(0, column, title, bold)

    def render(self, part: Patterns) -> Iterator[Patterns]:
        yield part

    def store(self, piece: Patterns) -> None:
        self.check_room(self._rows + piece.number)
        cells = self._formatter.strings(self.columns.codes(piece))
        if max(map(len, cells), default=0) > LONGEST_CELL:
            raise InputError(f"{self.name}: a cell holds at most {LONGEST_CELL:,} characters; write .csv or .parquet")
        numbers = list(self.columns.numbers(piece).values())
        for i in range(piece.number):
            self._write_row([*cells[i :: piece.number], *(column.item(i) for column in numbers)])

    def _write_row(self, values: list[Any]) -> None:
        self._rows += 1
        for column, value in enumerate(values):
            if isinstance(value, str) or math.isinf(value):
                self._sheet.write_string(self._rows, column, str(value))
            elif not math.isnan(value):
                self._sheet.write_number(self._rows, column, value)

    def finish(self) -> None:
        with self._folder:
            try:
                self._book.close()
            except need("xlsxwriter.exceptions", "xlsx").FileCreateError as error:
                raise error.args[0] from error

    def abandon(self) -> None:
        self._sheet.row_data_fh.close()
        self._folder.cleanup()
