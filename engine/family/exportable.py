"""Rows written to a file, or gathered into a table."""

import copy
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from vatmine.errors import InputError
from vatmine.family.pipeline import UNKEPT, Pipeline
from vatmine.family.ranking import Ranking
from vatmine.family.readable import Readable, Row
from vatmine.family.scan import Scan
from vatmine.storage.parts import WHOLE, Parts
from vatmine.storage.threads import work_through
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import Cursor
from vatmine.vat.bulk.family.kernels import prepare_reading

if TYPE_CHECKING:
    from vatmine.writers import Target, Writer

SOURCE = "source"  # the name of the state that says which rows are being written


class Exportable(Readable[Row]):
    pipeline = UNKEPT

    def within(self, pipeline: Pipeline) -> Self:
        """The same rows, whose queries and writing are steps of this pipeline."""
        other = copy.copy(self)
        other.pipeline = pipeline
        return other

    def write(self, target: "Target", format: str | None = None) -> None:
        """Write to a file, which appears only when complete, or to a stream. The format is the file's extension:
        tsv (the default for a stream), csv, jsonl, parquet, txt (SPMF's notation) or xlsx."""
        from vatmine.writers import open_writer

        if isinstance(target, str | os.PathLike):
            self.run.session.check_output(target)
        with open_writer(target, self.run, format, self.columns, self.pipeline.parts) as writer:
            self.feed(writer)
        self.pipeline.end()

    def _source(self) -> list[Any]:
        """All that decides the order of the rows. A view's tests follow from the question."""
        log, view = self.log, self.view
        bounds = [np.asarray(bound).tolist() for bound in view.window]
        return [log.prefix, log.pages, log.nbytes, bounds, view.order, self.columns.names, self.run.alphabet.roomy]

    def _parts_of_writing(self, writer: "Writer") -> Parts:
        if not writer.parts.keeps:
            return WHOLE
        phase = "sorting and writing" if self.view.order else "writing"
        parts = self.pipeline.parts_for(self.run, self.log, phase, has_pages=bool(self.view.order))
        writer.parts.insist_on(SOURCE, self._source() if parts.keeps else None)
        return parts

    def feed(self, writer: "Writer") -> None:
        threads = self.run.budget.threads
        if writer.most_rows or (writer.place is not None and not self.view.tests):  # tests make counting slow
            writer.expect(self.totals, lambda: self.view.sample(self.log))
        prepare_reading()
        self.log.flush()
        parts = self._parts_of_writing(writer)
        own_parts = parts if writer.own_parts.keeps else WHOLE
        scan = Scan(self.log, self.view, parts, "rows")
        if self.view.order:
            ordered = Ranking(self.columns, self.view.order).sorted(scan.batches(), parts)
            self._write_batches(writer, ordered, own_parts, threads)
        elif self.view.tests:  # they may call the user's code, which need not be safe on threads
            self._write_batches(writer, scan.batches(), own_parts, 1)
        else:
            self._write_pages(writer, scan, own_parts, threads)

    def _write_batches(self, writer: "Writer", batches: Iterator[Patterns], parts: Parts, threads: int) -> None:
        total = self._totals.patterns if self._totals and not writer.parts.has_kept else 0
        for part in parts.of(self.run.resources.paced(batches, "writing", self.columns.noun, total)):
            writer.write_in_order(part, threads)

    def _write_pages(self, writer: "Writer", scan: Scan, parts: Parts, threads: int) -> None:
        resources, log = self.run.resources, self.log
        writer.take_part(parts)

        def steps(job: tuple[int, Cursor]) -> Iterator[None]:
            page, cursor = job
            for _ in writer.write_steps(cursor, self.view, until=lambda: parts.is_due):
                resources.pace("writing", page, "pages", page / log.pages)
                yield

        try:
            work_through(steps, parts.until_due(scan.cursors()), threads)
            while not scan.is_done:
                parts.pause()
                work_through(steps, parts.until_due(scan.cursors()), threads)
        finally:
            resources.progress.clear()

    def _whole(self) -> Iterator[Patterns]:
        if self.total > 1 << 30:
            raise InputError(f"{self.total:,} {self.columns.noun} do not fit in a table; choose some with top or where")
        return self.batches()

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` in memory, with patterns as list columns."""
        from vatmine.writers.arrow import table_of

        return table_of(self.columns, self._whole())

    def to_pandas(self) -> Any:
        from vatmine.writers.arrow import frame_of

        return frame_of(self.columns, self._whole())

    def to_polars(self) -> Any:
        from vatmine.errors import need

        return need("polars", "polars").from_arrow(self.to_arrow())

    def report(self, path: str | os.PathLike[str] = "report.html", **options: Any) -> Path:
        """Write one HTML file that works offline. The keywords are the flags of `vatmine report`."""
        from vatmine.report import write_report

        return write_report(cast(Any, self), path, **options)
