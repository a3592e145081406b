"""TSV, CSV, JSON Lines and SPMF's notation, laid out here and written by compiled code."""

import csv
import io
import json
import math
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, BinaryIO

import numpy as np

from vatmine.family.columns import SEGMENT, SMARTS, Columns
from vatmine.family.values import as_objects
from vatmine.family.view import View
from vatmine.kinds.base import Kind, Style
from vatmine.options.labels import text_of
from vatmine.options.targets import VALUE
from vatmine.run.alphabet import Alphabet
from vatmine.run.run import Run
from vatmine.run.state import Json
from vatmine.storage.parts import Parts
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.digits import EXACT, PADDING, POWERS
from vatmine.vat.bulk.family.entries import Cursor, finished
from vatmine.vat.bulk.family.kernels import STORING, WRITING
from vatmine.vat.bulk.family.text import (
    CHUNK,
    DECIMAL,
    INTEGER,
    SLOT,
    SLOTS,
    SPLIT,
    Layout,
    Pieces,
    write_rows,
    write_sets,
)
from vatmine.vat.jit import prepare
from vatmine.vat.patterns import Codes
from vatmine.vat.texts import Texts
from vatmine.writers.base import Writer
from vatmine.writers.leads import FORMULA, as_json, as_text, heads_of, in_cell, safe_text, with_heads
from vatmine.writers.parts import Cutter

DIGITS = 10  # significant ones, in TSV, CSV and SPMF's notation
LONGEST_SHOWN = 10_000  # characters of a cell in a preview
END = "\udcff"  # stands for the byte 0xFF, which no text holds
DELIMITERS = {"tsv": "\t", "csv": ","}
_NOTATION = re.compile(r"""[\s'"\\,;(){}\[\]<>|]""")


def quoted(label: str) -> str:
    """The label itself if that is unambiguous, and else a Python string literal."""
    is_bare = label and label.isprintable() and not label.startswith(FORMULA) and not _NOTATION.search(label)
    return label if is_bare else repr(label)


def json_string(label: str) -> str:
    return json.dumps(label, ensure_ascii=False)


def _padded(strings: Iterable[str]) -> Texts:
    data, starts = bytearray(), [0]
    for string in strings:
        data += string.encode(errors="surrogateescape")
        starts.append(len(data))
    data += bytes(PADDING)
    return Texts(np.array(starts, np.int64), np.frombuffer(data, np.uint8))


def _needs_quotes(delimiter: str, *texts: Any) -> bool:
    return any(re.search(f'["{delimiter}]'.encode(), text) for text in texts)


class _Buffers(threading.local):
    def __init__(self) -> None:
        self.recent = np.zeros(SLOTS * SLOT, np.int64)
        self.allocate(2 * CHUNK)

    def allocate(self, size: int) -> None:
        self.out = np.empty(size, np.uint8)
        starts, sizes = np.zeros((2, (1 << SPLIT) + 1), np.int64)
        self.pieces = Pieces(np.empty(size, np.uint8), starts, sizes, np.full(SLOTS * SLOT, -1, np.int64))


