"""Run one Python peer as its users would: `python libraries.py NAME TASK`, where the task is a JSON object.

The last line printed is JSON: `patterns`, as the peer counts them, and `seconds`, from records in Python lists to the
answer, without imports, reading or writing. effspm reads its file itself, so its seconds include that.
"""

import functools
import importlib
import itertools
import json
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

Records = list[list[int]]
Answer = tuple[int, Iterable[tuple[Iterable[int], object]]]  # how many patterns, and each with its count


class Task(NamedTuple):
    data: str
    min_count: int
    only: str
    max_size: int | None
    out: str | None


def _pyfim(algorithm: str, module: Any, records: Records, task: Task) -> Answer:
    mine = getattr(module, algorithm)
    options = {"target": "s" if task.only == "all" else task.only[0], "supp": -task.min_count}
    options |= {"zmax": task.max_size} if task.max_size else {}
    if task.out:
        found = mine(records, report="a", **options)
        return len(found), found
    return sum(map(int, dict(mine(records, report="#", **options)).values())), []


def _matrix(records: Records) -> Any:
    import numpy as np
    from scipy.sparse import csr_matrix

    items = np.fromiter(itertools.chain.from_iterable(records), np.int32) - 1
    return csr_matrix((np.ones(len(items), bool), items, np.cumsum([0, *map(len, records)])))


def _frame(found: Any, records: Records) -> Answer:
    rows = zip(found["itemsets"], found["support"], strict=True) if len(found) else ()
    return len(found), ((items, round(support * len(records))) for items, support in rows)


def _rusket(mine: Callable[..., Any], records: Records, task: Task) -> Answer:
    matrix = _matrix(records)
    names = [str(column + 1) for column in range(matrix.shape[1])]
    found = mine(matrix, min_support=(task.min_count - 0.5) / len(records), column_names=names, max_len=task.max_size)
    return _frame(found, records)


def _mlxtend(module: Any, records: Records, task: Task) -> Answer:
    import pandas as pd

    matrix = _matrix(records)
    small = matrix.shape[0] * matrix.shape[1] < 500_000_000
    table = pd.DataFrame(matrix.toarray()) if small else pd.DataFrame.sparse.from_spmatrix(matrix.astype("uint8"))
    mine = module.fpmax if task.only == "maximal" else module.fpgrowth
    return _frame(mine(table, min_support=(task.min_count - 0.5) / len(records), max_len=task.max_size), records)


def _effspm(module: Any, _: Records, task: Task) -> Answer:
    found = module.HTMiner(task.data, minsup=task.min_count, preproc=True)["patterns"]
    return len(found), ((pattern, "") for pattern in found)


_TABLES = ["pandas", "scipy.sparse"]
# The modules to import, of which the first is passed on, and the call.
LIBRARIES: dict[str, tuple[list[str], Callable[[Any, Records, Task], Answer]]] = {
    **{
        f"pyfim-{name}": (["fim"], functools.partial(_pyfim, name))
        for name in ("eclat", "fpgrowth", "apriori", "carpenter", "ista")
    },
    "rusket": (["rusket", "pyarrow", *_TABLES], lambda rusket, records, task: _rusket(rusket.fpgrowth, records, task)),
    "mlxtend": (["mlxtend.frequent_patterns", *_TABLES], _mlxtend),
    "effspm": (["effspm"], _effspm),
}


def main(name: str, task: Task) -> None:
    modules, call = LIBRARIES[name]
    module, *_ = map(importlib.import_module, modules)
    with open(task.data) as file:
        records = [] if name == "effspm" else [list(map(int, line.split())) for line in file]
    start = time.perf_counter()
    number, patterns = call(module, records, task)
    seconds = time.perf_counter() - start
    if task.out:
        with open(task.out, "w") as out:
            out.writelines(f"{' '.join(map(str, pattern))}\t{count}\n" for pattern, count in patterns)
    print(f"\n{json.dumps({'patterns': number, 'seconds': seconds})}")


if __name__ == "__main__":
    main(sys.argv[1], Task(**json.loads(sys.argv[2])))
