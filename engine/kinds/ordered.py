"""What sequences, multisets and walks share: they are all searched as ordered lists of labels."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.kinds.base import Kind
from vatmine.vat.driver import Driver
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import Records
from vatmine.vat.search.sieve import LabelWords
from vatmine.vat.search.workspace import Goal, Workspace
from vatmine.vat.sequence import hooks
from vatmine.vat.sequence.codes import list_parents, parents_of
from vatmine.vat.sequence.counter import counter_words
from vatmine.vat.sequence.layout import OPTIONS
from vatmine.vat.sequence.suffixes import WHOLE

SHARED_FROM = 6 << 20  # words; a larger class is faster a page at a time, as all threads then work on it


def options_of(values: dict[int, int]) -> I64:
    return np.array([values.get(option, 0) for option in range(OPTIONS)], np.int64)


class Ordered(Kind):
    """As it stands, the kind of lists of labels that occur in order, searched by the `plain` kernels."""

    is_graded = True
    slots_a_label = 2

    @property
    def is_plain(self) -> bool:
        return True

    def driver(self) -> Driver:
        return hooks.DRIVER

    def summed_driver(self) -> Driver | None:
        from vatmine.vat.sequence import summed

        return {hooks.DRIVER: summed.DRIVER, hooks.TIMED_DRIVER: summed.TIMED_DRIVER}.get(self.driver())

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return hooks.contains

    def scratch_words(self) -> int:
        return counter_words(self.slots_a_label * len(self.setting.label_counts))

    def workspace(self, goal: Goal, arena_words: int) -> Workspace:
        workspace = super().workspace(goal, arena_words)
        workspace.label_words = self.label_words()
        return workspace

    def label_words(self) -> LabelWords | None:
        return LabelWords(WHOLE, 1, 2) if self.is_plain else None

    def search_limit(self, arena_words: int) -> int:
        return min(arena_words // 6 if self.is_plain else arena_words // 2, SHARED_FROM)

    def selects(self, only: str) -> bool:
        return self.is_plain and only in ("closed", "maximal")

    def defers_maximal(self, rows: int) -> bool:
        """To judge a pattern inside the search, many of its records are matched again."""
        return True

    def largest_of_top(self, k: int, min_size: int, required: int) -> int | None:
        """A pattern ranks after each of its beginnings, which qualify unless they lack a required label."""
        return None if required else min_size + k - 1

    def size(self, code: Sequence[int]) -> int:
        return len(code)

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        if isinstance(pattern, str | bytes) or not isinstance(pattern, Iterable):
            raise InputError(f"{pattern!r} is not a {self.name} pattern; give a list of labels")
        return list(map(number_of, pattern))

    def decode(self, code: Sequence[int], labels: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(map(labels.__getitem__, code))

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        return parents_of(codes)

    def as_records(self, codes: Codes) -> Records:
        return Records(codes.starts, codes.words)

    def insertions(self, code: list[int], label: int) -> Iterator[list[int]]:
        """The codes that are this one with the label put in."""
        return ([*code[:at], label, *code[at:]] for at in range(len(code) + 1))

    def _enlarged(self, a: list[int], words: Iterable[int]) -> list[tuple[int, ...]]:
        return sorted({tuple(code) for label in set(words) if label >= 0 for code in self.insertions(a, label)})

    def candidates(self, siblings: Sequence[Sequence[int]]) -> Iterator[Codes]:
        words: set[int] = set()
        for a in siblings:
            words.update(a)
            yield codes_of(self._enlarged(list(a), words))

    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]:
        a, b = list(map(int, a)), list(map(int, b))
        larger = self._enlarged(a, b)
        parents, owners = self.parents(codes_of(larger))
        pairs = set(zip(owners.tolist(), map(tuple, parents.tolist()), strict=True))
        return [list(code) for i, code in enumerate(larger) if {(i, tuple(a)), (i, tuple(b))} <= pairs]

    def kernels(self) -> list[Kernel[..., Any]]:
        return [list_parents]
