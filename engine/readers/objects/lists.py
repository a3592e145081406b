"""Python iterables of records: lists of labels, lists of events, lists of timed edges, trees and graphs."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.source import Job, Stream
from vatmine.readers.values import COLLECTIONS, Speller, as_label, flatten, number_lists
from vatmine.vat.bulk.parse.table import Labeller
from vatmine.vat.bulk.texts import starts_of
from vatmine.vat.records import Batch, Records, Shape

PEEK = 1000  # records that may be empty before one shows what they all are


def _groups(records: Iterator[Any], job: Job) -> Iterator[list[Any]]:
    """Lists of records with about a page of labels in each."""
    step, seen = 1, 0
    while group := list(islice(records, step)):
        if not set(map(type, group)) <= {list, tuple, set, frozenset}:
            group = [_collection(record, f"{job.name}, record {i}") for i, record in enumerate(group, seen + 1)]
        seen += len(group)
        size = len(group) + sum(map(len, group))
        step = max(1, min(8 * step, len(group) * job.batch_rows // size))
        yield group


def _collection(record: Any, where: str) -> list[Any]:
    if isinstance(record, str | bytes | Mapping) or not isinstance(record, Iterable):
        raise InputError(f"{where}: {record!r:.40} is not a list; give a list of labels or events for each record")
    return record.tolist() if isinstance(record, np.ndarray) else list(record)


def _itemsets(groups: Iterable[list[Any]], speller: Speller) -> Iterator[Batch]:
    labeller = Labeller()
    for group in groups:
        starts, labels, texts = number_lists(group, labeller, speller)
        yield Batch(Records(starts, labels), texts)


def as_events(events: list[Any]) -> list[Any]:
    """A bare label is an event of one item."""
    if set(map(type, events)) <= {list, tuple, set, frozenset}:
        return events
    return [event if isinstance(event, COLLECTIONS) else (event,) for event in events]


def _sequences(groups: Iterable[list[Any]], speller: Speller) -> Iterator[Batch]:
    labeller = Labeller()
    for group in groups:
        firsts, events = starts_of(map(len, group)), flatten(group)
        if any(issubclass(kind, COLLECTIONS) for kind in set(map(type, events))):
            starts, labels, texts = number_lists(as_events(events), labeller, speller)
        else:
            starts, (_, labels, texts) = np.arange(len(events) + 1), number_lists(group, labeller, speller)
        places = np.arange(1, len(events) + 1) - np.repeat(firsts[:-1], np.diff(firsts))
        yield Batch(Records(starts[firsts], labels, np.repeat(places, np.diff(starts))), texts)


def is_timed(event: Any) -> bool:
    if isinstance(event, Mapping):
        return True
    return isinstance(event, list | tuple) and len(event) == 2 and isinstance(event[1], COLLECTIONS)


def is_structure(record: Any) -> bool:
    """Whether this is a tree or a graph."""
    return "labels" in record if isinstance(record, Mapping) else hasattr(record, "labels") or hasattr(record, "adj")


def read(data: Iterable[Any], job: Job, speller: Speller = as_label) -> Stream:
    """The first record that is not empty, and the kind, say what the records are."""
    records, head, first = iter(data), list[Any](), None
    for record in islice(records, PEEK):
        if not head and is_structure(record):
            from vatmine.readers.objects import structures

            return structures.read(record, records, job, speller)
        head.append(record if isinstance(record, Sized) else _collection(record, f"{job.name}, record {len(head) + 1}"))
        if len(head[-1]):
            first = next(iter(head[-1]))
            break
    groups = _groups(chain(head, records), job)
    is_edge = job.wanted is Shape.EDGES and isinstance(first, list | tuple) and len(first) == 3
    is_label = (
        isinstance(first, tuple)
        and job.wanted in (None, Shape.ITEMS)
        and not isinstance(first[-1:] and first[-1], list | set)
    )
    if is_edge or (is_timed(first) and not is_label):
        from vatmine.readers.objects import timed

        return timed.read(groups, Shape.EDGES if is_edge else Shape.EVENTS, job, speller)
    if job.wanted in (Shape.EVENTS, Shape.EDGES) or (isinstance(first, COLLECTIONS) and not is_label):
        return Shape.EVENTS, _sequences(groups, speller)
    return Shape.ITEMS, _itemsets(groups, speller)
