"""The nodes of one record that can be inserted into an ordered pattern, without listing its embeddings.

An **image** of a pattern's node is a record's node that it maps to in some embedding. Below an image, the children
are placed as far left as they go, and as far right. A node fits a gap if it lies between the leftmost places of those
before the gap and the rightmost of those after it. An embedded image inside another offers nothing more.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import INDUCED, ROW, after, first_below, label_at, past_below, row_words
from vatmine.vat.tree.siblings import first_from
from vatmine.vat.tree.tally import Tally, is_full, is_wanted, note

OUTLINE = 4  # words for each node of the pattern, and for one more


class Outline(NamedTuple):
    code: I32
    ends: I32  # for each node, the end of its subtree
    lists: I32  # the matcher's, for the record in hand
    children: I32  # those of the node in hand; then for each gap between them:
    lefts: I32  # the end of the children before it, at their leftmost
    rights: I32  # the start of the children after it, at their rightmost
    tally: Tally


@inline
def outline_of(code: I32, words: I32, tally: Tally) -> Outline:
    """Its `lists` are to be replaced for each record."""
    size = len(code) // layout.NODE
    ends, step = words[:size], size + 1
    layout.fill_ends(code, ends)
    return Outline(code, ends, ends, words[step:], words[2 * step :], words[3 * step :], tally)


@inline
def with_lists(o: Outline, lists: I32) -> Outline:
    return Outline(o.code, o.ends, lists, o.children, o.lefts, o.rights, o.tally)


@inline
def gather_children(o: Outline, node: int) -> int:
    """Returns their number."""
    number, child = 0, node + 1
    while child < o.ends[node]:
        o.children[number] = child
        number, child = number + 1, o.ends[child]
    return number


@inline
def place_from(s: Search, o: Outline, node: int, start: int, limit: int) -> int:
    """Where the node's subtree ends at its leftmost place between these rows; NONE if it has none."""
    nodes = o.lists[node]
    at = first_from(s, nodes, start)
    end = NONE if at > nodes + s.arena[nodes] else after(s, s.arena[at])
    return end if end <= limit else NONE


@inline
def place_left(s: Search, o: Outline, number: int, image: int, limit: int) -> bool:
    """Fill `lefts` for so many children. False if they do not fit."""
    o.lefts[0] = first_below(s, image)
    for i in range(number):
        o.lefts[i + 1] = place_from(s, o, o.children[i], o.lefts[i], limit)
        if o.lefts[i + 1] == NONE:
            return False
    return True


@inline
def place_right(s: Search, o: Outline, number: int, limit: int) -> None:
    """Fill `rights` for so many children, which fit."""
    o.rights[number] = limit
    for i in range(number - 1, -1, -1):
        at = first_from(s, o.lists[o.children[i]], o.rights[i + 1]) - 1
        o.rights[i] = s.arena[at - (after(s, s.arena[at]) > o.rights[i + 1])]


@inline
def holds(s: Search, o: Outline, node: int, row: int) -> bool:
    """Whether the node's subtree occurs with its root at this row."""
    return layout.label(s, row) == label_at(o.code, node) and place_from(s, o, node, row, after(s, row)) != NONE


@inline
def push(s: Search, o: Outline, word: int) -> None:
    if top(s) < o.tally.floor[0]:
        s.arena[top(s)] = word
        set_top(s, top(s) + 1)
    else:
        o.tally.floor[0] = NONE


@inline
def _note_row(s: Search, o: Outline, test: int, row: int, gap: int, first: int, number: int) -> None:
    """Note the row as a leaf before child `first` and, if embedded, above each run of children from that one on."""
    end, free, last = after(s, row), row + ROW, first
    while free != NONE:
        if end <= o.rights[last]:
            note(s, o.tally, test, layout.label(s, row), gap, last - first)
        free = place_from(s, o, o.children[last], free, end) if last < number and free < end else NONE
        last += 1


@inline
def _push_images(s: Search, o: Outline, i: int) -> None:
    row, child = o.lefts[i], o.children[i]
    while row <= o.rights[i]:
        if layout.label(s, row) == label_at(o.code, child) and after(s, row) <= o.rights[i + 1]:
            push(s, o, child)
            push(s, o, row)
            row = after(s, row)
        else:
            row += ROW


@inline
def _note_gaps(s: Search, o: Outline, test: int, node: int, image: int, last_image: int) -> None:
    """Note what fits among the node's children, and push what may be their images."""
    children = gather_children(o, node)
    number = children - (last_image != NONE)
    limit = past_below(s, image) if last_image == NONE else last_image
    if not place_left(s, o, number, image, limit):
        return
    place_right(s, o, number, limit)
    is_forward = last_image == NONE and o.ends[node] == len(o.ends)  # the last gap is then counted by the search
    for i in range(number + 1 - is_forward):
        gap = 2 * o.children[i] if i < children else 2 * node + 1
        for row in range(o.lefts[i], o.rights[i], ROW):
            if is_wanted(s, o.tally, test, layout.label(s, row)):
                _note_row(s, o, test, row, gap, i, number)
        if i < number:
            _push_images(s, o, i)


@kernel
def note_below(s: Search, o: Outline, test: int, node: int, image: int, last_image: int) -> None:
    """Note all that can be inserted below the node at this image; given one for its last child, only left of that."""
    bottom = top(s)
    while True:
        _note_gaps(s, o, test, node, image, last_image)
        if top(s) == bottom or is_full(s, o.tally) or frames.stopping(s):
            break
        set_top(s, top(s) - 2)
        node, image, last_image = s.arena[top(s)], s.arena[top(s) + 1], NONE
    set_top(s, bottom)


@kernel
def note_insertions(s: Search, o: Outline, test: int, record: int) -> None:
    """Note all that the record allows, but for the leaves that the search itself would add."""
    covered = record
    for row in range(record, record + row_words(s, record), ROW):
        name = layout.label(s, row)
        if is_wanted(s, o.tally, test, name) and place_from(s, o, 0, first_below(s, row), past_below(s, row)) != NONE:
            note(s, o.tally, test, name, 0, 1)
        if name == label_at(o.code, 0) and (row >= covered or s.options[INDUCED]):
            note_below(s, o, test, 0, row, NONE)
            covered = past_below(s, row)
