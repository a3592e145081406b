"""A record as it lies in a page: adjacency lists in numbers of 1, 2 or 4 bytes, whichever the record needs.

After the span and weight comes `4 * vertices + log2(bytes)`, and then the numbers: for each vertex its first arc and `4
* rank + likeness`; the number of arcs; for each arc its target and tag. An edge is an arc at each end and a loop is one
arc. A vertex's arcs are distinct and sorted by type, then target. Vertices without edges are left out. `draft` tells of
likeness.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, set_top, top
from vatmine.vat.graph.draft import COPY, TWIN, VERTEX_BITS, Draft, find_twins, sort_arcs, target_of
from vatmine.vat.graph.keys import far_of, make_type, tag_of
from vatmine.vat.graph.layout import DIRECTED, rank_of
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i32, as_i64, as_u8, clear, copy
from vatmine.vat.records import Records

FEW_ARCS = 4


class Adjacency(NamedTuple):
    data: U8
    shift: int
    mask: int
    vertices: int


@inline
def adjacency(arena: I32, entry: int) -> Adjacency:
    head = arena[entry + frames.ENTRY]
    shift, vertices = head & 3, head >> 2
    bits = 8 << shift
    return Adjacency(as_u8(arena[entry + frames.ENTRY + 1 :]), shift, (1 << bits) - 1, vertices)


@inline
def _number(g: Adjacency, i: int) -> int:
    return int(as_i32(g.data[i << g.shift :])[0] & g.mask)


@inline
def first_arc(g: Adjacency, vertex: int) -> int:
    return _number(g, 2 * vertex)


@inline
def rank_at(g: Adjacency, vertex: int) -> int:
    return _number(g, 2 * vertex + 1) >> 2


@inline
def is_twin(g: Adjacency, vertex: int) -> bool:
    return _number(g, 2 * vertex + 1) & TWIN != 0


@inline
def is_copy(g: Adjacency, vertex: int) -> bool:
    return _number(g, 2 * vertex + 1) & COPY != 0


@inline
def target_at(g: Adjacency, arc: int) -> int:
    return _number(g, 2 * (g.vertices + arc) + 1)


@inline
def tag_at(g: Adjacency, arc: int) -> int:
    return _number(g, 2 * (g.vertices + arc) + 2)


@inline
def type_at(g: Adjacency, arc: int) -> int:
    return make_type(rank_at(g, target_at(g, arc)), tag_at(g, arc))


@inline
def neighbours_of(g: Adjacency, vertex: int) -> int:
    """A bit for each, in a record of at most 64 vertices. The first few arcs are read without a branch."""
    first, end, bits = first_arc(g, vertex), first_arc(g, vertex + 1), 0
    for i in range(FEW_ARCS):
        bits |= int(first + i < end) << (target_at(g, first + i) & 63)
    arc = first + FEW_ARCS
    while arc < end:
        bits |= 1 << target_at(g, arc)
        arc += 1
    return bits


@inline
def _is_kept(records: Records, first: int, row: int) -> bool:
    if records.sources[row] < 0 or records.labels[row] < 0:
        return False
    return bool(min(records.labels[first + records.sources[row]], records.labels[first + records.targets[row]]) >= 0)


@inline
def _number_vertices(options: I64, records: Records, first: int, end: int, number: I32, d: Draft) -> int:
    """Give each vertex row its vertex, or NONE. Leaves in `starts[v]` the end of the room for vertex v's arcs."""
    clear(number, 0, len(number))
    for row in range(first + len(number), end):
        if _is_kept(records, first, row):
            number[records.sources[row]] += 1
            number[records.targets[row]] += records.sources[row] != records.targets[row]
    vertices = arcs = 0
    for row in range(len(number)):
        degree = number[row]
        number[row] = vertices if degree else NONE
        if degree:
            arcs += degree
            d.rank[vertices], d.starts[vertices] = rank_of(options, records.labels[first + row]), arcs
            vertices += 1
    d.starts[vertices] = arcs
    return vertices


@inline
def _add_arc(d: Draft, source: int, target: int, tag: int) -> None:
    d.starts[source] -= 1
    d.arcs[d.starts[source]] = make_type(d.rank[target], tag) << VERTEX_BITS | target


@inline
def _put(data: U8, shift: int, i: int, value: int) -> None:
    """Numbers are put in ascending order, as each overwrites those after it."""
    as_i32(data[i << shift :])[0] = value


@inline
def _pack(d: Draft, vertices: int, out: I32) -> int:
    arcs = largest = d.starts[vertices]
    for i in range(arcs):
        arc_type = d.arcs[i] >> VERTEX_BITS
        largest |= tag_of(arc_type) | 4 * far_of(arc_type) | target_of(d.arcs[i])
    shift = int(largest >= 1 << 8) + int(largest >= 1 << 16)
    words = 2 + (((2 * (vertices + arcs) << shift) + 3) >> 2)
    out[0], out[words - 1], data = 4 * vertices + shift, 0, as_u8(out[1:])
    for v in range(vertices):
        _put(data, shift, 2 * v, d.starts[v])
        _put(data, shift, 2 * v + 1, 4 * d.rank[v] + d.likeness[v])
    _put(data, shift, 2 * vertices, arcs)
    for i in range(arcs):
        _put(data, shift, 2 * (vertices + i) + 1, target_of(d.arcs[i]))
        _put(data, shift, 2 * (vertices + i) + 2, tag_of(d.arcs[i] >> VERTEX_BITS))
    return int(words)


@kernel
def enter(s: Search, records: Records, i: int) -> bool:
    first, end = records.starts[i], records.starts[i + 1]
    rows = 0
    while first + rows < end and records.sources[first + rows] < 0:
        rows += 1
    edges = end - first - rows
    drafted = 3 * rows + 1 + 4 * edges
    if not room(s, drafted + 2 * rows + 4 * edges + 2):
        return False
    free = s.arena[top(s) :]
    number = free[:rows]  # its room then serves for the likeness
    d = Draft(free[rows:], free[2 * rows :], as_i64(free[3 * rows + 1 :]), number)
    vertices = _number_vertices(s.options, records, first, end, number, d)
    for row in range(first + rows, end):
        if _is_kept(records, first, row):
            source, target = number[records.sources[row]], number[records.targets[row]]
            tag = 2 * rank_of(s.options, records.labels[row])
            _add_arc(d, source, target, tag)
            if source != target:
                _add_arc(d, target, source, tag + s.options[DIRECTED])
    if vertices:
        sort_arcs(d, vertices)
        find_twins(d, vertices, free[drafted:])
        words = _pack(d, vertices, free[drafted:])
        copy(free, 0, free, drafted, words)
        set_top(s, top(s) + words)
    return True
