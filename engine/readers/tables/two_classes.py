"""Grouped rows no longer know their lines. So when an id proves to have two classes, the input is read once more."""

from collections.abc import Iterable

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import text_of
from vatmine.readers.grids.grid import Grid
from vatmine.readers.source import Job
from vatmine.vat.bulk.parse.pieces import Coded, Rows


def _rows_of(record: bytes, rows: Rows) -> np.ndarray:
    if isinstance(rows.ids, Coded):
        return np.array([text == record for text in rows.ids.texts.tolist()])[rows.ids.codes]
    return np.asarray(np.char.add(rows.ids.mark, rows.ids.values.astype(bytes)) == record)


def refuse_second_class(record: bytes, parts: Iterable[tuple[Grid, Rows]], job: Job) -> None:
    first = b""
    for grid, rows in parts:
        for row in np.flatnonzero(_rows_of(record, rows)):
            name = rows.classes.texts.at(rows.classes.codes[row])
            first = first or name
            if name and name != first:
                raise InputError(
                    f"{grid.place} {grid.lines[row]}: the rows of id {job.id_text(record)!r} have different classes,"
                    f" {text_of(first)!r} and {text_of(name)!r}; give them one"
                )
