"""What a run is asked for, checked before any input is read."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from vatmine.errors import InputError
from vatmine.options.labels import spell, value_of

SELECTIONS = ("closed", "maximal", "generators")
ORDERS = ("depth", "breadth")
ALGORITHMS = ("auto", "eclat", "fp-growth", "apriori")
DEFAULT_TOP = 100


def flag(name: str) -> str:
    return "--" + name.strip("_").replace("_", "-")


def exact_fraction(value: Any, option: str) -> Fraction:
    """`0.07`, `"0.07"` and `"7%"` are all 7/100."""
    text = str(value).strip()
    try:
        return Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{option} {text} is not a number; write a fraction such as 0.05, or 5%") from None


def _support(value: Any) -> Fraction:
    support, text = exact_fraction(value, "--min-support"), str(value).strip()
    if support >= 1 and not text.endswith("%") and (support > 1 or text == "1"):
        raise InputError(f"--min-support {text} could mean two things; write {text}% or --min-count {text}")
    if not 0 < support <= 1:
        raise InputError(f"--min-support {text} is out of range; give more than 0 and at most 100%")
    return support


def whole(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{flag(name)} {value!r} is out of range; give a whole number of at least {least}")
    return int(value)


def one_of(value: Any, name: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise InputError(f"{flag(name)} {value!r} is unknown; choose from {', '.join(choices)}")


def _labels(given: Any) -> tuple[Hashable, ...]:
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


@dataclass(frozen=True)
class Query:
    min_support: Any = None  # a Fraction once checked
    min_count: int | None = None
    top: int | None = None
    ties: bool = False
    only: str | None = None
    min_size: int = 1
    max_size: int | None = None
    include: tuple[Hashable, ...] = ()
    exclude: tuple[Hashable, ...] = ()
    occurrences: bool = False
    colossal: int | None = None
    seed: int = 0
    order: str = "depth"
    algorithm: str = "auto"
    predicate: Callable[[Any], bool] | None = None
    anti_monotone: bool = False

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {"include": _labels(self.include), "exclude": _labels(self.exclude)}
        for name in ("min_count", "top", "min_size", "max_size", "colossal"):
            if getattr(self, name) is not None:
                checked[name] = whole(getattr(self, name), name)
        if self.min_support is not None:
            checked["min_support"] = _support(self.min_support)
        if not self.has_threshold and self.top is None and self.colossal is None:
            checked["top"] = DEFAULT_TOP
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self._check_combinations()

    def _check_combinations(self) -> None:
        one_of(self.order, "order", ORDERS)
        one_of(self.algorithm, "algorithm", ALGORITHMS)
        if self.only is not None:
            one_of(self.only, "only", SELECTIONS)
        if self.min_support is not None and self.min_count is not None:
            raise InputError("--min-support and --min-count both set the threshold; give one of them")
        if not self.has_threshold and (self.only == "maximal" or self.colossal):
            needy = "--colossal" if self.colossal else "--only maximal"
            raise InputError(f"{needy} needs a threshold; give --min-support or --min-count")
        if self.colossal and (self.top or self.only not in (None, "closed")):
            raise InputError("--colossal chooses large closed itemsets by itself; leave out --top and --only")
        if self.max_size is not None and self.min_size > self.max_size:
            raise InputError(f"--min-size {self.min_size} is above --max-size {self.max_size}; change one of them")
        if both := set(self.include) & set(self.exclude):
            raise InputError(f"the label {both.pop()!r} is in both --include and --exclude; leave it out of one")
        if self.ties and self.top is None:
            raise InputError("--ties belongs with --top; add --top K")
        if self.anti_monotone and self.predicate is None:
            raise InputError("anti_monotone describes a predicate; give one")

    @property
    def has_threshold(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    def least_count(self, records: int) -> int:
        return self.min_count or max(1, math.ceil((self.min_support or 0) * records))

    def to_json(self) -> dict[str, Any]:
        """Code is never stored, so of a predicate only its presence is."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        labels = {name: [spell(label).hex() for label in state[name]] for name in ("include", "exclude")}
        support = None if self.min_support is None else f"{self.min_support * 100}%"
        return state | labels | {"min_support": support, "predicate": self.predicate is not None}

    @classmethod
    def from_json(cls, state: dict[str, Any], predicate: Callable[[Any], bool] | None = None) -> "Query":
        labels = {name: [value_of(bytes.fromhex(label)) for label in state[name]] for name in ("include", "exclude")}
        anti_monotone = state["anti_monotone"] and predicate is not None
        keywords: dict[str, Any] = state | labels | {"predicate": predicate, "anti_monotone": anti_monotone}
        return cls(**keywords)
