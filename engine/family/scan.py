"""A reading of a view's rows, as the log has them, whose place a checkpoint can hold."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from vatmine.family.view import View
from vatmine.storage.family.log import BlockLog, Patterns
from vatmine.storage.parts import Parts
from vatmine.vat.bulk.family.entries import Cursor, finished


class Scan:
    """The place is the next page, and the cursor of each page that is begun. `view` may tighten between pages."""

    def __init__(self, log: BlockLog, view: View, parts: Parts, name: str) -> None:
        self._log, self.view, self._parts = log, view, parts
        kept = parts.resumed(name, self._state) or {"next": 0, "begun": []}
        self._next: int = kept["next"]
        self._begun = {page: self._reopened(page, arrays) for page, arrays in kept["begun"]}
        log.flush()

    def _reopened(self, page: int, arrays: list[list[int]]) -> Cursor:
        cursor = self._log.cursor(*next(self._log.headers(page)))
        for array, values in zip(cursor[1:], arrays, strict=True):
            np.asarray(array)[:] = values
        return cursor

    def _unfinished(self) -> list[tuple[int, Cursor]]:
        self._begun = {page: cursor for page, cursor in self._begun.items() if not finished(cursor)}
        return list(self._begun.items())

    def _state(self) -> dict[str, Any]:
        begun = [(page, [array.tolist() for array in cursor[1:]]) for page, cursor in self._unfinished()]
        return {"next": self._next, "begun": begun}

    @property
    def is_done(self) -> bool:
        return self._next == self._log.pages and not self._unfinished()

    def cursors(self) -> Iterator[tuple[int, Cursor]]:
        """What is left, with the pages' numbers. One that is not read to its end comes again in the next call."""
        yield from self._unfinished()
        for page, header in self._log.headers(self._next):
            self._next = page + 1
            if header.meets(self.view.window):
                self._unfinished()
                cursor = self._begun[page] = self._log.cursor(page, header)
                for array in cursor[1:] if self._parts.keeps else ():
                    array.fill(0)  # so that no stray memory is stored
                yield page, cursor

    def batches(self) -> Iterator[Patterns]:
        return itertools.chain.from_iterable(self.view.read(cursor) for _, cursor in self.cursors())

    def in_parts(self) -> Iterator[Iterator[Patterns]]:
        return self._parts.of(self.batches())
