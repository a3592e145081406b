"""`vatmine show`."""

import json
from typing import TYPE_CHECKING, Any

import click

from vatmine.cli.options import given, limit_options, output_options
from vatmine.errors import InputError

if TYPE_CHECKING:
    from vatmine.family import Family

FILTERS = ("min_support", "min_count", "max_count", "min_size", "max_size", "include", "exclude", "only")


def _pattern(text: str, option: str) -> Any:
    """A pattern in its JSON form, or labels between blanks, quoted as in a shell."""
    import shlex

    try:
        return json.loads(text) if text.lstrip().startswith(("[", "{")) else shlex.split(text)
    except ValueError as error:
        raise InputError(f"{option} {text!r}: {error}; write it like 'a b', or as in a .jsonl file") from None


def filtered(family: "Family", filters: dict[str, Any]) -> "Family":
    """Apply options that are among FILTERS."""
    from vatmine.options.query import Query

    if not filters:
        return family
    run, bounds = family.run, dict(filters)
    max_count = bounds.pop("max_count", None)
    if "min_support" not in bounds:
        bounds.setdefault("min_count", run.min_count)
    query = Query(**bounds)
    if (least := query.least_count(run.records)) < run.min_count:
        raise InputError(
            f"this run holds counts from {run.min_count:,} up; for lower ones add a run with"
            f" vatmine mine {run.session.folder} --min-count {least}"
        )
    family = family.where(min_size=query.min_size, max_size=query.max_size, min_count=least, max_count=max_count)
    family = family.containing(*query.include).without(*query.exclude)
    return getattr(family, query.only)() if query.only else family


def _answer(family: "Family", count: str | None, records: str | None, as_json: bool) -> None:
    if count is not None:
        found = family.count(_pattern(count, "--count"))
        click.echo(json.dumps({"count": found, "support": found / family.run.records}) if as_json else found)
    if records is not None:
        from vatmine.writers.text import quoted

        for record in family.iter_records(_pattern(records, "--records")):
            click.echo(json.dumps(record) if as_json else quoted(str(record)))


@click.command()
@click.argument("session")
@click.option("--run", type=int, metavar="N", help="The run to show, if not the latest.")
@click.option("--min-support", metavar="SHARE", help="Patterns in at least this share of the records.")
@click.option("--min-count", type=int, metavar="N", help="Patterns in at least N records.")
@click.option("--max-count", type=int, metavar="N", help="Patterns in at most N records.")
@click.option("--min-size", type=int, metavar="N", help="Patterns of at least N items, nodes or edges.")
@click.option("--max-size", type=int, metavar="N", help="Patterns of at most N.")
@click.option("--include", metavar="LABEL", multiple=True, help="Patterns with this label. Repeatable.")
@click.option("--exclude", metavar="LABEL", multiple=True, help="Patterns without this label. Repeatable.")
@click.option("--subpatterns", metavar="PATTERN", help="Patterns that this one contains.")
@click.option("--superpatterns", metavar="PATTERN", help="Patterns that contain this one.")
@click.option("--only", metavar="closed|maximal|generators", help="Judged among all the run's frequent patterns.")
@click.option("--top", type=int, metavar="K", help="The first K of those, by count or by --sort-by.")
@click.option("--ties", is_flag=True, help="With --top, also those that rank with the last.")
@click.option("--count", metavar="PATTERN", help="Print the count of one pattern, frequent or not.")
@click.option("--records", metavar="PATTERN", help="Print the ids of the records that contain one pattern.")
@limit_options
@output_options
def show(
    session: str, run: int | None, subpatterns: str | None, superpatterns: str | None, top: int | None, ties: bool,
    count: str | None, records: str | None, output: str | None, sort: bool, sort_by: str | None, as_json: bool,
    quiet: bool, **options: Any,
) -> None:  # fmt: skip
    """Query the patterns of a session, and print or export them.

    \b
    vatmine show run --top 10 --min-size 2
    vatmine show run --include milk --only maximal -o milk.csv
    vatmine show run --count 'bread milk'

    A PATTERN is labels between blanks, or the JSON that a .jsonl file has for it.
    """
    from vatmine.cli.output import deliver
    from vatmine.session.session import Session
    from vatmine.writers import check_target

    if ties and top is None:
        raise InputError("--ties belongs with --top; add --top K")
    options = given(options)
    filters = {name: options.pop(name) for name in FILTERS if name in options}
    asks_one = count is not None or records is not None
    if asks_one and (filters or output or top or subpatterns or superpatterns):
        raise InputError("--count and --records print the answer for one pattern; leave out the filters and -o")
    if output:
        check_target(output)
    with Session(session, **options) as opened:
        family = opened.family(run)
        if asks_one:
            return _answer(family, count, records, as_json)
        family = filtered(family, filters)
        if subpatterns is not None:
            family = family.subpatterns(_pattern(subpatterns, "--subpatterns"))
        if superpatterns is not None:
            family = family.superpatterns(_pattern(superpatterns, "--superpatterns"))
        if top is not None:
            family = family.top(top, ties=ties, by=sort_by)
        deliver(family, output, sort_by or ("count" if sort else None), as_json, quiet)
