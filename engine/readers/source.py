"""What a reader is given, and what it gives back."""

import copy
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from vatmine.buffer.budget import MB, Budget
from vatmine.errors import BudgetError, InputError
from vatmine.options.labels import TYPED, text_of
from vatmine.options.reading import Reading
from vatmine.readers.first_names import FirstNames
from vatmine.storage.base import Storage
from vatmine.storage.parts import WHOLE, Parts
from vatmine.vat.records import Batch, Shape

KINDS = {
    Shape.ITEMS: "itemset",
    Shape.EVENTS: "sequence",
    Shape.EDGES: "walk",
    Shape.TREE: "tree",
    Shape.GRAPH: "graph",
}
SEGMENT_DIGITS = 5
FINDINGS = ("skipped", "invalid", "molecules", "grouped", "bins", "cut_for", "bytes_read", "positions")  # of a job
LISTS = ("notes", "unclassed", "unmeasured")  # its findings that others hold too
STEP = 1 << 15
READERS_PART = 0.4  # of each further byte of --memory, at least this much is for reading
Watch = Callable[[str, int, str, float | None], None]


def unwatched(phase: str, number: int, unit: str, share: float | None) -> None:
    """A Watch is told often, on the caller's thread, how far a reader has come. It may raise to stop it."""


@dataclass
class Job:
    """One reading of one input. Readers add their notes and skipped rows here."""

    name: str
    reading: Reading
    shapes: tuple[Shape, ...] | None
    budget: Budget
    scratch: Callable[[], Storage]
    watch: Watch = unwatched
    target: str | None = None  # the class for which --bins auto may cut
    parts: Parts = WHOLE
    cut_for: str | None = None  # that class, once it has
    notes: list[str] = field(default_factory=list)
    skipped: int = 0
    invalid: int = 0  # of those, the molecules
    directed: bool = False
    tabular: bool = False
    molecules: bool = False
    has_attributes: bool = False
    grouped: str = ""  # "id" if rows were grouped by id, and "time" if they were also put in order of time
    unclassed: deque[int] = field(default_factory=deque)  # the places in --classes of records that were skipped
    unmeasured: deque[int] = field(default_factory=deque)  # and in --outcomes
    doubted: bytes | None = None  # an id with two classes, of which this reading only looks for the line
    bins: dict[str, dict[str, Any]] = field(default_factory=dict)  # by column, those that were cut from the data
    segments: list[bytes] = field(default_factory=list)  # their names; an id starts with its segment's place here
    bytes_read: int = 0
    positions: int = 0  # given out as ids, to traces or to the rows of segments; an `add` goes on from the session's
    names: FirstNames = field(default_factory=FirstNames)

    _kept: dict[str, Any] | None = None

    def _state(self) -> dict[str, Any]:
        findings = {name: getattr(self, name) for name in FINDINGS}
        lists = {name: list(getattr(self, name)) for name in LISTS}
        return findings | lists | {"segments": [name.hex() for name in self.segments]}

    def take_part(self, paths: list[str]) -> None:
        """Once the input is open."""
        self.names.take_part(self.parts, paths)
        self._kept = self.parts.resumed("job", self._state)
        self.restore()

    def restore(self) -> None:
        """What it had found by the last checkpoint, in place of what it found again on the way there."""
        if self._kept:
            vars(self).update({name: copy.copy(self._kept[name]) for name in FINDINGS})
            self.segments[:] = map(bytes.fromhex, self._kept["segments"])
            for name in LISTS:
                getattr(self, name).clear()
                getattr(self, name).extend(self._kept[name])

    def advance(self, size: int, share: float | None) -> None:
        """So many more bytes are read. Of a table, the rows are shown instead."""
        self.bytes_read += size
        if not self.tabular:
            self.watch("reading", self.bytes_read, "bytes", share)

    def id_text(self, spelled: bytes) -> str:
        """A record's id as the user knows it."""
        start = spelled.startswith(TYPED)
        return text_of(spelled[:start] + spelled[start + SEGMENT_DIGITS :] if self.segments else spelled)

    @property
    def wanted(self) -> Shape | None:
        return self.shapes[0] if self.shapes else None

    @property
    def batch_rows(self) -> int:
        return max(self.budget.page // 4, 1)

    @property
    def step(self) -> int:
        """The bytes of input that a reader in Python takes at a time. Even as molecules, they are soon read."""
        return min(self.budget.page, STEP)

    @property
    def longest(self) -> int:
        """The bytes of input that one record may take."""
        return min(max(self.budget.work * 2 // 5, 4 * MB), 1024 * MB)

    def too_long(self, where: str, hint: str = "") -> BudgetError:
        return BudgetError(f"{where}: a record takes over {self.longest // MB} MB{hint}; split it, or raise --memory")

    def require(self, size: int, what: str, remedy: str) -> None:
        """Refuse a file of which a library must hold more at once than the budget has room for."""
        room = max(self.budget.work, self.longest)
        if size > room:
            more = int((size - room) / READERS_PART) // MB + 1
            raise BudgetError(f"{what} take {size // MB:,} MB at once; add {more}M to --memory, or {remedy}")

    def skip_invalid(self, position: int) -> None:
        self.skipped += 1
        self.invalid += 1
        if self.reading.classes is not None:
            self.unclassed.append(position)
        if self.reading.outcomes is not None:
            self.unmeasured.append(position)

    def note(self, text: str) -> None:
        text = self.names.within(text)
        if text not in self.notes:
            self.notes.append(text)


class TwoClasses(InputError):
    record = b""  # the id that has them


def taxonomy_refusal(kind: str) -> InputError:
    return InputError(f"a taxonomy applies to itemsets and sequences, not {kind}s; use groups")


Stream = tuple[Shape, Iterator[Batch]]


@dataclass
class Source:
    """An opened input. `notes` and `skipped` are complete once the batches are exhausted."""

    job: Job
    shape: Shape
    stream: Iterator[Batch]
    taxonomy: dict[str, list[str]] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return KINDS[self.shape]

    @property
    def name(self) -> str:
        return self.job.name

    @property
    def directed(self) -> bool:
        return self.job.directed

    @property
    def notes(self) -> list[str]:
        return self.job.notes

    @property
    def skipped(self) -> int:
        return self.job.skipped

    def batches(self) -> Iterator[Batch]:
        """The records, once. No batch is empty."""
        found: bool = self.job.parts.resumed("found", lambda: found) or False
        for batch in self.stream:
            if batch.records.number:
                found = True
                yield batch
        if not found:
            cause = "it is empty, or " + ("no row passes --where" if self.job.reading.where else "not in this format")
            if self.skipped:
                cause = f"all {self.skipped:,} rows lack an id or a time"
            if self.job.invalid:
                cause = f"none of the {self.job.invalid:,} is a valid molecule"
            raise InputError(f"{self.name}: there are no records; {cause}")
