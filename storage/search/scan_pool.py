"""Threads that lend a hand: one that has to wait takes pages from the scans that others have begun."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class _Scan:
    items: deque[Any]
    consume: Callable[[Iterator[Any]], None]
    helpers: int = 0
    failure: BaseException | None = None

    def taken(self) -> Iterator[Any]:
        with suppress(IndexError):
            while True:
                yield self.items.popleft()


class ScanPool:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self._scans: list[_Scan] = []

    def scan(self, items: Iterable[T], consume: Callable[[Iterator[T]], None]) -> None:
        """This thread, and each that comes to wait meanwhile, calls `consume` once with the items that it gets."""
        scan = _Scan(deque(items), consume)
        with self.changed:
            self._scans.append(scan)
            self.changed.notify_all()
            while scan in self._scans:
                self._help(scan)
            self.changed.wait_for(lambda: not scan.helpers)
        if scan.failure:
            raise scan.failure

    def wait(self, timeout: float | None = None) -> bool:
        """With `changed` held once: help with someone's scan, or else wait for a change. False if none came."""
        if not self._scans:
            return self.changed.wait(timeout)
        self._help(self._scans[0])
        return True

    def _help(self, scan: _Scan) -> None:
        if not scan.items:
            self._scans.remove(scan)
            return
        scan.helpers += 1
        self.changed.release()
        try:
            scan.consume(scan.taken())
        except BaseException as error:
            scan.failure = scan.failure or error
            scan.items.clear()
        finally:
            self.changed.acquire()
            scan.helpers -= 1
            self.changed.notify_all()
