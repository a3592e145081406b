"""The options of each generator: their defaults, ranges and help, for Python and the command alike."""

import numbers
from typing import NamedTuple

from vatmine.errors import InputError
from vatmine.options.checks import flag

MOST_IN_TEMPLATES = 1_000_000  # items or edges in all the templates together
MOST_IN_RECORD = 10_000  # on average


class Option(NamedTuple):
    default: float  # an int for an option that takes whole numbers only
    least: float
    most: float
    letter: str  # the papers' name for it, if any
    help: str


_MANY = 1_000_000_000
SHAPES = {
    "itemsets": {
        "size": Option(10.0, 1, 1000, "T", "Mean items in a record."),
        "template_size": Option(4.0, 1, 1000, "I", "Mean items in a template."),
        "labels": Option(1000, 1, _MANY, "N", "Distinct items."),
        "templates": Option(2000, 1, 200_000, "L", "Templates that records are made from."),
        "correlation": Option(0.5, 0, 1, "", "Mean share of a template that is taken from the one before."),
        "corruption": Option(0.5, 0, 1, "", "Mean chance that a copy of a template loses one more item."),
    },
    "sequences": {
        "events": Option(10.0, 1, 1000, "C", "Mean events in a record."),
        "size": Option(2.5, 1, 100, "T", "Mean items in an event."),
        "template_events": Option(4.0, 1, 100, "S", "Mean events in a template."),
        "template_size": Option(1.25, 1, 100, "I", "Mean items in an event of a template."),
        "labels": Option(10_000, 1, _MANY, "N", "Distinct items."),
        "templates": Option(5000, 1, 200_000, "L", "Templates that records are made from."),
        "itemsets": Option(25_000, 1, 200_000, "", "Itemsets that templates are made from."),
        "correlation": Option(0.25, 0, 1, "", "Mean share of a template that is taken from the one before."),
        "corruption": Option(0.25, 0, 1, "", "Mean chance that a copy of a template loses one more item."),
    },
    "trees": {
        "size": Option(5.0, 1, 1000, "T", "Mean nodes in a record."),
        "labels": Option(100, 1, _MANY, "N", "Distinct labels."),
        "nodes": Option(10_000, 1, 200_000, "M", "Most nodes in the master tree."),
        "depth": Option(10, 1, 1000, "D", "Most edges from the master's root to a leaf."),
        "fanout": Option(10, 1, 1000, "F", "Most children of a node."),
    },
    "graphs": {
        "size": Option(20.0, 1, 1000, "T", "Mean edges in a record."),
        "template_size": Option(5.0, 1, 1000, "I", "Mean edges in a template."),
        "labels": Option(20, 1, _MANY, "N", "Distinct vertex labels."),
        "edge_labels": Option(4, 1, _MANY, "E", "Distinct edge labels."),
        "templates": Option(200, 1, 200_000, "L", "Templates that records are made from."),
    },
}


def check(name: str, value: float, option: Option) -> None:
    whole = isinstance(option.default, int)
    if not isinstance(value, numbers.Integral if whole else numbers.Real) or not option.least <= value <= option.most:
        wanted = f"a {'whole ' * whole}number from {option.least:,} to {option.most:,}"
        raise InputError(f"{flag(name)} is {value!r}; give {wanted}")


def settle(model: str, given: dict[str, float]) -> dict[str, float]:
    """The options given, checked, with defaults for the rest."""
    options = SHAPES[model]
    for name, value in given.items():
        if name not in options:
            raise InputError(f"{model} have no option {name}; choose from {', '.join(options)}")
        check(name, value, options[name])
    shape = {name: type(option.default)(given.get(name, option.default)) for name, option in options.items()}
    parts = max(shape.get("templates", 0) * shape.get("template_events", 1), shape.get("itemsets", 0))
    if parts * shape.get("template_size", 0) > MOST_IN_TEMPLATES:
        raise InputError(f"the templates would hold over {MOST_IN_TEMPLATES:,} items or edges; make fewer or smaller")
    if shape.get("events", 1) * shape["size"] > MOST_IN_RECORD:
        raise InputError(f"a record would hold over {MOST_IN_RECORD:,} items; lower --events or --size")
    return shape
