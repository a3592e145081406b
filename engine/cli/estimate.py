"""The command `estimate`."""

import json
from typing import TYPE_CHECKING, Any

import click

from vatmine.cli.options import Output, command
from vatmine.errors import InputError
from vatmine.options.calls import NOT_FORESEEN, MineOptions

if TYPE_CHECKING:
    from vatmine.session.estimating import Estimate

TIMES = (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60))


def _table(found: "Estimate") -> str:
    from vatmine.writers.room import in_bytes, rounded

    def in_time(seconds: float) -> str:
        spans = (f"{rounded(int(seconds / length))} {unit}" for unit, length in TIMES if seconds >= 2 * length)
        return next(spans, f"{seconds:.1f} s")

    rows = [("min_count", "support", "patterns", "likely range", "as TSV", "counting")]
    for row in found.rows:
        patterns, likely = f"{row.patterns:,}" if row.patterns < 10**15 else rounded(row.patterns), "exact"
        if not row.exact:
            patterns = f"about {rounded(row.patterns)}"
            likely = f"{rounded(row.low)} " + ("or more" if row.high is None else f"to {rounded(row.high)}")
        support = f"{100 * row.min_count / found.records:.3g}%"
        rows.append((f"{row.min_count:,}", support, patterns, likely, in_bytes(row.bytes), in_time(row.seconds)))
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
