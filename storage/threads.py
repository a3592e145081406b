"""Run jobs on threads with a bounded number of results in flight."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_order(
    job: Callable[[T], R], items: Iterable[T], threads: int, stop: Callable[[], None] | None = None
) -> Iterator[R]:
    """Like `map`. If the caller is interrupted or leaves early, `stop` tells the running jobs to end."""
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[R]] = deque()
        try:
            for item in items:
                running.append(pool.submit(job, item))
                if len(running) > threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BaseException:
            if stop:
                stop()
            pool.shutdown(cancel_futures=True)
            raise


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, none of them None. Each is made on another thread while the one before is used."""
    with ThreadPoolExecutor(1) as pool:
        following = pool.submit(next, items, None)
        while (item := following.result()) is not None:
            following = pool.submit(next, items, None)
            yield item


def work_through(job: Callable[[T], Iterable[object]], items: Iterable[T], threads: int) -> None:
    """Run a generator for each item. A failure or an interrupt ends them all at their next step."""
    stopped = threading.Event()

    def drain(item: T) -> None:
        for _ in job(item):
            if stopped.is_set():
                return

    deque(map(drain, items) if threads == 1 else in_order(drain, items, threads, stopped.set), 0)
