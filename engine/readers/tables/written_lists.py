"""A list in a cell, as JSON, Python or PostgreSQL writes it."""

import ast
import json
import re
from collections.abc import Callable
from typing import Any

from vatmine.readers.values import as_text

MEMBER = re.compile(r'"((?:[^"\\]|\\.)*+)"|([^\s{}",\\][^{}",\\]*+)', re.DOTALL)
ARRAY = re.compile(rf"\{{\s*(?:{MEMBER.pattern})\s*(?:,\s*(?:{MEMBER.pattern})\s*)*+\}}", re.DOTALL)
PYTHON_TEXT = re.compile(r"[{,]\s*'[^']*'\s*[,}]")


def _postgresql(text: str) -> list[str] | None:
    if not ARRAY.fullmatch(text) or PYTHON_TEXT.search(text):
        return None
    members = MEMBER.findall(text)
    return [bare or re.sub(r"(?s)\\(.)", r"\1", quoted) for quoted, bare in members if bare.strip() != "NULL"]


def as_list_cell(cell: bytes, separator: str) -> bytes:
    """Text in brackets that is none of those loses the brackets. Anything else stays as it is."""
    if not cell.endswith((b"]", b"}")):
        return cell
    readers: list[Callable[[str], Any]] = [json.loads, ast.literal_eval]
    if separator == "," or b'"' in cell:
        readers.insert(0, _postgresql)
    for read in readers:
        try:
            if isinstance(members := read(cell.decode()), list | set):
                return as_text(members)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return cell if any(sign in cell[1:-1] for sign in b"[]{}") else cell[1:-1]
