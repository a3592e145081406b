"""What to tell a user whose family is empty."""

import math
from dataclasses import replace

from vatmine.errors import BudgetError, Stopped
from vatmine.options.checks import flag
from vatmine.options.query import JOURNEY, Query
from vatmine.run.run import Run

PATIENCE = 2.0  # seconds of mining that the advice is worth
TIMED_OUT = 3
CHOOSING = ("exclude", "include", "min_size", "max_size", *JOURNEY, "only")


def _highest_count(run: Run, least: int) -> int:
    """The count of the most frequent pattern that the run's other options allow; 0 if there is none."""
    while least:
        plain = replace(run.query, max_overlap=None, colossal=None)
        query = replace(plain, min_support=None, min_count=least, top=1, ties=False, sort_by=None)
        lowered = run.session.run_of(replace(run.state, alphabet_count=least), query)
        if highest := run.session.mine_again(lowered, query).header.highest:
            return highest
        least //= 2
    return 0


def _obstacle(run: Run, least: int) -> str | None:
    """The first option, of those that choose patterns, with which no pattern has this count."""
    given = run.query.given()
    names = [name for name in CHOOSING if name in given]
    for last, name in enumerate(names):
        query = Query(min_count=least, top=1, **{each: given[each] for each in names[: last + 1]})
        if not run.session.mine_again(
            run.session.run_of(replace(run.state, alphabet_count=least), query), query
        ).totals.patterns:
            return flag(name)
    return None


def threshold_advice(run: Run) -> str:
    commonest = max((int(counts.max(initial=0)) for _, _, counts in run.data.labels()), default=0)
    if not commonest:
        return "no record holds a label; check how the input is read"
    if run.query.min_value is not None:
        return "no itemset is worth that much; --top 1 --sort-by value in place of --min-value finds the greatest value"
    try:
        with run.session.resources.limit.instead(PATIENCE):
            count = _highest_count(run, min(commonest, run.min_count - 1))
            obstacle = _obstacle(run, run.min_count if count else 1) if commonest >= run.min_count else None
    except (Stopped, BudgetError) as error:
        if isinstance(error, Stopped) and error.status != TIMED_OUT:
            raise
        return "no pattern is that frequent; --top 1 in place of the threshold finds the highest count"
    if not count:
        return f"no threshold gives a pattern with {obstacle or 'these options'}; loosen {'it' if obstacle else 'them'}"
    share = count / run.records
    scale = 10 ** (2 - math.floor(math.log10(share)))
    percent = f"{100 * (count * scale // run.records) / scale:.12f}".rstrip("0").rstrip(".")
    cause = f"no pattern that passes {obstacle} is that frequent" if obstacle else "no pattern is that frequent"
    return f"{cause}; --min-count {count} (--min-support {percent}%) would give one"
