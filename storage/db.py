"""The only door to the data: whatever counts a pattern, or finds its records, asks a DB.

A DB sees the stored records through one kind and one alphabet. It costs nothing until it is asked, and any thread may
ask. A search adds state of its own, in a `SearchDB` over `DB.source`; `VatDB` adds single VATs.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, Protocol, TypeVar

import numpy as np

from vatmine.buffer.budget import Budget
from vatmine.storage import bitmaps
from vatmine.storage.forks import cached_property
from vatmine.storage.matcher import BITSET_BYTES, WIDEST, Hits, Matcher, Matching
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.recode import Recode, inverse_of
from vatmine.storage.threads import in_order
from vatmine.vat.bulk.dictionary import record_counts
from vatmine.vat.bulk.family import match
from vatmine.vat.bulk.family.codes import part_of
from vatmine.vat.jit import I32, I64
from vatmine.vat.patterns import Codes
from vatmine.vat.records import DROPPED, NO_TIMES, NO_WORDS, Records
from vatmine.vat.search.summing import Summing
from vatmine.vat.texts import starts_of

if TYPE_CHECKING:
    from vatmine.storage.label_vats import LabelVats

T = TypeVar("T")
FindVats = Callable[[], "LabelVats | None"]
Summand = TypeVar("Summand", int, I64)
Trim = Callable[[Records], Records]  # it gives the same rows, some with DROPPED for their labels


class Labels(Protocol):
    """An alphabet, as far as a DB needs it."""

    counts: I64  # the records that hold each label
    recode: Recode  # for each label of the data set's dictionary, its number in the alphabet or DROPPED


@dataclass(frozen=True)
class RootRecords:
    """The records that a search starts from."""

    pages: range
    read: Callable[[int], Records]
    records: int
    label_counts: I64
    summands: Callable[[int], I32]  # in a run with sums, a row for each of the records that are read


@dataclass(frozen=True)
class Holders:
    """Some records that contain a pattern. They are read only when asked for."""

    _data: Dataset
    _page: int
    _places: I64
    _first: int | None = None  # the position of the page's first record, if that is known

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, part: slice) -> "Holders":
        return replace(self, _places=self._places[part])

    def ids(self, spelled: Callable[[bytes], T]) -> list[T] | list[int]:
        """The ids that they were given, each read by `spelled`; positions from 0 if they were given none."""
        if (ids := self._data.ids(self._page)) is None:
            first = self._data.first_record(self._page) if self._first is None else self._first
            return list((self._places + first).tolist())
        return [spelled(ids.at(place)) for place in self._places.tolist()]

    def whole(self) -> Records:
        """With their rare labels too, numbered as in the data set's dictionary."""
        return self._data.whole_records(self._page).take(self._places)


