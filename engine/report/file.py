"""Write the report."""

import os
from pathlib import Path
from typing import Any, cast

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.kinds import check_has_rules
from vatmine.options.calls import ReportOptions
from vatmine.options.checks import flag, whole
from vatmine.options.rules import Demands, Strength
from vatmine.report.content import Content
from vatmine.report.page import page_of
from vatmine.rules.rules import Rules
from vatmine.writers.files import whole_file, writing
from vatmine.writers.targets import check_target

MOST_NODES = 500
BYTES_A_ROW = 20_000  # of the work memory, for a pattern and a rule while they are drawn
MOST_ROWS = 20_000


def _within(value: int, name: str, most: int, remedy: str) -> int:
    if whole(value, name) > most:
        raise InputError(f"{flag(name)} {value} is above {most:,}; {remedy}")
    return value


def write_report(listing: Family | Rules, path: str | os.PathLike[str] = "report.html", **given: Any) -> Path:
    """Write one HTML file that works offline, and return its path. It appears only when complete."""
    asked = ReportOptions.of(given)
    limit, nodes, demands = asked.limit, asked.nodes, Demands(**Strength.pop(given))
    if asked.column:
        listing = listing.top(asked.top or limit, ties=asked.ties, by=asked.column)
    rules, family = (listing, cast(Family, listing.family)) if isinstance(listing, Rules) else (None, listing)
    _within(limit, "limit", MOST_ROWS, "lower it, or browse the family with vatmine explore")
    _within(limit, "limit", family.run.budget.work // BYTES_A_ROW, "lower it or raise --memory")
    _within(nodes, "nodes", MOST_NODES, "lower it, or browse the lattice with vatmine explore")
    if demands.given():
        check_has_rules(family.run.kind)
    family.run.session.check_output(path)
    check_target(path, "txt")
    content = Content(family, limit, nodes, demands).of_report(rules)
    with whole_file(path) as file, writing(path):
        file.writelines(page_of(content))
    return Path(path)
