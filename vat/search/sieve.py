"""Search a wide root class a range of labels at a time, in just the entries that hold one of them.

Such a class has too many small children to give each a MetaTable and pages of its own.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vatmine.vat.frames import SPAN
from vatmine.vat.jit import I32, U8, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.search.classes import Class

WIDE = 1000  # members
WORDS_A_CLASS = 100_000  # sifting so many takes about as long as the Python for one class


class LabelWords(NamedTuple):
    """Where the labels are in an entry of the root class. A negative word is none."""

    first: int
    step: int
    shift: int  # bits below the label


@kernel
def sift_entries(page: I32, labels: LabelWords, tail: int, wanted: U8) -> int:
    """Keep, in place, the entries with a wanted label. Returns the new length."""
    entry = kept = 0
    while entry < len(page):
        span, at = page[entry + SPAN], entry + labels.first
        while at < entry + span - tail and (page[at] < 0 or not wanted[page[at] >> labels.shift]):
            at += labels.step
        if at < entry + span - tail:
            copy(page, kept, page, entry, span)
            kept += span
        entry += span
    return kept


def range_that_fits(root: Class, first: int, last: int, words: int, records: int, limit: int) -> int | None:
    """The end of the members from `first` whose entries take up to `limit` words; None if expanding is quicker."""
    if len(root.counts) < WIDE:
        return None
    loads = np.cumsum(root.counts[first:last] * (1.5 * words / records))  # a label is likelier to be in a long entry
    if loads[-1] * words > WORDS_A_CLASS * (last - first) * limit and loads[-1] > limit:
        return None
    return first + max(1, int(loads.searchsorted(limit, "right")))


def sieve_for(keys: np.ndarray, alphabet: int, labels: LabelWords, tail: int) -> Callable[[I32], I32]:
    wanted = np.zeros(alphabet, np.uint8)
    wanted[keys] = 1
    return lambda page: page[: sift_entries(page, labels, tail, wanted)]
