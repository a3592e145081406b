"""Closed and maximal graphs: the perfect extensions that end a search (Borgelt and Meinl 2006).

When ONLY asks for a selection, rows keep every frequent extension, also those that are *barred*: no code below the
class can take them. A class's members are then all its pattern's extensions, and their counts give the verdict.

A barred extension is *perfect* if every embedding that can grow has it, and nothing that grows can take its new vertex.
Then each pattern below the class has that extension in all its records, and so is neither closed nor maximal. The new
vertex matters: an edge that leads on in one record may have to close a ring in another.

A perfect extension is listed a second time, with its key inverted, so that pages add up. `choose` removes those.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search, add_member, count_of, key_of, room, top
from vatmine.vat.graph import layout, rows
from vatmine.vat.graph.entry import Adjacency, adjacency, first_arc, rank_at, target_at
from vatmine.vat.graph.keys import FORWARD, source_of
from vatmine.vat.graph.rules import bounds_degree, is_barred
from vatmine.vat.graph.sketch import Sketch, frontier_of
from vatmine.vat.graph.slots import FILLED, SlotTable, count_in, key_in
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, clear, copy

_SET_WORDS = (rows.TARGETS + 1) // 32  # of a set of a record's vertices
_WORK_WORDS = 2 * _SET_WORDS + rows.TARGETS + 1


@inline
def _stays_allowed(options: I64, p: Sketch, vertices: int, key: int) -> bool:
    """Whether every pattern below would still be of the kind with this step.

    A vertex before the frontier has had its degree since an earlier class, which dropped the steps that exceed it."""
    if key >= FORWARD and options[layout.UNIQUE]:
        return False
    if key < FORWARD and options[layout.CYCLES] != layout.ANY_CYCLES:
        return False
    return not bounds_degree(options) or source_of(key) < frontier_of(p, vertices)


@inline
def _is_within_reach(g: Adjacency, vertex: int, least_rank: int, used: I64, goals: I64, work: I32) -> bool:
    """Whether free vertices of at least this rank link the vertex to one of the goals."""
    seen, stack, height = as_i64(work), work[_SET_WORDS:], 1
    copy(seen, 0, used, 0, rows.set_words(g))
    rows.include(seen, vertex)
    stack[0] = vertex
    while height:
        height -= 1
        vertex = stack[height]
        if rows.holds(goals, vertex):
            return True
        if rank_at(g, vertex) >= least_rank:
            for arc in range(first_arc(g, vertex), first_arc(g, vertex + 1)):
                stack[height] = x = target_at(g, arc)
                height += not rows.holds(seen, x)
                rows.include(seen, x)
    return False


@inline
def _holds_for_good(arena: I32, start: int, end: int, slot: int, root_rank: int, growing: I32, work: I32) -> bool:
    """Whether all that can grow from this row has the slot's extension."""
    g, goals, grows = adjacency(arena, ~arena[end]), as_i64(work), False
    clear(goals, 0, rows.set_words(g))
    for at in range(start, end, 2):
        if growing[arena[at] >> rows.TARGET_BITS]:
            grows = True
            if arena[at] & rows.TARGETS != rows.NO_TARGET:
                rows.include(goals, arena[at] & rows.TARGETS)
    if not grows:
        return True
    for at in range(start, end, 2):
        if arena[at] >> rows.TARGET_BITS == slot:
            x = arena[at] & rows.TARGETS
            if x == rows.NO_TARGET:
                return True
            if not _is_within_reach(g, x, root_rank, as_i64(arena[end + 1 :]), goals, work[_SET_WORDS:]):
                return True
    return False


@kernel
def _is_perfect(arena: I32, first: int, last: int, slot: int, root_rank: int, growing: I32, work: I32) -> bool:
    """For the rows from `first` to `last`. Nothing is known of the embeddings in a record that has marks."""
    while first < last:
        if arena[first] != rows.OPENING:
            return False
        start = end = first + rows.OPENING_WORDS
        while arena[end] >= 0:
            end += 2
        if not _holds_for_good(arena, start, end, slot, root_rank, growing, work):
            return False
        first = end + 1 + 2 * rows.set_words(adjacency(arena, ~arena[end]))
    return True


@kernel
def list_perfect(s: Search, child: int, t: SlotTable, p: Sketch, vertices: int, first: int, records: int) -> bool:
    """Add to the child's members, which follow its rows from `first` on. In a whole class, one is enough."""
    width, partial = frames.width(s, child), s.registers[frames.PARTIAL]
    most = 0
    for member in range(width):
        most = max(most, count_of(s, child, member))
    if most < records and not partial:
        return True
    filled = t.facts[FILLED]
    if not room(s, filled + _WORK_WORDS):
        return False
    growing, work, grows = s.arena[top(s) :], s.arena[top(s) + filled :], partial != 0
    clear(growing, 0, filled)
    for member in range(width):
        if not is_barred(s.options, p, vertices, key_of(s, child, member)):
            growing[layout.member_slot(s, child, member)], grows = 1, True
    for slot in range(1, filled if grows else 0):
        key = key_in(t.slots, slot)
        if count_in(t.slots, slot) == most and not growing[slot] and _stays_allowed(s.options, p, vertices, key):
            if _is_perfect(s.arena, first, frames.members(s, child), slot, p.rank[0], growing, work):
                add_member(s, child, ~key, most)
                if not partial:
                    break
    return True


@inline
def remove_perfect(s: Search, child: int, records: int) -> bool:
    """Leave the true members. Returns whether an extension is perfect in all the records."""
    kept, found = 0, False
    for member in range(frames.width(s, child)):
        if key_of(s, child, member) >= 0:
            frames.swap_members(s, child, member, kept)
            kept += 1
        else:
            found |= count_of(s, child, member) == records
    frames.keep_members(s, child, kept, kept)
    return found
