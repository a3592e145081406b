"""The canonical test of a long path, in linear time.

In a path of few labels most roots tie for long, so that trying each in turn is quadratic. But the code from a root just
interleaves its two arms, and the Z-algorithm (Gusfield 1997) tells at once how far every arm agrees with those of
vertex 0.
"""

from vatmine.vat.graph.keys import NO_KEY, far_of
from vatmine.vat.graph.sketch import Sketch, column
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64

LONG = 12  # edges, from which this is the quicker way
_TYPES, _FIRST_ARM, _SECOND_ARM = 0, 4, 6  # runs of columns
_END = NO_KEY  # after the last type of an arm


@inline
def is_path(p: Sketch, vertices: int) -> bool:
    """For a pattern without cycles."""
    for v in range(vertices):
        second = p.after[p.head[v]]
        if second and p.after[second]:
            return False
    return True


@inline
def _spell(p: Sketch, vertices: int, types: I64) -> int:
    """Write the types from the newest vertex to the other end, and then back. Returns the place of vertex 0."""
    arc, origin = p.head[vertices - 1], 0
    for place in range(1, vertices):
        types[place - 1], types[2 * vertices - 1 - place] = p.types[arc], p.types[arc ^ 1]
        vertex = p.target[arc]
        if vertex == 0:
            origin = place
        arc = p.head[vertex] if p.head[vertex] != arc ^ 1 else p.after[arc ^ 1]
    types[vertices - 1] = types[2 * vertices - 1] = _END
    return origin


@kernel
def _match_arms(types: I64, length: int, arm: int, shared: I32) -> None:
    """For the arm that starts at each place, how many types it shares with the given one."""
    left = right = 0  # the types between these repeat the given arm's first
    for turn in range(1, length + 1):
        at = (arm + turn) % length
        known = min(right - at, shared[arm + at - left]) if left < at < right else 0
        while types[at + known] == types[arm + known] != _END:
            known += 1
        shared[at] = known
        if at + known > right or at == 0:
            left, right = at, at + known


@inline
def _difference(types: I64, shared: I32, arm: int, given: int) -> tuple[int, bool]:
    """The depth at which an arm first differs from the given one, and whether it is the smaller."""
    depth = shared[arm]
    if types[arm + depth] == types[given + depth]:
        return NO_KEY, False
    return int(depth), bool(types[arm + depth] < types[given + depth])


@kernel
def is_canonical_path(p: Sketch, vertices: int) -> bool:
    types, length = as_i64(column(p, _TYPES)), 2 * vertices
    origin = _spell(p, vertices, types)
    # The arms from a vertex start at places that add up to `length - 1`. Vertex 1 is on the first arm.
    vertex = vertices - 1
    while vertex > 1:
        vertex = p.target[2 * p.step[vertex] + 1]
    first = length - 1 - origin if vertex == 1 else origin
    second = length - 1 - first
    with_first, with_second = column(p, _FIRST_ARM), column(p, _SECOND_ARM)
    _match_arms(types, length, first, with_first)
    _match_arms(types, length, second, with_second)
    for arm in range(length):
        other = length - 1 - arm
        arriving = other - 1 if arm == 0 or arm == vertices else arm - 1
        if far_of(types[arriving]) == p.rank[0]:
            depth, smaller = _difference(types, with_first, arm, first)
            other_depth, other_smaller = _difference(types, with_second, other, second)
            if smaller if depth <= other_depth else other_smaller:
                return False
    return True
