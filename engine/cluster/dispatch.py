"""The miner, with a thread for each lane of the cluster. Its DB holds classes but no pages: workers take the steps.

An entry stays held here until a reply replaces it, so a checkpoint is as whole as on one machine.
"""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from vatmine.buffer.budget import MB
from vatmine.cluster import worker
from vatmine.cluster.link import Link
from vatmine.cluster.messages import Job, Reply, Tally, Turn
from vatmine.run.run import Run
from vatmine.search.frontier import Frontier
from vatmine.search.miner import Ledger, Miner
from vatmine.storage.search_db import SearchDB, Step
from vatmine.storage.tables import IDs
from vatmine.vat.search.sums import Sums

SHORTEST, LONGEST = 0.05, 0.5  # seconds in a quantum, which grows with the age of the run
BATCH = 1024  # entries
CROWD = 1 << 22  # rows, from which a class is worth counting on all the workers at once


class Dispatcher(Miner):
    patience = 0.25

    def __init__(self, db: SearchDB, frontier: Frontier, ledger: Ledger, link: Link, job: Job, run: Run) -> None:
        super().__init__(db, frontier, ledger, job.level_wise)
        self._link, self._goal, self._facts = link, job.goal, run.data.facts
        self._most_bytes = min(8 * MB, run.budget.work // (4 * link.lanes))
        self._began = time.monotonic()
        self._adder = ThreadPoolExecutor(1, "vatmine-sums")  # so that there is one table of sums, and one arena

    def close(self) -> None:
        self._adder.shutdown()

    def begin(self) -> None:
        """The first class is cut into a piece for each lane, so that all the workers read the records at once."""
        step, tables, lanes = self._db.root(), self._db.tables, self._link.lanes
        self._ledger.accept(step.blocks)
        for ids in step.released:
            pieces = 1 if self._is_crowded(ids) else lanes
            cuts = sorted({ids.last * piece // pieces for piece in range(pieces + 1)})
            self._frontier.push([tables.claim(tables[ids.table], *bounds) for bounds in pairwise(cuts)])
        tables.retire(step.released)

    def _end(self, cause: BaseException) -> None:
        super()._end(cause)
        self._link.given_up = True

    def _work(self, worker: int) -> None:
        address = None
        try:
            while ids := self._take(worker):
                if self._is_crowded(ids) and (self._db.idle or not self._db.depth(ids)):
                    self._accept(worker, self._adder.submit(self._expand_everywhere, ids).result())
                else:
                    self._take_more(worker, ids)
                    address = self._search(worker, address)
        except BaseException as failure:
            self._end(failure)

    def _take_more(self, thread: int, first: IDs) -> None:
        """A call costs far more than a small class, and one scan of a parent serves many siblings."""
        with self._changed:
            held, wanted = self._held[thread], self._frontier.share() / (2 * self._link.lanes) - self._db.share(first)
            while wanted > 0 and len(held) < BATCH and (ids := self._frontier.pop([first])):
                held.append(ids)
                wanted -= self._db.share(ids)

    def _search(self, thread: int, address: str | None) -> str | None:
        """Give turns to a lane until it has nothing left. Returns where it was."""
        token = None
        while self._held[thread] and not self._ending:
            call = self._link.call(worker.search, self._turn(thread, token), self._link.seat(thread, address))
            reply: Reply = self._link.result(call)
            entries, token, address = self._db.tables.restore(reply.entries), reply.token, reply.address
            self._accept(thread, Step(reply.blocks, entries[: reply.released], entries[reply.released :]))
        self._link.leave(thread)
        return address

    def _turn(self, thread: int, token: str | None) -> Turn:
        # Some work is kept in stock, so that a lane that runs dry need not wait for the end of another's quantum.
        hungry = self._link.lanes > 1 and not self._level_wise and not self._frontier and token is not None
        seconds = SHORTEST if hungry else min(LONGEST, max(SHORTEST, (time.monotonic() - self._began) / 20))
        entries = bytes(self._db.tables.save(self._held[thread]))
        return Turn(entries, token, seconds, self._most_bytes, hungry, self._goal.cut)

    def _is_crowded(self, ids: IDs) -> bool:
        table, facts = self._db.tables[ids.table], self._facts
        rows = facts.rows * table.records // facts.records
        return min(self._link.lanes, facts.pages) > 1 and rows > min(CROWD, self._db.limits.search_words)

    def _expand_everywhere(self, ids: IDs) -> Step:
        """Counts add up over pages, so each lane counts its own; what is frequent is decided here, on the sum."""
        link, entries = self._link, bytes(self._db.tables.save([ids]))
        seats, shards = link.seats() or [""], min(link.lanes, self._facts.pages)
        calls = [link.call(worker.count, Tally(entries, n, shards), seats[n % len(seats)]) for n in range(shards)]
        sums = Sums(ids.first, ids.last, self._db.limits.scan_bytes)
        for call in calls:
            last, counted = link.result(call)
            sums.last = min(sums.last, last)
            sums.add(counted)
        return self._db.settle(ids, sums)
