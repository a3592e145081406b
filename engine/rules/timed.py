"""The lift of sequence rules under time bounds, which compares events and not records (docs/rules.md)."""

import threading

import numpy as np
from cachetools import LRUCache

from vatmine.kinds.sequence import Sequence
from vatmine.rules.measures import RuleColumns
from vatmine.vat.bulk.family import match
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import sides
from vatmine.vat.jit import I64, prepare
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import Records
from vatmine.vat.sequence.continuations import Bounds, Events, count_continued

REMEMBERED = 1 << 15  # rests; many rules share each


def _events_in(records: Records) -> int:
    if not len(records.times):
        return len(records.labels)
    opens = np.r_[True, np.diff(records.times) != 0]
    opens[records.starts[:-1][np.diff(records.starts) > 0]] = True
    return int(opens.sum())


def _distinct(codes: Codes) -> tuple[list[tuple[int, ...]], list[int]]:
    """The codes once each, and the place of each among those."""
    numbers: dict[tuple[int, ...], int] = {}
    places = [numbers.setdefault(tuple(code), len(numbers)) for code in codes.tolist()]
    return list(numbers), places


class EventLift:
    """Safe on threads."""

    def __init__(self, columns: RuleColumns) -> None:
        self._columns, run = columns, columns.run
        assert isinstance(run.kind, Sequence)
        prepare([count_continued])
        self._db, self._longest = run.db, run.data.facts.longest
        self._bounds = Bounds(run.kind.min_gap, run.kind.max_gap, run.kind.max_span, run.kind.induced)
        self._events = run.db.total(_events_in)
        self._after_any: LRUCache[tuple[int, ...], int] = LRUCache(REMEMBERED)
        self._lock = threading.Lock()

    def _continued(self, prefixes: Codes, rests: Codes, wholes: Codes) -> I64:
        """Only a record that holds the whole has an event that is continued."""
        events = Events(*np.empty((len(Events._fields), self._longest + 1), np.int64))

        def count(records: Records) -> I64:
            counts = np.zeros(rests.number, np.int64)
            for hits in self._db.matcher.hits(wholes, records):
                count_continued(self._bounds, records, events, prefixes, rests, *hits, counts)
            return counts

        return self._db.total(count)

    def _continuing_any(self, rests: Codes) -> I64:
        distinct, places = _distinct(rests)
        with self._lock:
            known = {rest: self._after_any[rest] for rest in distinct if rest in self._after_any}
        if fresh := [rest for rest in distinct if rest not in known]:
            codes = codes_of(fresh)
            known |= zip(fresh, self._continued(codes_of([()] * len(fresh)), codes, codes).tolist(), strict=True)
            with self._lock:
                self._after_any.update(known)
        return np.array([known[rest] for rest in distinct], np.int64)[places]

    def added_to(self, rules: Patterns) -> Patterns:
        """With two more columns, whose ratio is the lift."""
        prefixes, rests = sides(rules.codes)
        wholes = self._columns.wholes(rules)
        distinct, places = _distinct(prefixes)
        ends = self._db.figures(codes_of(distinct), threads=1)[places, match.OCCURRENCES]
        seen = self._continued(prefixes, rests, wholes) * self._events
        return rules._replace(extra=np.column_stack([rules.table, seen, ends * self._continuing_any(rests)]).ravel())
