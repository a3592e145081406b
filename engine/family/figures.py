"""Count patterns in a run's records, a batch to a scan."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from vatmine.errors import need
from vatmine.family.columns import OCCURRENCES
from vatmine.options.targets import VALUE
from vatmine.run.run import Run
from vatmine.run.sums import class_columns, limb_columns
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family import match
from vatmine.vat.bulk.family.batches import Patterns, concatenate
from vatmine.vat.records import NO_WORDS
from vatmine.vat.search.summing import zigzag

GATHERED = 1 << 19  # words and figures of the patterns that share a scan of the data


def gathered(batches: Iterable[Patterns], columns: int = 0) -> Iterator[Patterns]:
    """Batches of the size that is worth a scan of the data, for this many figures a pattern."""
    held: list[Patterns] = []
    weight, step = 0, max(1, GATHERED // (columns + 1))
    for batch in batches:
        for first in range(0, batch.number, step):
            held.append(batch.part(first, first + step))
            weight += len(held[-1].codes.words) + columns * held[-1].number
            if weight >= GATHERED:
                yield concatenate(held)
                held, weight = [], 0
    if held:
        yield concatenate(held)


def count_into(run: Run, batches: Iterable[Patterns], into: BlockLog, poll: Callable[[], None] | None = None) -> None:
    """Count patterns in the run's records, and append them with the columns that the log has."""
    by_class, limbs = class_columns(run), limb_columns(run)
    has_classes, has_outcomes = (not set(into.columns).isdisjoint(names) for names in (by_class, limbs))
    for batch in gathered(batches, match.CLASSES + len(into.columns)):
        figures = run.db.figures(batch.codes, has_classes, poll=poll).T
        columns = {OCCURRENCES: figures[match.OCCURRENCES]} | dict(
            zip(by_class, figures[match.CLASSES :], strict=False)
        )
        if has_outcomes:
            columns |= zip(limbs, zigzag(run.db.outcome_sums(batch.codes, poll)).T, strict=True)
        if VALUE in into.columns:
            columns[VALUE] = zigzag(run.db.values(batch.codes))
        extra = np.array([columns[name] for name in into.columns], np.int64).T.ravel()
        into.add(Patterns(batch.codes, batch.sizes, figures[match.RECORDS].copy(), extra))


def matrix_of(run: Run, batches: Iterable[Patterns]) -> Any:
    """The sparse array of records by patterns."""
    sparse = need("scipy.sparse", "ml")
    rows, columns, done = [NO_WORDS], [NO_WORDS], 0
    for batch in gathered(batches):
        for hits in run.db.hits(batch.codes):
            rows.append(hits.records.astype(np.int32))
            columns.append((hits.patterns + done).astype(np.int32))
        done += batch.number
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(places[0]), np.int32), places), shape=(run.records, done))
