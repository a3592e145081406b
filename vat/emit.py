"""Report patterns from inside a search: add them to the totals and, if they are kept, to the open block.

A block is a run of entries, each a list of varints: how many words the code shares with the one before, how many
follow, those words zigzag-coded, the size, the count, and any further columns of the family. In a family of sets the
words come in any order, and a negative word `~label` is a folded label: the entry stands for one pattern with each
subset of those, all with the same count, and its size leaves them out.
"""

from vatmine.vat.frames import LISTING, MAX_SIZE, MIN_SIZE, OVERFLOWED, RETRACING, SHARED, STORING, WRITTEN, Search
from vatmine.vat.jit import I32, U8, inline, kernel

# `totals` holds (entries, sum of counts) for each size and number of folded labels below GRID,
# and then (size, folded, entries, sum of counts) for each of the OVERFLOWED others.
GRID = 64
OVERFLOW = 2 * GRID * GRID
SLACK = 4096  # between two steps of the driver, a kind may emit this many short entries besides the pattern itself
ENTRY_BYTES = 20
SILENT, WITHHELD = 1, 2  # RETRACING, before and after an attempt to emit


@inline
def put_varint(block: U8, at: int, value: int) -> int:
    while value >= 128:
        block[at] = value & 127 | 128
        value >>= 7
        at += 1
    block[at] = value
    return at + 1


@inline
def put_entry(block: U8, at: int, code: I32, shared: int, size: int, count: int) -> int:
    at = put_varint(block, put_varint(block, at, shared), len(code) - shared)
    for i in range(shared, len(code)):
        at = put_varint(block, at, code[i] << 1 ^ code[i] >> 63)
    return put_varint(block, put_varint(block, at, size), count)


@inline
def add_total(s: Search, size: int, folded: int, entries: int, counts: int) -> None:
    if s.registers[RETRACING]:
        s.registers[RETRACING] = WITHHELD
        return
    at = 2 * (size * GRID + folded)
    if size | folded | s.registers[LISTING] >= GRID:
        at = OVERFLOW + 4 * s.registers[OVERFLOWED] + 2
        s.registers[OVERFLOWED] += 1
        s.totals[at - 2], s.totals[at - 1], s.totals[at], s.totals[at + 1] = size, folded, 0, 0
    s.totals[at] += entries
    s.totals[at + 1] += counts


@inline
def rewind(s: Search, length: int) -> None:
    """Note that the code is about to change from this word on."""
    s.registers[SHARED] = min(s.registers[SHARED], length)


@inline
def _record(s: Search, length: int, size: int, folded: int, count: int) -> None:
    if size + folded < s.registers[MIN_SIZE] or size > s.registers[MAX_SIZE]:
        return
    add_total(s, size, folded, 1, count)
    if s.registers[STORING] and not s.registers[RETRACING]:
        s.registers[WRITTEN] = put_entry(
            s.block, s.registers[WRITTEN], s.code[:length], s.registers[SHARED], size, count
        )
        s.registers[SHARED] = length


@inline
def _place(s: Search, length: int, word: int) -> int:
    for i in range(length):
        if s.code[i] == word:
            return i
    return -1


@kernel
def _record_requiring(s: Search, which: int, length: int, size: int, folded: int, count: int) -> None:
    """Record the pattern if it holds the required labels from `which` on; one that is folded becomes a plain one."""
    if which == len(s.required):
        _record(s, length, size, folded, count)
    elif _place(s, length, s.required[which]) >= 0:
        _record_requiring(s, which + 1, length, size, folded, count)
    elif folded and _place(s, length, ~s.required[which]) >= 0:
        place = _place(s, length, ~s.required[which])
        rewind(s, place)
        s.code[place] = s.required[which]
        _record_requiring(s, which + 1, length, size + 1, folded - 1, count)
        rewind(s, place)
        s.code[place] = ~s.required[which]


@inline
def emit(s: Search, length: int, size: int, folded: int, count: int) -> None:
    """Report the pattern whose code is the first `length` words of `s.code`."""
    if len(s.required):
        _record_requiring(s, 0, length, size, folded, count)
    else:
        _record(s, length, size, folded, count)


@inline
def block_full(s: Search, length: int) -> bool:
    """Whether one more step, with a code of this length, might not fit."""
    crowded = OVERFLOW + 4 * (s.registers[OVERFLOWED] + SLACK + 1) > len(s.totals)
    return bool(crowded or s.registers[WRITTEN] + 5 * length + ENTRY_BYTES * (SLACK + 1) > len(s.block))
