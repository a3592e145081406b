"""One thread of a worker, with its arena and the search that it paused there.

What a lane keeps between turns is a cache: a turn that does not follow its last reply starts from the entries sent.
"""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from vatmine.cluster.messages import Reply, Turn
from vatmine.search.frontier import QUEUE_PAGE
from vatmine.storage.search.db import SearchDB, Step
from vatmine.storage.search.tables import IDs
from vatmine.vat.search.blocks import Block

T = TypeVar("T")
NUDGE = 0.02  # seconds between requests to pause, once the quantum is over


def restore(db: SearchDB, page: bytes) -> list[IDs]:
    """The entries, under a root whose pages then last as long as the DB."""
    entries = db.tables.restore(page)
    *_, root = db.tables[entries[0].table].lineage()
    db.tables.claim(root, 0, 0)
    return entries


class Lane:
    def __init__(self, db: SearchDB, level_wise: bool) -> None:
        self._db, self._level_wise = db, level_wise
        self._thread = ThreadPoolExecutor(1, "vatmine-lane")  # a DB has a workspace for each thread
        self._workspace = self._thread.submit(db.workspace).result()
        self._waiting: list[IDs] = []
        self._held: list[IDs] = []
        self._steps: Iterator[Step] = iter(())
        self._hungry = False  # whether other lanes want work
        self.token: str | None = None  # of the last reply, if that left work here

    def close(self) -> None:
        self._thread.shutdown()

    def borrow(self, work: Callable[[], T]) -> T:
        """Use the arena for something else. The entries that were paused in it will be begun again."""
        self._waiting, self._held = self._waiting + self._held, []
        return self._thread.submit(work).result()

    def take(self, turn: Turn, address: str) -> Reply:
        token, self.token, self._hungry = self.token, None, turn.hungry
        if turn.follows is None or turn.follows != token:
            self._db.tables.retire(self._waiting + self._held)
            self._waiting, self._held = restore(self._db, turn.entries), []
        searching = self._thread.submit(self._search, turn)
        patience = turn.seconds
        while not wait([searching], patience).done:
            self._workspace.pause()
            patience = NUDGE
        blocks, released = searching.result()
        page = bytes(self._db.tables.save(released + self._waiting + self._held))
        self._db.tables.retire(released)
        token = os.urandom(8).hex()
        self.token = token if self._waiting or self._held else None
        return Reply(blocks, page, len(released), token, address)

    def _search(self, turn: Turn) -> tuple[list[Block], list[IDs]]:
        blocks, released, size = list[Block](), list[IDs](), 0
        deadline = time.monotonic() + turn.seconds
        while (self._held or self._waiting) and not (turn.hungry and self._spare()):
            depth = self._db.depth((self._held or self._waiting)[-1])
            step = self._step()
            blocks += [block for block in step.blocks if len(block.tallies)]
            size += sum(len(block.data) + block.tallies.nbytes for block in step.blocks)
            size += sum(ids.trail.words.nbytes for ids in step.released if ids.trail)
            for ids in step.released:
                # Level by level, a new class must wait at the client's barrier. The rest of an old one need not.
                (released if self._level_wise and self._db.depth(ids) > depth else self._waiting).append(ids)
            if size >= turn.most_bytes or len(released) >= QUEUE_PAGE or time.monotonic() >= deadline:
                break
        if turn.hungry and not self._level_wise:
            spare = self._spare()
            released, self._waiting = self._waiting[:spare], self._waiting[spare:]
        return blocks, released

    def _spare(self) -> int:
        """How many of the waiting entries could be given away: half of all that the lane has."""
        return 0 if self._level_wise else (len(self._waiting) + bool(self._held)) // 2

    def _step(self) -> Step:
        db = self._db
        if not self._held:
            self._held = [ids := self._waiting.pop()]
            self._steps = db.steps(ids, lambda: self._hungry)
        step = next(self._steps)
        finished, self._held = self._held, step.held
        db.tables.retire(finished)
        return step
