"""The forecast for one threshold, whatever else is asked: by probes, by mining in full, or as a sum over segments."""

import io
import time
from dataclasses import replace

from vatmine.errors import Stopped
from vatmine.family.columns import Columns
from vatmine.family.view import View
from vatmine.options.checks import LARGEST
from vatmine.options.query import Query
from vatmine.run.run import Run, RunHost
from vatmine.search.forecast import Forecast, forecast
from vatmine.search.plan import Plan
from vatmine.session import runs
from vatmine.session.request import Request
from vatmine.session.segment_runs import SegmentHost
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.storage.session.segments import SegmentData, SegmentedData
from vatmine.writers.base import units_of
from vatmine.writers.text import TextWriter

Largest = tuple[int, int]  # the size and count of the largest pattern that was met


def load_kernels(run: Run) -> None:
    """Before the clock starts, as compiling them takes longer than the limit."""
    if not run.kind.is_level_wise:
        plan = Plan(run)
        plan.database(plan.goal(storing=False), ScanPool()).close()
    TextWriter(io.BytesIO(), Columns(run), "a sample", "tsv")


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


def _of_all(session: RunHost, request: Request, seconds: float, share: float) -> tuple[Forecast, Largest]:
    least = request.query.least_count(session.data.facts.records)
    until, run = time.monotonic() + share * seconds, runs.side_run(session, request, least)
    query = replace(request.query, min_count=least, min_support=None, sort_by=run.query.sort_by)
    if run.kind.is_level_wise:  # it has no search tree to probe
        return _counted(run, query, seconds) or Forecast(least, 0, 0, None, False, 0, round(seconds, 3)), (0, 0)
    plan = Plan(run)
    if plan.exact and not query.top:
        return forecast(plan, share * seconds, seconds)
    row, largest = forecast(plan, share * seconds / 2, seconds)
    left = until - time.monotonic()
    is_worth_mining = query.top or (row.exact and row.seconds < left)
    return (is_worth_mining and _counted(run, query, left)) or _bounded(row, query), largest


def _added_up(rows: list[Forecast], least: int, is_whole: bool) -> Forecast:
    """Any segment may have a cliff, so there is no upper end unless all are known."""
    highs = [row.high for row in rows if row.high is not None]
    return Forecast(
        least,
        patterns=sum(row.patterns for row in rows),
        low=sum(row.low for row in rows),
        high=sum(highs) if is_whole and len(highs) == len(rows) else None,
        exact=is_whole and all(row.exact for row in rows),
        bytes=sum(row.bytes for row in rows),
        seconds=round(sum(row.seconds for row in rows), 3),
        upper_bound=any(row.upper_bound for row in rows),
    )


def _of_segments(session: RunHost, request: Request, seconds: float, share: float) -> tuple[Forecast, Largest]:
    whole, until = runs.side_run(session, request, LARGEST), time.monotonic() + seconds
    shared, names = SegmentedData(whole.data), list(whole.data.facts.segments)
    rows, largest = list[Forecast](), (0, 0)
    for done, name in enumerate(names):
        left = until - time.monotonic()
        if rows and left <= 0:
            break
        host = SegmentHost(whole, SegmentData(shared, name), name, is_light=True)
        row, its_largest = _of_all(host, request, max(0.0, left), share / (len(names) - done))
        rows.append(row)
        largest = max(largest, its_largest)
    return _added_up(rows, request.query.least_count(whole.records), len(rows) == len(names)), largest


def forecast_of(session: RunHost, request: Request, seconds: float, share: float = 1) -> tuple[Forecast, Largest]:
    """It takes this share of the time, if that will do."""
    if session.data.facts.segments:
        return _of_segments(session, request, seconds, share)
    return _of_all(session, request, seconds, share)
