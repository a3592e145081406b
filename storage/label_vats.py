"""Each label's VAT, kept in the session: an inverted index of the records (docs/format.md).

A *stripe* is some consecutive root pages. Its VATs are the persistent pages of one MetaTable, in order of label, as
gaps between positions. So a look-up reads only its labels' part of each stripe, and new records make new stripes.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from vatmine.storage.arrays import pack, unpack
from vatmine.storage.base import Storage
from vatmine.storage.metatable import MetaTable
from vatmine.storage.placement import PagePlacement, Persistence
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.stripes import prefix_of
from vatmine.vat.jit import I64
from vatmine.vat.records import NO_TIMES, NO_WORDS
from vatmine.vat.search.classes import class_of
from vatmine.vat.texts import starts_of

ENTRIES_A_PAGE = 1 << 13
POSITION_BITS = 32


def _table(storage: Storage, prefix: str) -> MetaTable:
    """That of the empty pattern, whose members are the labels."""
    placement = PagePlacement(storage, storage, 0, Persistence.PERSISTENT, prefix)
    return MetaTable(0, class_of(0, NO_WORDS, 0, NO_WORDS), None, placement, 0)


def _entries(data: Dataset, pages: range, most: int) -> tuple[I64, list[int]]:
    """A label and a position in each word, sorted, for as many of the pages as fit; and where those begin and end."""
    parts: list[I64] = []
    firsts, rows = [data.first_record(pages[0])], 0
    for page in pages:
        records = data.records(page)
        positions = np.repeat(firsts[-1] + np.arange(records.number), np.diff(records.starts))
        parts.append(records.labels.astype(np.int64) << POSITION_BITS | positions)
        firsts.append(firsts[-1] + records.number)
        if (rows := rows + len(positions)) >= most:
            break
    entries = np.concatenate(parts)
    parts.clear()
    entries.sort()
    is_first = np.ones(len(entries), np.bool_)
    is_first[1:] = entries[1:] != entries[:-1]
    return entries[is_first], firsts


def write_stripe(data: Dataset, pages: range, most_rows: int) -> list[int]:
    """For the first of these pages, as many as have about so many rows. Gives their stored numbers."""
    entries, firsts = _entries(data, pages, most_rows)
    stripe = list(data.stored_pages[pages[0] : pages[0] + len(firsts) - 1])
    prefix = prefix_of(stripe)
    data.storage.delete(data.storage.keys(prefix))
    table, lowest, highest = _table(data.storage, prefix), [], []
    for start in range(0, len(entries), ENTRIES_A_PAGE):
        labels, positions = np.divmod(entries[start : start + ENTRIES_A_PAGE], 1 << POSITION_BITS)
        heads = np.flatnonzero(np.diff(labels, prepend=-1))
        gaps = np.diff(positions, prepend=0)
        gaps[heads] = 0
        table.append(np.concatenate([labels[heads], heads, positions[heads]]))
        table.append(gaps)
        lowest.append(labels[0])
        highest.append(labels[-1])
    directory = [np.array(each, np.int64) for each in (firsts, lowest, highest, table.sizes)]
    data.storage.put(f"{prefix}directory", pack(directory))
    return stripe


class _Stripe:
    def __init__(self, storage: Storage, prefix: str) -> None:
        directory = (each.astype(np.int64) for each in unpack(storage.get(f"{prefix}directory")))
        self.firsts, self._lowest, self._highest, sizes = directory
        self._table = _table(storage, prefix)
        for number, size in enumerate(sizes.tolist()):
            self._table.adopt(number, Persistence.PERSISTENT, 0, size)

    def _parts(self, label: int) -> range:
        return range(self._highest.searchsorted(label), self._lowest.searchsorted(label, "right"))

    def _vat(self, label: int) -> I64:
        found = [NO_TIMES]
        for part in self._parts(label):
            pages = self._table.pages(range(2 * part, 2 * part + 2))
            labels, heads, positions = next(pages).reshape(3, -1)
            if labels[place := labels.searchsorted(label)] == label:
                gaps = next(pages)[heads[place] : heads[place + 1] if place + 1 < len(heads) else None]
                found.append(np.cumsum(gaps, dtype=np.int64) + int(positions[place]))
        return np.concatenate(found)

    def holding(self, labels: Sequence[int]) -> I64:
        """The positions of the records with all these labels. The shortest VAT is read first."""
        first, *others = sorted(labels, key=lambda label: len(self._parts(label)))
        found = self._vat(first)
        for label in others:
            vat = self._vat(label) if len(found) else NO_TIMES
            found = found[vat.take(vat.searchsorted(found), mode="clip") == found] if len(vat) else NO_TIMES
        return found


class LabelVats:
    """`stripes` cover the data's pages in order. Labels are numbered as in its dictionary."""

    def __init__(self, data: Dataset, stripes: list[list[int]]) -> None:
        self._stripes = [_Stripe(data.storage, prefix_of(stripe)) for stripe in stripes]
        self._first_pages = starts_of(map(len, stripes)).tolist()

    def count(self, labels: Sequence[int]) -> int:
        return sum(len(stripe.holding(labels)) for stripe in self._stripes)

    def holding(self, labels: Sequence[int]) -> Iterator[tuple[int, int, I64]]:
        """Each root page that has records with all the labels, the position of its first record, and their places."""
        for first_page, stripe in zip(self._first_pages, self._stripes, strict=False):
            positions = stripe.holding(labels)
            ends = positions.searchsorted(stripe.firsts)
            for page in np.flatnonzero(np.diff(ends)).tolist():
                first = int(stripe.firsts[page])
                yield first_page + page, first, positions[ends[page] : ends[page + 1]] - first
