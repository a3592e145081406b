"""Weka's ARFF as a table. A cell that a sparse row leaves out is 0, or the first of its attribute's values."""

import functools
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.files import TextFile
from vatmine.readers.grids.grid import HEAD_ROWS, Grid
from vatmine.readers.sizes import HEAD_SIZE, VALUE
from vatmine.readers.source import Job
from vatmine.readers.strings import concatenate, used_only
from vatmine.readers.tables.compiled_rows import CompiledRows, Lines
from vatmine.readers.tables.rows import Sized
from vatmine.readers.values import PLAIN_NUMBER
from vatmine.vat.bulk.parse.arff import parse_arff
from vatmine.vat.jit import I32, Kernel
from vatmine.vat.texts import texts_of

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
TOKEN = re.compile(rf"""{QUOTED}|%.*|[,{{}}'"]|[^\s,{{}}%'"][^\s,{{}}%]*""")
SPECIAL = re.compile(r"""['"%{\s]""")
ALREADY_PLAIN = re.compile(r"-?(?:0\.[0-9]*[1-9]|[1-9][0-9]*(?:\.[0-9]*[1-9])?)")
SPARSE = "as in Weka, a value that a sparse row leaves out is 0 or its attribute's first; --missing drops it"
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def _value(token: str) -> str:
    if token in ("'", '"', "{", "}", ","):
        raise ValueError(f"there is a stray {token}")
    if token[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
    return "" if token == "?" else token


def _tokens(text: str) -> list[str]:
    return [token for token in TOKEN.findall(text) if token[0] != "%"]


class _Attribute(NamedTuple):
    name: str
    default: str  # its value where a sparse row has none
    is_number: bool


@functools.lru_cache(1 << 12)
def _plain_number(cell: str) -> str:
    """One spelling for 1, 1.0 and 1e0, with no digit lost."""
    if ALREADY_PLAIN.fullmatch(cell) or not PLAIN_NUMBER.fullmatch(cell):
        return cell
    number = Decimal(cell)
    digits = f"{number:f}" if number else "0"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _attribute(line: str) -> _Attribute:
    found = ATTRIBUTE.fullmatch(line)
    if not found or found[2].lower().startswith("relational"):
        raise ValueError("an attribute needs a name and a type that is not relational")
    kind = _tokens(found[2]) or [""]
    is_number = kind[0].lower() in ("numeric", "real", "integer")
    if kind[0] == "{" and kind[2:]:
        return _Attribute(_value(found[1]), _value(kind[1]), False)
    return _Attribute(_value(found[1]), "0" if is_number else "", is_number)


def _row(line: str, defaults: list[str]) -> list[str]:
    tokens = [token for token in _tokens(line) if token != ","] if SPECIAL.search(line) else None
    if tokens and len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        raise ValueError("rows with weights cannot be counted")
    if tokens and tokens[0] == "{":
        if tokens[-1] != "}" or len(tokens) % 2:
            raise ValueError("a sparse row is written {index value, index value}")
        row = defaults.copy()
        for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            if not (index.isascii() and index.isdigit()) or int(index) >= len(row):
                raise ValueError(f"there is no attribute {index[:20]}")
            row[int(index)] = _value(value)
        return row
    row = ["" if cell == "?" else cell for cell in line.split(",")] if tokens is None else list(map(_value, tokens))
    if len(row) != len(defaults):
        raise ValueError(f"the row has {len(row)} values for {len(defaults)} attributes")
    return row


def _header(file: TextFile, job: Job) -> tuple[list[_Attribute], int, Lines]:
    """The attributes, the number of lines before the data, and the first lines of the file."""
    size = HEAD_SIZE
    while True:
        attributes: list[_Attribute] = []
        for number, line in file.first_lines(size // 1024, size, job.longest // 8):
            try:
                if line.lower().startswith("@data"):
                    return attributes, number, file.first_lines(number + 2 * HEAD_ROWS, 2 * size, job.longest // 8)
                if not line.lower().startswith(("%", "@relation")):
                    attributes.append(_attribute(line))
            except ValueError as error:
                raise InputError(f"{file.name}, line {number}: {error}; mend the line") from None
        if file.whole:
            return attributes, 0, ()
        if len(file.head) > job.longest:
            raise job.too_long(f"{file.name}, in its attributes")
        size *= 2


class ArffTable(CompiledRows):
    is_attributes = keeps_empty = True

    def __init__(self, file: TextFile, job: Job) -> None:
        attributes, last, lines = _header(file, job)
        self._defaults = [each.default for each in attributes]
        self._numeric = [i for i, each in enumerate(attributes) if each.is_number]
        self.name, self._job = file.name, job
        file.skip(last)
        super().__init__(file, [], self.rows_of(line for line in lines if line[0] > last), job)
        self.columns = [each.name for each in attributes]

    def rows_of(self, lines: Lines) -> Iterator[Sized]:
        for number, line in lines:
            if line[0] == "%":
                continue
            if line[0] == "{":
                self._job.note(f"{self.name}: {SPARSE}")
            try:
                row = _row(line, self._defaults)
            except ValueError as error:
                raise InputError(f"{self.name}, line {number}: {error}; mend the line") from None
            for i in self._numeric:
                row[i] = _plain_number(row[i])
            yield (number, row), len(line) + VALUE * len(row)

    def kernel_for(self, slots: I32, width: int) -> tuple[Kernel[..., int], tuple[Any, ...]]:
        return parse_arff, (slots, width)

    def finished(self, grid: Grid, fixed: list[int]) -> Grid:
        """Numbers get values of their own, as the same text may be a name in another column."""
        numeric = np.flatnonzero(np.isin(fixed, self._numeric))
        if not len(numeric):
            return grid
        codes, numbers = used_only(grid.cells[:, numeric], grid.values)
        plain = texts_of(_plain_number(cell.decode()).encode() for cell in numbers.tolist())
        grid.cells[:, numeric] = codes + grid.values.number
        return grid._replace(values=concatenate([grid.values, plain]))
