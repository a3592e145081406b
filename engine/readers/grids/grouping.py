"""Bring the rows of each id together, whatever their order, with an external sort. Records come out by id."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import text_of
from vatmine.readers.source import Job
from vatmine.readers.strings import concatenate, distinct_rows
from vatmine.storage.sort import Sorter, prepare_sort
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.pieces import (
    LENGTH,
    NUMBER,
    TIME,
    Coded,
    Groups,
    Rows,
    last_record,
    order_by_time,
    pack,
    unpack,
)
from vatmine.vat.bulk.parse.times import BILLION
from vatmine.vat.jit import I64, Kernel, prepare
from vatmine.vat.records import NO_TIMES, NO_WORDS, Batch, Clock, Records
from vatmine.vat.texts import Texts, gather, starts_of, texts_of

T = TypeVar("T")
KERNELS: list[Kernel[..., Any]] = [pack, last_record, unpack, order_by_time]
NO_CLASSES = Coded(NO_WORDS, texts_of([]))
LARGEST = 1 << 62  # so that the difference of two times has 64 bits


def _part(rows: Rows, start: int, stop: int) -> Rows:
    ids, classes = (Coded(each.codes[start:stop], each.texts) for each in (rows.ids, rows.classes))
    starts = rows.starts[start : stop + 1]
    items = Coded(rows.items.codes[starts[0] : starts[-1]], rows.items.texts)
    return Rows(ids, classes, starts - starts[0], items, rows.whole[start:stop], rows.nanos[start:stop])


def _pieces(rows: Rows, first: int, enough: int) -> Iterator[Texts]:
    """A piece spells out each label, so rows whose labels are long are halved until they take `enough` bytes."""
    count = len(rows.ids.codes)
    size = sum(int(np.diff(part.texts.starts)[part.codes].sum()) for part in (rows.ids, rows.classes, rows.items))
    if size > enough and count > 1:
        yield from _pieces(_part(rows, 0, count // 2), first, enough)
        yield from _pieces(_part(rows, count // 2, count), first + count // 2, enough)
        return
    size += count * (NUMBER + 2 * LENGTH) + len(rows.items.codes) * (LENGTH + TIME * bool(len(rows.whole))) + 8
    pieces = Texts(np.empty(count + 1, np.int64), np.empty(size, np.uint8))
    count = pack(rows, first, pieces)
    yield Texts(pieces.starts[: count + 1], pieces.data[: pieces.starts[count]])


class Grouper:
    """Takes rows that all have times or all have none, and likewise classes."""

    def __init__(self, job: Job) -> None:
        prepare(KERNELS)
        prepare_sort()
        self._job, self._labeller = job, Labeller()
        self._rows, self._ticks, self._reach = 0, 1, 0
        self._timed = self._classed = False

    def batches(self, parts: Iterable[Rows]) -> Iterator[Batch]:
        """Items in input order, or by time if they have times."""
        job = self._job
        with Sorter(job.scratch, job.budget.work * 2 // 5, job.budget.threads) as sorter, ThreadPoolExecutor(1) as pool:

            def beside(task: Callable[..., T], *args: Any) -> Callable[[], T]:
                """The sorter works a step ahead on a second thread, if there may be one. Call for the result."""
                return pool.submit(task, *args).result if job.budget.threads > 1 else partial(task, *args)

            added = beside(sorter.add, texts_of([]))
            for rows in parts:
                for pieces in _pieces(rows, self._rows, 2 * job.budget.page):
                    added()
                    added = beside(sorter.add, pieces)
                self._observe(rows)
            added()
            if (self._reach + 1) * self._ticks > LARGEST:
                raise InputError(f"{job.name}: the times have over 18 digits; round them, or count from a later start")
            records = self._whole_records(sorter.sorted())
            following = beside(next, records, None)
            while whole := following():
                is_small = len(whole.data) <= 2 * job.budget.page  # there is no room for two huge records
                following = beside(next, records, None) if is_small else partial(next, records, None)
                yield self._batch(whole)

    def _observe(self, rows: Rows) -> None:
        self._rows += len(rows.ids.codes)
        self._classed |= len(rows.classes.codes) > 0
        if len(rows.whole):
            self._timed = True
            self._reach = max(self._reach, int(rows.whole.max()), -int(rows.whole.min()))
            while rows.nanos.any() and (rows.nanos % (BILLION // self._ticks)).any():
                self._ticks *= 10

    def _whole_records(self, sorted_pieces: Iterable[Texts]) -> Iterator[Texts]:
        held: list[Texts] = []
        size, enough = 0, self._job.budget.page
        for pieces in sorted_pieces:
            held.append(pieces)
            size += len(pieces.data)
            if size >= enough:
                held = [pieces := concatenate(held)]
                if cut := last_record(pieces):
                    yield Texts(pieces.starts[: cut + 1], pieces.data[: pieces.starts[cut]])
                    held = [concatenate([Texts(pieces.starts[cut:], pieces.data)])]
                size = len(held[0].data)
                enough = max(self._job.budget.page, size * 3 // 2)
                if size > self._job.longest:
                    raise self._job.too_long(self._job.name)
        if held:
            pieces, held = concatenate(held), []
            yield pieces

    def _batch(self, pieces: Texts) -> Batch:
        data, records = pieces.data, pieces.number + 1
        items = len(data) // (TIME + 1) if self._timed else len(data)
        times = items * self._timed
        starts, ids, classes, whole = (np.empty(size, np.int64) for size in (records, 2 * records, 2 * records, times))
        out = Groups(starts, ids, classes, np.empty(items, np.int32), whole, np.empty(times, np.int32))
        starts[0] = 0
        count, labels = self._labeller.run(data, lambda table: unpack(pieces, self._timed, table, out))
        batch = Batch(self._records(out, max(count, 0)), labels, gather(data, ids[: 2 * abs(count)]))
        assert batch.ids is not None
        if count < 0:
            record = text_of(batch.ids.at(-count - 1))
            raise InputError(f"{self._job.name}: the rows of id {record!r} have different classes; give them one")
        named = gather(data, classes[: 2 * count]) if self._classed else None
        if named and not (lengths := np.diff(named.starts)).all():
            record = text_of(batch.ids.at(int(np.argmin(lengths))))
            raise InputError(f"{self._job.name}: id {record!r} has no class; give it one, or drop it with --where")
        return replace(batch, classes=named, clock=Clock(ticks=self._ticks))

    def _records(self, out: Groups, count: int) -> Records:
        starts = out.starts[: count + 1].copy()
        size = starts[-1]
        if not self._timed:
            return Records(starts, out.labels[:size].copy())
        times = out.whole[:size]
        if self._ticks > 1:
            times *= self._ticks
            times += out.nanos[:size] // (BILLION // self._ticks)
        rows = np.arange(size, dtype=np.int32)
        order_by_time(starts, times, rows, out.nanos)
        return Records(starts, out.labels[rows], times[rows])


def sequences_of(lines: Iterable[tuple[Batch, I64]], job: Job) -> Iterator[Batch]:
    """Records that each have an id and a time are the events of sequences."""

    def rows(batch: Batch, times: I64) -> Rows:
        assert batch.ids is not None
        ids, items = Coded(np.arange(len(times), dtype=np.int32), batch.ids), Coded(batch.records.labels, batch.labels)
        return Rows(ids, NO_CLASSES, batch.records.starts, items, times, np.zeros(len(times), np.int32))

    return Grouper(job).batches(rows(*part) for part in lines)


def as_graphs(batch: Batch, labeller: Labeller) -> Batch:
    """From three items an edge (source, target, label) to graphs whose vertices are their labels."""
    edges, counts = batch.records.labels.reshape(-1, 3), np.diff(batch.records.starts) // 3
    owners = np.repeat(np.arange(len(counts)), counts)
    ends, vertices = distinct_rows(np.column_stack([np.repeat(owners, 2), edges[:, :2].ravel()]), labeller)
    first_vertex, first_edge = starts_of(np.bincount(vertices[:, 0], minlength=len(counts))), starts_of(counts)
    labels, sources, targets = np.full((3, len(vertices) + len(edges)), -1, np.int32)
    labels[np.arange(len(vertices)) + first_edge[vertices[:, 0]]] = vertices[:, 1]
    rows = np.arange(len(edges)) + first_vertex[owners + 1]
    labels[rows], (sources[rows], targets[rows]) = edges[:, 2], ends.reshape(-1, 2).T - first_vertex[owners]
    return replace(batch, records=Records(first_vertex + first_edge, labels, NO_TIMES, sources, targets))
