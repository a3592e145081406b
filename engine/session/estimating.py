"""What a run would find and cost, at one threshold or down a ladder of them. Nothing is stored."""

import io
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from vatmine.errors import InputError, Note, Stopped
from vatmine.family.columns import Columns
from vatmine.family.view import View
from vatmine.options.calls import NOT_FORESEEN
from vatmine.options.checks import LARGEST, flag
from vatmine.options.query import Query
from vatmine.options.resources import Allowance
from vatmine.run.run import Run
from vatmine.run.state import Json
from vatmine.search.forecast import Forecast, forecast
from vatmine.search.plan import Plan
from vatmine.session import runs
from vatmine.session.loading import take_in
from vatmine.session.opening import stored_session
from vatmine.session.request import Request
from vatmine.session.session import Session
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.writers.base import units_of
from vatmine.writers.text import TextWriter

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


def _counted(run: Run, query: Query, seconds: float) -> Forecast | None:
    """By mining in full. None if that takes longer."""
    began = time.monotonic()
    try:
        with run.resources.limit.instead(seconds):
            log = run.session.mine_again(run, query)
    except Stopped as stop:
        if stop.status > 128:  # by a signal
            raise
        return None
    writer = TextWriter(io.BytesIO(), Columns(run, log.columns), "a sample", "tsv")
    size = units_of(log.totals) * writer.bytes_a_unit(View(log.window).sample(log))
    patterns = log.totals.patterns
    log.delete()
    return Forecast(run.min_count, patterns, patterns, patterns, True, int(size), round(time.monotonic() - began, 3))


def _bounded(row: Forecast, query: Query) -> Forecast:
    """The row of a search from whose patterns the answer is chosen."""
    if query.top and not query.ties:
        size = row.bytes * min(query.top, row.patterns) // max(1, row.patterns)
        row = row._replace(
            patterns=min(query.top, row.patterns), high=min(query.top, row.high or query.top), bytes=size
        )
    return row._replace(low=0, exact=False, upper_bound=True)


def rung(
    session: Session, request: Request, least: int, seconds: float, share: float = 1
) -> tuple[Forecast, tuple[int, int]]:
    """With the size and count of the largest pattern that was met. It takes this share of the time, if that will do."""
    until, run = time.monotonic() + share * seconds, runs.side_run(session, request, least)
    runs.check_run(run, is_new=True)
    query = replace(request.query, min_count=least, min_support=None, sort_by=run.query.sort_by)
    if run.kind.is_level_wise:  # it has no search tree to probe
        return _counted(run, query, seconds) or Forecast(least, 0, 0, None, False, 0, round(seconds, 3)), (0, 0)
    plan = Plan(run)
    if plan.exact and not query.top:
        return forecast(plan, share * seconds, seconds)
    row, longest = forecast(plan, share * seconds / 2, seconds)
    left = until - time.monotonic()
    is_worth_mining = query.top or (row.exact and row.seconds < left)
    return (is_worth_mining and _counted(run, query, left)) or _bounded(row, query), longest


def _note(text: str) -> None:
    warnings.warn(Note(text), stacklevel=5)


def _note_cliff(before: Forecast | None, row: Forecast, size: int, count: int) -> None:
    """A pattern of n labels has up to 2^n sub-patterns."""
    if row.patterns > CLIFF * max(before.patterns if before else 0, CLIFF) and 2**size * 10 > row.patterns:
        cause = f"about {count:,} records share a pattern of size {size:,}, and all its sub-patterns are frequent"
        _note(f"at {row.min_count:,}, {cause}; try --only closed or --max-size")


def _at_least(row: Forecast, higher: Forecast) -> Forecast:
    """A lower threshold has all the patterns of a higher one."""
    names = ("patterns", "low", "high", "bytes", "seconds")
    return row._replace(**{name: max(getattr(row, name), getattr(higher, name)) for name in names})


def load_kernels(run: Run) -> None:
    """Before the clock starts, as compiling them takes longer than the limit."""
    if not run.kind.is_level_wise:
        plan = Plan(run)
        plan.database(plan.goal(storing=False), ScanPool()).close()
    TextWriter(io.BytesIO(), Columns(run), "a sample", "tsv")


def _rows(session: Session, request: Request, is_ladder: bool, seconds: float) -> Iterator[Forecast]:
    if session.data.facts.segments:
        raise InputError("these records are in segments, which cannot be estimated; estimate the input without them")
    load_kernels(runs.side_run(session, request, LARGEST))
    records, until, before = session.data.facts.records, time.monotonic() + seconds, None
    for done, least in enumerate(_ladder(records) if is_ladder else [request.query.least_count(records)]):
        session.resources.progress.show("estimating", done, "thresholds", 1 - (until - time.monotonic()) / seconds)
        left = max(0.0, until - time.monotonic())
        row, longest = rung(session, request, least, left, RUNG_SHARE if is_ladder else 1)
        if before and row.high is None:
            return
        if before and not (row.exact or row.upper_bound) and request.query.only != "maximal":
            row = _at_least(row, before)
        if row.upper_bound and row.high is not None and not (before and before.upper_bound):
            _note(f"at {least:,}, the figures are upper bounds: the answer is chosen after a search for more patterns")
        if not request.query.only:
            _note_cliff(before, row, *longest)
        yield row
        before = row
        if row.patterns >= HOPELESS or row.high is None or time.monotonic() >= until:
            return


def estimate_of(data: Any, given: Json) -> Estimate:
    options = {name: value for name, value in given.items() if value is not None}
    for name in filter(options.get, NOT_FORESEEN):
        raise InputError(f"{flag(name)} does not apply to an estimate; leave it out")
    if options.get("order") == "breadth" or options.get("algorithm") == "apriori":
        options = {name: value for name, value in options.items() if name not in ("order", "algorithm")}
        warnings.warn(Note("the times are of the usual search; one by levels finds the same patterns"), stacklevel=3)
    seconds = Allowance(time_limit=options.pop("time_limit", None)).time_limit or TIME_LIMIT
    is_ladder = options.keys().isdisjoint({"min_support", "min_count"})
    if is_ladder and "top" in options:
        raise InputError("--top gives that many rows at any threshold of a ladder; leave it out, or give a threshold")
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
