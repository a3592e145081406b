"""What a session's manifest says of its input and of each run (docs/format.md). A field's name is its JSON key."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from vatmine.options.checks import LARGEST
from vatmine.readers.files import extension_of

Json = dict[str, Any]
SO_FAR = "so far "  # begins the name of a checkpoint among what is derived from a run


class Stage(StrEnum):
    SEARCH = "search"
    REFINE = "refine"  # selecting, counting by class and cutting to the top
    DONE = "done"


class Route(StrEnum):
    """Where closed or maximal patterns are selected."""

    SEARCH = "search"
    JOIN = "join"  # afterwards


SELECTED_AFTERWARDS = ("tree", "graph", "free-tree", "path", "dag", "clique")  # by version 0.1


@dataclass(frozen=True)
class InputFacts:
    """Where the records came from, and how they were read."""

    name: str = ""
    kind: str = ""  # the one that the input implies
    directed: bool = False
    reading: Json = field(default_factory=dict)
    checked: list[Any] = field(default_factory=list)  # the name and options of the kind that has seen every record
    notes: list[str] = field(default_factory=list)
    skipped: int = 0
    taxonomy: dict[str, list[str]] = field(default_factory=dict)  # each label's parents
    fingerprint: str | None = None
    files: list[Json] | None = None  # all that were read, so that no output replaces one
    bins: dict[str, Json] = field(default_factory=dict)  # by column, the edges and labels that were cut from the data
    cut_for: str | None = None  # the class whose rate chose those edges
    molecules: bool = False  # whether labels are atoms and bonds, as RDKit gave them
    grouped: str = ""  # "id" if rows were grouped by id, and "time" if they were also put in order of time
    positions: int = 0  # that were given out as ids, to traces or to the rows of segments
    held: list[Json] = field(default_factory=list)  # the files that the records came from, by their content
    added: list[str] = field(default_factory=list)  # the name of each input after the first

    @property
    def extension(self) -> str:
        """That of the first file; empty for data from Python."""
        return extension_of(self.name.partition(" and ")[0])

    @property
    def files_read(self) -> list[Json]:
        """Version 0.1 kept only their names."""
        if self.files is not None:
            return self.files
        names = [self.name.partition(" and ")[0], self.name, self.reading.get("classes")]
        return [{"name": name} for name in names if name]


@dataclass(frozen=True)
class PendingOutput:
    """What a command has yet to give, so that `resume` can."""

    path: str | None  # None for standard output
    asked: Json  # the options that filter, rank or make rules
    of_rules: bool = False
    lowers: bool = False  # the rules were given no threshold, so the run's is to fall until they are the best
    session: str | None = None  # where the session was; a copy that is elsewhere writes no file unasked

    @classmethod
    def from_json(cls, state: Json) -> Self:
        if "output" in state:  # as version 0.1 wrote it
            return cls(state["output"], {"sort_by": state["sort"]}, session=state["session"])
        return cls(**state)


@dataclass(frozen=True)
class RunState:
    """All that a later process needs to go on with a run, or to read its family."""

    number: int  # from 1; 0 for a run outside the session's list
    prefix: str  # of its keys
    kind: str
    options: Json  # the kind's
    query: Json
    min_count: int  # the threshold that the family is complete down to
    alphabet_count: int
    stage: str = Stage.SEARCH
    log: Json | None = None  # the committed patterns
    shape: Json | None = None  # their prefix, sizes and columns
    frontier: Json | None = None
    best: list[list[Any]] = field(default_factory=list)
    bar: float | None = None  # of a top by a measure: the score that the search is complete down to
    attempts: list[list[int]] = field(default_factory=list)
    alphabet_size: int | None = None  # if only so many of the commonest labels are in the alphabet
    route: str | None = None  # that a search which version 0.1 began must keep to
    alphabet_narrows: bool = False  # whether many labels are cut to those beside the ones that a pattern must hold
    alphabet_labels: list[int] | None = None  # for a top that is searched in slices: those of its answer, so far none
    progress: float = 0.0
    measures: Json | None = None
    cut_tie: bool = False
    tests: int | None = None  # the patterns that `max_p` has tested
    derived: dict[str, Json] = field(default_factory=dict)
    resources: Json = field(default_factory=dict)  # the resource options that `resume` takes again
    pending_output: PendingOutput | None = None
    unnarrowed: Json | None = None  # for a run that found only what some rules need, the query without that limit
    segments_done: int = 0  # in a run on segments
    segment: Json | None = None  # the state of the next one, if it has made a checkpoint
    edition: int = 0  # of the records that it is on: how many times some had been added
    date: str | None = None  # when it was first asked for
    answered_from: int | None = None  # the run whose patterns it took, with no search

    @property
    def frontier_prefix(self) -> str:
        return f"{self.prefix}frontier/"

    def without_parts(self) -> Self:
        return replace(self, derived={name: each for name, each in self.derived.items() if not name.startswith(SO_FAR)})

    def restarted(self) -> Self:
        """With nothing searched yet."""
        return replace(
            self.without_parts(),
            stage=Stage.SEARCH,
            log=None,
            shape=None,
            frontier=None,
            best=[],
            progress=0.0,
            route=None,
            alphabet_labels=None,
        )

    def with_only(self, labels: list[int] | None) -> Self:
        """With just these numbers of the dictionary in its alphabet, which is then complete for no count."""
        return replace(self, alphabet_count=LARGEST, alphabet_size=None, alphabet_labels=labels)

    @classmethod
    def from_json(cls, state: Json) -> Self:
        state, output = dict(state), state.get("pending_output")
        if "route" not in state:  # as version 0.1 wrote it
            state.pop("too_many", None)
            route = Route.JOIN if state["kind"] in SELECTED_AFTERWARDS else Route.SEARCH
            state["route"] = route if state.get("shape") else None
        return replace(cls(**state), pending_output=PendingOutput.from_json(output) if output else None)
