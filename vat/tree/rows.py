"""A record's rows, without the nodes that no pattern may hold, so that more records are equal.

For embedded patterns such a node's children take its place. For induced ones they become roots of their own.
"""

from vatmine.vat.frames import Search, room, set_top, top
from vatmine.vat.hashing import mix
from vatmine.vat.jit import I32, inline, kernel
from vatmine.vat.jit.ops import clear
from vatmine.vat.records import DROPPED, Records
from vatmine.vat.tree.layout import DIGEST, FIRST, INDUCED, LABEL, PAST, ROW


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
def _is_child(labels: I32, parents: I32, i: int) -> bool:
    return bool(parents[i] >= 0 and labels[i] != DROPPED and labels[parents[i]] != DROPPED)


@inline
def _by_siblings(labels: I32, parents: I32, below: I32, children: I32, rows: I32) -> int:
    """A node's descendants are one run of rows: its children, and then the descendants of each.

    `children` and `below` first hold the words that those need, and then where the next child's go.
    """
    for i in range(len(labels) - 1, -1, -1):
        if _is_child(labels, parents, i):
            children[parents[i]] += ROW
            below[parents[i]] += ROW + below[i]
    free = 0
    for i in range(len(labels)):
        if _is_child(labels, parents, i):
            row, first = children[parents[i]], below[parents[i]]
            children[parents[i]], below[parents[i]] = row + ROW, first + below[i]
        elif labels[i] != DROPPED:
            row, first, free = free, free + ROW, free + ROW + below[i]
        else:
            continue
        rows[row + LABEL], rows[row + FIRST], rows[row + PAST] = labels[i], first - row, first - row + children[i]
        children[i], below[i] = first, first + children[i]
    return free


@inline
def _add_digests(rows: I32) -> None:
    for row in range(len(rows) - ROW, -1, -ROW):
        digest = 0
        for child in range(row + rows[row + FIRST], row + rows[row + PAST], ROW):
            digest = mix(digest, rows[child + DIGEST] << 32 | (rows[child + LABEL] + 1))
        rows[row + DIGEST] = digest >> 32


@kernel
def enter(s: Search, records: Records, i: int) -> bool:
    start, end = records.starts[i], records.starts[i + 1]
    labels, parents = records.labels[start:end], records.sources[start:end]
    if not room(s, 1 + (ROW + 2) * len(labels)):
        return False
    record = top(s) + 1
    rows, below = s.arena[record:], s.arena[record + ROW * len(labels) :]
    clear(rows, 0, (ROW + 2) * len(labels))
    if s.options[INDUCED]:
        words = _by_siblings(labels, parents, below, below[len(labels) :], rows)
        _add_digests(rows[:words])
    else:
        words = _in_preorder(labels, parents, below, rows)
    if words:
        s.arena[record - 1] = words
        set_top(s, record + words)
    return True
