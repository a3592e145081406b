"""How walks lie in pages, frames and scratch.

An entry is `[span, weight, vertices, edges...]`, and its first edge is where the prefix first arrives. An edge is
`[source << 1 | LATER, target, the target's label]`. Vertices are numbered within the record, as those that no pattern
may hold are still told apart. LATER marks an edge with a later time than the one before.

At the root, the first edge leads to a vertex 0, from which an edge leads to each other vertex before time begins.

Above the bottom frame a body is a chain of arrivals `[entry, edge, next]`, which point into the bottom frame's page.
Scratch is a sequence's `counter` or, while arrivals are delivered, a table by label.
"""

from vatmine.vat import frames
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, inline

vertices, _ = frames.field(frames.ENTRY)
EDGES = frames.ENTRY + 1

TARGET, LABEL, EDGE = range(1, 4)
LATER = 1
target, _ = frames.field(TARGET)
label, _ = frames.field(LABEL)

ARRIVAL = 3
arrival_entry, set_arrival_entry = frames.field(0)
arrival_edge, set_arrival_edge = frames.field(1)
next_arrival, set_next_arrival = frames.field(2)
FIRST_ARRIVAL = frames.SPARE  # of a member: the head of its chain
first_arrival = frames.spare


@inline
def put_edge(arena: I32, at: int, source: int, later: int, target: int, label: int) -> int:
    arena[at], arena[at + TARGET], arena[at + LABEL] = source << 1 | later, target, label
    return at + EDGE


@inline
def edges_after(s: Search, entry: int, edge: int) -> int:
    return int((frames.entry_end(s, entry) - edge) // EDGE - 1)
