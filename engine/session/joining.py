"""New rows join the stored record that has their id, as if all had been read at once.

Each page of grouped records is in order of id, shorter ids first, and so are the new pages one after another. A
stored page is therefore compared only with the new pages that its range of ids meets. With segments, all this holds
within each.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

import numpy as np

from vatmine.errors import BudgetError, InputError
from vatmine.options.labels import TYPED, text_of
from vatmine.readers.grids.grouping import as_graphs
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.growth import Growth, Places, Whole
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.jit import I64
from vatmine.vat.records import NO_TIMES, Batch, Records, Shape
from vatmine.vat.texts import Texts, starts_of, texts_of

Key = tuple[int, bytes]


def key_of(spelled: bytes) -> Key:
    return len(spelled), spelled


def _ids(data: Dataset, page: int) -> Texts:
    return cast(Texts, data.ids(page))


def _bounds(ids: Texts) -> tuple[Key, Key]:
    return key_of(ids.at(0)), key_of(ids.at(ids.number - 1))


def _owners(records: Records, numbers: I64) -> I64:
    return np.repeat(numbers, np.diff(records.starts))


def _as_edge_list(whole: Whole) -> Whole:
    """Three items an edge: its source, its target and its label."""
    starts, labels, _, sources, targets = whole.records
    is_edge = sources >= 0
    firsts = _owners(whole.records, starts[:-1])[is_edge]
    edges = np.column_stack([labels[firsts + sources[is_edge]], labels[firsts + targets[is_edge]], labels[is_edge]])
    return whole._replace(records=Records(3 * starts_of(is_edge)[starts], edges.ravel()))


def _following(later: Whole, earlier: Records, places: I64) -> Whole:
    """Where times are positions, the later rows go on from the last of the earlier."""
    is_filled = np.diff(earlier.starts) > 0
    lasts = np.zeros(earlier.number, np.int64)
    lasts[is_filled] = earlier.times[earlier.starts[1:][is_filled] - 1]
    times = later.records.times + _owners(later.records, lasts[places])
    return later._replace(records=later.records._replace(times=times))


def _merged(parts: list[tuple[Whole, I64]]) -> Whole:
    """The records of the first part, with the rows of the others: each comes with the places of its records."""
    first = parts[0][0]
    owners = np.concatenate([_owners(whole.records, places) for whole, places in parts])
    labels = np.concatenate([whole.records.labels for whole, _ in parts])
    times = np.concatenate([whole.records.times for whole, _ in parts])
    values = np.concatenate([whole.values for whole, _ in parts])
    order = np.lexsort([times, owners] if len(times) else [owners])
    starts = starts_of(np.bincount(owners, minlength=first.records.number))
    records = Records(starts, labels[order], times[order] if len(times) else times)
    return first._replace(records=records, values=values[order] if len(values) else values)


@dataclass(frozen=True)
class Terms:
    name: str  # of the new input
    page_rows: int
    most_rows: int  # of one record
    has_times: bool  # or else the times of events are their positions
    obstacle: str | None  # why no row can join a record
    check: Callable[[Records], tuple[int, str] | None]  # the kind's


def _greatest_id(data: Dataset) -> bytes:
    """Empty if that is unknown. A first reading notes its last id, which is the greatest only of that segment."""
    facts = data.facts
    if facts.edition or not facts.segments:
        return bytes.fromhex(facts.last_id)
    return max(_bounds(_ids(data, pages[-1]))[1] for pages in facts.segments.values())[1]


class Joiner:
    def __init__(self, growth: Growth, terms: Terms) -> None:
        self._growth, self._terms = growth, terms
        bounds = [_bounds(_ids(growth.new, page)) for page in range(growth.new.facts.pages)]
        self._firsts, self._lasts = [first for first, _ in bounds], [last for _, last in bounds]
        self._new_pages: dict[str, list[int]] = {}  # by segment
        for page, segment in enumerate(growth.new_segments):
            self._new_pages.setdefault(segment, []).append(page)
        self._new_page = lru_cache(2)(growth.new_page)
        self._places = lru_cache(2)(self._places_in)
        self._has_joined: dict[int, np.ndarray] = {}  # by new page, a bit for each record
        known = _greatest_id(growth.old)
        self._may_meet = not known or key_of(known) >= min(self._firsts)
        self.last = max(*self._lasts, key_of(known))
        self.joined = 0
        self._check_spelling(known or _ids(growth.old, 0).at(0))

    def _check_spelling(self, stored: bytes) -> None:
        """The number 7 is not the text "7", so no row would find its record."""
        were_text = not stored.startswith(TYPED)
        if all(spelled.startswith(TYPED) == were_text for _, spelled in (min(self._firsts), max(self._lasts))):
            stored_as, given_as = ("text", "numbers") if were_text else ("numbers", "text")
            raise InputError(
                f"{self._terms.name}: its ids are {given_as}, and the session's are {stored_as};"
                f" give them as {stored_as}, or in the same kind of file as the first"
            )

    def _places_in(self, page: int) -> Places:
        places = Places()
        places.dictionary.add(_ids(self._growth.new, page))
        return places

    def _matches(self, page: int, new_pages: list[int]) -> tuple[I64, I64, I64]:
        """For each old record: the new page with its id or -1, its place there, and the rows that it has there."""
        ids = _ids(self._growth.old, page)
        first, last = _bounds(ids)
        self.last = max(self.last, last)
        pages, places, rows = np.full(ids.number, -1), np.zeros(ids.number, np.int64), np.zeros(ids.number, np.int64)
        start = bisect_left(new_pages, first, key=self._lasts.__getitem__)
        stop = bisect_right(new_pages, last, key=self._firsts.__getitem__)
        for new in new_pages[start:stop]:
            found = self._places(new).of(ids)
            if (is_found := found >= 0).any():
                lengths = np.diff(self._new_page(new).records.starts)
                pages[is_found], places[is_found], rows[is_found] = new, found[is_found], lengths[found[is_found]]
                joins = np.packbits(np.bincount(found[is_found], minlength=len(lengths)) > 0)
                self._has_joined[new] = self._has_joined.get(new, 0) | joins
                self.joined += int(np.count_nonzero(is_found))
        return pages, places, rows

    def _about(self, whole: Whole, place: int | np.integer) -> str:
        return f"{self._terms.name}: id {text_of(cast(Texts, whole.ids).at(int(place)))!r}"

    def _check_agreement(self, old: Whole, new: Whole) -> None:
        if self._terms.obstacle:
            raise InputError(f"{self._about(new, 0)} is in the session, and {self._terms.obstacle}")
        for what, differs in (
            ("class", old.classes != new.classes),
            ("outcome", (old.outcomes != new.outcomes).any(axis=1)),
        ):
            if differs.any():
                raise InputError(f"{self._about(new, differs.argmax())} has another {what} in the session; give it one")

    def _joined(self, old: Whole, pages: I64, places: I64) -> Whole:
        shape, parts = self._growth.old.shape, [(old, np.arange(old.records.number))]
        for page in np.unique(pages[pages >= 0]).tolist():
            own = np.flatnonzero(pages == page)
            new = self._new_page(page).take(places[own])
            self._check_agreement(old.take(own), new)
            if shape is Shape.EVENTS and not self._terms.has_times:
                new = _following(new, old.records, own)
            parts.append((new, own))
        if shape is Shape.GRAPH:
            edges = _merged([(_as_edge_list(whole), own) for whole, own in parts])
            joined = edges._replace(records=as_graphs(Batch(edges.records, texts_of([])), Labeller()).records)
        else:
            joined = _merged(parts)
        if refusal := self._terms.check(joined.records):
            raise InputError(f"{self._about(joined, refusal[0])}, with its rows in the session: {refusal[1]}")
        return joined

    def carry_over(self, page: int) -> None:
        """Give the next edition an old page, in several parts if new rows make it long."""
        new_pages = self._new_pages.get(self._growth.old_segments[page])
        if not (self._may_meet and new_pages):
            return self._growth.keep(page)
        pages, places, rows = self._matches(page, new_pages)
        if (pages < 0).all():
            return self._growth.keep(page)
        old = self._growth.take_out(page)
        lengths = np.diff(old.records.starts) + rows
        if (is_long := (rows > 0) & (lengths > self._terms.most_rows)).any():
            raise BudgetError(f"{self._about(old, is_long.argmax())} would have too many rows; raise --memory")
        for chosen in _parts(lengths, self._terms.page_rows):
            self._growth.put(self._joined(old.take(chosen), pages[chosen], places[chosen]))

    def rest(self, page: int) -> Whole:
        """The records of a new page whose ids are new. Ask after every old page is carried over."""
        whole = self._new_page(page)
        if page not in self._has_joined:
            return whole
        return whole.take(np.flatnonzero(np.unpackbits(self._has_joined[page], count=whole.records.number) == 0))


def _parts(lengths: I64, rows: int) -> Iterator[I64]:
    """As the readers do, it cuts only what has far more than so many rows."""
    starts = starts_of(lengths)
    cuts = np.flatnonzero(np.diff(starts[:-1] // rows)) + 1 if starts[-1] > 2 * rows else NO_TIMES
    yield from np.split(np.arange(len(lengths)), cuts)
