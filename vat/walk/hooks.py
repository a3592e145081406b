"""The search for walks. Only the earliest arrival of a prefix in a record matters: no later one leads further.

A class is a chain of arrivals `[entry, edge, next]`, pointing into the bottom frame's page. A member's SPARE is the
head of its chain.
"""

from vatmine.vat.driver import Hooks, specialise
from vatmine.vat.frames import (
    BODY,
    END,
    NONE,
    PARENT,
    SPAN,
    SPARE,
    WEIGHT,
    WIDTH,
    Search,
    key_of,
    member_at,
    room,
    set_top,
    take,
    top,
)
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.sequence.counter import counter_of, forget, list_slots, note
from vatmine.vat.sequence.layout import choose_all, grow, select
from vatmine.vat.walk.edges import EDGE, EDGES, LABEL, LATER, VERTICES, edges_after, enter, follow, followed

VIA, FOLLOWING = 1, 2
ARRIVAL = 3


@kernel
def _deliver(s: Search, entry: int, edge: int) -> bool:
    """Chain the next arrival at each member. For a member's label, `scratch` holds the offset of its head."""
    arena = s.arena
    number = follow(s, entry, edge, ARRIVAL * min(arena[entry + VERTICES], edges_after(s, entry, edge)))
    edges = followed(s, entry, edge, max(0, number))
    for i in range(number):
        head = s.scratch[arena[edges[i] + LABEL]] if arena[edges[i] + LABEL] >= 0 else 0
        if head and (arena[head] == NONE or arena[arena[head]] != entry):
            at = take(s, ARRIVAL)
            arena[at], arena[at + VIA], arena[at + FOLLOWING], arena[head] = entry, edges[i], arena[head], at
    return number != NONE


@kernel
def index(s: Search, frame: int) -> bool:
    arena, at, fits = s.arena, s.arena[frame + BODY], True
    for member in range(arena[frame + WIDTH]):
        head = s.scratch[key_of(s, frame, member)] = member_at(s, frame, member) + SPARE
        arena[head] = NONE
    if arena[frame + PARENT] == NONE:
        while fits and at < arena[frame + END]:
            fits, at = _deliver(s, at, at + EDGES), at + arena[at + SPAN]
    else:
        while fits and at != NONE:
            fits, at = _deliver(s, arena[at], arena[at + VIA]), arena[at + FOLLOWING]
    for member in range(arena[frame + WIDTH]):
        s.scratch[key_of(s, frame, member)] = 0
    return fits


@kernel
def count(s: Search, frame: int, member: int, child: int) -> bool:
    arena, counter, used = s.arena, counter_of(s), 0
    at = arena[member_at(s, frame, member) + SPARE]
    while at != NONE:
        entry, edge = arena[at], arena[at + VIA]
        number = follow(s, entry, edge, 0)
        if number == NONE:
            forget(counter, used)
            return False
        edges = followed(s, entry, edge, number)
        for i in range(number):
            if arena[edges[i] + LABEL] >= 0:
                used = note(counter, used, arena[edges[i] + LABEL] << 1, entry, arena[entry + WEIGHT])
        at = arena[at + FOLLOWING]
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
    arena[start + SPAN] = span
    set_top(s, start + span)
    return True


@kernel
def project(s: Search, frame: int, member: int, child: int, as_page: bool) -> bool:
    at = s.arena[member_at(s, frame, member) + SPARE]
    s.arena[child + BODY] = top(s) if as_page else at
    while as_page and at != NONE:
        if not _write_entry(s, s.arena[at], s.arena[at + VIA]):
            return False
        at = s.arena[at + FOLLOWING]
    s.arena[child + END] = top(s)
    return True


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    edge, ends = entry + EDGES, 0
    for i in range(len(code)):
        number, ends = follow(s, entry, edge, 0), 0
        edges = followed(s, entry, edge, max(0, number))
        for at in range(number - 1, -1, -1):
            if s.arena[edges[at] + LABEL] == code[i]:
                edge, ends = edges[at], ends + 1
        if not ends:
            return min(number, 0)
    return ends


DRIVER = specialise(Hooks(enter, index, grow, select, count, choose_all, project))
