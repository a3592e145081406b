"""Itemsets outside the search: whether a record holds one, and their sub-patterns."""

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.itemset.layout import RANKS
from vatmine.vat.jit import I32, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.patterns import Codes


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    for i in range(len(code)):
        item, at, end = s.options[RANKS + code[i]], entry + frames.ENTRY, frames.next_entry(s, entry)
        while at < end and s.arena[at] < item:
            at += 1
        if at == end or s.arena[at] != item:
            return 0
    return 1


@kernel
def drop_each(codes: Codes, words: I32) -> None:
    """Write each code once without each of its words."""
    at = 0
    for i in range(len(codes.starts) - 1):
        start, end = codes.starts[i], codes.starts[i + 1]
        for dropped in range(start, end):
            copy(words, at, codes.words, start, dropped - start)
            copy(words, at + dropped - start, codes.words, dropped + 1, end - dropped - 1)
            at += end - start - 1
