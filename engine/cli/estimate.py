"""The command `estimate`."""

import json
from typing import TYPE_CHECKING, Any

import click

from vatmine.cli.options import Output, command
from vatmine.errors import InputError
from vatmine.options.calls import NOT_FORESEEN, MineOptions

if TYPE_CHECKING:
    from vatmine.session.estimating import Estimate


def _table(found: "Estimate") -> str:
    from vatmine.run.amounts import in_bytes, in_time, rounded

    rows = [("min_count", "support", "patterns", "likely range", "as TSV", "counting")]
    for row in found.rows:
        patterns, likely = f"{row.patterns:,}" if row.patterns < 10**15 else rounded(row.patterns), "exact"
        if not row.exact:
            patterns = f"about {rounded(row.patterns)}"
            likely = f"{rounded(row.low)} " + ("or more" if row.high is None else f"to {rounded(row.high)}")
        size = in_bytes(row.bytes)
        if row.upper_bound:
            patterns, size = f"up to {patterns.removeprefix('about ')}", f"up to {size}"
        if row.high is None:
            patterns, size = (f"over {rounded(row.patterns)}", f"over {size}") if row.low else ("unknown", "unknown")
        support = f"{100 * row.min_count / found.records:.3g}%"
        rows.append((f"{row.min_count:,}", support, patterns, likely, size, in_time(row.seconds)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.rjust, row, widths)) for row in rows)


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
    click.echo(json.dumps(found.to_json()) if shown.json else _table(found))
