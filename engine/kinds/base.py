"""What a kind of pattern supplies. The built-in kinds and users' kinds are all subclasses of `Kind`."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.errors import BudgetError
from vatmine.storage.matcher import Match
from vatmine.storage.search.db import SearchDB
from vatmine.vat.bulk.family import match
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.waiting import Waiting
from vatmine.vat.driver import Driver
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, I64, Kernel, prepare
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import Clock, Records, Shape
from vatmine.vat.search.workspace import Goal, Workspace

if TYPE_CHECKING:
    from vatmine.vat.bulk.family.trie import Trie

LARGEST_ARENA = 1 << 30  # words; offsets in an arena have 32 bits


class Style(IntEnum):
    TEXT = 0
    JSON = 1
    SPMF = 2


@dataclass(frozen=True)
class Notation:
    """How tokens are written: `between` goes between two labels that stand side by side."""

    opening: str = ""
    between: str = " "
    closing: str = ""


@dataclass(frozen=True)
class Setting:
    """The data that a kind is about to work on."""

    shape: Shape
    clock: Clock
    label_counts: I64  # for each label of the alphabet, which is in text order, the records that hold it
    longest: int  # rows in the longest record
    algorithm: str = "auto"
    has_values: bool = False


class LevelSteps(Protocol):
    """Apriori's steps. The codes of a level are the steps' own affair, but for the kind's `parents`."""

    def first(self) -> Iterable[Codes]: ...

    def candidates(self, level: Iterable[Codes]) -> Iterable[Codes]: ...

    def counts(self, codes: Codes) -> I64: ...

    def patterns(self, codes: Codes, counts: I64) -> Patterns: ...


