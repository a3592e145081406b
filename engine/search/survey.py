"""Probes of one search, made a node at a time, and what they say together: an estimate and its likely range."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from vatmine.family.view import View
from vatmine.search.probes import FEWEST_PARTS, Amount, Probe
from vatmine.search.sampling import Sampler
from vatmine.storage.search.db import SearchDB, Step
from vatmine.storage.search.tables import IDs
from vatmine.vat.bulk.family.entries import Window, cursor_of
from vatmine.writers.base import NUMBERS, Writer, first_batches

NARROWEST, WIDEST, WIDENING = 3, 1 << 22, 32  # members that a probe follows at each depth
MOST_PARTS = 256
BYTES_A_PART = 1 << 16  # for the classes below it
UNSEEN = 5.0  # the relative variance, over the root of the width, that stands for the branches that no probe has met
BELOW, ABOVE = 1.3, 3.8  # standard errors of the logarithm; the estimator is more often low than high
SAMPLED_BLOCKS = 4

Origin = Callable[[], tuple[Amount, list[IDs]]]  # what has been found, and entries for all the rest


class Reckoning(NamedTuple):
    total: Amount
    low: Decimal  # patterns
    high: Decimal


def reckon(probes: list[Probe]) -> Reckoning:
    """Each of these finished probes counts in proportion to its width."""
    if exact := next((probe.total for probe in probes if probe.is_exact), None):
        return Reckoning(exact, exact.patterns, exact.patterns)
    total, variance, widths = Amount(), Decimal(0), sum(probe.width for probe in probes)
    for probe in probes:
        share = Decimal(probe.width) / widths
        total, variance = total.plus(probe.total, share), variance + share**2 * probe.variance
    patterns = max(total.patterns, Decimal(1))
    error = Decimal(math.sqrt(math.log1p(float(variance / patterns**2) + UNSEEN / math.sqrt(widths))))
    return Reckoning(total, total.patterns / (Decimal(BELOW) * error).exp(), patterns * (Decimal(ABOVE) * error).exp())


def from_root(db: SearchDB, root: Step) -> Origin:
    """The whole search, from its first step. The root class keeps its pages until the DB is closed."""
    found = Amount()
    for block in root.blocks:
        found = found.plus(Amount.in_block(block, db.workspace().goal))
    kept = [db.part(ids, ids.first, ids.last) for ids in root.released]

    @cache
    def entered() -> Amount:
        """Here, so that the first probe does not seem slower than it is."""
        began = time.perf_counter()
        for ids in kept:
            db.fits(ids)
        return replace(found, seconds=Decimal(time.perf_counter() - began))

    return lambda: (entered(), [db.part(ids, ids.first, ids.last) for ids in kept])


class Survey:
    """One thread at a time may advance it, in that thread's arena."""

    def __init__(self, sampler: Sampler, origin: Origin) -> None:
        self._sampler, self._origin = sampler, origin
        self.finished: list[Probe] = []
        self.latest = Probe(0, 0)  # which may be unfinished
        self._walk: Iterator[bool] | None = None
        self._seconds = 0.0  # that the latest has taken
        self.spent = 0.0  # by those that are finished

    def _next_probe(self, seconds: float, found: Amount) -> Probe:
        """A wide probe is steadier than many narrow ones, so they widen as far as the time allows."""
        widening = min(WIDENING, seconds / max(self._seconds, 1e-9))
        width = max(NARROWEST, int(min(WIDEST, self.latest.width * widening)))
        room = self._sampler.db.limits.scan_bytes // BYTES_A_PART
        return Probe(width, max(FEWEST_PARTS, min(MOST_PARTS, room)), found)

    def advance(self, seconds: float) -> bool:
        """Visit one node. A probe that begins now is meant to take about so long. True if one has finished."""
        if self._walk is None:
            found, entries = self._origin()
            self.latest, self._seconds = self._next_probe(seconds, found), 0.0
            self._walk = self.latest.walk(self._sampler, entries)
        began = time.monotonic()
        goes_on = next(self._walk, False)
        self._seconds += time.monotonic() - began
        if not goes_on:
            self.finished.append(self.latest)
            self.spent += self._seconds
            self._walk = None
        return not goes_on

    @property
    def is_exact(self) -> bool:
        return bool(self.finished) and self.finished[-1].is_exact

    def bytes_a_unit(self, writer: Writer, window: Window) -> Fraction:
        """Judged by the rows that the latest probes found most typical, or else by the labels' lengths."""
        blocks = [probe.typical for probe in [*self.finished, self.latest] if probe.typical][-SAMPLED_BLOCKS:]
        if not blocks:
            lengths = writer.columns.run.alphabet.lengths
            return Fraction(int(lengths.sum()), max(1, len(lengths))) + 1
        cursors = [cursor_of(block.data, len(writer.columns.stored)) for block in blocks]
        return writer.bytes_a_unit(first_batches(cursors, View(window)))


def bytes_of(amount: Amount, a_unit: Fraction) -> Decimal:
    return (amount.labels + NUMBERS * amount.patterns) * a_unit.numerator / a_unit.denominator
