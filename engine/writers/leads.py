"""The columns of single values that come before a row's patterns, as the text formats write them."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from vatmine.family.columns import Lead
from vatmine.readers.strings import in_one_table, joined
from vatmine.vat.texts import Texts, gather, texts_of

FORMULA = ("-", "=", "+", "@", "#")  # a spreadsheet takes these for the start of one
MARK = 0xFF  # no text holds this byte


def as_text(value: Any) -> str:
    """Several columns of one id are between commas."""
    return ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def safe_text(value: Any) -> str:
    """The value itself, unless a terminal or a spreadsheet would act on it; then a Python string literal."""
    text = as_text(value)
    return text if text.isprintable() and not text.startswith((*FORMULA, "'")) else repr(text)


def as_json(value: Any) -> str:
    return json.dumps(list(map(str, value)) if isinstance(value, tuple) else str(value), ensure_ascii=False)


def in_cell(delimiter: str) -> Callable[[Any], str]:
    def spelling(value: Any) -> str:
        text = safe_text(value)
        return '"' + text.replace('"', '""') + '"' if '"' in text or delimiter in text else text

    return spelling


def heads_of(leads: list[Lead], spelling: Callable[[Any], str], before: list[str]) -> Texts:
    """For each row, its leading values as one text. `before` has what precedes each."""
    columns = [
        (lead.rows.astype(np.int32), texts_of(map(str.encode, map(str if lead.is_whole else spelling, lead.values))))
        for lead in leads
    ]
    codes, texts = in_one_table(columns)
    return joined(np.column_stack(codes), texts, [*map(str.encode, before), b""])


def with_heads(chunks: Iterable[memoryview], heads: Texts) -> Iterator[memoryview]:
    """Whole rows, in which the MARK that starts each is replaced by its head."""
    done = 0
    for chunk in chunks:
        text = np.frombuffer(chunk, np.uint8)
        marks = np.flatnonzero(text == MARK)
        starts = heads.starts[done : done + len(marks) + 1]
        own, starts = heads.data[starts[0] : starts[-1]], starts - starts[0] + len(text)
        spans = np.column_stack([starts[:-1], starts[1:], marks + 1, np.append(marks[1:], len(text))])
        yield gather(np.concatenate([text, own]), spans.ravel()).data.data
        done += len(marks)
