"""One attempt at the top K patterns, in slices (`vatmine.session.slices`).

A pattern that is not all hubs is **settled** by the slice of the first of its other labels, which sees all that could
rule it out. A pattern of hubs is in every alphabet, and a super-pattern in any may rule it out, so it **stands** only
while each slice reports it. Between slices both are held in the dictionary's numbers.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from vatmine.errors import BudgetError
from vatmine.family.columns import Columns, stored_columns
from vatmine.family.family import Family
from vatmine.family.overlap import first_apart
from vatmine.family.readable import temporary_log
from vatmine.family.renumbering import renumbered
from vatmine.family.selection import intersect
from vatmine.options.query import BY_COUNT
from vatmine.run.alphabet import Alphabet
from vatmine.run.parts import parts_of
from vatmine.run.run import Run
from vatmine.search.plan import Plan
from vatmine.search.top_k import BY_LARGER
from vatmine.session.slices import PHASE, Slice, Slices, first_of, labels_of, passing
from vatmine.storage.family.log import BlockLog, Patterns
from vatmine.storage.parts import Parts
from vatmine.vat.jit import I64

Mine = Callable[[Run], Family]
ALL_HUBS = 1 << 32  # beyond any number in a dictionary
MOST_TIED = 1 << 27  # patterns in one slice; they are carried unfolded


def _family_of(run: Run, batches: Iterator[Patterns]) -> Family:
    log = temporary_log(run, run.kind.is_set, stored_columns(run))
    for batch in batches:
        log.add(batch)
    return Family(run, log)


class _Carried:
    """Patterns that outlast their slice. Each version has pages of its own, as a checkpoint may need the last."""

    def __init__(self, run: Run, parts: Parts, name: str) -> None:
        self._storage, self._columns = parts.scratch(lambda: run.resources.buffered)(), stored_columns(run)
        self._prefix = f"{run.state.prefix}{name}/"
        self.version: int
        self.version, state = parts.resumed(name, lambda: [self.version, self._log.state()]) or [0, None]
        self._log: BlockLog = self._open(state)

    def _open(self, state: dict[str, object] | None) -> BlockLog:
        log = BlockLog(self._storage, f"{self._prefix}{self.version}/", False, columns=self._columns, state=state)
        log.discard_uncommitted()
        return log

    def read(self, alphabet: Alphabet) -> Iterator[Patterns]:
        return (renumbered(batch, alphabet.recode) for batch in self._log.batches())

    def replace(self, patterns: Family) -> None:
        self._log.delete()
        self.version += 1
        self._log = self._open(None)
        for batch in patterns.view.scan(patterns.log):
            self._log.add(renumbered(batch, patterns.run.alphabet.dictionary_numbers))


class _Pass:
    """It finds the first k patterns or, given the score of the k-th, all that reach that."""

    def __init__(self, run: Run, mine: Mine, parts: Parts, by: str, k: int, tied_at: float | None) -> None:
        self._run, self._mine, self._by, self._k = run, mine, by, k
        self._plan, self._are_tied = Plan(run), tied_at is not None
        self._bar = run.state.bar  # no pattern with a lower score is wanted
        name = f"{'tied' if self._are_tied else 'first'}{k}"
        self._slices = Slices(run, parts, name, run.min_count)
        self._settled = _Carried(run, parts, f"{name}/settled")
        self._standing = _Carried(run, parts, f"{name}/standing")
        parts.attributes(f"{name}/bar", self, "_bar")
        if tied_at is not None:
            self._raise_to(tied_at)

    def _raise_to(self, score: float) -> None:
        slices, self._bar = self._slices, score
        if self._plan.ranked:
            slices.min_count = max(slices.min_count, self._plan.reach.least_count(score))
        elif self._by == BY_COUNT and self._run.query.only != "maximal":
            slices.min_count = max(slices.min_count, int(score))

    def _slice(self, alphabet: Alphabet) -> Slice:
        """Any of its closed or maximal patterns may prove not to be so, and then its first k would be too few."""
        if self._run.query.only in BY_LARGER:
            return self._slices.run_of(alphabet, top=None, ties=False, sort=False, sort_by=None)
        bar = float(self._bar) if self._bar is not None and self._plan.ranked and self._plan.sums else None
        return self._slices.run_of(alphabet, bar, top=self._k, ties=self._are_tied)

    def _found(self, run: Run) -> Family:
        found = self._mine(run)
        if self._are_tied and found.log.totals.patterns > MOST_TIED:
            raise BudgetError(f"over {MOST_TIED:,} patterns tie, among more labels than fit; leave out --ties")
        return found if self._bar is None else found.reaching(self._by, self._bar)

    def _settle(self, found: Family, owners: Callable[[Patterns], I64]) -> None:
        run, own = found.run, self._slices.own
        settled = _family_of(run, self._settled.read(run.alphabet))
        for batch in run.resources.paced(found.view.scan(found.log), "selecting", "patterns"):
            first = owners(batch)
            settled.log.add(batch.take((first >= own.start) & (first < own.stop)))
        best = settled if self._are_tied else settled.top(self._k, by=self._by)
        if not self._are_tied and best.total == self._k:
            self._raise_to(best.last_score(self._by))
        self._slices.carry(best, self._are_tied)
        self._settled.replace(best)
        settled.log.delete()

    def _confirm(self, found: Family, owners: Callable[[Patterns], I64]) -> None:
        run, of_hubs = found.run, found.passing(lambda batch: owners(batch) == ALL_HUBS)
        if not self._standing.version:
            self._standing.replace(of_hubs)
            return
        confirmed = _family_of(run, iter(()))
        intersect(run, self._standing.read(run.alphabet), of_hubs.view.scan(of_hubs.log), confirmed.log)
        self._standing.replace(confirmed)
        confirmed.log.delete()

    def _step(self, alphabet: Alphabet) -> None:
        numbers = alphabet.dictionary_numbers.astype(np.int64)
        numbers[np.isin(numbers, self._slices.hubs)] = ALL_HUBS

        def owners(batch: Patterns) -> I64:
            """For each pattern, the first of its labels in the dictionary that is no hub."""
            starts, words = batch.codes
            return np.minimum.reduceat(np.where(words >= 0, numbers[words.clip(0)], ALL_HUBS), starts[:-1])

        with passing(self._slice(alphabet)) as run:
            found = self._found(run)
            self._settle(found, owners)
            self._confirm(found, owners)

    def patterns(self) -> Family:
        self._slices.search(self._step)
        alphabet = self._slices.last_alphabet()
        batches = (batch for carried in (self._settled, self._standing) for batch in carried.read(alphabet))
        return _family_of(self._slices.run_of(alphabet), batches)


def _narrowed(run: Run, chosen: Family) -> Family:
    """The same patterns as a family of the run, whose alphabet is now just their labels."""
    narrow = run.session.run_as_stated(run.state.with_only(labels_of(chosen).tolist() or None), run.query)
    numbers = narrow.alphabet.recode[chosen.run.alphabet.dictionary_numbers]
    family = _family_of(narrow, (renumbered(batch, numbers) for batch in chosen.view.scan(chosen.log)))
    family.cut_tie = chosen.cut_tie
    return family


def top_in_slices(run: Run, mine: Mine) -> Family:
    """The first K of the patterns that reach the run's threshold and bar. `mine` completes a slice's run."""
    query, by = run.query, Columns(run, stored_columns(run)).named(str(run.query.column))
    assert query.top
    with parts_of(run, f"{PHASE} the labels", f"{run.state.prefix}slices/") as parts:

        def holding(k: int, tied_at: float | None) -> Family:
            return _Pass(run, mine, parts, by, k, tied_at).patterns()

        if query.max_overlap is None:
            chosen = first_of(holding, query.top, query.ties, by)
        else:
            first = partial(first_of, holding, ties=False, by=by)
            chosen = first_apart(first, query.top, query.ties, query.max_overlap)
    return _narrowed(run, chosen)
