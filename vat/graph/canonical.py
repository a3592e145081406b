"""The least code of a pattern: testing for it, and finding it.

From each root the least step is always taken, so the search branches only where arcs tie, and ends at the first step
that differs from the best code. Most roots are settled in a step or two. One that is not gets the order of its hanging
trees first, after which a free tree has no ties left and a cyclic pattern only those within its cycles.
"""

from vatmine.vat.frames import NONE
from vatmine.vat.graph import paths
from vatmine.vat.graph.keys import FORWARD, NO_KEY, closing_key, forward_key, source_of, tag_of, type_of
from vatmine.vat.graph.sketch import Sketch, column
from vatmine.vat.graph.symmetry import BEFORE, find_symmetry, forget_symmetry
from vatmine.vat.jit import inline, kernel
from vatmine.vat.jit.ops import copy

# Columns. All but _BEST are free again when a root is done, so that `find_symmetry` may use them.
_IMAGE, _ARC, _STEP = range(2, 5)  # by position in the code: the vertex there, the arc to it, the step that reached it
_PLACE = 8  # by vertex: its position, or NONE
_BEST = 9  # the images that last gave the best code in full; NONE in the first word if none have
SETTLED, SMALLER, TIRED = range(3)
PATIENCE = 3  # steps for each edge that a root gets before its symmetries are sought


@inline
def _least_closing(p: Sketch, newest: int, previous: int) -> int:
    vertex, place, least = column(p, _IMAGE)[newest], column(p, _PLACE), NO_KEY
    arc = p.head[vertex]
    while arc:
        earlier = place[p.target[arc]]
        if earlier != NONE and arc ^ 1 != column(p, _ARC)[newest]:
            key = closing_key(newest, earlier, tag_of(p.types[arc if earlier == newest else arc ^ 1]))
            if previous >= FORWARD or key > previous:
                least = min(least, key)
        arc = p.after[arc]
    return least


@inline
def _least_forward(p: Sketch, placed: int) -> int:
    for source in range(source_of(p.keys[column(p, _STEP)[placed - 1]]), placed):
        arc, least = p.head[column(p, _IMAGE)[source]], NO_KEY
        while arc:
            least = min(least, p.types[arc] if column(p, _PLACE)[p.target[arc]] == NONE else NO_KEY)
            arc = p.after[arc]
        if least != NO_KEY:
            return forward_key(source, least)
    return NO_KEY


@inline
def _place_next(p: Sketch, position: int, arc: int) -> bool:
    """Fill a position by the first arc from this one on that makes its step."""
    place, wanted = column(p, _PLACE), type_of(p.keys[column(p, _STEP)[position]])
    while arc:
        vertex = p.target[arc]
        if p.types[arc] == wanted and place[vertex] == NONE:
            before = column(p, BEFORE)[vertex]
            if before == NONE or place[before] != NONE:
                column(p, _IMAGE)[position], column(p, _ARC)[position], place[vertex] = vertex, arc, position
                return True
        arc = p.after[arc]
    return False


@inline
def _unplace(p: Sketch, placed: int, kept: int) -> int:
    for position in range(kept, placed):
        column(p, _PLACE)[column(p, _IMAGE)[position]] = NONE
    return kept


@inline
def _worth_keeping(p: Sketch, placed: int) -> int:
    """How many positions to keep once the best code is met in full.

    Two ways to that code differ by an automorphism, so all that lies past their first difference has been seen."""
    image, best = column(p, _IMAGE), column(p, _BEST)
    if best[0] == NONE:
        copy(best, 0, image, 0, placed)
        return placed
    position = 0
    while position < placed - 1 and image[position] == best[position]:
        position += 1
    return position + 1


@inline
def _lower(p: Sketch, step: int, key: int) -> None:
    if key < p.keys[step]:
        p.keys[step], p.keys[step + 1], column(p, _BEST)[0] = key, NO_KEY, NONE


