"""A graph pattern as a list of steps, each one edge.

Vertices are numbered in the order in which steps reach them. A forward step leads from a `source` to a new vertex; a
closing step joins the newest vertex to an earlier one, or to itself. A step's key orders it: closing steps come first,
then forward steps by source and type. The canonical code is the least list of keys, so it is breadth first and each of
its prefixes is canonical. Keys hold ranks, which put the rarest label first. It plays the part of
gSpan's minimum DFS code (Yan and Han 2002).

In a code the first word is the label of vertex 0, and each step has three: `~(2 * vertex + inward)`, the edge's label,
and the new vertex's label or, in a closing step, `~newest`.
"""

from vatmine.vat.graph.layout import label_of, rank_of
from vatmine.vat.jit import I32, I64, inline

# A tag is twice the rank of an edge's label, plus 1 if the edge points at the vertex from which it is seen.
# A type is the rank of the far vertex's label and a tag. A closing key has the earlier vertex in place of that rank.
TAG_BITS = 22
TYPE_BITS = 43
MOST_LABELS = 1 << (TYPE_BITS - TAG_BITS)
FORWARD = 1 << 62
NO_KEY = (1 << 63) - 1
STEP = 3


@inline
def make_type(rank: int, tag: int) -> int:
    return rank << TAG_BITS | tag


@inline
def forward_key(source: int, arc_type: int) -> int:
    return FORWARD | source << TYPE_BITS | arc_type


@inline
def closing_key(newest: int, earlier: int, tag: int) -> int:
    """The tag is as the earlier vertex sees it."""
    return newest << TYPE_BITS | earlier << TAG_BITS | tag


@inline
def source_of(key: int) -> int:
    return (key & (FORWARD - 1)) >> TYPE_BITS


@inline
def type_of(key: int) -> int:
    return key & ((1 << TYPE_BITS) - 1)


@inline
def far_of(key: int) -> int:
    """The new vertex's rank in a forward key or a type; the earlier vertex in a closing key."""
    return type_of(key) >> TAG_BITS


@inline
def tag_of(key: int) -> int:
    return key & ((1 << TAG_BITS) - 1)


@inline
def ends_of(key: int, vertices: int) -> tuple[int, int]:
    """The earlier and the later end of a step that is taken in a pattern with this many vertices."""
    if key >= FORWARD:
        return source_of(key), vertices
    return far_of(key), source_of(key)


@inline
def displaces_root(key: int, source_rank: int, root_rank: int, first_type: int, directed: int) -> bool:
    """Whether a forward step brings a vertex that outranks the root, or an arc that would be a better first step."""
    if far_of(key) < root_rank or (source_rank == root_rank and type_of(key) < first_type):
        return True
    return far_of(key) == root_rank and make_type(source_rank, tag_of(key) ^ directed) < first_type


@inline
def read_step(options: I64, code: I32, step: int) -> int:
    """Steps are numbered from 1."""
    at = STEP * step - 2
    vertex, tag = ~code[at] >> 1, 2 * rank_of(options, code[at + 1]) + (~code[at] & 1)
    if code[at + 2] < 0:
        return closing_key(~code[at + 2], vertex, tag)
    return forward_key(vertex, make_type(rank_of(options, code[at + 2]), tag))


@inline
def write_step(options: I64, code: I32, at: int, key: int) -> None:
    code[at] = ~(2 * ends_of(key, 0)[0] + (key & 1))
    code[at + 1] = label_of(options, tag_of(key) >> 1)
    code[at + 2] = label_of(options, far_of(key)) if key >= FORWARD else ~source_of(key)
