"""Strike out the held ordered trees that are embedded in a larger one.

A tree's **tour** has a step into each node and a step out of it. The tour of an embedded tree is a subsequence of the
larger one's, so a trie of tours finds the few that may be, each node at its earliest place. Those are then matched.
"""

from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.family import trie
from vatmine.vat.bulk.family.codes import code_at
from vatmine.vat.bulk.family.trie import CHILD_STEPS, ROOT, SLOT, STRUCK, Trie
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import copy, peek
from vatmine.vat.patterns import Codes
from vatmine.vat.tree.layout import NODE, depth_at, fill_ends, label_at


class Walk(NamedTuple):
    tour: I32  # of the larger tree
    previous: I32  # the place before with the same step, or -1
    ends: I32  # of its subtrees
    nodes: I32  # the path in the trie
    taken: I32  # the place that led to each
    returns: I32  # for `_is_embedded`
    earliest: I32


@inline
def _write_tour(code: I32, tour: I32, path: I32) -> None:
    """A step is `label << 1 | leaves`. A tour is as long as the code."""
    at = height = 0
    for node in range(len(code) // NODE + 1):
        while height > (depth_at(code, node) if node * NODE < len(code) else 0):
            height -= 1
            tour[at], at = path[height] | 1, at + 1
        if node * NODE < len(code):
            tour[at] = path[height] = label_at(code, node) << 1
            at, height = at + 1, height + 1


@kernel
def write_tours(codes: Codes, tours: Codes, path: I32) -> None:
    for i in range(len(codes.starts) - 1):
        _write_tour(code_at(codes, i), code_at(tours, i), path)


@inline
def _is_embedded(walk: Walk, steps: int, size: int, code: I32) -> bool:
    """Whether the tree whose tour is the steps taken is embedded in the code, which has `size` nodes.

    From the leaves up, a row of `earliest` says for each place where a subtree ends, if it starts there or later. The
    rows are a stack, of the subtrees whose parent is still to come.
    """
    rows = height = 0
    for step in range(1, steps + 1):
        word = walk.tour[walk.taken[step]]
        if not word & 1:
            walk.returns[height], height = rows, height + 1
            continue
        height -= 1
        first, own, best = walk.returns[height], walk.earliest[rows * (size + 1) :], size + 1
        own[size] = best
        for node in range(size - 1, -1, -1):
            if label_at(code, node) == word >> 1:
                free, child = node + 1, first
                while child < rows and free <= walk.ends[node]:
                    free, child = walk.earliest[child * (size + 1) + free], child + 1
                best = min(best, walk.ends[node]) if free <= walk.ends[node] else best
            own[node] = best
        if best > size:
            return False
        copy(walk.earliest, first * (size + 1), own, 0, size + 1)
        rows = first + 1
    return True


@inline
def _lay_out(walk: Walk, code: I32, last_seen: I32) -> None:
    """`last_seen`, by step, is left all zero."""
    _write_tour(code, walk.tour, walk.returns)
    fill_ends(code, walk.ends)
    for at in range(len(code)):
        walk.previous[at], last_seen[walk.tour[at]] = last_seen[walk.tour[at]] - 1, at + 1
    for at in range(len(code)):
        last_seen[walk.tour[at]] = 0


@kernel
def strike_embedded(slots: I64, steps: int, codes: Codes, walk: Walk, last_seen: I32, stop: I64) -> None:
    """The held tours have so many steps."""
    walk.nodes[0], walk.taken[0] = ROOT, -1
    for i in range(len(codes.starts) - 1):
        code, depth, at = code_at(codes, i), 0, 0
        _lay_out(walk, code, last_seen)
        while depth >= 0 and not peek(stop, 0):
            if at > depth + len(code) - steps:
                at, depth = walk.taken[depth], depth - 1
            elif walk.previous[at] <= walk.taken[depth]:
                child = trie.child_of(slots, walk.nodes[depth], walk.tour[at] << 1)
                walk.nodes[depth + 1], walk.taken[depth + 1] = child, at
                if child != trie.NO_NODE and depth + 1 < steps:
                    depth += 1
                elif child != trie.NO_NODE and not slots[SLOT * child + CHILD_STEPS]:
                    if _is_embedded(walk, steps, len(code) // NODE, code):
                        slots[SLOT * child + CHILD_STEPS] = STRUCK
            at += 1


def _longest(codes: Codes) -> int:
    return int(np.diff(codes.starts).max())


class TreeTrie(Trie):
    @staticmethod
    def held(codes: Codes) -> Codes:
        tours = Codes(codes.starts, np.empty_like(codes.words))
        write_tours(codes, tours, np.empty(_longest(codes), np.int32))
        return tours

    def strike_parts_of(self, longer: Codes) -> None:
        words = _longest(longer) + 1
        earliest = np.empty((self._items // NODE + 1) * (words // NODE + 1), np.int32)
        walk = Walk(*np.empty((len(Walk._fields) - 1, words), np.int32), earliest)  # type: ignore[call-arg]
        strike_embedded(self._slots, self._items, longer, walk, np.zeros(2 * self._labels, np.int32), self._stop)
