"""The patterns of a run as a listing: look-ups, sub- and super-patterns, and the selections."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Self

import numpy as np

from vatmine.errors import InputError
from vatmine.family.advice import threshold_advice
from vatmine.family.columns import Columns, Found
from vatmine.family.figures import count_into
from vatmine.family.listing import Listing, label_numbers
from vatmine.family.lookup import CountLookup, Encoded
from vatmine.family.readable import temporary_log
from vatmine.family.selection import intersect, selected_into
from vatmine.family.view import View
from vatmine.options.checks import flag
from vatmine.options.labels import value_of
from vatmine.options.query import LIMITS, Selection
from vatmine.options.targets import VALUE
from vatmine.run.run import Run
from vatmine.run.sums import prunes_by_value
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.search.summing import ANY_VALUE

JOINED_UP_TO = 250_000  # patterns, at the least
ROWS_A_PATTERN = 10  # to search that many again costs about as much as to join one


class PatternListing(Listing[Found]):
    """All of a `Family` that rules are made from."""

    tests: int | None = None

    def __init__(self, run: Run, log: BlockLog) -> None:
        super().__init__(Columns(run, log.columns), log)
        self.cut_tie, self.tests = run.state.cut_tie, run.state.tests
        self.counter = CountLookup(run, log)
        self.selected = frozenset([run.query.only] if run.query.only else [])  # what every pattern is known to be
        self._is_picked = False
        self._remined: dict[Any, BlockLog] = {}

    def _over(self, log: BlockLog) -> Self:
        """The same view of another log of this run."""
        other = self._with(self.view.sizes(log.window.min_size, log.window.max_size))
        other._log, other.columns = log, Columns(self.run, log.columns)
        return other

    def showing(self, log: BlockLog) -> Self:
        """Other patterns of this run, unfiltered. Counts are still looked up in the run's own family."""
        other = self._over(log)
        other.view = View(log.window)
        return other

    def only_of(self, log: BlockLog) -> Self:
        other = super().only_of(log)
        other._is_picked = True
        return other

    @property
    def is_handpicked(self) -> bool:
        """Whether more than limits on counts, sizes and labels, and a selection, chose its patterns."""
        is_recounted = self.counter.log is None
        return self.run.is_handpicked or self._is_picked or is_recounted or not (self.run.complete and self.view.folds)

    @property
    def is_whole_run(self) -> bool:
        return self.log is self.counter.log and self.view.window is self.log.window and not self.view.tests

    def of_all(self, only: str) -> Self:
        """The closed, maximal or generator patterns at the run's threshold, whatever else the run was asked for."""
        return self.showing(self._selection(only))

    def allowed(self) -> Self:
        """All the patterns that the threshold and the limits on counts, sizes and labels allow."""
        run, query, own = self.run, self.run.query, self.counter.log
        if own is None:
            return self
        if query.only or run.is_handpicked or not run.complete:
            own = run.remine(**{name: getattr(query, name) for name in LIMITS})
        other = self._with(View(self.view.window._replace(last_size=UNBOUNDED), self.view.limits))._over(own)
        other.selected = frozenset()
        return other

    def advice(self) -> str:
        if not self.run.complete:
            return "none has been found yet"
        if self.counter.log and (stored := self.counter.log.totals.patterns):
            return f"none of the run's {stored:,} patterns passes; loosen the query"
        return threshold_advice(self.run)

    def journeys(self, *, starts_with: Any = None, ends_with: Any = None, min_events: int | None = None) -> Self:
        """The sequences with these labels in their first event and in their last, and with so many events or more."""
        from vatmine.kinds.journeys import Journey

        asked, kind = Selection(starts_with=starts_with, ends_with=ends_with, min_events=min_events), self.run.kind
        if not asked.journey:
            return self
        if not kind.has_events:
            raise InputError(f"{flag(min(asked.journey))} does not belong to the kind {kind.name}; leave it out")
        first = label_numbers(self.run, asked.starts_with, "--starts-with")
        last = label_numbers(self.run, asked.ends_with, "--ends-with")
        if first is None or last is None:
            return self._with(self.view.nothing())
        journey = Journey(first, last, asked.min_events)
        view = self.view.requiring(np.union1d(first, last)).sizes(min(asked.min_events, UNBOUNDED))
        return self._with(view.limiting(lambda batch: journey.met_by(kind.as_records(batch.codes))))

    # One pattern.

    def count(self, pattern: Any) -> int:
        """The records that contain a pattern, whether or not it is in the family. The first call builds the index."""
        return self.counter.count(pattern)

    def __contains__(self, pattern: Any) -> bool:
        encoded = Encoded(self.run, pattern.pattern if isinstance(pattern, Found) else pattern)
        return bool(self._above(encoded).where(size=encoded.size))

    def records(self, pattern: Any) -> list[Any]:
        """The ids of the records that contain a pattern, as they were given; positions from 0 if none were."""
        return list(self.iter_records(pattern))

    def iter_records(self, pattern: Any) -> Iterator[Any]:
        """As `records`, without holding them all."""
        if (located := self.counter.located(pattern)) is None:
            return
        counter, codes = located
        for holders in counter.run.db.holders(codes):
            yield from holders.ids(value_of)

    def subpatterns(self, pattern: Any) -> Self:
        """The patterns that this one contains, itself included."""
        encoded, allowed = Encoded(self.run, pattern), np.zeros(len(self.run.alphabet), np.uint8)
        allowed[encoded.known_labels] = 1
        view = self.view.allowing(allowed).sizes(1, encoded.size)
        if self.run.kind.is_set or not allowed.any():
            return self._with(view)
        matcher, record = encoded.matcher(), encoded.as_record()
        return self._with(view.testing(lambda batch: matcher.found_in(batch.codes, record)))

    def superpatterns(self, pattern: Any) -> Self:
        """The patterns that contain this one, itself included."""
        return self._above(Encoded(self.run, pattern))

    def _above(self, encoded: Encoded) -> Self:
        if encoded.strangers:
            return self._with(self.view.nothing())
        kind, view = self.run.kind, self.view.requiring(encoded.known_labels).sizes(encoded.size)
        if kind.is_set or not encoded.size:
            return self._with(view)
        matcher = encoded.matcher()

        def test(batch: Patterns) -> np.ndarray:
            marks = np.zeros(batch.number, bool)
            for hits in matcher.hits(encoded.codes, kind.as_records(batch.codes)):
                marks[hits.records] = True
            return marks

        return self._with(view.testing(test))

    # Selections, judged among all frequent patterns.

    def closed(self) -> Self:
        """The patterns with no super-pattern of the same count."""
        return self if "maximal" in self.selected else self._only("closed")

    def maximal(self) -> Self:
        """The patterns with no frequent super-pattern."""
        if not self.run.query.has_threshold:
            raise InputError("maximal patterns need a threshold; mine with --min-support or --min-count")
        return self._only("maximal")

    def generators(self) -> Self:
        """The patterns with no sub-pattern of the same count."""
        return self._only("generators")

    def _only(self, only: str) -> Self:
        if only in self.selected:
            return self
        run, query = self.run, self.run.query
        limits = {name: getattr(query, name) for name in LIMITS}
        if prunes_by_value(run) and VALUE in self.log.columns:  # at its least count, all the patterns may be too many
            lowest = min(
                (int(self.columns.value_units(batch).min()) for batch in self.log.batches()), default=-ANY_VALUE
            )
            limits["min_value"] = Fraction(lowest, 10**self.columns.value_places)
        chosen = self._selection(only, **limits)
        implied = self.selected <= ({"closed"} if only == "maximal" else set())
        if not (implied and run.complete) or run.is_handpicked or self._is_picked:
            log = temporary_log(run, run.kind.is_set, self.log.columns)
            intersect(run, self.view.scan(self.log), View(self.view.window).scan(chosen), log)
        elif chosen.columns != self.log.columns:
            log = temporary_log(run, run.kind.is_set, self.log.columns)
            count_into(run, chosen.batches(), log)
        else:
            log = chosen
        other = self._over(log)
        other.selected |= {only}
        return other

    def _selection(self, only: str, **limits: Any) -> BlockLog:
        """All the run's closed, maximal or generator patterns, or at least those within the limits of a query."""
        run, own = self.run, self.counter.log
        if own is None:
            raise InputError(f"a recounted family has no threshold to judge by; call {only}() before recount()")
        if run.is_all_of(only):
            return own
        prepare_reading()
        most = max(JOINED_UP_TO, run.data.facts.rows // ROWS_A_PATTERN)
        if run.holds_all and (own.totals.patterns <= most or not run.kind.selects(only)):

            def build(storage: Storage, prefix: str) -> dict[str, Any]:
                return selected_into(PatternListing(run, own), only, storage, prefix).state()

            storage, prefix, state = run.derive(only, build)
            return BlockLog(storage, prefix, run.kind.is_set, columns=own.columns, state=state)
        if only == "maximal":  # a top-k run has raised its own threshold
            limits["min_count"] = run.query.least_count(run.records)
        key = only, *limits.items()
        if key not in self._remined:
            self._remined[key] = run.remine(only=only, **limits)
        return self._remined[key]
