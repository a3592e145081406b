"""A session's manifest (docs/format.md), and the pages that it refers to. All other pages are debris."""

import json
from collections.abc import Iterator
from typing import Any

from vatmine.search.frontier import Frontier
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import Dataset, Facts

State = dict[str, Any]
DATA = "data/"


def read_manifest(storage: Storage) -> State:
    stored = storage.manifest()
    return json.loads(stored) if stored else {"data": None, "input": {}, "pending": None, "runs": []}


def dataset_of(storage: Storage, manifest: State) -> Dataset:
    return Dataset(storage, DATA, Facts(**manifest["data"]))


def frontier_prefix(run: State) -> str:
    return f"{run['prefix']}frontier/"


def _run_keys(storage: Storage, run: State) -> Iterator[str]:
    if run["log"]:
        yield from BlockLog(storage, run["shape"]["prefix"], False, state=run["log"]).keys()
    if run["frontier"]:
        yield from Frontier.keys(frontier_prefix(run), run["frontier"])
    for derived in run["derived"].values():
        yield from storage.keys(derived["prefix"])


def referenced(storage: Storage, manifest: State) -> Iterator[str]:
    if manifest["data"]:
        yield from dataset_of(storage, manifest).keys()
    for run in manifest["runs"]:
        yield from _run_keys(storage, run)


def sweep_run(storage: Storage, run: State) -> None:
    storage.delete(set(storage.keys(run["prefix"])) - set(_run_keys(storage, run)))


def sweep(storage: Storage, manifest: State) -> None:
    """Delete what a killed process wrote after its last commit."""
    storage.delete(set(storage.keys()) - set(referenced(storage, manifest)))
