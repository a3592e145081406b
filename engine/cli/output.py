"""Hand patterns or rules to the user: to a file, a pipe or a terminal, or as a JSON summary."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from vatmine.family.listing import Listing
    from vatmine.run.run import Run
    from vatmine.vat.search.blocks import Block

RULE_COLUMNS = 6  # a terminal shows rules up to their lift


class Streamed:
    """A sink that writes a search's blocks as they come, to a file or else to standard output."""

    def __init__(self, output: str | None) -> None:
        self._output, self.is_written = output, False

    @contextmanager
    def __call__(self, run: "Run") -> Iterator[Callable[["Block"], Iterator[None]]]:
        from vatmine.writers import open_writer

        with open_writer(self._output or sys.stdout, run) as writer:
            yield writer.block_steps
        self.is_written = True


def _table(listing: "Listing[Any]") -> str:
    rows, cells = listing.preview(), len(listing.columns.cells)
    if cells > 1:
        shown = [i for i, name in enumerate(rows[0]) if i < RULE_COLUMNS or name == listing.view.order]
        rows = [[row[i] for i in shown] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = max(40, (shutil.get_terminal_size().columns - sum(widths[cells:]) - 2 * len(widths)) // cells)
    widths[:cells] = [min(width, room) for width in widths[:cells]]

    def fitted(column: int, text: str) -> str:
        width = widths[column]
        return (
            text.rjust(width)
            if column >= cells
            else text.ljust(width)
            if len(text) <= width
            else text[: width - 1] + "…"
        )

    return "\n".join("  ".join(fitted(*cell) for cell in enumerate(row)) for row in rows)


def _closing_notes(listing: "Listing[Any]", output: str | None, shown: bool) -> Iterator[str]:
    from vatmine.family.listing import SHOWN

    run, summary, total = listing.run, listing.summary, listing.total
    found = f"{total:,} {listing.columns.noun.removesuffix('s' * (total == 1))}"
    where = f", written to {output}" if output else ""
    yield f"{found} in {run.records:,} records ({run.kind.name}, count at least {run.min_count:,}){where}"
    if shown and total > SHOWN:
        yield f"these are the first {SHOWN}; add -o FILE for all"
    if not summary.complete:
        yield "the run is unfinished, so these are only the ones found so far; vatmine resume finishes it"
    if summary.cut_tie:
        yield "--top cut a tie: more rank with the last one; --ties keeps them"
    if not summary.exhaustive:
        yield "these are large closed itemsets with exact counts, but the selection is not exhaustive"


def deliver(
    listing: "Listing[Any]", output: str | None, sort: str | None, as_json: bool, quiet: bool, written: bool = False
) -> None:
    """`listing` is a family or a rule set; `sort` is a column."""
    listing = listing.sorted(sort) if sort else listing
    shown = not output and not as_json and sys.stdout.isatty()
    if not quiet:
        for note in listing.run.session.input.notes:
            click.echo(f"vatmine: {note}", err=True)
    if shown:
        if listing:
            click.echo(_table(listing))
    elif (output or not as_json) and not written:
        listing.write(output or sys.stdout)
    if as_json:
        click.echo(json.dumps(listing.summary.to_json() | _measures(listing)))
    if not quiet:
        notes = _closing_notes(listing, output, shown)
        if not (shown or sys.stderr.isatty()):
            next(notes)
        for note in [*notes, *([] if as_json or listing.total else [listing.advice()])]:
            click.echo(f"vatmine: {note}", err=True)


def _measures(listing: "Listing[Any]") -> dict[str, Any]:
    """A run that this command mined is measured up to now, so that writing is included."""
    now, then = listing.run.resources.measures(), listing.run.measures()
    return {name: max(now[name], then[name]) for name in ("seconds", "peak_memory", "spilled_bytes")}
