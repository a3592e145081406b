"""Find a frame's member by its key, in an open-addressed table at the top of the arena."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, key_of, take
from vatmine.vat.hashing import hash_slot
from vatmine.vat.jit import I32, inline
from vatmine.vat.jit.ops import bit_length, clear
from vatmine.vat.tree import layout


@inline
def _place(s: Search, frame: int, table: I32, key: int) -> int:
    at = hash_slot(key, bit_length(len(table) - 1))
    while table[at] and key_of(s, frame, table[at] - 1) != key:
        at = (at + 1) & (len(table) - 1)
    return at


@inline
def take_table(s: Search, frame: int) -> I32:
    """Empty if the arena is full. It also zeroes each member's count of candidates."""
    size = 2 << bit_length(frames.width(s, frame))
    at = take(s, size)
    if at == NONE:
        return s.arena[:0]
    table = s.arena[at : at + size]
    clear(table, 0, size)
    for member in range(frames.width(s, frame)):
        table[_place(s, frame, table, key_of(s, frame, member))] = member + 1
        layout.set_candidate_count(s, frame, member, 0)
    return table


@inline
def member_with(s: Search, frame: int, table: I32, key: int) -> int:
    """NONE if there is no such member."""
    return int(table[_place(s, frame, table, key)] - 1)
