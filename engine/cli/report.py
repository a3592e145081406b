"""`vatmine report` and `vatmine explore`."""

import sys
from typing import Any

import click

from vatmine.cli.options import command
from vatmine.options.calls import PageQuestion, ReportOptions, StoredRun
from vatmine.options.resources import Limits


@command(ReportOptions, StoredRun, Limits)
@click.argument("session")
@click.option("-o", "--output", metavar="FILE", required=True, help="The HTML file to write.")
@click.option("--quiet", is_flag=True, help="No notes or summary on standard error.")
def report(session: str, output: str, quiet: bool, run: int | None = None, **typed: Any) -> None:
    """Write a session's patterns, rules and lattice as one HTML file."""
    from vatmine.session.session import Session

    shows_progress = not quiet and sys.stderr.isatty()
    with Session(session, read_only=True, progress=shows_progress, **Limits.pop(typed)) as opened:
        opened.family(run).report(output, **typed)
    if shows_progress:
        click.echo(f"vatmine: the report is written to {output}; open it in a browser", err=True)


@command(PageQuestion, StoredRun, Limits)
@click.argument("session")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=0, help="By default, any free port.")
def explore(session: str, port: int, run: int | None = None, **typed: Any) -> None:
    """Browse a session in a web page, served to this machine only."""
    from vatmine.report.server import Explorer
    from vatmine.session.session import Session

    with Session(session, read_only=True, **Limits.pop(typed)) as opened:
        explorer = Explorer(opened, run, port, **typed)
        click.echo(explorer.address)
        click.echo("Open this address in a browser. Ctrl-C stops the explorer.", err=True)
        explorer.serve()
