"""Closed, maximal and generator patterns of any kind, by a join of the patterns with their parents.

Comparing one step apart is enough, because counts never rise along a chain of sub-patterns. Where `hash_join` lacks the
memory, the join is an external sort. There a pattern is struck out by a *veto*: a row with its code, size 0 and at
least its count, which therefore sorts just before it.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

from vatmine.family.hash_join import HashJoin
from vatmine.family.listing import Listing
from vatmine.family.parents import Batches, with_parents
from vatmine.family.scan import Scan
from vatmine.family.view import View, in_code_order
from vatmine.run.run import Run
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog
from vatmine.storage.parts import WHOLE, Parts
from vatmine.vat.bulk.family.batches import Patterns, concatenate, plain
from vatmine.vat.bulk.family.codes import find_leaders, paired, sides, take_codes
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes

Poll = Callable[[], None] | None


def _polled(batches: Batches, poll: Poll) -> Iterator[Patterns]:
    for batch in batches:
        if poll:
            poll()
        yield batch


class _Sorted(NamedTuple):
    """Rows in order, and facts about the first row with each one's code, or with its left side."""

    rows: Patterns
    is_first: np.ndarray
    first_sizes: I64
    first_counts: I64


class _SortJoin:
    """Rows flow from one step to the next with none held back, so any step may pause."""

    def __init__(self, run: Run, columns: int, poll: Poll = None, parts: Parts = WHOLE) -> None:
        self._run, self._columns, self._poll, self._parts = run, columns, poll, parts

    def _sorted(self, rows: Batches, columns: int, name: str) -> Iterator[_Sorted]:
        parts, poll = self._parts, self._poll
        carried: list[Patterns] = []
        for saved in parts.resumed(f"first {name}", lambda: [parts.save([*x.codes, *x[1:]]) for x in carried]) or ():
            starts, words, *numbers = parts.load(saved)
            carried.append(Patterns(Codes(starts, words), *numbers))
        for batch in _polled(in_code_order(self._run, _polled(rows, poll), columns, parts, name), poll):
            whole = concatenate([*carried, batch])
            leaders = np.empty(whole.number, np.int64)
            find_leaders(whole.codes, leaders)
            firsts = leaders[len(carried) :]
            is_first = firsts == np.arange(len(carried), whole.number)
            yield _Sorted(batch, is_first, whole.sizes[firsts], whole.counts[firsts])
            carried[:] = [whole.take(leaders[-1:])]
            parts.pause()

    def judged(self, rows: Batches, vetoed: bool = False) -> Iterator[Patterns]:
        for batch, is_first, _, _ in self._sorted(rows, self._columns, "vetoes"):
            yield batch.take((batch.sizes > 0) & (is_first != vetoed))

    def _with_parents(self, log: BlockLog, view: View) -> Iterator[tuple[Patterns, Codes, I64]]:
        for batches in Scan(log, view, self._parts, "children").in_parts():
            yield from with_parents(self._run, batches)

    def vetoing_parents(self, log: BlockLog, view: View, always: bool) -> Iterator[Patterns]:
        for part, parents, owners in self._with_parents(log, view):
            yield part
            yield plain(parents, 0, self._run.records if always else part.counts[owners], self._columns)

    def vetoing_children(self, log: BlockLog, view: View) -> Iterator[Patterns]:
        """A first sort puts each (parent, child) pair after the parent, which shows the children that fail."""

        def pairs() -> Iterator[Patterns]:
            for part, parents, owners in self._with_parents(log, view):
                yield plain(part.codes, part.sizes, part.counts)
                yield plain(paired(parents, take_codes(part.codes, owners)), 0, part.counts[owners])

        for batch, _, parent_sizes, parent_counts in self._sorted(pairs(), 0, "pairs"):
            failed = batch.take((batch.sizes == 0) & ((parent_sizes == 0) | (parent_counts <= batch.counts)))
            yield plain(sides(failed.codes)[1], 0, failed.counts, self._columns)
        for batch in Scan(log, view, self._parts, "candidates").batches():
            yield batch.take(batch.counts < self._run.records)
            self._parts.pause()


def select(family: Listing[Any], only: str, into: BlockLog, poll: Poll = None, parts: Parts = WHOLE) -> None:
    """Append the closed, maximal or generator patterns within the log's sizes, judged among those of `family`.

    Both have the same columns. `poll` is called often, and may raise.
    """
    prepare_reading()
    run, log, view = family.run, family.log, family.view
    columns = len(log.columns)

    def scan(least: int, most: int, among: Parts) -> Iterator[Patterns]:
        return _polled(Scan(log, view.sizes(least, most), among, "children").batches(), poll)

    by_size = (view.totals(log) if view.folds else log.totals).by_size
    join, sort = HashJoin(run, scan, by_size, log.header.longest, columns, parts), _SortJoin(run, columns, poll, parts)
    if join.pays:
        chosen = join.chosen(only)
    elif only == "generators":
        chosen = sort.judged(sort.vetoing_children(log, view))
    else:
        chosen = sort.judged(sort.vetoing_parents(log, view, always=only == "maximal"))
    for batch in chosen:
        into.add(batch.take((into.window.min_size <= batch.sizes) & (batch.sizes <= into.window.max_size)))


def selected_into(family: Listing[Any], only: str, storage: Storage, prefix: str) -> BlockLog:
    """As `select`, of a run's whole family. In its session, that is done in parts."""
    from vatmine.run.parts import log_in, parts_of

    run = family.run
    with ExitStack() as stack:
        stack.callback(run.resources.progress.clear)
        parts = stack.enter_context(parts_of(run, "selecting", prefix)) if storage is run.storage else WHOLE
        log = log_in(parts, storage, prefix, run.kind.is_set, family.log.columns)
        select(family, only, log, lambda: run.resources.pace("selecting", log.totals.patterns, "patterns"), parts)
    return log


def generators_by_records(run: Run, batches: Batches) -> Iterator[Patterns]:
    """Where the parents may not be among the patterns, as they can be worth less, they are counted in the records."""
    for part, parents, owners in with_parents(run, batches):
        is_generator = part.counts < run.records
        if parents.number:
            is_generator[owners[run.db.counts(parents) == part.counts[owners]]] = False
        yield part.take(is_generator)


def intersect(run: Run, batches: Batches, others: Batches, into: BlockLog) -> None:
    """Append those of the patterns that are also among the others."""
    columns = len(into.columns)

    def rows() -> Iterator[Patterns]:
        yield from batches
        yield from (plain(batch.codes, 0, run.records, columns) for batch in others)

    for batch in _SortJoin(run, columns).judged(rows(), vetoed=True):
        into.add(batch)
