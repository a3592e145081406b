"""The suites on targets and values: the best subgroups beside pysubgroup, and itemsets by value beside SPMF.

SPMF is found through the variable SPMF_JAR. pysubgroup holds NumPy back, so it has an environment of its own, whose
Python is named by the variable PYSUBGROUP_PYTHON.
"""

import functools
import json
import os
from collections.abc import Iterator, Sequence

from . import best_inputs as inputs
from .contest import BASELINE, Bench, Contest, Program, flags_of
from .outside import BUDGET, SCRIPTS, our_programs, peer_program
from .peers.base import JAVA

SUBGROUPS = SCRIPTS / "subgroups.py"
TOP_VALUES = 1000
LEAST_VALUES = {"online-retail": 9_400_000, "chess": 340_000}  # in the whole units of SPMF's notation


def _mining(bench: Bench, words: Sequence[object], memory: str | None = None) -> Iterator[Program]:
    return our_programs(bench, ["mine", *words], memory)


def targets(bench: Bench) -> Iterator[Contest]:
    """Two classes beside none; the top 100 by WRAcc beside pysubgroup; and by chi-square and p, with no threshold."""

    def classes() -> Iterator[Program]:
        data, classes = inputs.census(bench)
        words = [data, "--min-count", 10_000]
        yield from _mining(bench, [*words, "--classes", classes])
        for plain in _mining(bench, words):
            yield Program(BASELINE, f"no classes, {plain.name}", plain.run)

    def subgroups(copies: int) -> Iterator[Program]:
        data, target = inputs.adult(bench, copies), {"class": "income", "target_class": ">50K", "top": 100}
        yield from _mining(bench, [data, "--format", "table", *flags_of(target)])
        python, task = os.environ.get("PYSUBGROUP_PYTHON"), json.dumps(target)
        needs = ["variable:PYSUBGROUP_PYTHON"]
        yield from peer_program(bench, "pysubgroup", needs, lambda out: [python, "-P", SUBGROUPS, data, task, out])

    def planted(records: int, measure: str) -> Iterator[Program]:
        data, classes = inputs.planted(bench, records)
        return _mining(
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
        yield from _mining(bench, [data, *ours], BUDGET)
        java = [*JAVA, os.path.abspath(os.environ.get("SPMF_JAR", "")), "run", algorithm, data]
        yield from peer_program(
            bench, f"spmf-{algorithm.lower()}", ["java", "variable:SPMF_JAR"], lambda out: [*java, out, limit]
        )

    for name, least in LEAST_VALUES.items():
        yield Contest(
            f"at least {least:,}: {name}", functools.partial(programs, name, ["--min-value", least], "EFIM", least)
        )
        top = ["--top", TOP_VALUES, "--sort-by", "value"]
        yield Contest(f"top {TOP_VALUES:,}: {name}", functools.partial(programs, name, top, "TKO", TOP_VALUES))
