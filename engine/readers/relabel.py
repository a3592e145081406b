"""What happens to the batches of every reader: missing labels go, groups and ancestors come, classes are added."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.options.reading import is_path
from vatmine.readers.files import TextFile
from vatmine.readers.source import Job
from vatmine.readers.strings import all_composed, among, used_only
from vatmine.readers.values import as_label, number_cells
from vatmine.vat.jit import I32, I64
from vatmine.vat.records import Batch, Records
from vatmine.vat.texts import ragged_take, starts_of


def keep_rows(records: Records, kept: np.ndarray) -> Records:
    times = records.times[kept] if len(records.times) else records.times
    return Records(starts_of(kept)[records.starts], records.labels[kept], times)


def in_one_form(batch: Batch) -> Batch:
    """With accents composed, so that labels that look the same are the same."""
    return replace(batch, labels=all_composed(batch.labels))


def without(batch: Batch, tokens: Iterable[str]) -> Batch:
    """Items or events without these labels and the empty one. Their records still count."""
    dropped = among(batch.labels, tokens)
    if not dropped.any():
        return batch
    records = keep_rows(batch.records, ~dropped[batch.records.labels])
    codes, labels = used_only(records.labels, batch.labels)
    return replace(batch, records=records._replace(labels=codes), labels=labels)


def substitute(records: Records, starts: I64, members: I32) -> Records:
    """Items or events with each label i replaced by `members[starts[i]:starts[i + 1]]`."""
    rows, places = ragged_take(starts, records.labels)
    times = np.repeat(records.times, np.diff(rows)) if len(records.times) else records.times
    return Records(rows[records.starts], members[places], times)


def as_events(batch: Batch) -> Batch:
    """Items, each as an event of its own."""
    starts = batch.records.starts
    times = np.arange(1, starts[-1] + 1) - np.repeat(starts[:-1], np.diff(starts))
    return replace(batch, records=batch.records._replace(times=times))


def part_of(batch: Batch, chosen: np.ndarray) -> Batch:
    """Some of its records."""
    records = batch.records.take(chosen)
    codes, labels = used_only(records.labels, batch.labels)
    ids, classes = (texts and texts.take(chosen) for texts in (batch.ids, batch.classes))
    outcomes = None if batch.outcomes is None else batch.outcomes[chosen]
    return Batch(records._replace(labels=codes), labels, ids, classes, batch.clock, outcomes, batch.values)


def bounded(batches: Iterable[Batch], rows: int) -> Iterator[Batch]:
    """Cut a batch that has far more than `rows` rows into several."""
    for batch in batches:
        starts = batch.records.starts
        if starts[-1] <= 2 * rows or len(starts) == 2:
            yield batch
            continue
        for chosen in np.split(np.arange(len(starts) - 1), np.flatnonzero(np.diff(starts[:-1] // rows)) + 1):
            yield part_of(batch, chosen)


def of_kept_records(given: Iterable[Any], seen: int, job: Job, skipped: deque[int]) -> Iterator[Any]:
    """Those after the first `seen`."""
    passed = seen + job.invalid - len(skipped)
    rest = islice(given, passed, None)
    return _without_skipped(rest, passed, skipped) if job.reading.skip_invalid else rest


def _without_skipped(classes: Iterable[Any], first: int, skipped: deque[int]) -> Iterator[Any]:
    """A reader names a skipped record before it gives any later one."""
    for position, each in enumerate(classes, first):
        if skipped and skipped[0] == position:
            skipped.popleft()
        else:
            yield each


def given_classes(job: Job) -> Iterator[Any]:
    given: Iterable[Any] = job.reading.classes
    if is_path(given):
        given = TextFile(os.fspath(job.reading.classes), job.reading.encoding).bare_lines(job.longest)
    return iter(given)


def with_classes(batches: Iterable[Batch], job: Job) -> Iterator[Batch]:
    name = os.fspath(job.reading.classes) if is_path(job.reading.classes) else "classes"
    seen: int = job.parts.resumed("classes seen", lambda: seen) or 0
    classes = of_kept_records(given_classes(job), seen, job, job.unclassed)
    for batch in batches:
        part = list(islice(classes, batch.records.number))
        codes, names = number_cells(part, as_label)
        if (lacking := (np.diff(names.starts) == 0)[codes]).any():
            raise InputError(f"{name}: record {seen + np.argmax(lacking) + 1} has no class; give each record one")
        seen += len(part)
        if len(part) < batch.records.number:
            raise InputError(f"{name}: there are {seen:,} classes, but more records; give each record one")
        yield replace(batch, classes=all_composed(names).take(codes))
    if seen and list(islice(classes, 1)):
        raise InputError(f"{name}: there are more classes than the {seen:,} records; give each record one")
    if seen and job.unclassed:
        raise InputError(f"{name}: there are fewer classes than records; give each record one, skipped or not")
