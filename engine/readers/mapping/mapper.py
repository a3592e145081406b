"""The mapper: which columns hold what, and how their values become items. A mapping file gives the same objects."""

import graphlib
import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import pairwise
from numbers import Integral, Real
from typing import Any

from vatmine.errors import InputError
from vatmine.options.reading import Reading, Several, several

MOST_BINS = 1000
OTHER_COLUMNS = ""  # among bins, it stands for all the columns that are not named
ROLES = ("id", "time", "items", "ignore", "missing")


@dataclass(frozen=True)
class Bins:
    """How to cut numbers: at `edges`, or into so many bins of `equal_width` or of `equal_frequency`.

    `labels` name the bins that the edges make, in place of their ranges. `missing` are cells that hold no number.
    With `auto`, a column is cut only if it has many numbers, and then as `--bins auto` does.
    """

    edges: Sequence[float] = ()
    equal_width: int = 0
    equal_frequency: int = 0
    labels: Sequence[str] = ()
    missing: Sequence[str] = ()
    auto: bool = False

    def __post_init__(self) -> None:
        edges = list(self.edges) if isinstance(self.edges, Iterable) else [self.edges]
        if sum(map(bool, (edges or self.labels, self.equal_width, self.equal_frequency, self.auto))) != 1:
            raise InputError("bins need just one of edges, equal_width and equal_frequency")
        if not all(isinstance(edge, Real) and math.isfinite(edge) for edge in edges) or any(
            a >= b for a, b in pairwise(edges)
        ):
            raise InputError(f"the edges {edges} will not do; give numbers in rising order")
        if self.labels and len(self.labels) != len(edges) + 1:
            raise InputError(f"{len(edges)} edges make {len(edges) + 1} bins; give a label for each")
        object.__setattr__(self, "labels", several(self.labels))
        object.__setattr__(self, "missing", several(self.missing))
        count: Any = self.equal_width or self.equal_frequency
        if count and not (isinstance(count, Integral) and 2 <= int(count) <= MOST_BINS):
            raise InputError(f"{count!r} bins will not do; give a whole number from 2 to {MOST_BINS:,}")
        object.__setattr__(self, "edges", tuple(map(float, edges)))
        for name in ("equal_width", "equal_frequency"):
            object.__setattr__(self, name, int(getattr(self, name)))


def _members(groups: Mapping[Any, Any]) -> dict[str, list[str]]:
    compose = partial(unicodedata.normalize, "NFC")  # as the readers do with labels
    if not isinstance(groups, Mapping):
        raise InputError(f"{groups!r:.60} will not do; give each name with a list of its members")
    return {compose(str(name)): list(map(compose, several(members))) for name, members in groups.items()}


def names_of(groups: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """The group of each value."""
    names: dict[str, str] = {}
    for name, values in groups.items():
        for value in values:
            if names.setdefault(value, name) != name:
                raise InputError(
                    f"{value!r} is in the groups {names[value]!r} and {name!r}; keep it in one, or use a taxonomy"
                )
    return names


def ancestors_of(parents: Mapping[str, Iterable[str]], labels: Iterable[str]) -> set[str]:
    above, fresh = set[str](), set(labels)
    while fresh := {parent for label in fresh for parent in parents.get(label, ())} - above:
        above |= fresh
    return above


@dataclass(frozen=True)
class Mapper:
    """Columns by role, and what becomes of values. A flag or keyword overrides the role that it names.

    `bins` and `column_groups` are by column. `groups` renames labels of any input: each name with its values.
    `taxonomy` has each parent with its children; an item brings all its ancestors.
    """

    id: Several = ()
    time: Several = ()
    class_: str | None = None
    items: Several = ()
    ignore: Several = ()
    missing: Several = ()
    time_format: str | None = None
    format: str | None = None
    bins: Mapping[str, Bins] = field(default_factory=dict)
    groups: Mapping[str, Several] = field(default_factory=dict)
    column_groups: Mapping[str, Mapping[str, Several]] = field(default_factory=dict)
    taxonomy: Mapping[str, Several] = field(default_factory=dict)

    def __post_init__(self) -> None:
        plain: dict[str, Any] = {name: several(getattr(self, name)) for name in ROLES}
        plain["bins"] = {str(name): cut if isinstance(cut, Bins) else Bins(cut) for name, cut in self.bins.items()}
        plain["column_groups"] = {str(name): _members(groups) for name, groups in self.column_groups.items()}
        plain |= {"groups": _members(self.groups), "taxonomy": _members(self.taxonomy)}
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        for groups in [self.groups, *self.column_groups.values()]:
            names_of(groups)
        for name in self.bins.keys() & self.column_groups.keys():
            raise InputError(f"the column {name!r} has both bins and groups; keep one")
        try:
            graphlib.TopologicalSorter(self.taxonomy).prepare()
        except graphlib.CycleError as error:
            raise InputError(f"{error.args[1][0]!r} is its own ancestor in the taxonomy; break the cycle") from None

    @property
    def columns(self) -> list[str]:
        """Those whose values it changes."""
        return [*self.bins, *self.column_groups]

    def parents(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for parent, children in self.taxonomy.items():
            for child in dict.fromkeys(children):
                found.setdefault(child, []).append(parent)
        return found

    def applied_to(self, reading: Reading) -> Reading:
        roles = {"id": self.id, "time": self.time, "item": self.items, "class_": self.class_}
        roles |= {"time_format": self.time_format, "format": self.format}
        chosen: dict[str, Any] = {name: getattr(reading, name) or value for name, value in roles.items()}
        chosen |= {"ignore": (*reading.ignore, *self.ignore), "missing": (*reading.missing, *self.missing)}
        return replace(reading, **chosen, map=self.with_bins(reading.bins))

    def with_bins(self, asked: Iterable[str]) -> "Mapper":
        """With those of `--bins`, which override its own."""
        bins = dict(self.bins)
        for column, _, count in (each.rpartition("=") for each in asked):
            bins[column] = Bins(auto=True) if column == OTHER_COLUMNS else Bins(equal_frequency=int(count))
        return replace(self, bins=bins)

    def describe(self) -> dict[str, Any]:
        """Plain JSON."""
        return _plain(asdict(self))


def _plain(fields: Mapping[str, Any]) -> dict[str, Any]:
    kept = ((name, value) for name, value in fields.items() if value)
    return {
        name: _plain(value) if isinstance(value, dict) else list(value) if isinstance(value, tuple) else value
        for name, value in kept
    }
