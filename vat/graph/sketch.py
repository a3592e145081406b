"""One pattern as a graph to which an edge can be added, and taken back, in constant time.

Step e has the arc `2 * e` from its earlier end and, unless it is a loop, the arc `2 * e + 1` back. Arc 0 ends a list.
"""

from typing import NamedTuple

from vatmine.vat.graph.keys import FORWARD, STEP, ends_of, far_of, make_type, read_step, source_of, tag_of
from vatmine.vat.graph.layout import DIRECTED, rank_of
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64

SKETCH_WORDS = 24  # for each edge, and for SPARE_EDGES more
SPARE_EDGES = 3
REACHED, _QUEUE = range(2)  # the columns that `reach` uses


class Sketch(NamedTuple):
    keys: I64  # by step, from 1
    types: I64  # by arc
    target: I32  # by arc
    after: I32  # by arc: the next arc of the same vertex
    head: I32  # by vertex: its first arc
    rank: I32  # by vertex
    step: I32  # by vertex: the step that reaches it; one past the last step for the vertex after the last
    spare: I32  # eleven more columns, for whoever works on the pattern
    length: int  # of a column


@inline
def sketch_words(edges: int) -> int:
    return SKETCH_WORDS * (edges + SPARE_EDGES)


@inline
def sketch_in(words: I32, edges: int) -> Sketch:
    """Room for a pattern with this many edges, and one more."""
    n = edges + SPARE_EDGES
    keys, types, ends = as_i64(words), as_i64(words[2 * n :]), words[10 * n :]
    return Sketch(keys, types, words[6 * n :], words[8 * n :], ends, ends[n:], ends[2 * n :], ends[3 * n :], n)


@inline
def column(p: Sketch, which: int) -> I32:
    return p.spare[which * p.length :]


@inline
def _add_arc(p: Sketch, arc: int, source: int, target: int, tag: int) -> None:
    p.types[arc], p.target[arc], p.after[arc] = make_type(p.rank[target], tag), target, p.head[source]
    p.head[source] = arc


@inline
def add_edge(p: Sketch, directed: int, step: int, earlier: int, later: int, tag: int) -> None:
    _add_arc(p, 2 * step, earlier, later, tag)
    if earlier != later:
        _add_arc(p, 2 * step + 1, later, earlier, tag ^ directed)


@inline
def push(p: Sketch, directed: int, step: int, vertices: int, key: int) -> int:
    """Take a step in a pattern with this many vertices; returns how many it then has."""
    earlier, later = ends_of(key, vertices)
    if key >= FORWARD:
        p.rank[later], p.head[later], p.step[later] = far_of(key), 0, step
        vertices += 1
    p.keys[step], p.step[vertices] = key, step + 1
    add_edge(p, directed, step, earlier, later, tag_of(key))
    return vertices


@inline
def pop(p: Sketch, step: int, vertices: int, key: int) -> None:
    """Undo the last `push`, given its arguments."""
    earlier, later = ends_of(key, vertices)
    p.head[later] = p.after[2 * step + 1]
    p.head[earlier], p.step[vertices] = p.after[2 * step], step


@inline
def frontier_of(p: Sketch, vertices: int) -> int:
    """The first vertex that a later step may touch: the parent of the newest."""
    return source_of(p.keys[p.step[vertices - 1]])


@inline
def _start(p: Sketch, rank: int) -> int:
    p.rank[0], p.head[0], p.step[0], p.step[1], p.keys[0] = rank, 0, 0, 1, FORWARD
    return 1


@kernel
def copy_extended(p: Sketch, directed: int, vertices: int, key: int, extended: Sketch) -> int:
    """Copy the pattern with one more step, which may join any two vertices. Returns the copy's vertices."""
    edges = p.step[vertices] - 1
    place = edges + 1 if key >= FORWARD else p.step[source_of(key) + 1]
    reached = _start(extended, p.rank[0])
    for step in range(1, edges + 2):
        reached = push(extended, directed, step, reached, key if step == place else p.keys[step - (step > place)])
    return reached


@kernel
def load(options: I64, code: I32, p: Sketch) -> int:
    """Returns the number of vertices."""
    vertices = _start(p, rank_of(options, code[0]))
    for step in range(1, len(code) // STEP + 1):
        vertices = push(p, options[DIRECTED], step, vertices, read_step(options, code, step))
    return vertices


@kernel
def degree_of(p: Sketch, vertex: int) -> tuple[int, int]:
    """The edges that point at the vertex, and those that leave it or have no direction. A loop is both."""
    inward = outward = 0
    arc = p.head[vertex]
    while arc:
        inward += p.types[arc] & 1 | (p.target[arc] == vertex)
        outward += 1 - (p.types[arc] & 1)
        arc = p.after[arc]
    return inward, outward


@kernel
def reach(p: Sketch, vertices: int, start: int, along: bool) -> int:
    """Set REACHED to 1 for the vertices that `start` reaches, `along` the edges or either way, and count them."""
    seen, queue = column(p, REACHED), column(p, _QUEUE)
    for v in range(vertices):
        seen[v] = 0
    seen[start], queue[0], done, found = 1, start, 0, 1
    while done < found:
        arc = p.head[queue[done]]
        done += 1
        while arc:
            if not (seen[p.target[arc]] or (along and p.types[arc] & 1)):
                seen[p.target[arc]], queue[found] = 1, p.target[arc]
                found += 1
            arc = p.after[arc]
    return found
