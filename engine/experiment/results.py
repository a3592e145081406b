"""A tidy CSV with a row for each run, from which an experiment that was cut short goes on.

The file is replaced whole after each run, so a kill loses only the run in hand.
"""

import csv
import functools
import platform
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from vatmine.buffer import system
from vatmine.errors import InputError
from vatmine.options.version import VERSION

Row = dict[str, str]
FIGURES = (
    "repeat", "status", "seconds", "cpu_seconds", "peak_memory", "read_bytes", "spilled_bytes", "peak_disk", "hits",
    "misses", "evictions", "patterns", "answer", "time_limit", "message", "versions", "machine",
)  # fmt: skip


@functools.cache
def surroundings() -> Row:
    libraries = [f"{name} {version(name)}" for name in ("numpy", "numba", "lmdb", "h5py")]
    cpus = Path("/proc/cpuinfo")
    models = [line for line in cpus.read_text().splitlines() if line.startswith("model name")] if cpus.exists() else []
    processor = models[0].partition(":")[2].strip() if models else platform.machine()
    return {
        "versions": "; ".join([f"vatmine {VERSION}", f"python {platform.python_version()}", *libraries]),
        "machine": f"{processor}; {system.cores()} cores; {platform.system()} {platform.release()}",
    }


def median(rows: Iterable[Row], column: str) -> float | None:
    """Over the runs that ended well."""
    values = [float(row[column]) for row in rows if row["status"] == "ok" and row[column]]
    return statistics.median(values) if values else None


class Results:
    """The `keys` are the columns that tell one point from another."""

    def __init__(self, path: Path, keys: Sequence[str]) -> None:
        self.path, self.keys, self.columns = path, keys, [*keys, *FIGURES]
        self.rows: list[Row] = []
        if path.exists():
            with path.open(newline="", encoding="utf-8", errors="replace") as file:
                reader = csv.DictReader(file, restval="")
                if reader.fieldnames != self.columns:
                    raise InputError(f"{path}: this is some other table; name another folder with -o")
                self.rows = list(reader)

    def of(self, point: Row) -> list[Row]:
        return [row for row in self.rows if all(row[key] == value for key, value in point.items())]

    def discard(self, rows: list[Row]) -> None:
        self.rows = [row for row in self.rows if row not in rows]

    def add(self, given: dict[str, Any]) -> Row:
        given = surroundings() | given
        row = {name: "" if given.get(name) is None else str(given[name]) for name in self.columns}
        self.rows.append(row)
        draft = self.path.with_suffix(".draft")
        with draft.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, self.columns)
            writer.writeheader()
            writer.writerows(self.rows)
        draft.replace(self.path)
        return row


@dataclass(frozen=True)
class Trial:
    point: Row
    run: Callable[[float | None], dict[str, Any]]  # given a time limit, the figures of one run
    time_limit: Callable[[], float | None]  # asked before each run


def _is_stale(row: Row, limit: float | None) -> bool:
    """A run that ended badly is made again on resuming, unless it would only meet the same time limit."""
    if row["status"] == "timeout":
        return limit is None or float(row["time_limit"]) < limit
    return row["status"] != "ok"


def alternate(
    trials: Sequence[Trial], results: Results, repeats: int, worth_repeating: Callable[[Trial], bool] = lambda _: True
) -> Iterator[Row]:
    """Make the runs that are not yet in the results, a round at a time, so that drift falls on all trials alike."""
    for repeat in range(1, repeats + 1):
        for trial in trials:
            limit = trial.time_limit()
            if repeat == 1:
                results.discard([row for row in results.of(trial.point) if _is_stale(row, limit)])
            rows = results.of(trial.point)
            if not rows or (len(rows) < repeat and rows[-1]["status"] == "ok" and worth_repeating(trial)):
                yield results.add(trial.point | trial.run(limit) | {"repeat": len(rows) + 1, "time_limit": limit})
