"""Walks along edges of rising time. A sequence of single items is a trail, whose walks are its subsequences."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.kinds.base import Notation, Style
from vatmine.kinds.ordered import Ordered, options_of
from vatmine.options.durations import in_units
from vatmine.vat.driver import Driver
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records, Shape
from vatmine.vat.search.sieve import LabelWords
from vatmine.vat.sequence.codes import parents_of
from vatmine.vat.sequence.layout import TRAIL
from vatmine.vat.walk import hooks
from vatmine.vat.walk.layout import EDGE, EDGES, LABEL

NOTATIONS = {
    Style.TEXT: Notation("", " -> "),
    Style.JSON: Notation("[", ",", "]"),
    Style.SPMF: Notation("", " -1 ", " -1"),
}
NOT_A_TRAIL = "it has several items at one time, so it is not a trail; give --source and --target, or --kind sequence"


def _as_edges(trails: Records) -> Records:
    """Each step of each trail is an edge, with the time of the item that it leads to."""
    times = trails.times if len(trails.times) else np.arange(1, len(trails.labels) + 1)
    targets = np.setdiff1d(np.arange(trails.starts[0], trails.starts[-1]), trails.starts)
    targets = targets[times[targets] != times[targets - 1]]
    labels = np.column_stack([trails.labels[targets - 1], trails.labels[targets]]).ravel()
    return Records(2 * np.searchsorted(targets, trails.starts), labels, np.repeat(times[targets], 2))


class Walk(Ordered):
    name = "walk"
    shapes = (Shape.EDGES, Shape.EVENTS, Shape.ITEMS)
    has_occurrences = True
    vat_columns = ("id", "time")

    @property
    def is_plain(self) -> bool:
        return hasattr(self, "setting") and self.setting.shape is not Shape.EDGES

    def driver(self) -> Driver:
        return super().driver() if self.is_plain else hooks.DRIVER

    def summed_driver(self) -> Driver | None:
        from vatmine.vat.walk import summed

        return summed.DRIVER if self.driver() is hooks.DRIVER else super().summed_driver()

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return super().contains() if self.is_plain else hooks.contains

    def label_words(self) -> LabelWords | None:
        return super().label_words() if self.is_plain else LabelWords(EDGES + LABEL, EDGE, 0)

    def kernel_options(self) -> I64:
        return options_of({TRAIL: True})

    def check(self, records: Records) -> tuple[int, str] | None:
        """Before `bind`, records whose rows pair up by time are taken to be edges."""
        times, labels = records.times, records.labels
        paired = not (records.starts % 2).any() and np.array_equal(times[::2], times[1::2])
        if not len(times) or (not self.is_plain and paired):
            return None
        tied = np.flatnonzero((times[1:] == times[:-1]) & (labels[1:] != labels[:-1])) + 1
        tied = tied[~np.isin(tied, records.starts)]
        return (int(np.searchsorted(records.starts, tied[0])) - 1, NOT_A_TRAIL) if len(tied) else None

    def size(self, code: Sequence[int]) -> int:
        return len(code) - 1

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        if len(code := super().encode(pattern, number_of)) == 1:
            raise InputError(f"the walk {pattern!r} takes no step; give at least two labels")
        return code

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        return parents_of(codes, shortest=2)

    def as_records(self, codes: Codes) -> Records:
        """In the shape that the kind is bound to, since that decides its kernels."""
        trails = super().as_records(codes)
        return trails if self.is_plain else _as_edges(trails)

    def vat_rows(self, code: Sequence[int], record: Records) -> Iterator[tuple[Any, ...]]:
        """The time of each edge at which a match ends."""
        record = _as_edges(record) if self.is_plain else record
        names = (record.sources if len(record.sources) else record.labels).tolist()
        edges = list(
            zip(names[::2], names[1::2], record.labels[1::2].tolist(), record.times[::2].tolist(), strict=True)
        )
        arrivals = {names[record.labels.tolist().index(code[0])]: -math.inf}
        for wanted in code[1:]:
            ends = []
            for source, target, label, time in edges:
                if arrivals.get(source, math.inf) < time:
                    arrivals.setdefault(target, time)
                    ends += [(target, time)] * (label == wanted)
            arrivals = dict(ends[:1])
        return ((in_units(time, self.setting.clock),) for _, time in ends)

    def notation(self, style: Style) -> Notation:
        return NOTATIONS[style]
