"""A record on its way into a page: plain adjacency lists, and the symmetries that spare the search its repeats.

A vertex is a *twin* if the record has an automorphism that swaps it with the vertex before it, and moves nothing else
but the trees that hang from the two. A vertex is a *copy* if it is a twin or hangs below one. Vertices are numbered so
that such a swap takes each copy to a lower number.
"""

from typing import NamedTuple

from vatmine.vat.bulk.sort import sort_words
from vatmine.vat.frames import NONE
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64, clear, copy

VERTEX_BITS = 20
MOST_VERTICES = 1 << VERTEX_BITS
TWIN, COPY = 1, 2


class Draft(NamedTuple):
    """An arc is its type and then its target."""

    rank: I32
    starts: I32
    arcs: I64
    likeness: I32  # TWIN and COPY


class Forest(NamedTuple):
    """The trees that hang from a record's cycles, or from its centre."""

    shape: I64  # by vertex: a digest of its tree, and of the edge by which that hangs
    children: I64  # by vertex: a bit for the shape of each child; later, one vertex's children
    link: I64  # by place: the type of the arc from the parent
    parent: I32  # by vertex
    left: I32  # by vertex: the arcs that lead to no child; later, its place
    order: I32  # by place: the vertex
    first_child: I32  # by place


FOREST_WORDS = 10  # for each vertex, and one more


@inline
def _forest_in(work: I32, vertices: int) -> Forest:
    n, wide = vertices + 1, as_i64(work)
    return Forest(wide, wide[n:], wide[2 * n :], work[6 * n :], work[7 * n :], work[8 * n :], work[9 * n :])


@inline
def target_of(arc: int) -> int:
    return arc & (MOST_VERTICES - 1)


@kernel
def sort_arcs(d: Draft, vertices: int) -> None:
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
def _peel(d: Draft, f: Forest, vertices: int) -> bool:
    """Hang leaves from their neighbours, from the outside in. Returns whether two siblings may have one shape."""
    queue, done, found, repeats = f.order, 0, 0, 0
    for v in range(vertices):
        f.shape[v], f.children[v], f.parent[v], f.left[v] = d.rank[v], 0, NONE, d.starts[v + 1] - d.starts[v]
        queue[found] = v
        found += f.left[v] == 1
    while done < found:
        v = queue[done]
        done += 1
        if f.left[v] == 1:
            at = d.starts[v]
            while f.parent[target_of(d.arcs[at])] == v:
                at += 1
            parent = target_of(d.arcs[at])
            if parent != v:
                f.parent[v], f.shape[v] = parent, mix(f.shape[v], (d.arcs[at] >> VERTEX_BITS) + 1 << VERTEX_BITS)
                bit = 1 << (f.shape[v] >> 58 & 63)
                repeats |= f.children[parent] & bit
                f.children[parent] |= bit
                f.shape[parent] += f.shape[v]
                f.left[parent] -= 1
                queue[found] = parent
                found += f.left[parent] == 1
    return repeats != 0


@inline
def _place_vertices(d: Draft, f: Forest, vertices: int) -> None:
    """Those that hang from none keep their order. The others follow breadth first, and siblings by shape."""
    placed = 0
    for v in range(vertices):
        f.order[placed] = v
        placed += f.parent[v] == NONE
    for place in range(vertices):
        v, children = f.order[place], 0
        f.first_child[place], f.left[v] = placed, place
        for at in range(d.starts[v], d.starts[v + 1]):
            child = target_of(d.arcs[at])
            f.children[children] = f.shape[child] >> VERTEX_BITS << VERTEX_BITS | at - d.starts[v]
            children += f.parent[child] == v
        sort_words(f.children[:children])
        for i in range(children):
            arc = d.arcs[d.starts[v] + target_of(f.children[i])]
            f.order[placed], f.link[placed] = target_of(arc), arc >> VERTEX_BITS
            placed += 1
    f.first_child[vertices] = vertices


@inline
def _repeats_sibling(f: Forest, place: int) -> bool:
    """Whether the tree at this place is the same as the one before it. Each level of a tree is a run of places."""
    one, other, width = place - 1, place, 1
    while width:
        for i in range(width):
            children = f.first_child[one + i + 1] - f.first_child[one + i]
            if f.link[one + i] != f.link[other + i]:
                return False
            if children != f.first_child[other + i + 1] - f.first_child[other + i]:
                return False
        width = f.first_child[one + width] - f.first_child[one]
        one, other = f.first_child[one], f.first_child[other]
    return True


@inline
def _renumber(d: Draft, f: Forest, vertices: int, work: I32) -> None:
    rank, starts, arcs = work, work[vertices:], as_i64(work[2 * vertices + 1 :])
    copy(rank, 0, d.rank, 0, vertices)
    copy(starts, 0, d.starts, 0, vertices + 1)
    copy(arcs, 0, d.arcs, 0, starts[vertices])
    out = 0
    for place in range(vertices):
        v = f.order[place]
        d.rank[place], d.starts[place] = rank[v], out
        for at in range(starts[v], starts[v + 1]):
            d.arcs[out] = arcs[at] - target_of(arcs[at]) + f.left[target_of(arcs[at])]
            out += 1
    sort_arcs(d, vertices)


@inline
def _has_same_neighbours(d: Draft, v: int) -> bool:
    """Whether swapping just the vertex and the one before it maps the record onto itself."""
    degree = d.starts[v + 1] - d.starts[v]
    if d.rank[v] != d.rank[v - 1] or degree != d.starts[v] - d.starts[v - 1]:
        return False
    for i in range(d.starts[v], d.starts[v + 1]):
        target = target_of(d.arcs[i])
        if d.arcs[i] + (target == v - 1) - (target == v) != d.arcs[i - degree]:
            return False
    return True


@inline
def _mark_trees(d: Draft, f: Forest, vertices: int) -> None:
    for place in range(vertices):
        for child in range(f.first_child[place], f.first_child[place + 1]):
            d.likeness[child] = d.likeness[place] & COPY
            if child > f.first_child[place] and _repeats_sibling(f, child):
                d.likeness[child] = TWIN | COPY


@kernel
def find_twins(d: Draft, vertices: int, work: I32) -> None:
    """Fill `likeness`. Hanging trees are compared only if `work` has the room."""
    clear(d.likeness, 0, vertices)
    forest_words, arcs = FOREST_WORDS * (vertices + 1), d.starts[vertices]
    if arcs < MOST_VERTICES and forest_words + 2 * (vertices + arcs) + 1 <= len(work):
        f = _forest_in(work, vertices)
        if _peel(d, f, vertices):
            _place_vertices(d, f, vertices)
            _renumber(d, f, vertices, work[forest_words:])
            _mark_trees(d, f, vertices)
    for v in range(1, vertices):
        if _has_same_neighbours(d, v):
            d.likeness[v] = TWIN | COPY
