"""A vertical attribute table: where one pattern occurs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

PatternID = tuple[int, ...]  # the pattern's code, so an ID says by itself how to rebuild its VAT
Row = tuple[Any, ...]


@dataclass(frozen=True)
class VAT:
    """A header, and a body that is read a page at a time. A row has the `columns`; the first is a record's id."""

    id: PatternID
    count: int
    size: int
    columns: tuple[str, ...]
    pages: Callable[[], Iterator[list[Row]]] = field(repr=False)

    def __iter__(self) -> Iterator[Row]:
        for page in self.pages():
            yield from page
