"""What `vatmine info` tells of a session."""

from collections import Counter
from typing import Any

from vatmine.run.asked import options_of
from vatmine.run.state import RunState, Stage
from vatmine.session.manifest import Manifest
from vatmine.session.stored import READING
from vatmine.storage.session.folder import FORMAT, SessionFolder
from vatmine.storage.session.locks import work_of_writer


def _state(run: RunState, work: str | None) -> str:
    if run.stage == Stage.DONE:
        return "complete"
    return "running" if work == f"run {run.number}" else "stopped"


def _describe_run(run: RunState, manifest: Manifest, work: str | None, size: int) -> dict[str, Any]:
    return {
        "run": run.number,
        "kind": run.kind,
        "options": options_of(run),
        "min_count": run.min_count,
        "date": run.date,
        "size": size,
        "state": _state(run, work),
        "records": manifest.editions[run.edition].records,
        "inputs": [manifest.input.name, *manifest.input.added[: run.edition]],
        "answered_from": run.answered_from,
        "complete": run.stage == Stage.DONE,
        "progress": run.progress,
        "patterns": sum(run.log["header"]["totals"]["by_size"].values()) if run.log else 0,
    }


def _sizes(folder: SessionFolder) -> Counter[int]:
    """The bytes of each run's pages."""
    sizes = Counter[int]()
    for key in folder.keys("run/"):
        sizes[int(key.split("/")[1])] += folder.size_of(key)
    return sizes


def describe(manifest: Manifest, folder: SessionFolder | None) -> dict[str, Any]:
    work = work_of_writer(folder.folder) if folder else None
    sizes = _sizes(folder) if folder and manifest.runs else Counter()
    runs = [_describe_run(run, manifest, work, sizes[run.number]) for run in manifest.runs]
    states = {run["state"] for run in runs} | ({READING} & {work}) | (set() if manifest.data else {"stopped"})
    return {
        "state": next((state for state in (READING, "running", "stopped") if state in states), "complete"),
        "format": folder.format if folder else FORMAT,
        "store": folder.store if folder else None,
        "size_on_disk": folder.size_on_disk() if folder else 0,
        "input": manifest.input.name or None,
        "added": manifest.input.added,
        "input_complete": bool(manifest.data),
        **{name: getattr(manifest.data, name, None) for name in ("shape", "records", "labels")},
        **({"segments": len(manifest.data.segments)} if manifest.data and manifest.data.segments else {}),
        "runs": runs,
    }
