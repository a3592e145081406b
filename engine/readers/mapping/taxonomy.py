"""Apply a mapper's groups and taxonomy to the labels of batches."""

import graphlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.mapping.mapper import Mapper, names_of
from vatmine.readers.relabel import bounded, substitute
from vatmine.readers.source import KINDS, Job, taxonomy_refusal
from vatmine.readers.strings import concatenate, renamed, words
from vatmine.vat.records import Batch, Shape
from vatmine.vat.texts import starts_of, texts_of


def _ancestors(parents: dict[str, list[str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for label in graphlib.TopologicalSorter(parents).static_order():
        lineage = (each for parent in parents.get(label, ()) for each in [parent, *found[parent]])
        found[label] = list(dict.fromkeys(lineage))
    return found


def _completed(batch: Batch, ancestors: dict[str, list[str]]) -> Batch:
    """Each item followed by its ancestors, at the same time."""
    numbers: dict[str, int] = {}
    lineages = [
        [label, *(numbers.setdefault(each, batch.labels.number + len(numbers)) for each in ancestors.get(text, ()))]
        for label, text in enumerate(words(batch.labels))
    ]
    members = np.array([number for lineage in lineages for number in lineage], np.int32)
    records = substitute(batch.records, starts_of(map(len, lineages)), members)
    return replace(batch, records=records, labels=concatenate([batch.labels, texts_of(map(str.encode, numbers))]))


def relabelled(batches: Iterable[Batch], shape: Shape, mapper: Mapper, job: Job) -> Iterator[Batch]:
    if mapper.taxonomy and shape not in (Shape.ITEMS, Shape.EVENTS):
        raise taxonomy_refusal(KINDS[shape])
    if mapper.taxonomy and job.reading.value:
        raise InputError(
            "--value does not go with a taxonomy, which would count an item again in its parent; use groups"
        )
    if mapper.columns and not job.tabular:
        raise InputError(
            f"{job.name}: the mapping changes columns, and this is not a table; name a layout with --format"
        )
    names, ancestors = names_of(mapper.groups), _ancestors(mapper.parents())
    is_used: bool = job.parts.resumed("taxonomy is used", lambda: is_used) or False
    deepest = max(map(len, ancestors.values()), default=0)
    for batch in bounded(batches, max(job.batch_rows // (deepest + 1), 1)):
        batch = replace(batch, labels=renamed(batch.labels, names))
        whole = _completed(batch, ancestors) if ancestors else batch
        is_used |= whole.labels.number > batch.labels.number
        yield whole
    if ancestors and not is_used:
        job.note(f"{job.name}: no item is in the taxonomy; in the table layout, name its items as column=value")
