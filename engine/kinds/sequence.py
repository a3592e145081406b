"""Sequences of events, each a set of items, with optional bounds on the time between them."""

import collections.abc as abc
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.kinds.base import Kind, Notation, Setting, Style
from vatmine.kinds.ordered import Ordered, options_of
from vatmine.options.checks import flag
from vatmine.options.durations import Duration, in_units
from vatmine.vat.driver import Driver
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records, Shape
from vatmine.vat.search.workspace import Goal, Workspace
from vatmine.vat.sequence import hooks, layout, timed
from vatmine.vat.sequence.codes import list_tokens, parents_of, records_of, tokens_of
from vatmine.vat.sequence.layout import JOIN, NO_BOUND

NOTATIONS = {Style.TEXT: Notation(), Style.JSON: Notation("[[", ",", "]]"), Style.SPMF: Notation("", " ", " -1")}
BETWEEN_EVENTS = {Style.TEXT: b" -> ", Style.JSON: b"],[", Style.SPMF: b" -1 "}


def _code_of(events: Iterable[Iterable[int]]) -> list[int]:
    return [word for event in events for word in [w for label in sorted(set(event)) for w in (JOIN, label)][1:]]


def _events_of(code: abc.Sequence[int], name: Callable[[int], Any] = int) -> tuple[tuple[Any, ...], ...]:
    if JOIN not in code:
        return tuple(zip(map(name, code), strict=True))
    events: list[tuple[Any, ...]] = []
    words = iter(code)
    for word in words:
        events.append((*events.pop(), name(next(words))) if word == JOIN else (name(word),))
    return tuple(events)


class Sequence(Ordered):
    name = "sequence"
    shapes = (Shape.EVENTS, Shape.ITEMS)
    option_names = ("induced", "min_gap", "max_gap", "max_span")
    has_events = has_occurrences = has_rules = has_single_labels = takes_taxonomy = True
    vat_columns = ("id", "time")
    slots_a_label = 4  # a label is up to two members, and each can open an event or join one

    def __init__(self, induced: bool = False, min_gap: Any = None, max_gap: Any = None, max_span: Any = None) -> None:
        given = {"min_gap": min_gap, "max_gap": max_gap, "max_span": max_span}
        self.bounds = {name: Duration.of(flag(name), value) for name, value in given.items() if value is not None}
        self.induced = bool(induced)
        least, most = self.bounds.get("min_gap"), self.bounds.get("max_gap")
        if least and most and least.has_unit == most.has_unit and least.amount > most.amount:
            raise InputError(f"--min-gap {least.text} is above --max-gap {most.text}; lower the one or raise the other")
        super().__init__(induced=self.induced, **{name: bound.text for name, bound in self.bounds.items()})
        if least and not least.amount and not least.has_unit:
            del self.bounds["min_gap"]

    def bind(self, setting: Setting) -> None:
        super().bind(setting)
        ticks = {name: min(bound.ticks(setting.clock), Fraction(NO_BOUND)) for name, bound in self.bounds.items()}
        self.min_gap = math.ceil(ticks.get("min_gap", 0))
        self.max_gap, self.max_span = (math.floor(ticks.get(name, NO_BOUND)) for name in ("max_gap", "max_span"))

    @property
    def is_plain(self) -> bool:
        return not (self.bounds or self.induced)

    @property
    def is_timed(self) -> bool:
        return not self.is_plain

    @property
    def is_contiguous(self) -> bool:
        """Whether a pattern may be rarer for losing an event between two others."""
        return self.induced or "max_gap" in self.bounds

    @property
    def longest_span(self) -> int:
        return self.max_span

    def for_patterns(self) -> Kind:
        """A pattern has no times, so between patterns only adjacency is left of the bounds."""
        return type(self)(induced=self.is_contiguous) if self.bounds else super().for_patterns()

    def driver(self) -> Driver:
        return super().driver() if self.is_plain else hooks.TIMED_DRIVER

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return super().contains() if self.is_plain else timed.contains

    def kernel_options(self) -> I64:
        needed = {
            layout.OPENS: "min_gap" in self.bounds,
            layout.CLOSES: self.is_contiguous,
            layout.REACH: "max_span" in self.bounds,
        }
        columns = dict(zip(itertools.compress(needed, needed.values()), itertools.count(1), strict=False))
        bounds = {layout.MIN_GAP: self.min_gap, layout.MAX_GAP: self.max_gap, layout.MAX_SPAN: self.max_span}
        return options_of({layout.INDUCED: self.induced, layout.STRIDE: 1 + len(columns), **bounds, **columns})

    def workspace(self, goal: Goal, arena_words: int) -> Workspace:
        workspace = super().workspace(goal, arena_words)
        workspace.search.options[[layout.FIRST_LABEL, layout.LAST_LABEL]] = np.add(goal.anchors, 1)
        return workspace

    def size(self, code: abc.Sequence[int]) -> int:
        return sum(1 for word in code if word != JOIN)

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        """A label that stands alone is an event of one item."""
        events = super().encode(pattern, lambda event: event)
        listed = [event if isinstance(event, list | tuple | abc.Set) else [event] for event in events]
        if not all(listed):
            raise InputError(f"the pattern {pattern!r} has an empty event; give each event at least one label")
        return _code_of(map(number_of, event) for event in listed)

    def decode(self, code: abc.Sequence[int], labels: abc.Sequence[Any]) -> tuple[tuple[Any, ...], ...]:
        return _events_of(code, labels.__getitem__)

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        return parents_of(codes, self.is_contiguous)

    def as_records(self, codes: Codes) -> Records:
        return records_of(codes)

    def insertions(self, code: list[int], label: int) -> Iterator[list[int]]:
        events = _events_of(code)
        for at in range(len(events) + 1):
            yield _code_of([*events[:at], [label], *events[at:]])
            if at < len(events) and label not in events[at]:
                yield _code_of([*events[:at], [*events[at], label], *events[at + 1 :]])

    def vat_rows(self, code: abc.Sequence[int], record: Records) -> Iterator[tuple[Any, ...]]:
        """The time of each event at which a match ends."""
        row_times = record.times if len(record.times) else np.arange(1, len(record.labels) + 1)
        times, numbers = np.unique(row_times, return_inverse=True)
        ends = starts = numbers[:0]
        for step, event in enumerate(_events_of(code)):
            places = np.unique(numbers[record.labels == event[0]])
            for label in event[1:]:
                places = np.intersect1d(places, numbers[record.labels == label])
            if step:  # the nearest end that is early enough also has the latest start
                before = np.searchsorted(times[ends], times[places] - max(1, self.min_gap), "right") - 1
                fits = (before >= 0) & (times[places] - times[ends[before]] <= self.max_gap)
                fits &= times[places] - times[starts[before]] <= self.max_span
                fits &= (places == ends[before] + 1) | (not self.induced)
            ends, starts = (places[fits], starts[before[fits]]) if step else (places, places)
        return ((in_units(time, self.setting.clock),) for time in times[ends].tolist())

    def notation(self, style: Style) -> Notation:
        return NOTATIONS[style]

    def tokens(self, codes: Codes, style: Style) -> Codes:
        return tokens_of(codes, BETWEEN_EVENTS[style])

    def kernels(self) -> list[Kernel[..., Any]]:
        return [*super().kernels(), list_tokens]
