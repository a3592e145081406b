"""One run of a session, as the code that reads its family sees it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vatmine.alphabet import Alphabet, spellings
from vatmine.kinds import make_kind
from vatmine.kinds.base import Setting
from vatmine.query import Query
from vatmine.storage.base import Storage
from vatmine.storage.dataset import Dataset
from vatmine.vat.records import Records
from vatmine.vat.workspace import UNBOUNDED, Goal, Workspace

if TYPE_CHECKING:
    from vatmine.family import Family
    from vatmine.session import Session

State = dict[str, Any]


class Run:
    """`state` is the run's entry in the manifest. `min_count` is the threshold that the family is complete down to."""

    def __init__(self, session: "Session", state: State, query: Query, data: Dataset, alphabet: Alphabet) -> None:
        self.session, self.state, self.query, self.data, self.alphabet = session, state, query, data, alphabet
        self.number: int = state["number"]
        self.records = data.facts.records
        self.resources = session.resources
        self.budget = self.resources.budget
        self.storage: Storage = session.storage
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

    def pages(self) -> Iterator[tuple[int, Records]]:
        """The stored records, numbered by the alphabet. The page's number serves `data.ids` and `data.classes`."""
        for page in range(self.data.facts.pages):
            yield page, self.data.records(page, self.alphabet.recode)

    def workspace(self, memory: int, goal: Goal | None = None) -> Workspace:
        """An arena and the kind's scratch, in about this many bytes."""
        kind, goal = self.kind, goal or Goal(len(self.alphabet))
        words = self.resources.arena_words(memory - 4 * kind.scratch_words())
        return Workspace(kind.driver(), goal, kind.kernel_options(), kind.scratch_words(), words)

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
        return self.session.remine(self, replace(plain, **changes))

    def with_labels(self, labels: Iterable[Hashable]) -> "Run":
        """The same data under an alphabet of just these labels, however rare; one that the data lacks is left out."""
        wanted = {form for label in labels for form in spellings(label)}
        return Run(self.session, self.state, self.query, self.data, Alphabet.of(self.data, 1, only=wanted))

    def on(self, data: Any, **reading: Any) -> "Run":
        """The same kind and alphabet over other data, which is read into scratch."""
        other = self.session.read_aside(data, self.kind, reading)
        return Run(self.session, self.state, self.query, other, self.alphabet.over(other))
