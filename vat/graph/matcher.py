"""Find a pattern in one record by backtracking, in memory that does not depend on the number of embeddings.

Of the embeddings that differ by a swap of twins in the record, or of the vertices that SAME pairs in the pattern, only
the least is tried. The least embedding of all passes both rules, so a match is never lost.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, top
from vatmine.vat.graph.entry import (
    Adjacency,
    adjacency,
    first_arc,
    is_copy,
    is_twin,
    rank_at,
    tag_at,
    target_at,
    type_at,
)
from vatmine.vat.graph.keys import NO_KEY, STEP, far_of, source_of, tag_of
from vatmine.vat.graph.sketch import Sketch, column, load, sketch_in, sketch_words
from vatmine.vat.graph.symmetry import SAME, find_symmetry, forget_symmetry
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import clear

IMAGE, _CURSOR, _SKIPPED = 2, 3, 8  # columns
ABSENT, FOUND, GAVE_UP = 0, 1, -1

# `fits` has two runs of a word for each vertex of the record. In the first, bit v says that pattern vertex v may go
# there, and the last bit speaks for all later ones; the word is inverted while the vertex is in use. In the second, bit
# v says that the vertex has no more arcs to places for v than v and its equal siblings need.
FIT_WORDS = 2
_LAST_BIT = 30
_ANY = (2 << _LAST_BIT) - 1


@inline
def _has_arc(g: Adjacency, source: int, target: int, tag: int) -> bool:
    for arc in range(first_arc(g, source), first_arc(g, source + 1)):
        if target_at(g, arc) == target and tag_at(g, arc) == tag:
            return True
    return False


@inline
def _leads_down(p: Sketch, arc: int) -> bool:
    return bool(2 * p.step[p.target[arc]] == arc)


@kernel
def _may_enter(g: Adjacency, p: Sketch, fits: I32, v: int, x: int, parent: int) -> bool:
    """Whether v may go to x when its parent is at `parent`, which none of its children can then have."""
    allowed = fits[x] ^ (fits[x] >> 63)  # whether or not x is in use
    if not (allowed >> min(v, _LAST_BIT)) & 1:
        return False
    tight = fits[g.vertices + x]
    arc = p.head[v] if tight and v else 0
    while arc:
        child = p.target[arc]
        if _leads_down(p, arc) and tight >> min(child, _LAST_BIT) & 1 and p.types[arc] == p.types[2 * p.step[v] + 1]:
            if _may_enter(g, p, fits, child, parent, x):
                return False
        arc = p.after[arc]
    return True


@inline
def _accepts(g: Adjacency, p: Sketch, fits: I32, v: int, x: int) -> bool:
    """Whether pattern vertex v may go to x, which has the right label and the edge from v's parent."""
    image, same = column(p, IMAGE), column(p, SAME)[v]
    if fits[x] < 0 or not fits[x] >> min(v, _LAST_BIT) & 1:
        return False
    if is_twin(g, x) and fits[x - 1] >= 0:
        return False
    if (v == 0 and is_copy(g, x)) or (same != NONE and image[same] > x):
        return False
    if fits[g.vertices + x] and not _may_enter(g, p, fits, v, x, image[source_of(p.keys[p.step[v]])]):
        return False
    for step in range(p.step[v] + 1, p.step[v + 1]):
        earlier = far_of(p.keys[step])
        if not _has_arc(g, x if earlier == v else image[earlier], x, tag_of(p.keys[step])):
            return False
    return True


@inline
def _next_image(g: Adjacency, p: Sketch, fits: I32, v: int) -> int:
    cursor, key = column(p, _CURSOR), p.keys[p.step[v]]
    end = first_arc(g, column(p, IMAGE)[source_of(key)] + 1) if v else g.vertices
    for at in range(cursor[v], end):
        x = target_at(g, at) if v else at
        if rank_at(g, x) == p.rank[v] and (v == 0 or tag_at(g, at) == tag_of(key)) and _accepts(g, p, fits, v, x):
            cursor[v] = at + 1
            return x
    return NONE


@inline
def _restart(p: Sketch, vertices: int) -> None:
    clear(column(p, _SKIPPED), 0, vertices + 1)
    column(p, IMAGE)[0], column(p, _CURSOR)[0] = NONE, 0


@inline
def begin(g: Adjacency, p: Sketch, fits: I32, vertices: int) -> None:
    for x in range(g.vertices):
        fits[x], fits[g.vertices + x] = _ANY, 0
    _restart(p, vertices)


