"""Closed and maximal graphs inside the search, and each condition under which a perfect extension ends it."""

import pytest
from hypothesis import given
from support import TINY, mined, quick
from test_graph import DECLARED, check, seeds

import vatmine
from vatmine.kinds.graph import Graph

UNIQUE = DECLARED[5]
BY_PAGES = {"arena_size": 16, "page_size": 64}


def graph(labels, edges):
    """An edge is written as the digits of its ends, and then any label."""
    return {"labels": list(labels), "edges": [(int(edge[0]), int(edge[1]), edge[2:]) for edge in edges.split()]}


def check_both(records, kind="graph", directed=False, **more):
    for only in ("closed", "maximal"):
        check(records, kind, directed, min_count=1 if only == "closed" else len(records), only=only, **more)


@pytest.mark.parametrize("labels", ["abcdeb", "aaaaaa"])
def test_an_edge_that_closes_a_ring_in_only_one_record_is_not_perfect(labels):
    ring, opened = "01v 02w 23x 34y 41z", "05v 02w 23x 34y 41z"
    check_both([graph(labels, ring), graph(labels, opened)])


def test_an_edge_that_every_record_has_but_not_every_embedding_is_not_perfect():
    check_both([graph("abcacd", "01 02 34 45")])
    check_both([graph("acdabc", "01 12 34 35")])


def test_an_edge_in_the_records_of_one_page_is_not_perfect():
    check_both([graph("abcd", "01 02 23"), graph("acdb", "01 12")], resources=BY_PAGES)


def test_an_edge_that_can_still_be_taken_is_not_perfect():
    check_both([graph("abc", "01 02 12")])


def test_nothing_is_perfect_in_a_record_whose_embeddings_are_not_listed(monkeypatch):
    monkeypatch.setattr(Graph, "cap", 0)
    check_both([graph("abcacd", "01 02 34 45")])


def test_an_edge_that_may_come_to_close_a_directed_cycle_is_not_perfect():
    check_both([graph("baaa", "01 20 03 21 32")], "dag", True)


def test_a_vertex_whose_label_may_be_taken_is_not_perfect():
    check_both([graph("abcb", "01x 02 23")], UNIQUE[0], valid=UNIQUE[1])


def test_an_edge_at_a_vertex_that_may_reach_its_bound_is_not_perfect():
    check_both([graph("abcd", "01 02 03")], "path")
    check_both([graph("abcdefg", "01 02 03 14 25 36")], "path")


@pytest.mark.parametrize("resources", [{}, BY_PAGES])
@pytest.mark.parametrize("kind", ["graph", "free-tree", "dag"])
def test_the_subtrees_of_a_shared_tree_are_not_searched(kind, resources):
    """It has over 10^14."""
    edges = [((child - 1) // 3, child, "") for child in range(1, 61)]
    records = [{"labels": list(range(61)), "edges": edges + more} for more in ([], [(0, 0, "")])]
    (found,) = vatmine.mine(records, kind=kind, min_count=2, only="closed", **resources)
    assert (len(found.pattern.edges), found.count) == (60, 2)


def molecules(rng):
    """Variants of one graph, in which an edge is missing, is doubled, or leads to a copy of its end."""
    size, bonds = rng.randint(4, 8), rng.choice([[""], "xxy"])
    labels = rng.choices(rng.choice(["a", "aab", "abcdefg"]), k=size)
    pairs = [rng.sample([v, rng.randrange(max(0, v - 2), v)], 2) for v in range(1, size)]
    edges = [(*pair, rng.choice(bonds)) for pair in pairs + [rng.choices(range(size), k=2) for _ in range(2)]]
    records = []
    for _ in range(3):
        kept = [edge for edge in edges if rng.random() < 0.93]
        source, target, bond = changed = rng.choice(edges)
        kept = [edge for edge in kept if edge != changed or rng.random() < 0.4]
        records.append({"labels": [*labels, labels[target]], "edges": [*kept, (source, size, bond)]})
    return records


@quick(30)
@given(seeds)
def test_judging_in_the_search_agrees_with_the_join(rng):
    records = molecules(rng)
    kind = rng.choice([{"kind": name} for name in ("graph", "graph", "free-tree", "path", "dag")])
    options = kind | {"only": rng.choice(["closed", "maximal"]), "min_count": rng.randint(1, 3)}
    options |= rng.choice([{}, {}, {"directed": True}, {"max_size": 4}, {"top": 5, "ties": True}])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "cap", rng.choice([Graph.cap, Graph.cap, 60, 0]))
        judged = mined(records, **options, **rng.choice([{}, {}, {}, TINY | {"arena_size": 1200}]))
        patch.setattr(Graph, "selects", lambda self, only: False)
        assert judged == mined(records, **options)


@pytest.mark.parametrize("only", ["closed", "maximal"])
def test_both_sides_of_the_highest_threshold_for_the_search_agree(only):
    records = [graph("abcd", "01 12 23"), graph("abca", "01 12 23"), graph("abd", "01 12")]
    copies = Graph.selects_up_to + 1
    wanted = {pattern: count * copies for pattern, count in mined(records, min_count=1, only=only).items()}
    assert mined(records * copies, min_count=copies, only=only) == wanted
