"""A count that goes on from part to part, and from a checkpoint."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from vatmine.storage.parts import Parts

T = TypeVar("T")


class Count:
    def __init__(self, parts: Parts, name: str) -> None:
        self.number = 0
        parts.attributes(name, self, "number")

    def numbered(self, things: Iterable[T]) -> Iterator[tuple[int, T]]:
        """Each after its number. The first of all is 1."""
        for thing in things:
            self.number += 1
            yield self.number, thing
