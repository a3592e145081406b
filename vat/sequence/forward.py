"""Counting the extensions that append an item: from a bucket's masks if it has them, or else from its suffixes."""

from vatmine.vat import frames
from vatmine.vat.frames import Search, add_member, key_of, set_top, take_members
from vatmine.vat.jit import I64, inline, kernel
from vatmine.vat.jit.ops import lowest_bit, popcount
from vatmine.vat.sequence import layout
from vatmine.vat.sequence.buckets import BAND, LANE_BITS, ONES, bucket, mask_column
from vatmine.vat.sequence.counter import counter_of, forget, note
from vatmine.vat.sequence.layout import CONTINUES, LOW, continues, key_for, slot_in
from vatmine.vat.sequence.suffixes import SOURCE


@inline
def _add(s: Search, frame: int, child: int, source: int, count: int) -> None:
    """A member that joins the frame's last event cannot open an event."""
    slot = slot_in(key_of(s, frame, source >> 1))
    if source & 1 or not slot & 1:
        add_member(s, child, source << SOURCE | key_for(slot | source & 1), count)


@inline
def _count_band(s: Search, frame: int, member: int, child: int, band: int, joins: int) -> None:
    spots, masks = bucket(s, frame, member, 0), bucket(s, frame, member, mask_column(s, frame, band, joins))
    lanes = layout.lanes(s, frame)
    bits, ones = LANE_BITS[lanes], ONES[lanes]
    half = 1 << (bits - 1)
    lift = (half - min(half, s.registers[frames.LEAST])) * ones  # carries into the top bit of each lane that has LEAST
    first, end, row = band * BAND, min(band * BAND + BAND, frames.width(s, frame)), 0
    while first < end:
        sums = 0
        for i in range(len(spots)):
            sums += (masks[i] >> row & ones) * (spots[i] & LOW)
        frequent = ((sums + lift) >> (bits - 1)) & ones
        while frequent:
            at = lowest_bit(frequent)
            lane = popcount(ones & ((1 << at) - 1))
            count = (sums >> at) & (half - 1)
            _add(s, frame, child, (first + lane) << 1 | joins, count)
            frequent &= frequent - 1
        first, row = first + lanes, row + 1


@kernel
def _count_suffixes(s: Search, frame: int, member: int, child: int, spots: I64) -> bool:
    arena, counter, used = s.arena, counter_of(s), 0
    for i in range(len(spots)):
        at, weight = (spots[i] >> 32) + 1, spots[i] & LOW
        while continues(arena[at]):
            used = note(counter, used, arena[at] >> 1 | 1, i + 1, weight)
            at += 1
        joining = False
        while arena[at] >= 0:
            word = arena[at]
            used = note(counter, used, word >> 2 << 1, i + 1, weight)
            if joining and word & CONTINUES:
                used = note(counter, used, word >> 1 | 1, i + 1, weight)
            else:
                joining = word >> 2 == member
            at += 1
    fits = take_members(s, child, used)
    for i in range(used * fits):
        if counter.counts[counter.touched[i]] >= s.registers[frames.LEAST]:
            _add(s, frame, child, counter.touched[i], counter.counts[counter.touched[i]])
    forget(counter, used)
    return fits


@inline
def count_forward(s: Search, frame: int, member: int, child: int) -> bool:
    """The child's members end at the top of the arena, so more can be added."""
    grouped = layout.grouped(s, frame)
    if layout.bands(s, frame):
        if not take_members(s, child, frames.width(s, frame) << grouped):
            return False
        for column in range(layout.bands(s, frame) << grouped):
            _count_band(s, frame, member, child, column >> grouped, column & grouped)
    elif not _count_suffixes(s, frame, member, child, bucket(s, frame, member, 0)):
        return False
    set_top(s, frames.members(s, child) + frames.width(s, child) * frames.MEMBER)
    return True
