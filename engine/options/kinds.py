"""The kind of pattern, and the options of the built-in kinds, which each kind checks for itself."""

from datetime import timedelta
from typing import Any

from vatmine.options.option import Number, Option, Options, Switch, Whole, options, switch, whole

Time = Option[Number | timedelta, Any]


@options
class KindOptions(Options):
    section = "Kinds of pattern"

    kind: Option[Any, Any] = Option(
        "KIND",
        "itemset, multiset, sequence, walk, tree, graph, free-tree, path, dag or clique. By default, the input's own.",
        is_common=True,
    )
    min_gap: Time = Option("TIME", "Sequences: the least time between two events of a pattern.")
    max_gap: Time = Option("TIME", "Sequences: the most time between two events: 30, or with dates 15min, 7d.")
    max_span: Time = Option("TIME", "Sequences: the most time from the first event to the last.")
    induced: Switch = switch("Sequences: consecutive events. Trees: a parent stays a parent.")
    unordered: Switch = switch("Trees: ignore the order of children.")
    directed: Switch = switch("Graphs: edges have a direction.")
    max_hops: Whole = whole("L", "Graphs: an edge of a pattern stands for a path of at most L edges, with any labels.")
    label_sets: Switch = switch("Trees and graphs: nodes hold sets of labels. Implied if any node has several.")
