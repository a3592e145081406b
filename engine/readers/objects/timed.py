"""Python's records with times: lists of (time, items) events, or of (source, target, time) edges."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.grids.grid import Grid
from vatmine.readers.grids.grouping import NO_CLASSES, Grouper
from vatmine.readers.grids.times import TimeColumn
from vatmine.readers.objects.events import as_events, is_timed
from vatmine.readers.source import Job, Stream
from vatmine.readers.strings import concatenate, used_only
from vatmine.readers.values import Speller, as_text, flatten, number_lists, number_values
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.pieces import Coded, Rows
from vatmine.vat.records import NO_TIMES, NO_WORDS, Records, Shape
from vatmine.vat.texts import Texts

FORMS = {Shape.EVENTS: '(time, [items]) or {"time": ..., "items": [...]}', Shape.EDGES: "(source, target, time)"}


def _parts(entry: Any, shape: Shape) -> tuple[Any, Any] | None:
    """The time and the items."""
    if shape is Shape.EDGES:
        is_edge = isinstance(entry, list | tuple) and len(entry) == 3 and entry[0] is not None and entry[1] is not None
        return (entry[2], entry[:2]) if is_edge else None
    if isinstance(entry, Mapping):
        return (entry["time"], entry["items"]) if {"time", "items"} <= entry.keys() else None
    return (entry[0], entry[1]) if is_timed(entry) else None


def read(groups: Iterable[list[Any]], shape: Shape, job: Job, speller: Speller) -> Stream:
    """Records go through the steps of a long table, with their positions as ids."""
    count, listed, labeller = 0, 0, Labeller()
    if kept := job.parts.resumed("timed records", lambda: [count, listed]):
        count, listed = kept

    def grids() -> Iterator[Grid]:
        nonlocal count
        for group in groups:
            owners = count + 1 + np.repeat(np.arange(len(group)), list(map(len, group)))
            count += len(group)
            parts = [_parts(entry, shape) for entry in flatten(group)]
            if None in parts:
                raise InputError(f"{job.name}, record {owners[parts.index(None)]}: write each entry as {FORMS[shape]}")
            moments, times = number_values([part[0] for part in parts if part], as_text)
            starts, codes, labels = number_lists(as_events([part[1] for part in parts if part]), labeller, speller)
            if parts:
                cells = (moments + np.int32(labels.number))[:, None]
                yield Grid(cells, Records(starts, codes), concatenate([labels, times]), owners, f"{job.name}, record")

    def rows() -> Iterator[Rows]:
        nonlocal listed
        for grid, times in clock.read(grids()):
            items = Coded(*used_only(grid.loose.labels, grid.values))
            yield Rows(_ids(grid.lines), NO_CLASSES, grid.loose.starts, items, times.whole, times.nanos)
        while listed < count:  # a row for each record, so that empty ones count too
            first, listed = listed, min(count, listed + job.batch_rows)
            job.watch("listing", first, "records", first / count)
            ids = _ids(1 + np.arange(first, listed))
            yield Rows(ids, NO_CLASSES, np.zeros(len(ids.codes) + 1, np.int64), NO_CLASSES, NO_TIMES, NO_WORDS)
            job.parts.pause()

    clock = TimeColumn(lambda grid: grid.column(0), job.reading.time_format, job)
    batches = Grouper(job).batches(rows())
    return shape, (replace(each, ids=None, clock=replace(each.clock, dates=clock.dates)) for each in batches)


def _ids(positions: np.ndarray) -> Coded:
    """Ids that sort as the positions do."""
    distinct, codes = np.unique(positions, return_inverse=True)
    return Coded(codes.astype(np.int32), Texts(8 * np.arange(len(distinct) + 1), distinct.astype(">i8").view(np.uint8)))
