"""Search among more frequent labels than an alphabet holds, a slice of the dictionary at a time.

The commonest labels are **hubs**, and are in the alphabet of every slice. Each other frequent label is in one slice,
whose alphabet also has all that is frequent among the records of its own labels. So a pattern with one of those is
within that alphabet, and so is each frequent super-pattern. A slice counts in all the records, so its counts are true.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from vatmine.errors import AlphabetError, BudgetError
from vatmine.family.listing import Listing
from vatmine.run.alphabet import BYTES_A_LABEL, Alphabet, with_blank
from vatmine.run.run import Run
from vatmine.run.state import RunState
from vatmine.search.top_k import highest_counts
from vatmine.session.stored import aside_prefix
from vatmine.storage.parts import Parts
from vatmine.storage.session.companions import companions_of_any
from vatmine.vat.jit import I32
from vatmine.vat.records import NO_WORDS

Rows = TypeVar("Rows", bound=Listing[Any])
PHASE = "mining slices of"
MOST_LABELS = 1 << 20  # in an alphabet, whatever the budget
HUBS, OWN, WINNERS = 1 / 8, 3 / 8, 1 / 2  # the shares of an alphabet: OWN is for a slice's labels and their companions
COUNTED = 4  # times its share, in labels that are counted to find a slice's companions
SEARCHED_BYTES = 400  # of a thread's memory for each label, so that their class fits its arena
FILL = 0.8  # of its share, that the next slice aims at
GROWTH = 4  # the most that a slice is wider than the last


class Slice(Run):
    """A run outside the session's list, whose alphabet is given."""

    is_slice = True

    def next_attempt(self) -> Run:
        return Slice(self.session, self.state, self.query, self.data, self.alphabet, self.resources)


def labels_of(rows: Listing[Any]) -> I32:
    """Their numbers in the dictionary, ascending."""
    is_used = np.zeros(len(rows.run.alphabet), bool)
    for batch in rows.view.scan(rows.log):
        is_used[batch.codes.words[batch.codes.words >= 0]] = True
    return np.sort(rows.run.alphabet.dictionary_numbers[is_used])


def first_of(holding: Callable[[int, float | None], Rows], k: int, ties: bool, by: str) -> Rows:
    """`holding(k, None)` has the first k rows, and `holding(k, score)` all that reach the score of the k-th.

    Ties are gathered only once that score is known, as the slices before may have many at a lower one.
    """
    first = holding(k + 1, None).top(k, by=by)
    if not (ties and first.cut_tie):
        return first
    return holding(k, first.last_score(by)).top(k, ties=True, by=by)


