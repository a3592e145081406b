"""The canonical order of the trees that hang from a pattern, and the symmetries that it reveals.

Sibling trees are ordered by their breadth-first strings, each list of children ending in a mark above every type.
A rooted free tree is nothing but such trees, so this order alone gives its canonical form, without any search.
"""

from vatmine.vat.frames import NONE
from vatmine.vat.graph.keys import NO_KEY
from vatmine.vat.graph.sketch import Sketch, column, degree_of
from vatmine.vat.jit import inline, kernel

# Columns. The first two hold the result.
BEFORE = 0  # the vertex that the least code reaches before this one, or NONE
SAME = 1  # that vertex again if it has a lower number and an automorphism swaps the two, or NONE
_UP, _LEFT, _CHILD, _SIBLING, _ONE, _OTHER = range(2, 8)


@inline
def _hanging_type(p: Sketch, vertex: int) -> int:
    return NO_KEY if vertex == NONE else int(p.types[column(p, _UP)[vertex]])


@kernel
def _compare(p: Sketch, a: int, b: int) -> int:
    """Negative if the tree at a comes before that at b; 0 if they are equal."""
    child, sibling, one, other = column(p, _CHILD), column(p, _SIBLING), column(p, _ONE), column(p, _OTHER)
    one[0], other[0], done, found = a, b, 0, 1
    order = _hanging_type(p, a) - _hanging_type(p, b)
    while order == 0 and done < found:
        a, b = child[one[done]], child[other[done]]
        done += 1
        order = _hanging_type(p, a) - _hanging_type(p, b)
        while order == 0 and a != NONE:
            one[found], other[found] = a, b
            found += 1
            a, b = sibling[a], sibling[b]
            order = _hanging_type(p, a) - _hanging_type(p, b)
    return order


@inline
def _hang(p: Sketch, vertex: int) -> int:
    """Put a vertex whose other neighbours hang from it among the children of its last one, and return that."""
    up, child, sibling = column(p, _UP), column(p, _CHILD), column(p, _SIBLING)
    arc = p.head[vertex]
    while up[p.target[arc]]:
        arc = p.after[arc]
    parent, up[vertex] = p.target[arc], arc ^ 1
    previous, following = NONE, child[parent]
    while following != NONE and (_compare(p, following, vertex), following) < (0, vertex):
        previous, following = following, sibling[following]
    sibling[vertex] = following
    if previous == NONE:
        child[parent] = vertex
    else:
        sibling[previous] = vertex
    return int(parent)


@inline
def _covers(p: Sketch, a: int, b: int) -> bool:
    """Whether swapping a and b turns each arc of a into an arc of b."""
    arc = p.head[a]
    while arc:
        target = a + b - p.target[arc] if p.target[arc] == a or p.target[arc] == b else p.target[arc]
        image = p.head[b]
        while image and (p.target[image] != target or p.types[image] != p.types[arc]):
            image = p.after[image]
        if not image:
            return False
        arc = p.after[arc]
    return True


@inline
def forget_symmetry(p: Sketch, vertices: int) -> None:
    for v in range(vertices):
        column(p, BEFORE)[v] = column(p, SAME)[v] = NONE


@kernel
def find_symmetry(p: Sketch, vertices: int, root: int) -> None:
    """Fill BEFORE and SAME for codes that start at `root`, from the hanging trees and from twins."""
    before, same, up, left = column(p, BEFORE), column(p, SAME), column(p, _UP), column(p, _LEFT)
    forget_symmetry(p, vertices)
    for v in range(vertices):
        inward, outward = degree_of(p, v)
        up[v], left[v], column(p, _CHILD)[v], column(p, _SIBLING)[v] = 0, inward + outward, NONE, NONE
    for leaf in range(vertices):
        v = leaf
        while v != root and left[v] == 1:
            left[v] = 0
            v = _hang(p, v)
            left[v] -= 1
    for v in range(vertices):
        following = column(p, _SIBLING)[v]
        if following != NONE:
            before[following], same[following] = v, NONE if _compare(p, v, following) else v
        twin = v - 2 if root and root == v - 1 else v - 1  # a root among twins must not split them in two runs
        if v and not up[v] and root != v and p.rank[v] == p.rank[twin]:
            if _covers(p, v, twin) and _covers(p, twin, v):
                before[v] = same[v] = twin
