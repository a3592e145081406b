"""The kinds by name. A session stores a name, which is only ever looked up here: it never says what to import."""

import importlib
from typing import TYPE_CHECKING, Any, cast

from vatmine.errors import InputError
from vatmine.options.checks import flag

if TYPE_CHECKING:
    from vatmine.kinds.base import Kind

ENTRY_POINTS = "vatmine.kinds"
BUILT_IN = {
    "itemset": "itemset.Itemset",
    "multiset": "multiset.Multiset",
    "sequence": "sequence.Sequence",
    "walk": "walk.Walk",
    "tree": "tree.Tree",
    "graph": "graph.Graph",
    "free-tree": "graph.FreeTree",
    "path": "graph.Path",
    "dag": "graph.Dag",
    "clique": "graph.Clique",
}
WITH_LABEL_SETS = {"tree": "tree_sets.TreeOfSets"} | dict.fromkeys(
    ["graph", "free-tree", "path", "dag", "clique"], "graph_sets.GraphOfSets"
)
_registered: dict[str, type["Kind"]] = {}


def register_kind(kind: type["Kind"]) -> type["Kind"]:
    """Make a kind known by its `name`. It also works as a class decorator."""
    if kind.name in BUILT_IN:
        raise InputError(f"the kind {kind.name!r} is built in; give yours another name")
    _registered[kind.name] = kind
    return kind


def _built_in(path: str) -> Any:
    module, attribute = path.split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), attribute)


def kind_named(name: str) -> type["Kind"]:
    if name in BUILT_IN:
        return cast("type[Kind]", _built_in(BUILT_IN[name]))
    if name not in _registered:
        from importlib.metadata import entry_points

        installed = entry_points(group=ENTRY_POINTS)
        if name not in installed.names:
            known = ", ".join([*BUILT_IN, *_registered, *sorted(installed.names)])
            raise InputError(f"the kind {name!r} is unknown; install or register it, or choose from {known}")
        _registered[name] = installed[name].load()
    return _registered[name]


def make_kind(name: str, options: dict[str, Any]) -> "Kind":
    if options.get("label_sets") and name in WITH_LABEL_SETS:
        plain = make_kind(name, {option: value for option, value in options.items() if option != "label_sets"})
        return cast("Kind", _built_in(WITH_LABEL_SETS[name])(plain))
    kind = kind_named(name)
    for option in options:
        if option not in kind.option_names:
            raise InputError(f"{flag(option)} does not belong to the kind {name}; leave it out or change --kind")
    return kind(**options)


def check_has_rules(kind: "Kind") -> None:
    if not kind.has_rules:
        raise InputError(f"rules come from itemsets or sequences, not from the kind {kind.name}; change --kind")
