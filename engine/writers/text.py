"""TSV, CSV, JSON Lines and SPMF's notation, laid out here and written by compiled code."""

import csv
import io
import json
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.view import View
from vatmine.kinds.base import Kind, Style
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.digits import EXACT, PADDING, POWERS
from vatmine.vat.bulk.family.entries import Cursor, finished
from vatmine.vat.bulk.family.kernels import STORING, WRITING
from vatmine.vat.bulk.family.text import CHUNK, INTEGER, SLOT, SLOTS, SPLIT, Layout, Pieces, write_rows, write_sets
from vatmine.vat.bulk.texts import Texts, texts_of
from vatmine.vat.jit import prepare
from vatmine.vat.patterns import Codes
from vatmine.writers.base import Writer

if TYPE_CHECKING:
    from vatmine.run.run import Run

DIGITS = 10  # significant ones, in TSV, CSV and SPMF's notation
DELIMITERS = {"tsv": "\t", "csv": ","}
# What a notation uses, or a spreadsheet takes for the start of a formula.
_NOT_BARE = re.compile(r"""^$|^[-=+@#]|[\s'"\\,;(){}\[\]<>|]""")


def quoted(label: str) -> str:
    """The label itself if that is unambiguous, and else a Python string literal."""
    return repr(label) if _NOT_BARE.search(label) or not label.isprintable() else label


def json_string(label: str) -> str:
    return json.dumps(label, ensure_ascii=False)


def _padded(strings: Iterable[str]) -> Texts:
    texts = texts_of(string.encode() for string in strings)
    return Texts(texts.starts, np.concatenate([texts.data, np.zeros(PADDING, np.uint8)]))


class _Buffers(threading.local):
    def __init__(self) -> None:
        self.recent = np.zeros(SLOTS * SLOT, np.int64)
        self.allocate(2 * CHUNK)

    def allocate(self, size: int) -> None:
        self.out = np.empty(size, np.uint8)
        starts, sizes = np.zeros((2, (1 << SPLIT) + 1), np.int64)
        self.pieces = Pieces(np.empty(size, np.uint8), starts, sizes, np.full(SLOTS * SLOT, -1, np.int64))


class Formatter:
    """`fixed` is what precedes each cell and each number, and then what ends a row."""

    def __init__(
        self,
        run: "Run",
        style: Style,
        fixed: Sequence[str] = ("", "\n"),
        digits: Sequence[int] = (),
        delimiter: str = "",
        spelling: Callable[[str], str] | None = None,
    ) -> None:
        prepare([*STORING, *WRITING])
        self.run, self.style, self._buffers = run, style, _Buffers()
        notation, spelling = run.kind.notation(style), spelling or (json_string if style is Style.JSON else quoted)
        labels = _padded(spelling(text.decode()) + notation.between for text in run.alphabet.texts.tolist())
        marks = [notation.opening, notation.closing, "null" if style is Style.JSON else "inf"]
        self.bare = type(run.kind).tokens is Kind.tokens  # a pattern's tokens are its code
        seen = labels.data.tobytes() + "".join(marks).encode()
        risky = delimiter and (b'"' in seen or delimiter.encode() in seen or not self.bare)
        self.layout = Layout(
            labels=labels,
            between=len(notation.between.encode()),
            widest=int(np.diff(labels.starts).max(initial=1)),
            fixed=_padded([*fixed, *marks]),
            cells=len(fixed) - len(digits) - 1,
            digits=np.array(digits, np.int64),
            powers=POWERS,
            special=ord(delimiter) if risky else 0,
        )

    def _chunks(self, write: Callable[[_Buffers], int], done: Callable[[], bool]) -> Iterator[memoryview]:
        buffers = self._buffers
        while not done():
            if length := write(buffers):
                yield buffers.out[:length].data
            elif not done():
                buffers.allocate(2 * len(buffers.out))

    def rows(self, codes: Codes, numbers: Sequence[np.ndarray] = ()) -> Iterator[memoryview]:
        """Whole rows, in chunks that are each good until the next."""
        tokens, table = self.run.kind.tokens(codes, self.style), np.array(numbers, np.float64).ravel()
        place = np.zeros(1, np.int64)
        return self._chunks(
            lambda buffers: write_rows(self.layout, tokens, table, buffers.recent, place, buffers.out),
            lambda: bool(place[0] * self.layout.cells == codes.number),
        )

    def sets(self, cursor: Cursor, view: View) -> Iterator[memoryview]:
        return self._chunks(
            lambda buffers: write_sets(cursor, view.window, self.layout, self.run.records, buffers.pieces, buffers.out),
            lambda: finished(cursor),
        )

    def text(self, codes: Codes) -> bytes:
        return b"".join(map(bytes, self.rows(codes)))

    def strings(self, codes: Codes) -> list[str]:
        return self.text(codes).decode().split("\n")[:-1]


def _fixed(columns: Columns, format: str) -> list[str]:
    if format == "jsonl":
        keys = [json_string(name) + ":" for name in columns.names]
        return ["{" + keys[0], *("," + key for key in keys[1:]), "}\n"]
    if format == "txt":
        return ["", *[" ==> "] * (len(columns.cells) - 1), *(f" #{tag}: " for tag in columns.spmf.values()), "\n"]
    return ["", *[DELIMITERS[format]] * (len(columns.names) - 1), "\n"]


class TextWriter(Writer):
    def __init__(self, file: BinaryIO, columns: Columns, name: str, format: str) -> None:
        super().__init__(file, columns, name)
        style = {"jsonl": Style.JSON, "txt": Style.SPMF}.get(format, Style.TEXT)
        self._numbers = list(columns.spmf if format == "txt" else columns.types)
        fraction = EXACT if format == "jsonl" else DIGITS
        digits = [fraction if columns.types[name].kind == "f" else INTEGER for name in self._numbers]
        self._formatter = Formatter(columns.run, style, _fixed(columns, format), digits, DELIMITERS.get(format, ""))
        if format in DELIMITERS:
            header = io.StringIO()
            csv.writer(header, delimiter=DELIMITERS[format]).writerow(columns.names)
            file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")

    def render(self, batch: Patterns) -> Iterator[memoryview]:
        numbers = self.columns.numbers(batch)
        return self._formatter.rows(self.columns.codes(batch), [numbers[name] for name in self._numbers])

    def store(self, piece: memoryview) -> None:
        self.file.write(piece)

    def keep(self, piece: memoryview) -> bytes:
        return bytes(piece)

    def _pieces(self, cursor: Cursor, view: View) -> Iterator[Any]:
        formatter = self._formatter
        if (
            view.window.is_set
            and view.folds
            and formatter.bare
            and not (self.columns.stored or formatter.layout.special)
        ):
            return formatter.sets(cursor, view)
        return super()._pieces(cursor, view)


def readable_rows(columns: Columns, batches: Iterable[Patterns]) -> list[list[str]]:
    formatter = Formatter(columns.run, Style.TEXT)
    rows = [[name if name.isprintable() else repr(name) for name in columns.names]]
    for batch in batches:
        cells, numbers = formatter.strings(columns.codes(batch)), columns.numbers(batch).values()
        for i in range(batch.number):
            figures = [f"{column[i]:.4g}" if column.dtype.kind == "f" else f"{column[i]:,}" for column in numbers]
            rows.append([*cells[i :: batch.number], *figures])
    return rows
