"""Which records hold which labels, as bits: a bit for each record, or a bit for each label."""

from collections.abc import Iterator

import numpy as np

from vatmine.vat.jit import I32
from vatmine.vat.records import Records

MASK_WORDS = 1 << 17  # that are made at a time


def _bits(rows: np.ndarray, places: np.ndarray, number: int, width: int) -> np.ndarray:
    """`number` rows of `width` bits, with bit `places[i]` set in row `rows[i]`."""
    bits = np.zeros((number, -(-width // 64)), np.uint64)
    np.bitwise_or.at(bits, (rows, places >> 6), np.uint64(1) << (places & 63).astype(np.uint64))
    return bits


def _pairs(records: Records) -> tuple[np.ndarray, I32]:
    """The record and the label of each row that is not dropped."""
    labels = records.labels[records.starts[0] : records.starts[-1]]
    owners = np.repeat(np.arange(records.number), np.diff(records.starts))
    return owners[labels >= 0], labels[labels >= 0]


def cut(records: Records, most: int) -> Iterator[Records]:
    """In parts of at most this many, which share the columns."""
    for first in range(0, records.number, most):
        yield records._replace(starts=records.starts[first : first + most + 1])


def bitmap(records: Records, labels: int) -> np.ndarray:
    """A row for each label, with a bit for each record."""
    owners, held = _pairs(records)
    return _bits(held, owners, labels, records.number)


def masks(records: Records, chosen: np.ndarray, labels: int) -> Iterator[np.ndarray]:
    """A part at a time: a column for each record, with a bit for each of the chosen labels."""
    places = np.full(labels, -1, np.int32)
    places[chosen] = np.arange(len(chosen))
    for part in cut(records, max(1, 64 * MASK_WORDS // (len(chosen) + 63))):
        owners, held = _pairs(part)
        kept = places[held] >= 0
        yield np.ascontiguousarray(_bits(owners[kept], places[held[kept]], part.number, len(chosen)).T)