class Formatter:
    """`fixed` is what precedes each cell and each number, and then what ends a row.

    `separator` goes where the kind's notation has only a blank between two labels.
    """

    def __init__(
        self,
        run: Run,
        style: Style,
        fixed: Sequence[str] = ("", END),
        digits: Sequence[int] = (),
        delimiter: str = "",
        spelling: Callable[[str], str] | None = None,
        separator: str = " ",
    ) -> None:
        prepare([*STORING, *WRITING])
        self.run, self.style, self._buffers = run, style, _Buffers()
        self._fixed, self._digits, self._delimiter = fixed, digits, delimiter
        self._separator = separator
        self._spelling = spelling or (json_string if style is Style.JSON else quoted)
        self._bare = type(run.kind).tokens is Kind.tokens  # a pattern's tokens are its code
        self._whole = self._layout(run.alphabet) if run.alphabet.roomy else None

    def _layout(self, alphabet: Alphabet) -> Layout:
        notation, delimiter = self.run.kind.notation(self.style), self._delimiter
        between = self._separator if notation.between == " " else notation.between
        labels = _padded(self._spelling(text_of(label)) + between for label in alphabet.spelled)
        marks = [notation.opening, notation.closing, *(["null", "null"] if self.style is Style.JSON else ["inf", ""])]
        risky = delimiter and (not self._bare or _needs_quotes(delimiter, labels.data, "".join(marks).encode()))
        return Layout(
            labels=labels,
            between=len(between.encode()),
            widest=int(np.diff(labels.starts).max(initial=1)),
            fixed=_padded([*self._fixed, *marks]),
            cells=len(self._fixed) - len(self._digits) - 1,
            digits=np.array(self._digits, np.int64),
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
        alphabet, words = self.run.alphabet.narrowed(tokens.words)
        layout, tokens = self._whole or self._layout(alphabet), tokens._replace(words=words)
        place = np.zeros(1, np.int64)
        return self._chunks(
            lambda buffers: write_rows(layout, tokens, table, buffers.recent, place, buffers.out),
            lambda: bool(place[0] * layout.cells == codes.number),
        )

    def sets(self, cursor: Cursor, view: View) -> Iterator[memoryview] | None:
        """A block's sets straight as text; None if they have to be unfolded first."""
        layout = self._whole
        if not (layout and self._bare and view.window.is_set and view.folds) or layout.special:
            return None
        return self._chunks(
            lambda buffers: write_sets(cursor, view.window, layout, self.run.records, buffers.pieces, buffers.out),
            lambda: finished(cursor),
        )

    def text(self, codes: Codes) -> bytes:
        return b"".join(map(bytes, self.rows(codes)))

    def strings(self, codes: Codes) -> list[str]:
        return self.text(codes).decode(errors="surrogateescape").split(END)[:-1]


def _fixed(columns: Columns, format: str) -> list[str]:
    """What precedes each field, and then what ends a row."""
    if format == "jsonl":
        keys = [json_string(name) + ":" for name in (*columns.leading, *columns.cells, *columns.types)]
        return ["{" + keys[0], *("," + key for key in keys[1:]), "}\n"]
    if format == "txt":
        tagged = [*columns.leading, columns.cells[0]] if columns.leading else []
        first, *others = [f" #{name.upper()}: " for name in tagged] or [""]
        numbers = (f" #{tag}: " for tag in columns.spmf.values())
        return [first.lstrip(), *others, *[" ==> "] * (len(columns.cells) - 1), *numbers, "\n"]
    return ["", *[DELIMITERS[format]] * (len(columns.names) - len(columns.texts) - 1), "\n"]


def _lead_spelling(format: str) -> Callable[[Any], str]:
    if format in DELIMITERS:
        return in_cell(DELIMITERS[format])
    return as_json if format == "jsonl" else lambda value: quoted(as_text(value))


def _with_texts(chunks: Iterable[memoryview], texts: dict[str, list[str]], format: str) -> Iterator[memoryview]:
    """Whole rows, with the columns of text at their ends."""

    def spelled(name: str, text: str) -> str:
        if format == "jsonl":
            return f",{json_string(name)}:{json_string(text)}"
        return DELIMITERS.get(format, f" #{name.upper()}: ") + text

    ending = b"}\n" if format == "jsonl" else b"\n"
    endings = ("".join(map(spelled, texts, row)).encode() + ending for row in zip(*texts.values(), strict=True))
    for chunk in chunks:
        rows = bytes(chunk).splitlines(keepends=True)
        yield memoryview(b"".join(row.removesuffix(ending) + next(endings) for row in rows))


class TextWriter(Writer):
    def __init__(self, file: BinaryIO, columns: Columns, name: str, format: str) -> None:
        self._format = format
        super().__init__(file, columns, name)
        if format in DELIMITERS:
            header = io.StringIO()
            csv.writer(header, delimiter=DELIMITERS[format]).writerow(columns.names)
            file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")

    def twin(self, file: BinaryIO) -> Writer:
        return TextWriter(file, self.columns, self.name, self._format)

    def use(self, columns: Columns) -> None:
        super().use(columns)
        run, format, leading = columns.run, self._format, len(columns.leading)
        style = {"jsonl": Style.JSON, "txt": Style.SPMF}.get(format, Style.TEXT)
        self._numbers = list(columns.spmf if format == "txt" else columns.types)
        fraction = EXACT if format == "jsonl" else DIGITS
        digits = [fraction if columns.types[name].kind == "f" else INTEGER for name in self._numbers]
        if VALUE in self._numbers:
            digits[self._numbers.index(VALUE)] = DECIMAL - columns.value_places
        fixed = _fixed(columns, format)
        self._before_leads, fixed = fixed[:leading], fixed[leading:]
        if columns.leading == (SEGMENT,):  # it is the same in every row
            fixed[0] = self._before_leads.pop() + _lead_spelling(format)(run.session.segment) + fixed[0]
        elif leading:
            fixed[0] = END + fixed[0]
        self._formatter = Formatter(run, style, fixed, digits, DELIMITERS.get(format, ""))
        # Sets go straight to text many rows at a time, so the longest possible must be short.
        longest = np.sort(run.alphabet.lengths)[::-1][: run.data.facts.longest].sum()
        self._direct = not columns.stored and longest << SPLIT <= self.cutter.most

    def render(self, part: Patterns) -> Iterator[memoryview]:
        numbers = self.columns.numbers(part)
        if VALUE in numbers:
            numbers[VALUE] = self.columns.value_units(part).view(np.float64)
        rows = self._formatter.rows(self.columns.codes(part), [numbers[name] for name in self._numbers])
        if self.columns.texts:
            rows = _with_texts(rows, self.columns.strings(part), self._format)
        if not self._before_leads:
            return rows
        return with_heads(rows, heads_of(self.columns.leads(part), _lead_spelling(self._format), self._before_leads))

    def store(self, piece: memoryview) -> None:
        self.file.write(piece)

    def keep(self, piece: memoryview) -> bytes:
        return bytes(piece)

    def state(self) -> Json:
        return {"size": self.file.tell()}

    def go_on(self, state: Json) -> None:
        self._cut_to(state["size"])

    def take_part(self, parts: Parts) -> None:
        parts.attributes("way", self, "_direct")  # the two ways leave a cursor in different states

    def _steps(self, cursor: Cursor, view: View) -> Iterator[Iterable[Any]]:
        sets = self._formatter.sets(cursor, view) if self._direct else None
        return ([piece] for piece in sets) if sets else super()._steps(cursor, view)


def _shown(cell: str) -> str:
    return cell if len(cell) <= LONGEST_SHOWN else cell[:LONGEST_SHOWN] + "…"


def _figure(number: float | Decimal) -> str:
    if isinstance(number, Decimal):
        return f"{number:,f}"
    if isinstance(number, int):
        return f"{number:,}"
    return "" if math.isnan(number) else f"{number:.4g}"


def readable_rows(columns: Columns, batches: Iterable[Patterns]) -> list[list[str]]:
    formatter, cutter = Formatter(columns.run, Style.TEXT), Cutter(columns)
    rows = [[name if name.isprintable() else repr(name) for name in (*columns.leading, *columns.cells, *columns.types)]]
    for part in (part for batch in batches for part in cutter.parts(batch)):
        cells, numbers = formatter.strings(columns.codes(part)), columns.numbers(part)
        cells = columns.strings(part).get(SMARTS, cells)  # which chemists read more easily
        if VALUE in numbers:
            numbers[VALUE] = np.array(as_objects(columns.value_units(part), columns.value_places), object)
        leads = [lead.tolist() for lead in columns.leads(part)]
        favoured = columns.favoured(part)
        for i in range(part.number):
            figures = [_figure(column.item(i)) for column in numbers.values()]
            if favoured:
                figures[list(numbers).index("growth_rate")] += f" ({safe_text(favoured[i])})"
            rows.append([*(safe_text(lead[i]) for lead in leads), *map(_shown, cells[i :: part.number]), *figures])
    return rows
