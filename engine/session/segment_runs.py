"""A run on segments: a run of its own for each, one after another.

A finished segment's state is a page. The manifest counts those, and holds the state of the segment that is under way
once that has made a checkpoint. Between segments there is a commit only as often as a search would make one.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import cast

from vatmine.errors import Stopped
from vatmine.family.family import Family
from vatmine.family.segments import Segments
from vatmine.options.labels import value_of
from vatmine.options.query import Query
from vatmine.run.resources import INTERVAL, RARITY
from vatmine.run.run import Run
from vatmine.run.state import Json, RunState, Stage
from vatmine.session import stages
from vatmine.session.host import Host
from vatmine.session.manifest import Manifest, segment_key, segment_state
from vatmine.storage.family.log import Header
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.part_store import PartStore
from vatmine.storage.session.segments import segment_of
from vatmine.storage.session.subsets import Subset, Superset

# A segment within these is not worth threads, nor giving memory back to the system between its phases.
FEW_ROWS, FEW_PATTERNS, QUICK = 200_000, 20_000, 0.05


class SegmentHost(Host):
    """One segment as a session of one run, on the pages of the whole's. By itself it only reads those."""

    def __init__(self, whole: Run, data: Subset, name: str, is_light: bool) -> None:
        session = cast(Host, whole.session)
        resources = whole.resources.for_part(is_light and data.facts.rows <= FEW_ROWS)
        super().__init__(None, session.allowance, False, resources)
        self.folder, self.storage, self.other_files = session.folder, session.storage, session.other_files
        self.segment, self.manifest = value_of(bytes.fromhex(name)), Manifest(data.facts, session.input)
        self._whole, self._data = whole, data

    @property
    def data(self) -> Dataset:
        return self._data

    @contextmanager
    def writing_if_possible(self, sweeping: bool = True, alone: bool = False) -> Iterator[bool]:
        yield False

    def keeps_parts(self, run: Run) -> bool:
        return False

    def mine_lower(self, run: Run, min_count: int) -> Family:
        return self.mine_beside(run, min_count, run.max_size)

    def opened(self, state: RunState) -> Run:
        whole = self._whole
        return self.run_of(state, whole.query if state.query == whole.state.query else Query.from_json(state.query))


class _MiningHost(SegmentHost):
    """After one state of the segment is durable, all later ones must be: the pages of the earlier are then deleted."""

    def commit(self, state: RunState) -> None:
        whole = self._whole
        if whole.durable and (state.frontier or state.derived or whole.state.segment):
            whole.commit(replace(whole.state, segment=vars(state)))

    def keeps_parts(self, run: Run) -> bool:
        """A store for the pages of parts would cost a small segment more than its work."""
        is_small = run.data.facts.rows <= FEW_ROWS and run.log().totals.patterns <= FEW_PATTERNS
        return run.durable and bool(run.state.derived or not is_small)

    def keep_derived(self, run: Run, name: str, entry: Json | None) -> None:
        derived = run.state.derived | {name: entry}
        run.commit(replace(run.state, derived={other: each for other, each in derived.items() if each}))

    def has_part_store(self, token: int) -> bool:
        return self._whole.session.has_part_store(token)

    def open_part_store(self, token: int) -> PartStore:
        return self._whole.session.open_part_store(token)

    def close_part_store(self, token: int) -> None:
        self._whole.session.close_part_store(token)

    def mine_lower(self, run: Run, min_count: int) -> Family:
        return Host.mine_lower(self, run, min_count)


def _mine_next(whole: Run, shared: Superset, name: str, keep: bool, is_light: bool) -> RunState:
    state, data = whole.state, segment_of(shared, name)
    host, prefix = _MiningHost(whole, data, name, is_light), segment_key(state, state.segments_done, "")
    fresh = stages.first_state(1, prefix, state.kind, state.options, whole.query, data)
    own = RunState.from_json(state.segment) if state.segment else replace(fresh, unnarrowed=state.unnarrowed)
    family = stages.complete(host.opened(own), keep)
    if (wanted := state.pending_output) and wanted.lowers and whole.durable:
        from vatmine.session.question import Question

        return Question(wanted.asked, of_rules=True, lowers=True).rows(family).run.state
    return family.run.state


def _after(state: RunState, finished: RunState, segments: int) -> RunState:
    """The whole's log has no pages. Its header sums those of the segments."""
    header = Header.from_json(state.log["header"]) if state.log else Header()
    if finished.log:
        header.add(Header.from_json(finished.log["header"]))
    done, log = state.segments_done + 1, {"pages": 0, "bytes": 0, "header": header.to_json()}
    least = min(state.min_count, finished.min_count) if state.segments_done else finished.min_count
    return replace(state, segments_done=done, segment=None, log=log, min_count=least, progress=done / segments)


def _mine_all(whole: Run, shared: Superset, keep: bool) -> None:
    names, resources = list(whole.data.facts.segments), whole.resources
    asked = resources.allowance.checkpoint_interval
    interval = INTERVAL if asked is None else asked
    due, is_light = time.monotonic() + interval, False
    for name in names[whole.state.segments_done :]:
        if time.monotonic() >= resources.deadline:
            whole.commit(whole.state)
            raise Stopped("stopped at the time limit")
        resources.progress.show("mining", whole.state.segments_done, "segments", whole.state.progress)
        began = time.process_time()
        finished = _mine_next(whole, shared, name, keep, is_light)
        whole.storage.put(segment_key(whole.state, whole.state.segments_done), json.dumps(vars(finished)).encode())
        whole.state, ended = _after(whole.state, finished, len(names)), time.monotonic()
        is_light = time.process_time() - began < QUICK
        if ended >= due:
            whole.commit(whole.state)
            due = time.monotonic() + max(interval, RARITY * (time.monotonic() - ended))


def segments_of(whole: Run, shared: Superset | None = None) -> Segments:
    """The families of the segments that are finished."""
    data, state = shared or Superset(whole.data), whole.state
    names = list(whole.data.facts.segments)[: max(1, state.segments_done)]

    def family(number: int) -> Family:
        records = segment_of(data, names[number])
        if number < state.segments_done:
            own = segment_state(whole.storage, state, number)
        else:
            own = stages.first_state(1, state.prefix, state.kind, state.options, whole.query, records)
        is_light = not own.log or Header.from_json(own.log["header"]).totals.patterns <= FEW_PATTERNS
        return stages.family_of(SegmentHost(whole, records, names[number], is_light).opened(own))

    return Segments(whole, [value_of(bytes.fromhex(name)) for name in names], family)


def complete(whole: Run, keep: bool) -> Segments:
    shared = Superset(whole.data)
    if not whole.complete:
        try:
            _mine_all(whole, shared, keep)
        finally:
            whole.resources.progress.clear()
        whole.commit(replace(whole.state, stage=Stage.DONE, measures=whole.resources.measures()))
    return segments_of(whole, shared)
