"""Fill a class's slot table from its parent's rows.

A record whose rows would exceed the cap has marks in their place: an occurrence whose first word is `~entry`, which
means "search the record".
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, add_member, count_of, key_of, set_top, take, take_members, top
from vatmine.vat.graph import layout, slots
from vatmine.vat.graph.culling import NEVER, NO_MORE, cull
from vatmine.vat.graph.entry import Adjacency, adjacency, first_arc, rank_at, tag_at, target_at, type_at
from vatmine.vat.graph.extend import Growth, extend_rows, list_rows
from vatmine.vat.graph.keys import FORWARD, STEP, closing_key, far_of, forward_key, source_of, tag_of
from vatmine.vat.graph.layout import CHAIN, CLIQUE, CYCLES, DIRECTED, SKETCH
from vatmine.vat.graph.matcher import FIT_WORDS, FOUND, GAVE_UP, find
from vatmine.vat.graph.perfect import list_perfect
from vatmine.vat.graph.rows import (
    CACHED_WORDS,
    MOST_SLOTS,
    TARGET_BITS,
    TOO_MANY,
    allowance,
    entry_of,
    keeps_barred,
    ration,
    touch_records,
)
from vatmine.vat.graph.rules import builds_clique, first_type_of
from vatmine.vat.graph.sketch import Sketch, copy_extended, load, sketch_in, sketch_words
from vatmine.vat.graph.slots import (
    SlotTable,
    add_slot,
    count_in,
    key_in,
    link,
    slot_of,
    slot_table_at,
    take_slot_table,
    unlink,
)
from vatmine.vat.jit import inline, kernel
from vatmine.vat.jit.ops import clear


@inline
def sketch_of(s: Search, frame: int) -> tuple[Sketch, int, int]:
    """The frame's pattern, and its numbers of vertices and edges."""
    edges = frames.length(s, frame) // STEP
    p = sketch_in(s.scratch[SKETCH:], edges)
    return p, load(s.options, frames.code(s, frame), p), edges


@inline
def sketch_to_choose(s: Search, child: int) -> tuple[Sketch, int, int]:
    """As `sketch_of`. Inside a search, `count` has just loaded it."""
    if not layout.loaded_vertices(s, child):
        return sketch_of(s, child)
    edges = frames.length(s, child) // STEP
    return sketch_in(s.scratch[SKETCH:], edges), layout.loaded_vertices(s, child), edges


@inline
def chain_of(s: Search, frame: int, member: int) -> int:
    """The last occurrence of a member."""
    slot = layout.member_slot(s, frame, member)
    return int(slot_table_at(s.arena, layout.slot_table(s, frame)).slots[slot * frames.MEMBER + CHAIN])


@inline
def doubts_marks(s: Search, frame: int) -> bool:
    """A mark that was made on loading a page may stand for a record without the member."""
    return frames.is_bottom(s, frame) and frames.length(s, frame) > 0


@inline
def mark(s: Search, t: SlotTable, slot: int, entry: int, first: int, out: int) -> int:
    s.arena[out] = ~entry
    link(s.arena, t.slots, slot, out, first, frames.weight(s, entry))
    return out + 2


@inline
def _propose(t: SlotTable, g: Adjacency, p: Sketch, growth: Growth) -> None:
    """Give a slot to each extension at the newest vertex that the record might hold."""
    rank = p.rank[growth.newest]
    for old in range(len(growth.heirs)):
        key = key_in(growth.old_slots, old)
        if growth.heirs[old] != slots.USELESS and key >= FORWARD and key != growth.key and far_of(key) == rank:
            slot_of(t, closing_key(growth.newest, source_of(key), tag_of(key)))
    for x in range(g.vertices):
        if rank_at(g, x) == rank:
            for arc in range(first_arc(g, x), first_arc(g, x + 1)):
                loop = closing_key(growth.newest, growth.newest, tag_at(g, arc))
                slot_of(t, loop if target_at(g, arc) == x else forward_key(growth.newest, type_at(g, arc)))


@kernel
def _search_record(s: Search, t: SlotTable, p: Sketch, growth: Growth, entry: int, first: int) -> int:
    """Mark each extension that the record holds. Returns the end of the marks, or NONE."""
    g, vertices, out = adjacency(s.arena, entry), growth.newest + 1, first
    unlink(s.arena, t, first, frames.weight(s, entry))
    if growth.key >= FORWARD:
        _propose(t, g, p, growth)
    fits, edges = first + 2 * t.facts[slots.FILLED], p.step[vertices] - 1
    if fits + FIT_WORDS * g.vertices + sketch_words(edges) > len(s.arena):
        return NONE
    extended = sketch_in(s.arena[fits + FIT_WORDS * g.vertices :], edges)
    for slot in range(1, t.facts[slots.FILLED]):
        if count_in(t.slots, slot) == slots.CULLED:
            continue
        key, outcome = key_in(t.slots, slot), FOUND
        # A step that a clique cannot take yet is never searched from this class, so its count may be too high.
        if not s.options[CLIQUE] or builds_clique(growth.key, vertices, key):
            reached = copy_extended(p, s.options[DIRECTED], vertices, key, extended)
            outcome = find(s, g, extended, s.arena[fits:], reached)
        if outcome == GAVE_UP:
            return NONE
        if outcome == FOUND:
            out = mark(s, t, slot, entry, first, out)
    return out


