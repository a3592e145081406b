"""Apriori (Agrawal and Srikant 1994) on itemsets: join a level's sets, and count candidates in a prefix tree.

Sets of one size are rows of ascending items, in lexical order.
"""

from typing import NamedTuple

import numpy as np

from vatmine.vat.frames import ENTRY, SPAN, WEIGHT
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import copy


@kernel
def join_sets(sets: I32, size: int, class_ends: I64, cursor: I64, joined: I32) -> int:
    """Join each set with the later ones of its class, from the pair in `cursor` until `joined` is full."""
    first, second, at = cursor[0], cursor[1], 0
    while first < len(class_ends) and at + size < len(joined):
        if second < class_ends[first]:
            copy(joined, at, sets, first * size, size)
            joined[at + size] = sets[second * size + size - 1]
            second, at = second + 1, at + size + 1
        else:
            first, second = first + 1, first + 2
    cursor[0], cursor[1] = first, second
    return at


class PrefixTree(NamedTuple):
    """Nodes level by level, leaves last. Node n's children are those from `children[n]` to `children[n + 1]`."""

    items: I32
    children: I32
    leaves: int  # the first of them


def prefix_tree(sets: np.ndarray) -> PrefixTree:
    """Node 0 is the root."""
    fresh = np.zeros(len(sets), bool)
    fresh[0] = True
    items, children, nodes = [np.zeros(1, np.int32)], [], 1
    for column in sets.T:
        above = np.flatnonzero(fresh)
        fresh[1:] |= column[1:] != column[:-1]
        children.append(nodes + np.cumsum(fresh)[above] - 1)
        items.append(column[fresh])
        nodes += len(items[-1])
    return PrefixTree(np.concatenate(items), np.concatenate([*children, [nodes]]).astype(np.int32), nodes - len(sets))


@inline
def _find(items: I32, low: int, high: int, item: int) -> int:
    """The last node in the range whose item is at most this one, or else the first."""
    if items[high - 1] - items[low] == high - 1 - low:
        return max(low, min(high - 1, low + item - items[low]))
    while high - low > 1:
        middle = low + high >> 1
        low, high = (middle, high) if items[middle] <= item else (low, middle)
    return low


@kernel
def _descend(tree: PrefixTree, node: int, row: I32, start: int, weight: int, places: I32, counts: I32) -> None:
    """Count the row under a node, going through its children or the row's remaining items, whichever are fewer."""
    low, high = tree.children[node], tree.children[node + 1]
    few = high - low <= 4 * (len(row) - start)
    if few and low >= tree.leaves:
        for child in range(low, high):
            counts[child - tree.leaves] += weight * (places[tree.items[child]] > 0)
        return
    for i in range(low if few else start, high if few else len(row)):
        child = i if few else _find(tree.items, low, high, row[i])
        following = places[tree.items[child]]
        if following and (few or following == i + 1):
            if child >= tree.leaves:
                counts[child - tree.leaves] += weight
            elif following < len(row):
                _descend(tree, child, row, following, weight, places, counts)


@kernel
def count_in_tree(tree: PrefixTree, size: int, page: I32, share: int, shares: int, places: I32, counts: I32) -> None:
    """Count one of every `shares` rows. `places` has a zero for each item."""
    entry, turn = 0, share
    while entry < len(page):
        row = page[entry + ENTRY : entry + page[entry + SPAN]]
        turn = turn - 1 if turn else shares - 1
        if len(row) >= size and not turn:
            for i in range(len(row)):
                places[row[i]] = i + 1
            _descend(tree, 0, row, 0, page[entry + WEIGHT], places, counts)
            for i in range(len(row)):
                places[row[i]] = 0
        entry += page[entry + SPAN]
