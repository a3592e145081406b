"""The segments of a data set. Each page holds records of one segment, so a segment is a list of pages."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from vatmine.storage.session.dataset import Dataset
from vatmine.vat.bulk.dictionary import record_counts
from vatmine.vat.decimals import from_limbs
from vatmine.vat.jit import I64
from vatmine.vat.texts import Texts


class SegmentedData:
    """It holds what the segments share: the dictionary, which fitted in memory when it was made."""

    def __init__(self, whole: Dataset) -> None:
        self.whole = whole
        self.dictionary = [(first, texts) for first, texts, _ in whole.labels()]
        self.same_numbers = np.arange(whole.facts.labels, dtype=np.int32)


class SegmentData(Dataset):
    """It has all the labels and classes of the whole, with its own counts. An unknown name has no records."""

    def __init__(self, shared: SegmentedData, name: str) -> None:
        whole = shared.whole
        self._dictionary, self._pages = shared.dictionary, whole.facts.segments.get(name, [])
        facts = replace(whole.facts, records=0, rows=0, pages=len(self._pages), outcome_total=0, segments={})
        super().__init__(whole.storage, whole.prefix, facts)
        self.stored_pages = self._pages
        self._counts, self._firsts = np.zeros(facts.labels, np.int64), []
        class_sizes = np.zeros(len(facts.classes), np.int64)
        for page in range(facts.pages):
            records = self.records(page, shared.same_numbers)
            self._counts += record_counts(records.starts, records.labels, facts.labels)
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
        parts = self._dictionary[first_page:]
        return ((first, texts, self._counts[first : first + texts.number]) for first, texts in parts)

    def first_record(self, page: int) -> int:
        return self._firsts[page]
