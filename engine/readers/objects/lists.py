"""Python iterables of records: lists of labels, lists of events, lists of timed edges, trees and graphs."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.objects import structures
from vatmine.readers.objects.events import as_events, is_timed
from vatmine.readers.sizes import VALUE, size_of
from vatmine.readers.source import Job, Stream
from vatmine.readers.values import COLLECTIONS, Speller, as_label, flatten, number_lists
from vatmine.storage.parts import WHOLE, Parts
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.records import Batch, Records, Shape
from vatmine.vat.texts import starts_of

MOST_UNSEEN = 256  # records that are taken before any of them is measured
PEEK = 1000  # records that may be empty before one shows what they all are


def _groups(records: Iterator[Any], job: Job) -> Iterator[list[Any]]:
    """Lists of records with about a page of labels in each. The text of one record in each step is measured."""
    group: list[Any] = []
    step, seen, size = 1, 0, 0
    while part := _collections(list(islice(records, step)), seen, job):
        seen += len(part)
        per_label = max(VALUE, size_of(part[-1]) // (len(part[-1]) + 1) // 2)
        added = (len(part) + sum(map(len, part))) * per_label
        step = max(1, min(8 * step, MOST_UNSEEN, len(part) * job.budget.page // added))
        group += part
        size += added
        if size >= job.budget.page:
            yield group
            group, size = [], 0
    if group:
        yield group


def _collections(records: list[Any], seen: int, job: Job) -> list[Any]:
    if set(map(type, records)) <= {list, tuple, set, frozenset}:
        return records
    return [_collection(record, f"{job.name}, record {i}") for i, record in enumerate(records, seen + 1)]


def checked(groups: Iterable[list[Any]], job: Job, parts: Parts = WHOLE) -> Iterator[list[Any]]:
    """Groups of values that must each be a record."""
    seen: int = parts.resumed("given records", lambda: seen) or 0
    for group in groups:
        yield _collections(group, seen, job)
        seen += len(group)


def _collection(record: Any, where: str) -> list[Any]:
    if isinstance(record, str | bytes | Mapping) or not isinstance(record, Iterable):
        raise InputError(f"{where}: {record!r:.40} is not a list; give a list of labels or events for each record")
    return record.tolist() if isinstance(record, np.ndarray) else list(record)


def _itemsets(groups: Iterable[list[Any]], speller: Speller) -> Iterator[Batch]:
    labeller = Labeller()
    for group in groups:
        starts, labels, texts = number_lists(group, labeller, speller)
        yield Batch(Records(starts, labels), texts)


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


def is_structure(record: Any) -> bool:
    """Whether this is a tree or a graph."""
    return "labels" in record if isinstance(record, Mapping) else hasattr(record, "labels") or hasattr(record, "adj")


def read(data: Iterable[Any], job: Job, speller: Speller = as_label) -> Stream:
    records = iter(data)
    head = []
    for record in islice(records, PEEK):
        head.append(record)
        if record is not None:  # which RDKit gives for a molecule that it rejects
            break
    last = head[-1] if head else None
    are_smiles = job.reading.format == "smiles" or (isinstance(last, str) and job.wanted is Shape.GRAPH)
    if are_smiles or hasattr(last, "GetBondWithIdx"):
        from vatmine.readers.objects import molecules

        return molecules.read(chain(head, records), job)
    if head and is_structure(head[0]):
        return structures.read(head[0], [chain(head, records)], job, speller)
    groups = _groups(chain(head, records), job)
    seen, first = first_entry(groups)
    return read_groups(first, chain(seen, groups), job, speller)


def first_entry(groups: Iterator[list[Any]]) -> tuple[list[list[Any]], Any]:
    """The groups that it took, and how the first record that is not empty begins."""
    head: list[list[Any]] = []
    filled = None
    while filled is None and sum(map(len, head)) < PEEK and (group := next(groups, None)):
        head.append(group)
        filled = next(filter(len, group), None)
    return head, None if filled is None else next(iter(filled))


def read_groups(first: Any, groups: Iterable[list[Any]], job: Job, speller: Speller) -> Stream:
    """The first entry, and the kind, say what the records are."""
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
