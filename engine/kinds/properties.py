"""The hierarchy of pattern properties. Every pattern is a labelled graph, and a kind is declared by what is true of it.

A declaration resolves to the most specialised built-in kind that covers it. No property is ever ignored: it is implied
by that kind, becomes one of its options, or is refused by name.
"""

from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from typing import Any, NoReturn

from vatmine.kinds import WITH_LABEL_SETS

BOUNDS = ("max_degree", "max_in_degree", "max_out_degree")
OF_JOURNEYS = ("starts_with", "ends_with", "min_events")
GRAPH_PROPERTIES = (
    "directed",
    "cyclic",
    "singly_connected",
    "rooted",
    "complete",
    "unique_labels",
    *BOUNDS,
    "max_hops",
)


@dataclass(frozen=True)
class Properties:
    """What is true of every pattern of a kind. The defaults declare any connected, undirected graph."""

    edges: bool = True  # False for a bag of labels
    directed: bool = False
    cyclic: bool | None = None  # True: it has a cycle, along the edges if they are directed. False: it has none.
    singly_connected: bool = False  # it has no cycle even when directions are ignored
    rooted: bool = False  # one vertex reaches all the others
    ordered: bool = False  # the children of a vertex have an order
    complete: bool = False  # every two vertices are joined
    unique_labels: bool = False  # no two vertices have the same label
    max_degree: int | None = None
    max_in_degree: int | None = None
    max_out_degree: int | None = None
    induced: bool = False  # in a rooted tree or a sequence, an edge matches one edge and not a longer way down
    max_hops: int | None = None  # in a graph, an edge matches a path of up to so many edges, whatever their labels
    label_sets: bool = False  # a node of a tree or a graph holds a set of labels
    timed: bool = False  # edges are taken at increasing times
    starts_with: Hashable = None  # a label of a sequence's first event
    ends_with: Hashable = None  # and of its last
    min_events: int | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name in (*BOUNDS, "max_hops", "min_events"):
                if value is not None and (type(value) is not int or value < 1):
                    _refuse(f"{field.name}={value!r} is not a bound; give a whole number from 1, or None")
            elif field.name not in OF_JOURNEYS and not isinstance(value, bool) and value is not field.default:
                _refuse(f"{field.name}={value!r} is not a property's value; give True or False")

    @property
    def is_tree(self) -> bool:
        """Whether the pattern is a tree once directions are ignored."""
        unbranched = 1 in (self.max_in_degree, self.max_out_degree)
        return self.singly_connected or (self.cyclic is False and (unbranched or not self.directed))

    def beyond(self, other: "Properties") -> dict[str, Any]:
        """The properties that are declared here and that `other` does not declare alike."""
        values = {field.name: (getattr(self, field.name), field.default) for field in fields(self)}
        return {
            name: value for name, (value, default) in values.items() if value not in (default, getattr(other, name))
        }


_TREE = Properties(directed=True, cyclic=False, rooted=True, ordered=True, max_in_degree=1)
DECLARATIONS = {
    "itemset": Properties(edges=False, unique_labels=True),
    "multiset": Properties(edges=False),
    "sequence": replace(_TREE, max_out_degree=1),
    "walk": Properties(directed=True, timed=True),
    "tree": _TREE,
    "free-tree": Properties(singly_connected=True),
    "path": Properties(singly_connected=True, max_degree=2),
    "dag": Properties(directed=True, cyclic=False),
    "clique": Properties(complete=True),
    "graph": Properties(),
}


def _refuse(message: str) -> NoReturn:
    from vatmine.errors import InputError

    raise InputError(message)


def _require_none(uncovered: dict[str, Any], context: str) -> None:
    if uncovered:
        named = ", ".join(f"{name}={value}" for name, value in uncovered.items())
        _refuse(f"no kind covers {named} {context}; change the properties, or define a kind of your own")


def _remaining(properties: Properties, name: str, *implied: str) -> dict[str, Any]:
    return {key: value for key, value in properties.beyond(DECLARATIONS[name]).items() if key not in implied}


def graph_kind_of(p: Properties) -> str:
    """The most specialised kind of subgraph that has these properties."""
    rest = _remaining(p, "graph")
    _require_none({key: rest[key] for key in rest if key not in GRAPH_PROPERTIES}, "outside a rooted tree")
    if not p.directed:
        _require_none({key: rest[key] for key in rest if key in ("rooted", *BOUNDS[1:])}, "with directed=False")
    if p.singly_connected and p.cyclic:
        _require_none({"cyclic": True}, "with singly_connected=True")
    if p.complete:
        return "clique"
    if p.is_tree:
        return "path" if p.max_degree == 2 else "free-tree"
    return "dag" if p.cyclic is False else "graph"


def _rooted_kind(p: Properties) -> tuple[str, dict[str, Any]]:
    name = "sequence" if p.max_out_degree == 1 else "tree"
    rest = _remaining(p, name, "singly_connected", "induced", "max_in_degree")
    journey = {key: rest.pop(key) for key in OF_JOURNEYS if key in rest and name == "sequence"}
    _require_none(rest, f"in a rooted {name}")
    return name, {"induced": p.induced} | ({"unordered": not p.ordered} if name == "tree" else journey)


def resolve(properties: Properties) -> tuple[str, dict[str, Any]]:
    """The name of the most specialised built-in kind that covers a declaration, and the options to make it with."""
    p = properties
    if p.label_sets:
        name, options = resolve(replace(p, label_sets=False))
        _require_none({} if name in WITH_LABEL_SETS else {"label_sets": True}, f"in the kind {name}")
        return name, options | {"label_sets": True}
    if not p.edges:
        name = "itemset" if p.unique_labels else "multiset"
        _require_none({"cyclic": True} if p.cyclic else _remaining(p, name, "cyclic", *BOUNDS), "with edges=False")
        return name, {}
    if p.timed:
        _require_none(_remaining(p, "walk") if p.directed else {"directed": False}, "with timed=True")
        return "walk", {}
    if p.rooted and p.is_tree and not p.cyclic and (p.singly_connected or not p.directed or p.max_in_degree == 1):
        return _rooted_kind(p)
    name = graph_kind_of(p)
    return name, _remaining(p, name, *["cyclic"] * DECLARATIONS[name].is_tree)
