"""The next edition of a data set: its pages, some of them rewritten, and then pages of new records.

No stored page changes. The edition shares all that it does not rewrite with the one before, which stays readable.
Labels and classes keep their numbers, and records their positions.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import NamedTuple, Self

import numpy as np

from vatmine.errors import InputError
from vatmine.storage.arrays import pack
from vatmine.storage.session.amounts import Extent
from vatmine.storage.session.dataset import MOST_CLASSES, MOST_RECORDS, Dataset
from vatmine.storage.session.labels import LABELS_A_PAGE
from vatmine.storage.session.recode import MOST_DIRECT
from vatmine.storage.session.segments import segments_of_pages
from vatmine.vat.bulk.dictionary import Dictionary, record_counts
from vatmine.vat.decimals import from_limbs
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import NO_WORDS, Clock, Records, Shape
from vatmine.vat.texts import Texts, ragged_take, texts_of

NO_DECIMALS: I64 = np.zeros((0, 3), np.int64)
NO_STRING = b"\xfe"  # no label or id is spelled so
LATEST_TIME = 1 << 62


class Whole(NamedTuple):
    """Records with all that is stored of them, in the numbers of the next edition. What they lack is empty."""

    records: Records
    ids: Texts | None
    classes: I32
    outcomes: I64  # decimals, for each record
    values: I64  # decimals, for each row

    def take(self, chosen: I64) -> Self:
        return self._replace(
            records=self.records.take(chosen),
            ids=self.ids and self.ids.take(chosen),
            classes=self.classes[chosen] if len(self.classes) else self.classes,
            outcomes=self.outcomes[chosen] if len(self.outcomes) else self.outcomes,
            values=self.values[ragged_take(self.records.starts, chosen)[1]] if len(self.values) else self.values,
        )


class Places:
    """Finds strings among some that are all different."""

    def __init__(self) -> None:
        self.dictionary = Dictionary()
        self.dictionary.add(texts_of([NO_STRING]))

    def of(self, texts: Texts) -> I32:
        """Each one's place among those added to the dictionary, or -1."""
        return self.dictionary.find(texts) - 1


def _label_groups(data: Dataset, memory: int) -> Iterator[tuple[int, Places]]:
    """As many labels at a time as fit, with the number of the first."""
    group, first = Places(), 0
    for start, texts, _ in data.labels():
        if group.dictionary.nbytes > memory:
            yield first, group
            group, first = Places(), start
        group.dictionary.add(texts)
    yield first, group


def _label_numbers(old: Dataset, new: Dataset, memory: int) -> I32:
    """For each label of `new`, its number in `old`, or else the next that is free."""
    numbers = np.full(new.facts.labels, -1, np.int32)
    for first, group in _label_groups(new, memory):
        for start, texts, _ in old.labels():
            places = group.of(texts)
            numbers[first + places[places >= 0]] = start + np.flatnonzero(places >= 0)
    is_new = numbers < 0
    numbers[is_new] = old.facts.labels + np.arange(np.count_nonzero(is_new))
    return numbers


def _spans(numbers: Sequence[int]) -> list[list[int]]:
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number:
            spans[-1][1] += 1
        else:
            spans.append([number, number + 1])
    return spans


