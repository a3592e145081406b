"""Search a wide, sparse class a range of members at a time, in just the rows that hold one of them.

Such a class has too many pairs to count at once, and too many small children to give each its own pages.
"""

import numpy as np

from vatmine.vat.frames import ENTRY, SPAN
from vatmine.vat.jit import I32, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.search.classes import Class
from vatmine.vat.search.workspace import Portion

WIDE = 2000  # members
FEW_SCANS, MOST_SCANS = 12, 64  # as many are worth it if each then stays in the cache; with more, expanding is quicker


@kernel
def sift_rows(page: I32, first: int, last: int, whole: bool, tail: int) -> int:
    """Keep, in place, the rows with a member in the range: whole, or else up to its end. Returns the new length."""
    entry = kept = 0
    while entry < len(page):
        following = entry + page[entry + SPAN]
        end = following - tail
        while end > entry + ENTRY and page[end - 1] >= last:
            end -= 1
        if end > entry + ENTRY and page[end - 1] >= first:
            span = (following - tail if whole else end) - entry
            copy(page, kept, page, entry, span)
            for i in range(tail):
                page[kept + span + i] = page[following - tail + i]
            page[kept + SPAN] = span + tail
            kept += span + tail
        entry = following
    return kept


def fitting(arena_words: int) -> int:
    """The words of rows that leave room in an arena to search them."""
    return arena_words * 2 // 5


def sifted(
    cls: Class, first: int, last: int, row_words: float, cached: int, most: int, whole: bool, tail: int
) -> Portion | None:
    """The first members whose rows take about `cached` words, or else up to `most`; None if expanding is quicker."""
    if len(cls.counts) < WIDE:
        return None
    # A member is likelier to be in a long row. One that does not fit even alone is expanded afterwards.
    lengths = np.minimum(1.5 * row_words, ENTRY + tail + 1 + np.arange(len(cls.counts)) + whole * len(cls.counts))
    words = cls.counts * lengths
    load = min(most, max(cached, words.sum() / FEW_SCANS))
    if words[first:last].sum() > MOST_SCANS * load:
        return None
    end = first + max(1, int(np.searchsorted(np.cumsum(words[first:last]), load, "right")))
    return Portion(end, lambda page: page[: sift_rows(page, first, end, whole, tail)])
