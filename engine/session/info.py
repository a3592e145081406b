"""What `vatmine info` tells of a session."""

from typing import Any

from vatmine.options.labels import text_of
from vatmine.options.query import Query
from vatmine.run.state import RunState, Stage
from vatmine.session.manifest import Manifest
from vatmine.storage.session.folder import FORMAT, SessionFolder

_DEFAULTS = Query(min_count=1).to_json() | {"min_count": None}


def options_of(run: RunState) -> dict[str, Any]:
    """What the run was asked for, as one would type it."""
    asked = {name: value for name, value in run.query.items() if value != _DEFAULTS[name]}
    for name in asked.keys() & {"include", "exclude"}:
        asked[name] = [text_of(bytes.fromhex(label)) for label in asked[name]]
    if share := Query.from_json(run.query).min_support:
        asked["min_support"] = f"{float(share * 100):.10g}%"
    return run.options | asked


def _describe_run(run: RunState) -> dict[str, Any]:
    return {
        "run": run.number,
        "kind": run.kind,
        "options": options_of(run),
        "min_count": run.min_count,
        "complete": run.stage == Stage.DONE,
        "progress": run.progress,
        "patterns": sum(run.log["header"]["totals"]["by_size"].values()) if run.log else 0,
    }


def describe(manifest: Manifest, folder: SessionFolder | None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "store": folder.store if folder else None,
        "size_on_disk": folder.size_on_disk() if folder else 0,
        "input": manifest.input.name or None,
        "input_complete": bool(manifest.data),
        **{name: getattr(manifest.data, name, None) for name in ("shape", "records", "labels")},
        "runs": list(map(_describe_run, manifest.runs)),
    }
