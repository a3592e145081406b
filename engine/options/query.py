"""What a run is asked for, checked before any input is read."""

import math
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, Self

from vatmine.errors import InputError
from vatmine.options import checks
from vatmine.options.chance import Chance
from vatmine.options.labels import spell, value_of
from vatmine.options.option import (
    Labels,
    Number,
    Option,
    Options,
    Switch,
    Text,
    Whole,
    choice,
    labels,
    options,
    switch,
    text,
    whole,
)
from vatmine.options.targets import BOUNDED, Target

SELECTIONS = ("closed", "maximal", "generators")
DEFAULT_TOP = 100
BY_COUNT = "count"
LABEL_KEYS = {"include", "exclude", "include_any", "starts_with", "ends_with"}
JOURNEY = ("starts_with", "ends_with", "min_events")
LIMITS = ("min_size", "max_size", "include", "include_any", *JOURNEY)  # on what is reported
FORMAT_1_KEYS = (
    "min_support", "min_count", "top", "ties", "only", "min_size", "max_size", "include", "exclude", "occurrences",
    "colossal", "seed", "order", "algorithm", "predicate", "anti_monotone",
)  # fmt: skip


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Fraction) else list(value) if isinstance(value, tuple) else value


def _support(value: Any, name: str) -> Fraction:
    support, typed = checks.exact_fraction(value, name), str(value).strip()
    if support >= 1 and not typed.endswith("%") and not isinstance(value, Fraction) and (support > 1 or typed == "1"):
        raise InputError(f"--min-support {typed} could mean two things; write {typed}% or --min-count {typed}")
    if not 0 < support <= 1:
        raise InputError(f"--min-support {typed} is out of range; give more than 0 and at most 100%")
    return support


def _value(value: Any, name: str) -> Fraction:
    if str(value).strip().endswith("%"):
        raise InputError(f"--min-value {value} is a share; give an amount, in the unit of the values")
    return checks.exact_fraction(value, name)


