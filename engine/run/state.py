"""What a session's manifest says of its input and of each run (docs/format.md). A field's name is its JSON key."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

Json = dict[str, Any]


class Stage(StrEnum):
    SEARCH = "search"
    REFINE = "refine"  # selecting, counting by class and cutting to the top
    DONE = "done"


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
    files: list[Json] = field(default_factory=list)  # all that were read, so that no output replaces one
    bin_ends: dict[str, list[float]] = field(default_factory=dict)  # of the bins that were cut from the data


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
    best: list[list[int]] = field(default_factory=list)
    attempts: list[list[int]] = field(default_factory=list)
    too_many: bool = False
    progress: float = 0.0
    measures: Json | None = None
    cut_tie: bool = False
    derived: dict[str, Json] = field(default_factory=dict)
    resources: Json = field(default_factory=dict)  # the resource options that `resume` takes again
    errand: Json | None = None  # the output that a command has yet to give

    @property
    def frontier_prefix(self) -> str:
        return f"{self.prefix}frontier/"

    def restarted(self) -> Self:
        """With nothing searched yet."""
        return replace(self, stage=Stage.SEARCH, log=None, shape=None, frontier=None, best=[], progress=0.0)
