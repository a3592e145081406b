"""From tables to records: drop rows, map values, read times, find each row's items, and group rows by id."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, starmap
from typing import TYPE_CHECKING, Any

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import LONGEST, TYPED, value_of
from vatmine.options.reading import LAYOUTS, NEEDS_TIME
from vatmine.readers.grids import grouping
from vatmine.readers.grids.grid import Grid, Table
from vatmine.readers.grids.times import TimeColumn, Times
from vatmine.readers.source import Job, Stream
from vatmine.readers.strings import all_composed, among, distinct_rows, joined, patched, untyped, used_only
from vatmine.readers.tables import offers
from vatmine.readers.tables.binning import recoded
from vatmine.readers.tables.columns import find_column, folded, listing, parse_test, role_columns
from vatmine.readers.tables.doubts import Spellings, columns_without_items
from vatmine.readers.tables.empty_rows import settle_empty_rows
from vatmine.readers.tables.header import settle_header
from vatmine.readers.tables.layouts import Layout
from vatmine.readers.tables.list_cells import separator_for
from vatmine.readers.tables.sample import Sample
from vatmine.readers.tables.totals import Totals
from vatmine.readers.tables.where import passing
from vatmine.readers.text.chunks import LONG_LABEL
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.cells import join_cells, mark_used, number_rows, split_cells
from vatmine.vat.bulk.parse.pieces import Coded, Rows
from vatmine.vat.bulk.parse.times import parse_times
from vatmine.vat.jit import Kernel, prepare
from vatmine.vat.records import NO_TIMES, NO_WORDS, Batch, Shape
from vatmine.vat.texts import Texts, copy_spans, starts_of, texts_of

if TYPE_CHECKING:
    from vatmine.readers.tables.amounts import Amounts


def _layout_of(table: Table, job: Job) -> str:
    reading = job.reading
    if reading.format in LAYOUTS:
        return reading.format
    if reading.source is not None or reading.target is not None:
        return "long"
    if len(reading.item) > 1 or table.is_attributes or (reading.map and reading.map.columns and not reading.item):
        return "table"
    if reading.item:
        return "long" if reading.groups_rows else "table" if reading.map and reading.map.bins else "baskets"
    return offers.evident_layout(table, job)


def _shape_of(layout: str, table: Table, job: Job) -> Shape:
    reading = job.reading
    has_edges = reading.source is not None or reading.target is not None
    if reading.cut and not reading.time:
        cause = NEEDS_TIME
    elif has_edges and not (
        layout == "long" and reading.groups_rows and reading.source and reading.target and len(reading.item) < 2
    ):
        cause = "an edge list needs --id, --source and --target, and takes one --item as the edge's label"
    elif layout == "long" and not (reading.groups_rows and (reading.item or has_edges)):
        cause = "the long layout needs --id and --item"
    elif reading.time and not reading.groups_rows:
        cause = "--time orders the rows of a record, so it needs --id, --session-gap or --window"
    elif (reading.groups_rows or reading.segment_by) and reading.classes is not None:
        cause = "with --id or --segment-by, records have no order for --classes to follow, so give --class COL"
    elif reading.groups_rows and reading.outcomes is not None:
        cause = "with --id, records have no order for --outcomes to follow, so give --outcome COL"
    elif reading.value and (has_edges or reading.time or job.wanted not in (None, Shape.ITEMS)):
        cause = "--value is for itemsets, so it takes no --time, no edges and no other --kind"
    elif reading.value and not (layout == "long" and len(reading.item) == 1):
        cause = "--value needs a table with a row for each item, so give --id and one --item"
    elif has_edges and job.wanted is Shape.EDGES and not reading.time:
        cause = "the edges of a walk need --time"
    elif has_edges:
        return Shape.EDGES if reading.time and job.wanted is not Shape.GRAPH else Shape.GRAPH
    else:
        return Shape.EVENTS if reading.time else Shape.ITEMS
    cause = f"{table.name}: {cause}; the columns are {listing(table.columns)}"
    raise InputError(cause) if reading.classes is not None else offers.refusal(table, cause, job)


def _as_json(values: Texts) -> Texts:
    quoted = joined(np.arange(values.number)[:, None], values, [b'"', b'"'])
    escaped = (values.data < 32) | (values.data > 126) | (values.data == ord('"')) | (values.data == ord("\\"))
    places = np.flatnonzero(np.diff(starts_of(escaped)[values.starts]))
    strings = (json.dumps(value_of(text)).encode() for text in values.take(places).tolist())
    return patched(quoted, places, strings)


class TableReader:
    """Reads tables that have the columns of the first."""

    def __init__(self, first: Table, job: Job) -> None:
        job.tabular = True
        self._first, self._job, self._labeller = first, job, Labeller()
        self._layout = _layout_of(first, job)
        self._rows = 0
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
        self.shape = job.wanted or Shape.ITEMS if self.is_empty else _shape_of(self._layout, first, job)
        self._spellings, self._left_out = Spellings(job), set[str]()
        self._sample = Sample(first.columns, first.head, job.reading.missing)
        if not self.is_empty:
            offers.require_columns(first, job)
        if not (self.is_empty or job.reading.item or self._layout == "long"):
            items = self._item_columns(first)
            self._left_out = columns_without_items(self._sample, self._layout, items, first.name, job)

    def _item_columns(self, table: Table) -> list[int]:
        reading = self._job.reading
        present = set(map(folded, table.columns))
        ignored = {
            find_column(table, name) for name in reading.ignore if reading.needs_ignored or folded(name) in present
        }
        if self.shape in (Shape.EDGES, Shape.GRAPH):
            names = [reading.source, reading.target, *(reading.item if self.shape is Shape.GRAPH else ())]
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

    def _grids(self, table: Table, roles: list[str]) -> Iterator[Grid]:
        """Grids whose columns are those of `roles`, and then those of the items unless these are loose."""
        if table is not self._first:
            settle_header(table, self._layout, self._job)
        if table.is_empty:
            return
        reading, items = self._job.reading, self._item_columns(table)
        is_loose = self._layout == "baskets" and not reading.item
        if table is not self._first and not is_loose and not reading.item and self._layout != "long":
            expected = [self._first.columns[i] for i in self._item_columns(self._first)]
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
        grids = self._watched(table.grids(fixed, items if is_loose else None), table)
        grids = (grid._replace(values=all_composed(grid.values)) for grid in grids)
        if wanted != fixed:
            grids = (grid._replace(cells=grid.cells[:, order]) for grid in grids)
        grids = (grid for grid in grids if len(grid.lines))
        if table.raw and not self.molecules:
            sample = Sample(table.columns, table.head, reading.missing)
            labels = [*range(len(reading.id)), *range(len(roles), len(wanted))]
            grids = self._spellings.checked(grids, sample, items if is_loose else [], labels)
            grids = Totals(sample, self._layout, items).dropped(grids, self._job)
        if in_doubt:
            grids = settle_empty_rows(grids, len(roles), table.name, self._job)
        yield from (grid for grid in grids if len(grid.lines))

    def _watched(self, grids: Iterable[Grid], table: Table) -> Iterator[Grid]:
        for grid in grids:
            self._rows += len(grid.lines)
            self._job.watch("reading", self._rows, "rows", table.share)
            yield grid

    def _keyed(self, grids: Iterable[Grid], width: int) -> Iterator[Grid]:
        """Without the rows that lack an id or a time, which are the first `width` columns."""
        for grid in grids:
            absent = among(grid.values, self._job.reading.missing)
            kept = np.ones(len(grid.lines), np.bool_)
            for slot in range(grid.ids is not None, width if absent.any() else 0):
                kept &= ~absent[grid.cells[:, slot]]
            self._job.skipped += len(kept) - int(np.count_nonzero(kept))
            if kept.any():
                yield grid.take(kept)

    def _combined(self, grid: Grid, slots: range, as_id: bool) -> Coded:
        """Several columns as one: an id is their tuple, and a time their text."""
        if len(slots) == 1 and as_id:
            return Coded(np.ascontiguousarray(grid.cells[:, slots[0]]), grid.values)
        if len(slots) == 1:
            return Coded(*grid.column(slots[0]))
        codes, rows = distinct_rows(grid.cells[:, slots], self._labeller)
        rows, values = used_only(rows, grid.values)
        if as_id:
            return Coded(codes, joined(rows, _as_json(values), [TYPED + b"[", *[b", "] * (len(slots) - 1), b"]"]))
        return Coded(codes, joined(rows, untyped(values), [b"", *[b" "] * (len(slots) - 1), b""]))

    def _classes(self, grid: Grid, slot: int) -> Coded:
        codes, values = grid.column(slot)
        absent = np.flatnonzero(among(values, self._job.reading.missing))
        return Coded(codes, patched(values, absent, [b""] * len(absent)))

    def _items(self, first_slot: int) -> Callable[[Grid], Batch]:
        table, reading = self._first, self._job.reading
        columns = self._item_columns(table)
        names = [table.names[i] if table.names else table.columns[i].encode() for i in columns]
        method, separator = self._layout, None
        if self.shape in (Shape.EDGES, Shape.GRAPH):
            method, names = "edges", [b""] * (3 if self.shape is Shape.GRAPH else 2)
        elif method == "long" and (len(columns) > 1 or (reading.map and reading.map.bins)):
            method = "table"
        if method not in ("edges", "onehot"):
            separator = separator_for(list(map(self._sample.column, columns)), method, table.name, self._job)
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
                codes, values = self._classes(grid, 0)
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
        return grouping.Grouper(job, as_sets)

    def _grouped(self, grids: Iterable[Grid], items: Callable[[Grid], Batch], times: range) -> Iterator[Batch]:
        job, reading = self._job, self._job.reading
        clock = TimeColumn(lambda grid: self._combined(grid, times, as_id=False), reading.time_format, job)

        def rows(grid: Grid, moments: Times | None = None) -> Rows:
            ids: Any = grid.ids or (self._combined(grid, range(times.start), as_id=True) if reading.id else None)
            if reading.cut and not ids:
                ids = Coded(np.zeros(len(grid.lines), np.int32), texts_of([b"log"]))
            ids, batch = self._segmenter.ids(grid, ids) if self._segmenter else ids, items(grid)
            owners = np.arange(len(grid.lines)) if reading.cut else ids[0]  # any row may open a record
            batch = self._amounts.added(grid, batch, owners) if self._amounts else batch
            classes = grouping.NO_CLASSES if reading.class_ is None else self._classes(grid, times.stop)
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
        grids: Iterable[Grid] = chain.from_iterable(self._grids(each, roles) for each in chain([self._first], others))
        for slot, test in enumerate(tests, len(roles) - len(tests)):
            grids = passing(grids, slot, test, job)
        grids = self._keyed(grids, len(keys)) if keys else (grid for grid in grids if len(grid.lines))
        grids = self._segmenter.named(grids) if self._segmenter else grids
        if reading.map and reading.map.columns:
            named = [] if reading.class_ is None else [find_column(self._first, reading.class_)]
            slots = dict(zip(named, [len(keys)], strict=False))
            if self._layout != "baskets" or reading.item:
                slots |= {column: slot for slot, column in enumerate(self._item_columns(self._first), len(roles))}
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
