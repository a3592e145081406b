"""Multisets: bags of items. A bag is in another exactly when, both sorted, it is a subsequence of it."""

from collections.abc import Callable, Iterator
from typing import Any

from vatmine.kinds.ordered import Ordered, options_of
from vatmine.vat.jit import I64
from vatmine.vat.records import Shape
from vatmine.vat.sequence.layout import BAG


class Multiset(Ordered):
    name = "multiset"
    has_single_labels = True
    shapes = (Shape.ITEMS, Shape.EVENTS)

    def kernel_options(self) -> I64:
        return options_of({BAG: True})

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        return sorted(super().encode(pattern, number_of))

    def insertions(self, code: list[int], label: int) -> Iterator[list[int]]:
        yield sorted([*code, label])