class DB:
    """`label_vats` gives the VATs that the session keeps, if it can. Look-ups of one pattern start from those."""

    def __init__(self, data: Dataset, kind: Matching, alphabet: Labels, budget: Budget, label_vats: FindVats) -> None:
        self._label_vats, self._is_set = label_vats, kind.is_set
        self._data, self._alphabet, self._budget = data, alphabet, budget
        self._pages, self._labels = range(data.facts.pages), len(alphabet.counts)
        self.matcher = Matcher(kind, self._labels, budget)  # it also serves for records that the caller gives

    @cached_property
    def _first_page(self) -> Records:
        return self._read(0)

    def _read(self, page: int) -> Records:
        return self._data.records(page, self._alphabet.recode)

    def _page(self, page: int) -> Records:
        """Small data are one page, which is kept for the next look-up."""
        return self._read(page) if page else self._first_page

    # Patterns.

    def figures(
        self, codes: Codes, by_class: bool = False, threads: int | None = None, poll: Callable[[], None] | None = None
    ) -> I64:
        """A row a pattern: its count, its occurrences and perhaps its count in each class. `poll` may raise."""
        threads = threads or self._budget.threads
        class_count = len(self._data.class_names) if by_class else 0
        total = np.zeros((codes.number, match.CLASSES + class_count), np.int64)
        step = max(1, codes.number if len(self._pages) >= 2 * threads else -(-codes.number // threads))

        def job(task: tuple[int, int]) -> tuple[int, I64]:
            page, first = task
            classes = self._data.classes(page) if by_class else NO_WORDS
            part = part_of(codes, first, first + step)
            return first, self.matcher.figures(part, self._page(page), classes, class_count)

        tasks = ((page, first) for page in self._pages for first in range(0, codes.number, step))
        for first, figures in in_order(job, tasks, threads, self.matcher.stop):
            total[first : first + step] += figures
            if poll:
                poll()
        return total

    def outcome_sums(self, codes: Codes, poll: Callable[[], None] | None = None) -> I64:
        """A row a pattern: the sums of the limbs of its records' outcomes."""

        def add_up(page: int) -> I64:
            limbs = self._data.outcomes(page)
            sums = np.zeros((len(limbs), codes.number), np.int64)
            for hits in self.matcher.hits(codes, self._page(page)):
                for total, limb in zip(sums, limbs, strict=True):
                    np.add.at(total, hits.patterns, limb[hits.records])
                if poll:
                    poll()
            return sums.T

        return reduce(operator.add, in_order(add_up, self._pages, self._budget.threads, self.matcher.stop))

    def counts(self, codes: Codes, threads: int | None = None) -> I64:
        return self.figures(codes, threads=threads)[:, match.RECORDS].copy()

    def counts_with(self, codes: Codes, other: Codes) -> I64:
        """The counts among the records that contain one other pattern."""

        def count(page: int) -> I64:
            records = self._page(page)
            places = self._matched(other, records)
            return self.matcher.figures(codes, records.take(places))[:, match.RECORDS]

        return reduce(operator.add, in_order(count, self._pages, self._budget.threads, self.matcher.stop))

    def values(self, codes: Codes, threads: int | None = None) -> I64:
        """What each itemset's own items are worth in the records that hold it, in the unit of `Dataset.values`."""
        from vatmine.vat.bulk.family.values import add_values, by_label

        def total(page: int) -> I64:
            records, totals = by_label(self._page(page), self._data.values(page)), np.zeros(codes.number, np.int64)
            for hits in self.matcher.hits(codes, records):
                add_values(codes, records, hits.patterns, hits.records, totals)
            return totals

        return reduce(operator.add, in_order(total, self._pages, threads or self._budget.threads, self.matcher.stop))

    def hits(self, codes: Codes) -> Iterator[Hits]:
        """Which pattern is in the record at which position, in bounded parts."""
        for page in self._pages:
            first = self._data.first_record(page)
            for hits in self.matcher.hits(codes, self._page(page)):
                yield Hits(hits.patterns, hits.records + first)

    @cached_property
    def _dictionary_numbers(self) -> I32:
        return inverse_of(self._alphabet.recode, self._labels)

    def _labels_of(self, pattern: Codes) -> list[int]:
        return list(self._dictionary_numbers[np.unique(pattern.words[pattern.words >= 0])].tolist())

    def _vats_for(self, pattern: Codes) -> "LabelVats | None":
        return self._label_vats() if (pattern.words >= 0).any() else None

    def _matched(self, pattern: Codes, records: Records) -> I64:
        return np.concatenate([NO_TIMES, *(hits.records for hits in self.matcher.hits(pattern, records))])

    def _found_in(self, vats: "LabelVats", pattern: Codes) -> Iterator[tuple[int, int, I64]]:
        """As `LabelVats.holding`. A record with all the labels of an itemset holds it; other patterns are matched."""
        for page, first, places in vats.holding(self._labels_of(pattern)):
            yield page, first, places if self._is_set else places[self._matched(pattern, self._page(page).take(places))]

    def count(self, pattern: Codes) -> int:
        """The records that contain one pattern, which is not empty."""
        if not (vats := self._vats_for(pattern)):
            return int(self.counts(pattern)[0])
        if self._is_set:
            return vats.count(self._labels_of(pattern))
        return sum(len(places) for *_, places in self._found_in(vats, pattern))

    def holders(self, pattern: Codes) -> Iterator[Holders]:
        """The records that contain one pattern, which may be empty, in order."""
        if vats := self._vats_for(pattern):
            found = self._found_in(vats, pattern)
            yield from (Holders(self._data, page, places, first) for page, first, places in found if len(places))
            return
        for page in self._pages:
            records = self._page(page)
            parts = (hits.records for hits in self.matcher.hits(pattern, records))
            for places in parts if len(pattern.words) else [np.arange(records.number)]:
                if len(places):
                    yield Holders(self._data, page, places)

    def total(self, count: Callable[[Records], Summand]) -> Summand:
        """The sum of what a kind's own function counts in each part of the records."""
        return reduce(operator.add, (count(self._page(page)) for page in self._pages))

    def greatest_impacts(self, sums: Summing, most: int) -> np.ndarray:
        """Those of single records, in falling order."""
        from vatmine.storage.summands import impacts_of

        best = np.zeros(0)
        for page in self._pages:
            best = np.sort(np.append(best, impacts_of(sums, self._data.outcomes(page))))[-most:]
        return best[::-1]

    # Labels.

    def bitmaps(self, most: int) -> Iterator[np.ndarray]:
        """A row for each label, with a bit for each record, for up to this many records at a time."""
        for page in self._pages:
            for part in bitmaps.cut(self._read(page), most):
                yield bitmaps.bitmap(part, self._labels)

    def near_misses(self, codes: Codes) -> I64:
        """For itemsets of two labels or more, the records that lack exactly one."""
        from vatmine.vat.bulk.family.rules import add_near_misses

        counts, depth = np.zeros(codes.number, np.int64), int(np.diff(codes.starts).max()) + 1
        for part in self.bitmaps(64 * max(1, min(WIDEST, BITSET_BYTES // 8 // (self._labels + 2 * depth)))):
            width = part.shape[1]
            add_near_misses(part.view(np.int64).ravel(), width, codes, np.empty(2 * depth * width, np.int64), counts)
        return counts

    def sampled_bitmap(self, share: float, seed: int) -> np.ndarray:
        """One of those for about this share of the records."""
        chance = np.random.default_rng(seed)
        parts = [each.take(np.flatnonzero(chance.random(each.number) < share)) for each in map(self._read, self._pages)]
        starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
        return bitmaps.bitmap(Records(starts, np.concatenate([part.labels for part in parts])), self._labels)

    def masks(self, labels: np.ndarray) -> Iterator[np.ndarray]:
        """A column for each record, with a bit for each of these labels, for some records at a time."""
        for page in self._pages:
            yield from bitmaps.masks(self._read(page), labels, self._labels)

    # Searches.

    def first_refused(self, check: Callable[[Records], tuple[int, str] | None]) -> tuple[int, str] | None:
        """The position of the first record, seen whole, that a kind's `check` refuses, and the reason."""
        for page in self._pages:
            if refusal := check(self._data.whole_records(page)):
                return self._data.first_record(page) + refusal[0], refusal[1]
        return None

    def source(
        self, labels: I32 = NO_WORDS, any_of: bool = False, sums: Summing | None = None, trim: Trim | None = None
    ) -> RootRecords:
        """The records that hold all these labels, or `any_of` them, once `trim` has dropped what it will."""
        is_all, least = not (len(labels) or any_of or trim), 1 if any_of else len(labels)

        def read_all(page: int) -> Records:
            """In a search by value, each row has its value in `times`."""
            records = trim(self._read(page)) if trim else self._read(page)
            return records._replace(times=self._data.values(page)) if sums and sums.valued else records

        def read(page: int) -> Records:
            records = read_all(page)
            return records.take(_holding(records, labels, least))

        def summands(page: int) -> I32:
            if not sums or not sums.tail:
                return NO_WORDS.reshape(0, 0)
            from vatmine.storage.summands import summands_of

            rows = summands_of(self._data, sums, page)
            return rows if is_all else rows[_holding(read_all(page), labels, least)]

        if is_all:
            return RootRecords(self._pages, read_all, self._data.facts.records, self._alphabet.counts, summands)

        counts, records = np.zeros(self._labels, np.int64), 0
        for kept in map(read, self._pages if DROPPED not in labels else ()):
            counts += record_counts(kept.starts, kept.labels, len(counts))
            records += kept.number
        return RootRecords(self._pages, read, records, counts, summands)


def _holding(records: Records, labels: I32, least: int) -> I64:
    held = np.zeros(records.number, np.int64)
    for label in labels:
        held[np.searchsorted(records.starts, np.flatnonzero(records.labels == label), "right") - 1] += 1
    return np.flatnonzero(held >= least)
