"""Work that turns rows into a log, in parts, where the rows are themselves made again by each call.

A later call skips the rows that are done. A checksum shows whether they come in the same order; if not, the work starts
again and is done whole, as no part of it would ever be of use.
"""

import itertools
import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vatmine.run.parts import log_in, parts_of
from vatmine.run.run import Run
from vatmine.run.state import SO_FAR
from vatmine.storage.family.log import BlockLog, Patterns

A_STEP = 2048  # rows between two looks at the clock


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


def _counted(steps: Iterator[Patterns], done: _Position) -> Iterator[Patterns]:
    for step in steps:
        done.advance(step)
        yield step


def _go_on(run: Run, phase: str, empty: BlockLog, work: Work) -> BlockLog | None:
    with parts_of(run, phase, empty.prefix) as parts:
        log, done = log_in(parts, empty.storage, empty.prefix, empty.window.is_set, empty.columns), _Position()
        parts.attributes("done", done, "rows", "words", "lengths")
        if (rest := _after(work.batches, done)) is None:
            return None
        for part in parts.of(_counted(_steps(rest), done) if parts.keeps else rest):
            work.do(part, log)
    return log


def in_parts(run: Run, phase: str, empty: BlockLog, begin: Callable[[], Work]) -> BlockLog:
    """The log, filled. The caller holds the writer's lock if that is in a session."""
    work = begin()
    if empty.storage is not run.storage:
        work.do(work.batches, empty)
        return empty
    if log := _go_on(run, phase, empty, work):
        return log
    with run.resources.limit.instead(math.inf):
        run.session.keep_derived(run, SO_FAR + empty.prefix, None)
        empty.delete()
        work = begin()
        work.do(work.batches, empty)
    return empty
