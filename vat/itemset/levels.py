"""Apriori (Agrawal and Srikant 1994) on itemsets: join a level's sets, and count candidates in a prefix tree.

Sets of one size are rows of items in one fixed order, and those with a common prefix are adjacent and in order.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from vatmine.vat.frames import ENTRY, SPAN, WEIGHT
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import clear, copy, popcount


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


class Stripe(NamedTuple):
    """Some consecutive records, which go down the tree together."""

    width: int  # words, with a bit for each record
    holders: I64  # those words for each item; all zero between stripes
    path: I64  # and for each node from the root down: the records that have reached it


@kernel
def _descend(tree: PrefixTree, node: int, stripe: Stripe, depth: int, counts: I32) -> None:
    width = stripe.width
    here, below = stripe.path[depth * width : (depth + 1) * width], stripe.path[(depth + 1) * width :]
    for child in range(tree.children[node], tree.children[node + 1]):
        holders, records = stripe.holders[tree.items[child] * width :], 0
        if child >= tree.leaves:
            for i in range(width):
                records += popcount(here[i] & holders[i])
            counts[child - tree.leaves] += records
        else:
            for i in range(width):
                below[i] = here[i] & holders[i]
                records |= below[i]
            if records:
                _descend(tree, child, stripe, depth + 1, counts)


@inline
def _finish(tree: PrefixTree, stripe: Stripe, counts: I32) -> None:
    _descend(tree, 0, stripe, 0, counts)
    clear(stripe.holders, 0, len(stripe.holders))


@kernel
def count_in_tree(tree: PrefixTree, size: int, page: I32, stripe: Stripe, counts: I32) -> None:
    """The first words of `path` have all bits set."""
    entry = record = 0
    while entry < len(page):
        row = page[entry + ENTRY : entry + page[entry + SPAN]]
        for _ in range(page[entry + WEIGHT] * (len(row) >= size)):
            holders, bit = stripe.holders[record >> 6 :], 1 << (record & 63)
            for i in range(len(row)):
                holders[row[i] * stripe.width] |= bit
            record += 1
            if record == 64 * stripe.width:
                _finish(tree, stripe, counts)
                record = 0
        entry += page[entry + SPAN]
    if record:
        _finish(tree, stripe, counts)


def counter_of(sets: np.ndarray, items: int, width: int) -> Callable[[np.ndarray], I32]:
    """What counts these sets in a page of rows, `width` words of records at a time."""
    tree, size = prefix_tree(sets), sets.shape[1]

    def count(page: np.ndarray) -> I32:
        stripe = Stripe(width, np.zeros(width * items, np.int64), np.full(width * (size + 1), -1))
        counts = np.zeros(len(sets), np.int32)
        count_in_tree(tree, size, page.astype(np.int32), stripe, counts)
        return counts

    return count
