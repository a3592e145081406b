"""The suites on choosing rules: the filters beside arules, and the best with no threshold beside Kingfisher.

The variable ARULES_RSCRIPT names an Rscript that has arules, and KINGFISHER_PYTHON a Python that has Kingfisher.
"""

import functools
import json
import os
from collections.abc import Iterator

from . import best_inputs as inputs
from .contest import BASELINE, Bench, Contest, Program, flags_of
from .outside import BUDGET, SCRIPTS, our_programs, peer_program

LEAST_COUNT = 10
# Kingfisher's rules have one consequent and a limit on their size, and beat their generalisations.
LIKE_KINGFISHER = {"top": 100, "max_size": 4, "max_consequent": 1, "min_improvement": 0}


def filters(bench: Bench) -> Iterator[Contest]:
    """The rules of retail.dat at 10 with one consequent that are significant and improve, beside arules."""

    def programs(are_filtered: bool) -> Iterator[Program]:
        data = inputs.plain(bench, "retail.dat")
        words = ["rules", data, "--min-count", LEAST_COUNT, "--max-consequent", 1]
        if not are_filtered:
            yield from (Program(BASELINE, each.name, each.run) for each in our_programs(bench, words, BUDGET))
            return
        yield from our_programs(bench, [*words, "--max-p", 0.01, "--min-improvement", 0], BUDGET)
        command = [os.environ.get("ARULES_RSCRIPT"), SCRIPTS / "filters.R", data, LEAST_COUNT]
        yield from peer_program(bench, "arules", ["variable:ARULES_RSCRIPT"], lambda out: [*command, out])

    yield Contest("both filters", functools.partial(programs, True))
    yield Contest("no filter", functools.partial(programs, False))


def best_rules(bench: Bench) -> Iterator[Contest]:
    """The top 100 rules of up to four items by p and by leverage, with no threshold, beside Kingfisher."""

    def programs(name: str, by: str) -> Iterator[Program]:
        data, asked = inputs.plain(bench, f"{name}.dat"), LIKE_KINGFISHER | {"sort_by": by}
        yield from our_programs(bench, ["rules", data, *flags_of(asked)], BUDGET)
        command = [os.environ.get("KINGFISHER_PYTHON"), "-P", SCRIPTS / "best_rules.py", data, json.dumps(asked)]
        yield from peer_program(bench, "kingfisher", ["variable:KINGFISHER_PYTHON"], lambda out: [*command, out])

    for name in ("retail", "chess", "mushroom"):
        for by in ("p_value", "leverage"):
            yield Contest(f"top 100 by {by}: {name}", functools.partial(programs, name, by))
