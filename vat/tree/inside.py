"""Nodes that can be inserted inside an edge of an embedded pattern's rightmost path, whatever grows from it.

A later child of the edge's upper end falls below such a node or beside it. For one larger pattern to serve in all
records, the child's label must tell which. So an insertion keeps, for each member, the **sides** that it has been on.
Until something could be beside it, it needs none of its own: its test keeps all the members that have come later.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import copy
from vatmine.vat.tree import layout, tally
from vatmine.vat.tree.insertions import Outline, gather_children, place_left, place_right
from vatmine.vat.tree.layout import ROW, depth_at, key_for, past_below
from vatmine.vat.tree.members import member_with
from vatmine.vat.tree.tally import find, is_full, is_wanted, score, take_low

BELOW, BESIDE = 1, 2


class Edge(NamedTuple):
    frame: int  # the pattern's
    table: I32  # finds its members
    node: int  # the upper end
    upper: int  # the images of the ends
    lower: int


@inline
def _mark_sides(s: Search, o: Outline, edge: Edge, sides: int, middle: int) -> bool:
    """The later rows are below up to `middle`, and then beside. False if a member has now been on both sides."""
    depth = depth_at(o.code, edge.node) + 1
    for row in range(past_below(s, edge.lower), past_below(s, edge.upper), ROW):
        member = member_with(s, edge.frame, edge.table, key_for(depth, layout.label(s, row)))
        if member != NONE:
            s.arena[sides + member] |= BELOW if row < middle else BESIDE
            if s.arena[sides + member] == BELOW | BESIDE:
                return False
    return True


@inline
def _keeps_sides(s: Search, o: Outline, edge: Edge, insertion: int, row: int) -> bool:
    if not tally.sides(s, insertion):
        if past_below(s, row) == past_below(s, edge.upper):
            return True
        width = frames.width(s, edge.frame)
        tally.set_sides(s, insertion, take_low(s, o.tally, width))
        if is_full(s, o.tally):
            return False
        copy(s.arena, tally.sides(s, insertion), s.arena, tally.all_later(s, tally.test_of(s, insertion)), width)
    return _mark_sides(s, o, edge, tally.sides(s, insertion), past_below(s, row))


@inline
def _note_row(s: Search, o: Outline, edge: Edge, test: int, last: int, row: int) -> bool:
    """Note it above each run of children that ends with the last. Returns whether one relies on the test's sides."""
    relies = False
    for first in range(last, -1, -1):
        if o.rights[first] <= row or is_full(s, o.tally):
            break
        if o.lefts[first] <= row:
            at = find(s, o.tally, test, layout.label(s, row), 2 * o.children[first], last + 1 - first)
            if at != NONE and _keeps_sides(s, o, edge, at, row):
                score(s, at)
                relies |= not tally.sides(s, at)
    return relies


@kernel
def note_inside(s: Search, o: Outline, edge: Edge, test: int) -> None:
    if not tally.all_later(s, test):
        tally.set_all_later(s, test, take_low(s, o.tally, frames.width(s, edge.frame)))
    last, row, relies = gather_children(o, edge.node) - 1, edge.upper + ROW, False
    place_left(s, o, last, edge.upper, edge.lower)
    place_right(s, o, last, edge.lower)
    while row < edge.lower:
        is_above = past_below(s, row) > edge.lower
        if is_above and is_wanted(s, o.tally, test, layout.label(s, row)):
            relies |= _note_row(s, o, edge, test, last, row)
        row = row + ROW if is_above else past_below(s, row)
    if relies:
        _mark_sides(s, o, edge, tally.all_later(s, test), past_below(s, edge.upper))
