"""The command `estimate`."""

import json
from typing import Any

import click

from vatmine.cli.options import Output, command
from vatmine.errors import InputError
from vatmine.options.calls import NOT_FORESEEN, MineOptions


@command(MineOptions, Output, hidden=["output", *NOT_FORESEEN])
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...|SESSION")
def estimate(inputs: tuple[str, ...], **typed: Any) -> None:
    """Say how many patterns a threshold gives, and what they cost.

    \b
    vatmine estimate baskets.dat                      (for a ladder of thresholds, in 10 s)
    vatmine estimate run --min-count 5 --time-limit 30
    """
    from vatmine.session.estimating import estimate_of

    shown = Output(**Output.pop(typed))
    if shown.output:
        raise InputError("an estimate is printed; leave out -o, and add --json for a program to read")
    found = estimate_of(list(inputs), typed | {"progress": shown.shows_progress})
    click.echo(json.dumps(found.to_json()) if shown.json else found)
