"""The segments of a data set. Each page holds records of one segment, so a segment is a list of pages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from vatmine.storage.session.dataset import HELD_LABELS, Dataset
from vatmine.vat.bulk.dictionary import record_counts
from vatmine.vat.decimals import from_limbs
from vatmine.vat.jit import I64
from vatmine.vat.records import DROPPED, Records
from vatmine.vat.texts import Texts

HELD_TEXT = 8 << 20  # bytes


def segments_of_pages(data: Dataset) -> list[str]:
    """The name of each page's segment, in hexadecimal. It is empty where there are none."""
    names = {number: name for name, numbers in data.facts.segments.items() for number in numbers}
    return [names.get(number, "") for number in data.stored_pages]


class SegmentedData:
    """It holds what the segments share: the dictionary, if that is small."""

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


class SegmentData(Dataset):
    """It has all the labels and classes of the whole, with its own counts. An unknown name has no records."""

    def __init__(self, shared: SegmentedData, name: str) -> None:
        whole = shared.whole
        self._dictionary, self._pages = shared.dictionary, whole.facts.segments.get(name, [])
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
