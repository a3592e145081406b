"""Which steps a pattern may take, by the order of steps and by the declared properties; and which patterns qualify."""

from vatmine.vat.graph import layout
from vatmine.vat.graph.keys import (
    FORWARD,
    NO_KEY,
    displaces_root,
    ends_of,
    far_of,
    forward_key,
    make_type,
    source_of,
    tag_of,
    type_of,
)
from vatmine.vat.graph.sketch import REACHED, Sketch, column, degree_of, reach
from vatmine.vat.jit import I64, inline, kernel


@inline
def first_type_of(p: Sketch, vertices: int) -> int:
    """The type of the first step, or 0 if that is a loop or there is none."""
    return type_of(p.keys[1]) if vertices > 1 and p.keys[1] >= FORWARD else 0


@inline
def is_barred(options: I64, p: Sketch, vertices: int, key: int) -> bool:
    """Whether no canonical code that begins with the pattern's has this extension as a step."""
    newest = vertices - 1
    arrival, last = p.keys[p.step[newest]], p.keys[p.step[vertices] - 1]
    if key >= FORWARD:
        first_type, directed = first_type_of(p, vertices), options[layout.DIRECTED]
        return bool(key < arrival or displaces_root(key, p.rank[source_of(key)], p.rank[0], first_type, directed))
    if source_of(key) != newest or key < last < FORWARD:
        return True
    return bool(forward_key(far_of(key), make_type(p.rank[newest], tag_of(key))) < arrival)


@inline
def bounds_degree(options: I64) -> bool:
    return bool(min(options[layout.MAX_DEGREE], options[layout.MAX_IN], options[layout.MAX_OUT]) != NO_KEY)


@inline
def _within_degrees(options: I64, p: Sketch, vertex: int) -> bool:
    inward, outward = degree_of(p, vertex)
    if inward + outward > options[layout.MAX_DEGREE]:
        return False
    return bool(inward <= options[layout.MAX_IN] and outward <= options[layout.MAX_OUT])


@inline
def _on_directed_cycle(p: Sketch, vertices: int, earlier: int, later: int, inward: int) -> bool:
    reach(p, vertices, earlier if inward else later, True)
    return bool(column(p, REACHED)[later if inward else earlier] != 0)


@kernel
def allows(options: I64, p: Sketch, vertices: int, step: int) -> bool:
    """Whether the last step keeps the properties that sub-patterns inherit. If not, no later step restores them."""
    key = p.keys[step]
    earlier, later = ends_of(key, vertices - 1)
    if bounds_degree(options):
        if not (_within_degrees(options, p, earlier) and _within_degrees(options, p, later)):
            return False
    if key >= FORWARD:
        for v in range(later * options[layout.UNIQUE]):
            if p.rank[v] == far_of(key):
                return False
        return True
    if options[layout.CYCLES] == layout.NO_CYCLES:
        return False
    if options[layout.CYCLES] == layout.ANY_CYCLES:
        return True
    return not _on_directed_cycle(p, vertices, earlier, later, key & 1)


@inline
def builds_clique(last: int, vertices: int, key: int) -> bool:
    """A clique gains a vertex, and then that vertex's edges to all the others in order, before anything else."""
    joined, earlier = ends_of(last, vertices)[0], ends_of(key, vertices)[0]
    return (earlier == 0 and joined >= vertices - 2) if key >= FORWARD else earlier <= joined + 1


@inline
def _has_cycle(p: Sketch, directed: int, vertices: int, edges: int) -> bool:
    if not directed:
        return edges >= vertices
    for step in range(1, edges + 1):
        key = p.keys[step]
        earlier = ends_of(key, 0)[0]
        if _on_directed_cycle(p, vertices, earlier, p.target[2 * step], key & 1):
            return True
    return False


@inline
def _has_root(p: Sketch, vertices: int) -> bool:
    for v in range(vertices):
        if reach(p, vertices, v, True) == vertices:
            return True
    return False


@kernel
def qualifies(options: I64, p: Sketch, vertices: int, edges: int) -> bool:
    """Whether the pattern has the properties that sub-patterns do not inherit."""
    if options[layout.NEEDS_CYCLE] and not _has_cycle(p, options[layout.DIRECTED], vertices, edges):
        return False
    return not options[layout.NEEDS_ROOT] or _has_root(p, vertices)
