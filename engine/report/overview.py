"""What a page says about the run as a whole."""

from typing import Any

import numpy as np

from vatmine.family.family import Family
from vatmine.options.labels import text_of
from vatmine.report.drawing import LONGEST_LABEL
from vatmine.run.asked import facts_of, title_of
from vatmine.run.run import Run

SLIDER_STEPS = 100


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _facts(run: Run) -> list[tuple[str, str]]:
    facts = facts_of(run)
    if run.complete:
        measures = run.measures()
        facts += [("time", f"{measures['seconds']:,.2f} s"), ("peak memory", f"{measures['peak_memory'] >> 20:,} MB")]
    return [*facts, ("run", str(run.number))] if run.durable else facts


def _notices(family: Family) -> list[str]:
    run, notices = family.run, []
    if not run.complete:
        notices.append(
            f"This run is unfinished, about {run.state.progress:.0%} done. These are the patterns found so far"
            + (", and some may be dropped at the end." if run.query.only or run.query.top else ".")
        )
    elif not family.log.totals.patterns:
        notices.append("This family is empty: no pattern passes the run's options. Try a lower threshold.")
    elif not family.total:
        notices.append("This family is empty: no pattern of the run is in this selection.")
    if any(len(text_of(label)) > LONGEST_LABEL for label in run.alphabet.spelled if len(label) > LONGEST_LABEL):
        notices.append(f"Labels of over {LONGEST_LABEL} characters are cut short here; an export has them whole.")
    if run.query.colossal:
        notices.append("Colossal patterns are a sample: their counts are exact, but others may exist.")
    if family.cut_tie:
        notices.append("The last pattern ties with others that were left out.")
    return notices


def overview_of(family: Family) -> dict[str, Any]:
    """Numbers of patterns are also given as text, as they may be too large for a script to hold."""
    run, header = family.run, family.log.header
    by_size = {size: number for size, number in sorted(family.totals.by_size.items()) if number}
    most = max(by_size.values(), default=1)
    counts = np.geomspace(max(header.lowest, 1), max(header.highest, 1), SLIDER_STEPS) if by_size else np.zeros(1)
    return {
        "title": title_of(run),
        "headline": f"{counted(family.total, f'{run.kind.name} pattern')} in {counted(run.records, 'record')}",
        "notices": _notices(family),
        "facts": _facts(run),
        "sizes": [(str(size), number / most, f"{number:,}") for size, number in by_size.items()],
        "counts": sorted({0 if header.lowest == 0 else round(counts[0]), *map(round, counts.tolist())}),
        "records": run.records,
        "complete": run.complete,
        "version": f"{run.state.stage} {run.state.progress} {family.total}",
    }
