"""Count patterns in records, or list the records of each: the Python side of `vatmine.vat.bulk.family.match`."""

import queue
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.errors import BudgetError, Stopped, need
from vatmine.family.columns import OCCURRENCES, class_order
from vatmine.family.threads import in_order
from vatmine.kinds.plain import PlainKind
from vatmine.storage.family.log import BlockLog
from vatmine.vat import frames
from vatmine.vat.bulk.family import match
from vatmine.vat.bulk.family.batches import Patterns, concatenate
from vatmine.vat.bulk.family.codes import part_of
from vatmine.vat.jit import I32, I64, Kernel, prepare
from vatmine.vat.patterns import Codes
from vatmine.vat.records import NO_WORDS, Records
from vatmine.vat.search.workspace import TOO_LARGE, Workspace

if TYPE_CHECKING:
    from vatmine.family import Family
    from vatmine.run.run import Run

WIDEST = 128  # words in a bitset, so that the steps of a code stay in the nearest cache
BITSET_BYTES = 4 * MB
LISTED = 1 << 18  # records that one call lists
GATHERED = 1 << 19  # words and figures of the patterns that share a scan of the data


class Hits(NamedTuple):
    """Pattern `patterns[i]` is in record `records[i]`."""

    patterns: I64
    records: I64


class Matcher:
    """Safe on threads. Codes are not empty."""

    def __init__(self, run: "Run") -> None:
        self.run = run
        self._idle: queue.SimpleQueue[Workspace] = queue.SimpleQueue()
        self._busy: set[Workspace] = set()

    @cached_property
    def _kernel(self) -> Kernel[[frames.Search, match.Scan, Codes, int], int]:
        kind = self.run.kind
        kernel = match.match_sets if kind.is_set else match.matcher_of(kind.driver().enter, kind.contains())
        prepare([kernel, match.fill_bitsets])
        return kernel

    @contextmanager
    def _search(self) -> Iterator[frames.Search]:
        budget = self.run.budget
        try:
            workspace = self._idle.get_nowait()
        except queue.Empty:
            workspace = self.run.workspace(budget.work // 2 // budget.threads)
        self._busy.add(workspace)
        try:
            yield workspace.search
        finally:
            self._busy.remove(workspace)
        if not workspace.registers[frames.STOP]:
            self._idle.put(workspace)

    def _stop(self) -> None:
        for workspace in list(self._busy):
            workspace.pause(stop=True)

    def _scan(self, codes: Codes, records: Records, classes: I32, figures: I64, found: I32) -> Iterator[Hits]:
        """Add to `figures`, a part of the records at a time. With room in `found`, yield what is found."""
        rows = np.full(len(self.run.alphabet), -1, np.int32)
        rows[codes.words[codes.words >= 0]] = 0
        labels, depth = np.flatnonzero(rows == 0), int(np.diff(codes.starts).max(initial=0)) + 1
        rows[labels] = np.arange(len(labels))
        width = max(1, min(WIDEST, -(-records.number // 64), BITSET_BYTES // 8 // (len(labels) + depth)))
        kernel = self._kernel
        with self._search() as search:
            for first in range(0, records.number, 64 * width):
                part = records._replace(starts=records.starts[first : first + 64 * width + 1])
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
                    if done == match.FULL:
                        raise BudgetError(TOO_LARGE)
                    if before is not None:
                        patterns = np.repeat(np.arange(start, codes.number), figures[start:, match.RECORDS] - before)
                        yield Hits(patterns, found[: len(patterns)].astype(np.int64) + first)

    def hits(self, codes: Codes, records: Records) -> Iterator[Hits]:
        """In bounded parts. The records of one pattern come in order."""
        figures = np.zeros((codes.number, match.CLASSES), np.int64)
        return self._scan(codes, records, NO_WORDS, figures, np.empty(LISTED, np.int32))

    def figures_in(self, codes: Codes, records: Records, classes: I32 = NO_WORDS) -> I64:
        """A row a pattern: its count, its occurrences and, given the records' classes, its count in each."""
        columns = match.CLASSES + (len(self.run.data.class_names) if len(classes) else 0)
        figures = np.zeros((codes.number, columns), np.int64)
        next(self._scan(codes, records, classes, figures, NO_WORDS), None)
        return figures

    @cached_property
    def _first_page(self) -> Records:
        return self.run.data.records(0, self.run.alphabet.recode)

    def page(self, page: int) -> Records:
        return self.run.data.records(page, self.run.alphabet.recode) if page else self._first_page

    def figures(
        self, codes: Codes, by_class: bool = False, threads: int | None = None, poll: Callable[[], None] | None = None
    ) -> I64:
        """As `figures_in`, for all the run's records."""
        data, threads = self.run.data, threads or self.run.budget.threads
        total = np.zeros((codes.number, match.CLASSES + by_class * len(data.class_names)), np.int64)
        step = max(1, codes.number if data.facts.pages >= 2 * threads else -(-codes.number // threads))

        def job(task: tuple[int, int]) -> tuple[int, I64]:
            page, first = task
            classes = data.classes(page) if by_class else NO_WORDS
            return first, self.figures_in(part_of(codes, first, first + step), self.page(page), classes)

        tasks = ((page, first) for page in range(data.facts.pages) for first in range(0, codes.number, step))
        for first, figures in in_order(job, tasks, threads, self._stop):
            total[first : first + step] += figures
            if poll:
                poll()
        return total

    def counts(self, codes: Codes, threads: int | None = None) -> I64:
        return self.figures(codes, threads=threads)[:, match.RECORDS].copy()

    def matrix(self, batches: Iterable[Patterns]) -> Any:
        """The sparse array of records by patterns."""
        sparse, data = need("scipy.sparse", "ml"), self.run.data
        rows, columns, done = [NO_WORDS], [NO_WORDS], 0
        for batch in batches:
            for page in range(data.facts.pages):
                first = data.first_record(page)
                for hits in self.hits(batch.codes, self.page(page)):
                    rows.append((hits.records + first).astype(np.int32))
                    columns.append((hits.patterns + done).astype(np.int32))
            done += batch.number
        places = np.concatenate(rows), np.concatenate(columns)
        return sparse.csr_array((np.ones(len(places[0]), np.int32), places), shape=(self.run.records, done))


class PlainMatcher(Matcher):
    """For kinds written in Python."""

    def _scan(self, codes: Codes, records: Records, classes: I32, figures: I64, found: I32) -> Iterator[Hits]:
        kind, patterns = self.run.kind, list(map(tuple, codes.tolist()))
        assert isinstance(kind, PlainKind)
        for record in range(records.number):
            entry = np.asarray(kind.entry(records.take(np.array([record]))), np.int32)
            held = np.flatnonzero([kind.holds(code, entry) for code in patterns])
            figures[held, : match.CLASSES] += 1
            if len(classes):
                figures[held, match.CLASSES + classes[record]] += 1
            if len(found):
                yield Hits(held, np.full(len(held), record))


def matcher_for(run: "Run") -> Matcher:
    return PlainMatcher(run) if isinstance(run.kind, PlainKind) else Matcher(run)


def gathered(batches: Iterable[Patterns], columns: int = 0) -> Iterator[Patterns]:
    """Batches of the size that is worth a scan of the data, for this many figures a pattern."""
    held: list[Patterns] = []
    weight, step = 0, max(1, GATHERED // (columns + 1))
    for batch in batches:
        for first in range(0, batch.number, step):
            held.append(batch.part(first, first + step))
            weight += len(held[-1].codes.words) + columns * held[-1].number
            if weight >= GATHERED:
                yield concatenate(held)
                held, weight = [], 0
    if held:
        yield concatenate(held)


def count_into(run: "Run", batches: Iterable[Patterns], into: BlockLog, poll: Callable[[], None] | None = None) -> None:
    """Count patterns in the run's records, and append them with the columns that the log has."""
    matcher, occurrences = matcher_for(run), OCCURRENCES in into.columns
    by_class = len(into.columns) > occurrences
    wanted = [match.OCCURRENCES] * occurrences + [match.CLASSES + number for number in class_order(run) * by_class]
    for batch in gathered(batches, match.CLASSES + len(wanted)):
        figures = matcher.figures(batch.codes, by_class, poll=poll)
        into.add(Patterns(batch.codes, batch.sizes, figures[:, match.RECORDS].copy(), figures[:, wanted].ravel()))


def annotate(family: "Family", into: BlockLog, poll: Callable[[], None] | None = None) -> None:
    """Copy a family to a log whose columns are `stored_columns(run)`. `poll` is called often, and may raise."""
    count_into(family.run, family.view.scan(family.log), into, poll)