@kernel
def next_match(s: Search, g: Adjacency, p: Sketch, fits: I32, vertices: int, v: int, fuel: int) -> tuple[int, int]:
    """Go on from pattern vertex v: 0 after `begin`, the last after a match. Returns the outcome and the fuel left."""
    image, skipped = column(p, IMAGE), column(p, _SKIPPED)
    while v >= 0:
        fuel -= 1
        if fuel < 0 or frames.stopping(s):
            return GAVE_UP, 0
        if image[v] != NONE:
            fits[image[v]] = ~fits[image[v]]
        x = image[v] = _next_image(g, p, fits, v)
        if x == NONE:
            v -= 1
            while v > 0 and skipped[v]:
                v -= 1
            continue
        fits[x] = ~fits[x]
        v += 1
        while skipped[v]:
            v += 1
        if v == vertices:
            return FOUND, fuel
        image[v], column(p, _CURSOR)[v] = NONE, first_arc(g, image[source_of(p.keys[p.step[v]])])
    return ABSENT, fuel


@inline
def _spare_arcs(g: Adjacency, p: Sketch, fits: I32, x: int, down: int) -> int:
    """The arcs of x that could serve this arc to a child, less those that the child and its equal siblings need."""
    child = sibling = p.target[down]
    spare = 0
    while sibling > 0:
        sibling, spare = column(p, SAME)[sibling], spare - 1
    for arc in range(first_arc(g, x), first_arc(g, x + 1)):
        if spare <= 0 and type_at(g, arc) == p.types[down]:
            spare += _may_enter(g, p, fits, child, target_at(g, arc), x)
    return spare


@inline
def _could_hold(g: Adjacency, p: Sketch, fits: I32, v: int, x: int) -> bool:
    """Whether x has as many arcs as v, and enough for each child of v. It notes the children with none to spare."""
    arc, unused = p.head[v], first_arc(g, x + 1) - first_arc(g, x)
    while arc:
        spare = _spare_arcs(g, p, fits, x, arc) if _leads_down(p, arc) else 1
        if spare < 0 or unused == 0:
            return False
        if spare == 0 and p.target[arc] < _LAST_BIT:
            fits[g.vertices + x] |= 1 << p.target[arc]
        arc, unused = p.after[arc], unused - 1
    return True


@inline
def _find_cycles(s: Search, g: Adjacency, p: Sketch, fits: I32, vertices: int) -> int:
    """Look for the pattern without its hanging trees, whose many placings would each meet the same failure."""
    skipped = column(p, _SKIPPED)
    for v in range(1, vertices):
        skipped[v] = 1
    for v in range(vertices - 1, 0, -1):
        for step in range(p.step[v] + 1, p.step[v + 1]):
            skipped[v] = skipped[far_of(p.keys[step])] = 0
        skipped[source_of(p.keys[p.step[v]])] &= skipped[v]
    outcome = next_match(s, g, p, fits, vertices, 0, NO_KEY)[0]
    for v in range(vertices if outcome == FOUND else 0):
        if not skipped[v]:
            fits[column(p, IMAGE)[v]] = ~fits[column(p, IMAGE)[v]]
    _restart(p, vertices)
    return outcome


@kernel
def find(s: Search, g: Adjacency, p: Sketch, fits: I32, vertices: int) -> int:
    """A short plain search, which settles most cases; then one that first rules out vertices and symmetries."""
    forget_symmetry(p, vertices)
    begin(g, p, fits, vertices)
    outcome = next_match(s, g, p, fits, vertices, 0, 8 * (g.vertices + vertices))[0]
    if outcome != GAVE_UP:
        return outcome
    find_symmetry(p, vertices, 0)
    begin(g, p, fits, vertices)
    for v in range(min(vertices, _LAST_BIT) - 1, -1, -1):
        for x in range(g.vertices):
            if rank_at(g, x) != p.rank[v] or not _could_hold(g, p, fits, v, x):
                fits[x] &= ~(1 << v)
    outcome = _find_cycles(s, g, p, fits, vertices)
    return next_match(s, g, p, fits, vertices, 0, NO_KEY)[0] if outcome == FOUND else outcome


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    g, edges = adjacency(s.arena, entry), len(code) // STEP
    if edges > first_arc(g, g.vertices):
        return ABSENT
    if not room(s, FIT_WORDS * g.vertices + sketch_words(edges)):
        return GAVE_UP
    p = sketch_in(s.arena[top(s) + FIT_WORDS * g.vertices :], edges)
    return find(s, g, p, s.arena[top(s) :], load(s.options, code, p))
