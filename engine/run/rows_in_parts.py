"""Work on rows, in parts, where the rows are themselves made again by each call.

A later call skips the rows that are done. A checksum shows whether they come in the same order; if not, the work starts
again and is done whole, as no part of it would ever be of use.
"""

import itertools
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from vatmine.storage.family.log import Patterns
from vatmine.storage.parts import CannotGoOn, Parts


class RowStep(NamedTuple):
    passed: Patterns  # the next rows
    wanted: Patterns  # those of them to work on


Cut = Callable[[Iterator[Patterns]], Iterator[RowStep]]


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


def _after(batches: Iterator[Patterns], done: _Position) -> Iterator[Patterns]:
    """The rows that are left, if the first are those that were done."""
    skipped, rest = _Position(), []
    while skipped.rows < done.rows and (batch := next(batches, None)) is not None:
        left = done.rows - skipped.rows
        skipped.advance(batch.part(0, left))
        rest = [batch.part(left, batch.number)] if left < batch.number else []
    if skipped != done:
        raise CannotGoOn
    return itertools.chain(rest, batches)


def _counted(steps: Iterator[RowStep], done: _Position) -> Iterator[Patterns]:
    for step in steps:
        done.advance(step.passed)
        yield step.wanted


def rest_in_parts(batches: Iterator[Patterns], cut: Cut, parts: Parts, name: str) -> Iterator[Iterator[Patterns]]:
    """As `Parts.of`, for the rows that no earlier call has done. `cut` may read ahead of the steps that it gives."""
    done = _Position()
    parts.attributes(name, done, "rows", "words", "lengths")
    return parts.of(_counted(cut(_after(batches, done)), done))
