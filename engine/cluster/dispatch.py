"""The miner, with a thread for each lane of the cluster. Its DB holds classes but no pages: workers take the steps.

An entry stays held here until a reply replaces it, so a checkpoint is as whole as on one machine.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import pairwise
from typing import Any

from vatmine.buffer.budget import MB
from vatmine.cluster import worker
from vatmine.cluster.link import Link
from vatmine.cluster.messages import Reply, ShardCount, Turn
from vatmine.run.run import Run
from vatmine.search.miner import Miner, Results
from vatmine.storage.search.db import SearchDB, Step
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.storage.search.tables import IDs
from vatmine.vat.jit import I64
from vatmine.vat.search.sums import Sums
from vatmine.vat.search.workspace import Goal

SHORTEST, LONGEST = 0.05, 0.5  # seconds in a quantum, which grows with the age of the run
BATCH = 1024  # entries
CROWD = 1 << 22  # rows, from which a class is worth counting on all the workers at once


class Dispatcher(Miner):
    patience = 0.25

    def __init__(
        self, run: Run, open_db: Callable[[ScanPool], SearchDB], results: Results, link: Link, goal: Goal
    ) -> None:
        super().__init__(run, open_db, results)
        self._link, self._goal, self._facts = link, goal, run.data.facts
        self._most_bytes = min(8 * MB, run.budget.work // (4 * link.lanes))
        self._began = time.monotonic()
        self._addresses: dict[int, str] = {}  # of the worker that last served each thread
        self._adder = ThreadPoolExecutor(1, "vatmine-sums")  # so that there is one table of sums, and one arena

    def close(self) -> None:
        self._adder.shutdown()
        super().close()

    def first_step(self) -> Step:
        """The first class is cut into a piece for each lane, so that all the workers read the records at once."""
        step, tables, pieces = super().first_step(), self.db.tables, list[IDs]()
        for ids in step.released:
            number = 1 if self._is_crowded(ids) else self._link.lanes
            cuts = sorted({ids.last * piece // number for piece in range(number + 1)})
            pieces += (tables.claim(tables[ids.table], *bounds) for bounds in pairwise(cuts))
        tables.retire(step.released)
        return step._replace(released=pieces)

    def interrupt(self) -> None:
        super().interrupt()
        self._link.given_up = True

    def steps(self, thread: int, ids: IDs) -> Iterator[Step]:
        """Give turns to a lane until it has nothing left."""
        link, token = self._link, None
        if not ids.trail and self._is_crowded(ids) and (self.idle or not self.db.depth(ids)):
            yield self._adder.submit(self._expand_everywhere, ids).result()
            return
        # A call costs far more than a small class, and one scan of a parent serves many siblings.
        held = self.take_more(thread, 2 * link.lanes, BATCH)
        while held and not link.given_up:
            call = link.call(worker.search, self._turn(held, token), link.seat(thread, self._addresses.get(thread)))
            reply: Reply = link.result(call)
            entries, token, self._addresses[thread] = self.db.tables.restore(reply.entries), reply.token, reply.address
            held = entries[reply.released :]
            yield Step(reply.blocks, entries[: reply.released], held)
        link.leave(thread)

    def _turn(self, held: list[IDs], token: str | None) -> Turn:
        # Some work is kept in stock, so that a lane that runs dry need not wait for the end of another's quantum.
        hungry = self._link.lanes > 1 and not self.level_wise and not self.frontier and token is not None
        seconds = SHORTEST if hungry else min(LONGEST, max(SHORTEST, (time.monotonic() - self._began) / 20))
        entries, goal = bytes(self.db.tables.save(held)), self._goal
        return Turn(entries, token, seconds, self._most_bytes, hungry, goal.cut, goal.bar)

    def _is_crowded(self, ids: IDs) -> bool:
        table, facts = self.db.tables[ids.table], self._facts
        rows = facts.rows * table.records // facts.records
        return min(self._link.lanes, facts.pages) > 1 and rows > min(CROWD, self.db.limits.search_words)

    def _expand_everywhere(self, ids: IDs) -> Step:
        """Counts add up over pages, so each lane counts its own; what is frequent is decided here, on the sum."""
        link, entries = self._link, bytes(self.db.tables.save([ids]))
        seats, shards = link.seats() or [""], min(link.lanes, self._facts.pages)

        def everywhere(work: Callable[..., Any], totals: I64 | None = None) -> Iterator[Any]:
            asked = (ShardCount(entries, n, shards, totals) for n in range(shards))
            calls = [link.call(work, each, seats[each.shard % len(seats)]) for each in asked]
            return map(link.result, calls)

        totals = reduce(_added, everywhere(worker.add_up)) if self._goal.sums else None
        sums = Sums(ids.first, ids.last, self.db.limits.scan_bytes)
        for last, counted in everywhere(worker.count, totals):
            sums.last = min(sums.last, last)
            sums.add(counted)
        return self.db.settle(ids, sums, None if totals is None else totals[: sums.last - ids.first])


def _added(totals: I64, more: I64) -> I64:
    """A worker with less memory has fewer rows."""
    return totals[: len(more)] + more[: len(totals)]
