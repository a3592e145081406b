"""Write the report."""

import os
from pathlib import Path
from typing import Any

from vatmine.errors import InputError
from vatmine.family import Family
from vatmine.options.query import flag, whole
from vatmine.report.content import Content
from vatmine.report.page import page_of
from vatmine.rules import Demands, Rules
from vatmine.writers.files import whole_file, writing
from vatmine.writers.targets import check_target

MOST_NODES = 500
BYTES_A_ROW = 20_000  # of the work memory, for a pattern and a rule while they are drawn
MOST_ROWS = 20_000


def _within(value: int, name: str, most: int, remedy: str) -> int:
    if whole(value, name) > most:
        raise InputError(f"{flag(name)} {value} is above {most:,}; {remedy}")
    return value


def write_report(
    family: Family | Rules,
    path: str | os.PathLike[str] = "report.html",
    *,
    limit: int = 1000,
    nodes: int = 100,
    min_confidence: Any = 0,
    min_lift: Any = 0,
) -> Path:
    """Write one HTML file that works offline, and return its path. It appears only when complete.

    It holds the `limit` most frequent patterns, as many rules, and a diagram of `nodes` closed patterns.
    """
    rules, family = (family, family._family) if isinstance(family, Rules) else (None, family)
    _within(limit, "limit", MOST_ROWS, "lower it, or browse the family with vatmine explore")
    _within(limit, "limit", family.run.budget.work // BYTES_A_ROW, "lower it or raise --memory")
    _within(nodes, "nodes", MOST_NODES, "lower it, or browse the lattice with vatmine explore")
    check_target(path, "txt")
    content = Content(family, limit, nodes, Demands(min_confidence, min_lift)).of_report(rules)
    with whole_file(path) as file, writing(path):
        file.writelines(page_of(content))
    return Path(path)
