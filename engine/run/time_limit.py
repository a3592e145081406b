"""`--time-limit`, for every phase of a call.

A search keeps its work at any moment, and most other phases at their next pause. Work that would be lost is stopped, in
a session, only once the call has kept something. Otherwise it runs on, and a job that is given time in slices finishes.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from vatmine.errors import Stopped, remark


class TimeLimit:
    """It holds only inside `applying`, as a result may be read long after the call that gave it."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self.must_advance = False  # the call works on a session, and has kept nothing yet
        self._depth = 0
        self._grace = 0.0
        self._has_told = False

    @contextmanager
    def applying(self) -> Iterator[None]:
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    @contextmanager
    def instead(self, seconds: float) -> Iterator[None]:
        """Another limit, for work that may be given up."""
        before = self.deadline, self.must_advance
        self.deadline, self.must_advance = time.monotonic() + seconds, False
        try:
            with self.applying():
                yield
        finally:
            self.deadline, self.must_advance = before

    @contextmanager
    def with_grace(self, seconds: float) -> Iterator[None]:
        """For work that stops by itself at its next pause, and is given this long to get there."""
        before, self._grace = self._grace, seconds
        try:
            yield
        finally:
            self._grace = before

    @property
    def applies(self) -> bool:
        return self._depth > 0

    @property
    def unkept_deadline(self) -> float:
        """When work that would be lost is to stop."""
        return self.deadline if self.applies and not self.must_advance else math.inf

    def check(self, phase: str) -> None:
        """For work that would be lost. From any thread."""
        if not self.applies or time.monotonic() <= self.deadline + self._grace:
            return
        if not self.must_advance:
            raise Stopped(f"stopped at the time limit, while {phase}")
        if not self._has_told:
            self._has_told = True
            cause = "has made no checkpoint yet" if self._grace else "would have to start again"
            remark(f"going past --time-limit, as {phase} {cause}")
