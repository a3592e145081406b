"""Weka's ARFF as a table. A cell that a sparse row leaves out is 0, or the first of its attribute's values."""

import functools
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from vatmine.errors import InputError
from vatmine.readers.files import TextFile
from vatmine.readers.grids.grid import Table
from vatmine.readers.sizes import VALUE
from vatmine.readers.source import Job
from vatmine.readers.tables.rows import RowTable, Sized
from vatmine.readers.values import PLAIN_NUMBER

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
TOKEN = re.compile(rf"""{QUOTED}|%.*|[,{{}}'"]|[^\s,{{}}%'"][^\s,{{}}%]*""")
SPECIAL = re.compile(r"""['"%{\s]""")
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
    if not PLAIN_NUMBER.fullmatch(cell):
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


def table(file: TextFile, job: Job) -> Table:
    lines = ((number, line) for number, line in file.lines(job.longest // 8) if line[0] != "%")
    attributes: list[_Attribute] = []

    def rows() -> Iterator[Sized]:
        defaults, numeric = None, list[int]()
        for number, line in lines:
            try:
                if defaults is not None:
                    if line[0] == "{":
                        job.note(f"{file.name}: {SPARSE}")
                    row = _row(line, defaults)
                    for i in numeric:
                        row[i] = _plain_number(row[i])
                    yield (number, row), len(line) + VALUE * len(defaults)
                elif line.lower().startswith("@data"):
                    defaults = [each.default for each in attributes]
                    numeric = [i for i, each in enumerate(attributes) if each.is_number]
                elif not line.lower().startswith("@relation"):
                    attributes.append(_attribute(line))
            except ValueError as error:
                raise InputError(f"{file.name}, line {number}: {error}; mend the line") from None

    made = RowTable(file.name, "line", [], rows(), job)
    made.columns, made.is_attributes, made.keeps_empty = [each.name for each in attributes], True, True
    return made
