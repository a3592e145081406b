"""Labels as bytes. Text is UTF-8; any other Python value is 0xFF, which UTF-8 never holds, and then its JSON."""

import json
from collections.abc import Hashable, Iterable
from typing import Any

from vatmine.errors import InputError

TYPED = b"\xff"
LONGEST = 1 << 16
SETS = frozenset([list, set, frozenset])  # of a node's labels; a tuple is one label


def _plain(value: Any) -> Any:
    if hasattr(value, "item"):
        return value.item()
    raise InputError(f"the label {value!r} is a {type(value).__name__}; use text, numbers or tuples of those")


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def spell(label: Hashable) -> bytes:
    if isinstance(label, str):
        return label.encode()
    return TYPED + json.dumps(label, default=_plain).encode()


def value_of(spelled: bytes) -> Any:
    """The label as it was given."""
    if not spelled.startswith(TYPED):
        return spelled.decode()
    return int(spelled[1:]) if spelled[1:].isdigit() else _frozen(json.loads(spelled[1:]))


def text_of(spelled: bytes) -> str:
    """The label as a file shows it."""
    return str(value_of(spelled))


def members_of(node: Any) -> list[Any]:
    """The labels of a node, in an order that is the same in every process."""
    if type(node) not in SETS:
        return [node]
    if not node:
        raise InputError("a node has an empty set of labels; give it at least one")
    if not SETS.isdisjoint(map(type, node)):
        raise InputError("a node's labels hold a further list or set; give text, numbers or tuples of those")
    return node if type(node) is list else sorted(node, key=repr)


def sole_label(node: Any) -> Any:
    """For a pattern that is looked up among nodes of one label each."""
    label, *others = members_of(node)
    if others:
        raise InputError(f"no node that was mined has several labels, as {node!r} has; mine with --label-sets")
    return label


def node_text(labels: Iterable[str]) -> str:
    """A node's labels as they are drawn."""
    distinct = sorted(set(labels))
    return distinct[0] if len(distinct) == 1 else "{" + ", ".join(distinct) + "}"


def order_key(spelled: bytes) -> tuple[int, Any]:
    """Numbers in order of value, then all else in order of spelling."""
    if spelled.startswith(TYPED) and isinstance(value := value_of(spelled), int | float):
        return 0, value
    return 1, spelled
