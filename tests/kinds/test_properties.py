"""Declarations resolve to the most specialised kind, or are refused by name."""

import json
from itertools import product

import pytest
from support import mined

from vatmine.errors import InputError
from vatmine.kinds import BUILT_IN, make_kind
from vatmine.kinds.properties import DECLARATIONS, Properties, resolve

ARBORESCENCE = {"directed": True, "cyclic": False, "max_in_degree": 1}


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_kind_is_its_own_declaration(name):
    resolved, options = resolve(DECLARATIONS[name])
    assert resolved == name and not any(options.values())


@pytest.mark.parametrize(
    ("declared", "name", "options"),
    [
        ({"cyclic": False}, "free-tree", {}),
        ({"cyclic": False, "max_degree": 2}, "path", {}),
        ({"cyclic": False, "max_degree": 3}, "free-tree", {"max_degree": 3}),
        ({"max_degree": 2}, "graph", {"max_degree": 2}),
        ({"directed": True, "singly_connected": True}, "free-tree", {"directed": True}),
        (ARBORESCENCE, "free-tree", {"directed": True, "max_in_degree": 1}),
        (ARBORESCENCE | {"rooted": True, "induced": True}, "tree", {"induced": True, "unordered": True}),
        (ARBORESCENCE | {"rooted": True, "max_out_degree": 1}, "sequence", {"induced": False}),
        ({"directed": True, "cyclic": False, "rooted": True}, "dag", {"rooted": True}),
        ({"directed": True, "cyclic": False, "complete": True}, "clique", {"directed": True, "cyclic": False}),
        ({"edges": False, "cyclic": False, "max_degree": 1}, "multiset", {}),
    ],
)
def test_the_most_specialised_kind_is_chosen(declared, name, options):
    assert resolve(Properties(**declared)) == (name, options)


@pytest.mark.parametrize(
    ("declared", "named"),
    [
        ({"ordered": True}, "ordered=True"),
        ({"induced": True}, "induced=True"),
        ({"max_in_degree": 2}, "max_in_degree=2"),
        ({"rooted": True}, "rooted=True"),
        ({"timed": True}, "directed=False"),
        ({"edges": False, "cyclic": True}, "cyclic=True"),
        ({"singly_connected": True, "cyclic": True}, "cyclic=True"),
        (ARBORESCENCE | {"rooted": True, "unique_labels": True}, "unique_labels=True"),
        ({"max_degree": 0}, "max_degree=0"),
        ({"directed": "yes"}, "directed='yes'"),
    ],
)
def test_what_nothing_covers_is_refused_by_name(declared, named):
    with pytest.raises(InputError, match=named):
        resolve(Properties(**declared))


def test_every_graph_declaration_that_resolves_makes_a_kind_that_keeps_it():
    flags = ["directed", "singly_connected", "rooted", "complete", "unique_labels"]
    made = 0
    for *values, cyclic, degree, inward in product(*[(False, True)] * 5, (None, False, True), (None, 2), (None, 1)):
        declared = Properties(
            **dict(zip(flags, values, strict=True)), cyclic=cyclic, max_degree=degree, max_in_degree=inward
        )
        try:
            name, options = resolve(declared)
        except InputError:
            continue
        if name not in ("tree", "sequence"):
            kind = make_kind(name, json.loads(json.dumps(make_kind(name, options).options)))
            assert kind.properties.is_tree == declared.is_tree
            assert set(declared.beyond(kind.properties)) <= ({"cyclic"} if declared.is_tree else set())
            made += 1
    assert made > 100


def test_a_declaration_stands_for_a_name():
    baskets = [["a", "b", "a"], ["a", "a"]]
    assert mined(baskets, kind=DECLARATIONS["multiset"], min_count=2) == mined(baskets, kind="multiset", min_count=2)
