"""From tables to records: drop rows, map values, read times, find each row's items, and group rows by id."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import LONGEST
from vatmine.readers.grids import grouping
from vatmine.readers.grids.grid import Grid, Table
from vatmine.readers.grids.times import TimeColumn, Times
from vatmine.readers.source import Job, Stream
from vatmine.readers.tables.binning import recoded
from vatmine.readers.tables.columns import find_column, folded, parse_test
from vatmine.readers.tables.header import settle_header
from vatmine.readers.tables.keys import classes_of, combined, keyed
from vatmine.readers.tables.layouts import Layout
from vatmine.readers.tables.list_cells import separator_for
from vatmine.readers.tables.scanning import Scanner
from vatmine.readers.tables.shapes import layout_of, shape_of
from vatmine.readers.tables.where import passing
from vatmine.readers.text.chunks import LONG_LABEL
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.cells import join_cells, mark_used, number_rows, split_cells
from vatmine.vat.bulk.parse.pieces import Coded, Rows
from vatmine.vat.bulk.parse.times import parse_times
from vatmine.vat.jit import Kernel, prepare
from vatmine.vat.records import NO_TIMES, NO_WORDS, Batch, Shape
from vatmine.vat.texts import copy_spans, texts_of

if TYPE_CHECKING:
    from vatmine.readers.tables.amounts import Amounts

MOLECULES_A_STEP = 512  # between two pauses, once they are grouped by id


class TableReader:
    """Reads tables that have the columns of the first."""

    def __init__(self, first: Table, job: Job) -> None:
        job.tabular = True
        self._first, self._job, self._labeller = first, job, Labeller()
        self._layout = layout_of(first, job)
        self._segmenter: Any = None
        self.molecules = None
        if job.reading.smiles is not None:
            from vatmine.readers.tables.molecule_column import MoleculeColumn

            self.molecules = MoleculeColumn(job)
        self._amounts: Amounts | None = None
        settle_header(first, self._layout, job)
        if not (job.reading.needs_values or set(map(folded, job.reading.value)) <= set(map(folded, first.columns))):
            job.reading = replace(job.reading, value=())
        self.is_empty = first.is_empty
        self.shape = job.wanted or Shape.ITEMS if self.is_empty else shape_of(self._layout, first, job)
        self.scanner = Scanner(first, self._layout, self.shape, job)

    def _items(self, first_slot: int) -> Callable[[Grid], Batch]:
        table, reading = self._first, self._job.reading
        columns = self.scanner.item_columns(table)
        names = [table.names[i] if table.names else table.columns[i].encode() for i in columns]
        method, separator = self._layout, None
        if self.shape in (Shape.EDGES, Shape.GRAPH):
            method, names = "edges", [b""] * (3 if self.shape is Shape.GRAPH else 2)
        elif method == "long" and (len(columns) > 1 or (reading.map and reading.map.bins)):
            method = "table"
        if method not in ("edges", "onehot"):
            separator = separator_for(list(map(self.scanner.sample.column, columns)), method, table.name, self._job)
        if method == "baskets" and not reading.item:
            columns = []
        layout = Layout(list(range(first_slot, first_slot + len(columns))), names, separator, self._job)

        def items(grid: Grid) -> Batch:
            batch: Batch = getattr(layout, method)(grid)
            if np.diff(batch.labels.starts).max(initial=0) > LONGEST:
                raise InputError(f"{grid.place} {grid.lines[0]} or later: {LONG_LABEL}")
            return batch

        return items

    def _ungrouped(self, grids: Iterable[Grid], items: Callable[[Grid], Batch]) -> Iterator[Batch]:
        for grid in grids:
            classes = None
            if self._job.reading.class_ is not None:
                codes, values = classes_of(grid, 0, self._job)
                classes = values.take(codes)
                if (lacking := np.diff(classes.starts) == 0).any():
                    raise grid.fault(lacking, "the row has no class; give it one, or drop it with --where")
            batch = replace(items(grid), classes=classes)
            yield self._amounts.of_rows(grid, batch) if self._amounts else batch

    def _grouper(self, clock: TimeColumn) -> grouping.Grouper:
        job = self._job
        if job.reading.cut:
            from vatmine.readers.tables.cutting import Cutter

            return Cutter(job, clock)
        as_sets = self.shape is Shape.ITEMS and job.wanted in (None, Shape.ITEMS) and not job.reading.value
        return grouping.Grouper(job, as_sets, MOLECULES_A_STEP if self.molecules else None)

    def _grouped(self, grids: Iterable[Grid], items: Callable[[Grid], Batch], times: range) -> Iterator[Batch]:
        job, reading = self._job, self._job.reading
        clock = TimeColumn(lambda grid: combined(grid, times, self._labeller, as_id=False), reading.time_format, job)

        def rows(grid: Grid, moments: Times | None = None) -> Rows:
            ids: Any = grid.ids or (
                combined(grid, range(times.start), self._labeller, as_id=True) if reading.id else None
            )
            if reading.cut and not ids:
                ids = Coded(np.zeros(len(grid.lines), np.int32), texts_of([b"log"]))
            ids, batch = self._segmenter.ids(grid, ids) if self._segmenter else ids, items(grid)
            owners = np.arange(len(grid.lines)) if reading.cut else ids[0]  # any row may open a record
            batch = self._amounts.added(grid, batch, owners) if self._amounts else batch
            classes = grouping.NO_CLASSES if reading.class_ is None else classes_of(grid, times.stop, job)
            whole, nanos = moments[1:] if moments else (NO_TIMES, NO_WORDS)
            return Rows(ids, classes, batch.records.starts, Coded(batch.records.labels, batch.labels), whole, nanos)

        if job.doubted is not None:
            from vatmine.readers.tables.two_classes import refuse_second_class

            return refuse_second_class(job.doubted, ((grid, rows(grid)) for grid in grids), job)
        for batch in self._grouper(clock).batches(starmap(rows, clock.read(grids)) if times else map(rows, grids)):
            batch = self._amounts.taken_out(batch) if self._amounts else batch
            batch = replace(batch, clock=replace(batch.clock, dates=clock.dates))
            yield grouping.as_graphs(batch, self._labeller) if self.shape is Shape.GRAPH else batch
        if lacking := job.skipped - job.invalid:
            job.note(f"{lacking:,} {'row' if lacking == 1 else 'rows'} with no id or no time: skipped")

    def batches(self, others: Iterable[Table]) -> Iterator[Batch]:
        job, reading = self._job, self._job.reading
        dated: list[Kernel[..., Any]] = [parse_times] if reading.time else []
        prepare(
            [
                join_cells,
                mark_used,
                number_rows,
                split_cells,
                copy_spans,
                *dated,
                *(grouping.KERNELS if reading.groups_rows else ()),
            ]
        )
        tests = list(map(parse_test, reading.where))
        keys = [*reading.id, *(() if self.shape is Shape.GRAPH and not reading.cut else reading.time)]
        roles = [*keys, *([] if reading.class_ is None else [reading.class_])]
        if summed := [name for name in (reading.outcome, *reading.value) if name is not None]:
            from vatmine.readers.tables.amounts import Amounts

            self._amounts = Amounts(len(roles), job)
        roles += summed
        if reading.segment_column is not None:
            from vatmine.readers.tables.segments import Segmenter

            self._segmenter = Segmenter(len(roles), job)
            roles.append(reading.segment_column)
        roles += [test.column for test in tests]
        grids: Iterable[Grid] = chain.from_iterable(
            self.scanner.grids(each, roles) for each in chain([self._first], others)
        )
        for slot, test in enumerate(tests, len(roles) - len(tests)):
            grids = passing(grids, slot, test, job)
        grids = keyed(grids, len(keys), job) if keys else (grid for grid in grids if len(grid.lines))
        grids = self._segmenter.named(grids) if self._segmenter else grids
        if reading.map and reading.map.columns:
            named = [] if reading.class_ is None else [find_column(self._first, reading.class_)]
            slots = dict(zip(named, [len(keys)], strict=False))
            if self._layout != "baskets" or reading.item:
                slots |= {
                    column: slot for slot, column in enumerate(self.scanner.item_columns(self._first), len(roles))
                }
            grids = recoded(grids, self._first, slots, job)
        if self.molecules:
            grids = self.molecules.valid(grids)
        items = self.molecules.items if self.molecules else self._items(len(roles))
        yield from (
            self._grouped(grids, items, range(len(reading.id), len(keys)))
            if keys or self._segmenter
            else self._ungrouped(grids, items)
        )


def read(tables: Iterable[Table], job: Job) -> Stream:
    tables = iter(tables)
    reader = TableReader(next(tables), job)
    while reader.is_empty and (following := next(tables, None)):
        reader = TableReader(following, job)
    if reader.molecules and not reader.is_empty:
        return Shape.GRAPH, reader.molecules.graphs(reader.batches(tables))
    return reader.shape, iter(()) if reader.is_empty else reader.batches(tables)
