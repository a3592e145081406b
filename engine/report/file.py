"""Write the report."""

import os
from pathlib import Path
from typing import Any

from vatmine.errors import InputError, remark
from vatmine.family.family import Family
from vatmine.family.segments import Segments
from vatmine.options.calls import PageQuestion, ReportOptions
from vatmine.options.checks import flag, whole
from vatmine.report.content import Content
from vatmine.report.page import page_of
from vatmine.report.rows import Answer
from vatmine.report.tables import other_data
from vatmine.rules.rules import Rules
from vatmine.writers.files import whole_file, writing
from vatmine.writers.targets import check_target

MOST_NODES = 500
BYTES_A_ROW = 20_000  # of the work memory, for a pattern and a rule while they are drawn
MOST_ROWS = 20_000
MOST_SEGMENTS, FEWEST_ROWS, FEWEST_NODES = 100, 25, 12  # the segments share the rows and nodes, down to these


def _within(value: int, name: str, most: int, remedy: str) -> int:
    if whole(value, name) > most:
        raise InputError(f"{flag(name)} {value} is above {most:,}; {remedy}")
    return value


def _of_segments(segments: Segments, asked: PageQuestion, limit: int, nodes: int) -> list[Answer]:
    if (number := len(segments.names)) > MOST_SEGMENTS:
        raise InputError(
            f"a report holds up to {MOST_SEGMENTS} segments, and there are {number:,}; browse them with vatmine explore"
        )
    test_data = other_data(segments.run, asked)
    limit, nodes = max(limit // number, min(limit, FEWEST_ROWS)), max(nodes // number, min(nodes, FEWEST_NODES))
    return [Content(listing, asked, test_data).of_report(limit, nodes) for _, listing in segments.items()]


def _cuts(parts: list[Answer]) -> list[str]:
    """The tables of which the page lacks some rows."""
    cuts = []
    for noun in ("patterns", "rules"):
        tables = [part[noun] for part in parts if noun in part]
        held, total = sum(len(each["rows"]) for each in tables), sum(int(t["total"].replace(",", "")) for t in tables)
        if not all(table["counted"] for table in tables):
            cuts.append(f"{held:,} rules, chosen among those of the most frequent patterns")
        elif held < total:
            cuts.append(f"{held:,} of {total:,} {noun}")
    return cuts


def write_report(
    listing: Family | Rules | Segments, path: str | os.PathLike[str] = "report.html", **given: Any
) -> Path:
    """Write one HTML file that works offline, and return its path. It appears only when complete."""
    asked, run = ReportOptions.of(given), listing.run
    limit, nodes, question = asked.limit, asked.nodes, PageQuestion(**PageQuestion.pop(given))
    _within(limit, "limit", MOST_ROWS, "lower it, or browse the family with vatmine explore")
    _within(limit, "limit", run.budget.work // BYTES_A_ROW, "lower it or raise --memory")
    _within(nodes, "nodes", MOST_NODES, "lower it, or browse the lattice with vatmine explore")
    run.session.check_output(path)
    check_target(path, "txt")
    if isinstance(listing, Segments):
        parts, segments = _of_segments(listing, question, limit, nodes), list(map(str, listing.names))
    else:
        parts, segments = [Content(listing, question, other_data(run, question)).of_report(limit, nodes)], []
    with whole_file(path) as file, writing(path):
        file.writelines(page_of({"live": False, "segments": segments, "parts": parts}))
    if cuts := _cuts(parts):
        remedy = "for more, raise --limit or use vatmine explore"
        remark(f"the report holds {' and '.join(cuts)}; {remedy}")
    return Path(path)
