"""Where a search's blocks go, and the checkpoints that publish them."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Protocol

from vatmine.errors import Stopped
from vatmine.run.resources import INTERVAL, RARITY
from vatmine.run.run import Run
from vatmine.search.frontier import Frontier
from vatmine.search.gauge import Gauge
from vatmine.search.miner import Miner
from vatmine.storage.family.log import BlockLog
from vatmine.storage.search.db import Step
from vatmine.vat.search.blocks import Block
from vatmine.writers import Writer, room


class Best(Protocol):
    """What raises the goal of a search as patterns come in."""

    def accept(self, block: Block) -> None: ...

    def state(self) -> list[list[Any]]: ...


class BlockSink(Protocol):
    """What takes the patterns in place of the log."""

    def block_steps(self, block: Block) -> Iterator[None]:
        """With a chance to stop after each step."""


class Checkpointer:
    def __init__(self, run: Run, log: BlockLog, best: Best | None, sink: BlockSink | None) -> None:
        """With a `sink`, the patterns go there and the log only counts them."""
        self._run, self._log, self._best, self._sink = run, log, best, sink
        asked = run.resources.allowance.checkpoint_interval
        self._interval = INTERVAL if asked is None else asked
        self.gauge = Gauge(run, log, sink if isinstance(sink, Writer) else None)
        self._checked = log.nbytes  # at the last look at the disk
        self.ending = False
        self.checkpoint_due = time.monotonic() + self._interval if run.durable else math.inf

    def accept(self, blocks: list[Block]) -> None:
        for block in blocks:
            if not len(block.tallies):
                continue
            if self._best:
                self._best.accept(block)
            for _ in self._sink.block_steps(block) if self._sink else ():
                if self.ending:
                    raise Stopped("stopped")
            self._log.append(block._replace(data=b"") if self._sink else block)
            self.gauge.add(block)
            if self._log.nbytes >= self._checked + room.SMALL:
                self._check_room()

    def _check_room(self) -> None:
        folder, self._checked = self._run.store_folder, self._log.nbytes
        room.check_reserve(folder, folder, self._checked)

    def checkpoint(self, frontier: Callable[[], dict[str, Any]]) -> None:
        if not self._run.durable:
            return
        began, state = time.monotonic(), self._run.state
        old, new = state.frontier, frontier()
        best = self._best.state() if self._best else []
        self._run.commit(replace(state, log=self._log.state(), frontier=new, best=best, progress=self.gauge.share))
        prefix = state.frontier_prefix
        if old:
            self._run.storage.delete(set(Frontier.keys(prefix, old)) - set(Frontier.keys(prefix, new)))
        self.checkpoint_due = time.monotonic() + max(self._interval, RARITY * (time.monotonic() - began))

    def watched(self, miner: Miner, steps: Iterator[Step]) -> Iterator[Step]:
        return self.gauge.watched(miner, steps)

    def show(self, share_done: float) -> None:
        self.gauge.show(share_done)