class Growth:
    """Give it the pages of the next edition in order, by `keep` and `put`, and then `finish`.

    Each joins the pages of `segment`, if that names one.
    """

    def __init__(self, old: Dataset, new: Dataset, label_memory: int) -> None:
        self.old, self.new = old, new
        self._facts = facts = copy.deepcopy(old.facts)
        self._numbers = _label_numbers(old, new, label_memory // 4)
        self.old_segments, self.new_segments = segments_of_pages(old), segments_of_pages(new)
        self.segment, facts.segments = "", {}
        facts.edition += 1
        facts.labels = max(facts.labels, int(self._numbers.max(initial=-1)) + 1)
        facts.classes = list(dict.fromkeys([*facts.classes, *new.facts.classes]))
        if len(facts.classes) > MOST_CLASSES:
            raise InputError(f"the records would have more than {MOST_CLASSES:,} classes, which is the limit")
        self._classes = np.array(list(map(facts.classes.index, new.facts.classes)), np.int32)
        self._class_sizes = np.array([*facts.class_sizes, *[0] * (len(facts.classes) - len(facts.class_sizes))], int)
        self.clock = Clock(old.clock.dates, max(old.clock.ticks, new.clock.ticks))
        self._gains = np.zeros(facts.labels, np.int32)  # in the records that hold each label
        self._pages: list[int] = []  # the numbers under which they are stored
        self._next_page = max(old.stored_pages) + 1
        self._position = 0  # of the next record that is put

    def _read(self, data: Dataset, page: int, numbers: I32 | None) -> Whole:
        records, facts = data.records(page, numbers), data.facts
        finer = self.clock.ticks // data.clock.ticks
        if finer > 1 and (int(np.abs(records.times).max(initial=0)) + 1) * finer > LATEST_TIME:
            raise InputError("with the new records, the times have over 18 digits; round them")
        records = records._replace(times=records.times * finer)
        if data.shape is Shape.EDGES:
            records = records._replace(sources=NO_WORDS)
        outcomes = data.outcome_decimals(page) if facts.outcome_limbs else NO_DECIMALS
        values = data.value_decimals(page) if facts.has_values else NO_DECIMALS
        return Whole(records, data.ids(page), data.classes(page), outcomes, values)

    def new_page(self, page: int) -> Whole:
        whole = self._read(self.new, page, self._numbers)
        return whole._replace(classes=self._classes[whole.classes])

    def _list_page(self, number: int) -> None:
        self._pages.append(number)
        if self.segment:
            self._facts.segments.setdefault(self.segment, []).append(number)

    def keep(self, page: int) -> None:
        """An old page as it is, unless the new records have finer times."""
        if self.clock == self.old.clock:
            self._list_page(self.old.stored_pages[page])
        else:
            self.put(self.take_out(page))

    def take_out(self, page: int) -> Whole:
        """An old page, whose records are to be `put` back."""
        whole = self._read(self.old, page, None)
        self._position = self.old.first_record(page)
        self._tally(whole, *self._numbered(whole.records.labels), -1)
        return whole

    def append(self, whole: Whole) -> None:
        """New records, after all the old ones."""
        self._position = self._facts.records
        if self._position + whole.records.number > MOST_RECORDS:
            raise InputError(f"the session would have more than {MOST_RECORDS:,} records, which is the limit")
        self.put(whole)

    def _numbered(self, labels: I32) -> tuple[I64, I32]:
        """The distinct labels of a page, and each row's place among them, in room that grows only with the page."""
        if self._facts.labels > MOST_DIRECT:
            numbers, codes = np.unique(labels, return_inverse=True)
            return numbers.astype(np.int64), codes.astype(np.int32)
        is_used = np.zeros(self._facts.labels, np.bool_)
        is_used[labels] = True
        return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1).take(labels)

    def _tally(self, whole: Whole, numbers: I64, codes: I32, sign: int) -> None:
        records, facts = whole.records, self._facts
        self._gains[numbers] += sign * record_counts(records.starts, codes, len(numbers))
        self._class_sizes += sign * np.bincount(whole.classes, minlength=len(facts.classes))
        facts.records += sign * records.number
        facts.rows += sign * len(records.labels)

    def put(self, whole: Whole) -> None:
        records, lengths = whole.records, np.diff(whole.records.starts)
        numbers, codes = self._numbered(records.labels)
        first = np.array([self._position])
        pages = {"records": [lengths, numbers, codes, *records[2:], whole.classes, first]}
        if whole.ids:
            pages["ids"] = [np.diff(whole.ids.starts), whole.ids.data[whole.ids.starts[0] : whole.ids.starts[-1]]]
        if self._facts.outcome_limbs:
            pages["outcomes"] = list(whole.outcomes.T)
        if self._facts.has_values:
            distinct, places = np.unique(whole.values, axis=0, return_inverse=True)
            pages["values"] = [places.ravel(), *distinct.T]
        for name, arrays in pages.items():
            self.old.storage.put(f"{self.old.prefix}{name}/{self._next_page}", pack(arrays))
        self._tally(whole, numbers, codes, 1)
        self._facts.longest = max(self._facts.longest, int(lengths.max()))
        self._list_page(self._next_page)
        self._next_page += 1
        self._position += records.number

    def _closed_pages(self) -> int:
        """The old pages of labels that take no new ones."""
        pages = self.old.facts.label_pages
        return len(pages) - bool(pages and len(pages[-1]) < LABELS_A_PAGE)

    def _label_pages(self) -> Iterator[Texts]:
        """Those after the last closed one."""
        held = [label for first, texts, _ in self.old.labels(self._closed_pages()) for label in texts.tolist()]
        for first, texts, _ in self.new.labels():
            is_new = self._numbers[first : first + texts.number] >= self.old.facts.labels
            held += texts.take(np.flatnonzero(is_new)).tolist()
            if len(held) >= LABELS_A_PAGE:
                yield texts_of(held[:LABELS_A_PAGE])
                held = held[LABELS_A_PAGE:]
        if held:
            yield texts_of(held)

    def _put_labels(self, grown: Dataset) -> None:
        """The pages of labels whose counts have changed."""
        facts, later = grown.facts, self._label_pages()
        closed = self._closed_pages()
        for page, numbers in enumerate(facts.label_pages):
            first, is_full = numbers.start, page < closed
            counts = self._gains[first : numbers.stop].astype(np.int64)
            if is_full and not counts.any():
                continue
            if first < self.old.facts.labels:
                _, texts, before = next(self.old.labels(page))
                counts[: len(before)] += before
            if not is_full:
                texts = next(later)
            facts.label_editions[str(page)] = facts.edition
            grown.storage.put(grown.label_key(page), pack([np.diff(texts.starts), texts.data, counts]))

    def _settle_amounts(self, grown: Dataset) -> None:
        """Only the pages that differ are summed, unless outcomes are cut to fewer decimals than they have."""
        old, new, facts = self.old.facts, self.new.facts, grown.facts
        outcomes = Extent(*old.outcome_extent) | Extent(*new.outcome_extent)
        grown.settle_scales(outcomes, Extent(*old.value_extent) | Extent(*new.value_extent))
        facts.has_losses |= new.has_losses
        facts.has_label_sets |= new.has_label_sets
        if not facts.outcome_limbs:
            return
        if facts.outcome_places < outcomes.places:
            facts.outcome_total = _outcome_total(grown, set(grown.stored_pages))
            return
        before, after = set(self.old.stored_pages), set(grown.stored_pages)
        kept = old.outcome_total - _outcome_total(self.old, before - after)
        finer = 10 ** (facts.outcome_places - old.outcome_places)
        facts.outcome_total = kept * finer + _outcome_total(grown, after - before)

    def finish(self, last_id: bytes) -> Dataset:
        """Nothing refers to its pages until the caller commits its facts."""
        facts = self._facts
        facts.pages, facts.spans = len(self._pages), _spans(self._pages)
        facts.class_sizes, facts.clock, facts.last_id = self._class_sizes.tolist(), asdict(self.clock), last_id.hex()
        grown = Dataset(self.old.storage, self.old.prefix, facts)
        self._put_labels(grown)
        self._settle_amounts(grown)
        return grown


def _outcome_total(data: Dataset, stored: set[int]) -> int:
    pages = (page for page, number in enumerate(data.stored_pages) if number in stored)
    return sum(from_limbs(data.outcomes(page).sum(axis=1)) for page in pages)