@options
class Selection(Options):
    """Which patterns: of the data for a run, or of a run for a query."""

    section = "Which patterns"

    min_support: Option[Number, Fraction | None] = Option(
        "SHARE", "Keep patterns in at least this share of the records: 0.01 or 1%.", _support, is_common=True
    )
    min_count: Whole = whole("N", "Or: keep patterns in at least N records.", is_common=True)
    min_value: Option[Number, Fraction | None] = Option(
        "VALUE", "With --value, keep itemsets worth at least this; a threshold alone or with another.", _value
    )
    only: Text = choice(SELECTIONS, "Leave out the patterns that follow from these.", is_common=True)
    min_size: Option[int, int] = whole("N", "Keep patterns of at least N items, nodes or edges.", default=1)
    max_size: Whole = whole("N", "Keep patterns of at most N.")
    include: Labels = labels("Keep patterns with this label, or with all of several.")
    exclude: Labels = labels("Keep patterns without this label, or without any of several.")
    starts_with: Labels = labels("Sequences: keep patterns whose first event holds this label.")
    ends_with: Labels = labels("Sequences: keep patterns whose last event holds this label.")
    min_events: Option[int, int] = whole("N", "Sequences: keep patterns of at least N events.", default=1)

    def __post_init__(self) -> None:
        if self.min_support is not None and self.min_count is not None:
            raise InputError("--min-support and --min-count both set the threshold; give one of them")
        for option, least in (("--min-size", self.min_size), ("--min-events", self.min_events)):
            if self.max_size is not None and least > self.max_size:
                raise InputError(f"{option} {least} is above --max-size {self.max_size}; change one of them")
        for option, label in self.needed_labels:
            if label in self.exclude:
                raise InputError(f"the label {label!r} is in both {option} and --exclude; leave it out of one")

    @property
    def needed_labels(self) -> list[tuple[str, Hashable]]:
        """Each label that a pattern must hold, after the flag that asks for it."""
        names = ("include", "starts_with", "ends_with")
        return [(checks.flag(name), label) for name in names for label in getattr(self, name)]

    @property
    def journey(self) -> dict[str, Any]:
        """Those that are given of the options on a pattern's events."""
        return {name: value for name, value in self.given().items() if name in JOURNEY}

    @property
    def has_threshold(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    def least_count(self, records: int) -> int:
        return self.min_count or max(1, math.ceil((self.min_support or 0) * records))


@options
class Filters(Chance, Selection):
    """A query on a stored run."""

    section = Selection.section

    max_count: Whole = whole("N", "Keep patterns in at most N records.", least=0)
    subpatterns: Text = text("PATTERN", "Keep patterns that this one contains.")
    superpatterns: Text = text("PATTERN", "Keep patterns that contain this one.")

    def __post_init__(self) -> None:
        Selection.__post_init__(self)
        Chance.__post_init__(self)


@options
class Order(Options):
    section = "Order"

    sort_by: Text = text("COLUMN", "Best first by this column, such as lift or chi_square.", is_common=True)
    sort: Switch = switch("Order by count, descending, then size, then labels.")


@options
class Top(Order):
    """The order of the rows, and how many of the first to keep."""

    top: Whole = whole("K", "Keep the first K rows, by --sort-by. With no threshold, 100.", is_common=True)
    ties: Switch = switch("With --top, also keep the rows that rank with the last.")
    max_overlap: Option[Number, Fraction | None] = Option(
        "SHARE",
        "With --top, skip a row whose records overlap a better row's by more than this (Jaccard).",
        checks.share,
    )

    def __post_init__(self) -> None:
        if self.ties and self.top is None:
            raise InputError("--ties belongs with --top; add --top K")
        if self.max_overlap is not None and self.top is None:
            raise InputError("--max-overlap belongs with --top; add --top K")

    @property
    def column(self) -> str | None:
        """The one to order by; None if any order will do."""
        if self.sort_by in (None, "support"):
            return BY_COUNT if self.sort or self.top or self.sort_by else None
        return self.sort_by


@options
class Query(Chance, Target, Top, Selection):
    section = "How to search"

    occurrences: Switch = switch("Sequences and walks: add a column with the number of places where a match ends.")
    colossal: Whole = whole("K", "Find K very large closed itemsets where complete mining cannot finish.")
    seed: Option[int, int] = whole("N", "The seed of --colossal.", least=0, default=0)
    order: Option[str, str] = choice(("depth", "breadth"), "Search depth first, or level by level.", default="depth")
    algorithm: Option[str, str] = choice(
        ("auto", "eclat", "fp-growth", "apriori"),
        "auto (the fastest), eclat, fp-growth or apriori.",
        "NAME",
        default="auto",
    )
    include_any: Labels = labels("Keep patterns with at least one of these labels.", has_flag=False)
    predicate: Option[Callable[[Any], bool], Callable[[Any], bool] | None] = Option(
        "FUNCTION", "Keep the patterns for which this is true.", has_flag=False
    )
    anti_monotone: Switch = switch("The predicate is false above any pattern for which it is false.", has_flag=False)

    def __post_init__(self) -> None:
        is_bounded = self.has_threshold or self.min_value is not None
        if not is_bounded and self.top is None and self.colossal is None:
            object.__setattr__(self, "top", DEFAULT_TOP)
        Selection.__post_init__(self)
        Top.__post_init__(self)
        Chance.__post_init__(self)
        self.check_target(self.target_class)
        if not self.has_threshold:
            self.check_without_threshold()
        if not self.has_threshold and (self.only == "maximal" or self.colossal):
            needy = "--colossal" if self.colossal else "--only maximal"
            raise InputError(f"{needy} needs a threshold; give --min-support or --min-count")
        if not is_bounded and str(self.column).replace("-", "_") not in (BY_COUNT, *BOUNDED):
            raise needs_threshold(str(self.column))
        if self.colossal and (self.top or self.only not in (None, "closed")):
            raise InputError("--colossal chooses large closed itemsets by itself; leave out --top and --only")
        if self.anti_monotone and self.predicate is None:
            raise InputError("anti_monotone describes a predicate; give one")

    @property
    def most_frequent(self) -> int | None:
        """K, if the K most frequent patterns are wanted, so that the threshold may rise as they come in."""
        return self.top if self.column == BY_COUNT and self.max_p is None else None

    def to_json(self) -> dict[str, Any]:
        """What decides the family. Code is never stored, so of a predicate only its presence is."""
        state = {name: getattr(self, name) for name in FORMAT_1_KEYS}
        later = self.given().items()
        state |= {name: _plain(value) for name, value in later if name not in (*FORMAT_1_KEYS, *Order.names())}
        state |= {name: [spell(label).hex() for label in state[name]] for name in LABEL_KEYS & state.keys()}
        state["min_support"] = None if self.min_support is None else f"{self.min_support * 100}%"
        state["predicate"] = self.predicate is not None
        return state | ({"sort_by": self.column} if self.top and not self.most_frequent else {})

    @classmethod
    def from_json(cls, state: dict[str, Any], predicate: Callable[[Any], bool] | None = None) -> Self:
        """Version 0.1 stored numbers that are now refused; beyond the largest, they all mean the same."""
        given: dict[str, Any] = state | {
            "predicate": predicate,
            "anti_monotone": state["anti_monotone"] and predicate is not None,
        }
        given |= {name: min(abs(value), checks.LARGEST) for name, value in state.items() if type(value) is int}
        given |= {name: [value_of(bytes.fromhex(label)) for label in state[name]] for name in LABEL_KEYS & state.keys()}
        return cls(**given)


def needs_threshold(column: str) -> InputError:
    return InputError(
        f"--sort-by {column} needs a threshold, or its best rows would be those of one-off records;"
        " give --min-support or --min-count"
    )
