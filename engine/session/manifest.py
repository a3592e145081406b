"""A session's manifest (docs/format.md), and the pages that it refers to. All other pages are debris."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from vatmine.run.state import InputFacts, Json, RunState
from vatmine.search.frontier import Frontier
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import Dataset, Facts, stored_pages
from vatmine.storage.session.stripes import prefix_of, stripes_of

DATA = "data/"


@dataclass(frozen=True)
class Manifest:
    data: Facts | None = None  # None until the input is read to its end
    input: InputFacts = field(default_factory=InputFacts)
    pending: Json | None = None  # while files are being read, the request
    reading: Json | None = None  # and the checkpoint of that reading
    runs: tuple[RunState, ...] = ()
    latest: int = 0  # the run that commands use unless they name another
    earlier: tuple[Facts, ...] = ()  # the editions of the data before this one that runs are on
    last_dropped: int = 0  # the highest number of a run that was dropped; no number is used again
    stripes: tuple[list[int], ...] = ()  # the pages of records whose labels have their VATs stored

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
            reading=state.get("reading"),
            runs=tuple(map(RunState.from_json, state["runs"])),
            latest=state.get("latest", 0),
            earlier=tuple(Facts(**each) for each in state.get("earlier", ())),
            last_dropped=state.get("last_dropped", 0),
            stripes=tuple(state.get("stripes", ())),
        )

    def to_bytes(self) -> bytes:
        return json.dumps(self, default=vars).encode()

    def with_run(self, state: RunState) -> Self:
        """With this state in place of the run's last one, or as the next run."""
        runs = {run.number: run for run in self.runs} | {state.number: state}
        return replace(self, runs=tuple(runs.values()))

    @property
    def next_run(self) -> int:
        return max([self.last_dropped, *(run.number for run in self.runs)]) + 1

    @property
    def editions(self) -> dict[int, Facts]:
        return {facts.edition: facts for facts in (*self.earlier, self.data) if facts}

    @property
    def part_stores(self) -> list[int]:
        """The tokens of those that a checkpoint has pages in."""
        derived = [run.derived for run in self.runs] + [run.segment["derived"] for run in self.runs if run.segment]
        entries = [self.reading or {}, *(entry for each in derived for entry in each.values())]
        return [entry["token"] for entry in entries if entry.get("has_pages")]

    def with_data(self, data: Facts, input: InputFacts) -> Self:
        """With the next edition."""
        return replace(self, data=data, input=input, earlier=tuple(self.editions.values()))._without_idle_editions()

    def with_stripe(self, stripe: list[int]) -> Self:
        return replace(self, stripes=(*self.stripes, stripe))

    def without_run(self, number: int) -> Self:
        runs = tuple(run for run in self.runs if run.number != number)
        latest = self.latest if self.latest != number else max((run.number for run in runs), default=0)
        dropped = replace(self, runs=runs, latest=latest, last_dropped=max(self.last_dropped, number))
        return dropped._without_idle_editions()

    def _without_idle_editions(self) -> Self:
        used = {run.edition for run in self.runs}
        kept = replace(self, earlier=tuple(facts for facts in self.earlier if facts.edition in used))
        serving = [
            each for facts in kept.editions.values() for each in stripes_of(stored_pages(facts), self.stripes).values()
        ]
        return replace(kept, stripes=tuple(stripe for stripe in self.stripes if stripe in serving))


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
    yield from dict.fromkeys(key for each in manifest.editions.values() for key in Dataset(storage, DATA, each).keys())
    if manifest.reading:
        yield from storage.keys(DATA)
    prefixes = set(map(prefix_of, manifest.stripes))
    yield from (key for key in storage.keys("vats/") if key[: key.rindex("/") + 1] in prefixes)
    for run in manifest.runs:
        yield from _run_keys(storage, run)


def sweep_run(storage: Storage, run: RunState) -> None:
    storage.delete(set(storage.keys(run.prefix)) - set(_run_keys(storage, run)))


def sweep(storage: Storage, manifest: Manifest) -> None:
    """Delete what a killed process wrote after its last commit."""
    storage.delete(set(storage.keys()) - set(referenced(storage, manifest)))
