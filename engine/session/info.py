"""What `vatmine info` tells of a session."""

from typing import Any

from vatmine.options.labels import text_of
from vatmine.options.query import Query
from vatmine.storage.session.folder import FORMAT, SessionFolder

_DEFAULTS = Query(min_count=1).to_json() | {"min_count": None}


def _describe_run(run: dict[str, Any]) -> dict[str, Any]:
    asked = {name: value for name, value in run["query"].items() if value != _DEFAULTS[name]}
    for name in asked.keys() & {"include", "exclude"}:
        asked[name] = [text_of(bytes.fromhex(label)) for label in asked[name]]
    return {
        "run": run["number"],
        "kind": run["kind"],
        "options": run["options"] | asked,
        "min_count": run["min_count"],
        "complete": run["stage"] == "done",
        "progress": run["progress"],
        "patterns": sum(run["log"]["header"]["totals"]["by_size"].values()) if run["log"] else 0,
    }


def describe(manifest: dict[str, Any], vault: SessionFolder | None) -> dict[str, Any]:
    data = manifest["data"] or {}
    return {
        "format": FORMAT,
        "store": vault.store if vault else None,
        "size_on_disk": vault.size_on_disk() if vault else 0,
        "input": manifest["input"].get("name"),
        "input_complete": bool(data),
        **{name: data.get(name) for name in ("shape", "records", "labels")},
        "runs": list(map(_describe_run, manifest["runs"])),
    }
