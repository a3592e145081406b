"""What `vatmine info` tells of a session."""

from typing import Any

from vatmine.run.asked import options_of
from vatmine.run.state import RunState, Stage
from vatmine.session.manifest import Manifest
from vatmine.storage.session.folder import FORMAT, SessionFolder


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
        "format": folder.format if folder else FORMAT,
        "store": folder.store if folder else None,
        "size_on_disk": folder.size_on_disk() if folder else 0,
        "input": manifest.input.name or None,
        "input_complete": bool(manifest.data),
        **{name: getattr(manifest.data, name, None) for name in ("shape", "records", "labels")},
        **({"segments": len(manifest.data.segments)} if manifest.data and manifest.data.segments else {}),
        "runs": list(map(_describe_run, manifest.runs)),
    }
