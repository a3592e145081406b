"""Counting the extensions of a frame's child, each in a slot that needs no search to find.

A frequent extension of the child, less the child's last node, is frequent too. So it is a member of the frame that
stays at its depth, with the member's number for a slot, or else it hangs below that last node. Then its slot is the
frame's WIDTH plus the member's number or, as induced patterns cannot lose an inner node, plus its label.

Frames share a counter while it is large enough. It is cleared before use, by the list of slots that were touched.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, add_member, key_of, take, take_members
from vatmine.vat.jit import I32, inline
from vatmine.vat.jit.ops import clear
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import INDUCED, depth_in, key_for, label_in

SUM, SEEN, CELL = range(3)  # SEEN is the last record met, or 0


class LeafCounter(NamedTuple):
    touched: I32  # how many, and then the slots
    cells: I32


@inline
def slots_of(s: Search, frame: int) -> int:
    width = frames.width(s, frame)
    return int(width + (s.registers[frames.LABELS] if s.options[INDUCED] else width))


@inline
def provide_counter(s: Search, frame: int) -> bool:
    parent = frames.parent(s, frame)
    if parent != NONE and s.arena[layout.counter(s, parent)] >= slots_of(s, frame):
        layout.set_counter(s, frame, layout.counter(s, parent))
        return True
    slots = slots_of(s, frame) + 2 * min(frames.width(s, frame), 32)
    at = take(s, 2 + slots * (1 + CELL))
    if at != NONE:
        clear(s.arena, at, 2 + slots * (1 + CELL))
        s.arena[at] = slots
        layout.set_counter(s, frame, at)
    return at != NONE


@inline
def counter_of(s: Search, frame: int) -> LeafCounter:
    at = layout.counter(s, frame)
    return LeafCounter(s.arena[at + 1 :], s.arena[at + 2 + s.arena[at] :])


@inline
def reset(counter: LeafCounter) -> None:
    for i in range(1, counter.touched[0] + 1):
        cell = counter.touched[i] * CELL
        counter.cells[cell + SUM], counter.cells[cell + SEEN] = 0, 0
    counter.touched[0] = 0


@inline
def note(counter: LeafCounter, slot: int, record: int, weight: int) -> None:
    """Count the record, unless it has just been counted here."""
    seen = counter.cells[slot * CELL + SEEN]
    if seen == 0:
        counter.touched[0] += 1
        counter.touched[counter.touched[0]] = slot
    counter.cells[slot * CELL + SUM] += weight * (seen != record)
    counter.cells[slot * CELL + SEEN] = record


@inline
def slot_key(s: Search, frame: int, member: int, slot: int) -> int:
    width = frames.width(s, frame)
    if slot < width:
        return key_of(s, frame, slot)
    label = slot - width if s.options[INDUCED] else label_in(key_of(s, frame, slot - width))
    return key_for(depth_in(key_of(s, frame, member)) + 1, label)


@inline
def count_forward(s: Search, frame: int, member: int, child: int) -> bool:
    counter = counter_of(s, frame)
    if not take_members(s, child, counter.touched[0]):
        return False
    for i in range(1, counter.touched[0] + 1):
        slot = counter.touched[i]
        if counter.cells[slot * CELL + SUM] >= s.registers[frames.LEAST]:
            add_member(s, child, slot_key(s, frame, member, slot), counter.cells[slot * CELL + SUM])
    return True
