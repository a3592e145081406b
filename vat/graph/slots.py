"""The slot table of one class: a slot for each extension met so far, found by its key.

A slot is laid out as a member. Its CHAIN word heads the chain of that extension's occurrences, newest first. An
occurrence is two words, of which the second is the link: the offset of the occurrence before it, inverted if that
belongs to another record. Offset 0 ends the chain. Slot 0 stands for every extension that is of no use.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, take
from vatmine.vat.graph.keys import FORWARD, displaces_root
from vatmine.vat.graph.layout import ANY_CYCLES, CHAIN
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, bit_length, clear

USELESS = 0
CULLED = -1  # in place of the count of a slot that was given up

# `facts`: the state of the table, and what decides which new keys are of use.
FILLED, KNOWN, CROWDED, OPEN, ROOT_RANK, NEW_RANK, FIRST_TYPE, FLIP, CLOSES, KEEPS_BARRED = range(10)
ROW_WORDS = 10  # the most for one record's rows
LEAST_KEY = 11  # rows that are listed from a page may leave out the steps before this
_FACTS = 12


class SlotTable(NamedTuple):
    slots: I32
    hashed: I64  # open addressing: a key plus 1, then its slot
    facts: I64
    mask: int


@inline
def take_slot_table(s: Search, most: int) -> int:
    """Reserve an empty slot table for at least this many keys, and return its offset or NONE."""
    size = 1 << bit_length(most)
    at = take(s, 1 + 2 * _FACTS + (8 + frames.MEMBER) * size)
    if at != NONE:
        clear(s.arena, at, 1 + 2 * _FACTS + 8 * size + frames.MEMBER)
        s.arena[at] = size
        facts = as_i64(s.arena[at + 1 :])
        facts[FILLED], facts[KNOWN], facts[CLOSES] = 1, 1, ANY_CYCLES
    return at


@inline
def slot_table_at(arena: I32, at: int) -> SlotTable:
    size, table = arena[at], at + 1 + 2 * _FACTS
    return SlotTable(arena[table + 8 * size :], as_i64(arena[table:]), as_i64(arena[at + 1 :]), 4 * size - 2)


@inline
def key_in(slots: I32, slot: int) -> int:
    return int(as_i64(slots)[2 * slot])


@inline
def count_in(slots: I32, slot: int) -> int:
    return int(slots[slot * frames.MEMBER + frames.COUNT])


@inline
def _is_useful(facts: I64, key: int) -> bool:
    if key < FORWARD:
        return bool(facts[CLOSES] != 0)
    if facts[KEEPS_BARRED]:
        return True
    return not displaces_root(key, facts[NEW_RANK], facts[ROOT_RANK], facts[FIRST_TYPE], facts[FLIP])


@inline
def _home(t: SlotTable, key: int) -> int:
    folded = key ^ (key >> 29)  # so that the source, in the high bits, bears on the middle ones
    return (mix(0, folded) >> 35) & t.mask


@kernel
def add_slot(t: SlotTable, key: int, useful: bool) -> int:
    """For a key that is not there yet. A slot table without room becomes CROWDED, and its counts are then void."""
    if 4 * t.facts[KNOWN] > t.mask:
        t.facts[CROWDED] = 1
        return USELESS
    at, slot = _home(t, key), t.facts[FILLED] if useful else USELESS
    while t.hashed[at]:
        at = (at + 2) & t.mask
    t.hashed[at], t.hashed[at + 1] = key + 1, slot
    t.facts[KNOWN] += 1
    if useful:
        t.facts[FILLED] += 1
        as_i64(t.slots)[2 * slot], as_i64(t.slots)[2 * slot + 1] = key, 0
    return int(slot)


@kernel
def _meet(t: SlotTable, key: int) -> int:
    return add_slot(t, key, _is_useful(t.facts, key))


@inline
def slot_of(t: SlotTable, key: int) -> int:
    """Only an OPEN slot table takes new keys."""
    at = _home(t, key)
    while t.hashed[at] != key + 1:
        if t.hashed[at] == 0:
            return _meet(t, key) if t.facts[OPEN] else USELESS
        at = (at + 2) & t.mask
    return int(t.hashed[at + 1])


@inline
def close_slot(t: SlotTable, slot: int) -> None:
    """From now on its key is of no use."""
    key = key_in(t.slots, slot)
    at = _home(t, key)
    while t.hashed[at] != key + 1:
        at = (at + 2) & t.mask
    t.hashed[at + 1], t.slots[slot * frames.MEMBER + frames.COUNT] = USELESS, CULLED


@inline
def link(arena: I32, slots: I32, slot: int, at: int, first: int, weight: int) -> None:
    """Chain and count the occurrence at `at`, in a record whose occurrences start at `first`."""
    last = slots[slot * frames.MEMBER + CHAIN]
    fresh = (last - first) >> 63
    arena[at + 1], slots[slot * frames.MEMBER + CHAIN] = last ^ fresh, at
    slots[slot * frames.MEMBER + frames.COUNT] += weight & fresh


@kernel
def unlink(arena: I32, t: SlotTable, first: int, weight: int) -> None:
    """Take back the occurrences of the last record."""
    for slot in range(t.facts[FILLED]):
        at = t.slots[slot * frames.MEMBER + CHAIN]
        if at >= first:
            while at >= 0:
                at = arena[at + 1]
            t.slots[slot * frames.MEMBER + CHAIN] = ~at
            t.slots[slot * frames.MEMBER + frames.COUNT] -= weight
