"""Search one record for a pattern whose nodes hold sets of labels, from the leaves up, as `matcher` does.

A code has, for each node in preorder, ~depth and then its labels. In the record, every node has the label at
`options[BLANK_LABEL]`, and its own labels are leaves that come before its children.
"""

from vatmine.vat import frames
from vatmine.vat.frames import NONE, Search, room, take, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.tree import layout
from vatmine.vat.tree.layout import first_below, past_below, row_words
from vatmine.vat.tree.siblings import CHOICE, fit_in_any_order, fit_in_order, share_equal_lists

BLANK_LABEL = layout.OPTIONS


@inline
def _holds(s: Search, node: int, labels: I32) -> bool:
    end = past_below(s, node)
    for i in range(len(labels)):
        leaf = first_below(s, node)
        while leaf < end and layout.label(s, leaf) != labels[i]:
            if layout.label(s, leaf) == s.options[BLANK_LABEL]:
                return False
            leaf += layout.ROW
        if leaf >= end:
            return False
    return True


@kernel
def _list_holders(s: Search, record: int, labels: I32, children: I32, choices: I32) -> int:
    """List the nodes that hold these labels and below which the children fit; NONE if full or stopping."""
    if not room(s, 1 + row_words(s, record) // layout.ROW):
        return NONE
    found, length = s.arena[top(s) + 1 :], 0
    any_order = s.options[layout.UNORDERED] != 0 and len(children) > 1
    if any_order:
        share_equal_lists(s, children)
    for node in range(record + row_words(s, record) - layout.ROW, record - 1, -layout.ROW):
        if layout.label(s, node) != s.options[BLANK_LABEL] or not _holds(s, node, labels):
            continue
        if length > 0 and not s.options[layout.INDUCED] and found[length - 1] < past_below(s, node):
            continue
        if fit_in_any_order(s, children, node, choices) if any_order else fit_in_order(s, children, node):
            found[length] = node
            length += 1
    for i in range(length // 2):
        found[i], found[length - 1 - i] = found[length - 1 - i], found[i]
    s.arena[top(s)] = length
    return NONE if frames.stopping(s) else take(s, 1 + length)


@kernel
def contains(s: Search, code: I32, entry: int) -> int:
    """The lists of the subtrees that await their parent are on a stack that grows down, so siblings are in order."""
    most = len(code) // 2
    if not room(s, (2 + CHOICE) * most):
        return NONE
    lists = s.arena[take(s, (2 + CHOICE) * most) :]
    depths, choices = lists[most:], lists[2 * most :]
    waiting, end = most, len(code)
    for at in range(len(code) - 1, -1, -1):
        if code[at] >= 0:
            continue
        depth, past = ~code[at], waiting
        while past < most and depths[past] > depth:
            past += 1
        found = _list_holders(s, entry + layout.ROWS, code[at + 1 : end], lists[waiting:past], choices)
        if found == NONE:
            return NONE
        if s.arena[found] == 0:
            return 0
        waiting, end = past - 1, at
        lists[waiting], depths[waiting] = found, depth
    return 1
