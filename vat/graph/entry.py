"""A record as it lies in a page: adjacency lists in numbers of 1, 2 or 4 bytes, whichever the record needs.

After the span and weight comes `4 * vertices + log2(bytes)`, and then the numbers: for each vertex its first arc and
`2 * rank + twin`; the number of arcs; for each arc its target and tag. An edge is an arc at each end and a loop is one
arc. A vertex's arcs are distinct and sorted by type, then target. Vertices without edges are left out. A vertex is a
twin if swapping it with the vertex before it maps the record onto itself.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.bulk.sort import sort_words
from vatmine.vat.frames import NONE, Search, room, set_top, top
from vatmine.vat.graph.keys import far_of, make_type, tag_of
from vatmine.vat.graph.layout import DIRECTED, rank_of
from vatmine.vat.jit import I32, I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i32, as_i64, as_u8, clear, copy
from vatmine.vat.records import Records

VERTEX_BITS = 20
MOST_VERTICES = 1 << VERTEX_BITS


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
    return _number(g, 2 * vertex + 1) >> 1


@inline
def is_twin(g: Adjacency, vertex: int) -> bool:
    return _number(g, 2 * vertex + 1) & 1 != 0


@inline
def target_at(g: Adjacency, arc: int) -> int:
    return _number(g, 2 * (g.vertices + arc) + 1)


@inline
def tag_at(g: Adjacency, arc: int) -> int:
    return _number(g, 2 * (g.vertices + arc) + 2)


@inline
def type_at(g: Adjacency, arc: int) -> int:
    return make_type(rank_at(g, target_at(g, arc)), tag_at(g, arc))


class Draft(NamedTuple):
    """A record on its way in. An arc is its type and then its target."""

    number: I32  # for each vertex row, its vertex, or NONE
    rank: I32
    starts: I32
    arcs: I64


@inline
def _is_kept(records: Records, first: int, row: int) -> bool:
    if records.sources[row] < 0 or records.labels[row] < 0:
        return False
    return bool(min(records.labels[first + records.sources[row]], records.labels[first + records.targets[row]]) >= 0)


@inline
def _number_vertices(options: I64, records: Records, first: int, end: int, d: Draft) -> int:
    """Leaves in `starts[v]` the end of the room for vertex v's arcs."""
    clear(d.number, 0, len(d.number))
    for row in range(first + len(d.number), end):
        if _is_kept(records, first, row):
            d.number[records.sources[row]] += 1
            d.number[records.targets[row]] += records.sources[row] != records.targets[row]
    vertices = arcs = 0
    for row in range(len(d.number)):
        degree = d.number[row]
        d.number[row] = vertices if degree else NONE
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
def _sort_arcs(d: Draft, vertices: int) -> None:
    """Sort each vertex's arcs and drop the repeats."""
    kept = 0
    for v in range(vertices):
        arcs = d.arcs[d.starts[v] : d.starts[v + 1]]
        sort_words(arcs)
        d.starts[v], previous = kept, NONE
        for i in range(len(arcs)):
            if arcs[i] != previous:
                previous = d.arcs[kept] = arcs[i]
                kept += 1
    d.starts[vertices] = kept


@inline
def _follows_twin(d: Draft, v: int) -> bool:
    degree = d.starts[v + 1] - d.starts[v]
    if v == 0 or d.rank[v] != d.rank[v - 1] or degree != d.starts[v] - d.starts[v - 1]:
        return False
    for i in range(d.starts[v], d.starts[v + 1]):
        target = d.arcs[i] & (MOST_VERTICES - 1)
        if d.arcs[i] + (target == v - 1) - (target == v) != d.arcs[i - degree]:
            return False
    return True


@inline
def _put(data: U8, shift: int, i: int, value: int) -> None:
    """Numbers are put in ascending order, as each overwrites those after it."""
    as_i32(data[i << shift :])[0] = value


@inline
def _pack(d: Draft, vertices: int, out: I32) -> int:
    arcs = largest = d.starts[vertices]
    for i in range(arcs):
        arc_type = d.arcs[i] >> VERTEX_BITS
        largest |= tag_of(arc_type) | 2 * far_of(arc_type) | d.arcs[i] & (MOST_VERTICES - 1)
    shift = int(largest >= 1 << 8) + int(largest >= 1 << 16)
    words = 2 + (((2 * (vertices + arcs) << shift) + 3) >> 2)
    out[0], out[words - 1], data = 4 * vertices + shift, 0, as_u8(out[1:])
    for v in range(vertices):
        _put(data, shift, 2 * v, d.starts[v])
        _put(data, shift, 2 * v + 1, 2 * d.rank[v] + _follows_twin(d, v))
    _put(data, shift, 2 * vertices, arcs)
    for i in range(arcs):
        _put(data, shift, 2 * (vertices + i) + 1, d.arcs[i] & (MOST_VERTICES - 1))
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
    d = Draft(free[:rows], free[rows:], free[2 * rows :], as_i64(free[3 * rows + 1 :]))
    vertices = _number_vertices(s.options, records, first, end, d)
    for row in range(first + rows, end):
        if _is_kept(records, first, row):
            source, target = d.number[records.sources[row]], d.number[records.targets[row]]
            tag = 2 * rank_of(s.options, records.labels[row])
            _add_arc(d, source, target, tag)
            if source != target:
                _add_arc(d, target, source, tag + s.options[DIRECTED])
    if vertices:
        _sort_arcs(d, vertices)
        words = _pack(d, vertices, free[drafted:])
        copy(free, 0, free, drafted, words)
        set_top(s, top(s) + words)
    return True
