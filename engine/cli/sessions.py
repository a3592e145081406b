"""`vatmine info` and `vatmine verify`."""

import json
from datetime import datetime
from typing import Any

import click

from vatmine.errors import DamageError


def _flags(options: dict[str, Any]) -> str:
    from vatmine.options.checks import flag

    values = [
        (name, each) for name, value in options.items() for each in (value if isinstance(value, list) else [value])
    ]
    return " ".join(flag(name) if value is True else f"{flag(name)} {value}" for name, value in values if value)


def size_text(size: int) -> str:
    return f"{size / 2**20:,.1f} MB" if size >= 2**20 else f"{-(-size // 2**10):,} KB"


def _line(run: dict[str, Any], is_earlier: bool) -> str:
    found = f"{run['patterns']:,} patterns"
    parts = [
        f"{found}, complete" if run["complete"] else f"{found} so far, {run['state']} at about {run['progress']:.0%}"
    ]
    parts.append(size_text(run["size"]))
    if run["date"]:
        parts.append(f"{datetime.fromisoformat(run['date']).astimezone():%Y-%m-%d %H:%M}")
    if is_earlier:
        parts.append(f"on the {run['records']:,} records up to {run['inputs'][-1]}")
    return f"run {run['run']}: {run['kind']} {_flags(run['options'])}: {'; '.join(parts)}"


@click.command()
@click.argument("session")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def info(session: str, as_json: bool) -> None:
    """Tell a session's records, size on disk, and each run's state, size and date."""
    from vatmine.session.session import Session

    facts = Session(session).info()
    if as_json:
        click.echo(json.dumps(facts))
        return
    click.echo(
        f"{session}: {facts['store']} store, format {facts['format']}, {facts['size_on_disk'] / 2**20:,.1f} MB on disk"
    )
    if not facts["input_complete"]:
        click.echo("reading the input" if facts["state"] == "reading" else "stopped: the input was not read to its end")
        return
    segments = f" in {facts['segments']:,} segments" if "segments" in facts else ""
    records = f"{facts['records']:,} records ({facts['shape']}){segments}"
    click.echo(f"{records} with {facts['labels']:,} labels, from {', '.join([facts['input'], *facts['added']])}")
    if facts["state"] == "reading":
        click.echo("reading more records")
    for run in facts["runs"]:
        click.echo(_line(run, is_earlier=len(run["inputs"]) <= len(facts["added"])))


@click.command()
@click.argument("session")
def verify(session: str) -> None:
    """Check every stored page; exit 1 and name what is damaged."""
    from vatmine.session.session import Session

    damage = Session(session).verify()
    for line in damage:
        click.echo(line, err=True)
    if damage:
        raise DamageError(f"{session}: {len(damage)} damaged; restore the session from a copy, or mine into a new one")
    click.echo(f"{session}: every page is intact")
