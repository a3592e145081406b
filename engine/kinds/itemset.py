"""Sets of items. A code is the sorted labels, and a pattern is a tuple of them."""

from collections.abc import Callable, Sequence
from math import comb
from typing import Any

import numpy as np

from vatmine.kinds.base import Kind, LevelSteps
from vatmine.storage.search.db import SearchDB
from vatmine.vat.driver import Driver
from vatmine.vat.frames import Search
from vatmine.vat.itemset.hooks import DRIVER
from vatmine.vat.itemset.layout import SPARE_NOTES
from vatmine.vat.itemset.pairs import RowWorkspace, add_pairs, list_pairs, trim_rows
from vatmine.vat.itemset.patterns import contains, drop_each
from vatmine.vat.itemset.sieve import fitting, sift_rows
from vatmine.vat.itemset.staging import staging_words
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records, Shape
from vatmine.vat.search.workspace import Goal, Workspace
from vatmine.vat.texts import starts_of

ROW_SCANS: list[Kernel[..., Any]] = [add_pairs, list_pairs, trim_rows, sift_rows]
CACHED_WORDS = 3 << 20  # beyond this a class is faster a page at a time, as each page stays in the processor's cache
MANY_ROWS = CACHED_WORDS


class Itemset(Kind):
    name = "itemset"
    shapes = (Shape.ITEMS, Shape.EVENTS)
    is_set = is_graded = has_single_labels = has_rules = has_colossal = takes_taxonomy = has_value = True
    algorithms = (*Kind.algorithms, "eclat", "fp-growth")

    def driver(self) -> Driver:
        algorithm = self.setting.algorithm
        if algorithm in ("auto", "apriori"):
            return DRIVER
        from vatmine.vat.itemset.classics import ECLAT, FP_GROWTH

        return ECLAT if algorithm == "eclat" else FP_GROWTH

    def summed_driver(self) -> Driver | None:
        if self.driver() is not DRIVER:
            return None
        if self.setting.has_values:
            from vatmine.vat.itemset.valued import hooks as valued

            return valued.DRIVER
        from vatmine.vat.itemset.summed import hooks as summed

        return summed.DRIVER

    def workspace(self, goal: Goal, arena_words: int) -> Workspace:
        driver = (goal.sums and self.summed_driver()) or self.driver()
        has_rows = self.driver() is DRIVER and not (goal.sums and goal.sums.valued)
        make = RowWorkspace if has_rows else Workspace
        return make(driver, goal, self.kernel_options(), self.scratch_words(), arena_words)

    def kernels_of_search(self) -> list[Kernel[..., Any]]:
        return [*self.driver(), *ROW_SCANS]

    def kernels_of_summed_search(self) -> list[Kernel[..., Any]]:
        return [*super().kernels_of_summed_search(), *(() if self.setting.has_values else ROW_SCANS)]

    def kernel_options(self) -> I64:
        subsets = [sum(1 << part for part in range(16) if part & whole == part) for whole in range(16)]
        return np.concatenate([subsets, np.argsort(self._by_rank())], dtype=np.int64)

    def _by_rank(self) -> I32:
        """The labels, most frequent first: the items of the root's rows."""
        return np.argsort(-self.setting.label_counts, kind="stable").astype(np.int32)

    def scratch_words(self) -> int:
        labels = len(self.setting.label_counts)
        return 2 * labels + SPARE_NOTES + staging_words(labels)

    def search_limit(self, arena_words: int) -> int:
        return min(fitting(arena_words), CACHED_WORDS)

    def level_steps(self, db: SearchDB, threads: int) -> LevelSteps:
        from vatmine.kinds.itemset_levels import ItemsetLevels

        return ItemsetLevels(db, self._by_rank(), self.setting.label_counts, threads)

    def selects(self, only: str) -> bool:
        return only != "generators"

    def defers_maximal(self, rows: int) -> bool:
        """Pages that keep the inactive members hardly merge."""
        return rows > MANY_ROWS and self.driver() is DRIVER

    def narrows(self, only: str) -> bool:
        return only == "generators"

    def largest_of_top(self, k: int, min_size: int, required: int) -> int | None:
        """A set ranks after all its subsets, so one with k or more that qualify is not among the first k."""
        fewest = free = max(0, min_size - required)
        while sum(comb(free + 1, chosen) for chosen in range(fewest, free + 1)) < k:
            free += 1
        return required + free

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return contains

    def size(self, code: Sequence[int]) -> int:
        return len(code)

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        return sorted({number_of(label) for label in ([pattern] if isinstance(pattern, str | int) else pattern)})

    def decode(self, code: Sequence[int], labels: Sequence[Any]) -> Any:
        return tuple(map(labels.__getitem__, code))

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        lengths = np.diff(codes.starts)
        owners = np.repeat(np.arange(codes.number), np.where(lengths > 1, lengths, 0))
        starts = starts_of(lengths[owners] - 1)
        words = np.empty(starts[-1], np.int32)
        drop_each(codes, words)
        return Codes(starts, words), owners

    def as_records(self, codes: Codes) -> Records:
        return Records(codes.starts, codes.words)

    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]:
        union = sorted({*a, *b})
        return [union] if len(union) == len(a) + 1 else []

    def kernels(self) -> list[Kernel[..., Any]]:
        return [drop_each]
