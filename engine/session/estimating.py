"""What a run would find and cost, at one threshold or down a ladder of them. Nothing is stored."""

import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from vatmine.errors import InputError, Note
from vatmine.options.calls import NOT_FORESEEN
from vatmine.options.checks import LARGEST, flag
from vatmine.options.resources import Allowance
from vatmine.run.state import Json
from vatmine.search.forecast import Forecast, forecast
from vatmine.search.plan import Plan
from vatmine.session import runs
from vatmine.session.loading import take_in
from vatmine.session.opening import stored_session
from vatmine.session.request import Request
from vatmine.session.session import Session

TIME_LIMIT = 10.0  # seconds
RUNG_SHARE = 0.3  # of the time that is left
HOPELESS = 10**12  # patterns; the ladder ends there
CLIFF = 1000  # times the patterns of the threshold before


@dataclass(frozen=True)
class Estimate:
    records: int
    rows: list[Forecast]

    def to_json(self) -> Json:
        return {"records": self.records, "rows": [row._asdict() for row in self.rows]}


def _ladder(records: int) -> Iterator[int]:
    """The counts of 50%, 20%, 10%, 5% and so on, down to 1."""
    counts = (-(-records * digit // 10**power) for power in range(1, 12) for digit in (5, 2, 1))
    return iter(dict.fromkeys(max(1, count) for count in counts))


def _plan(session: Session, request: Request, least: int) -> Plan:
    query = replace(request.query, min_count=least, min_support=None)
    run = session.run_of(*runs.new_state(session, 0, replace(request, query=query)))
    runs.check_run(run, is_new=True)
    plan = Plan(run)
    if run.data.facts.segments or not plan.exact or query.algorithm == "apriori" or run.kind.has_label_sets:
        raise InputError(
            "these patterns are chosen after a search for more, so they cannot be estimated;"
            " leave out --only and the like, and estimate that search"
        )
    return plan


def _note_cliff(before: Forecast | None, row: Forecast, size: int, count: int) -> None:
    """A pattern of n labels has up to 2^n sub-patterns."""
    if row.patterns > CLIFF * max(before.patterns if before else 0, CLIFF) and 2**size * 30 > row.patterns:
        cause = f"about {count:,} records share a pattern of size {size:,}, and all its sub-patterns are frequent"
        warnings.warn(Note(f"at {row.min_count:,}, {cause}; try --only closed or --max-size"), stacklevel=4)


def _at_least(row: Forecast, higher: Forecast) -> Forecast:
    """A lower threshold has all the patterns of a higher one."""
    names = ("patterns", "low", "high", "bytes", "seconds")
    return row._replace(**{name: max(getattr(row, name), getattr(higher, name)) for name in names})


def _rows(session: Session, request: Request, is_ladder: bool, seconds: float) -> Iterator[Forecast]:
    records, until, before = session.data.facts.records, time.monotonic() + seconds, None
    for done, least in enumerate(_ladder(records) if is_ladder else [request.query.least_count(records)]):
        session.resources.progress.show("estimating", done, "thresholds", 1 - (until - time.monotonic()) / seconds)
        left = max(0.0, until - time.monotonic())
        row, longest = forecast(_plan(session, request, least), left * (RUNG_SHARE if is_ladder else 1))
        if before and row.high is None:
            return
        row = _at_least(row, before) if before and not row.exact else row
        _note_cliff(before, row, *longest)
        yield row
        before = row
        if row.patterns >= HOPELESS or row.high is None or time.monotonic() >= until:
            return


def estimate_of(data: Any, given: Json) -> Estimate:
    options = {name: value for name, value in given.items() if value is not None}
    for name in filter(options.get, NOT_FORESEEN):
        raise InputError(f"{flag(name)} does not apply to an estimate; leave it out")
    seconds = Allowance(time_limit=options.pop("time_limit", None)).time_limit or TIME_LIMIT
    is_ladder = options.keys().isdisjoint({"min_support", "min_count"})
    stored, request = stored_session(data, options), Request.of(options | ({"min_count": LARGEST} if is_ladder else {}))
    if stored:
        request.refuse_reading()
    with Session(stored, create=not stored, **request.allowance) as session:
        try:
            if not stored:
                take_in(session, data, request)
                for text in session.notes:
                    warnings.warn(Note(text), stacklevel=3)
            return Estimate(session.data.facts.records, list(_rows(session, request, is_ladder, seconds)))
        finally:
            session.resources.progress.clear()
