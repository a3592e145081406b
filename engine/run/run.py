"""One run: a kind and a query over stored records, with the state that it has reached."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from vatmine.buffer.budget import Budget
from vatmine.errors import InputError, remark
from vatmine.kinds import make_kind
from vatmine.kinds.base import Kind, Setting
from vatmine.options.labels import value_of
from vatmine.options.query import Query
from vatmine.run.alphabet import Alphabet, known_label, spellings
from vatmine.run.resources import Resources
from vatmine.run.state import InputFacts, Json, RunState, Stage
from vatmine.storage.base import Storage
from vatmine.storage.db import DB, FindVats
from vatmine.storage.family.log import BlockLog
from vatmine.storage.forks import cached_property
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.jit import I32
from vatmine.vat.records import DROPPED
from vatmine.vat.search.workspace import UNBOUNDED

if TYPE_CHECKING:
    from vatmine.storage.label_vats import LabelVats
    from vatmine.storage.session.part_store import PartStore

Build = Callable[[Storage, str], Json]


class Derived(NamedTuple):
    """Pages that follow from a family, such as its index."""

    storage: Storage
    prefix: str
    state: Json


class RunHost(Protocol):
    """What a run asks of its session."""

    folder: Path | None
    segment: Any  # the value of the one segment whose records it has; None if it has all
    storage: Storage
    resources: Resources

    @property
    def data(self) -> Dataset: ...

    @property
    def input(self) -> InputFacts: ...

    def data_of(self, state: RunState) -> Dataset: ...

    def close(self) -> None: ...

    def check_output(self, path: str | PathLike[str]) -> None: ...

    def commit(self, state: RunState) -> None: ...

    def derive(self, run: "Run", name: str, build: Build) -> Derived: ...

    def label_vats(self, data: Dataset, resources: Resources) -> "LabelVats | None": ...

    def keep_derived(self, run: "Run", name: str, entry: Json | None) -> None: ...

    def keeps_parts(self, run: "Run") -> bool: ...

    def has_part_store(self, token: int) -> bool: ...

    def open_part_store(self, token: int) -> "PartStore": ...

    def close_part_store(self, token: int) -> None: ...

    def alphabet_among(self, state: RunState, query: Query, numbers: I32) -> Alphabet: ...

    def run_as_stated(self, state: RunState, query: Query) -> "Run": ...

    def run_of(self, state: RunState, query: Query | None = None) -> "Run": ...

    def mine_again(self, run: "Run", query: Query) -> BlockLog: ...

    def read_aside(self, data: Any, kind: Kind, reading: Json) -> Dataset: ...


class Run:
    is_slice = False  # it is one part of another run's search

    def __init__(
        self, session: RunHost, state: RunState, query: Query, data: Dataset, alphabet: Alphabet, resources: Resources
    ) -> None:
        self.session, self.state, self.query, self.data, self.alphabet = session, state, query, data, alphabet
        self.number = state.number
        self.records = data.facts.records
        self.taxonomy = session.input.taxonomy
        self.resources = resources
        self.storage: Storage = session.storage if self.number else self.resources.buffered
        self.durable = bool(self.number and session.folder)
        self.scratch: Callable[[], Storage] = self.resources.scratch  # the same store at each call
        self.kind = make_kind(state.kind, state.options)
        facts = data.facts
        if facts.has_label_sets and not self.kind.has_label_sets:
            raise InputError("some nodes here hold several labels, but none that was mined did; mine with --label-sets")
        if self.kind.is_level_wise:
            self.query = replace(query, algorithm="apriori")
        self.kind.bind(
            Setting(data.shape, data.clock, alphabet.counts, facts.longest, query.algorithm, facts.has_values)
        )

    @property
    def budget(self) -> Budget:
        return self.resources.budget

    @property
    def deadline(self) -> float:
        """When its search is to stop. One outside the session's list keeps nothing."""
        return self.resources.deadline if self.number else self.resources.limit.unkept_deadline

    @property
    def store_folder(self) -> Path:
        """Where its patterns go once they outgrow memory."""
        return self.session.folder if self.durable and self.session.folder else self.resources.temp_parent()

    @property
    def makes_attempts(self) -> bool:
        """Whether a search for the top that falls short is followed by another."""
        return bool(self.number) or self.is_slice

    @property
    def min_count(self) -> int:
        return self.state.min_count

    @property
    def max_size(self) -> int:
        return min(self.query.max_size or UNBOUNDED, UNBOUNDED)

    @property
    def complete(self) -> bool:
        return self.state.stage == Stage.DONE

    @property
    def is_handpicked(self) -> bool:
        """Whether the family was chosen by something that no limit on counts, sizes or labels can say."""
        query = self.query
        is_sifted = self.state.query["predicate"] or query.min_value is not None or query.tests_rows
        return bool(query.top or query.colossal or is_sifted)

    def is_all_of(self, only: str | None) -> bool:
        """Whether the run's family is every closed, maximal or generator pattern or, for None, every frequent one."""
        query = self.query
        is_narrowed = query.include or query.include_any or query.max_size or query.min_size > 1 or self.is_handpicked
        return self.complete and query.only == only and not (is_narrowed or query.journey)

    @property
    def holds_all(self) -> bool:
        """Whether the family has every sub-pattern of each frequent pattern, as it stands in the records."""
        return self.is_all_of(None) and not self.taxonomy

    def measures(self) -> Json:
        """The `seconds`, `peak_memory`, `spilled_bytes` and `buffer` of the summary."""
        return dict(self.state.measures or self.resources.measures())

    def log(self) -> BlockLog:
        """The run's patterns as committed: all of them if it is done, else what the search has found so far."""
        state = self.state
        if not state.shape:
            return BlockLog(self.storage, f"{state.prefix}search/", self.kind.is_set)
        return BlockLog(self.storage, is_set=self.kind.is_set, state=state.log, **state.shape)

    @cached_property
    def db(self) -> DB:
        """The door to the run's records."""
        return DB(self.matched_data(), self.kind, self.alphabet, self.budget, self.label_vats)

    @cached_property
    def label_vats(self) -> FindVats:
        """A kind that sees paths as edges has labels that the stored records lack."""
        return (lambda: None) if self.kind.max_hops else partial(self.session.label_vats, self.data, self.resources)

    def matched_data(self) -> Dataset:
        """The records as the kind matches them."""
        if not self.kind.max_hops:
            return self.data
        from vatmine.run.reach import ReachData

        return ReachData(self.data, self.kind, self.alphabet.find("", DROPPED), self.resources)

    @cached_property
    def required(self) -> I32:
        """The numbers of the labels to include; DROPPED for one that is not frequent."""
        spelled = [known_label(self.data, label, option) for option, label in self.query.needed_labels]
        return np.array(sorted({self.alphabet.find(value_of(label), DROPPED) for label in spelled}), np.int32)

    def numbers_of(self, labels: Iterable[Hashable]) -> I32:
        """DROPPED for one that is not frequent."""
        return np.array([self.alphabet.find(label, DROPPED) for label in labels], np.int32)

    @cached_property
    def wanted(self) -> I32:
        """The numbers of the frequent labels of which a pattern must hold one, if it must."""
        spelled = [known_label(self.data, label, "--consequent-in") for label in self.query.include_any]
        numbers = {self.alphabet.find(value_of(label)) for label in spelled}
        return np.array(sorted(numbers - {None}), np.int32)

    def commit(self, state: RunState) -> None:
        """Take a new state, durably if the run belongs to a session on disk."""
        self.state = state
        if self.number:
            self.session.commit(state)

    def derive(self, name: str, build: Build) -> Derived:
        """On first use, `build(storage, prefix)` writes the pages and returns their state as plain JSON.

        They are kept in the session if it can be written and the run is complete, and in scratch otherwise.
        """
        return self.session.derive(self, name, build)

    def next_attempt(self) -> "Run":
        """The run, with the alphabet that its state now asks for."""
        del self.alphabet  # two may not fit, and callers may still hold this run
        vars(self).pop("db", None)
        return self.session.run_of(self.state, self.query)

    def remine(self, **changes: Any) -> BlockLog:
        """Mine the same data and kind, with the same alphabet and threshold, outside the session's list of runs.

        It is for all frequent patterns, but for the `Query` fields given.
        """
        plain = Query(min_count=self.min_count, exclude=self.query.exclude, min_value=self.query.min_value)
        return self.session.mine_again(self, replace(plain, **changes))

    def with_labels(self, labels: Iterable[Hashable]) -> "Run":
        """The same data under an alphabet of just these labels, however rare; one that the data lacks is left out."""
        wanted = {form for label in labels for form in spellings(label)}
        alphabet = Alphabet.of(self.data, 1, only=wanted, has_blank=bool(self.kind.max_hops))
        return Run(self.session, self.state, self.query, self.data, alphabet, self.resources)

    def on(self, data: Any, **reading: Any) -> "Run":
        """The same kind and alphabet over other data, which is read into scratch."""
        from vatmine.run.unknown_labels import unknown_labels

        other = self.session.read_aside(data, self.kind, reading)
        if unknown := unknown_labels(other, self.data, self.resources):
            remark(unknown)
        return self.over(other)

    def over(self, other: Dataset) -> "Run":
        """The same kind and alphabet over other stored records."""
        return Run(self.session, self.state, self.query, other, self.alphabet.over(other), self.session.resources)
