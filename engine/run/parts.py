"""Work that turns rows into a log, done in parts that a session keeps.

After each part, the log and the number of rows that are done are committed among what is derived from the run. A later
call skips those rows. A checksum shows whether they come in the same order; if not, the work starts again and is done
whole, as no part of it would ever be of use.
"""

import itertools
import math
import time
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vatmine.errors import Stopped
from vatmine.run.resources import INTERVAL, RARITY
from vatmine.run.run import Run
from vatmine.run.state import Json
from vatmine.storage.family.log import BlockLog, Patterns

SO_FAR = "so far "  # begins the name of what is partly derived
A_STEP = 2048  # rows between two looks at the clock
GRACE = 0.5  # seconds past the time limit in which a part may still end


class Work(NamedTuple):
    batches: Iterator[Patterns]
    do: Callable[[Iterator[Patterns], BlockLog], object]  # when it returns, all that follows from those is in the log


@dataclass
class _Position:
    """How many rows have passed, with checksums that do not depend on how they were cut into batches."""

    rows: int = 0
    words: int = 0
    lengths: int = 0

    def advance(self, batch: Patterns) -> None:
        starts = batch.codes.starts
        self.rows += batch.number
        self.words = zlib.crc32(batch.codes.words[starts[0] : starts[-1]].tobytes(), self.words)
        self.lengths = zlib.crc32(np.diff(starts).tobytes(), self.lengths)


def _steps(batches: Iterator[Patterns]) -> Iterator[Patterns]:
    return (batch.part(first, first + A_STEP) for batch in batches for first in range(0, batch.number, A_STEP))


def _after(batches: Iterator[Patterns], done: _Position) -> Iterator[Patterns] | None:
    """The rows that are left; None if the first are not those that were done."""
    skipped, rest = _Position(), []
    while skipped.rows < done.rows and (batch := next(batches, None)) is not None:
        left = done.rows - skipped.rows
        skipped.advance(batch.part(0, left))
        rest = [batch.part(left, batch.number)] if left < batch.number else []
    return itertools.chain(rest, batches) if skipped == done else None


def _until(end: float, steps: Iterator[Patterns], done: _Position) -> Iterator[Patterns]:
    """At least one."""
    for step in steps:
        done.advance(step)
        yield step
        if time.monotonic() >= end:
            return


def in_parts(run: Run, phase: str, open_log: Callable[[Json | None], BlockLog], begin: Callable[[], Work]) -> BlockLog:
    """`open_log` takes a log's state. The caller holds the writer's lock if the log is in a session."""
    log = open_log(None)
    if not (run.durable and log.storage is run.storage and run.session.segment is None):
        log.delete()
        work = begin()
        work.do(work.batches, log)
        return log
    name = SO_FAR + log.prefix
    kept = run.state.derived.get(name, {}).get("state", {"log": None, "done": {}})
    log, done, work = open_log(kept["log"]), _Position(**kept["done"]), begin()
    log.discard_uncommitted()
    if (rest := _after(work.batches, done)) is None:
        with run.resources.limit.instead(math.inf):
            run.session.keep_derived(run, name, None)
            log.delete()
            work = begin()
            work.do(work.batches, log)
        return log
    _keep_parts(run, phase, name, Work(_steps(rest), work.do), log, done)
    if name in run.state.derived:
        run.session.keep_derived(run, name, None)
    return log


def _keep_parts(run: Run, phase: str, name: str, work: Work, log: BlockLog, done: _Position) -> None:
    resources, limit, steps = run.resources, run.resources.limit, work.batches
    asked = resources.allowance.checkpoint_interval
    interval = pause = INTERVAL if asked is None else asked
    following = next(steps, None)
    deadline = limit.deadline if limit.applies else math.inf
    if limit.must_advance:  # it works for as long as it took to get here, which the next call will take again
        deadline = max(deadline, 2 * time.monotonic() - resources.began)
    while following is not None:
        now = time.monotonic()
        with limit.instead(math.inf if limit.must_advance else deadline + GRACE - now):
            work.do(_until(min(now + pause, deadline), itertools.chain([following], steps), done), log)
            following = next(steps, None)
        if following is not None:
            now = time.monotonic()
            state = {"log": log.state(), "done": vars(done).copy()}
            run.session.keep_derived(run, name, {"prefix": log.prefix, "state": state})
            pause = max(interval, RARITY * (time.monotonic() - now))
            if time.monotonic() >= deadline:
                raise Stopped(f"stopped at the time limit, while {phase}")
