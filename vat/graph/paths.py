"""The least code of a long path, which is tested in linear time.

In a path of few labels most roots tie for long, so that trying each in turn is quadratic. But the code from a root just
interleaves its two arms, and the Z-algorithm (Gusfield 1997) tells at once how far every arm agrees with those of
a given root.
"""

from vatmine.vat.frames import NONE
from vatmine.vat.graph.keys import NO_KEY
from vatmine.vat.graph.sketch import Sketch, column
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i64

LONG = 12  # edges, from which this is the quicker way
_TYPES, _FIRST_ARM, _SECOND_ARM, _VERTEX = 0, 4, 6, 8  # runs of columns
_END = NO_KEY  # after the last type of an arm


@inline
def end_of_path(p: Sketch, vertices: int) -> int:
    """An end of a pattern without cycles, or NONE if it branches."""
    end = NONE
    for v in range(vertices):
        if p.head[v]:
            second = p.after[p.head[v]]
            if not second:
                end = v
            elif p.after[second]:
                return NONE
    return end


@inline
def _spell(p: Sketch, end: int, places: int) -> None:
    """Write the types from one end to the other, and then back. An arm is named by where its types start."""
    types, vertex_at, arc = as_i64(column(p, _TYPES)), column(p, _VERTEX), p.head[end]
    vertex_at[0] = end
    for place in range(1, places):
        types[place - 1], types[2 * places - 1 - place] = p.types[arc], p.types[arc ^ 1]
        vertex = vertex_at[place] = p.target[arc]
        arc = p.head[vertex] if p.head[vertex] != arc ^ 1 else p.after[arc ^ 1]
    types[places - 1] = types[2 * places - 1] = _END


@inline
def _opposite(arm: int, places: int) -> int:
    return 2 * places - 1 - arm


@inline
def _root_of(p: Sketch, arm: int, places: int) -> int:
    return int(column(p, _VERTEX)[min(arm, _opposite(arm, places))])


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
def _better_arm(p: Sketch, places: int, first: int) -> int:
    """Of the arms that give a smaller code than this one when they are taken first, the middle one. NONE if none do."""
    types, second, rank = as_i64(column(p, _TYPES)), _opposite(first, places), p.rank[_root_of(p, first, places)]
    with_first, with_second = column(p, _FIRST_ARM), column(p, _SECOND_ARM)
    _match_arms(types, 2 * places, first, with_first)
    _match_arms(types, 2 * places, second, with_second)
    better, found = with_first, 0  # each word is read before it is overwritten
    for arm in range(2 * places):
        if p.rank[_root_of(p, arm, places)] == rank:
            depth, smaller = _difference(types, with_first, arm, first)
            other_depth, other_smaller = _difference(types, with_second, _opposite(arm, places), second)
            if smaller if depth <= other_depth else other_smaller:
                better[found] = arm
                found += 1
        if found and arm == places - 1:
            break  # those that run the other way would spoil the middle
    return int(better[found // 2]) if found else NONE


@kernel
def is_canonical_path(p: Sketch, end: int, vertices: int) -> bool:
    _spell(p, end, vertices)
    vertex_at, place = column(p, _VERTEX), 0
    while vertex_at[place] != 0:
        place += 1
    onward = place + 1 < vertices and vertex_at[place + 1] == 1
    return _better_arm(p, vertices, place if onward else _opposite(place, vertices)) == NONE


@kernel
def best_root(p: Sketch, end: int, places: int, rank: int) -> int:
    """The vertex of this rank from which the path has its least code."""
    _spell(p, end, places)
    arm = 0
    while p.rank[_root_of(p, arm, places)] != rank:
        arm += 1
    root = NONE
    while arm != NONE:
        root, arm = _root_of(p, arm, places), _better_arm(p, places, arm)
    return root
