"""The explorer's downloads. They are written as the browser takes them, so closing one ends the work."""

import io
import itertools
from collections.abc import Iterator
from typing import BinaryIO

from vatmine.family.listing import Listing
from vatmine.family.readable import temporary_log
from vatmine.family.view import SAMPLED_PAGES, totals_of
from vatmine.options.labels import text_of
from vatmine.report import sources
from vatmine.report.choice import Chosen
from vatmine.report.closed import temporary
from vatmine.report.generators import Code
from vatmine.report.head import header_of
from vatmine.report.patience import Check
from vatmine.report.sample import Sample
from vatmine.report.tables import First, PatternTable, Table
from vatmine.run.run import Run
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.patterns import codes_of
from vatmine.writers import open_writer
from vatmine.writers.base import units_of
from vatmine.writers.leads import safe_text

FORMATS = ("csv", "tsv", "jsonl", "txt")
MOST_SORTED = 1_000_000  # rows; more come in any order, so that the download starts at once


def is_sorted(first: First) -> bool:
    return first.is_counted and first.total <= MOST_SORTED


def _typical(table: Table, chosen: Chosen, first: First) -> Patterns:
    """The first rows are not, unless they are all: a frequent pattern is shorter than most."""
    if first.rows.number == first.total:
        return first.rows
    if first.sample is not None:
        return first.sample
    assert isinstance(table, PatternTable)
    sample, view, log = Sample(table.columns.blank), table.view(chosen), table.family.log
    for page in range(0, log.pages, log.pages // SAMPLED_PAGES + 1):  # the others are not read
        for batch in itertools.islice(view.read(log.cursor(page, header_of(log, page))), 1):
            sample.add(batch)
    return sample.rows if sample.rows.number else first.rows


def sizes_of(table: Table, chosen: Chosen, first: First) -> dict[str, float]:
    """The bytes in each format: those of some typical rows, scaled by the rows of each size."""
    rows, sizes = _typical(table, chosen, first), {}
    scale = units_of(first.totals) / max(1, units_of(totals_of(rows)))
    for format in FORMATS:
        with open_writer(file := io.BytesIO(), table.columns.run, format, table.columns) as writer:
            header = file.tell()
            if rows.number:
                writer.write_batch(rows)
        sizes[format] = header + (file.tell() - header) * scale
    return sizes


def write_rows(table: Table, chosen: Chosen, in_order: bool, file: BinaryIO, format: str, check: Check) -> None:
    columns, run = table.columns, table.columns.run
    if in_order:
        with temporary(temporary_log(run, False, columns.stored)) as log:
            table.pour(chosen, sources.ENDLESS, log.add, check)
            Listing(columns, log).sorted(table.ranking(chosen.choice.by).by).write(file, format)
    elif isinstance(table, PatternTable) and (view := table.view(chosen)).folds and not view.order:
        table.family._with(view).write(file, format)
    else:
        with open_writer(file, run, format, columns) as writer:
            table.pour(chosen, sources.ENDLESS, writer.write_batch, check)


def record_ids(run: Run, code: Code) -> Iterator[bytes]:
    """As a table of one column."""
    yield b"id\n"
    for holders in run.db.holders(codes_of([code])):
        yield "".join(f"{safe_text(name)}\n" for name in holders.ids(text_of)).encode()