def room_of(run: Run) -> int:
    """The labels of average length that an alphabet can hold."""
    text = sum(len(texts.data) for _, texts, _ in run.data.labels())
    return min(run.budget.labels // (BYTES_A_LABEL + text // max(1, run.data.facts.labels) + 1), MOST_LABELS)


class Slices:
    """One pass over the dictionary, which `parts` keeps between slices."""

    def __init__(self, run: Run, parts: Parts, name: str, min_count: int) -> None:
        self._run, self._parts, self._room = run, parts, room_of(run)
        self.min_count = min_count  # it may be raised between slices
        self.own = range(0)  # the numbers of the present slice
        self._done, self._width = 0, self._share(OWN) // 2  # in labels of the dictionary, and in records that hold them
        commonest = highest_counts(run.data, self._share(HUBS) + 1)
        self._most_count = max(int(commonest[0]), self._share(OWN) // run.data.facts.longest)  # of any but a hub
        parts.attributes(name, self, "min_count", "_done", "_width", "_most_count")
        kept = parts.resumed(f"{name} winners", lambda: self._winners.tolist())
        self._winners: I32 = np.array(kept or [], np.int32)
        self.hubs = self._find_hubs()

    def _share(self, share: float) -> int:
        return max(1, int(self._room * share))

    def _find_hubs(self) -> I32:
        """A kind with hops has the empty label in every record."""
        data, has_blank, found = self._run.data, bool(self._run.kind.max_hops), []
        for first, texts, counts in with_blank(data) if has_blank else data.labels():
            is_hub = (counts > self._most_count) | (has_blank & (np.diff(texts.starts) == 0))
            found.append(first + np.flatnonzero(is_hub))
        return np.concatenate(found).astype(np.int32)

    def carry(self, rows: Listing[Any], are_tied: bool) -> None:
        """Have the labels of these rows in the alphabets of the slices that follow."""
        self._winners = np.setdiff1d(labels_of(rows), self.hubs)
        if len(self._winners) > self._share(WINNERS):
            which, remedy = ("that tie", "leave out --ties") if are_tied else ("that rank first", "lower --top")
            most = f"over {self._share(WINNERS):,} labels, more than fit in memory"
            raise BudgetError(f"the {rows.columns.noun} {which} hold {most}; {remedy}, or raise --memory")

    def _poll(self) -> None:
        self._run.resources.pace(PHASE, self._done, "labels", self._done / self._run.data.facts.labels)

    def _next_labels(self) -> tuple[I32, int]:
        """The frequent labels, hubs apart, that come next and fill the width; and the number after their slice."""
        data, found, left = self._run.data, [NO_WORDS], self._width
        page = next(page for page, numbers in enumerate(data.facts.label_pages) if self._done in numbers)
        for first, _, counts in data.labels(page):
            places = np.flatnonzero((counts >= self.min_count) & (counts <= self._most_count))
            places = places[first + places >= self._done]
            totals = np.cumsum(counts[places])
            taken = places[: np.searchsorted(totals, left) + 1]
            found.append((first + taken).astype(np.int32))
            left -= int(counts[taken].sum())
            if left <= 0:
                return np.concatenate(found), first + int(taken[-1]) + 1
        return np.concatenate(found), data.facts.labels

    def _alphabet(self, more: I32) -> Alphabet:
        run, numbers = self._run, np.unique(np.concatenate([self.hubs, self._winners, more]))
        return run.session.alphabet_among(run.state, run.query, numbers)

    def _alphabet_for(self, labels: I32) -> Alphabet | None:
        """None if it does not fit. A single label may take any room that there is."""
        share = self._share(OWN if len(labels) > 1 else 1)
        counted = companions_of_any(self._run.data, labels, self._poll, COUNTED * share)
        if counted is None:
            return None
        companions = np.setdiff1d(counted[0][counted[1] >= self.min_count], self.hubs)
        if len(companions) > share:
            return None
        try:
            alphabet = self._alphabet(companions)
        except AlphabetError:
            return None
        used = max(1, len(companions), len(counted[0]) // COUNTED)
        self._width = max(1, min(int(self._width * min(GROWTH, FILL * share / used)), self._run.data.facts.rows))
        return alphabet

    def _next_alphabet(self) -> Alphabet:
        while True:
            labels, stop = self._next_labels()
            if (alphabet := self._alphabet_for(labels)) is not None:
                self.own = range(self._done, stop)
                return alphabet
            if len(labels) <= 1:
                raise BudgetError(
                    f"the labels that share records with one of count {self.min_count:,} or more do not fit in memory;"
                    " raise --memory, or give a higher --min-count"
                )
            self._width = max(1, self._width // 2)

    def search(self, step: Callable[[Alphabet], None]) -> None:
        """Take a step for each slice that is left."""
        try:
            while self._done < self._run.data.facts.labels:
                step(self._next_alphabet())
                self._done = self.own.stop
                self._parts.pause()
        finally:
            self._run.resources.progress.clear()

    def last_alphabet(self) -> Alphabet:
        """The hubs, and the labels that were carried."""
        return self._alphabet(NO_WORDS)

    def run_of(self, alphabet: Alphabet, bar: float | None = None, **changes: Any) -> Slice:
        """For the run's query at the present threshold, but for the `Query` fields given."""
        run, least = self._run, self.min_count
        query = replace(run.query, min_support=None, min_count=least, max_overlap=None, **changes)
        state = RunState(0, aside_prefix(), run.state.kind, run.state.options, query.to_json(), least, least)
        state = replace(state, edition=run.state.edition, bar=bar)
        resources = run.resources.for_part(is_light=False)
        roomy_threads = run.budget.work // (SEARCHED_BYTES * max(1, len(alphabet)))
        resources.budget = replace(run.budget, threads=max(1, min(run.budget.threads, roomy_threads)))
        return Slice(run.session, state, query, run.data, alphabet, resources)


@contextmanager
def passing(run: Slice) -> Iterator[Slice]:
    """Its pages are deleted afterwards."""
    try:
        yield run
    finally:
        run.storage.delete(list(run.storage.keys(run.state.prefix)))
