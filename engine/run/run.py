"""One run of a session, as the code that reads its family sees it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from vatmine.errors import InputError
from vatmine.kinds import make_kind
from vatmine.kinds.base import Setting
from vatmine.options.labels import value_of
from vatmine.options.query import Query
from vatmine.readers import Reading
from vatmine.run.alphabet import Alphabet, known_label, spellings
from vatmine.session.manifest import sweep_run
from vatmine.storage.base import Storage
from vatmine.storage.db import DB
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.jit import I32
from vatmine.vat.records import DROPPED
from vatmine.vat.search.workspace import UNBOUNDED

if TYPE_CHECKING:
    from vatmine.family import Family
    from vatmine.session.session import Session

State = dict[str, Any]


class Run:
    """`state` is the run's entry in the manifest. `min_count` is the threshold that the family is complete down to."""

    def __init__(self, session: "Session", state: State, query: Query, data: Dataset, alphabet: Alphabet) -> None:
        self.session, self.state, self.query, self.data, self.alphabet = session, state, query, data, alphabet
        self.number: int = state["number"]  # from 1; 0 for a run outside the session's list
        self.records = data.facts.records
        self.resources = session.resources
        self.budget = self.resources.budget
        self.storage: Storage = session.storage if self.number else self.resources.buffered
        self.durable = bool(self.number and session.folder)
        self.scratch: Callable[[], Storage] = self.resources.scratch  # the same store at each call
        self.kind = make_kind(state["kind"], state["options"])
        self.kind.bind(Setting(data.shape, data.clock, alphabet.counts, data.facts.longest, query.algorithm))

    @property
    def min_count(self) -> int:
        return int(self.state["min_count"])

    @property
    def max_size(self) -> int:
        return min(self.query.max_size or UNBOUNDED, UNBOUNDED)

    @property
    def complete(self) -> bool:
        return bool(self.state["stage"] == "done")

    @property
    def holds_all(self) -> bool:
        """Whether the run's family is every frequent pattern."""
        query = self.query
        chosen = query.only or query.top or query.colossal or query.include or self.state["query"]["predicate"]
        return self.complete and not (chosen or query.max_size or query.min_size > 1 or self.session.taxonomy)

    def measures(self) -> State:
        """The `seconds`, `peak_memory`, `spilled_bytes` and `buffer` of the summary."""
        return dict(self.state.get("measures") or self.resources.measures())

    @cached_property
    def db(self) -> DB:
        """The door to the run's records."""
        return DB(self.data, self.kind, self.alphabet, self.budget)

    def required(self) -> I32:
        """The numbers of the labels to include; DROPPED for one that is not frequent."""
        spelled = [known_label(self.data, label, "--include") for label in self.query.include]
        return np.array(sorted({self.alphabet.find(value_of(label), DROPPED) for label in spelled}), np.int32)

    def check(self) -> None:
        """Refuse a run on stored records that could not be mined."""
        self.required()
        if self.session.taxonomy and not self.kind.takes_taxonomy:
            raise InputError(f"a taxonomy applies to itemsets and sequences, not {self.kind.name}s; use groups")
        checked = self.session.manifest["input"]["checked"] == [self.kind.name, self.state["options"]]
        if not checked and self.kind.has_check and (refusal := self.db.first_refused(self.kind.check)):
            raise InputError(f"record {refusal[0] + 1}: {refusal[1]}")

    def commit(self, **changes: Any) -> None:
        """Change the state, durably if the run belongs to a session on disk."""
        self.session.commit(self.state, **changes) if self.number else self.state.update(changes)

    def sweep(self) -> None:
        sweep_run(self.storage, self.state)

    def derive(self, name: str, build: Callable[[Storage, str], State]) -> tuple[Storage, str, State]:
        """Pages that follow from the family, such as its index: their store, their keys' prefix and their state.

        On first use, `build(storage, prefix)` writes them and returns plain JSON. They are kept in the session if it
        can be written and the run is complete, and in scratch otherwise.
        """
        return self.session.derive(self, name, build)

    def remine(self, **changes: Any) -> "Family":
        """Mine the same data and kind, with the same alphabet and threshold, outside the session's list of runs.

        It is for all frequent patterns, but for the `Query` fields given.
        """
        plain = Query(min_count=self.min_count, exclude=self.query.exclude)
        from vatmine.session.stages import remine

        return remine(self, replace(plain, **changes))

    def with_labels(self, labels: Iterable[Hashable]) -> "Run":
        """The same data under an alphabet of just these labels, however rare; one that the data lacks is left out."""
        wanted = {form for label in labels for form in spellings(label)}
        return Run(self.session, self.state, self.query, self.data, Alphabet.of(self.data, 1, only=wanted))

    def on(self, data: Any, **reading: Any) -> "Run":
        """The same kind and alphabet over other data, which is read into scratch."""
        other = self.session.read_aside(data, self.kind, Reading(**reading))
        return Run(self.session, self.state, self.query, other, self.alphabet.over(other))
