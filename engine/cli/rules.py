"""`vatmine rules`."""

from typing import TYPE_CHECKING, Any

import click

from vatmine.cli.mine import resumable, session_of, shows_progress
from vatmine.cli.options import given, mining_options, output_options
from vatmine.cli.show import FILTERS, filtered
from vatmine.errors import InputError

if TYPE_CHECKING:
    from vatmine.family import Family

DEMANDS = ("min_confidence", "min_lift", "antecedent", "consequent", "max_consequent", "minimal")
THRESHOLDS = {"min_support", "min_count", "top", "colossal"}


def _stored(session: str, run: int | None, options: dict[str, Any]) -> "Family":
    from vatmine.options.query import flag
    from vatmine.run.resources import Allowance
    from vatmine.session.request import take_fields
    from vatmine.session.session import Session

    allowance, filters = (
        take_fields(options, Allowance),
        {name: options.pop(name) for name in FILTERS if name in options},
    )
    if options:
        raise InputError(f"{flag(min(options))} asks for a new run; add a threshold and leave out --run")
    return filtered(Session(session, **allowance).family(run), filters)


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...|SESSION")
@click.option("--min-confidence", metavar="SHARE", help="Keep rules that hold this often: 0.6 or 60%. By default, all.")
@click.option("--min-lift", metavar="RATIO", help="Keep rules with at least this lift.")
@click.option("--antecedent", metavar="LABEL", multiple=True, help="The left side has this label. Repeatable.")
@click.option("--consequent", metavar="LABEL", multiple=True, help="The right side has this label. Repeatable.")
@click.option("--max-consequent", type=int, metavar="N", help="The right side has at most N labels.")
@click.option("--minimal", is_flag=True, default=None, help="Only the rules from which all the others follow.")
@click.option("--run", type=int, metavar="N", help="Of a session, the run to use if not the latest.")
@mining_options
@output_options
def rules(
    inputs: tuple[str, ...], session: str | None, run: int | None, output: str | None, sort: bool, sort_by: str | None,
    as_json: bool, quiet: bool, **options: Any,
) -> None:  # fmt: skip
    """Find association rules in itemsets or sequences.

    \b
    vatmine rules baskets.dat --min-support 1% --min-confidence 0.6 --sort-by lift
    vatmine rules orders.csv --id Invoice --item Product --min-support 1% --min-confidence 0.5 -o rules.xlsx
    vatmine rules run --min-confidence 0.9 --consequent milk     (from the patterns of a session)

    A session's latest run is used, unless a threshold asks for another.
    """
    from vatmine.api import execute
    from vatmine.cli.output import deliver
    from vatmine.options.query import one_of
    from vatmine.rules import Demands, Rule, Rules
    from vatmine.storage.session.folder import is_session
    from vatmine.writers import check_target

    options = given(options) | {"progress": shows_progress(quiet)}
    demands = Demands(**{name: options.pop(name) for name in DEMANDS if name in options})
    if sort_by:
        one_of(sort_by.replace("-", "_"), "sort_by", Rule._fields[2:])
    if output:
        check_target(output)
    if len(inputs) == 1 and is_session(inputs[0]) and not session and (run or not THRESHOLDS & options.keys()):
        family = _stored(inputs[0], run, options)
    elif run is not None:
        raise InputError("--run names a run of a session; give the session's folder alone, or leave --run out")
    else:
        if demands.minimal:  # they need only the closed itemsets, however many the frequent ones are
            options.setdefault("only", "closed")
        with resumable(session_of(inputs, session)):
            family = execute(list(inputs), session, options)
    deliver(Rules(family, demands), output, sort_by or ("count" if sort else None), as_json, quiet)
