"""How the explorer's requests share one memory budget.

A lane serves one request at a time, and those that need work memory have equal shares of it. So any number of requests
keep to the budget together, and a long one delays only those of its own lane.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto

from vatmine.report.patience import Check
from vatmine.run.resources import A_THREAD, Resources

BETWEEN_CHECKS = 0.05  # seconds, for a request that waits


class Lane(Enum):
    GLANCE = auto()  # a bounded look at the patterns, a batch at a time; it needs no work memory
    CLICK = auto()  # bounded too, but it may count in the records
    SEARCH = auto()  # work that grows with the family
    EXPORT = auto()


SHARES = len(Lane) - 1


class Lanes:
    """From now on, the budget of these resources is that of one lane."""

    def __init__(self, resources: Resources) -> None:
        budget = resources.budget
        work = budget.work // SHARES
        threads = max(1, min(budget.threads, work // A_THREAD))
        page = budget.page * budget.threads // (threads * SHARES)
        resources.budget = replace(budget, work=work, threads=threads, page=min(budget.page, page))
        self._locks = {lane: threading.Lock() for lane in Lane}

    @contextmanager
    def turn(self, lane: Lane, check: Check) -> Iterator[None]:
        while not self._locks[lane].acquire(timeout=BETWEEN_CHECKS):
            check()
        try:
            check()
            yield
        finally:
            self._locks[lane].release()
