"""Tables whose rows Python reads from chunks of text, and which keep their own place in those."""

from collections.abc import Iterable, Iterator

from vatmine.readers.grids.grid import Grid, Table
from vatmine.readers.source import Job
from vatmine.readers.tables.rows import Keys, RowTable, Sized, head_of


class ChunkedTable(RowTable):
    """`head` gives the first rows, and `parts` all that are unread."""

    keeps_place = True

    def __init__(
        self, name: str, columns: list[str] | None, head: Iterable[Sized], parts: Iterable[Iterable[Sized]], job: Job
    ) -> None:
        super().__init__(name, "line", columns, head_of(iter(head)), job)
        self._parts = parts
        self._to_skip = 0

    def skip(self, rows: int) -> None:
        super().skip(rows)
        self._to_skip += rows

    def _unskipped(self, rows: Iterable[Sized]) -> Iterator[Sized]:
        rest = iter(rows)
        while self._to_skip and next(rest, None):
            self._to_skip -= 1
        return rest

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        self._first.clear()
        self._job.parts.attributes("header", self, "_to_skip")
        for rows in self._parts:
            yield from self.grids_of(self._unskipped(rows), fixed, loose)


def chunked_mappings(name: str, head: Iterable[Sized], parts: Iterable[Iterable[Sized]], job: Job) -> Table:
    first = head_of(iter(head))
    keys = Keys(first, f"{name}, line", job)
    return ChunkedTable(name, keys.columns, keys.rows(first), map(keys.rows, parts), job)
