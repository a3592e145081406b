"""FP-growth (Han, Pei and Yin 2000): a class as a prefix tree of its rows, with a list of nodes for each member.

A member's conditional pattern base is the paths above its nodes. That is a page, from which the child's tree is built.
"""

from vatmine.vat.frames import (
    BODY,
    END,
    ENTRY,
    NONE,
    SPAN,
    WEIGHT,
    WIDTH,
    Search,
    room,
    set_top,
    take,
    take_members,
    top,
)
from vatmine.vat.hashing import GOLDEN
from vatmine.vat.itemset.layout import ENCODING, SIDE, TREE, judging, notes, zeros
from vatmine.vat.itemset.rows import add_row, list_counted, occurrences
from vatmine.vat.jit import inline, kernel
from vatmine.vat.jit.ops import bit_length, clear, shift_right

ITEM, UP, THROUGH, ENDING = range(4)  # a node; the last two count the records that pass through it, and that end there
NODE = 4
ROOT = 0


@inline
def _insert_rows(s: Search, frame: int) -> int:
    """Returns the first node; the last ends at the top. A child is found in a cache that is checked, not cleared."""
    arena, entry, end = s.arena, s.arena[frame + BODY], s.arena[frame + END]
    bits = min(bit_length(end - entry) + 1, 18)
    seen = take(s, 1 << bits)
    if seen == NONE or not room(s, NODE * (end - entry)):
        return NONE
    first = free = top(s)
    while entry < end:
        node, weight = ROOT, arena[entry + WEIGHT]
        for i in range(entry + ENTRY, entry + arena[entry + SPAN]):
            slot = seen + shift_right((node << 32 | arena[i]) * GOLDEN, 64 - bits)
            child = first + NODE * arena[slot]
            if not (first <= child < free and arena[child + UP] == node and arena[child + ITEM] == arena[i]):
                child, free, arena[slot] = free, free + NODE, (free - first) // NODE
                arena[child + ITEM], arena[child + UP], arena[child + THROUGH], arena[child + ENDING] = (
                    arena[i],
                    node,
                    0,
                    0,
                )
            arena[child + THROUGH] += weight
            node = child
        if node != ROOT:
            arena[node + ENDING] += weight
        entry += arena[entry + SPAN]
    set_top(s, free)
    return first


@inline
def _link(s: Search, first: int, end: int, at: int, writing: bool) -> None:
    """List each node under its item or, where later items matter too, each path's end under every item of the path."""
    arena, whole = s.arena, judging(s)
    for node in range(first, end, NODE):
        above = node if not whole or arena[node + ENDING] else ROOT
        while above != ROOT:
            if writing:
                arena[arena[at + arena[above + ITEM]]] = node
            arena[at + arena[above + ITEM]] += 1
            above = arena[above + UP] if whole else ROOT


@kernel
def tree_from_page(s: Search, frame: int) -> bool:
    first, width = _insert_rows(s, frame), s.arena[frame + WIDTH]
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
    s.arena[frame + ENCODING], s.arena[frame + SIDE] = TREE, at
    return True


@inline
def _weight(s: Search, node: int) -> int:
    return int(s.arena[node + (ENDING if judging(s) else THROUGH)])


@kernel
def count_paths(s: Search, frame: int, member: int, child: int) -> bool:
    nodes, counts, touched, found = occurrences(s, frame, member), zeros(s), notes(s), 0
    if not take_members(s, child, s.arena[frame + WIDTH]):
        return False
    for k in range(len(nodes)):
        node, weight = nodes[k], _weight(s, nodes[k])
        while node != ROOT:
            item = touched[found] = s.arena[node + ITEM]
            found += counts[item] == 0
            counts[item] += weight
            node = s.arena[node + UP]
    list_counted(s, frame, member, child, found, True)
    return True


@kernel
def rows_from_paths(s: Search, frame: int, member: int, child: int) -> bool:
    """The child's members are marked."""
    nodes, marks, items = occurrences(s, frame, member), zeros(s), notes(s)
    s.arena[child + BODY] = top(s)
    for k in range(len(nodes)):
        node, length = nodes[k], 0
        while node != ROOT:
            mark = marks[s.arena[node + ITEM]]
            items[length] = mark - 1
            length += mark != 0
            node = s.arena[node + UP]
        if not add_row(s, length, _weight(s, nodes[k])):
            return False
    s.arena[child + END] = top(s)
    return True
