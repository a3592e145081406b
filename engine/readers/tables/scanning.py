"""Which columns of a table hold items, and its rows as grids, without those that are no records."""

from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.errors import InputError
from vatmine.readers.bookmark import OF_TABLES, Bookmark, forget_files
from vatmine.readers.grids.grid import Grid, Table
from vatmine.readers.source import Job
from vatmine.readers.strings import all_composed
from vatmine.readers.tables import offers
from vatmine.readers.tables.columns import find_column, folded, listing, role_columns
from vatmine.readers.tables.doubts import Spellings, columns_without_items
from vatmine.readers.tables.empty_rows import settle_empty_rows
from vatmine.readers.tables.header import settle_header
from vatmine.readers.tables.sample import Sample
from vatmine.readers.tables.totals import Totals
from vatmine.storage.forks import cached_property
from vatmine.vat.records import Shape


class Scanner:
    """Scans tables that have the columns of the first, whose header is settled."""

    def __init__(self, first: Table, layout: str, shape: Shape, job: Job) -> None:
        self._first, self._layout, self._shape, self._job = first, layout, shape, job
        self._rows = 0
        self._spellings, self._left_out = Spellings(job), set[str]()
        self.sample = Sample(first.columns, first.head, job.reading.missing)
        if not first.is_empty:
            offers.require_columns(first, job)
        if not (first.is_empty or job.reading.item or self._layout == "long"):
            items = self.item_columns(first)
            self._left_out = columns_without_items(self.sample, self._layout, items, first.name, job)

    @cached_property
    def _bookmark(self) -> Bookmark:
        self._job.parts.attributes("table", self, "_rows")
        return Bookmark(self._job, OF_TABLES)

    def item_columns(self, table: Table) -> list[int]:
        reading = self._job.reading
        present = set(map(folded, table.columns))
        ignored = {
            find_column(table, name) for name in reading.ignore if reading.needs_ignored or folded(name) in present
        }
        if self._shape in (Shape.EDGES, Shape.GRAPH):
            names = [reading.source, reading.target, *(reading.item if self._shape is Shape.GRAPH else ())]
            return [find_column(table, str(name)) for name in names]
        if reading.item:
            return [find_column(table, name) for name in reading.item]
        others = ignored | {find_column(table, name) for name in role_columns(reading)}
        others |= {i for i, name in enumerate(table.columns) if name in self._left_out}
        if self._layout != "baskets":
            others |= (unnamed := {i for i, name in enumerate(table.columns) if not name})
            for i in unnamed:
                if any(row[i] for row in table.head if i < len(row)):
                    self._job.note(f"{table.name}: column {i + 1} has no name and is left out")
        items = [i for i in range(len(table.columns)) if i not in others]
        if not items and self._layout != "baskets":
            raise InputError(f"{table.name}: no column is left to hold items; the columns are {listing(table.columns)}")
        return items

    def grids(self, table: Table, roles: list[str]) -> Iterator[Grid]:
        """Grids whose columns are those of `roles`, and then those of the items unless these are loose."""
        if table is not self._first:
            settle_header(table, self._layout, self._job)
        if self._bookmark.is_next_read() or table.is_empty:
            if table.text:
                table.text.close()
            return
        reading, items = self._job.reading, self.item_columns(table)
        is_loose = self._layout == "baskets" and not reading.item
        if table is not self._first and not is_loose and not reading.item and self._layout != "long":
            expected = [self._first.columns[i] for i in self.item_columns(self._first)]
            if len(items) != len(expected):
                raise InputError(f"{table.name}: its columns differ from those of {self._first.name}; make them agree")
            items = (
                items
                if [table.columns[i] for i in items] == expected
                else [find_column(table, name) for name in expected]
            )
        wanted = [find_column(table, name) for name in roles] + ([] if is_loose else items)
        fixed = sorted(set(wanted))
        order = np.searchsorted(fixed, wanted)
        needs_value = bool(role_columns(reading))  # so that an empty row cannot be a record
        in_doubt = self._layout == "onehot" and not (table.keeps_empty or needs_value)
        table.keeps_empty |= in_doubt
        if len(reading.id) == 1 < len(wanted) and wanted.count(wanted[0]) == 1:
            table.id_column = None if any(map(str.isdigit, reading.missing)) else wanted[0]
        grids = self._watched(self._unread(table.grids(fixed, items if is_loose else None), table), table)
        grids = (grid._replace(values=all_composed(grid.values)) for grid in grids)
        if wanted != fixed:
            grids = (grid._replace(cells=grid.cells[:, order]) for grid in grids)
        grids = (grid for grid in grids if len(grid.lines))
        if table.raw and reading.smiles is None:
            sample = Sample(table.columns, table.head, reading.missing)
            labels = [*range(len(reading.id)), *range(len(roles), len(wanted))]
            grids = self._spellings.checked(grids, sample, items if is_loose else [], labels)
            grids = Totals(sample, self._layout, items).dropped(grids, self._job)
        if in_doubt:
            grids = settle_empty_rows(grids, len(roles), table.name, self._job)
        yield from (grid for grid in grids if len(grid.lines))

    def _unread(self, grids: Iterator[Grid], table: Table) -> Iterator[Grid]:
        """Those after the bookmark. A table that keeps no place is read up to there again."""
        job, bookmark, passed = self._job, self._bookmark, 0
        if table.keeps_place:
            yield from grids
            forget_files(job)
            bookmark.end_file()
            return
        for grid in grids:
            done, passed = bookmark.rows - passed, passed + len(grid.lines)
            if done > 0:
                job.restore()
                job.watch("passing", passed, "rows", table.share)
                if done >= len(grid.lines):
                    continue
                grid = grid.take(np.arange(len(grid.lines)) >= done)
            yield grid
            if len(grid.lines):
                bookmark.rows = passed
                job.parts.pause()
        bookmark.end_file()

    def _watched(self, grids: Iterable[Grid], table: Table) -> Iterator[Grid]:
        for grid in grids:
            self._rows += len(grid.lines)
            self._job.watch("reading", self._rows, "rows", table.share)
            yield grid
