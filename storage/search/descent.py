"""A depth-first search in one thread's arena, told as frontier entries each time that it pauses."""

from vatmine.storage.metatable import MetaTable
from vatmine.storage.search.tables import IDs, Tables
from vatmine.vat.search.workspace import PausedFrame, Workspace


class Descent:
    def __init__(self, tables: Tables, workspace: Workspace, bottom: MetaTable) -> None:
        """The workspace has begun on members of `bottom`."""
        self._tables, self._workspace = tables, workspace
        self._frames: list[PausedFrame] = []  # the frames on the stack
        self._path = [bottom]  # and their tables

    def advance(self) -> list[IDs] | None:
        """Search for a quantum. None if all fitted the arena; else what did not is given up and returned."""
        fitted = self._workspace.advance()
        self._frames, path = self._workspace.stack(), self._path
        for depth, frame in enumerate(self._frames[1:], 1):
            if depth >= len(path) or path[depth].outline.origin != frame.origin:
                path[depth:] = [self._tables.new(self._workspace.describe(frame), path[depth - 1])]
        del path[len(self._frames) :]
        if fitted:
            return None
        return self._give_up(len(path) - 1, self._frames[-1].first, large=len(path) == 1)

    def share_out(self) -> list[IDs]:
        """Give up half of the lowest frame that has any members to spare."""
        for depth, frame in enumerate(self._frames):
            if frame.last - frame.first > (frame is self._frames[-1]):
                return self._give_up(depth, (frame.first + frame.last) // 2, large=False)
        return []

    def held(self) -> list[IDs]:
        """What is left to do here."""
        frames = zip(self._path, self._frames, strict=True)
        return [self._tables.claim(table, at.first, at.last) for table, at in frames if at.first < at.last]

    def _give_up(self, depth: int, first: int, large: bool) -> list[IDs]:
        frame = self._frames[depth]
        self._frames[depth] = frame._replace(last=first)
        self._workspace.give_up(frame, first)
        return [self._tables.claim(self._path[depth], first, frame.last, large=large)] if first < frame.last else []
