"""For closed and maximal sets over very few records: drop the members whose records an inactive member also has.

No pattern with such a member is closed, as the inactive one can be added at no loss. Nor is it needed for a verdict,
since the inactive one extends whatever it does. A table with a bit for each set of records finds them all at once.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, count_of, key_of, room, top
from vatmine.vat.itemset.layout import source_of
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, clear, copy

MOST_RECORDS = 24
# For each of the first six records, the bits of a word that stand for sets without it.
WITHOUT = tuple(sum(1 << bit for bit in range(64) if not bit >> record & 1) for record in range(6))


@inline
def _table_words(records: int) -> int:
    return 1 << max(0, records - 6)


@inline
def dropping_pays(s: Search, child: int, records: int) -> bool:
    width = frames.width(s, child)
    if width < 48 or records > MOST_RECORDS:
        return False
    return bool(_table_words(records) <= 8 * width and room(s, width + 4 * _table_words(records)))


@inline
def _has(table: I64, records: int) -> int:
    return int(table[records >> 6] >> (records & 63) & 1)


@inline
def _add_subsets(table: I64) -> None:
    for i in range(len(table)):
        word = table[i]
        for record in range(6):
            word |= word >> (1 << record) & WITHOUT[record]
        table[i] = word
    step = 1
    while step < len(table):
        for low in range(0, len(table), 2 * step):
            for i in range(low, low + step):
                table[i] |= table[i + step]
        step *= 2


@kernel
def drop_covered(s: Search, member: int, child: int, records: int, sets: I32) -> None:
    """`sets` has a bit for each of the child's records that holds each of its members, and lies at the top."""
    words, free = _table_words(records), as_i64(s.arena[top(s) + len(sets) :])
    inactive, covered = free[:words], free[words : 2 * words]
    clear(inactive, 0, words)
    for i in range(len(sets)):
        inactive[sets[i] >> 6] |= int(source_of(s, child, i) > member) << (sets[i] & 63)
    copy(covered, 0, inactive, 0, words)
    _add_subsets(covered)
    kept = 0
    for i in range(len(sets)):
        dropped = _has(covered, sets[i])
        if source_of(s, child, i) > member and _has(inactive, sets[i]):  # the first with these records
            inactive[sets[i] >> 6] ^= 1 << (sets[i] & 63)
            dropped = 0
            for record in range(records):
                lacks_record = ~sets[i] >> record
                dropped |= lacks_record & _has(covered, sets[i] | 1 << record)
        frames.set_member(s, child, kept, key_of(s, child, i), count_of(s, child, i))
        kept += 1 - dropped
    frames.set_width(s, child, kept)
