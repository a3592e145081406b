"""Bring the rows of each id together, whatever their order. Records come out by id, shorter ids first.

Rows become pieces (`pieces`), whose ids are keys (`ids`) and whose labels are numbers (`numbering`). An external sort
(`runs`) puts the pieces in order, keeping that of the input within an id, and the pieces of one id make a record.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids import ids
from vatmine.readers.grids.numbering import Numbering
from vatmine.readers.grids.pieces import Pieces, join, repeats
from vatmine.readers.grids.runs import PieceSorter
from vatmine.readers.source import Job, TwoClasses
from vatmine.readers.strings import distinct_rows
from vatmine.storage.sort import prepare_sort
from vatmine.vat.bulk import radix
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.cells import Numbers, renumber, spell_numbers
from vatmine.vat.bulk.parse.pieces import (
    Coded,
    Rows,
    cut_pieces,
    mark_repeats,
    order_by_time,
    take_pieces,
)
from vatmine.vat.bulk.parse.times import BILLION
from vatmine.vat.jit import I32, I64, Kernel, prepare
from vatmine.vat.records import NO_TIMES, NO_WORDS, Batch, Clock, Records
from vatmine.vat.texts import Texts, starts_of, texts_of

KERNELS: list[Kernel[..., Any]] = [cut_pieces, mark_repeats, order_by_time, renumber, take_pieces]
KERNELS += [spell_numbers, *radix.KERNELS, *ids.KERNELS]
NO_CLASSES = Coded(NO_WORDS, texts_of([]))
LARGEST = 1 << 62  # so that the difference of two times has 64 bits
TIME = 12  # bytes of an item's time


def _part(rows: Rows, start: int, stop: int) -> Rows:
    codes, texts = rows.ids
    owners = Coded(codes[start:stop], texts) if isinstance(texts, Texts) else Numbers(codes[start:stop], texts)
    classes = Coded(rows.classes.codes[start:stop], rows.classes.texts)
    starts = rows.starts[start : stop + 1]
    items = Coded(rows.items.codes[starts[0] : starts[-1]], rows.items.texts)
    return Rows(owners, classes, starts - starts[0], items, rows.whole[start:stop], rows.nanos[start:stop])


def _is_longer(strings: Coded, enough: int) -> bool:
    """Whether they take more than so many bytes, once each is spelled out."""
    lengths = np.diff(strings.texts.starts)
    return bool(lengths.max(initial=0) * len(strings.codes) > enough and lengths[strings.codes].sum() > enough)


def _cut(rows: Rows, longest: int) -> tuple[I64 | slice, np.ndarray]:
    """A row of each piece, and its number of items. Unless many neighbours share an id, each row is a piece."""
    ids, count = rows.ids[0], len(rows.starts) - 1
    if 4 * np.count_nonzero(repeats(ids)) < count:
        lengths = np.diff(rows.starts)
        return slice(None), lengths.astype(np.uint8) if lengths.max() < 256 else lengths
    sources, lengths = np.empty(count, np.int64), np.empty(count, np.int32)
    found = cut_pieces(ids.astype(np.int64, copy=False), rows.classes.codes, rows.starts, longest, sources, lengths)
    return sources[:found], lengths[:found].copy()


class Grouper:
    """Takes rows that all have times or all have none, and likewise classes.

    With `as_sets`, a record that is too long to hold loses its repeated items, where otherwise it is refused.
    With `step`, a batch has about so many pieces at most.
    """

    def __init__(self, job: Job, as_sets: bool = False, step: int | None = None) -> None:
        prepare(KERNELS)
        prepare_sort()
        self._job, self._as_sets, self._step = job, as_sets, step
        self._keys, self._labels = ids.IdKeys(job.parts), Numbering(job.budget.work // 8, job.parts)
        self._ticks, self._reach, self._timed = 1, 0, False
        job.parts.attributes("grouper", self, "_ticks", "_reach", "_timed")

    def batches(self, parts: Iterable[Rows]) -> Iterator[Batch]:
        """Items in input order, or by time if they have times."""
        job = self._job
        with PieceSorter(self._keys, job, job.budget.work * 3 // 5) as sorter:
            for rows in parts:
                self._observe(rows)
                for pieces in self._pieces(rows, sorter.longest_piece):
                    sorter.add(pieces)
            if (self._reach + 1) * self._ticks > LARGEST:
                raise InputError(f"{job.name}: the times have over 18 digits; round them, or count from a later start")
            job.grouped = "time" if self._timed else "id"
            whole = self._whole_records(sorter.sorted(is_slowly_read=self._step is not None))
            for records in chain.from_iterable(map(self._in_steps, whole)):
                yield self._batch(records)
                sorter.pause_after(records.key(records.number - 1))

    def _in_steps(self, records: Pieces) -> Iterator[Pieces]:
        if self._step is None:
            yield records
            return
        while records.number:
            last = records.key(min(self._step, records.number) - 1)
            first, records = records.split(records.place_of(last, after=True))
            yield join([first])

    def _observe(self, rows: Rows) -> None:
        if len(rows.whole):
            self._timed = True
            self._reach = max(self._reach, int(rows.whole.max()), -int(rows.whole.min()))
            while rows.nanos.any() and (rows.nanos % (BILLION // self._ticks)).any():
                self._ticks *= 10

    def _pieces(self, rows: Rows, longest: int) -> Iterator[Pieces]:
        """Rows are halved until each column that pieces spell out takes no more than two pages."""
        count, has_numbers = len(rows.starts) - 1, self._labels.has_room(rows.items.texts)
        columns = [rows.ids, rows.classes, *([] if has_numbers else [rows.items])]
        if count > 1 and any(
            _is_longer(each, 2 * self._job.budget.page) for each in columns if isinstance(each, Coded)
        ):
            yield from self._pieces(_part(rows, 0, count // 2), longest)
            yield from self._pieces(_part(rows, count // 2, count), longest)
            return
        if not count:
            return
        sources, lengths = _cut(rows, longest)
        classes = rows.classes.texts.take(rows.classes.codes[sources]) if len(rows.classes.codes) else None
        labels, spelled = self._labels.encode(rows.items)
        whole = np.repeat(rows.whole, np.diff(rows.starts)) if len(rows.whole) else None
        nanos = np.repeat(rows.nanos, np.diff(rows.starts)) if rows.nanos.any() else None
        yield Pieces(self._keys.of(rows.ids, sources), classes, lengths, labels, spelled, whole, nanos)

    def _whole_records(self, in_order: Iterable[Pieces]) -> Iterator[Pieces]:
        """The last id of each part is held back, as it may go on in the next."""
        held: list[Pieces] = []
        size, is_thinned = 0, False
        for pieces in in_order:
            if held:
                rest, pieces = pieces.split(pieces.place_of(held[0].key(0), after=True))
                held.append(rest)
                size += self._text_size(rest)
                if size > self._job.longest or (is_thinned and size > self._job.budget.page + 2 * held[0].weight):
                    held, is_thinned = [self._thinned(held)], True
                    size = self._text_size(held[0])
                if not pieces.number:
                    continue
                if is_thinned:
                    held, is_thinned = [self._thinned(held)], False
            whole, last = pieces.split(pieces.place_of(pieces.key(pieces.number - 1), after=False))
            if held or whole.number:
                whole, held = join([*held, whole]), []
                yield whole
            held, size = [join([last])], self._text_size(last)
        if held:
            whole, held = self._thinned(held) if is_thinned else join(held), []
            yield whole

    def _text_size(self, pieces: Pieces) -> int:
        """The bytes of input that the items stand for."""
        return self._labels.text_size(pieces.labels, pieces.spelled) + len(pieces.labels) * (1 + TIME * self._timed)

    def _thinned(self, parts: list[Pieces]) -> Pieces:
        """One record with each item once. `parts` is emptied on the way."""
        job = self._job
        if not self._as_sets or self._timed:
            raise job.too_long(job.name)
        record = parts.pop(0)
        while True:
            codes, _ = self._labels.decode(record.labels, record.spelled)
            record = record.with_items(np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1)))
            if self._text_size(record) > job.longest:
                raise job.too_long(job.name)
            if not parts:
                break
            record = join([record, parts.pop(0)])
        name = self._job.id_text(self._keys.texts(record.ids).at(0))
        job.note(
            f"id {name!r} has too many rows to keep, so each of its items is kept once; no itemset's count changes"
        )
        return record

    def _batch(self, pieces: Pieces) -> Batch:
        is_first = ~repeats(pieces.ids)
        firsts = np.flatnonzero(is_first)
        starts = starts_of(pieces.lengths)[np.append(firsts, pieces.number)]
        names = self._keys.texts(pieces.ids if len(firsts) == pieces.number else pieces.ids.take(firsts))
        codes, labels = self._labels.decode(pieces.labels, pieces.spelled)
        classes = pieces.classes and self._classes(pieces.classes, np.cumsum(is_first) - 1, names)
        return Batch(self._records(starts, codes, pieces), labels, names, classes, Clock(ticks=self._ticks))

    def _classes(self, classes: Texts, records: I64, names: Texts) -> Texts:
        """Each record's class, from those of its pieces, of which some may have none."""
        filled = np.flatnonzero(np.diff(classes.starts))
        classes, records = classes.take(filled), records[filled]
        goes_on = repeats(records)
        if (differs := goes_on & ~repeats(classes)).any():
            name = names.at(records[np.argmax(differs)])
            fault = TwoClasses(
                f"{self._job.name}: the rows of id {self._job.id_text(name)!r} have different classes; give them one"
            )
            fault.record = name
            raise fault
        if np.count_nonzero(~goes_on) < names.number:
            record = self._job.id_text(names.at(int(np.argmin(np.bincount(records, minlength=names.number)))))
            raise InputError(f"{self._job.name}: id {record!r} has no class; give it one, or drop it with --where")
        return classes.take(np.flatnonzero(~goes_on))

    def _records(self, starts: I64, codes: I32, pieces: Pieces) -> Records:
        if pieces.whole is None:
            return Records(starts, codes)
        times = pieces.whole * self._ticks
        if pieces.nanos is not None:
            times += pieces.nanos // (BILLION // self._ticks)
        rows = np.arange(len(codes), dtype=np.int32)
        order_by_time(starts, times, rows, np.empty(len(codes), np.int32))
        return Records(starts, codes[rows], times[rows])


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
