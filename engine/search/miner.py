"""The miner: it decides what to explore next and when to stop. It sees IDs and counts, and knows no kind.

At every moment the frontier, the entries that threads hold and the blocks accepted so far describe the whole search,
with nothing in two of them. A checkpoint stores one such moment.
"""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from vatmine.errors import Stopped
from vatmine.run.run import Run
from vatmine.search.frontier import Frontier, LevelFrontier
from vatmine.storage.search.db import SearchDB, Step
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.storage.search.tables import IDs

QUANTUM = 0.25  # seconds


class Results(Protocol):
    """Where the results go."""

    checkpoint_due: float  # on the monotonic clock
    ending: bool  # set when the run is to stop

    def accept(self, blocks: list[Any]) -> None:
        """Called by several threads at once, but never during `checkpoint`."""

    def checkpoint(self, frontier: Callable[[], dict[str, Any]]) -> None: ...

    def watched(self, miner: "Miner", steps: Iterator[Step]) -> Iterator[Step]:
        """The same steps. It may use the thread's arena for probes, and then gives up the rest of the entry."""

    def show(self, share_done: float) -> None: ...


class Miner:
    """It owns the threads, and shares the work among them: an idle one helps with scans, or is given entries.

    To take the steps elsewhere, override `first_step`, `steps` and `interrupt`.
    """

    patience = 0.003  # how long an idle thread waits before it asks the others for work

    def __init__(self, run: Run, open_db: Callable[[ScanPool], SearchDB], results: Results) -> None:
        self._run, self._results, self._pool = run, results, ScanPool()
        self._changed = self._pool.changed
        self.db, self.level_wise = open_db(self._pool), run.query.order == "breadth"
        queue = LevelFrontier if self.level_wise else Frontier
        self.frontier = queue(self.db, run.storage, run.state.frontier_prefix)
        self.idle = 0  # threads with nothing to do
        self._held: dict[int, list[IDs]] = {}
        self._accepting = 0
        self._frozen = False
        self._ending: BaseException | None = None
        self._sound = True
        self._over = threading.Event()

    def close(self) -> None:
        self.db.close()

    def first_step(self) -> Step:
        return self.db.root()

    def steps(self, thread: int, ids: IDs) -> Iterator[Step]:
        """Work on the entry that this thread has taken. Each step is accepted before the next is asked for."""
        return self.db.steps(ids, lambda: self.idle > 0)

    def interrupt(self) -> None:
        """Make every step that is under way end soon, for good."""
        self.db.interrupt(stop=True)

    def take_more(self, thread: int, parts: int, most: int) -> list[IDs]:
        """Add entries to the thread's one, until they are one of this many parts of the frontier. Returns them all."""
        with self._changed:
            held = self._held[thread]
            wanted = self.frontier.share() / parts - self.db.share(held[0])
            while wanted > 0 and not self.frontier.fill_a_page(held, most) and (ids := self.frontier.pop(held[:1])):
                held.append(ids)
                wanted -= self.db.share(ids)
            return held

    @property
    def is_over(self) -> bool:
        return self._over.is_set()

    def left(self) -> list[IDs]:
        """All that a depth-first search has yet to do, as entries for the caller to retire."""
        with self._changed:
            tables, entries = self.db.tables, [*self.frontier.entries(), *self._running()]
            return [tables.claim(tables[ids.table], ids.first, ids.last, large=ids.large) for ids in entries]

    def run(self, threads: int) -> None:
        """Search to the end. If the deadline, a signal or a failure comes first, make a checkpoint and raise it."""
        if saved := self._run.state.frontier:
            self.frontier.restore(saved)
        else:
            step = self.first_step()
            self._results.accept(step.blocks)
            self.frontier.push(step.released)
        # Signals arrive in the calling thread, so it does nothing that must not be cut short.
        finished = threading.Event()
        threading.Thread(target=self._supervise, args=(threads, finished), name="vatmine").start()
        while not finished.is_set():
            try:
                finished.wait()
            except BaseException as signal:
                self._end(signal)
        if self._ending:
            raise self._ending

    def _end(self, cause: BaseException) -> None:
        with self._changed:
            self._ending, self._results.ending = self._ending or cause, True
            self.interrupt()
            self._changed.notify_all()
        self._over.set()

    def _supervise(self, threads: int, finished: threading.Event) -> None:
        deadline = self._run.deadline
        workers = [threading.Thread(target=self._work, args=(n,), name=f"vatmine-{n}") for n in range(threads)]
        try:
            for worker in workers:
                worker.start()
            while not self._over.wait(max(0.01, min(QUANTUM, deadline - time.monotonic(), self._until_due()))):
                self._tick(deadline)
        except BaseException as failure:
            self._sound = False
            self._end(failure)
        try:
            for worker in filter(threading.Thread.is_alive, workers):
                worker.join()
            if self._ending and self._sound:
                self._checkpoint()
        except Exception as failure:
            self._ending = failure if isinstance(self._ending, Stopped | KeyboardInterrupt) else self._ending
        finally:
            finished.set()

    def _until_due(self) -> float:
        return self._results.checkpoint_due - time.monotonic()

    def _tick(self, deadline: float) -> None:
        if time.monotonic() >= deadline:
            self._end(Stopped("stopped at the time limit"))
        elif self._until_due() <= 0:
            self._checkpoint()
        self.db.interrupt()
        with self._changed:
            left = self.frontier.share() + sum(map(self.db.share, self._running()))
        self._results.show(1 - left)

    def _running(self) -> Iterator[IDs]:
        return (ids for held in self._held.values() for ids in held)

    def _checkpoint(self) -> None:
        def save() -> dict[str, Any]:
            with self._changed:
                return self.frontier.save(self._running())

        with self._changed:
            self._frozen = True
            self._changed.wait_for(lambda: not self._accepting)
        try:
            if self._sound:
                self._results.checkpoint(save)
        finally:
            with self._changed:
                self._frozen = False
                self._changed.notify_all()

    def _work(self, worker: int) -> None:
        try:
            while ids := self._take(worker):
                for step in self._results.watched(self, self.steps(worker, ids)):
                    self._accept(worker, step)
        except BaseException as failure:
            self._end(failure)

    def _take(self, worker: int) -> IDs | None:
        with self._changed:
            while not self._ending and (self.frontier or any(self._held.values())):
                if ids := self.frontier.pop(self._running()):
                    self._held[worker] = [ids]
                    return ids
                self.idle += 1
                if not self._pool.wait(self.patience):
                    self.db.interrupt()
                self.idle -= 1
        self._over.set()
        return None

    def _accept(self, worker: int, step: Step) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._frozen)
            self._accepting += 1
        accepted = False
        try:
            self._results.accept(step.blocks)
            with self._changed:
                self.frontier.push(step.released)
                finished, self._held[worker] = self._held[worker], step.held
                self.db.tables.retire(finished)
            accepted = True
        finally:
            with self._changed:
                self._sound &= accepted  # a step that was taken in part may never be committed
                self._accepting -= 1
                if step.released or not step.held or self._frozen:
                    self._changed.notify_all()
