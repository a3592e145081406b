"""A trail outside an arena: it can be cut anywhere, as each part takes along the classes that lead to it."""

from collections.abc import Iterator

import numpy as np

from vatmine.vat.frames import ACTIVE, ORIGIN
from vatmine.vat.jit import I32, I64, kernel
from vatmine.vat.search.classes import Class
from vatmine.vat.trails import DEPTH, FIRST, LAST, NODE, SPAN

WHOLE = 1 << 32  # the share of one member of the bottom class


@kernel
def list_nodes(trail: I32, starts: I64) -> int:
    """Write where each node starts, and then the end. Returns their number."""
    nodes = starts[0] = 0
    while starts[nodes] < len(trail):
        starts[nodes + 1] = starts[nodes] + trail[starts[nodes] + SPAN]
        nodes += 1
    return nodes


@kernel
def add_shares(trail: I32, starts: I64, shares: I64) -> int:
    """Those of the open members, if each member shares its own among its class. `shares` has a word for each height."""
    total, shares[0] = 0, WHOLE
    for i in range(len(starts) - 1):
        node = trail[starts[i] :]
        height = node[DEPTH] - trail[DEPTH]
        if height:
            shares[height] = shares[height - 1] // node[NODE + ACTIVE - ORIGIN]
        if height == len(shares) - 1:
            total += shares[height] * (node[LAST] - node[FIRST])
    return total


class Trail:
    """The words are as `vatmine.vat.trails` describes them. Nodes are numbered from the bottom class, which is 0."""

    def __init__(self, words: I32) -> None:
        starts = np.empty(len(words) // NODE + 1, np.int64)
        self.words, self._starts = words, starts[: list_nodes(words, starts) + 1].copy()
        self.nodes = len(self._starts) - 1
        self.depth = int(words[self._starts[-2] + DEPTH])  # of the open classes
        self.height = self.depth - int(words[DEPTH])
        self.share = add_shares(words, self._starts, np.empty(self.height + 1, np.int64)) / WHOLE  # in bottom members

    @classmethod
    def of_members(cls, depth: int, first: int, last: int) -> "Trail":
        """The trail whose bottom class is itself open."""
        return cls(np.array([depth, NODE, first, last], np.int32))

    def _column(self, field: int) -> I32:
        return self.words[self._starts[:-1] + field]

    def node_at(self, word: int) -> int:
        return int(self._starts.searchsorted(word))

    def members(self, node: int) -> tuple[int, int]:
        first, last = self.words[self._starts[node] + FIRST :][:2].tolist()
        return first, last

    def described(self, node: int) -> Class:
        """With only the words of the code that the parent's lacks."""
        return Class(self.words[self._starts[node] + NODE : self._starts[node + 1]])

    def path(self, node: int) -> list[int]:
        """The nodes from the bottom class to this one."""
        lowest = np.minimum.accumulate(self._column(DEPTH)[node::-1])
        return [*(node - 1 - np.flatnonzero(np.diff(lowest))[::-1]).tolist(), node]

    def after(self, node: int) -> int:
        """The first later node that is not below this one."""
        depths = self._column(DEPTH)[node:]
        return node + 1 + int(np.argmax(np.append(depths[1:] <= depths[0], True)))

    def rest(self, node: int) -> "Trail":
        """From this node on."""
        ancestors = [self.words[self._starts[each] : self._starts[each + 1]] for each in self.path(node)[:-1]]
        return Trail(np.concatenate([*ancestors, self.words[self._starts[node] :]]))

    def branch(self, node: int) -> "Trail":
        """This node, as the bottom class, and all below it."""
        head = Trail.of_members(self.words[self._starts[node] + DEPTH], *self.members(node)).words
        return Trail(np.concatenate([head, self.words[self._starts[node + 1] : self._starts[self.after(node)]]]))

    def children(self) -> Iterator[int]:
        """The nodes of the bottom class's children."""
        return iter(np.flatnonzero(self._column(DEPTH) == self.words[DEPTH] + 1).tolist())

    def halves(self) -> "list[Trail]":
        """Two with as many open members each; none if there is only one such member."""
        passed = np.cumsum((self._column(LAST) - self._column(FIRST)) * (self._column(DEPTH) == self.depth))
        if passed[-1] < 2:
            return []
        node = int(passed.searchsorted(passed[-1] // 2))
        start, end = self._starts[node : node + 2]
        before, later = self.words[:end].copy(), int(passed[node] - passed[-1] // 2)
        before[start + LAST] -= later
        if not later:
            return [Trail(before), self.rest(node + 1)]
        others = self.words.copy()
        others[start + FIRST] = before[start + LAST]
        return [Trail(before), Trail(others).rest(node)]
