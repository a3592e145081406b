"""The columns that say whose a row is: its id, its time and its class."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.options.labels import TYPED, value_of
from vatmine.readers.grids.grid import Grid
from vatmine.readers.source import Job
from vatmine.readers.strings import among, distinct_rows, joined, patched, untyped, used_only
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.pieces import Coded
from vatmine.vat.texts import Texts, starts_of


def _as_json(values: Texts) -> Texts:
    quoted = joined(np.arange(values.number)[:, None], values, [b'"', b'"'])
    escaped = (values.data < 32) | (values.data > 126) | (values.data == ord('"')) | (values.data == ord("\\"))
    places = np.flatnonzero(np.diff(starts_of(escaped)[values.starts]))
    strings = (json.dumps(value_of(text)).encode() for text in values.take(places).tolist())
    return patched(quoted, places, strings)


def keyed(grids: Iterable[Grid], width: int, job: Job) -> Iterator[Grid]:
    """Without the rows that lack an id or a time, which are the first `width` columns."""
    for grid in grids:
        absent = among(grid.values, job.reading.missing)
        kept = np.ones(len(grid.lines), np.bool_)
        for slot in range(grid.ids is not None, width if absent.any() else 0):
            kept &= ~absent[grid.cells[:, slot]]
        job.skipped += len(kept) - int(np.count_nonzero(kept))
        if kept.any():
            yield grid.take(kept)


def combined(grid: Grid, slots: range, labeller: Labeller, as_id: bool) -> Coded:
    """Several columns as one: an id is their tuple, and a time their text."""
    if len(slots) == 1 and as_id:
        return Coded(np.ascontiguousarray(grid.cells[:, slots[0]]), grid.values)
    if len(slots) == 1:
        return Coded(*grid.column(slots[0]))
    codes, rows = distinct_rows(grid.cells[:, slots], labeller)
    rows, values = used_only(rows, grid.values)
    if as_id:
        return Coded(codes, joined(rows, _as_json(values), [TYPED + b"[", *[b", "] * (len(slots) - 1), b"]"]))
    return Coded(codes, joined(rows, untyped(values), [b"", *[b" "] * (len(slots) - 1), b""]))


def classes_of(grid: Grid, slot: int, job: Job) -> Coded:
    codes, values = grid.column(slot)
    absent = np.flatnonzero(among(values, job.reading.missing))
    return Coded(codes, patched(values, absent, [b""] * len(absent)))
