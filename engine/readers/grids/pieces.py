"""Pieces of records, as columns: how they are cut, joined, put in order of id and stored."""

import bisect
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from vatmine.readers.grids.ids import Keys
from vatmine.readers.strings import concatenate
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.base import Bytes
from vatmine.storage.sort import order as order_of_texts
from vatmine.storage.sort import sort_numbers
from vatmine.vat.bulk.parse.pieces import (
    ITEM,
    PIECE,
    Taken,
    Unsorted,
    mark_repeats,
    take_pieces,
)
from vatmine.vat.jit import I64
from vatmine.vat.records import NO_TIMES
from vatmine.vat.texts import Texts, starts_of, texts_of

Column = np.ndarray | Texts | None  # None stands for zeros, or for empty strings
Key = int | bytes
NO_TEXTS = texts_of([])
BY_PIECE = 3  # the first so many columns have a value for each piece, and the others for each item
TYPES = (np.int64, None, None, None, None, np.int64, np.int32)  # of the columns once they are joined, where it matters
ABSENT, NUMBERS, TEXTS = range(3)


class Pieces(NamedTuple):
    """A piece is some rows with one id and one class. Its items follow those of the piece before."""

    ids: Keys
    classes: Texts | None
    lengths: np.ndarray
    labels: np.ndarray
    spelled: Texts | None
    whole: np.ndarray | None
    nanos: np.ndarray | None

    @property
    def number(self) -> int:
        return len(self.lengths)

    @property
    def item_size(self) -> int:
        return ITEM * (1 + (self.spelled is not None) + 2 * (self.whole is not None))

    @property
    def weight(self) -> int:
        """About the bytes that they take while they are sorted."""
        text = sum(int(column.starts[-1] - column.starts[0]) for column in self if isinstance(column, Texts))
        return PIECE * self.number + self.item_size * len(self.labels) + text

    def key(self, piece: int) -> Key:
        return self.ids.at(piece) if isinstance(self.ids, Texts) else int(self.ids[piece])

    def place_of(self, key: Any, after: bool) -> int:
        """Among pieces that are in order, where those with this key start, or where they end."""
        search, ids = bisect.bisect_right if after else bisect.bisect_left, self.ids
        return search(range(ids.number), key, key=ids.at) if isinstance(ids, Texts) else search(ids, key)

    def split(self, count: int) -> tuple["Pieces", "Pieces"]:
        """The first so many and the rest, with no copy."""
        items = int(np.add.reduce(self.lengths[:count], dtype=np.int64))
        heads: list[Any] = []
        tails: list[Any] = []
        for place, column in enumerate(self):
            at = count if place < BY_PIECE else items
            if isinstance(column, Texts):
                heads.append(Texts(column.starts[: at + 1], column.data))
                tails.append(Texts(column.starts[at:], column.data))
            else:
                heads.append(None if column is None else column[:at])
                tails.append(None if column is None else column[at:])
        return Pieces(*heads), Pieces(*tails)

    def with_items(self, kept: I64) -> "Pieces":
        """With only the items at these places, which ascend. Pieces of one id and class are joined."""
        lengths = np.diff(np.searchsorted(kept, starts_of(self.lengths)))
        thinned = Pieces(self.ids, self.classes, lengths, *self.items_at(kept))
        return next(in_order([thinned], thinned.weight + 1))

    def items_at(self, places: I64) -> list[Any]:
        return [_take(column, places) for column in self[BY_PIECE:]]


def _take(column: Column, places: I64) -> Any:
    return None if column is None else column.take(places)


def repeats(column: np.ndarray | Texts) -> np.ndarray:
    """Which values equal the one before."""
    found = np.zeros(column.number if isinstance(column, Texts) else len(column), np.bool_)
    if isinstance(column, Texts):
        mark_repeats(column, found.view(np.uint8))
    else:
        np.equal(column[1:], column[:-1], out=found[1:])
    return found


def join(parts: Sequence[Pieces]) -> Pieces:
    """One after another, in new arrays."""
    joined: list[Any] = []
    for place, columns in enumerate(zip(*parts, strict=True)):
        present = [column for column in columns if column is not None]
        if present and len(present) < len(parts):
            sizes = (part.number if place < BY_PIECE else len(part.labels) for part in parts)
            present = [_blank(present[0], n) if each is None else each for each, n in zip(columns, sizes, strict=True)]
        if not present:
            joined.append(None)
        elif isinstance(present[0], Texts):
            joined.append(concatenate(present))
        else:
            joined.append(np.concatenate(present, dtype=TYPES[place]))
    return Pieces(*joined)


def _blank(like: Column, size: int) -> Column:
    return Texts(np.zeros(size + 1, np.int64), NO_TEXTS.data) if isinstance(like, Texts) else np.zeros(size, np.uint8)


def in_order(parts: list[Pieces], weight: int) -> Iterator[Pieces]:
    """By id, in parts of about this weight. Pieces of one id keep their order, and become one. `parts` is emptied."""
    pieces = join(parts)
    parts.clear()
    ids, longest = pieces.ids, int(pieces.lengths.max())
    if isinstance(ids, Texts):
        numbers, texts, order = NO_TIMES, ids, order_of_texts(ids)
    else:
        numbers, texts, order = ids, NO_TEXTS, sort_numbers(ids)
    starts = NO_TIMES if longest == 1 and len(pieces.labels) == pieces.number else starts_of(pieces.lengths)
    spelled = (pieces.spelled or NO_TEXTS).starts
    unsorted = Unsorted(numbers, texts, pieces.classes or NO_TEXTS, starts, spelled, pieces.item_size)
    most = min(weight // PIECE + 1, pieces.number)
    sources, keys = np.empty(most, np.int64), np.empty(most, np.int64)
    items = np.empty(min(weight // ITEM + longest, len(pieces.labels)) + 4, np.int64)
    out = Taken(sources, keys, np.empty(most, np.int32), items, np.zeros(3, np.int64))
    while len(order):
        order = order[take_pieces(unsorted, order, weight, out) :]
        count, length, _ = out.counts.tolist()
        ids = keys[:count].copy() if len(numbers) else texts.take(sources[:count])
        classes = _take(pieces.classes, sources[:count])
        yield Pieces(ids, classes, out.lengths[:count].copy(), *pieces.items_at(items[:length]))


def to_page(pieces: Pieces) -> Bytes:
    """First the form of each column; then its numbers, or the lengths and the bytes of its strings."""
    forms = [ABSENT if each is None else TEXTS if isinstance(each, Texts) else NUMBERS for each in pieces]
    arrays = [np.array(forms, np.uint8)]
    for column in pieces:
        if isinstance(column, Texts):
            arrays += np.diff(column.starts), column.data[column.starts[0] : column.starts[-1]]
        elif column is not None:
            arrays.append(column)
    return pack(arrays)


def from_page(page: Bytes) -> Pieces:
    arrays = iter(unpack(page))
    columns: list[Any] = []
    for form in next(arrays).tolist():
        if form == TEXTS:
            columns.append(Texts(starts_of(next(arrays)), next(arrays)))
        else:
            columns.append(next(arrays) if form == NUMBERS else None)
    return Pieces(*columns)