@kernel
def _fill(s: Search, t: SlotTable, p: Sketch, growth: Growth, at: int, records: int, doubtful: bool) -> bool:
    """Follow a chain of the parent's occurrences, a record at a time, while that is of use and the table has room."""
    # Rows that are listed from a page also reach records that cannot complete a clique, which `records` may lack.
    is_counted = not s.registers[frames.PARTIAL] and not (doubtful and s.options[CLIQUE])
    left, next_cull = records if is_counted else NEVER, s.registers[frames.LEAST] - 1
    first, limit = top(s), len(s.arena) - 4 * allowance(s)
    touched = 0
    while at and not t.facts[slots.CROWDED]:
        if first > limit or frames.stopping(s):
            return False
        if left <= next_cull:
            next_cull = cull(s, t, p, growth, records, left)
            if next_cull == NO_MORE:
                break
        entry, touched = entry_of(s.arena, at), touched - 1
        if entry > CACHED_WORDS and touched <= 0:
            touched = touch_records(s.arena, at)
        left -= frames.weight(s, entry) * (s.arena[at] >= 0 or not doubtful)
        if s.arena[at] >= 0:
            out, at = extend_rows(s, t, growth, entry, at, first)
        else:
            out = list_rows(s, t, p, 1, entry, first) if len(growth.heirs) == 0 else TOO_MANY
            at = ~s.arena[at + 1]
        if out == TOO_MANY or t.facts[slots.FILLED] > MOST_SLOTS:
            out = _search_record(s, t, p, growth, entry, first)
            if out == NONE:
                return False
        first = out
    set_top(s, first)
    return True


@inline
def _inherit(s: Search, frame: int, t: SlotTable, growth: Growth) -> None:
    """Steps ascend, so the child keeps the members after its own, and its own again if that leads to a new vertex.

    Those before its own are barred."""
    clear(growth.heirs, 0, len(growth.heirs))
    for member in range(frames.width(s, frame) if len(growth.heirs) else 0):
        key = key_of(s, frame, member)
        if key >= FORWARD if key == growth.key else key > growth.key or keeps_barred(s):
            slot = min(add_slot(t, key, True), MOST_SLOTS - 1)
            growth.heirs[layout.member_slot(s, frame, member)] = slot << TARGET_BITS


@inline
def _open(s: Search, t: SlotTable, p: Sketch, vertices: int) -> None:
    t.facts[slots.OPEN], t.facts[slots.ROOT_RANK], t.facts[slots.NEW_RANK] = 1, p.rank[0], p.rank[vertices - 1]
    t.facts[slots.FIRST_TYPE], t.facts[slots.KEEPS_BARRED] = first_type_of(p, vertices), keeps_barred(s)
    t.facts[slots.FLIP], t.facts[slots.CLOSES] = s.options[DIRECTED], s.options[CYCLES]


@inline
def _list_members(s: Search, child: int, t: SlotTable) -> bool:
    if not take_members(s, child, t.facts[slots.FILLED] * (1 + keeps_barred(s))):
        return False
    for slot in range(1, t.facts[slots.FILLED]):
        if count_in(t.slots, slot) >= s.registers[frames.LEAST]:
            layout.set_member_slot(s, child, frames.width(s, child), slot)
            add_member(s, child, key_in(t.slots, slot), count_in(t.slots, slot))
    return True


@kernel
def count(s: Search, frame: int, member: int, child: int) -> bool:
    if SKETCH + sketch_words(frames.length(s, child) // STEP) > len(s.scratch):
        return False
    p, vertices, edges = sketch_of(s, child)
    layout.set_loaded_vertices(s, child, vertices)
    old = slot_table_at(s.arena, layout.slot_table(s, frame))
    filled = old.facts[slots.FILLED] if edges else 0
    heirs = take(s, filled)
    if heirs == NONE:
        return False
    growth = Growth(p.keys[edges], vertices - 1, old.slots, s.arena[heirs : heirs + filled])
    records = count_of(s, frame, member)
    most = 15 + min(records, len(s.arena) >> 10, 1024) + (frames.width(s, frame) if edges else 0)
    while True:
        set_top(s, heirs + filled)
        layout.set_slot_table(s, child, take_slot_table(s, most))
        if layout.slot_table(s, child) == NONE:
            return False
        t = slot_table_at(s.arena, layout.slot_table(s, child))
        _open(s, t, p, vertices)
        ration(s, t, records)
        _inherit(s, frame, t, growth)
        first = top(s)
        if not _fill(s, t, p, growth, chain_of(s, frame, member), records, doubts_marks(s, frame)):
            return False
        if not t.facts[slots.CROWDED]:
            break
        most *= 4
    if not _list_members(s, child, t):
        return False
    return not keeps_barred(s) or list_perfect(s, child, t, p, vertices, first, records)
