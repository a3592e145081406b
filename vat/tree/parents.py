"""The sub-patterns of trees with one node less, and digests by which most of them need not be formed.

A digest is a sum over the nodes, over the pairs of a node and an ancestor and, if ordered, over the pairs in preorder.
It needs no canonical form, and a node's part in it can be taken out in constant time.
"""

from typing import NamedTuple

from vatmine.vat.bulk.family.codes import code_at
from vatmine.vat.bulk.family.waiting import Waiting, is_awaited
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import as_i32, copy
from vatmine.vat.patterns import Codes
from vatmine.vat.tree.canonical import sort_siblings
from vatmine.vat.tree.layout import NODE, depth_at, fill_ends, label_at

WORK_WORDS = 5  # for each node, and one more
AS_ITSELF, AS_ANCESTOR, AS_EARLIER = 1, 2, 3


class Digested(NamedTuple):
    whole: int
    parts: I64  # for each node, the terms that it is in
    ends: I32
    spare: I32


@inline
def _weight(code: I32, node: int, role: int) -> int:
    return mix(mix(role, label_at(code, node) << 2), 0)


@inline
def _digested(code: I32, unordered: bool, work: I64) -> Digested:
    size = len(code) // NODE
    step = size + 1
    parts, later, above, ends = work, work[step:], work[2 * step :], as_i32(work[3 * step :])
    fill_ends(code, ends)
    later[size] = above[0] = whole = earlier = 0
    for node in range(size - 1, -1, -1):
        later[node] = later[node + 1] + _weight(code, node, AS_ITSELF)
    for node in range(size):
        depth, as_ancestor = depth_at(code, node), _weight(code, node, AS_ANCESTOR)
        as_earlier = 0 if unordered else _weight(code, node, AS_EARLIER)
        own = (later[node] - later[node + 1]) * (1 + above[depth] + earlier)
        parts[node] = own + as_ancestor * (later[node + 1] - later[ends[node]]) + as_earlier * later[node + 1]
        above[depth + 1] = above[depth] + as_ancestor
        whole, earlier = whole + own, earlier + as_earlier
    return Digested(whole, parts, ends, as_i32(work[4 * step :]))


@kernel
def digest_trees(codes: Codes, unordered: bool, work: I64, digests: I64) -> None:
    for i in range(len(digests)):
        digests[i] = _digested(code_at(codes, i), unordered, work).whole


@inline
def _can_go(ends: I32, size: int, node: int, induced: bool) -> bool:
    if node == 0:
        return bool(size > 1 and ends[1] == size)
    return bool(not induced or ends[node] == node + 1)


@inline
def _repeats(code: I32, ends: I32, node: int, induced: bool) -> bool:
    """Whether losing the node before leaves the same: a namesake, as its only child or as a leaf beside a leaf."""
    if node == 0 or label_at(code, node) != label_at(code, node - 1):
        return False
    if depth_at(code, node) == depth_at(code, node - 1):
        return bool(ends[node] == node + 1)
    return bool(not induced and ends[node] == ends[node - 1])


@kernel
def shrink(codes: Codes, induced: bool, unordered: bool, waiting: Waiting, out: Codes, owners: I64, work: I64) -> int:
    """Each code without each node that can go, whose children take its place. Returns how many were written.

    Unless `waiting` is empty, only those that it awaits, and not those that evidently repeat.
    """
    number = 0
    for i in range(len(codes.starts) - 1):
        code = code_at(codes, i)
        size, tree = len(code) // NODE, _digested(code, unordered, work)
        for node in range(size - 1, -1, -1):
            if not _can_go(tree.ends, size, node, induced):
                continue
            if len(waiting.numbers):
                if _repeats(code, tree.ends, node, induced) or not is_awaited(
                    waiting, i, tree.whole - tree.parts[node]
                ):
                    continue
            out.starts[number + 1], owners[number] = out.starts[number] + len(code) - NODE, i
            smaller = code_at(out, number)
            copy(smaller, 0, code, 0, node * NODE)
            copy(smaller, node * NODE, code, (node + 1) * NODE, len(smaller) - node * NODE)
            for below in range(node, tree.ends[node] - 1):
                smaller[below * NODE] += 1
            if unordered:
                sort_siblings(smaller, tree.spare)
            number += 1
            if waiting.wants_one:
                break
    return number
