"""What a run would find and cost, at one threshold or down a ladder of them. Nothing is stored."""

import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from vatmine.errors import BudgetError, InputError, Note
from vatmine.options.calls import NOT_FORESEEN
from vatmine.options.checks import LARGEST, flag
from vatmine.options.query import Query
from vatmine.options.resources import Allowance
from vatmine.run.amounts import in_bytes, in_time, rounded
from vatmine.run.state import Json
from vatmine.search.forecast import Forecast
from vatmine.session import runs
from vatmine.session.forecasting import Largest, forecast_of, load_kernels
from vatmine.session.loading import take_in
from vatmine.session.opening import stored_session
from vatmine.session.request import Request
from vatmine.session.session import Session

TIME_LIMIT = 10.0  # seconds
RUNG_SHARE, LEAST_SHARE = 0.3, 0.12  # of the time that is left, and of all the time
HOPELESS = 10**12  # patterns; the ladder ends there
CLIFF = 1000  # times the patterns of the threshold before
HEADINGS = ("min_count", "support", "patterns", "likely range", "as TSV", "counting")


@dataclass(frozen=True)
class Estimate:
    """It shows itself as a table."""

    records: int
    rows: list[Forecast]

    def to_json(self) -> Json:
        return {"records": self.records, "rows": [row._asdict() for row in self.rows]}

    def __repr__(self) -> str:
        lines = [HEADINGS, *map(self._cells, self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)

    def _cells(self, row: Forecast) -> tuple[str, ...]:
        patterns, likely = f"{row.patterns:,}" if row.patterns < 10**15 else rounded(row.patterns), "exact"
        if not row.exact:
            patterns = f"about {rounded(row.patterns)}"
            likely = f"{rounded(row.low)} " + ("or more" if row.high is None else f"to {rounded(row.high)}")
        size, seconds = in_bytes(row.bytes), in_time(row.seconds)
        if row.upper_bound:
            patterns, size = f"up to {patterns.removeprefix('about ')}", f"up to {size}"
        if row.high is None:
            patterns, size = (f"over {rounded(row.patterns)}", f"over {size}") if row.low else ("unknown", "unknown")
            seconds = f"over {seconds}"
        support = f"{100 * row.min_count / self.records:.3g}%"
        return f"{row.min_count:,}", support, patterns, likely, size, seconds


def _ladder(query: Query, records: int) -> Iterator[Query]:
    """The query at 50%, 20%, 10%, 5% and so on, down to one record."""
    shares = (Fraction(digit, 10**power) for power in range(1, 12) for digit in (5, 2, 1))
    before = None
    for rung in (replace(query, min_count=None, min_support=share) for share in shares):
        if (least := rung.least_count(records)) != before:
            before = least
            yield rung


def _note(text: str) -> None:
    warnings.warn(Note(text), stacklevel=5)


def _note_cliff(before: Forecast | None, row: Forecast, size: int, count: int) -> None:
    """A pattern of n labels has up to 2^n sub-patterns."""
    if row.patterns > CLIFF * max(before.patterns if before else 0, CLIFF) and 2**size * 10 > row.patterns:
        holders = "one record holds" if count == 1 else f"about {count:,} records share"
        cause = f"{holders} a pattern of size {size:,}, and all its sub-patterns are frequent"
        _note(f"at {row.min_count:,}, {cause}; try --only closed or --max-size")


def _at_least(row: Forecast, higher: Forecast) -> Forecast:
    """A lower threshold has all the patterns of a higher one. Probes that found fewer give no upper end."""
    names = ("patterns", "low", "bytes", "seconds")
    raised = row._replace(**{name: max(getattr(row, name), getattr(higher, name)) for name in names})
    return raised._replace(high=None) if row.patterns < higher.patterns else raised


def _is_last(row: Forecast, query: Query, segments: int) -> bool:
    """There is no lower threshold, or it is hopeless, or it gives the same most frequent patterns."""
    if row.min_count == 1:
        return True
    if row.exact and query.most_frequent and query.only != "maximal" and not (query.ties and segments > 1):
        return row.patterns >= query.most_frequent * segments
    return row.patterns >= HOPELESS


def _explain(before: Forecast | None, row: Forecast, query: Query, largest: Largest) -> None:
    if row.upper_bound and row.high is not None and not (before and before.upper_bound):
        cause = "the answer is chosen after a search for more patterns"
        _note(f"at {row.min_count:,}, the figures are upper bounds: {cause}")
    if not query.only and query.min_value is None:
        _note_cliff(before, row, *largest)


def _rungs(session: Session, request: Request, seconds: float) -> Iterator[Forecast]:
    facts, until, before = session.data.facts, time.monotonic() + seconds, None
    for done, query in enumerate(_ladder(request.query, facts.records)):
        left = max(1e-9, until - time.monotonic())
        session.resources.progress.show("estimating", done, "thresholds", 1 - left / seconds)
        share = min(1.0, max(RUNG_SHARE, LEAST_SHARE * seconds / left))
        try:
            row, largest = forecast_of(session, replace(request, query=query), left, share)
        except BudgetError as refusal:
            if not before:
                raise
            _note(f"at {query.least_count(facts.records):,}, {refusal.message}")
            return
        if before and row.high is None:
            break
        if before and not (row.exact or row.upper_bound) and query.only != "maximal":
            row = _at_least(row, before)
        _explain(before, row, query, largest)
        yield row
        before = row
        if _is_last(row, query, len(facts.segments) or 1):
            return
        if row.high is None or time.monotonic() >= until:
            break
    _note("lower thresholds need more time; give one of them, or a longer --time-limit")


def _rows(session: Session, request: Request, is_ladder: bool, seconds: float) -> list[Forecast]:
    run = runs.side_run(session, request, LARGEST)
    runs.check_run(run, is_new=True)
    load_kernels(run)
    if run.data.facts.segments and (is_ladder or request.query.min_support):
        _note("the support applies within each segment, and min_count is that share of all the records")
    if is_ladder:
        return list(_rungs(session, request, seconds))
    session.resources.progress.show("estimating", 0, "thresholds", None)
    row, largest = forecast_of(session, request, seconds)
    _explain(None, row, request.query, largest)
    return [row]


def estimate_of(data: Any, given: Json) -> Estimate:
    options = {name: value for name, value in given.items() if value is not None}
    for name in filter(options.get, NOT_FORESEEN):
        raise InputError(f"{flag(name)} does not apply to an estimate; leave it out")
    if options.get("order") == "breadth" or options.get("algorithm") == "apriori":
        options = {name: value for name, value in options.items() if name not in ("order", "algorithm")}
        warnings.warn(Note("the times are of the usual search; one by levels finds the same patterns"), stacklevel=3)
    seconds = Allowance(time_limit=options.pop("time_limit", None)).time_limit or TIME_LIMIT
    is_ladder = options.keys().isdisjoint({"min_support", "min_count", "min_value"})
    stored, request = stored_session(data, options), Request.of(options | ({"min_count": LARGEST} if is_ladder else {}))
    if stored:
        request.refuse_reading()
    with Session(stored, create=not stored, **request.allowance) as session:
        try:
            if not stored:
                take_in(session, data, request)
                for text in session.notes:
                    warnings.warn(Note(text), stacklevel=3)
            return Estimate(session.data.facts.records, _rows(session, request, is_ladder, seconds))
        finally:
            session.resources.progress.clear()
