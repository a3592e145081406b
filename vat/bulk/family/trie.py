"""Strike out the held lists that are part of a longer one. Sets, bags and sequences of events are all such lists.

The held codes have equally many items, and form a trie. A longer code walks it along each of its subsequences that
begins a held one. An event is matched at its earliest place only, so no node is searched twice. In a code, a negative
word joins two items of one event.

A node is a slot of a hash table: a key, which is its parent's slot and its step, and a bit for each step to a child.
A step is `label << 1 | joins`. A leaf has no steps, and holds STRUCK in their place.
"""

from typing import NamedTuple

import numpy as np

from vatmine.vat.bulk.family.codes import code_at, common_prefix
from vatmine.vat.hashing import hash_slot
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import peek
from vatmine.vat.patterns import Codes

KEY, CHILD_STEPS, SLOT = range(3)
ROOT, NO_NODE, STRUCK = 0, -1, 1
NODE_BYTES = 12 * SLOT  # the table is at most two thirds full


class Walk(NamedTuple):
    """Three arrays for the items of the longer code, and then the stack."""

    labels: I32
    event_ends: I32
    previous: I32  # the item before with the same label, or -1
    nodes: I32
    taken: I32  # the item that led to the node
    bounds: I32  # the first item at which the current event could have been matched
    event_depths: I32  # at which that event began
    is_earliest: I32  # if not, an earlier event holds as much of it, and only a further item of this one is of use


@inline
def _bit(step: int) -> int:
    return 1 << hash_slot(step, 6)


@inline
def _key(node: int, step: int) -> int:
    return (node + 1) << 32 | step


@inline
def _slot_of(slots: I64, key: int) -> int:
    """Its own, or the free one where it would be."""
    size = len(slots) // SLOT
    slot = hash_slot(key, 31) * size >> 31
    while slots[SLOT * slot + KEY] != key and slots[SLOT * slot + KEY] != 0:
        slot = slot + 1 if slot + 1 < size else 0
    return slot


@inline
def child_of(slots: I64, node: int, step: int) -> int:
    if not slots[SLOT * node + CHILD_STEPS] & _bit(step):
        return NO_NODE
    slot = _slot_of(slots, _key(node, step))
    return slot if slots[SLOT * slot + KEY] else NO_NODE


@kernel
def most_nodes(codes: Codes) -> int:
    nodes = len(code_at(codes, 0))
    for i in range(1, len(codes.starts) - 1):
        nodes += len(code_at(codes, i)) - common_prefix(code_at(codes, i), code_at(codes, i - 1))
    return nodes


@kernel
def add_codes(slots: I64, codes: Codes, leaves: I32) -> None:
    for i in range(len(leaves)):
        code, node, joins = code_at(codes, i), ROOT, 0
        for at in range(len(code)):
            if code[at] >= 0:
                step = code[at] << 1 | joins
                slots[SLOT * node + CHILD_STEPS] |= _bit(step)
                key = _key(node, step)
                node = _slot_of(slots, key)
                slots[SLOT * node + KEY] = key
            joins = int(code[at] < 0)
        leaves[i] = node


@inline
def _lay_out(walk: Walk, code: I32, last_seen: I32) -> int:
    """Returns the number of items. `last_seen`, by label, is left all zero."""
    items = first = 0
    for at in range(len(code)):
        if code[at] >= 0:
            walk.labels[items], walk.previous[items] = code[at], last_seen[code[at]] - 1
            items += 1
            last_seen[code[at]] = items
            if at + 1 == len(code) or code[at + 1] >= 0:
                for item in range(first, items):
                    walk.event_ends[item] = items
                first = items
    for item in range(items):
        last_seen[walk.labels[item]] = 0
    return items


