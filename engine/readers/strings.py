"""Operations on many strings at once, with no Python object for each."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from vatmine.options.labels import TYPED
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.cells import Numbers, join_cells, mark_used, number_rows, renumber, spell_numbers
from vatmine.vat.jit import I32, I64
from vatmine.vat.texts import Texts, gather, starts_of, texts_of

FIRST_ACCENT = 0xCC  # text whose UTF-8 has only lower bytes is already composed


def concatenate(parts: Sequence[Texts]) -> Texts:
    data = [part.data[part.starts[0] : part.starts[-1]] for part in parts]
    return Texts(starts_of(np.concatenate([np.diff(part.starts) for part in parts])), np.concatenate(data))


def in_one_table(columns: Sequence[tuple[I32, Texts]]) -> tuple[list[I32], Texts]:
    """Columns that each have their own strings, as codes of all those strings together."""
    offsets = starts_of(texts.number for _, texts in columns).astype(np.int32)
    shifted = [codes + offset for (codes, _), offset in zip(columns, offsets, strict=False)]
    return shifted, concatenate([texts for _, texts in columns])


def patched(texts: Texts, places: np.ndarray, strings: Iterable[bytes]) -> Texts:
    """With other strings at some places."""
    if not len(places):
        return texts
    chosen = np.arange(texts.number)
    chosen[places] = texts.number + np.arange(len(places))
    return concatenate([texts, texts_of(strings)]).take(chosen)


def composed(text: str) -> str:
    """In Unicode's form NFC, in which a letter and its accent are one character wherever they can be."""
    return unicodedata.normalize("NFC", text)


def all_composed(texts: Texts) -> Texts:
    if texts.data.max(initial=0) < FIRST_ACCENT:
        return texts
    if unicodedata.is_normalized("NFC", str(texts.data.data, "utf-8", "ignore")):
        return texts
    strings = (text.decode(errors="surrogateescape") for text in texts.tolist())
    return texts_of(composed(text).encode(errors="surrogateescape") for text in strings)


def used_only(codes: np.ndarray, texts: Texts) -> tuple[I32, Texts]:
    """The same strings, numbered in a table that holds no others."""
    used = np.zeros(texts.number, np.bool_)
    codes = np.ascontiguousarray(codes, np.int32)
    mark_used(codes.ravel(), used.view(np.uint8))
    if used.all():
        return codes, texts
    return (np.cumsum(used, dtype=np.int32) - 1).take(codes), texts.take(np.flatnonzero(used))


def by_first_sight(codes: np.ndarray, limit: int) -> tuple[I32, I64]:
    """Codes under `limit`, numbered in order of first sight, and the code of each number."""
    renumbered, used = np.empty(len(codes), np.int32), np.empty(min(len(codes), limit), np.int64)
    count = renumber(np.ascontiguousarray(codes, np.int32), np.zeros(limit, np.int32), renumbered, used)
    return renumbered, used[:count]


def spelled_numbers(numbers: Numbers) -> Texts:
    values, mark = np.ascontiguousarray(numbers.values, np.int64), np.frombuffer(numbers.mark, np.uint8)
    widest = len(mark) + len(str(values.max(initial=0)))
    out = Texts(np.empty(len(values) + 1, np.int64), np.empty(len(values) * widest, np.uint8))
    spell_numbers(values, mark, out)
    return Texts(out.starts, out.data[: out.starts[-1]])


def opening_with(texts: Texts, byte: int) -> I64:
    """The places of the strings that start with this byte."""
    filled = np.flatnonzero(np.diff(texts.starts))
    return np.compress(texts.data[texts.starts[filled]] == byte, filled)


def among(texts: Texts, tokens: Iterable[str]) -> np.ndarray:
    """Which strings are empty or one of these, be they text or numbers."""
    lengths = np.diff(texts.starts)
    found: np.ndarray = lengths == 0
    wanted = [mark + composed(token).encode() for token in tokens for mark in (b"", TYPED)]
    if not wanted or not len(texts.data):
        return found
    may_open = np.zeros(256, np.bool_)
    may_open[[spelled[0] for spelled in wanted if spelled]] = True
    likely = np.flatnonzero(may_open[texts.data.take(texts.starts[:-1], mode="clip")])
    for spelled in wanted if len(likely) else ():
        matching = likely[lengths[likely] == len(spelled)]
        for place, byte in enumerate(spelled if len(matching) else b""):
            matching = matching[texts.data[texts.starts[matching] + place] == byte]
        found[matching] = True
    return found


def untyped(texts: Texts) -> Texts:
    """Numbers from Python as text."""
    spans = np.column_stack([texts.starts[:-1], texts.starts[1:]])
    spans[opening_with(texts, TYPED[0]), 0] += 1
    return gather(texts.data, spans.ravel())


def words(texts: Texts) -> list[str]:
    return [text.decode(errors="replace") for text in untyped(texts).tolist()]


def joined(codes: np.ndarray, texts: Texts, glue: Sequence[bytes]) -> Texts:
    """For each row of a matrix of codes, its strings in one, with `glue` before, between and after them."""
    cells = np.ascontiguousarray(codes, np.int32).ravel()
    size = int(np.diff(texts.starts).take(cells).sum()) + len(codes) * sum(map(len, glue))
    out = Texts(np.empty(len(codes) + 1, np.int64), np.empty(size + 8, np.uint8))
    join_cells(cells, texts, texts_of(glue), out)
    return Texts(out.starts, out.data[:size])


def distinct_rows(codes: np.ndarray, labeller: Labeller) -> tuple[I32, np.ndarray]:
    """A number for each row of a matrix of codes, and the row of each number."""
    text = np.ascontiguousarray(codes, np.int32).ravel().view(np.uint8)
    numbers = np.empty(len(codes), np.int32)
    _, rows = labeller.run(text, lambda table: number_rows(text, 4 * codes.shape[1], table, numbers))
    return numbers, rows.data.view(np.int32).reshape(-1, codes.shape[1])


def renamed(texts: Texts, names: Mapping[str, str]) -> Texts:
    found = {i: names[word].encode() for i, word in enumerate(words(texts)) if word in names} if names else {}
    return patched(texts, np.array(list(found), np.int64), found.values())
