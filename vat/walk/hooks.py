"""The hooks for walks. Only the earliest arrival of a prefix in a record matters: no later one leads further.

A class is a pseudo-projection, as in PrefixSpan (Pei and others 2001): places in the records, not copies of them.
"""

from vatmine.vat import frames
from vatmine.vat.driver import Hooks, select_nothing, specialise
from vatmine.vat.frames import NONE, Search, key_of, room, set_top, take, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.sequence.counter import counter_of, forget, list_slots, note
from vatmine.vat.sequence.hooks import choose_all, grow
from vatmine.vat.walk import layout
from vatmine.vat.walk.edges import enter, follow, followed
from vatmine.vat.walk.layout import ARRIVAL, EDGE, EDGES, LATER, edges_after


@kernel
def _deliver(s: Search, entry: int, edge: int) -> bool:
    """Chain the next arrival at each member. For a member's label, `scratch` holds the offset of its head."""
    arena = s.arena
    number = follow(s, entry, edge, ARRIVAL * min(layout.vertices(s, entry), edges_after(s, entry, edge)))
    edges = followed(s, entry, edge, max(0, number))
    for i in range(number):
        label = layout.label(s, edges[i])
        head = s.scratch[label] if label >= 0 else 0
        if head and (arena[head] == NONE or layout.arrival_entry(s, arena[head]) != entry):
            at = take(s, ARRIVAL)
            layout.set_arrival_entry(s, at, entry)
            layout.set_arrival_edge(s, at, edges[i])
            layout.set_next_arrival(s, at, arena[head])
            arena[head] = at
    return number != NONE


@kernel
def index(s: Search, frame: int) -> bool:
    arena, at, fits = s.arena, frames.body(s, frame), True
    for member in range(frames.width(s, frame)):
        head = s.scratch[key_of(s, frame, member)] = frames.member_at(s, frame, member) + layout.FIRST_ARRIVAL
        arena[head] = NONE
    if frames.is_bottom(s, frame):
        while fits and at < frames.body_end(s, frame):
            fits = _deliver(s, at, at + EDGES)
            at = frames.next_entry(s, at)
    else:
        while fits and at != NONE:
            fits = _deliver(s, layout.arrival_entry(s, at), layout.arrival_edge(s, at))
            at = layout.next_arrival(s, at)
    for member in range(frames.width(s, frame)):
        s.scratch[key_of(s, frame, member)] = 0
    return fits


@kernel
def count(s: Search, frame: int, member: int, child: int) -> bool:
    counter, used = counter_of(s), 0
    at = layout.first_arrival(s, frame, member)
    while at != NONE:
        entry, edge = layout.arrival_entry(s, at), layout.arrival_edge(s, at)
        number = follow(s, entry, edge, 0)
        if number == NONE:
            forget(counter, used)
            return False
        edges = followed(s, entry, edge, number)
        for i in range(number):
            if layout.label(s, edges[i]) >= 0:
                used = note(counter, used, layout.label(s, edges[i]) << 1, entry, frames.weight(s, entry))
        at = layout.next_arrival(s, at)
    return list_slots(s, child, counter, used)


@inline
def _write_entry(s: Search, entry: int, edge: int) -> bool:
    """Write the entry that has this edge and those that can follow it, if any can."""
    arena, start, number = s.arena, top(s), follow(s, entry, edge, 0)
    span = EDGES + EDGE * (1 + number)
    if number <= 0 or not room(s, span + edges_after(s, entry, edge)):
        return number == 0
    edges = followed(s, entry, edge, number)
    copy(arena, start, arena, entry, EDGES)
    copy(arena, start + EDGES, arena, edge, EDGE)
    for i in range(number):
        out = start + EDGES + EDGE * (i + 1)
        copy(arena, out, arena, edges[i], EDGE)
        while edge < edges[i]:
            edge += EDGE
            arena[out] |= arena[edge] & LATER
    frames.set_span(s, start, span + s.registers[frames.TAIL])
    set_top(s, start + span)
    return frames.take_summands(s, entry)


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    at = layout.first_arrival(s, frame, member)
    frames.set_body(s, child, top(s) if as_page else at)
    while as_page and at != NONE:
        if not _write_entry(s, layout.arrival_entry(s, at), layout.arrival_edge(s, at)):
            return False
        at = layout.next_arrival(s, at)
    frames.set_body_end(s, child, top(s))
    return True


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    edge, ends = entry + EDGES, 0
    for i in range(len(code)):
        number, ends = follow(s, entry, edge, 0), 0
        edges = followed(s, entry, edge, max(0, number))
        for at in range(number - 1, -1, -1):
            if layout.label(s, edges[at]) == code[i]:
                edge, ends = edges[at], ends + 1
        if not ends:
            return min(number, 0)
    return ends


HOOKS = Hooks(enter, index, grow, select_nothing, count, choose_all, project)
DRIVER = specialise(HOOKS)
