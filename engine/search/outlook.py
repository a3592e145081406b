"""How far a long search has come, and whether its patterns will fit: by probes of what it has left.

A thread of the search takes a turn at probing now and then. The turns get a small share of the time,
and more for a while if the patterns may not fit.
"""

import math
import time
from collections.abc import Callable
from decimal import Decimal

from vatmine.errors import BudgetError
from vatmine.run.run import Run
from vatmine.search.destinations import FEWEST_PROBES, Destinations
from vatmine.search.miner import Miner
from vatmine.search.probes import Amount
from vatmine.search.sampling import Sampler
from vatmine.search.survey import Survey, from_root, reckon

SHARE = 0.03  # of the time of each of at most two threads
FORESEEN = Decimal(40)  # the most seconds to come, summed over the threads, whose share may be spent now
ALARMED = 2.0  # seconds in all, beyond that share
SHORTEST_GAP, LONGEST_GAP = 1.0, 10.0  # seconds between turns
RECENT = 4  # probes that count, as the later ones have less left to guess


class Outlook:
    """`found` is what the run has found, with the effort of this process alone."""

    def __init__(
        self, run: Run, miner: Miner, found: Callable[[], Amount], destinations: Destinations, began: float
    ) -> None:
        self._miner, self._found, self._destinations, self._began = miner, found, destinations, began
        origin = from_root(miner.db, miner.db.root()) if miner.level_wise else lambda: (found(), miner.left())
        self._survey = Survey(Sampler(miner.db, run.kind.is_set), origin)
        self._threads, self._rate = run.budget.threads, SHARE * min(2, run.budget.threads)
        self._spent = self._spent_alarmed = 0.0
        self._is_alarmed, self._fewest = False, 0
        self._total: Amount | None = None

    def take_turn(self, at_least: float = 0, is_urgent: bool = False) -> float:
        """Probe, and raise NoRoom if the patterns will not fit. Returns the time of the next turn.

        The run is taken to have lasted `at_least` so many seconds. An urgent turn may be the last for a long time, so
        it does not end with too few probes for a verdict.
        """
        self._fewest = FEWEST_PROBES if is_urgent else 0
        try:
            self._probe(max(at_least, time.monotonic() - self._began))
        except BudgetError:  # the search will say so itself, if it comes that far
            return math.inf
        if not self._miner.is_over:
            self._destinations.warn()
        if self._survey.is_exact:
            return math.inf
        return max(time.monotonic() + self._gap(), self._began + self._spent / self._rate)

    def _gap(self) -> float:
        """It grows with the run, as giving up an arena has its cost too, and is shorter if the end seems near."""
        elapsed, amounts = time.monotonic() - self._began, self.done_and_left(by_patterns=False)
        share_of_elapsed = float(min(amounts) / amounts[0]) / 2 if amounts else 0
        return min(LONGEST_GAP, max(SHORTEST_GAP, elapsed * max(0.25, share_of_elapsed)))

    def _allowed(self, lasted: float) -> float:
        """The seconds for this turn. A run that seems to be long spends its share early, when a warning is of use."""
        expected = float(min(self._total.seconds, FORESEEN)) / self._threads if self._total else 0.0
        return max(lasted, expected) * self._rate - self._spent

    def _probe(self, lasted: float) -> None:
        began, survey, seconds = time.monotonic(), self._survey, 0.0
        while not self._miner.is_over:
            seconds = max(seconds, self._allowed(lasted))
            alarmed = (ALARMED - self._spent_alarmed) * (self._is_alarmed or len(survey.finished) < self._fewest)
            if (left := began + seconds + alarmed - time.monotonic()) <= 0:
                break
            if survey.advance(left / 3 if self._is_alarmed else seconds / max(1, self._fewest)):
                self._judge()
                if survey.is_exact:
                    break
            elif not survey.finished:
                self._is_alarmed = self._destinations.may_overflow(survey.latest.total)
        spent = time.monotonic() - began
        beyond = min(max(0, spent - seconds), ALARMED - self._spent_alarmed)
        self._spent, self._spent_alarmed = self._spent + spent - beyond, self._spent_alarmed + beyond

    def _judge(self) -> None:
        """An earlier probe that the search has overtaken no longer counts."""
        *earlier, last = self._survey.finished[-RECENT:]
        found = self._found().patterns
        probes = [*(probe for probe in earlier if probe.total.patterns >= found), last]
        reckoning = reckon(probes)
        self._total = reckoning.total
        self._is_alarmed = self._destinations.judge(self._survey, probes, reckoning)

    def done_and_left(self, by_patterns: bool) -> tuple[Decimal, Decimal] | None:
        """In a measure that grows with the time. None until the probes have found something left."""
        if not self._total:
            return None
        found = self._found()
        done, total = (found.patterns, self._total.patterns) if by_patterns else (found.effort, self._total.effort)
        return (done, total - done) if 0 < done < total else None
