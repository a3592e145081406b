"""What each free-tree pruning saves: `python bench/prunings.py FILE MIN_COUNT`. It counts work, and times nothing."""

import itertools
import sys
from typing import Any
from unittest import mock

import numpy as np

import vatmine
from vatmine.kinds.graph import FreeTree
from vatmine.vat.graph.layout import ROWS, TESTS


def work_of(data: str, min_count: int, **prunings: bool) -> str:
    workspaces, make = [], FreeTree.workspace

    def remembered(*arguments: Any) -> Any:
        workspaces.append(make(*arguments))
        return workspaces[-1]

    with mock.patch.object(FreeTree, "workspace", remembered):
        vatmine.count(data, kind=FreeTree(**prunings), min_count=min_count, threads=1, memory="16G")
    counters = sum(each.search.scratch[:8].view(np.int64) for each in workspaces)
    return f"{counters[TESTS]:,} canonical tests, {counters[ROWS]:,} embeddings"


if __name__ == "__main__":
    for automorphisms, mappings in itertools.product([True, False], repeat=2):
        prunings = {"prune_automorphisms": automorphisms, "prune_mappings": mappings}
        print(prunings, work_of(sys.argv[1], int(sys.argv[2]), **prunings))
