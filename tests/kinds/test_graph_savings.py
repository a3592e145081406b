"""The rules that spare the search embeddings: twin trees in a record, and extensions that are given up early."""

import pytest
from hypothesis import given
from samples import sample
from support import TINY, mined, quick
from test_graph import check, seeds
from test_graph_selections import graph

import vatmine
from vatmine.kinds.graph import Graph


@pytest.mark.parametrize("cap", [Graph.cap, 0])
@pytest.mark.parametrize(
    "record",
    [
        graph("abcbcbd", "01 12 03 34 05 56"),
        graph("abcbcbc", "01 12x 03 34x 05 56y"),
        graph("abbbccc", "01 02 03 14 25 26"),
        graph("abbbccc", "01 02 03 14 25 36 66"),
        graph("bbbaccc", "30 31 32 04 15 26"),
    ],
)
def test_only_trees_that_are_the_same_throughout_are_twins(record, cap, monkeypatch):
    monkeypatch.setattr(Graph, "cap", cap)
    check([record], "graph", False, min_count=1)


@quick(10)
@given(seeds)
def test_a_branch_that_is_repeated_with_changes(rng):
    labels, edges = ["a"], [(0, 0, "")][: rng.randint(0, 1)]
    branch = [(rng.randrange(i + 1), rng.choice("ab")) for i in range(rng.randint(2, 3))]
    for _ in range(6 // len(branch)):
        before = len(labels) - 1
        for parent, label in branch:
            ends = parent and before + parent, len(labels)
            edges.append((*ends[:: rng.choice([1] * 7 + [-1])], ""))
            labels.append(label if rng.random() < 0.9 else "c")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "cap", rng.choice([Graph.cap, 30, 0]))
        options = {"min_count": 1, "only": rng.choice([None, None, "closed"])}
        check([{"labels": labels, "edges": edges}], "graph", rng.random() < 0.5, **options)


def test_alike_branches_of_a_record_are_not_tried_in_every_order():
    """Were they, the last pattern alone would have 16! embeddings."""
    edges = [(a and 3 * leg + a, 3 * leg + b, "") for leg in range(16) for a, b in ((0, 1), (1, 2), (1, 3))]
    record = {"labels": ["a", *"bcd" * 16], "edges": edges}
    (found,) = vatmine.mine([record], kind="graph", min_count=1, only="closed")
    assert len(found.pattern.edges) == 48


@pytest.mark.parametrize("resources", [{}, TINY | {"arena_size": 1200}, {"cap": 0}])
@pytest.mark.parametrize("only", [None, "closed", "maximal"])
def test_an_extension_that_only_the_last_records_have_is_not_given_up(only, resources, monkeypatch):
    resources = dict(resources)
    monkeypatch.setattr(Graph, "cap", resources.pop("cap", Graph.cap))
    ends = ["01 12 13", "01 12 13 11", "01 12 23", "01 12 23 22", "01 12 02", "01 12 02 00"]
    check([graph("abcd", edges) for edges in ends], "graph", False, resources, min_count=2, only=only)


@pytest.mark.parametrize("arena_size", [500, 700, 900])
def test_records_that_may_lack_the_pattern_do_not_hasten_its_being_given_up(arena_size, monkeypatch):
    """The class of `a` is loaded from a page, and each of its records is marked for each member."""
    monkeypatch.setattr(Graph, "cap", 0)
    ends = ["01 12", "03", "03 12", "01 12 33"]
    others = [graph("abcd", edges) for edges in ["12", "12 33", "12 23", "12 23 33", "23", "23 33"]]
    check([graph("abcd", edges) for edges in ends] + others, "graph", False, {"arena_size": arena_size}, min_count=2)


def test_an_extension_that_a_record_lacks_is_not_given_up_for_maximal_patterns():
    ends = ["02", "01 02", "01 02 34", "02 34", "01 02 33 34"]
    check([graph("abcde", edges) for edges in ends * 2], "graph", False, min_count=6, only="maximal")


@pytest.mark.parametrize("kind", ["clique", "graph"])
@pytest.mark.parametrize("arena_size", [1600, 2400, 3200, 4800, 9600])
def test_no_extension_is_given_up_in_a_class_that_is_loaded_from_a_page(kind, arena_size):
    records, options = sample(kind, 20)
    options |= {"min_count": 3, "max_size": 3}
    assert mined(records, **options, arena_size=arena_size) == mined(records, **options, algorithm="apriori")
