"""The suites on targets and values: the best subgroups beside pysubgroup, and itemsets by value beside SPMF.

SPMF is found through the variable SPMF_JAR. pysubgroup holds NumPy back, so it has an environment of its own, whose
Python is named by the variable PYSUBGROUP_PYTHON.
"""

import functools
import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vatmine.experiment import Stand, measure

from . import best_inputs as inputs
from .contest import BASELINE, PEER, Bench, Contest, Figures, Program, flags_of
from .peers.base import JAVA, lines, missing

SUBGROUPS = Path(__file__).resolve().parent / "peers" / "subgroups.py"
BUDGET = "256M"
TOP_VALUES = 1000
LEAST_VALUES = {"online-retail": 9_400_000, "chess": 340_000}  # in the whole units of SPMF's notation


def _ours(bench: Bench, words: Sequence[object], memory: str | None = None) -> Iterator[Program]:
    for name, resources in bench.variants().items():
        resources |= {"memory": bench.options.memory or memory} if memory else {}
        yield bench.command(name, ["mine", *words, *flags_of(resources), "-o", bench.folder / "patterns.tsv"])


def _peer(bench: Bench, name: str, needs: list[str], command: Callable[[Path], list[object]]) -> Iterator[Program]:
    """`command` writes a line for each pattern to the file that it is given."""

    def run(limit: float | None) -> Figures:
        out = bench.folder / "patterns"
        measured = measure([list(map(str, command(out)))], Stand(bench.folder, limit))
        found = {"patterns": sum(1 for _ in lines(out))} if measured.status == "ok" else {}
        shutil.rmtree(bench.folder)
        return measured.row() | found

    if lacking := missing(needs):
        bench.skipped[name] = ", ".join(lacking)
    else:
        yield Program(PEER, name, run)


def targets(bench: Bench) -> Iterator[Contest]:
    """Two classes beside none; the top 100 by WRAcc beside pysubgroup; and by chi-square and p, with no threshold."""

    def classes() -> Iterator[Program]:
        data, classes = inputs.census(bench)
        words = [data, "--min-count", 10_000]
        yield from _ours(bench, [*words, "--classes", classes])
        for plain in _ours(bench, words):
            yield Program(BASELINE, f"no classes, {plain.name}", plain.run)

    def subgroups(copies: int) -> Iterator[Program]:
        data, target = inputs.adult(bench, copies), {"class": "income", "target_class": ">50K", "top": 100}
        yield from _ours(bench, [data, "--format", "table", *flags_of(target)])
        python, task = os.environ.get("PYSUBGROUP_PYTHON"), json.dumps(target)
        needs = ["variable:PYSUBGROUP_PYTHON"]
        yield from _peer(bench, "pysubgroup", needs, lambda out: [python, "-P", SUBGROUPS, data, task, out])

    def planted(records: int, measure: str) -> Iterator[Program]:
        data, classes = inputs.planted(bench, records)
        return _ours(
            bench, [data, "--classes", classes, "--target-class", 1, "--top", 100, "--sort-by", measure], BUDGET
        )

    yield Contest("two classes: census 10000", classes)
    for copies in (1, 30):
        yield Contest(f"top 100 by wracc: adult x{copies}", functools.partial(subgroups, copies))
    for records in bench.options.records or [10_000_000]:
        for by in ("chi_square", "p_value"):
            yield Contest(f"top 100 by {by}: {records:,} baskets", functools.partial(planted, records, by))


def values(bench: Bench) -> Iterator[Contest]:
    """Itemsets of at least a value beside EFIM, and the top 1,000 by value beside TKO."""

    def programs(name: str, ours: list[object], algorithm: str, limit: int) -> Iterator[Program]:
        data = inputs.valued(bench, name)
        yield from _ours(bench, [data, *ours], BUDGET)
        java = [*JAVA, os.path.abspath(os.environ.get("SPMF_JAR", "")), "run", algorithm, data]
        yield from _peer(
            bench, f"spmf-{algorithm.lower()}", ["java", "variable:SPMF_JAR"], lambda out: [*java, out, limit]
        )

    for name, least in LEAST_VALUES.items():
        yield Contest(
            f"at least {least:,}: {name}", functools.partial(programs, name, ["--min-value", least], "EFIM", least)
        )
        top = ["--top", TOP_VALUES, "--sort-by", "value"]
        yield Contest(f"top {TOP_VALUES:,}: {name}", functools.partial(programs, name, top, "TKO", TOP_VALUES))
