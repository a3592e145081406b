"""`vatmine mine` and `vatmine resume`."""

import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from vatmine.cli.options import given, mining_options, output_options, resource_options
from vatmine.errors import DamageError, Stopped, StorageError

if TYPE_CHECKING:
    from vatmine.family import Family


@contextmanager
def resumable(session: str | None) -> Iterator[None]:
    """Tell the user who is stopped, or whose disk is full, how to go on."""
    try:
        yield
    except (Stopped, StorageError) as error:
        if session is None and isinstance(error, Stopped):
            error.add_note("nothing was kept: repeat the command with --session DIR, and vatmine resume DIR can go on")
        elif session is not None and not isinstance(error, DamageError):
            error.add_note(f"to go on: vatmine resume {shlex.quote(session)}")
        raise


def session_of(inputs: tuple[str, ...], session: str | None) -> str | None:
    from vatmine.storage.session.folder import is_session

    return inputs[0] if is_session(inputs[0]) else session


def shows_progress(quiet: bool) -> bool:
    return not quiet and sys.stderr.isatty()


def _finish(family: "Family", errand: dict[str, Any], as_json: bool, quiet: bool, written: bool = False) -> None:
    from vatmine.cli.output import deliver
    from vatmine.session.session import Session
    from vatmine.writers.files import make_durable

    session = family.run.session
    assert isinstance(session, Session)
    deliver(family, errand["output"], errand["sort"], as_json, quiet, written)
    if session.folder and errand["output"]:
        make_durable(errand["output"])
    session.forget_errand(family.run)


def _errand(output: str | None, sort: bool, sort_by: str | None) -> dict[str, Any]:
    from vatmine.writers import check_target

    if output:
        check_target(output)
    return {"output": output and os.path.abspath(output), "sort": sort_by or ("count" if sort else None)}


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@mining_options
@output_options
def mine(
    inputs: tuple[str, ...], session: str | None, output: str | None, sort: bool, sort_by: str | None, as_json: bool,
    quiet: bool, **options: Any,
) -> None:  # fmt: skip
    """Find frequent patterns in files, standard input (-) or a session.

    \b
    vatmine mine baskets.dat --min-support 1%
    vatmine mine orders.csv --id Invoice --item Product --top 50 --min-size 2
    vatmine mine clicks.spmf --min-count 100 --max-gap 3 --only closed -o paths.csv
    vatmine mine big.dat.zst --min-support 0.25% --memory 256M --session run -o patterns.parquet
    vatmine mine run --min-support 0.1%     (another threshold, without reading the input again)

    A terminal shows the top patterns; a pipe gets all of them as TSV.
    """
    from vatmine.api import execute
    from vatmine.cli.output import Streamed

    errand = _errand(output, sort, sort_by)
    streamed = Streamed(output) if not errand["sort"] and (output or not (as_json or sys.stdout.isatty())) else None
    keep = not streamed and bool(output or not as_json)
    with resumable(session_of(inputs, session)):
        chosen = given(options) | {"progress": shows_progress(quiet)}
        family = execute(list(inputs), session, chosen, keep, streamed, errand if output else None)
        _finish(family, errand, as_json, quiet, bool(streamed and streamed.is_written))


@click.command()
@click.argument("session")
@click.option("--run", type=int, metavar="N", help="The run to finish, if not the latest.")
@resource_options
@output_options
def resume(
    session: str, output: str | None, sort: bool, sort_by: str | None, as_json: bool, quiet: bool, **options: Any
) -> None:
    """Go on with a session's unfinished run, and write the file that it was to write."""
    from vatmine.session.session import Session

    errand = _errand(output, sort, sort_by)
    with resumable(session), Session(session) as opened:
        family = opened.resume(**given(options), progress=shows_progress(quiet))
        _finish(family, errand if output else opened.errand(family.run) or errand, as_json, quiet)
