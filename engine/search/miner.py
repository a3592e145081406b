"""The miner: it decides what to explore next and when to stop. It sees IDs and counts, and knows no kind.

At every moment the frontier, the entries that threads hold and the blocks accepted so far describe the whole search,
with nothing in two of them. A checkpoint stores one such moment.
"""

import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from vatmine.errors import Stopped
from vatmine.search.frontier import Frontier
from vatmine.storage.search_db import SearchDB, Step
from vatmine.storage.tables import IDs

QUANTUM = 0.25  # seconds


class Ledger(Protocol):
    """Where the results go."""

    checkpoint_due: float  # on the monotonic clock
    ending: bool  # set when the run is to stop

    def accept(self, blocks: list[Any]) -> None:
        """Called by several threads at once, but never during `checkpoint`."""

    def checkpoint(self, frontier: Callable[[], dict[str, Any]]) -> None: ...

    def show(self, share_done: float) -> None: ...


class Miner:
    patience = 0.003  # how long an idle thread waits before it asks the others for work

    def __init__(self, db: SearchDB, frontier: Frontier, ledger: Ledger, level_wise: bool = False) -> None:
        self._db, self._frontier, self._ledger, self._level_wise = db, frontier, ledger, level_wise
        self._changed = db.scans.changed
        self._held: dict[int, list[IDs]] = {}
        self._accepting = 0
        self._frozen = False
        self._ending: BaseException | None = None
        self._sound = True
        self._over = threading.Event()

    def begin(self) -> None:
        """Start from the empty pattern, not from a restored frontier."""
        step = self._db.root()
        self._ledger.accept(step.blocks)
        self._frontier.push(step.released)

    def run(self, threads: int, deadline: float) -> None:
        """Search to the end. If the deadline, a signal or a failure comes first, make a checkpoint and raise it."""
        # Signals arrive in the calling thread, so it does nothing that must not be cut short.
        finished = threading.Event()
        threading.Thread(target=self._supervise, args=(threads, deadline, finished), name="vatmine").start()
        while not finished.is_set():
            try:
                finished.wait()
            except BaseException as signal:
                self._end(signal)
        if self._ending:
            raise self._ending

    def _end(self, cause: BaseException) -> None:
        with self._changed:
            self._ending, self._ledger.ending = self._ending or cause, True
            self._db.interrupt(stop=True)
            self._changed.notify_all()
        self._over.set()

    def _supervise(self, threads: int, deadline: float, finished: threading.Event) -> None:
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
        return self._ledger.checkpoint_due - time.monotonic()

    def _tick(self, deadline: float) -> None:
        if time.monotonic() >= deadline:
            self._end(Stopped("stopped at the time limit"))
        elif self._until_due() <= 0:
            self._checkpoint()
        self._db.interrupt()
        with self._changed:
            left = self._frontier.share() + sum(map(self._db.share, self._running()))
        self._ledger.show(1 - left)

    def _running(self) -> Iterator[IDs]:
        return (ids for held in self._held.values() for ids in held)

    def _checkpoint(self) -> None:
        def save() -> dict[str, Any]:
            with self._changed:
                return self._frontier.save(self._running())

        with self._changed:
            self._frozen = True
            self._changed.wait_for(lambda: not self._accepting)
        try:
            if self._sound:
                self._ledger.checkpoint(save)
        finally:
            with self._changed:
                self._frozen = False
                self._changed.notify_all()

    def _work(self, worker: int) -> None:
        try:
            while ids := self._take(worker):
                for step in self._db.steps(ids, self._level_wise):
                    self._accept(worker, step)
        except BaseException as failure:
            self._end(failure)

    def _take(self, worker: int) -> IDs | None:
        with self._changed:
            while not self._ending and (self._frontier or any(self._held.values())):
                if ids := self._frontier.pop(self._running()):
                    self._held[worker] = [ids]
                    return ids
                self._db.idle += 1
                if not self._db.scans.wait(self.patience) and not self._level_wise:
                    self._db.interrupt()
                self._db.idle -= 1
        self._over.set()
        return None

    def _accept(self, worker: int, step: Step) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._frozen)
            self._accepting += 1
        accepted = False
        try:
            self._ledger.accept(step.blocks)
            with self._changed:
                self._frontier.push(step.released)
                finished, self._held[worker] = self._held[worker], step.held
                self._db.tables.retire(finished)
            accepted = True
        finally:
            with self._changed:
                self._sound &= accepted  # a step that was taken in part may never be committed
                self._accepting -= 1
                if step.released or not step.held or self._frozen:
                    self._changed.notify_all()
