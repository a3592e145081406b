"""Trees drawn from a master tree: the root, and each child of a chosen node by its own chance."""

from typing import NamedTuple

from vatmine.vat.bulk.generate.draws import end_line, put_number, uniform
from vatmine.vat.jit import I64, U8, inline, kernel


class Master(NamedTuple):
    """The master's nodes, in preorder."""

    labels: I64
    depths: I64
    ends: I64  # the first node after its subtree
    chances: I64
    chosen: I64  # room for a record's nodes


@inline
def _choose(master: Master, state: I64) -> int:
    count = node = 1
    while node < len(master.labels) and count < len(master.chosen):
        if uniform(state) < master.chances[node]:
            master.chosen[count] = node
            count += 1
            node += 1
        else:
            node = master.ends[node]
    return count


@kernel
def write_trees(master: Master, state: I64, first: int, stop: int, out: U8) -> int:
    """Write records `first` to `stop` in the trees format. Returns the bytes written."""
    at = 0
    for record in range(first, stop):
        count = _choose(master, state)
        at = put_number(out, put_number(out, put_number(out, at, record), record), 2 * count - 1)
        for i in range(count):
            at = put_number(out, at, master.labels[master.chosen[i]])
            next_depth = master.depths[master.chosen[i + 1]] if i + 1 < count else 1
            for _ in range(master.depths[master.chosen[i]] + 1 - next_depth):
                at = put_number(out, at, -1)
        end_line(out, at)
    return at
