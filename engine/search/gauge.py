"""The progress of a search. A long one is probed for its outlook; a short one pays nothing for that."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import nullcontext
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from vatmine.buffer import system
from vatmine.run.run import Run
from vatmine.search.miner import Miner
from vatmine.storage.family.log import BlockLog
from vatmine.storage.search.db import Step
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.workspace import Goal
from vatmine.writers import Writer

if TYPE_CHECKING:
    from vatmine.search.outlook import Outlook

FIRST_TURN = 1.5  # seconds into a search
SECONDS_A_ROW = 3e-7  # on large data it comes later, as a probe scans the records several times
SPARE = 0.7  # of the budget
FLOOD = 50_000_000  # patterns that take seconds to write


class Gauge:
    """`writer` takes the patterns as they come, if one does."""

    def __init__(self, run: Run, log: BlockLog, writer: Writer | None) -> None:
        self._run, self._log, self._writer = run, log, writer
        self._began, self._due = time.monotonic(), math.inf
        self._entries, self._effort = log.header.entries, 0
        self._tallying, self._turn = threading.Lock(), threading.Lock()
        self._output: str | None = None
        self._outlook: Outlook | None = None
        self._is_probed_soon = False
        self._share_before = self.share = run.state.progress if run.state.frontier else 0.0

    def look_ahead(self, goal: Goal, is_answer: bool) -> None:
        """Have the search probed, if it shows a bar or fills a disk. `is_answer` if its patterns are the output."""
        run, writer, pending = self._run, self._writer, self._run.state.pending_output
        if is_answer and pending and not pending.of_rules and not run.state.frontier:  # `resume` may write elsewhere
            self._output = pending.path
        fills_disk = writer.place is not None if writer else goal.storing
        if not goal.rising and (fills_disk or run.resources.allowance.progress):
            wait = SECONDS_A_ROW * run.data.facts.rows
            self._due, self._is_probed_soon = self._began + max(FIRST_TURN, wait), wait <= 2 * FIRST_TURN

    def add(self, block: Block) -> None:
        entries, effort = block.tallies[:, 2:].sum(axis=0).tolist()
        with self._tallying:
            self._entries, self._effort = self._entries + entries, self._effort + effort

    def _is_flood(self, blocks: list[Block]) -> bool:
        """A thread takes no turn while it writes, and one block of folded entries may take minutes."""
        if not self._writer or self._due == math.inf:
            return False
        patterns = 0.0 if self._outlook else float(min(self._log.totals.patterns, FLOOD))
        for block in blocks:
            sizes, folded, entries = block.tallies[:, :3].T
            patterns += float(entries @ np.exp2(np.minimum(folded, self._run.max_size - sizes).clip(0, 64)))
        return patterns > (self._writer.most_rows // 50 if self._writer.most_rows else FLOOD)

    def watched(self, miner: Miner, steps: Iterator[Step]) -> Iterator[Step]:
        """Probes get a second arena while memory is to spare. Else they take the thread's, which must begin again."""
        for step in steps:
            is_flood = self._is_flood(step.blocks)
            if (is_flood or time.monotonic() >= self._due) and self._turn.acquire(blocking=False):
                has_room = 0 < system.resident() < SPARE * self._run.budget.total - miner.db.workspace().arena.nbytes
                with miner.db.in_another_workspace() if has_room else nullcontext():
                    self._due = self._outlook_of(miner).take_turn(at_least=FIRST_TURN, is_urgent=is_flood)
                self._turn.release()
                if not has_room:
                    yield step.given_up()
                    return
            yield step

    def _outlook_of(self, miner: Miner) -> "Outlook":
        from vatmine.search.destinations import Destinations
        from vatmine.search.outlook import Outlook
        from vatmine.search.probes import Amount

        def found() -> Amount:
            return Amount.of(self._log.totals, self._entries, self._effort)

        if not self._outlook:
            destinations = Destinations(self._run, self._log, self._writer, self._output)
            self._outlook = Outlook(self._run, miner, found, destinations, self._began)
        return self._outlook

    def show(self, guess: float) -> None:
        """`guess` is the miner's share, which takes all siblings for equal. It serves only for want of probes."""
        progress, share, seconds = self._run.resources.progress, None, None
        if self._outlook and (amounts := self._outlook.done_and_left(by_patterns=bool(self._writer))):
            done, left = amounts
            share = self.share = self._share_before + (1 - self._share_before) * float(done / (done + left))
            seconds = Decimal(time.monotonic() - self._began) * left / done
        elif not self._outlook:
            self.share, share = guess, None if self._is_probed_soon else guess
        if not self._writer:
            progress.written = self._log.nbytes
        progress.show("mining", self._log.totals.patterns, "patterns", share, seconds)