@inline
def _fits_earlier(walk: Walk, depth: int, item: int) -> bool:
    """Whether the event that is being matched, with this item added, is also part of an earlier one."""
    other = walk.previous[item]
    while other >= walk.bounds[depth]:
        fits = True
        for step in range(walk.event_depths[depth], depth + 1):
            same = walk.taken[step]
            while same > other:
                same = walk.previous[same]
            fits &= same >= 0 and walk.event_ends[same] == walk.event_ends[other]
        if fits:
            return True
        other = walk.previous[other]
    return False


@inline
def _next_child(slots: I64, walk: Walk, depth: int, first: int, spare: int) -> tuple[int, int]:
    """The first item from here on that leads to a child, and that child or NO_NODE. `spare` items may be skipped."""
    node, event_end = walk.nodes[depth], walk.event_ends[walk.taken[depth]] if depth else 0
    end = depth + spare + 1 if walk.is_earliest[depth] else min(depth + spare + 1, event_end)
    for item in range(first, end):
        joins = item < event_end
        step = walk.labels[item] << 1 | joins
        if slots[SLOT * node + CHILD_STEPS] & _bit(step):
            if joins or walk.previous[item] < event_end or walk.event_ends[item] > item + 1:
                slot = _slot_of(slots, _key(node, step))
                if slots[SLOT * slot + KEY]:
                    return item, slot
    return end, NO_NODE


@inline
def _descend(walk: Walk, depth: int, item: int, child: int) -> None:
    event_end = walk.event_ends[walk.taken[depth]] if depth else 0
    if item < event_end:
        bound, began = walk.bounds[depth], walk.event_depths[depth]
        is_earliest = walk.is_earliest[depth] != 0 or not _fits_earlier(walk, depth, item)
    else:
        bound, began = event_end, depth + 1
        is_earliest = walk.previous[item] < event_end
    walk.nodes[depth + 1], walk.taken[depth + 1] = child, item
    walk.bounds[depth + 1], walk.event_depths[depth + 1], walk.is_earliest[depth + 1] = bound, began, is_earliest


@kernel
def strike(slots: I64, held_items: int, codes: Codes, walk: Walk, last_seen: I32, stop: I64) -> None:
    """Threads may share the trie, as all that they write is STRUCK."""
    walk.nodes[0], walk.taken[0], walk.is_earliest[0] = ROOT, -1, True
    for i in range(len(codes.starts) - 1):
        spare = _lay_out(walk, code_at(codes, i), last_seen) - held_items
        depth = first = 0
        while depth >= 0 and not peek(stop, 0):
            item, child = _next_child(slots, walk, depth, first, spare)
            if child == NO_NODE:
                item, depth = walk.taken[depth], depth - 1
            elif depth + 1 == held_items:
                slots[SLOT * child + CHILD_STEPS] = STRUCK
            else:
                _descend(walk, depth, item, child)
                depth += 1
            first = item + 1


class Trie:
    def __init__(self, nodes: int, labels: int) -> None:
        """With room for so many nodes, as `most_nodes` counts them."""
        self._slots = np.zeros(SLOT * (nodes * 3 // 2 + 2), np.int64)
        self._slots[ROOT + KEY] = NO_NODE
        self._labels, self._items, self._stop = labels, 0, np.zeros(1, np.int64)

    @staticmethod
    def held(codes: Codes) -> Codes:
        """The lists that stand for these patterns in `most_nodes` and `add`."""
        return codes

    def add(self, codes: Codes) -> I32:
        """Returns their leaves."""
        leaves, self._items = np.empty(codes.number, np.int32), int(np.count_nonzero(codes.at(0) >= 0))
        add_codes(self._slots, codes, leaves)
        return leaves

    def strike_parts_of(self, longer: Codes) -> None:
        """From any thread."""
        walk = Walk(*np.empty((len(Walk._fields), int(np.diff(longer.starts).max()) + 1), np.int32))
        strike(self._slots, self._items, longer, walk, np.zeros(self._labels, np.int32), self._stop)

    def stop(self) -> None:
        self._stop[0] = 1

    def is_struck(self, leaves: I32) -> np.ndarray:
        return np.asarray(self._slots[CHILD_STEPS::SLOT][leaves] == STRUCK)
