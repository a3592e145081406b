"""For the lift of a rule under time bounds: the events at which its prefix ends and its rest continues.

Of two matches, the later event at each step is a match too, and so is the earlier. So among the events that may come
before another, the nearest has the latest start; and among those that may come after, the earliest finish.
"""

from typing import NamedTuple

from vatmine.vat.bulk.family.codes import code_at, holds
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.patterns import Codes
from vatmine.vat.records import Records
from vatmine.vat.sequence.layout import JOIN

NO_MATCH = -1
FORWARD, BACKWARD = 1, -1


class Bounds(NamedTuple):
    min_gap: int
    max_gap: int
    max_span: int
    induced: int


class Events(NamedTuple):
    """Room for one record: a word for each of its rows, and one more."""

    rows: I64  # the first of each event
    times: I64
    starts: I64  # for each event, that at which the latest match of the prefix that ends there starts
    finishes: I64  # and that at which the earliest match of the rest that starts there finishes
    spare: I64


@inline
def _list_events(records: Records, record: int, events: Events) -> int:
    number = 0
    for row in range(records.starts[record], records.starts[record + 1]):
        time = records.times[row] if len(records.times) else row
        if number == 0 or time != events.times[number - 1]:
            events.rows[number], events.times[number] = row, time
            number += 1
    events.rows[number] = records.starts[record + 1]
    return number


@kernel
def _step(bounds: Bounds, events: Events, number: int, direction: int, marks: I64) -> None:
    """Give each event the mark of the nearest marked one behind it, in this direction, that the gaps allow."""
    first = 0 if direction == FORWARD else number - 1
    nearest, candidate = NO_MATCH, first
    for i in range(number):
        event = first + i * direction
        while (events.times[event] - events.times[candidate]) * direction >= max(1, bounds.min_gap):
            if marks[candidate] != NO_MATCH:
                nearest = candidate
            candidate += direction
        events.spare[event] = NO_MATCH
        if nearest != NO_MATCH and abs(events.times[event] - events.times[nearest]) <= bounds.max_gap:
            if not bounds.induced or nearest + direction == event:
                events.spare[event] = marks[nearest]
    for event in range(number):
        marks[event] = events.spare[event]


@kernel
def _match(bounds: Bounds, labels: I32, events: Events, number: int, code: I32, direction: int, marks: I64) -> None:
    """Mark each event at which a match, read in this direction, ends, with the nearest at which one then begins."""
    for event in range(number):
        marks[event] = event
    previous = JOIN
    for i in range(len(code)):
        word = code[i if direction == FORWARD else len(code) - 1 - i]
        if word != JOIN and previous != JOIN:
            _step(bounds, events, number, direction, marks)
        for event in range(number if word != JOIN else 0):
            if marks[event] != NO_MATCH and not holds(labels[events.rows[event] : events.rows[event + 1]], word):
                marks[event] = NO_MATCH
        previous = word


@kernel
def count_continued(
    bounds: Bounds, records: Records, events: Events, prefixes: Codes, rests: Codes, rules: I64, places: I64, out: I64
) -> None:
    """Add to `out[rules[i]]` the continued events of record `places[i]`. An empty prefix matches any one event."""
    for i in range(len(rules)):
        number = _list_events(records, places[i], events)
        _match(bounds, records.labels, events, number, code_at(prefixes, rules[i]), FORWARD, events.starts)
        _match(bounds, records.labels, events, number, code_at(rests, rules[i]), BACKWARD, events.finishes)
        _step(bounds, events, number, BACKWARD, events.finishes)
        for event in range(number):
            start, finish = events.starts[event], events.finishes[event]
            if start != NO_MATCH and finish != NO_MATCH:
                out[rules[i]] += events.times[finish] - events.times[start] <= bounds.max_span
