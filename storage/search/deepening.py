"""One more level below the open classes of a trail, searched in one thread's arena and told as frontier entries."""

from collections.abc import Callable

import numpy as np

from vatmine.storage.metatable import MetaTable
from vatmine.storage.search.tables import IDs, Tables
from vatmine.vat import driver, trails
from vatmine.vat.search.trail import Trail
from vatmine.vat.search.workspace import Workspace

HIGHEST = 48  # a higher trail is taken apart, or the steps to a long pattern would be the square of its length


class Deepening:
    def __init__(self, tables: Tables, workspace: Workspace, ids: IDs, room: int) -> None:
        """The workspace has begun on these members. The new trail is handed on in parts of about `room` words."""
        self._tables, self._workspace, self._ids, self._bottom = tables, workspace, ids, tables[ids.table]
        trail = ids.trail or Trail.of_members(self._bottom.depth, ids.first, ids.last)
        self._end = len(trail.words)
        self._words = np.empty(self._end + room, np.int32)
        self._words[: self._end] = trail.words
        self._marks = np.zeros(trails.PATH + trail.height + 1, np.int64)
        self._marks[[trails.END, trails.WRITTEN, trails.REACH]] = self._end, self._end, trail.height
        self._marks[trails.READ] = trails.NODE if trail.height else 0
        workspace.return_to_bottom(*trail.members(0))

    def advance(self, shares_out: Callable[[], bool]) -> tuple[list[IDs], list[IDs]]:
        """Search for a quantum. Returns the entries that are released, and those that are still held."""
        status = self._workspace.deepen(self._words, self._marks)
        opened = self._take_opened(was_full=status == driver.TRAIL_FULL)
        if status == driver.DONE:
            return opened, []
        trail = Trail(self._words[: self._end])
        node = trail.node_at(int(self._marks[trails.READ]))
        if status == driver.FULL:
            rest = [self._claim(trail.rest(trail.after(node)))] if trail.after(node) < trail.nodes else []
            return [*opened, set_apart(self._tables, self._bottom, trail, node), *rest], []
        trail = trail.rest(node)
        if shares_out() and (halves := trail.halves()):
            return [*opened, *map(self._claim, halves)], []
        return opened, [self._claim(trail)]

    def _take_opened(self, was_full: bool) -> list[IDs]:
        """The classes that have been opened since the last call."""
        written = self._words[self._end : self._marks[trails.WRITTEN]].copy()
        self._marks[[trails.WRITTEN, trails.COPIED]] = self._end, 0
        if was_full and not len(written):  # one path needs more
            self._words = np.concatenate([self._words, self._words[self._end :], [0]], dtype=np.int32)
        return [self._claim(Trail(written))] if len(written) else []

    def _claim(self, trail: Trail) -> IDs:
        return self._tables.claim(self._bottom, self._ids.first, self._ids.last, trail=trail)


def set_apart(tables: Tables, bottom: MetaTable, trail: Trail, node: int) -> IDs:
    """What the trail has below a node, as an entry whose class is to get pages of its own.

    For an open bottom class, which has those already, that is to be expanded a page at a time.
    """
    table = bottom
    for each in trail.path(node)[1:]:
        described = trail.described(each)
        table = tables.new(described.with_code(table.cls.code, described.code), table)
    branch = trail.branch(node)
    return tables.claim(table, *trail.members(node), large=not node, soon=True, trail=branch if branch.height else None)


def taken_apart(tables: Tables, bottom: MetaTable, trail: Trail) -> list[IDs]:
    """The entries that stand for a trail, without its bottom class."""
    return [set_apart(tables, bottom, trail, node) for node in (trail.children() if trail.height else [0])]
