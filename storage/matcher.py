"""Find which of some given records contain which patterns: the Python side of `vatmine.vat.bulk.family.match`."""

import itertools
import queue
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from vatmine.buffer.budget import MB, Budget
from vatmine.errors import BudgetError, Stopped
from vatmine.storage.bitmaps import cut
from vatmine.storage.forks import cached_property
from vatmine.vat import frames
from vatmine.vat.bulk.family import match
from vatmine.vat.jit import I32, I64
from vatmine.vat.patterns import Codes
from vatmine.vat.records import NO_WORDS, Records
from vatmine.vat.search.workspace import TOO_LARGE, Goal, Workspace

WIDEST = 128  # words in a bitset, so that the steps of a code stay in the nearest cache
BITSET_BYTES = 4 * MB
LISTED = 1 << 18  # records that one call lists

Match = Callable[[frames.Search, match.Scan, Codes, int], int]


class Matching(Protocol):
    """What the matcher asks of a kind."""

    is_set: ClassVar[bool]

    def matching_kernel(self) -> Match: ...

    def matched_labels(self, labels: int) -> int: ...

    def as_matched(self, codes: Codes, records: Records) -> tuple[Codes, Records]: ...

    def arena_words(self, memory: int) -> int: ...

    def workspace(self, goal: Goal, arena_words: int) -> Workspace: ...


class Hits(NamedTuple):
    """Pattern `patterns[i]` is in record `records[i]`."""

    patterns: I64
    records: I64


class Matcher:
    """Safe on threads. Codes are not empty, and their labels and those of the records are below `labels`."""

    def __init__(self, kind: Matching, labels: int, budget: Budget) -> None:
        self._kind, self._labels, self._budget = kind, kind.matched_labels(labels), budget
        self._idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()
        self._busy: set[Workspace] = set()

    def hits(self, codes: Codes, records: Records) -> Iterator[Hits]:
        """In bounded parts. The records of one pattern come in order."""
        figures = np.zeros((codes.number, match.CLASSES), np.int64)
        return self._scan(codes, records, NO_WORDS, figures, np.empty(LISTED, np.int32))

    def figures(self, codes: Codes, records: Records, classes: I32 = NO_WORDS, class_count: int = 0) -> I64:
        """A row a pattern: its count, its occurrences and, given each record's class, its count in each class."""
        figures = np.zeros((codes.number, match.CLASSES + class_count), np.int64)
        next(self._scan(codes, records, classes, figures, NO_WORDS), None)
        return figures

    def found_in(self, codes: Codes, records: Records) -> NDArray[np.bool_]:
        """Whether each pattern is in any of the records."""
        return self.figures(codes, records)[:, match.RECORDS] > 0

    def stop(self) -> None:
        """Make the calls that are running raise Stopped."""
        for workspace in list(self._busy):
            workspace.pause(stop=True)

    @cached_property
    def _match(self) -> Match:
        return self._kind.matching_kernel()

    @contextmanager
    def _search(self) -> Iterator[frames.Search]:
        try:
            workspace = self._idle.get_nowait()
        except queue.Empty:
            words = self._kind.arena_words(self._budget.work // 2 // self._budget.threads)
            workspace = self._kind.workspace(Goal(self._labels), words)
        self._busy.add(workspace)
        try:
            yield workspace.search
        finally:
            self._busy.remove(workspace)
        if not workspace.registers[frames.STOP]:
            self._idle.put(workspace)

    def _scan(self, codes: Codes, records: Records, classes: I32, figures: I64, found: I32) -> Iterator[Hits]:
        """Add to `figures`, a part of the records at a time. With room in `found`, yield what is found."""
        codes, records = self._kind.as_matched(codes, records)
        rows = np.full(self._labels, -1, np.int32)
        rows[codes.words[codes.words >= 0]] = 0
        labels, depth = np.flatnonzero(rows == 0), int(np.diff(codes.starts).max(initial=0)) + 1
        rows[labels] = np.arange(len(labels))
        width = max(1, min(WIDEST, -(-records.number // 64), BITSET_BYTES // 8 // (len(labels) + depth)))
        kernel = self._match
        with self._search() as search:
            for first, part in zip(itertools.count(0, 64 * width), cut(records, 64 * width), strict=False):
                bitsets, steps = np.zeros(len(labels) * width, np.int64), np.zeros(depth * width, np.int64)
                entries = np.full(part.number, match.NOT_ENTERED, np.int32)
                scan = match.Scan(part, width, rows, bitsets, steps, entries, classes[first:], figures.ravel(), found)
                match.fill_bitsets(scan)
                search.registers[frames.TOP] = done = 0
                while done < codes.number:
                    start, before = done, figures[done:, match.RECORDS].copy() if len(found) else None
                    done = kernel(search, scan, codes, start)
                    if search.registers[frames.STOP]:
                        raise Stopped("stopped")
                    if done == match.NO_ROOM:
                        raise BudgetError(TOO_LARGE)
                    if before is not None:
                        patterns = np.repeat(np.arange(start, codes.number), figures[start:, match.RECORDS] - before)
                        yield Hits(patterns, found[: len(patterns)].astype(np.int64) + first)
