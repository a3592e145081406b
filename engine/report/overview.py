"""What a page says about the run as a whole."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from vatmine.family.family import Family
from vatmine.options.calls import PageQuestion
from vatmine.options.labels import text_of
from vatmine.report.choice import has_order
from vatmine.report.drawing import LONGEST_LABEL
from vatmine.run.asked import facts_of, title_of
from vatmine.run.run import Run
from vatmine.run.sums import class_order, summing_of

SLIDER_STEPS = 100
MOST_LABELS = 5000  # that the page knows by name, the commonest
SELECTIONS = {
    "closed": "Adding anything to a closed pattern loses records.",
    "maximal": "No larger frequent pattern contains a maximal one.",
    "generators": "Taking anything from a generator gains records.",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _facts(run: Run, asked: PageQuestion) -> list[tuple[str, str]]:
    """Other data is not named, as its name may hold a path."""
    facts = facts_of(run, asked.given() | {"test": asked.test is not None})
    if run.complete:
        measures = run.measures()
        facts += [("time", f"{measures['seconds']:,.2f} s"), ("peak memory", f"{measures['peak_memory'] >> 20:,} MB")]
    return [*facts, ("run", str(run.number))] if run.durable else facts


def _scope(family: Family) -> Iterator[str]:
    """How these patterns fall short of all the frequent ones of the whole input."""
    run, query, own = family.run, family.run.query, family.counter.log
    if where := run.session.input.reading.get("where"):
        yield f"Only a part of the input was mined: the rows where {' and '.join(where)}."
    if own is None:
        yield "These patterns were mined in other data, and counted again in these records."
    elif family.total < own.totals.patterns:
        yield f"This is a selection: {family.total:,} of the run's {counted(own.totals.patterns, 'pattern')}."
    for only in sorted(family.selected):
        noun = only.removesuffix("s")
        yield f"These are only the {noun} patterns; the other frequent ones are left out. {SELECTIONS[only]}"
    if query.top and not run.state.unnarrowed:
        yield f"The run kept only the first {query.top:,} patterns by {query.column}."
    if query.colossal:
        yield "Colossal patterns are a sample: their counts are exact, but others may exist."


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
    notices += _scope(family)
    if any(len(text_of(label)) > LONGEST_LABEL for label in run.alphabet.spelled if len(label) > LONGEST_LABEL):
        notices.append(f"Labels of over {LONGEST_LABEL} characters are cut short here; an export has them whole.")
    if family.cut_tie:
        notices.append("The last pattern ties with others that were left out.")
    return notices


def _overall(run: Run) -> dict[str, Any]:
    """What a pattern's rate, mean and counts by class are to be compared with."""
    facts, records = run.data.facts, max(run.records, 1)
    overall: dict[str, Any] = {"class_sizes": [facts.class_sizes[number] for number in class_order(run)]}
    if run.query.target_class is not None:
        overall |= {"target": str(run.query.target_class), "rate": summing_of(run).targets / records}
    if facts.outcome_limbs:
        overall["mean"] = facts.outcome_total / (10**facts.outcome_places * records)
    return overall


def _labels(family: Family, name: Callable[[int], str]) -> list[str]:
    """A selection may be meant to hide labels, so it names none beyond those of its rows."""
    if family.counter.log is None or family.total < family.counter.log.totals.patterns:
        return []
    return list(map(name, np.argsort(-family.run.alphabet.counts, kind="stable")[:MOST_LABELS].tolist()))


def overview_of(family: Family, asked: PageQuestion, name: Callable[[int], str]) -> dict[str, Any]:
    """Numbers of patterns are given as text, as they may be too large for a script to hold."""
    run, header, labels = family.run, family.log.header, _labels(family, name)
    by_size = {size: number for size, number in sorted(family.totals.by_size.items()) if number}
    most = max(by_size.values(), default=1)
    counts = np.geomspace(max(header.lowest, 1), max(header.highest, 1), SLIDER_STEPS) if by_size else np.zeros(1)
    return {
        "title": title_of(run),
        "headline": f"{counted(family.total, f'{run.kind.name} pattern')} in {counted(run.records, 'record')}",
        "notices": _notices(family),
        "facts": _facts(run, asked),
        "sizes": [(str(size), number / most, f"{number:,}") for size, number in by_size.items()],
        "counts": sorted({0 if header.lowest == 0 else round(counts[0]), *map(round, counts.tolist())}),
        "records": run.records,
        "min_count": run.min_count,
        "overall": _overall(run),
        "labels": labels,
        "has_all_labels": len(labels) == len(run.alphabet),
        "has_order": has_order(family.columns),
        "complete": run.complete,
        "version": f"{run.state.stage} {run.state.progress} {family.total}",
    }
