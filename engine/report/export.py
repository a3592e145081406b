"""The explorer's downloads. They are written as the browser takes them, so closing one ends the work."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from vatmine.family.listing import Listing
from vatmine.family.readable import temporary_log
from vatmine.options.labels import text_of
from vatmine.report import sources
from vatmine.report.choice import Chosen
from vatmine.report.closed import temporary
from vatmine.report.generators import Code
from vatmine.report.tables import Check, First, PatternTable, Table
from vatmine.run.run import Run
from vatmine.vat.patterns import codes_of
from vatmine.writers import open_writer
from vatmine.writers.leads import safe_text

FORMATS = ("csv", "tsv", "jsonl", "txt")
MOST_SORTED = 1_000_000  # rows; more come in any order, so that the download starts at once


def is_sorted(first: First) -> bool:
    return first.is_counted and first.total <= MOST_SORTED


def sizes_of(table: Table, first: First) -> dict[str, float]:
    """The bytes in each format, going by the first rows. A frequent pattern is shorter than most, so this is low."""
    sizes = {}
    for format in FORMATS:
        with open_writer(file := io.BytesIO(), table.columns.run, format, table.columns) as writer:
            if first.rows.number:
                writer.write_batch(first.rows)
        sizes[format] = float(file.tell() * max(first.total, 1) // max(first.rows.number, 1))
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