class Kind(ABC):
    """An instance is a kind with its options. `bind` is called once, before anything that handles codes or pages."""

    name: str
    shapes: ClassVar[tuple[Shape, ...]]  # the shapes that it mines; readers are asked for the first
    option_names: ClassVar[tuple[str, ...]] = ()  # the keywords of `__init__`, as the flags are named
    has_occurrences: ClassVar[bool] = False
    has_rules: ClassVar[bool] = False  # it is a set, or a sequence of events, so that a pattern has two sides
    has_events: ClassVar[bool] = False  # `as_records` gives a pattern's events, so that it has a first and a last
    has_value: ClassVar[bool] = False  # its `summed_driver` adds up the values of a pattern's own labels
    is_graded = False  # each parent of a pattern is exactly one smaller in size
    has_digests = False  # it has `digests`, by which `awaited_parents` skips most parents
    selects_up_to: ClassVar[float] = math.inf  # the highest threshold at which `selects` is worth its cost
    has_smarts = False  # on molecules, a pattern's `to_smarts` matches just the records that hold it
    has_colossal: ClassVar[bool] = False  # a record contains a pattern if it holds its labels, as fusion assumes
    takes_taxonomy: ClassVar[bool] = False  # a label's ancestors can stand beside it in a record
    has_label_sets: ClassVar[bool] = False  # a node may hold several labels
    is_level_wise: ClassVar[bool] = False  # it is always searched as by Apriori, from `singles_in` on
    algorithms: ClassVar[tuple[str, ...]] = ("auto", "apriori")
    directed: bool = False  # for a kind of graphs
    max_hops: int | None = None  # it is given graphs with an unlabelled edge for each path of up to so many edges
    has_single_labels: ClassVar[bool] = False  # each label is a pattern of size 1, in all records that hold it
    is_set: ClassVar[bool] = False  # codes are sorted labels, which a search may emit in any order and fold
    vat_columns: ClassVar[tuple[str, ...]] = ("id",)
    setting: Setting

    def __init__(self, **options: Any) -> None:
        """Refuse bad values with InputError. `options` is stored in the session, so it holds plain JSON values."""
        self.options = options

    def bind(self, setting: Setting) -> None:
        self.setting = setting

    @property
    def is_timed(self) -> bool:
        """Whether a match has bounds in time, so that a rule's lift must compare events and not records."""
        return False

    @property
    def longest_span(self) -> int:
        """The most ticks from the first event of a match to its last."""
        return (1 << 63) - 1

    def for_patterns(self) -> "Kind":
        """The kind, to be bound anew, that says whether one pattern contains another."""
        return copy.copy(self)

    # Pages.

    @abstractmethod
    def driver(self) -> Driver:
        """The kind's hooks, specialised."""

    def summed_driver(self) -> Driver | None:
        """The driver for a run with sums, as `vatmine.vat.summed.driver` describes it.

        Without one, each pattern is matched again through `contains`.
        """
        return None

    def kernel_options(self) -> I64:
        return np.zeros(0, np.int64)

    def scratch_words(self) -> int:
        return 0

    def arena_words(self, memory: int) -> int:
        """The arena that fits in this many bytes, beside the scratch."""
        if (left := memory - 4 * self.scratch_words()) < min(memory, MB):
            raise BudgetError("the frequent labels leave no room to search; raise --memory or the threshold")
        return min(left // 4, LARGEST_ARENA)

    def workspace(self, goal: Goal, arena_words: int) -> Workspace:
        driver = (goal.sums and self.summed_driver()) or self.driver()
        return Workspace(driver, goal, self.kernel_options(), self.scratch_words(), arena_words)

    def kernels_of_search(self) -> list[Kernel[..., Any]]:
        return [*self.driver()]

    def kernels_of_summed_search(self) -> list[Kernel[..., Any]]:
        return [*(self.summed_driver() or ())]

    def search_limit(self, arena_words: int) -> int:
        """The words of pages up to which a class is searched in the arena rather than expanded a page at a time."""
        return arena_words // 4

    def level_steps(self, db: SearchDB, threads: int) -> LevelSteps | None:
        """Quicker steps for Apriori than `candidates` and `contains` give, if the kind has them."""
        return None

    def check(self, records: Records) -> tuple[int, str] | None:  # noqa: B027
        """The first of these records that the kind cannot mine, with the cause and the remedy."""

    @property
    def has_check(self) -> bool:
        return type(self).check is not Kind.check

    def selects(self, only: str) -> bool:
        """Whether `choose` reports exactly the closed, maximal or generator patterns when ONLY asks for them."""
        return False

    def defers_maximal(self, rows: int) -> bool:
        """For a kind that `selects`, and so many rows: whether it is quicker to report some patterns that are
        not maximal too, when the goal `defers`. Those that are part of another are dropped afterwards."""
        return False

    def trie(self) -> "type[Trie]":
        """What finds those. By default, patterns are lists."""
        from vatmine.vat.bulk.family.trie import Trie

        return Trie

    def largest_of_top(self, k: int, min_size: int, required: int) -> int | None:
        """A size that none of the k most frequent patterns from `min_size` up, with so many given labels, exceeds."""
        return None

    def narrows(self, only: str) -> bool:
        """Whether, short of that, ONLY makes it report fewer patterns, from which the join with parents still works."""
        return False

    @abstractmethod
    def contains(self) -> Kernel[[Search, I32, int], int]:
        """A kernel (s, code, entry) for the entry that `enter` wrote at that offset of the arena: 0 if the record
        lacks the pattern, else its occurrences (1 for a kind without them); -1 if the arena is full or it must stop.
        It may use the arena from `top(s)` on, and `scratch`."""

    def matching_kernel(self) -> Match:
        """What matches many patterns in many records, as `vatmine.vat.bulk.family.match` describes."""
        kernel = match.match_sets if self.is_set else match.matcher_of(self.driver().enter, self.contains())
        prepare([kernel, match.fill_bitsets])
        return kernel

    def matched_labels(self, labels: int) -> int:
        """How many labels `as_matched` uses for an alphabet of so many."""
        return labels

    def as_matched(self, codes: Codes, records: Records) -> tuple[Codes, Records]:
        """Patterns and records in the form that `matching_kernel` takes."""
        return codes, records

    def singles_in(self, records: Records) -> Iterator[tuple[Codes, I64]]:
        """For a kind that `is_level_wise`, the patterns of size 1 in these records, with counts that add up."""
        raise NotImplementedError

    # Patterns.

    def keeps(self, codes: Codes) -> np.ndarray | None:
        """Which of the patterns that the search reports are of this kind; None if all always are."""
        return None

    @abstractmethod
    def size(self, code: Sequence[int]) -> int: ...

    def next_size(self, size: int) -> int:
        """A bound on the size of the one-step super-patterns of patterns up to this size."""
        return size + 1

    @abstractmethod
    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        """The code of a pattern, given in the form that `decode` returns or in its JSON form.

        A label that the alphabet lacks is numbered after its own. Such a code serves only `size` and `as_records`.
        """

    @abstractmethod
    def decode(self, code: Sequence[int], labels: Sequence[Any]) -> Any:
        """The pattern as Python users see it: immutable and hashable."""

    @abstractmethod
    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        """Every non-empty one-step sub-pattern of these patterns, and whose each one is. Repeats do no harm."""

    def digests(self, codes: Codes) -> I64:
        """With `has_digests`: the numbers by which `awaited_parents` asks for these patterns."""
        raise NotImplementedError

    def awaited_parents(self, codes: Codes, waiting: Waiting) -> tuple[Codes, I64]:
        """As `parents`, but with `has_digests` those that are not awaited may be left out."""
        return self.parents(codes)

    @abstractmethod
    def as_records(self, codes: Codes) -> Records:
        """Each pattern as a record of the kind's first shape."""

    @abstractmethod
    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]:
        """The patterns one step larger that contain both of two patterns with a common parent."""

    def candidates(self, siblings: Sequence[Sequence[int]]) -> Iterator[Codes]:
        """All the joins of patterns with a common parent. Repeats do no harm, nor other patterns one step larger."""
        for i, a in enumerate(siblings):
            yield codes_of(code for b in siblings[i:] for code in self.join(a, b))

    def vat_rows(self, code: Sequence[int], record: Records) -> Iterator[tuple[Any, ...]]:
        """For a single record that contains the pattern, its rows in the VAT: the `vat_columns` after the id."""
        yield ()

    def notation(self, style: Style) -> Notation:
        return Notation("[", ",", "]") if style is Style.JSON else Notation()

    def tokens(self, codes: Codes, style: Style) -> Codes:
        """Each pattern as it is written: a word from 0 up is a label, and `~byte` is that byte."""
        return codes

    def kernels(self) -> list[Kernel[..., Any]]:
        """The kernels that the methods above call from Python, so that they can be compiled ahead."""
        return []
