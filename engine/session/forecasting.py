"""The forecast for one threshold, whatever else is asked: by probes, by mining in full, or as a sum over segments.

Where one scan of the records takes long, a sample of them is probed, at a threshold that is as much lower.
"""

import io
import math
import time
from dataclasses import replace
from fractions import Fraction

import numpy as np

from vatmine.errors import Stopped
from vatmine.family.columns import Columns
from vatmine.family.view import View
from vatmine.options.checks import LARGEST
from vatmine.options.query import Query
from vatmine.run.alphabet import Alphabet
from vatmine.run.run import Run, RunHost
from vatmine.search.forecast import Forecast, forecast
from vatmine.search.plan import Plan
from vatmine.session import runs
from vatmine.session.request import Request
from vatmine.session.segment_runs import SegmentHost
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.storage.session.segments import segment_of
from vatmine.storage.session.subsets import Sample, Superset
from vatmine.writers.base import units_of
from vatmine.writers.text import TextWriter

Largest = tuple[int, int]  # the size and count of the largest pattern that was met
SAMPLED_ROWS = 2_000_000  # that a sample aims at
FEWEST_HOLDERS = 100  # the lowest threshold in a sample, whose counts then vary by a tenth
LARGEST_SHARE = 0.3
SAMPLE_DOUBT = 1.5  # by which a sample widens the range, each way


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


def _on_sample(run: Run, share: float) -> Run:
    sample = Sample(Superset(run.data), share)
    least = max(1, round(run.min_count * sample.facts.records / run.records))
    among, has_blank = np.sort(run.alphabet.dictionary_numbers), bool(run.kind.max_hops)
    alphabet = Alphabet.of(sample, least, most=run.budget.labels, has_blank=has_blank, among=among)
    state = replace(run.state, min_count=least, alphabet_count=least)
    return Run(run.session, state, replace(run.query, min_count=least), sample, alphabet, run.resources)


def _of_search(plan: Plan, seconds: float, at_most: float) -> tuple[Forecast, Largest]:
    """After a sample, all the records are tried only if they seem to be counted in time."""
    run, began = plan.run, time.monotonic()
    share = max(SAMPLED_ROWS / max(1, run.data.facts.rows), FEWEST_HOLDERS / run.min_count)
    if share > LARGEST_SHARE or run.data.facts.has_values or not len(run.alphabet):
        return forecast(plan, seconds, at_most)
    sampled = _on_sample(run, share)
    row, (size, count) = forecast(Plan(sampled), seconds / 2, at_most)
    scale = run.records / max(1, sampled.records)
    high = None if row.high is None else math.ceil(Fraction(SAMPLE_DOUBT) * (row.high + 1))
    row = row._replace(min_count=run.min_count, exact=False, seconds=round(row.seconds * scale, 3))
    row = row._replace(low=row.low // Fraction(SAMPLE_DOUBT), high=high)
    left = began + seconds - time.monotonic()
    if row.seconds < left and (whole := forecast(plan, left, left))[0].exact:
        return whole
    return row, (size, round(count * scale))


def _of_all(session: RunHost, request: Request, seconds: float, share: float) -> tuple[Forecast, Largest]:
    least = request.query.least_count(session.data.facts.records)
    until, run = time.monotonic() + share * seconds, runs.side_run(session, request, least)
    query = replace(request.query, min_count=least, min_support=None, sort_by=run.query.sort_by)
    if run.kind.is_level_wise:  # it has no search tree to probe
        return _counted(run, query, seconds) or Forecast(least, 0, 0, None, False, 0, round(seconds, 3)), (0, 0)
    plan = Plan(run)
    if plan.exact and not query.top:
        return _of_search(plan, share * seconds, seconds)
    row, largest = _of_search(plan, share * seconds / 2, seconds)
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
    shared, names = Superset(whole.data), list(whole.data.facts.segments)
    rows, largest = list[Forecast](), (0, 0)
    for done, name in enumerate(names):
        left = until - time.monotonic()
        if rows and left <= 0:
            break
        host = SegmentHost(whole, segment_of(shared, name), name, is_light=True)
        row, its_largest = _of_all(host, request, max(0.0, left), share / (len(names) - done))
        rows.append(row)
        largest = max(largest, its_largest)
    return _added_up(rows, request.query.least_count(whole.records), len(rows) == len(names)), largest


def forecast_of(session: RunHost, request: Request, seconds: float, share: float = 1) -> tuple[Forecast, Largest]:
    """It takes this share of the time, if that will do."""
    if session.data.facts.segments:
        return _of_segments(session, request, seconds, share)
    return _of_all(session, request, seconds, share)
