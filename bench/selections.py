"""The suites on closed, maximal and generator patterns, and on the two orders of search."""

import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .best_inputs import census, made, plain
from .contest import BASELINE, OURS, Bench, Contest, Program, flags_of
from .peers import Case
from .samples import SEED

SELECTIONS = ("closed", "maximal", "generators")
# A data set, a threshold and further options.
WRITABLE: list[tuple[str, int, dict[str, Any]]] = [
    ("census", 1000, {}),
    ("sign.spmf", 30, {}),
    ("fifa.spmf", 1500, {}),
    ("bible.spmf", 20, {"max_gap": 3}),
    ("T1M.trees", 20, {}),
    ("ewt.trees", 500, {}),
    ("Compound_422.gspan", 23, {}),
    ("NCI1.gspan", 600, {}),
]
IN_A_SESSION = ("census", "fifa.spmf")
EXPLODING = [("Compound_422.gspan", 12), ("cslogs.trees", 190)]
ORDERED = [
    ("chess.dat", 1000),
    ("retail.dat", 4),
    ("T10I4D100K.dat", 10),
    ("sign.spmf", 30),
    ("bible.spmf", 100),
    ("T1M.trees", 50),
    ("Compound_422.gspan", 25),
]


def _data(bench: Bench, name: str) -> Path:
    return census(bench)[0] if name == "census" else plain(bench, name)


def _written(bench: Bench, name: str, data: Path, options: dict[str, Any], role: str = OURS) -> Program:
    return bench.command(name, ["mine", data, *flags_of(options), "-o", bench.folder / "out.tsv"], role)


def _uncounted(program: Program) -> Program:
    """For a contest whose programs have different answers."""
    return Program(program.role, program.name, lambda limit: program.run(limit) | {"patterns": None})


def selections(bench: Bench) -> Iterator[Contest]:
    """Writing each selection beside writing all patterns; then the closed ones where all are too many."""
    resources = next(iter(bench.variants(["default"]).values()))

    def programs(name: str, options: dict[str, Any]) -> Iterator[Program]:
        data = _data(bench, name)
        for only in bench.options.only or SELECTIONS:
            yield _uncounted(_written(bench, only, data, options | {"only": only}))
        if name in IN_A_SESSION:
            kept = {"only": "maximal", "session": bench.folder / "session"}
            yield _uncounted(_written(bench, "maximal, in a session", data, options | kept))
        yield _written(bench, "writing all", data, options, BASELINE)

    def closed(name: str, least: int) -> Iterator[Program]:
        yield _written(bench, "closed", _data(bench, name), {"min_count": least, "only": "closed"} | resources)

    for name, least, more in WRITABLE:
        title = " ".join([f"beside all: {name.split('.')[0]}", str(least), *flags_of(more)])
        yield Contest(title, functools.partial(programs, name, {"min_count": least} | more | resources))
    for name, least in EXPLODING:
        yield Contest(f"too many to write: {name.split('.')[0]} {least}", functools.partial(closed, name, least))


def orders(bench: Bench) -> Iterator[Contest]:
    """Writing all patterns breadth first, beside depth first."""

    def programs(name: str, least: int) -> Iterator[Program]:
        for variant, resources in bench.variants(["default"]).items():
            options = {"min_count": least} | resources
            yield _written(bench, f"{variant}, breadth", _data(bench, name), options | {"order": "breadth"})
            yield _written(bench, f"{variant}, depth", _data(bench, name), options, BASELINE)

    return (
        Contest(f"{name.split('.')[0]} {least}", functools.partial(programs, name, least)) for name, least in ORDERED
    )


def _few_labels(chance: np.random.Generator, scale: int) -> Iterator[np.ndarray]:
    """Many records over 30 labels."""
    return (chance.choice(30, 9, p=np.linspace(1, 3, 30) / 60) for _ in range(50_000 * scale))


def _heavy_tails(chance: np.random.Generator, scale: int) -> Iterator[np.ndarray]:
    """Both the labels and the lengths of records follow a power law."""
    return (chance.zipf(1.2, min(200, 3 + chance.zipf(1.8))) % 100_000 for _ in range(50_000 * scale))


def _planted(chance: np.random.Generator, scale: int) -> Iterator[np.ndarray]:
    """A tenth of the records hold at least the first half of one of 20 patterns of 40 labels."""
    patterns = chance.integers(2000, size=(20, 40))
    for _ in range(10_000 * scale):
        kept = patterns[chance.integers(20)][: chance.integers(20, 41) * (chance.random() < 0.1)]
        yield np.concatenate([chance.integers(2000, size=4), kept, chance.integers(2000, size=4)])


# For each shape, its records and the thresholds for itemsets and for sequences.
SHAPES: dict[str, tuple[Callable[[np.random.Generator, int], Iterator[np.ndarray]], int, int]] = {
    "few labels": (_few_labels, 200, 50),
    "heavy tails": (_heavy_tails, 3000, 6000),
    "planted long patterns": (_planted, 3, 3),
}


def shapes(bench: Bench) -> Iterator[Contest]:
    """Writing the selections beside the peers: on census, and on shapes that the public data lack."""

    def sample(shape: str, kind: str) -> Path:
        chance, records = np.random.default_rng(SEED), SHAPES[shape][0]
        if kind == "itemset":
            rows = (" ".join(map(str, np.unique(row + 1).tolist())) for row in records(chance, 20))
        else:
            rows = (" -1 ".join(map(str, [*(row + 1).tolist(), -2])) for row in records(chance, 5))
        return made(bench, f"{shape.replace(' ', '-')}.{'dat' if kind == 'itemset' else 'spmf'}", lambda: rows)

    def programs(shape: str, kind: str, least: int, only: str) -> Iterator[Program]:
        data = _data(bench, shape) if shape == "census" else sample(shape, kind)
        for variant, resources in bench.variants(["1"]).items():
            yield _written(bench, variant, data, {"min_count": least, "only": only} | resources)
        yield from bench.peers(Case(kind, data, least, {"only": only}), True)

    cases = [("census", "itemset", 1000)]
    for shape, (_, *thresholds) in SHAPES.items():
        cases += zip([shape] * 2, ("itemset", "sequence"), thresholds, strict=True)
    for (shape, kind, least), only in itertools.product(cases, bench.options.only or SELECTIONS):
        if only != "generators" or (kind == "itemset" and shape != "planted long patterns"):
            yield Contest(f"{kind} {only}, {shape}", functools.partial(programs, shape, kind, least, only))
