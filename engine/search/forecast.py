"""What one threshold will give: counted if that is quick, and else estimated by probes of the search tree."""

import io
import math
import time
from collections.abc import Callable
from contextlib import closing
from decimal import Decimal
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import Stopped
from vatmine.family.columns import Columns
from vatmine.family.view import View
from vatmine.search.miner import Miner
from vatmine.search.plan import Plan
from vatmine.search.probes import Amount, Probe, longest_of, walk
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.vat.bulk.family.entries import Window, cursor_of
from vatmine.vat.search.blocks import Block, Totals
from vatmine.writers.base import NUMBERS, first_batches
from vatmine.writers.text import TextWriter

NARROWEST, WIDEST, WIDENING = 3, 256, 1.4  # members that a probe keeps at each depth
PRIOR_VARIANCE = 12.0  # relative, of a probe one member wide; it counts as one more probe in the spread
BELOW, ABOVE = 2.0, 2.8  # standard errors of the logarithm; the estimator is more often low than high


class Forecast(NamedTuple):
    min_count: int
    patterns: int
    low: int
    high: int | None  # None if no probe had time to finish
    exact: bool
    bytes: int  # as TSV
    seconds: float  # to count them


class _Tally:
    """The results of a search that only counts."""

    checkpoint_due, ending = math.inf, False

    def __init__(self, window: Window) -> None:
        self.totals, self.entries, self._window, self._lock = Totals(), 0, window, Lock()
        self.longest = (0, 0)

    def accept(self, blocks: list[Block]) -> None:
        with self._lock:
            for block in blocks:
                self.totals.add(block.tallies, self._window.min_size, self._window.max_size)
                self.entries += int(block.tallies[:, 2].sum())
                self.longest = max(self.longest, longest_of(block))

    def checkpoint(self, frontier: Callable[[], dict[str, Any]]) -> None:
        """Nothing is kept."""

    def show(self, share_done: float) -> None:
        """The caller shows the thresholds that are done."""


def _count(plan: Plan, window: Window, seconds: float) -> tuple[_Tally, bool, float]:
    """What is found in this time, whether that is all, and the time that it took."""
    run, tally, is_all = plan.run, _Tally(window), False
    with closing(Miner(run, partial(plan.database, plan.goal(storing=False)), tally)) as miner:
        began = time.monotonic()
        try:
            with run.resources.limit.instead(seconds):
                miner.run(run.budget.threads)
            is_all = True
        except Stopped as stop:
            if stop.status > 128:  # by a signal
                raise
    return tally, is_all, time.monotonic() - began


def _probes(plan: Plan, window: Window, seconds: float, most: float) -> tuple[list[Probe], Probe]:
    """Wider and wider ones, up to `most`: those that finish in time, and the last that began."""
    finished: list[Probe] = []
    width, chance = float(NARROWEST), np.random.default_rng(0)
    with closing(plan.database(plan.goal(storing=True), ScanPool())) as db:
        until, root = time.monotonic() + seconds, db.root()
        while True:
            probe = Probe(round(width))
            for block in root.blocks:
                probe.add(block, Decimal(1), window.min_size, window.max_size)
            entries = [db.tables.claim(db.tables[ids.table], ids.first, ids.last) for ids in root.released]
            if any(time.monotonic() > until for _ in walk(db, entries, probe, chance)):
                return finished, probe
            finished.append(probe)
            if len(finished) >= most or time.monotonic() > until:
                return finished, probe
            width = min(WIDEST, width * WIDENING)


def _mean(probes: list[Probe]) -> Amount:
    mean, widths = Amount(), sum(probe.width for probe in probes)
    for probe in probes:
        mean = mean.plus(probe.total, Decimal(probe.width) / widths)
    return mean


def _error(probes: list[Probe], mean: Decimal) -> Decimal:
    """The standard error of the mean's logarithm."""
    squares = sum(probe.width * float(probe.total.patterns / max(mean, Decimal(1)) - 1) ** 2 for probe in probes)
    variance = (PRIOR_VARIANCE + squares) / len(probes) / sum(probe.width for probe in probes)
    return Decimal(math.sqrt(math.log1p(variance) if variance < 1 else math.log(2) * variance**0.5))


def _bytes(plan: Plan, window: Window, amount: Amount, probes: list[Probe]) -> int:
    """Judged by writing some of the rows that the probes found most typical."""
    cursors = [cursor_of(probe.typical.data, len(plan.columns)) for probe in probes[-4:] if probe.typical]
    writer = TextWriter(io.BytesIO(), Columns(plan.run, plan.columns), "a sample", "tsv")
    return int(
        int(amount.labels + NUMBERS * amount.patterns) * writer.bytes_a_unit(first_batches(cursors, View(window)))
    )


def forecast(plan: Plan, seconds: float) -> tuple[Forecast, tuple[int, int]]:
    """With the size and count of the largest pattern that was met. Half the time is for counting."""
    run = plan.run
    window = Window(run.kind.is_set, run.query.min_size, run.max_size)
    tally, is_exact, took = _count(plan, window, seconds / 2)
    found = Amount.of(tally.totals, tally.entries)
    finished, last = _probes(plan, window, seconds / 2, most=2 if is_exact else math.inf)
    seen = finished or [last]
    total = found if is_exact else max(found, _mean(seen), key=lambda amount: amount.patterns)
    low, high = found.patterns, found.patterns if is_exact else None
    if finished and not is_exact:
        error = _error(finished, total.patterns)
        low = max(low, total.patterns * (-Decimal(BELOW) * error).exp())
        high = total.patterns * (Decimal(ABOVE) * error).exp()
    slowdown = min(max(total.entries / max(found.entries, Decimal(1)), Decimal(1)), Decimal("1e300"))
    row = Forecast(
        *(run.min_count, int(total.patterns), int(low), None if high is None else math.ceil(high), is_exact),
        bytes=_bytes(plan, window, total, seen),
        seconds=round(took * float(slowdown), 3),
    )
    return row, max(tally.longest, *(probe.longest for probe in seen))
