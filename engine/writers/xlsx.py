"""Excel workbooks, for people to read: a sheet of rows, and one that says what was asked and what the columns mean.

Text is always written as a string, so that no label is a formula, a number or a link.
"""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO

from vatmine.errors import InputError, need
from vatmine.family.columns import Columns
from vatmine.family.meanings import meaning_of
from vatmine.kinds.base import Style
from vatmine.run.asked import facts_of, title_of
from vatmine.run.run import Run
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.writers.base import Writer
from vatmine.writers.leads import as_text
from vatmine.writers.text import Formatter

LONGEST_CELL = 32_767
WIDEST = 70  # characters; a longer cell wraps
MARGIN = 4  # characters beside a title, for the filter's button
SEPARATORS = (", ", "; ", " | ")
# With the prefix, a label stays text even if its cell is edited.
TEXT = {"quote_prefix": True, "text_wrap": True, "valign": "top"}
TITLE = {"bold": True, "bg_color": "#E7EFFC", "bottom": 1}


def _separator(run: Run) -> str:
    """What goes between labels: if possible, something that none of them holds, in any segment."""

    def labels() -> Iterable[bytes]:
        if run.data.facts.segments:
            return (texts.data.tobytes() for _, texts, _ in run.data.labels())
        return run.alphabet.spelled

    unused = (each for each in SEPARATORS if not any(each.encode() in label for label in labels()))
    return next(unused, SEPARATORS[-1])


def _number_format(columns: Columns, name: str) -> str:
    """Shares have enough decimals to show one record."""
    decimals = "0" * max(1, len(str(columns.run.records)) - 2)
    if columns.types[name].kind != "f":
        return "#,##0"
    if name == "value":
        return f"#,##0.{'0' * min(columns.value_places, 15)}"
    if name.endswith("support"):
        return f"0.{decimals}%"
    if name.endswith("confidence") or name == "rate":
        return "0.0%"
    if name in ("leverage", "wracc"):
        return f"0.00{decimals}"
    return "0.00E+00" if name == "p_value" else "#,##0.000"


class SheetWriter(Writer):
    most_rows = (1 << 20) - 1

    def __init__(self, file: BinaryIO, columns: Columns, name: str) -> None:
        run, self._rows, self._about = columns.run, 0, columns
        self._separator = _separator(run)
        super().__init__(file, columns, name)
        self._folder = tempfile.TemporaryDirectory(dir=run.resources.temp_parent(), prefix="vatmine-")
        options = {"constant_memory": True, "tmpdir": self._folder.name, "use_zip64": True}
        self._book = need("xlsxwriter", "xlsx").Workbook(file, options)
        self._sheet = self._book.add_worksheet(columns.noun)
        self._text = self._book.add_format(TEXT)
        self._whole = self._book.add_format({"valign": "top"})
        self._looks = [
            self._book.add_format({"num_format": _number_format(columns, name), "align": "right", "valign": "top"})
            for name in columns.types
        ]
        self._title = self._book.add_format(TITLE)
        self._widths = [len(title) + MARGIN for title in columns.names]
        for column, title in enumerate(columns.names):
            self._sheet.write_string(0, column, title, self._title)

    def use(self, columns: Columns) -> None:
        super().use(columns)
        self._formatter = Formatter(columns.run, Style.TEXT, spelling=str, separator=self._separator)

    def render(self, part: Patterns) -> Iterator[Patterns]:
        yield part

    def store(self, piece: Patterns) -> None:
        self.check_room(self._rows + piece.number)
        cells = self._formatter.strings(self.columns.codes(piece))
        sides = [cells[first : first + piece.number] for first in range(0, len(cells), piece.number)]
        sides[:0] = [
            lead.tolist() if lead.is_whole else list(map(as_text, lead.tolist())) for lead in self.columns.leads(piece)
        ]
        numbers = list(self.columns.numbers(piece).values())
        lengths = [max(len(str(cell)) for cell in side) for side in sides]
        if max(lengths) > LONGEST_CELL:
            raise InputError(f"{self.name}: a cell holds at most {LONGEST_CELL:,} characters; write .csv or .parquet")
        lengths += [len(f"{abs(column[abs(column) < math.inf]).max(initial=0):,.6f}") for column in numbers]
        texts = list(self.columns.strings(piece).values())
        lengths += [max(map(len, column)) for column in texts]
        self._widths = [max(width, length + 1) for width, length in zip(self._widths, lengths, strict=True)]
        for i in range(piece.number):
            self._write_row([side[i] for side in sides], [column.item(i) for column in numbers])
            for place, column in enumerate(texts, len(sides) + len(numbers)):
                self._sheet.write_string(self._rows, place, column[i], self._text)

    def _write_row(self, cells: Sequence[str | int], numbers: list[float]) -> None:
        self._rows += 1
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                self._sheet.write_string(self._rows, column, cell, self._text)
            else:
                self._sheet.write_number(self._rows, column, cell, self._whole)
        for column, (number, look) in enumerate(zip(numbers, self._looks, strict=True), len(cells)):
            if math.isfinite(number):
                self._sheet.write_number(self._rows, column, number, look)
            elif math.isinf(number):
                self._sheet.write_string(self._rows, column, str(number), look)

    def _write_about(self) -> None:
        columns, sheet, row = self._about, self._book.add_worksheet("about"), 0
        asked = [("input", title_of(columns.run)), *facts_of(columns.run, columns.asked)]
        asked += [(f"{columns.noun} here", f"{self._rows:,}"), ("between labels", self._separator.strip())]
        meanings = [(name, meaning_of(name)) for name in columns.names]
        for titles, pairs in (("What was asked", ""), asked), (("Column", "Meaning"), meanings):
            sheet.write_row(row, 0, titles, self._title)
            for name, text in pairs:
                row += 1
                sheet.write_string(row, 0, name, self._text)
                sheet.write_string(row, 1, text, self._text)
            row += 2
        sheet.set_column(0, 0, 24)
        sheet.set_column(1, 1, 110)
        sheet.ignore_errors({"number_stored_as_text": f"B1:B{row}"})

    def finish(self) -> None:
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, min(width, WIDEST))
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, self._rows, len(self._widths) - 1)
        self._sheet.ignore_errors({"number_stored_as_text": f"A1:D{self._rows + 1}"})
        self._write_about()
        with self._folder:
            try:
                self._book.close()
            except need("xlsxwriter.exceptions", "xlsx").FileCreateError as error:
                raise error.args[0] from error

    def abandon(self) -> None:
        for sheet in self._book.worksheets():
            sheet.row_data_fh.close()
        self._folder.cleanup()
