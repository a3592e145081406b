"""Journeys: sequences with given labels in their first or last event, and with enough events."""

from dataclasses import dataclass

import numpy as np

from vatmine.vat.jit import I32, I64
from vatmine.vat.records import DROPPED, Records
from vatmine.vat.texts import starts_of


class _Events:
    """The events of some records, numbered through all of them."""

    def __init__(self, records: Records) -> None:
        self._labels, rows = records.labels, len(records.labels)
        times = records.times if len(records.times) else np.arange(rows)
        opens = np.ones(rows + 1, bool)
        opens[1:rows] = times[1:] != times[:-1]
        opens[records.starts] = True
        before = starts_of(opens[:rows])
        self.of_row: I64 = before[1:] - 1
        self.starts: I64 = before[records.starts]  # of each record
        self.times: I64 = times[opens[:rows]]
        self.owners: I64 = np.repeat(np.arange(records.number), np.diff(self.starts))

    def holding(self, labels: I32) -> np.ndarray:
        """Whether each event has all these labels."""
        marks = np.ones(len(self.times), bool)
        for label in labels:
            marks &= np.bincount(self.of_row[self._labels == label], minlength=len(marks)) > 0
        return marks

    def near(self, labels: I32, span: int, ahead: bool) -> np.ndarray:
        """Whether each event has one with these labels in its record, at most `span` ahead of it or else behind."""
        anchors, events = np.flatnonzero(self.holding(labels)), np.arange(len(self.times))
        if not len(anchors):
            return np.zeros(len(events), bool)
        places = np.searchsorted(anchors, events) if ahead else np.searchsorted(anchors, events, "right") - 1
        nearest = anchors.take(places, mode="clip")
        early, late = (events, nearest) if ahead else (nearest, events)
        is_near: np.ndarray = self.times[late] - self.times[early] <= span
        is_near &= (early <= late) & (self.owners[nearest] == self.owners)
        return is_near


@dataclass(frozen=True)
class Journey:
    """Labels are numbers in the run's alphabet."""

    first: I32
    last: I32
    min_events: int

    def met_by(self, patterns: Records) -> np.ndarray:
        events = _Events(patterns)
        marks: np.ndarray = np.diff(events.starts) >= self.min_events
        marks &= events.holding(self.first)[events.starts[:-1]]
        marks &= events.holding(self.last)[events.starts[1:] - 1]
        return marks

    def trimmed(self, records: Records, span: int | None) -> Records:
        """The records with DROPPED for each item that is in no match of such a pattern, so that its count stays.

        `span` is the longest that a match may last. With None, a record is kept whole or not at all, which also leaves
        the counts of the pattern's super-patterns as they are.
        """
        events = _Events(records)
        useful = np.ones(len(events.times), bool)
        for labels, ahead in ((self.first, False), (self.last, True)):
            if len(labels):
                useful &= events.near(labels, np.iinfo(np.int64).max if span is None else span, ahead)
        is_long = np.bincount(events.owners[useful], minlength=records.number) >= self.min_events
        kept = is_long[events.owners] & (useful | (span is None))
        return records._replace(labels=np.where(kept[events.of_row], records.labels, np.int32(DROPPED)))
