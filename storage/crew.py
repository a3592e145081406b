"""Threads that lend a hand: one that has to wait takes pages from the scans that others have begun."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")
_END = object()


@dataclass(eq=False)
class _Scan:
    items: Iterator[Any]
    visit: Callable[[Any], None]
    visitors: int = 0
    failure: BaseException | None = None


class Crew:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self._scans: list[_Scan] = []

    def scan(self, items: Iterable[T], visit: Callable[[T], None]) -> None:
        """Visit every item, on this thread and on any that are waiting."""
        scan = _Scan(iter(items), visit)
        with self.changed:
            self._scans.append(scan)
            self.changed.notify_all()
            while scan in self._scans:
                self._help(scan)
            self.changed.wait_for(lambda: not scan.visitors)
        if scan.failure:
            raise scan.failure

    def wait(self, timeout: float | None = None) -> bool:
        """With `changed` held once: do a piece of someone's scan, or else wait for a change. False if none came."""
        if not self._scans:
            return self.changed.wait(timeout)
        self._help(self._scans[0])
        return True

    def _help(self, scan: _Scan) -> None:
        item = _END if scan.failure else next(scan.items, _END)
        if item is _END:
            self._scans.remove(scan)
            return
        scan.visitors += 1
        self.changed.release()
        try:
            scan.visit(item)
        except BaseException as error:
            scan.failure = scan.failure or error
        finally:
            self.changed.acquire()
            scan.visitors -= 1
            self.changed.notify_all()