@kernel
def _look_ahead(p: Sketch, position: int, step: int, arc: int) -> None:
    """Note the least closing step that any of the tied vertices brings, so that the others are never followed."""
    while _place_next(p, position, arc):
        _lower(p, step + 1, _least_closing(p, position, FORWARD))
        _unplace(p, position + 1, position)
        arc = p.after[column(p, _ARC)[position]]


@kernel
def _search_root(p: Sketch, edges: int, cyclic: bool, root: int, improve: bool, fuel: int) -> int:
    """Compare the codes from one root with `keys`. With `improve`, a smaller one replaces it."""
    image, arcs, steps = column(p, _IMAGE), column(p, _ARC), column(p, _STEP)
    image[0], arcs[0], steps[0], column(p, _PLACE)[root] = root, 0, 0, 0
    placed = step = 1
    while fuel:
        fuel -= 1
        if step <= edges:
            key = _least_closing(p, placed - 1, p.keys[step - 1]) if cyclic else NO_KEY
            if key == NO_KEY:
                key = _least_forward(p, placed)
            if key < p.keys[step]:
                if not improve:
                    break
                _lower(p, step, key)
            if key == p.keys[step]:
                if key >= FORWARD:
                    steps[placed], arc = step, p.head[image[source_of(key)]]
                    if improve and cyclic:
                        _look_ahead(p, placed, step, arc)
                    placed += _place_next(p, placed, arc)
                step += 1
                continue
        else:
            placed = _unplace(p, placed, _worth_keeping(p, placed))
        while True:
            placed = _unplace(p, placed, placed - 1)
            if placed == 0:
                return SETTLED
            if _place_next(p, placed, p.after[arcs[placed]]):
                break
        step = steps[placed] + 1
        placed += 1
    _unplace(p, placed, 0)
    return SMALLER if fuel else TIRED


@kernel
def _search(
    p: Sketch, vertices: int, edges: int, cyclic: bool, rank: int, first: int, stop: int, improve: bool
) -> bool:
    """Try each vertex of this rank from `first` to `stop` as the root; False as soon as one gives a smaller code."""
    forget_symmetry(p, vertices)
    column(p, _BEST)[0] = NONE
    for v in range(vertices):
        column(p, _PLACE)[v] = NONE
    for root in range(first, stop):
        if p.rank[root] == rank and p.head[root]:
            status = _search_root(p, edges, cyclic, root, improve, PATIENCE * edges + 8)
            if status == TIRED:
                find_symmetry(p, vertices, root)
                column(p, _BEST)[0] = NONE
                status = _search_root(p, edges, cyclic, root, improve, NO_KEY)
                forget_symmetry(p, vertices)
            if status == SMALLER:
                return False
    return True


@inline
def has_ties(p: Sketch, vertices: int) -> bool:
    """Whether two siblings have the same type."""
    for v in range(2, vertices):
        if p.keys[p.step[v]] == p.keys[p.step[v - 1]]:
            return True
    return False


@inline
def is_canonical(p: Sketch, vertices: int, edges: int) -> bool:
    """For a pattern that was grown at its frontier: without ties, its own code is the only one from vertex 0."""
    end = paths.end_of_path(p, vertices) if paths.LONG <= edges < vertices else NONE
    if end != NONE:
        return paths.is_canonical_path(p, end, vertices)
    return _search(p, vertices, edges, edges >= vertices, p.rank[0], int(not has_ties(p, vertices)), vertices, False)


@inline
def make_canonical(p: Sketch, vertices: int, edges: int) -> int:
    """Set `keys` to the least code of the edges, which are connected. Returns the rank of its first vertex."""
    rank, joined = NO_KEY, 0
    for v in range(vertices):
        if p.head[v]:
            rank, joined = min(rank, p.rank[v]), joined + 1
    first, stop = 0, vertices
    end = paths.end_of_path(p, vertices) if paths.LONG <= edges < joined else NONE
    if end != NONE:
        first = paths.best_root(p, end, joined, rank)
        stop = first + 1
    p.keys[1] = NO_KEY
    _search(p, vertices, edges, edges >= joined, rank, first, stop, True)
    return rank
