"""Fill the slot table of the class at the bottom of the stack. A page holds only records, so rows are listed anew."""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, count_of, key_of, room, set_top, top
from vatmine.vat.graph import layout, slots
from vatmine.vat.graph.counting import mark, sketch_of
from vatmine.vat.graph.entry import adjacency, rank_at
from vatmine.vat.graph.extend import list_rows
from vatmine.vat.graph.keys import NO_KEY
from vatmine.vat.graph.layout import CHAIN, SKETCH, label_of
from vatmine.vat.graph.rows import (
    MOST_SLOTS,
    TOO_MANY,
    allowance,
    keeps_barred,
    ration,
)
from vatmine.vat.graph.sketch import Sketch, sketch_in
from vatmine.vat.graph.slots import (
    SlotTable,
    add_slot,
    slot_of,
    slot_table_at,
    take_slot_table,
    unlink,
)
from vatmine.vat.jit import inline, kernel

FEW_CHILDREN = 2  # to project no more, finding one match of each is quicker than listing all of the parent


@inline
def _index_labels(s: Search, t: SlotTable, entry: int, first: int) -> int:
    g, out = adjacency(s.arena, entry), first
    for x in range(g.vertices):
        slot = slot_of(t, label_of(s.options, rank_at(g, x)))
        if slot != slots.USELESS and t.slots[slot * frames.MEMBER + CHAIN] < first:
            out = mark(s, t, slot, entry, first, out)
    return out


@inline
def _index_record(s: Search, frame: int, t: SlotTable, p: Sketch, vertices: int, entry: int, first: int) -> int:
    listing = t.facts[slots.FILLED] <= MOST_SLOTS and not 0 < s.registers[frames.PROJECTED] <= FEW_CHILDREN
    out = list_rows(s, t, p, vertices, entry, first) if listing else TOO_MANY
    if out == TOO_MANY:
        unlink(s.arena, t, first, frames.weight(s, entry))
        out = first
        for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
            out = mark(s, t, member + 1, entry, first, out)
    return out


@inline
def _least_searched(s: Search, frame: int) -> int:
    least = NO_KEY
    for member in range(frames.next_member(s, frame), frames.member_limit(s, frame)):
        least = min(least, key_of(s, frame, member))
    return least


@kernel
def index(s: Search, frame: int) -> bool:
    if not frames.is_bottom(s, frame):
        return True
    width = frames.width(s, frame)
    layout.set_slot_table(s, frame, take_slot_table(s, width))
    if layout.slot_table(s, frame) == NONE:
        return False
    t = slot_table_at(s.arena, layout.slot_table(s, frame))
    t.facts[slots.LEAST_KEY] = 0 if keeps_barred(s) else _least_searched(s, frame)
    for member in range(width):
        layout.set_member_slot(s, frame, member, add_slot(t, key_of(s, frame, member), True))
    ration(s, t, count_of(s, frame, 0))
    p, vertices = sketch_in(s.scratch[SKETCH:], 0), 0
    if frames.length(s, frame):
        p, vertices, _ = sketch_of(s, frame)
    entry = frames.body(s, frame)
    while entry < frames.body_end(s, frame):
        if not room(s, 4 * allowance(s) + 2 * width) or frames.stopping(s):
            return False
        if vertices:
            set_top(s, _index_record(s, frame, t, p, vertices, entry, top(s)))
        else:
            set_top(s, _index_labels(s, t, entry, top(s)))
        entry = frames.next_entry(s, entry)
    return True
