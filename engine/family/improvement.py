"""Which rows beat all their generalisations: the productive rules and subgroups of Bayardo et al. (1999)."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from vatmine.kinds.base import Kind
from vatmine.storage.sort import order
from vatmine.vat.bulk.family.batches import plain
from vatmine.vat.bulk.family.codes import find_leaders, take_codes
from vatmine.vat.bulk.family.keys import keys_of
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes

Share = tuple[I64, I64]  # above and below the line
# For sub-patterns, each of the row that has this place in its batch: the share that the row must beat.
ShareOf = Callable[[Codes, I64], Share]
MOST_WORDS = 1 << 18  # of the sub-patterns that one step makes


def _beats(own: Share, other: Share, margin: Fraction) -> np.ndarray:
    """Where own - other > margin. Floats decide all but the nearest, and integers those."""
    above, below = own[0] * other[1] - other[0] * own[1], own[1] * other[1]
    if not margin:
        return above > 0
    excess = above - float(margin) * below
    marks, near = excess > 0, np.flatnonzero(abs(excess) <= 1e-12 * below)
    marks[near] = above[near].astype(object) * margin.denominator > below[near].astype(object) * margin.numerator
    return marks


def distinct(codes: Codes, rows: I64) -> tuple[Codes, I64, I64]:
    """Each row's sub-patterns once, and together; and where among those each of the given ones is."""
    numbered = Codes(codes.starts + np.arange(len(codes.starts)), np.insert(codes.words, codes.starts[:-1], rows))
    ordered = order(keys_of(plain(numbered, 0, 0), by_code=True))
    leaders = np.empty(len(ordered), np.int64)
    find_leaders(take_codes(numbered, ordered), leaders)
    leads, places = leaders == np.arange(len(ordered)), np.empty(len(ordered), np.int64)
    places[ordered] = np.cumsum(leads) - 1
    return take_codes(codes, ordered[leads]), rows[ordered[leads]], places


def improving(kind: Kind, codes: Codes, own: Share, overall: Share, share_of: ShareOf, margin: Fraction) -> np.ndarray:
    """Mark the rows whose share beats, by more than the margin, the overall one and that of every proper sub-pattern.

    It goes down a step at a time, and most rows fail at the first.
    """
    marks = _beats(own, overall, margin)
    waiting = [(codes, np.arange(codes.number), True)]
    while waiting:
        level, rows, is_first = waiting.pop()
        alive = np.flatnonzero(marks[rows])
        words = np.cumsum(np.diff(level.starts)[alive] ** 2)
        now = max(1, int(np.searchsorted(words, MOST_WORDS)))
        if len(later := alive[now:]):
            waiting.append((take_codes(level, later), rows[later], is_first))
        parents, owners = kind.parents(take_codes(level, alive[:now]))
        if len(rows := rows[alive[:now]][owners]):
            parents, rows = (parents, rows) if is_first else distinct(parents, rows)[:2]
            marks[rows[~_beats((own[0][rows], own[1][rows]), share_of(parents, rows), margin)]] = False
            waiting.append((parents, rows, False))
    return marks
