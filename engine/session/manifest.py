"""A session's manifest (docs/format.md), and the pages that it refers to. All other pages are debris."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from vatmine.run.state import InputFacts, Json, RunState
from vatmine.search.frontier import Frontier
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import Dataset, Facts

DATA = "data/"


@dataclass(frozen=True)
class Manifest:
    data: Facts | None = None  # None until the input is read to its end
    input: InputFacts = field(default_factory=InputFacts)
    pending: Json | None = None  # while files are being read, the request
    runs: tuple[RunState, ...] = ()
    latest: int = 0  # the run that commands use unless they name another

    @classmethod
    def read(cls, storage: Storage) -> Self:
        stored = storage.manifest()
        if not stored:
            return cls()
        state = json.loads(stored)
        if errand := state.get("errand"):  # version 0.1 kept one for the whole session
            state["runs"][errand["run"] - 1]["pending_output"] = errand
        return cls(
            data=Facts(**state["data"]) if state["data"] else None,
            input=InputFacts(**state["input"]),
            pending=state["pending"],
            runs=tuple(map(RunState.from_json, state["runs"])),
            latest=state.get("latest", 0),
        )

    def to_bytes(self) -> bytes:
        return json.dumps(self, default=vars).encode()

    def with_run(self, state: RunState) -> Self:
        """With this state in place of the run's last one, or as the next run."""
        return replace(self, runs=(*self.runs[: state.number - 1], state, *self.runs[state.number :]))


def segment_key(run: RunState, segment: int, name: str = "state") -> str:
    return f"{run.prefix}segments/{segment}/{name}"


def segment_state(storage: Storage, run: RunState, segment: int) -> RunState:
    """That of a finished segment."""
    return RunState.from_json(json.loads(bytes(storage.get(segment_key(run, segment)))))


def _run_keys(storage: Storage, run: RunState) -> Iterator[str]:
    for segment in range(run.segments_done):
        yield segment_key(run, segment)
        yield from _run_keys(storage, segment_state(storage, run, segment))
    if run.segment:
        yield from _run_keys(storage, RunState.from_json(run.segment))
    if run.log and run.shape:
        yield from BlockLog(storage, run.shape["prefix"], False, state=run.log).keys()
    if run.frontier:
        yield from Frontier.keys(run.frontier_prefix, run.frontier)
    for derived in run.derived.values():
        yield from storage.keys(derived["prefix"])


def referenced(storage: Storage, manifest: Manifest) -> Iterator[str]:
    if manifest.data:
        yield from Dataset(storage, DATA, manifest.data).keys()
    for run in manifest.runs:
        yield from _run_keys(storage, run)


def sweep_run(storage: Storage, run: RunState) -> None:
    storage.delete(set(storage.keys(run.prefix)) - set(_run_keys(storage, run)))


def sweep(storage: Storage, manifest: Manifest) -> None:
    """Delete what a killed process wrote after its last commit."""
    storage.delete(set(storage.keys()) - set(referenced(storage, manifest)))
