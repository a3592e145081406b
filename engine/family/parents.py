"""The parents of many patterns, formed a few patterns at a time on the run's threads."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from vatmine.errors import BudgetError
from vatmine.run.run import Run
from vatmine.storage.threads import in_order
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import take_codes
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes

T = TypeVar("T")
Batches = Iterable[Patterns]
PARENT_WORDS = 1 << 20
COPIES = 4  # that are made of a parent on its way into a sort


def map_parents(
    run: Run,
    batches: Batches,
    use: Callable[[Patterns, Codes, I64], T],
    parents_of: Callable[[Patterns], tuple[Codes, I64]] | None = None,
) -> Iterator[T]:
    """`use` gets some patterns, their parents and whose each one is. A code of n words has about n parents."""

    def parts() -> Iterator[Patterns]:
        for batch in batches:
            step = max(1, PARENT_WORDS // threads // int(np.diff(batch.codes.starts).max()) ** 2)
            yield from (batch.part(first, first + step) for first in range(0, batch.number, step))

    def used(part: Patterns) -> T:
        parents, owners = parents_of(part) if parents_of else run.kind.parents(part.codes)
        if part.number == 1 and len(parents.words) > PARENT_WORDS // threads:
            parents = _distinct(parents, run.budget.work // 3 // threads)
        return use(part, parents, owners[: parents.number])

    threads = run.budget.threads
    return in_order(used, parts(), threads)


def with_parents(run: Run, batches: Batches) -> Iterator[tuple[Patterns, Codes, I64]]:
    return map_parents(run, batches, lambda part, parents, owners: (part, parents, owners))


def _distinct(parents: Codes, memory: int) -> Codes:
    """Those of one long pattern, each once. Patterns grow by steps, so none is far past the first that is refused."""
    if parents.words.nbytes <= memory:
        places = {parents.at(i).tobytes(): i for i in range(parents.number)}
        if COPIES * sum(map(len, places)) <= memory:
            return take_codes(parents, np.array(list(places.values())))
    raise BudgetError("one pattern has more sub-patterns than fit in memory; give --max-size or raise --memory")
