"""Rows written to a file, or gathered into a table."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from vatmine.errors import InputError
from vatmine.family.ranking import Ranking
from vatmine.family.readable import Readable, Row
from vatmine.family.scan import Scan
from vatmine.storage.family.log import BlockLog
from vatmine.storage.threads import work_through
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import Cursor
from vatmine.vat.bulk.family.kernels import prepare_reading

if TYPE_CHECKING:
    from vatmine.writers import Target, Writer


class Exportable(Readable[Row]):
    def write(self, target: "Target", format: str | None = None) -> None:
        """Write to a file, which appears only when complete, or to a stream. The format is the file's extension:
        tsv (the default for a stream), csv, jsonl, parquet, txt (SPMF's notation) or xlsx."""
        from vatmine.writers import open_writer

        if isinstance(target, str | os.PathLike):
            self.run.session.check_output(target)
        with open_writer(target, self.run, format, self.columns) as writer:
            self.feed(writer)

    def feed(self, writer: "Writer") -> None:
        threads = self.run.budget.threads
        if writer.most_rows or (writer.place is not None and not self.view.tests):  # tests make counting slow
            writer.expect(self.totals, lambda: self.view.sample(self.log))
        prepare_reading()
        scan = Scan(self.log, self.view, writer.parts, "rows")
        if self.view.order:
            self._write_batches(
                writer, Ranking(self.columns, self.view.order).sorted(scan.batches(), writer.parts), threads
            )
        elif self.view.tests:  # they may call the user's code, which need not be safe on threads
            self._write_batches(writer, scan.batches(), 1)
        else:
            self._write_pages(writer, scan, threads)

    @property
    def fed_log(self) -> BlockLog | None:
        """The log that `feed` reads; None if it makes the rows as it goes."""
        return self.log

    def _write_batches(self, writer: "Writer", batches: Iterator[Patterns], threads: int) -> None:
        total = self._totals.patterns if self._totals and not writer.parts.has_kept else 0
        for part in writer.own_parts.of(self.run.resources.paced(batches, "writing", self.columns.noun, total)):
            writer.write_in_order(part, threads)

    def _write_pages(self, writer: "Writer", scan: Scan, threads: int) -> None:
        resources, log, parts = self.run.resources, self.log, writer.own_parts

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
