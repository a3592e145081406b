"""Counting records by slot in `scratch`, which is all zero between uses."""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import Search, add_member, take_members
from vatmine.vat.jit import I32, inline
from vatmine.vat.sequence.layout import key_for


class ItemCounter(NamedTuple):
    counts: I32
    stamps: I32  # the last record counted
    touched: I32  # the slots in use


def counter_words(slots: int) -> int:
    return 3 * (slots + 1)


@inline
def counter_of(s: Search) -> ItemCounter:
    slots = len(s.scratch) // 3
    return ItemCounter(s.scratch[:slots], s.scratch[slots : 2 * slots], s.scratch[2 * slots :])


@inline
def note(counter: ItemCounter, used: int, slot: int, record: int, weight: int) -> int:
    """Count the record, whose number is not 0, unless it has just been counted here. Returns the slots in use."""
    count = counter.counts[slot]
    counter.touched[used] = slot
    counter.counts[slot] = count + weight * (counter.stamps[slot] != record)
    counter.stamps[slot] = record
    return int(used + (count == 0))


@inline
def forget(counter: ItemCounter, used: int) -> None:
    for i in range(used):
        counter.counts[counter.touched[i]], counter.stamps[counter.touched[i]] = 0, 0


@inline
def list_slots(s: Search, child: int, counter: ItemCounter, used: int) -> bool:
    """Make members of the slots with at least LEAST records, and forget them all."""
    fits = take_members(s, child, used)
    for i in range(used * fits):
        slot = counter.touched[i]
        if counter.counts[slot] >= s.registers[frames.LEAST]:
            add_member(s, child, key_for(slot), counter.counts[slot])
    forget(counter, used)
    return fits
