"""Closed, maximal and generator patterns of any kind, by a join of the patterns with their parents.

Comparing one step apart is enough, because counts never rise along a chain of sub-patterns. Where `hash_join` lacks the
memory, the join is an external sort. There a pattern is struck out by a *veto*: a row with its code, size 0 and at
least its count, which therefore sorts just before it.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from vatmine.family.hash_join import HashJoin
from vatmine.family.listing import Listing
from vatmine.family.parents import Batches, with_parents
from vatmine.family.view import in_code_order
from vatmine.run.run import Run
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family.batches import Patterns, concatenate, plain
from vatmine.vat.bulk.family.codes import find_leaders, paired, sides, take_codes
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import I64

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


def _sorted(run: Run, rows: Batches, columns: int, poll: Poll) -> Iterator[_Sorted]:
    carried: list[Patterns] = []
    for batch in _polled(in_code_order(run, _polled(rows, poll), columns), poll):
        whole = concatenate([*carried, batch])
        leaders = np.empty(whole.number, np.int64)
        find_leaders(whole.codes, leaders)
        firsts = leaders[len(carried) :]
        yield _Sorted(batch, firsts == np.arange(len(carried), whole.number), whole.sizes[firsts], whole.counts[firsts])
        carried = [whole.take(leaders[-1:])]


def _judged(run: Run, rows: Batches, columns: int, poll: Poll, vetoed: bool = False) -> Iterator[Patterns]:
    for batch, is_first, _, _ in _sorted(run, rows, columns, poll):
        yield batch.take((batch.sizes > 0) & (is_first != vetoed))


def _vetoing_parents(run: Run, batches: Batches, columns: int, always: bool) -> Iterator[Patterns]:
    for part, parents, owners in with_parents(run, batches):
        yield part
        yield plain(parents, 0, run.records if always else part.counts[owners], columns)


def _vetoing_children(run: Run, scan: Callable[[], Batches], columns: int, poll: Poll) -> Iterator[Patterns]:
    """A first sort puts each (parent, child) pair after the parent, which shows the children that fail."""

    def pairs() -> Iterator[Patterns]:
        for part, parents, owners in with_parents(run, scan()):
            yield plain(part.codes, part.sizes, part.counts)
            yield plain(paired(parents, take_codes(part.codes, owners)), 0, part.counts[owners])

    for batch, _, parent_sizes, parent_counts in _sorted(run, pairs(), 0, poll):
        failed = batch.take((batch.sizes == 0) & ((parent_sizes == 0) | (parent_counts <= batch.counts)))
        yield plain(sides(failed.codes)[1], 0, failed.counts, columns)
    for batch in scan():
        yield batch.take(batch.counts < run.records)


def select(family: Listing[Any], only: str, into: BlockLog, poll: Poll = None) -> None:
    """Append the closed, maximal or generator patterns within the log's sizes, judged among those of `family`.

    Both have the same columns. `poll` is called often, and may raise.
    """
    prepare_reading()
    run, log, view = family.run, family.log, family.view
    columns = len(log.columns)

    def scan(least: int, most: int) -> Batches:
        return _polled(view.sizes(least, most).scan(log), poll)

    join = HashJoin(run, scan, (view.totals(log) if view.folds else log.totals).by_size, log.header.longest, columns)
    if join.pays:
        chosen = join.chosen(only)
    elif only == "generators":
        chosen = _judged(run, _vetoing_children(run, lambda: view.scan(log), columns, poll), columns, poll)
    else:
        chosen = _judged(run, _vetoing_parents(run, view.scan(log), columns, only == "maximal"), columns, poll)
    for batch in chosen:
        into.add(batch.take((into.window.min_size <= batch.sizes) & (batch.sizes <= into.window.max_size)))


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

    for batch in _judged(run, rows(), columns, None, vetoed=True):
        into.add(batch)
