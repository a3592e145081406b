"""How much input some Python values stand for, so that readers hold a bounded amount and not a number of rows."""

from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import Any, TypeVar

import numpy as np

from vatmine.buffer.budget import MB

T = TypeVar("T")
HEAD_SIZE = 2 * MB  # of a table's first rows; fixed, so that no budget changes how a table is understood
VALUE = 4  # what a value counts for beside its text
NESTED = frozenset([list, tuple, set, frozenset, dict, np.ndarray])


def size_of(values: Any) -> int:
    """About the bytes that a collection would take as text. As Python objects it may take 20 times that."""
    if isinstance(values, dict):
        values = values.values()
    elif type(values) is np.ndarray and values.dtype != object:
        return int(values.nbytes)
    size = VALUE * len(values) + sum(map(length_hint, values))
    if NESTED.isdisjoint(map(type, values)):
        return size
    return size + sum(size_of(value) for value in values if type(value) in NESTED)


def groups_of(sized: Iterable[tuple[T, int]], enough: int, each: int) -> Iterator[list[T]]:
    """Things that each come with a size, in lists that end once their sizes add up to `enough`.

    `each` is added to every size.
    """
    group: list[T] = []
    total = 0
    for thing, size in sized:
        group.append(thing)
        total += size + each
        if total >= enough:
            yield group
            group, total = [], 0
    if group:
        yield group
