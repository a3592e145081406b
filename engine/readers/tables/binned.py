"""A column that is cut into bins: what has been seen of its numbers, its edges, and its labels."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from vatmine.readers.grids.grid import Grid
from vatmine.readers.mapping.mapper import Bins
from vatmine.readers.source import Job
from vatmine.readers.strings import among, untyped, words
from vatmine.readers.tables.where import numbers_in
from vatmine.readers.values import as_text, number_of
from vatmine.vat.jit import F64, I32
from vatmine.vat.texts import Texts, texts_of

FEW = 10  # a column with no more different numbers is not cut unasked
PLAIN_BYTES = np.isin(np.arange(256), list(b"0123456789+-.eE"))


class BinnedColumn:
    """`low`, `high` and `count` describe the numbers seen so far."""

    def __init__(self, slot: int, name: str, bins: Bins, job: Job) -> None:
        self.slot, self.name, self.bins = slot, name, bins
        self._job = replace(job, reading=replace(job.reading, missing=(*job.reading.missing, *bins.missing)))
        self.low, self.high, self.count = math.inf, -math.inf, 0
        self.edges, self._labels = list(bins.edges), [label.encode() for label in bins.labels]
        self.marks: set[str] = set()  # those of `bins.missing` that it holds
        self._some = np.zeros(0)

    def state(self) -> dict[str, Any]:
        """Numbers are in hexadecimal, as JSON has no infinity."""
        numbers = [float(number).hex() for number in (self.low, self.high, *self._some)]
        labels = [label.hex() for label in self._labels]
        return {"numbers": numbers, "count": self.count, "edges": self.edges, "labels": labels, "marks": [*self.marks]}

    def restore(self, state: dict[str, Any]) -> None:
        self.low, self.high, *some = map(float.fromhex, state["numbers"])
        self.count, self.edges, self.marks = state["count"], state["edges"], set(state["marks"])
        self._some, self._labels = np.array(some), list(map(bytes.fromhex, state["labels"]))

    @property
    def has_many_numbers(self) -> bool:
        return len(self._some) > FEW

    def _plain_numbers(self, values: Texts) -> F64 | None:
        """All at once, if none is written with commas or blanks."""
        absent = among(values, self._job.reading.missing)
        self.marks.update(set(words(values.take(np.flatnonzero(absent)))) & {*self.bins.missing})
        present, numbers = untyped(values.take(np.flatnonzero(~absent))), np.full(values.number, math.nan)
        if PLAIN_BYTES[present.data].all():
            with suppress(ValueError):
                numbers[~absent] = list(map(float, present.tolist()))
                return numbers
        return None

    def numbers(self, grid: Grid) -> tuple[I32, F64]:
        codes, values = grid.column(self.slot)
        if (numbers := self._plain_numbers(values)) is None:
            codes, found = numbers_in(grid, self.slot, self.name, self._job)
            numbers = np.array([math.nan if number is None else float(number) for number in found])
        if np.isinf(numbers).any():
            raise grid.fault(np.isinf(numbers)[codes], f"a number in column {self.name!r} is too large; mend it")
        return codes, numbers

    def is_mostly_numbers(self, grid: Grid) -> bool:
        """Whether it would be cut but for some cells of this grid."""
        sample = words(grid.column(self.slot)[1])[:100]
        numbers = sum(number_of(text) is not None for text in sample)
        return self.has_many_numbers or numbers > max(FEW, len(sample) * 0.8)

    def observe(self, numbers: F64, rows: int) -> None:
        self.low, self.high = numbers.min(initial=self.low), numbers.max(initial=self.high)
        self.count += rows
        if not self.has_many_numbers:
            self._some = np.union1d(self._some, numbers)[: FEW + 1]

    def settle(self, cuts: Iterable[float]) -> None:
        self.edges = sorted({cut for cut in cuts if self.low < cut <= self.high})

    def leave_out(self) -> None:
        """It becomes one bin, which is no item."""
        self.edges, self._labels = [], [b""]

    def labels(self) -> list[bytes]:
        """Each bin holds its lower edge. Given edges leave the two ends open; found ones end at the column's ends."""
        if self._labels:
            return self._labels
        ends = [-math.inf, *self.edges, math.inf] if self.bins.edges else [self.low, *self.edges, self.high]
        labels = [b"[%b,%b)" % (as_text(float(low)), as_text(float(high))) for low, high in pairwise(ends)]
        if self.bins.edges:
            labels[0] = b"(" + labels[0][1:]
        else:
            labels[-1] = labels[-1][:-1] + b"]"
        return labels

    def binned(self, grid: Grid) -> tuple[I32, Texts]:
        codes, numbers = self.numbers(grid)
        places = np.where(np.isnan(numbers), 0, 1 + np.searchsorted(self.edges, numbers, "right"))
        return places.astype(np.int32)[codes], texts_of([b"", *self.labels()])
