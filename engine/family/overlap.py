"""Walk down a ranking, and skip each row whose records are much the same as those of a row already kept."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.figures import gathered
from vatmine.family.readable import Readable, temporary_log
from vatmine.options.checks import LARGEST
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import take_codes

Ranked = TypeVar("Ranked", bound=Readable[Any])
LARGEST_COUNT = 1 << 31
WIDENING = 16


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


def first_apart(first: Callable[[int], Ranked], k: int, ties: bool, most_overlap: Fraction) -> Ranked:
    """The first k rows that overlap no earlier one. One late row can evict several, so ever more are ranked."""
    ranked = min(WIDENING * k, LARGEST)
    while True:
        listing = first(ranked)
        columns, by = listing.columns, str(listing.view.order)
        log = temporary_log(listing.run, listing.log.window.is_set, columns.stored)
        last, cut_tie, is_done = None, False, False
        for number, row in enumerate(apart(columns, listing.batches(), most_overlap)):
            score = columns.scores(row, by)[0]
            if is_done := number >= k and (score != last or not ties):
                cut_tie = score == last
                break
            log.add(row)
            last = score
        if is_done or listing.total < ranked or (log.totals.patterns == k and not ties):
            listing.run.resources.progress.clear()
            kept = listing.only_of(log)
            kept.cut_tie = bool(cut_tie)
            return kept
        ranked = min(ranked * WIDENING, LARGEST)
