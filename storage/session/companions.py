"""The labels that share records with some given ones. No other can be in a pattern that holds those."""

from collections.abc import Iterator

import numpy as np

from vatmine.storage.session.dataset import HELD_LABELS, Dataset
from vatmine.vat.bulk.dictionary import record_counts
from vatmine.vat.jit import I64
from vatmine.vat.records import DROPPED, Records
from vatmine.vat.texts import Texts

STRETCH = 4 * HELD_LABELS  # labels that one scan of the records counts


def _holding(data: Dataset, numbers: list[int]) -> Iterator[Records]:
    for page in range(data.facts.pages):
        records = data.records(page)
        for number in numbers:
            owners = np.searchsorted(records.starts, np.flatnonzero(records.labels == number), "right") - 1
            records = records.take(np.unique(owners))
        if records.number:
            yield records


def companions(data: Dataset, numbers: list[int], min_count: int) -> Iterator[tuple[int, Texts, I64]]:
    """As `data.labels`, with a count of 0 for a label that is in fewer of the records that hold all of these."""
    start, shared = 0, np.zeros(0, np.int32)
    for first, texts, counts in data.labels():
        if first + texts.number > start + len(shared):
            start, shared = first, np.zeros(min(max(STRETCH, texts.number), data.facts.labels - first), np.int32)
            for records in _holding(data, numbers):
                labels = records.labels - np.int32(start)
                labels[labels >= len(shared)] = DROPPED
                shared += record_counts(records.starts, labels, len(shared))
        yield first, texts, counts * (shared[first - start : first - start + texts.number] >= min_count)
