"""Some records of a data set, as a data set: those of some pages, or a random sample."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from vatmine.storage.session.dataset import HELD_LABELS, Dataset
from vatmine.storage.session.recode import Recode
from vatmine.vat.bulk.dictionary import record_counts
from vatmine.vat.decimals import from_limbs
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import DROPPED, Records
from vatmine.vat.texts import Texts

HELD_TEXT = 8 << 20  # bytes
SAMPLED_PAGES = 64  # at least; they are spread over the data, which may be in order of time


class Superset:
    """It holds what its subsets share: the dictionary, if that is small."""

    def __init__(self, whole: Dataset) -> None:
        self.whole = whole
        self._held: list[tuple[int, Texts]] | None = []
        size = 0
        for first, texts, _ in whole.labels():
            size += texts.starts.nbytes + texts.data.nbytes
            if size > HELD_TEXT:
                self._held = None
                break
            self._held.append((first, texts))

    def dictionary(self) -> Iterable[tuple[int, Texts]]:
        return self._held or ((first, texts) for first, texts, _ in self.whole.labels())


def _count(records: Records, first: int, counts: I64) -> None:
    """Add the records that hold each label, for as many from `first` on as there are counts."""
    labels = records.labels - np.int32(first)
    labels[labels >= len(counts)] = DROPPED
    counts += record_counts(records.starts, labels, len(counts))


class Subset(Dataset):
    """The pages that are stored under these numbers. It has all the labels and classes, with its own counts."""

    def __init__(self, shared: Superset, pages: list[int]) -> None:
        whole = shared.whole
        self._dictionary, self._pages = shared.dictionary, pages
        facts = replace(whole.facts, records=0, rows=0, pages=len(self._pages), outcome_total=0, segments={}, spans=[])
        super().__init__(whole.storage, whole.prefix, facts)
        self.stored_pages, self._firsts = self._pages, []
        self._counts = np.zeros(min(facts.labels, HELD_LABELS), np.int64)  # of the first labels
        class_sizes = np.zeros(len(facts.classes), np.int64)
        for page in range(facts.pages):
            records = self.records(page)
            _count(records, 0, self._counts)
            self._firsts.append(facts.records)
            facts.records += records.number
            facts.rows += len(records.labels)
            if facts.classes:
                class_sizes += np.bincount(self.classes(page), minlength=len(class_sizes))
            if facts.outcome_limbs:
                facts.outcome_total += from_limbs(self.outcomes(page).sum(axis=1))
        facts.class_sizes = class_sizes.tolist()

    def keys(self) -> Iterator[str]:
        """Its pages belong to the whole."""
        return iter(())

    def labels(self, first_page: int = 0) -> Iterator[tuple[int, Texts, I64]]:
        start, counts = 0, self._counts
        for first, texts in islice(self._dictionary(), first_page, None):
            if first + texts.number > start + len(counts):
                start, counts = first, np.zeros(max(HELD_LABELS, texts.number), np.int64)
                for page in range(self.facts.pages):
                    _count(self.records(page), start, counts)
            yield first, texts, counts[first - start : first - start + texts.number]

    def first_record(self, page: int) -> int:
        return self._firsts[page]


class Sample(Subset):
    """About this share of the records, and the same ones each time. It has no ids and no values."""

    def __init__(self, shared: Superset, share: float) -> None:
        stored = shared.whole.stored_pages
        number = min(len(stored), max(SAMPLED_PAGES, math.ceil(share * len(stored))))
        self._chance = share * len(stored) / number
        super().__init__(shared, [stored[(2 * i + 1) * len(stored) // (2 * number)] for i in range(number)])
        self.facts.has_ids = self.facts.has_values = False

    def _drawn(self, page: int, records: int) -> I64:
        return np.flatnonzero(np.random.default_rng(page).random(records) < self._chance)

    def records(self, page: int, recode: Recode | None = None) -> Records:
        records = super().records(page, recode)
        return records.take(self._drawn(page, records.number))

    def classes(self, page: int) -> I32:
        classes = super().classes(page)
        return classes[self._drawn(page, len(classes))]

    def outcome_decimals(self, page: int) -> I64:
        decimals = super().outcome_decimals(page)
        return decimals[self._drawn(page, len(decimals))]
