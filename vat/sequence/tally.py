"""Counting records by slot in `scratch`, which is all zero between uses."""

from typing import NamedTuple

from vatmine.vat.frames import LEAST, Search, add_member, take_members
from vatmine.vat.jit import I32, inline
from vatmine.vat.sequence.layout import key_for


class Tally(NamedTuple):
    counts: I32
    stamps: I32  # the last record counted
    touched: I32  # the slots in use


def tally_words(slots: int) -> int:
    return 3 * (slots + 1)


@inline
def tally_of(s: Search) -> Tally:
    slots = len(s.scratch) // 3
    return Tally(s.scratch[:slots], s.scratch[slots : 2 * slots], s.scratch[2 * slots :])


@inline
def note(tally: Tally, used: int, slot: int, record: int, weight: int) -> int:
    """Count the record, whose number is not 0, unless it has just been counted here. Returns the slots in use."""
    count = tally.counts[slot]
    tally.touched[used] = slot
    tally.counts[slot] = count + weight * (tally.stamps[slot] != record)
    tally.stamps[slot] = record
    return int(used + (count == 0))


@inline
def forget(tally: Tally, used: int) -> None:
    for i in range(used):
        tally.counts[tally.touched[i]], tally.stamps[tally.touched[i]] = 0, 0


@inline
def list_slots(s: Search, child: int, tally: Tally, used: int) -> bool:
    """Make members of the slots with at least LEAST records, and forget them all."""
    fits = take_members(s, child, used)
    for i in range(used * fits):
        slot = tally.touched[i]
        if tally.counts[slot] >= s.registers[LEAST]:
            add_member(s, child, key_for(slot), tally.counts[slot])
    forget(tally, used)
    return fits
