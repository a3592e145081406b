"""Hand patterns or rules to the user: to a file, a pipe or a terminal, or as a JSON summary."""

import json
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import click

from vatmine.cli.options import Output
from vatmine.errors import DamageError, NoRoom, Stopped, StorageError
from vatmine.family.columns import Columns, stored_columns
from vatmine.family.family import Family
from vatmine.family.listing import SHOWN, Listing
from vatmine.options.reading import Reading
from vatmine.run.inputs import check_is_no_input, files_of
from vatmine.run.state import PendingOutput
from vatmine.search.plan import Plan
from vatmine.session.manifest import Manifest
from vatmine.session.session import Session
from vatmine.storage.session.folder import SessionFolder, is_session
from vatmine.vat.search.workspace import Goal
from vatmine.writers import Writer, check_target, open_writer
from vatmine.writers.files import make_durable

MOST_SHOWN = 100  # rows in a terminal, if --top asks for them


class Streamed:
    """A sink that writes a search's blocks as they come, to a file or else to standard output."""

    def __init__(self, output: str | None) -> None:
        self._output, self.is_written = output, False

    @contextmanager
    def __call__(self, plan: Plan, goal: Goal) -> Iterator[Writer | None]:
        """None if the patterns have to be put in order first."""
        run = plan.run
        if run.query.column:
            yield None
            return
        with open_writer(self._output or sys.stdout, run, columns=Columns(run, stored_columns(run))) as writer:
            yield writer
        self.is_written = True


def _session_of(inputs: tuple[str, ...], session: str | None) -> str | None:
    return inputs[0] if is_session(inputs[0]) else session


def pending_output(
    shown: Output, asked: dict[str, Any], inputs: tuple[str, ...], typed: dict[str, Any]
) -> PendingOutput:
    """What the command is to give. A file that it could not write, or must not, is refused before the work starts."""
    if not shown.output:
        return PendingOutput(None, asked)
    check_target(shown.output)
    test = (asked | typed).get("test")
    files = files_of([*inputs, *filter(None, [test])], Reading(**Reading.pop(dict(typed))))
    session = _session_of(inputs, typed.get("session"))
    check_is_no_input(shown.output, files, None)
    if session and is_session(session):
        with SessionFolder(Path(session)) as folder:
            check_is_no_input(shown.output, Manifest.read(folder).input.files_read, folder.folder)
    return PendingOutput(os.path.abspath(shown.output), asked)


@contextmanager
def resumable(inputs: tuple[str, ...], session: str | None) -> Iterator[None]:
    """Tell the user who is stopped, or whose disk is full, how to go on."""
    session = _session_of(inputs, session)
    try:
        yield
    except (Stopped, StorageError) as error:
        if session is None and isinstance(error, Stopped) and not isinstance(error, NoRoom):
            error.add_note("nothing was kept: repeat the command with --session DIR, and vatmine resume DIR can go on")
        elif session is not None and not isinstance(error, DamageError):
            error.add_note(f"to go on: vatmine resume {shlex.quote(session)}")
        raise


def note(text: str) -> None:
    click.echo(f"vatmine: {text}", err=True)


def _measures(listing: Listing[Any]) -> dict[str, Any]:
    """A run that this command mined is measured up to now, so that writing is included."""
    now, then = listing.run.resources.measures(), listing.run.measures()
    return {name: max(now[name], then[name]) for name in ("seconds", "peak_memory", "spilled_bytes")}


def _closing_notes(listing: Listing[Any], shown: Output, table_rows: int) -> Iterator[str]:
    if table_rows or sys.stderr.isatty():
        yield listing.headline() + (f", written to {shown.output}" if shown.output else "")
    if table_rows and listing.total > table_rows:
        yield f"{listing.previewed(table_rows)}; add -o FILE for all"
    yield from listing.caveats()
    if not (shown.json or listing.total):
        yield listing.advice()


def deliver(
    listing: Listing[Any],
    shown: Output,
    top: int | None = None,
    is_written: bool = False,
    best: Listing[Any] | None = None,
) -> None:
    """A terminal shows the `top` rows that were asked for. The session then has nothing left for `resume` to give.

    `best` holds the first rows of a listing that was only counted.
    """
    rows = MOST_SHOWN if top and top <= MOST_SHOWN else SHOWN
    run, is_table = listing.run, not shown.output and not shown.json and sys.stdout.isatty()
    if not shown.quiet:
        for text in run.session.input.notes:
            note(text)
    if is_table:
        first = listing if best is None else best
        if first:
            from vatmine.cli.table import table_of

            with run.resources.limit.applying():
                preview = first.preview(rows)
            rows = len(preview) - 1
            click.echo(table_of(preview, listing.columns, {listing.view.order or ""}))
    elif (shown.output or not shown.json) and not is_written:
        with run.resources.limit.applying():
            listing.write(shown.output or sys.stdout)
    if shown.json:
        with (
            nullcontext() if shown.output else run.resources.limit.applying()
        ):  # a file that is written is not given up
            summary = listing.summary
        click.echo(json.dumps(summary.to_json() | _measures(listing)))
    if not shown.quiet:
        for text in _closing_notes(listing, shown, rows * is_table):
            note(text)
    if run.durable and shown.output:
        make_durable(shown.output)
    cast(Session, run.session).forget_output()


def give(
    family: Family,
    wanted: PendingOutput,
    answer: Callable[[Family], Listing[Any]],
    shown: Output,
    top: int | None = None,
) -> None:
    """Deliver what `answer` makes of the family. In a session, that keeps its work."""

    def answer_and_deliver(family: Family) -> None:
        deliver(answer(family), shown, top)

    if not family.run.durable:
        return answer_and_deliver(family)
    from vatmine.session.exporting import answer_in_parts

    answer_in_parts(family, replace(wanted, path=shown.output), answer_and_deliver)
