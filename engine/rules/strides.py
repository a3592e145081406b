"""Cut patterns into steps whose rules are soon made, as a checkpoint waits for the steps that are under way.

A long itemset may have millions of rules, or none that passes. So a step is judged by the rules that its patterns could
have, and by the share of such rules that earlier steps have grown.
"""

import threading
from collections.abc import Iterable, Iterator

import numpy as np

from vatmine.run.rows_in_parts import RowStep
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.jit import F64

Marked = tuple[Patterns, np.ndarray]  # patterns, and which of them are worth growing
MOST_PATTERNS = 2048
RULES_A_STEP = 1 << 19
LONGEST = 32  # labels; a longer pattern is judged as one of these


def _possible_rules(batch: Patterns) -> F64:
    return np.exp2(np.minimum(batch.sizes, LONGEST))


class Strides:
    def __init__(self) -> None:
        self._possible = self._grown = 1.0
        self._lock = threading.Lock()

    def note(self, batch: Patterns, grown: int) -> None:
        """So many rules came of these patterns. From any thread."""
        with self._lock:
            self._possible += _possible_rules(batch).sum()
            self._grown += grown

    def steps(self, marked: Iterable[Marked]) -> Iterator[RowStep]:
        for batch, marks in marked:
            worth, places = batch.take(marks), np.append(np.flatnonzero(marks), batch.number)
            before = np.append(0, np.cumsum(_possible_rules(worth)))
            first = passed = 0
            while passed < batch.number:
                room = RULES_A_STEP * self._possible / self._grown
                fitting = int(np.searchsorted(before, before[first] + room, "right")) - 1 - first
                last = min(first + max(1, min(fitting, MOST_PATTERNS)), worth.number)
                yield RowStep(batch.part(passed, places[last]), worth.part(first, last))
                first, passed = last, places[last]
