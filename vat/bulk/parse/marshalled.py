"""Python's lists of small integers, from version 2 of `marshal`, which is the fastest walk over them that Python has.

Every byte is checked, so anything unexpected only sends the caller to the general path.
"""

from vatmine.vat.bulk.dictionary import Table, intern
from vatmine.vat.bulk.words import word_at
from vatmine.vat.jit import I32, I64, U8, kernel

VERSION = 2
LIST, TUPLE, SET, FROZENSET, INTEGER = b"[(<>i"
STEP = 5  # a type byte, then 32 bits of length or value


@kernel
def parse_integers(text: U8, table: Table, starts: I64, labels: I32) -> int:
    """1 if the text is a list of collections of 32-bit integers. The table's labels are their four bytes."""
    at, rows = STEP, 0
    for record in range(1, len(starts)):
        word = word_at(text, at)
        kind, length = word & 0xFF, word >> 8 & 0xFFFFFFFF
        if not (kind == LIST or kind == TUPLE or kind == SET or kind == FROZENSET):
            return 0
        at += STEP
        for _ in range(length):
            word = word_at(text, at)
            if word & 0xFF != INTEGER:
                return 0
            labels[rows] = intern(table, text, at + 1, at + STEP)
            at, rows = at + STEP, rows + 1
        starts[record] = rows
    return at == len(text)
