"""What runs ask of the session that holds their records: to mine again, and to read other data."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from vatmine.errors import AlphabetError
from vatmine.family.family import Family
from vatmine.kinds import make_kind
from vatmine.kinds.base import Kind
from vatmine.options.query import Query
from vatmine.options.targets import VALUE
from vatmine.run.alphabet import Alphabet, known_label
from vatmine.run.resources import Resources
from vatmine.run.run import Run
from vatmine.run.state import Json, RunState, Stage
from vatmine.session import stages
from vatmine.session.loading import load
from vatmine.session.manifest import sweep_run
from vatmine.session.stored import StoredSession, aside_prefix
from vatmine.storage import forks
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.jit import I32

if TYPE_CHECKING:
    from vatmine.storage.label_vats import LabelVats

FEWEST_INDEXED = 4  # pages of records


class Host(StoredSession):
    def _alphabet(self, state: RunState, query: Query, among: I32 | None = None) -> Alphabet:
        data = self.data_of(state)
        return Alphabet.of(
            data,
            state.alphabet_count,
            [known_label(data, label, "--exclude") for label in query.exclude],
            most=self.resources.budget.labels,
            has_blank=bool(make_kind(state.kind, state.options).max_hops),
            first=state.alphabet_size,
            beside=[known_label(data, label, "--include") for label in query.include if state.alphabet_narrows],
            among=among,
        )

    def alphabet_among(self, state: RunState, query: Query, numbers: I32) -> Alphabet:
        """These numbers of the dictionary, which ascend, but for those that the query excludes."""
        whole = replace(state, alphabet_count=1, alphabet_size=None, alphabet_narrows=False)
        return self._alphabet(whole, query, numbers)

    def run_as_stated(self, state: RunState, query: Query) -> Run:
        if state.alphabet_labels is None:
            alphabet = self._alphabet(state, query)
        else:
            alphabet = self.alphabet_among(state, query, np.array(state.alphabet_labels, np.int32))
        return Run(self, state, query, self.data_of(state), alphabet, self.resources)

    def run_of(self, state: RunState, query: Query | None = None) -> Run:
        """A top with too many labels does with those of its present threshold, or else is searched in slices."""
        query = query or Query.from_json(state.query)
        has_begun = state.shape or state.stage != Stage.SEARCH
        if has_begun or not (state.number and query.top) or query.max_p is not None:
            return self.run_as_stated(state, query)
        with suppress(AlphabetError):
            run = self.run_as_stated(state, query)
            if state.alphabet_size or not run.alphabet.crowds(run.budget.labels):
                return run
        if state.alphabet_count < state.min_count:
            return self.run_of(replace(state, alphabet_count=state.min_count), query)
        return self.run_as_stated(state.with_only([]), query)

    def label_vats(self, data: Dataset, resources: Resources) -> "LabelVats | None":
        """Only the session's own records have them, and only if they are too many to scan in a moment."""
        if not self.on_disk or data.storage is not self.on_disk or data.facts.pages < FEWEST_INDEXED:
            return None
        from vatmine.session.indexing import label_vats

        with self._deriving.setdefault("vats/", forks.Lock()):
            edition = data.facts.edition
            if edition not in self._vats and (vats := label_vats(self, data, resources)):
                self._vats[edition] = vats
            return self._vats.get(edition)

    def mine_again(self, run: Run, query: Query) -> BlockLog:
        return stages.mine_aside(run, query, aside_prefix())

    def read_aside(self, data: Any, kind: Kind, reading: Json) -> Dataset:
        """Other data, read into scratch as the mined data was."""
        from vatmine.session.other_data import reading_like

        alike, resources = reading_like(self.input, data, reading), self.resources
        dataset, facts = load(data, alike, kind.shapes, lambda *_: kind, resources, resources.buffered, aside_prefix())
        self.other_files += facts.files_read
        return dataset

    def mine_lower(self, run: Run, min_count: int) -> Family:
        """The same run again, at a lower threshold."""
        query = replace(run.query, min_count=min_count)
        state = replace(run.state.restarted(), query=query.to_json(), min_count=min_count, alphabet_count=min_count)
        unnarrowed = state.unnarrowed and state.unnarrowed | {"min_count": min_count}
        return self._mine_in_place(replace(state, unnarrowed=unnarrowed), query)

    def mine_most_valuable(self, run: Run, top: int) -> Family:
        """The same run again, for the first itemsets by value that can be split into rules, with their ties."""
        query = replace(
            run.query, min_count=None, top=top, ties=True, sort_by=VALUE, min_size=max(2, run.query.min_size)
        )
        first = stages.first_state(run.number, run.state.prefix, run.state.kind, run.state.options, query, run.data)
        state = replace(run.state.restarted(), query=first.query, attempts=[], bar=None, unnarrowed=None)
        return self._mine_in_place(
            replace(state, min_count=first.min_count, alphabet_count=first.alphabet_count), query
        )

    def _mine_in_place(self, state: RunState, query: Query) -> Family:
        with self.writing():
            lower = self.run_of(replace(state, derived={}, measures=None, alphabet_size=None), query)
            lower.commit(lower.state)
            sweep_run(self.storage, lower.state)
            self.forget_derived(lower.state)
            return stages.complete(lower)

    def mine_beside(self, run: Run, min_count: int, max_size: int) -> Family:
        """The run's short patterns at a lower threshold, outside the session's list."""
        query = replace(run.query, min_count=min_count, max_size=max_size)
        state = stages.first_state(0, aside_prefix(), run.state.kind, run.state.options, query, run.data)
        return stages.complete(self.run_of(state, query))
