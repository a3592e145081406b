"""A record's edges in order of time, and the ones that a walk can go on to."""

from vatmine.vat.frames import NONE, Search, room, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import clear
from vatmine.vat.records import DROPPED, Records
from vatmine.vat.sequence.events import sorted_rows
from vatmine.vat.sequence.layout import LOW
from vatmine.vat.walk import layout
from vatmine.vat.walk.layout import EDGE, LATER, edges_after, put_edge


@inline
def enter(s: Search, records: Records, i: int) -> bool:
    """A vertex is known by its word in `sources` if there is that column, and otherwise by its label."""
    first, end = records.starts[i], records.starts[i + 1]
    arena, labels, rows = s.arena, records.labels[first:end], end - first
    names = records.sources[first:end] if len(records.sources) else labels
    if not room(s, 1 + EDGE + 3 * rows):
        return False
    numbers, order = arena[len(arena) - rows :], sorted_rows(names, arena[top(s) :])
    vertices = 0
    for at in range(rows):
        vertices += at == 0 or order[at] >> 32 != order[at - 1] >> 32
        numbers[order[at] & LOW] = vertices
    if not room(s, 1 + EDGE * (1 + vertices + rows // 2) + rows):
        return False
    arena[top(s)] = vertices + 1
    starts = put_edge(arena, top(s) + 1, 0, 0, 0, DROPPED)
    out = starts + EDGE * vertices
    for row in range(rows):
        put_edge(arena, starts + EDGE * (numbers[row] - 1), 0, numbers[row] == 1, numbers[row], labels[row])
        if row & 1:
            later = row == 1 or records.times[first + row] != records.times[first + row - 2]
            out = put_edge(arena, out, numbers[row - 1], later, numbers[row], labels[row])
    if rows:
        set_top(s, out)
    return True


@kernel
def follow(s: Search, entry: int, edge: int, spare: int) -> int:
    """Find the edges that a walk can take after this one. Returns how many, or NONE if the arena is full.

    They are listed by `followed`, which stays good while up to `spare` more words are taken.
    """
    arena, vertices, most = s.arena, layout.vertices(s, entry), edges_after(s, entry, edge)
    if not room(s, max(vertices, spare) + most):
        return NONE
    arrivals, found = arena[top(s) : top(s) + vertices], arena[len(arena) - most :]
    clear(arrivals, 0, vertices)
    time = arrivals[layout.target(s, edge)] = 1
    number = 0
    for at in range(edge + EDGE, edge + EDGE * (most + 1), EDGE):
        time += arena[at] & LATER
        if 0 < arrivals[arena[at] >> 1] < time:
            arrivals[layout.target(s, at)] = arrivals[layout.target(s, at)] or time
            found[number] = at
            number += 1
    return number


@inline
def followed(s: Search, entry: int, edge: int, number: int) -> I32:
    first = len(s.arena) - edges_after(s, entry, edge)
    return s.arena[first : first + number]
