"""What the client and the workers tell each other.

A call describes its own work in full, so any worker may serve it, and serving it twice does no harm.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vatmine.kinds import BUILT_IN
from vatmine.kinds.base import Kind
from vatmine.options.version import VERSION
from vatmine.run.run import Run, RunHost
from vatmine.run.state import RunState
from vatmine.storage.session.dataset import Facts
from vatmine.vat.jit import I64
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.summing import Bar
from vatmine.vat.search.workspace import Goal


@dataclass(frozen=True)
class Job:
    """One search, as a worker needs to know it."""

    name: str
    owner: str  # a session has one writer, so a later job of the same owner ends the earlier ones
    version: str
    folder: str
    open: Callable[..., RunHost]  # the folder, given the resource options
    data: Facts  # the facts of the data set that the folder must hold
    state: RunState
    goal: Goal
    predicate: Callable[[Any], bool] | None  # only one that prunes; others are applied by the client
    kind: type[Kind] | None  # unless it is built in

    @classmethod
    def of(cls, run: Run, goal: Goal, folder: Path) -> "Job":
        name, session, query = os.urandom(8).hex(), run.session, run.query
        return cls(
            name=name,
            owner=str(session.folder.absolute()) if session.folder else name,
            version=VERSION,
            folder=str(folder),
            open=type(session),
            data=run.data.facts,
            state=replace(run.state.restarted(), number=0),
            goal=goal,
            predicate=query.predicate if query.anti_monotone else None,
            kind=None if run.kind.name in BUILT_IN else type(run.kind),
        )


@dataclass(frozen=True)
class Turn:
    """Search these entries for a quantum."""

    entries: bytes  # as `Tables.save` writes them
    follows: str | None  # the token of the reply that left just these entries; its lane can go on where it paused
    seconds: float
    most_bytes: int  # of blocks
    hungry: bool  # other lanes want work: return as soon as there is some to give away
    cut: tuple[int, int]
    bar: Bar


@dataclass(frozen=True)
class Reply:
    """The blocks and the entries together replace the entries of the turn."""

    blocks: list[Block]
    entries: bytes
    released: int  # so many of the first entries are for anyone; the lane keeps the rest
    token: str
    address: str


@dataclass(frozen=True)
class ShardCount:
    """Add up one entry's sums, or count its extensions, in every `shards`-th root page, starting from `shard`."""

    entries: bytes
    shard: int
    shards: int
    totals: I64 | None = None  # in a run with sums, those of the entry's patterns in all the pages
