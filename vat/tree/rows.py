"""A record's rows, without the nodes that no pattern may hold, so that more records are equal.

For embedded patterns such a node's children take its place. For induced ones they become roots of their own.
"""

from vatmine.vat.frames import Search, room, set_top, top
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import clear
from vatmine.vat.records import DROPPED, Records
from vatmine.vat.tree.layout import FIRST, INDUCED, LABEL, PAST, ROW


@inline
def _in_preorder(labels: I32, parents: I32, below: I32, rows: I32) -> int:
    for i in range(len(labels) - 1, -1, -1):
        if parents[i] >= 0:
            below[parents[i]] += below[i] + ROW * (labels[i] != DROPPED)
    free = 0
    for i in range(len(labels)):
        if labels[i] != DROPPED:
            rows[free + LABEL], rows[free + FIRST], rows[free + PAST] = labels[i], ROW, ROW + below[i]
            free += ROW
    return free


@inline
def _by_siblings(labels: I32, parents: I32, below: I32, rows: I32) -> int:
    """`below` first holds the words that a node's children need, and then the row of its next child."""
    for i in range(len(labels)):
        if parents[i] >= 0 and labels[i] != DROPPED:
            below[parents[i]] += ROW
    free = 0
    for i in range(len(labels)):
        if labels[i] == DROPPED:
            continue
        if parents[i] >= 0 and labels[parents[i]] != DROPPED:
            row = below[parents[i]]
            below[parents[i]] += ROW
        else:
            row = free
            free += ROW
        rows[row + LABEL], rows[row + FIRST], rows[row + PAST] = labels[i], free - row, free - row + below[i]
        below[i], free = free, free + below[i]
    return free


@kernel
def enter(s: Search, records: Records, i: int) -> bool:
    start, end = records.starts[i], records.starts[i + 1]
    labels, parents = records.labels[start:end], records.sources[start:end]
    if not room(s, 1 + (ROW + 1) * len(labels)):
        return False
    record = top(s) + 1
    rows, below = s.arena[record:], s.arena[record + ROW * len(labels) :]
    clear(below, 0, len(labels))
    if s.options[INDUCED]:
        words = _by_siblings(labels, parents, below, rows)
    else:
        words = _in_preorder(labels, parents, below, rows)
    if words:
        s.arena[record - 1] = words
        set_top(s, record + words)
    return True
