"""Walk down a ranking, and skip each row whose records are much the same as those of a row already kept."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.figures import gathered
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import take_codes

LARGEST_COUNT = 1 << 31


def _apart_from(columns: Columns, kept: Patterns, rows: Patterns, most: Fraction) -> Patterns:
    """The rows whose Jaccard index with one that is kept is at most so much. It is never above their counts' ratio."""
    count, near = int(kept.counts[0]), most.limit_denominator(LARGEST_COUNT)

    def is_above(shared: np.ndarray, counts: np.ndarray) -> np.ndarray:
        either = count + counts - shared
        marks: np.ndarray = shared * near.denominator + (near > most) > either * near.numerator
        marks &= either > 0
        return marks

    doubtful = np.flatnonzero(is_above(np.minimum(rows.counts, count), rows.counts))
    if not len(doubtful):
        return rows
    shared = columns.run.db.counts_with(take_codes(columns.wholes(rows), doubtful), columns.wholes(kept))
    return rows.take(np.delete(np.arange(rows.number), doubtful[is_above(shared, rows.counts[doubtful])]))


def apart(columns: Columns, ranked: Iterator[Patterns], most: Fraction) -> Iterator[Patterns]:
    """The rows that are kept, one at a time."""
    kept: list[Patterns] = []
    for rows in gathered(ranked):
        for row in kept:
            rows = _apart_from(columns, row, rows, most)
        while rows.number:
            kept.append(rows.take(np.zeros(1, np.int64)))
            columns.run.resources.pace("choosing", len(kept), columns.noun)
            yield kept[-1]
            rows = _apart_from(columns, kept[-1], rows.part(1, rows.number), most)
