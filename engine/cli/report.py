"""`vatmine report` and `vatmine explore`."""

from typing import Any

import click

from vatmine.cli.options import given, limit_options

_run = click.option("--run", type=int, metavar="N", help="Which run of the session; by default the latest.")
_confidence = click.option(
    "--min-confidence", metavar="SHARE", default="0", help="Leave weaker rules out of the table."
)
_lift = click.option("--min-lift", metavar="NUMBER", default="0", help="Leave rules of lower lift out of the table.")


@click.command()
@click.argument("session")
@click.option("-o", "--output", metavar="FILE", required=True, help="The HTML file to write.")
@_run
@click.option("--limit", type=int, metavar="N", help="Hold the N most frequent patterns, and N rules; 1000 by default.")
@click.option("--nodes", type=int, metavar="N", help="Hold N closed patterns in the lattice; 100 by default.")
@_confidence
@_lift
@limit_options
def report(session: str, output: str, run: int | None, **options: Any) -> None:
    """Write a session's patterns, rules and lattice as one HTML file."""
    from vatmine.report import write_report
    from vatmine.session.session import Session

    chosen = given({name: options.pop(name) for name in ("limit", "nodes", "min_confidence", "min_lift")})
    with Session(session, read_only=True, **given(options)) as opened:
        write_report(opened.family(run), output, **chosen)


@click.command()
@click.argument("session")
@_run
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", default=0, help="By default, any free port.")
@_confidence
@_lift
@limit_options
def explore(session: str, run: int | None, port: int, min_confidence: str, min_lift: str, **limits: Any) -> None:
    """Browse a session in a web page, served to this machine only."""
    from vatmine.report.server import Explorer
    from vatmine.session.session import Session

    with Session(session, read_only=True, **given(limits)) as opened:
        explorer = Explorer(opened, run, port, min_confidence=min_confidence, min_lift=min_lift)
        click.echo(explorer.address)
        click.echo("Open this address in a browser. Ctrl-C stops the explorer.", err=True)
        explorer.serve()
