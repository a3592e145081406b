"""Journeys, logs that are cut into records, and graphs with hops. Each has a small input and a large one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from vatmine.errors import InputError

from .contest import BASELINE, OURS, Bench, Contest, Program, flags_of
from .samples import SEED

JOURNEYS = [("sign.spmf", 15, "112"), ("bible.spmf", 30, "1189")]  # a count, and a rare label
HOPS = [("Chemical_340.gspan", 34, 4), ("NCI1.gspan", 400, 3)]  # a count, and the most edges
CUTS = [{"id": "user", "session_gap": 1800}, {"id": "user", "window": 86_400}, {"window": 600}]
EVENTS_A_VISIT, VISITS_A_USER, PAGES, ROWS_AT_ONCE = 8, 100, 2000, 1 << 17


def _public(bench: Bench, name: str) -> Path:
    """As it is published: the copy that peers get has other labels."""
    for path in bench.options.data.glob(f"*/{name}*"):
        return Path(path).resolve()
    raise InputError(f"this suite needs {name} in --data")


def _mining(bench: Bench, kind: str, name: str, options: dict[str, Any], role: str = OURS) -> Iterator[Program]:
    for variant, resources in bench.variants(["default"]).items():
        words = ["mine", _public(bench, name), "--kind", kind, *flags_of(options | resources)]
        yield bench.command(variant, words, role)


def journeys(bench: Bench) -> Iterator[Contest]:
    """Sequences that end or start with a rare label, and beside that all sequences, only counted."""
    for name, count, label in JOURNEYS:
        for option in ("ends_with", "starts_with"):
            options = {"min_count": count, option: label}
            yield Contest(f"{name} {count}, {option} {label}", partial(_mining, bench, "sequence", name, options))
        yield Contest(f"{name} {count}, all", partial(_mining, bench, "sequence", name, {"min_count": count}, BASELINE))


def hops(bench: Bench) -> Iterator[Contest]:
    """Small embedded subgraphs of molecules, within one, two and three hops."""
    for name, count, size in HOPS:
        for most in (1, 2, 3):
            options = {"min_count": count, "max_size": size, "max_hops": most}
            yield Contest(f"{name} {count}, max_hops {most}", partial(_mining, bench, "graph", name, options))


def label_sets(bench: Bench) -> Iterator[Contest]:
    """The search for sets of labels on nodes, beside the plain search for the same patterns."""

    def programs(name: str, options: dict[str, Any]) -> Iterator[Program]:
        yield from _mining(bench, "graph", name, options | {"label_sets": True})
        for plain in _mining(bench, "graph", name, options):
            yield Program(BASELINE, f"plain, {plain.name}", plain.run)

    for name, count, size in HOPS:
        yield Contest(f"{name} {count}", partial(programs, name, {"min_count": count, "max_size": size + 2}))


def write_log(path: Path, events: int) -> None:
    """Visits of a few clicks, by users who come back, in order of their start."""
    random, users = np.random.default_rng(SEED), max(1, events // EVENTS_A_VISIT // VISITS_A_USER)
    schema = pa.schema({"user": pa.int64(), "at": pa.int64(), "page": pa.int32()})
    with pq.ParquetWriter(path, schema) as file:
        for first in range(0, events, ROWS_AT_ONCE):
            visits, clicks = np.divmod(np.arange(first, min(first + ROWS_AT_ONCE, events)), EVENTS_A_VISIT)
            visitors = random.integers(0, users, ROWS_AT_ONCE)[visits - visits[0]]
            pages = (PAGES * random.random(len(visits)) ** 4).astype(np.int32)
            file.write_table(pa.table([visitors, 60 * visits + 41 * clicks, pages], schema=schema))


def _cutting(bench: Bench, events: int, cut: dict[str, Any]) -> Iterator[Program]:
    path = bench.work / "generated" / f"{events}-log.parquet"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_log(draft := path.with_name("draft-log.parquet"), events)
        draft.rename(path)
    options = {"item": "page", "time": "at", "min_support": "1%", "max_size": 2}
    memory = bench.options.memory or "256M"
    yield bench.command(memory, ["mine", path, *flags_of(options | cut | {"memory": memory})])


def logs(bench: Bench) -> Iterator[Contest]:
    """A log cut into sessions and into windows, within a small budget."""
    for events in bench.options.records or [50_000, 2_000_000]:
        for cut in CUTS:
            yield Contest(f"{events:,} events, {' '.join(flags_of(cut))}", partial(_cutting, bench, events, cut))
