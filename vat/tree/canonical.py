"""The canonical form of an unordered tree: its least code.

Siblings' subtrees then ascend, where deeper comes before shallower, a lower label before a higher one, and a subtree
before its own prefixes. A prefix of a least code is a least code, so rightmost extension reaches every tree once
(Asai, Arimura, Uno and Nakano 2003; Nijssen and Kok 2003).
"""

from vatmine.vat import frames
from vatmine.vat.bulk.family.codes import common_prefix
from vatmine.vat.frames import Search, key_of
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import depth_at, depth_in, key_for, label_at, label_in, last_within, subtree_end

ANY_NODE = -(1 << 62)


@inline
def _precedes(a: I32, b: I32) -> bool:
    words = common_prefix(a, b)
    return len(a) > len(b) if words == min(len(a), len(b)) else bool(a[words] < b[words])


@kernel
def sort_siblings(code: I32, spare: I32) -> None:
    """From the end back, sink each subtree among the sorted siblings after it. `spare` is as long as `code`.

    Its far end is a stack of where each run of siblings starts whose parent is still to come.
    """
    size, runs = len(code) // layout.NODE, len(code)
    for start in range(size - 1, 0, -1):
        while runs < len(code) and depth_at(code, spare[runs]) > depth_at(code, start):
            runs += 1
        node, middle = start, spare[runs] if runs < len(code) else size
        runs -= middle == size or depth_at(code, middle) < depth_at(code, start)
        spare[runs] = start
        while middle * layout.NODE < len(code) and depth_at(code, middle) == depth_at(code, node):
            end = subtree_end(code, middle)
            left, right = (
                code[node * layout.NODE : middle * layout.NODE],
                code[middle * layout.NODE : end * layout.NODE],
            )
            if not _precedes(right, left):
                break
            copy(spare, 0, left, 0, len(left))
            copy(code, node * layout.NODE, right, 0, len(right))
            copy(code, node * layout.NODE + len(right), spare, 0, len(left))
            node, middle = node + end - middle, end


@inline
def _least_next(code: I32) -> int:
    """The bound on the next node, as a key with its depth negated.

    A subtree on the rightmost path that so far repeats its left sibling must not go on with less than the sibling does.
    """
    size, bound = len(code) // layout.NODE, ANY_NODE
    node = size - 1
    while node > 0:
        depth = depth_at(code, node)
        left, subtree = last_within(code, node, depth), code[node * layout.NODE :]
        if common_prefix(code[left * layout.NODE :], subtree) == len(subtree):
            following = left + size - node
            bound = max(bound, key_for(-depth_at(code, following), label_at(code, following)))
        node = last_within(code, node, depth - 1)
    return bound


@inline
def _is_canonical(code: I32, bound: int, depth: int, label: int) -> bool:
    left = last_within(code, len(code) // layout.NODE, depth)
    return key_for(-depth, label) >= bound and (depth_at(code, left) < depth or label_at(code, left) <= label)


@kernel
def keep_canonical(s: Search, child: int) -> None:
    """No later sibling makes a member canonical at its own depth. An embedded one may yet go below such a sibling."""
    code, active, deepest = frames.code(s, child), 0, 0
    bound = _least_next(code)
    for member in range(frames.width(s, child)):
        key = key_of(s, child, member)
        if _is_canonical(code, bound, depth_in(key), label_in(key)):
            frames.swap_members(s, child, active, member)
            active, deepest = active + 1, max(deepest, depth_in(key))
    width = active
    for member in range(active, frames.width(s, child)):
        if not s.options[layout.INDUCED] and depth_in(key_of(s, child, member)) <= deepest:
            frames.swap_members(s, child, width, member)
            width += 1
    frames.keep_members(s, child, active, width)
