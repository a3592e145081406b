"""Search one record for a pattern, without listing embeddings.

From the leaves up, each node of the pattern gets a list `[length, nodes...]` of the record's nodes at which its
subtree occurs, in order. An embedded subtree lists only the deepest: those do wherever a node above them would.
While a matcher is open, `scratch` holds each label's last node in the record.
"""

from typing import NamedTuple

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, set_top, take, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import depth_at, label_at, last_within, past_below, row_words, subtree_end
from vatmine.vat.tree.siblings import CHOICE, fit_in_any_order, fit_in_order, share_equal_lists


class TreeMatcher(NamedTuple):
    code: I32
    record: int
    namesakes: I32  # for each row, the one before it with the same label, or 0
    lists: I32  # for each node of the pattern
    children: I32  # the lists of the children of the node in hand
    choices: I32


@inline
def matcher_words(s: Search, code: I32, record: int) -> int:
    return row_words(s, record) // layout.ROW + (2 + CHOICE) * (len(code) // layout.NODE)


@inline
def open_matcher(s: Search, code: I32, record: int) -> TreeMatcher:
    """There must be room for `matcher_words`."""
    size, at = len(code) // layout.NODE, take(s, matcher_words(s, code, record))
    namesakes = s.arena[at + (2 + CHOICE) * size :]
    for row in range(row_words(s, record) // layout.ROW):
        label = layout.label(s, record + row * layout.ROW)
        namesakes[row], s.scratch[label] = s.scratch[label], record + row * layout.ROW
    return TreeMatcher(code, record, namesakes, s.arena[at:], s.arena[at + size :], s.arena[at + 2 * size :])


@inline
def close_matcher(s: Search, m: TreeMatcher) -> None:
    for node in range(m.record, m.record + row_words(s, m.record), layout.ROW):
        s.scratch[layout.label(s, node)] = 0


@inline
def _gather(m: TreeMatcher, parent: int) -> int:
    """Put the lists of a node's children in `children`, and return their number."""
    number = 0
    for node in range(parent + 1, subtree_end(m.code, parent)):
        if depth_at(m.code, node) == depth_at(m.code, parent) + 1:
            m.children[number] = m.lists[node]
            number += 1
    return number


@kernel
def _list_matches(s: Search, m: TreeMatcher, label: int, number: int, one: bool) -> int:
    """List the nodes with this label, or just one, below which the first `number` of `children` fit; NONE if full."""
    if not room(s, 1 + row_words(s, m.record) // layout.ROW):
        return NONE
    children, found, length = m.children[:number], s.arena[top(s) + 1 :], 0
    any_order = s.options[layout.UNORDERED] != 0 and number > 1
    if any_order:
        share_equal_lists(s, children)
    node = s.scratch[label]
    while node and not (one and length):
        above_a_match = length > 0 and not s.options[layout.INDUCED] and found[length - 1] < past_below(s, node)
        if above_a_match:
            fits = False
        elif any_order:
            fits = fit_in_any_order(s, children, node, m.choices)
        else:
            fits = fit_in_order(s, children, node)
        if fits:
            found[length] = node
            length += 1
        node = m.namesakes[(node - m.record) // layout.ROW]
    for i in range(length // 2):
        found[i], found[length - 1 - i] = found[length - 1 - i], found[i]
    s.arena[top(s)] = length
    return NONE if frames.stopping(s) else take(s, 1 + length)


@inline
def _verdict(s: Search, found: int) -> int:
    return NONE if found == NONE else int(min(s.arena[found], 1))


@kernel
def match(s: Search, m: TreeMatcher, every_root: bool) -> int:
    """1 if the record holds the pattern, and `lists` is then filled; 0 if not; NONE if full or stopping."""
    for node in range(len(m.code) // layout.NODE - 1, -1, -1):
        one_is_enough = node == 0 and len(m.code) > layout.NODE and not every_root
        m.lists[node] = _list_matches(s, m, label_at(m.code, node), _gather(m, node), one_is_enough)
        if _verdict(s, m.lists[node]) != 1:
            return _verdict(s, m.lists[node])
    return 1


@kernel
def match_extension(s: Search, m: TreeMatcher, depth: int, label: int) -> int:
    """After `match`, the same for the pattern with one more leaf. Only the lists on the path to it change."""
    free, node = top(s), len(m.code) // layout.NODE
    found = _list_matches(s, m, label, 0, False)
    for level in range(depth - 1, -1, -1):
        if _verdict(s, found) != 1:
            break
        node = last_within(m.code, node, level)
        number = _gather(m, node) + (level == depth - 1)
        m.children[number - 1] = found
        found = _list_matches(s, m, label_at(m.code, node), number, level == 0)
    set_top(s, free)
    return _verdict(s, found)


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    free = top(s)
    if not room(s, matcher_words(s, code, entry + layout.ROWS)):
        return NONE
    m = open_matcher(s, code, entry + layout.ROWS)
    verdict = match(s, m, False)
    close_matcher(s, m)
    set_top(s, free)
    return verdict
