"""The labels that share records with some given ones. No other can be in a pattern that holds those."""

from collections.abc import Callable, Iterator

import numpy as np

from vatmine.storage.session.dataset import HELD_LABELS, Dataset
from vatmine.vat.bulk.dictionary import record_counts
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import DROPPED, NO_WORDS, Records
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


def _beside_any(records: Records, numbers: I32) -> I32:
    """Each label of each record that holds one of these, which ascend; once a record."""
    near = np.flatnonzero((records.labels >= numbers[0]) & (records.labels <= numbers[-1]))
    rows = near[np.isin(records.labels[near], numbers)]
    holding = records.take(np.unique(np.searchsorted(records.starts, rows, "right") - 1))
    owners = np.repeat(np.arange(holding.number), np.diff(holding.starts))
    return np.unique(owners << 32 | holding.labels).astype(np.int32)


def companions_of_any(data: Dataset, numbers: I32, poll: Callable[[], None], most: int) -> tuple[I32, I64] | None:
    """The labels of the records that hold one of these, and how many of those records hold each. Both lists ascend.

    None if there are over `most`.
    """
    labels, counts = NO_WORDS, np.zeros(0, np.int64)
    for page in range(data.facts.pages if len(numbers) else 0):
        poll()
        if len(more := _beside_any(data.records(page), numbers)):
            labels, places = np.unique(np.append(labels, more), return_inverse=True)
            counts = np.bincount(places, np.append(counts, np.ones(len(more)))).astype(np.int64)
        if len(labels) > most:
            return None
    return labels, counts
