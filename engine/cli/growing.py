"""`vatmine add` and `vatmine drop`."""

import json
from dataclasses import asdict
from typing import Any

import click

from vatmine.cli.options import Output, command
from vatmine.cli.sessions import size_text
from vatmine.errors import InputError
from vatmine.options.adding import FIXED_BY_SESSION, FOR_SEARCHES, AddOptions, DropOptions


def _shown(typed: dict[str, Any]) -> Output:
    shown = Output(**Output.pop(typed))
    if shown.output:
        raise InputError("this command writes no rows; leave out --output")
    return shown


def _tell(shown: Output, facts: dict[str, Any], lines: list[str]) -> None:
    if shown.json:
        click.echo(json.dumps(facts))
    elif not shown.quiet:
        click.echo("\n".join(lines), err=True)


@command(AddOptions, Output, hidden=[*FIXED_BY_SESSION, *FOR_SEARCHES, "store", "output"])
@click.argument("session")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
def add(session: str, inputs: tuple[str, ...], **typed: Any) -> None:
    """Read more records into a session, as its first were read.

    \b
    vatmine mine january.csv --id Customer --item Product --min-support 1% --session shop
    vatmine add shop february.csv
    vatmine mine shop --min-support 1%

    Either all are added or none. Rows with a known id join that record. Earlier runs stay as they are.
    """
    from vatmine.session.session import Session

    shown = _shown(typed)
    with Session(session) as opened:
        done = opened.add(list(inputs), **typed, progress=shown.shows_progress)
    joined = f", and rows to {done.joined:,} that it had" if done.joined else ""
    summary = f"{session}: added {done.added:,} records{joined}; it holds {done.records:,}"
    _tell(shown, asdict(done), [*done.notes, summary])


@command(DropOptions, Output, hidden=["output"])
@click.argument("session")
def drop(session: str, **typed: Any) -> None:
    """Delete a run of a session, and free its space.

    \b
    vatmine drop shop --run 2
    """
    from vatmine.session.session import Session

    shown = _shown(typed)
    run: Any = typed.get("run")
    with Session(session) as opened:
        freed = opened.drop(run)
    room = f"freed {size_text(freed)}" if freed else "left its room for later runs"
    _tell(shown, {"run": run, "freed": freed}, [f"{session}: dropped run {run}, and {room}"])
