"""FP-growth (Han, Pei and Yin 2000): a class as a prefix tree of its rows, with a list of nodes for each member.

A member's conditional pattern base is the paths above its nodes. That is a page, from which the child's tree is built.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, set_top, take, take_members, top
from vatmine.vat.hashing import hash_slot
from vatmine.vat.itemset import layout
from vatmine.vat.itemset.layout import TREE, judging, notes, zeros
from vatmine.vat.itemset.rows import add_row, list_counted, occurrences
from vatmine.vat.jit import inline, kernel
from vatmine.vat.jit.ops import bit_length, clear

NODE = 4
_item, _set_item = frames.field(0)
_up, _set_up = frames.field(1)
_through, _set_through = frames.field(2)  # the records that pass through the node
_ending, _set_ending = frames.field(3)  # and those that end there
ROOT = 0


@inline
def _insert_rows(s: Search, frame: int) -> int:
    """Returns the first node; the last ends at the top. A child is found in a cache that is checked, not cleared."""
    arena, entry, end = s.arena, frames.body(s, frame), frames.body_end(s, frame)
    bits = min(bit_length(end - entry) + 1, 18)
    seen = take(s, 1 << bits)
    if seen == NONE or not room(s, NODE * (end - entry)):
        return NONE
    first = free = top(s)
    while entry < end:
        node, weight = ROOT, frames.weight(s, entry)
        for i in range(entry + frames.ENTRY, frames.next_entry(s, entry)):
            slot = seen + hash_slot(node << 32 | arena[i], bits)
            child = first + NODE * arena[slot]
            if not (first <= child < free and _up(s, child) == node and _item(s, child) == arena[i]):
                arena[slot] = (free - first) // NODE
                child, free = free, free + NODE
                _set_item(s, child, arena[i])
                _set_up(s, child, node)
                _set_through(s, child, 0)
                _set_ending(s, child, 0)
            _set_through(s, child, _through(s, child) + weight)
            node = child
        if node != ROOT:
            _set_ending(s, node, _ending(s, node) + weight)
        entry = frames.next_entry(s, entry)
    set_top(s, free)
    return first


@inline
def _link(s: Search, first: int, end: int, at: int, writing: bool) -> None:
    """List each node under its item or, where later items matter too, each path's end under every item of the path."""
    arena, whole = s.arena, judging(s)
    for node in range(first, end, NODE):
        above = node if not whole or _ending(s, node) else ROOT
        while above != ROOT:
            if writing:
                arena[arena[at + _item(s, above)]] = node
            arena[at + _item(s, above)] += 1
            above = _up(s, above) if whole else ROOT


@kernel
def tree_from_page(s: Search, frame: int) -> bool:
    first, width = _insert_rows(s, frame), frames.width(s, frame)
    end = top(s)
    at = take(s, width + 1)
    if first == NONE or at == NONE:
        return False
    clear(s.arena, at, width + 1)
    _link(s, first, end, at + 1, False)
    s.arena[at] = place = top(s)
    for member in range(at + 1, at + 1 + width):
        s.arena[member], place = place, place + s.arena[member]
    if take(s, place - top(s)) == NONE:
        return False
    _link(s, first, end, at + 1, True)
    layout.set_encoding(s, frame, TREE)
    layout.set_lists_at(s, frame, at)
    return True


@inline
def _weight(s: Search, node: int) -> int:
    return _ending(s, node) if judging(s) else _through(s, node)


@kernel
def count_paths(s: Search, frame: int, member: int, child: int) -> bool:
    nodes, counts, touched, found = occurrences(s, frame, member), zeros(s), notes(s), 0
    if not take_members(s, child, frames.width(s, frame)):
        return False
    for k in range(len(nodes)):
        node, weight = nodes[k], _weight(s, nodes[k])
        while node != ROOT:
            item = touched[found] = _item(s, node)
            found += counts[item] == 0
            counts[item] += weight
            node = _up(s, node)
    list_counted(s, frame, member, child, found, True)
    return True


@kernel
def rows_from_paths(s: Search, frame: int, member: int, child: int) -> bool:
    """The child's members are marked."""
    nodes, marks, items = occurrences(s, frame, member), zeros(s), notes(s)
    frames.set_body(s, child, top(s))
    for k in range(len(nodes)):
        node, length = nodes[k], 0
        while node != ROOT:
            mark = marks[_item(s, node)]
            items[length] = mark - 1
            length += mark != 0
            node = _up(s, node)
        if not add_row(s, length, _weight(s, nodes[k])):
            return False
    frames.set_body_end(s, child, top(s))
    return True
