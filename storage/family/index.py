"""The look-up index of a family: a tree of small blocks in order of code (docs/format.md).

A leaf holds patterns and counts. An inner node holds the first code of each child, with the child's number for a count.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from vatmine.storage.base import Storage
from vatmine.storage.sort import order
from vatmine.vat.bulk.family.batches import Patterns, concatenate, packed, plain
from vatmine.vat.bulk.family.codes import part_of, take_codes
from vatmine.vat.bulk.family.entries import cursor_of, find_floors
from vatmine.vat.bulk.family.keys import keys_of
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes

NODE = 2048  # entries
ABSENT = -1


class _Builder:
    def __init__(self, storage: Storage, prefix: str) -> None:
        self.storage, self.prefix = storage, prefix
        self.nodes: list[int] = []  # how many each level has
        self.waiting: list[list[Patterns]] = []  # the entries, for the level above, of nodes that have no parent yet

    def write(self, level: int, node: Patterns) -> None:
        if level == len(self.nodes):
            self.nodes.append(0)
            self.waiting.append([])
        self.storage.put(f"{self.prefix}{level}/{self.nodes[level]}", packed(node))
        self.waiting[level].append(plain(take_codes(node.codes, np.zeros(1, np.int64)), 0, self.nodes[level]))
        self.nodes[level] += 1
        if len(self.waiting[level]) == NODE:
            self.adopt(level)

    def adopt(self, level: int) -> None:
        children, self.waiting[level] = self.waiting[level], []
        if children:
            self.write(level + 1, concatenate(children))


def write_index(storage: Storage, prefix: str, batches: Iterable[Patterns]) -> dict[str, Any]:
    """Store patterns that come in order of code and without further columns. Returns the index's state."""
    builder = _Builder(storage, prefix)
    for batch in batches:
        for first in range(0, batch.number, NODE):
            builder.write(0, batch.part(first, first + NODE))
    level = 0
    while level < len(builder.nodes) and builder.nodes[level] > 1:
        builder.adopt(level)
        level += 1
    return {"nodes": builder.nodes}


class Index:
    def __init__(self, storage: Storage, prefix: str, state: dict[str, Any]) -> None:
        self._storage, self._prefix, self._levels = storage, prefix, len(state["nodes"])

    def counts(self, codes: Codes) -> I64:
        """Each pattern's count, or ABSENT. No node is read twice."""
        counts = np.full(codes.number, ABSENT, np.int64)
        if self._levels and codes.number == 1:
            self._look_up(self._levels - 1, 0, codes, counts)
        elif self._levels and codes.number:
            rows = order(keys_of(plain(codes, 0, 0), by_code=True))
            self._look_up(self._levels - 1, 0, take_codes(codes, rows), counts)
            counts[rows] = counts.copy()
        return counts

    def _look_up(self, level: int, node: int, codes: Codes, found: I64) -> None:
        find_floors(cursor_of(self._storage.get(f"{self._prefix}{level}/{node}"), 0), codes, level == 0, found)
        if level:
            cuts = (np.flatnonzero(found[1:] != found[:-1]) + 1).tolist()
            for start, stop in zip([0, *cuts], [*cuts, len(found)], strict=True):
                if found[start] != ABSENT:
                    self._look_up(level - 1, int(found[start]), part_of(codes, start, stop), found[start:stop])
