"""The client's end of the cluster: which workers there are, and calls to them that can fail or be given up.

Dask runs a call again if its worker dies. The client waits for one result of each call, so a second is never seen.
"""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from vatmine.cluster import worker
from vatmine.cluster.messages import Job
from vatmine.errors import InputError, Stopped, VatmineError, need
from vatmine.options.resources import Allowance
from vatmine.options.version import VERSION

PATIENCE = 4  # seconds, for a scheduler to answer or its first worker to join
DESERTED = 30  # seconds that a run waits when every worker is gone, or for an answer that should come at once
ROLL_CALL = 1.0  # seconds between looks at the list of workers
LOST = "the connection to the cluster was lost"
SHIPPED = ("memory", "threads", "persistence", "buffer_size", "page_size", "arena_size", "quantum")


def _brief(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]


@contextmanager
def connected(allowance: Allowance) -> Iterator[Any]:
    """The user's own client, which stays open, or else one for the address."""
    if allowance.client is not None:
        if allowance.cluster:
            raise InputError("cluster and client both name a scheduler; give one of them")
        yield allowance.client
        return
    distributed, address = need("distributed", "cluster"), str(allowance.cluster)
    with ExitStack() as stack:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL + 1)  # it would repeat our one line as tracebacks
        try:
            client = distributed.Client(address, timeout=PATIENCE, set_as_default=False, name="vatmine")
        except (OSError, ValueError, AssertionError):
            raise InputError(
                f"--cluster {address}: no Dask scheduler answers there; start one with dask scheduler,"
                " and give its address as tcp://HOST:PORT"
            ) from None
        try:
            yield client
        finally:
            with suppress(OSError):
                client.close(timeout=PATIENCE)


class Link:
    """`lanes` is the number of threads that the workers had for the job at the start."""

    def __init__(self, client: Any, allowance: Allowance, job: Job | None) -> None:
        self._client, self._job = client, job
        self._options = {name: getattr(allowance, name) for name in SHIPPED}
        self._lock = threading.Lock()
        self._seated: dict[int, str | None] = {}
        self._lanes: dict[str, int] = {}
        self._called = self._seen = time.monotonic()
        self.given_up = False
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            address = client.scheduler.address
            raise InputError(f"the scheduler {address} has no worker; start some with dask worker {address}") from None
        self._enrol(None)
        self.lanes = max(1, sum(self._lanes.values()))

    def close(self) -> None:
        if self._job and self._client.status == "running":
            with suppress(OSError):
                self._client.run(worker.forget, self._job.name, on_error="ignore", callback_timeout=1)

    def _enrol(self, addresses: list[str] | None) -> None:
        given = VERSION, self._options, self._job
        try:
            answers = self._client.run(
                worker.probe, *given, workers=addresses, on_error="return", callback_timeout=DESERTED
            )
        except OSError:
            raise Stopped(LOST, 1) from None
        for address, answer in answers.items():
            if isinstance(answer, int):
                self._lanes[address] = answer
            elif isinstance(answer, VatmineError):
                raise answer
            elif not isinstance(answer, OSError):  # which means that it has just died
                raise InputError(
                    f"the worker {address} cannot run this job ({_brief(answer)});"
                    f" install vatmine {VERSION}, and any code of yours that the run uses, on every machine"
                )

    def _roll_call(self) -> None:
        with self._lock:
            if self._client.status != "running":
                raise Stopped(LOST, 1)
            if time.monotonic() - self._called < ROLL_CALL:
                return
            try:
                present = self._client.nthreads(callback_timeout=DESERTED)
            except OSError:
                raise Stopped(LOST, 1) from None
            if joined := [address for address in present if address not in self._lanes]:
                self._enrol(joined)
            self._lanes = {address: lanes for address, lanes in self._lanes.items() if address in present}
            self._called = time.monotonic()
            self._seen = self._called if self._lanes else self._seen
            if self._called - self._seen > DESERTED:
                raise Stopped(f"the cluster has had no worker for {DESERTED} seconds", 1)

    def seats(self) -> list[str]:
        """The address of each lane, in a steady order."""
        with self._lock:
            return [address for address in sorted(self._lanes) for _ in range(self._lanes[address])]

    def seat(self, thread: int, last: str | None) -> str | None:
        """The worker for a thread's next turn: the last one if that has a lane for it, and else the least busy."""
        self._roll_call()
        with self._lock:
            load = Counter(address for other, address in self._seated.items() if other != thread)
            busy = {address: load[address] / lanes for address, lanes in self._lanes.items()}
            address = last if busy.get(last or "", 1) < 1 else min(busy, key=busy.__getitem__, default=None)
            self._seated[thread] = address
            return address

    def leave(self, thread: int) -> None:
        """Until then the seat is kept between turns, as the lane has a search paused."""
        with self._lock:
            self._seated.pop(thread, None)

    def call(self, function: Callable[..., Any], message: Any, address: str | None) -> Any:
        """Start a call, at this address if there is a worker there."""
        place = {"workers": [address], "allow_other_workers": True} if address else {}
        key = f"vatmine-{function.__name__}-{os.urandom(8).hex()}"
        return self._client.submit(function, self._job, self._options, message, key=key, **place)

    def result(self, future: Any) -> Any:
        done = threading.Event()
        future.add_done_callback(lambda _: done.set())
        try:
            while not done.wait(0.1):
                if self.given_up:
                    raise Stopped("stopped")
                self._roll_call()
            return self._fetch(future)
        finally:
            future.release()

    def _fetch(self, future: Any) -> Any:
        try:
            return future.result(DESERTED)
        except need("distributed", "cluster").KilledWorker:
            raise Stopped("several workers died on the same work; give them more memory or lower --memory", 1) from None
        except (CancelledError, OSError):
            raise Stopped(LOST, 1) from None
