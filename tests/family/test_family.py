"""Queries on a family, against brute force."""

import itertools
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import counts_of, quick

import vatmine
from vatmine.family import figures
from vatmine.family import patterns as families
from vatmine.storage import matcher
from vatmine.storage.family import log as logs

baskets = st.lists(st.sets(st.sampled_from("abcdef"), min_size=1).map(sorted), min_size=1, max_size=9)
SHOP = [list(basket) for basket in ["abc", "ab", "bcd", "abcd", "be", "abf"]]


def frequent(records, least):
    labels = sorted(set().union(*records))
    sets = (itemset for size in range(1, len(labels) + 1) for itemset in itertools.combinations(labels, size))
    counts = {itemset: sum(set(itemset) <= set(record) for record in records) for itemset in sets}
    return {itemset: count for itemset, count in counts.items() if count >= least}


def selected(every, only, records):
    def passes(a):
        above = [count for b, count in every.items() if set(a) < set(b)]
        below = [records, *(count for b, count in every.items() if set(b) < set(a))]
        return {"closed": every[a] not in above, "maximal": not above, "generators": every[a] not in below}[only]

    return {itemset: count for itemset, count in every.items() if passes(itemset)}


def ranked(counts):
    return sorted(counts.items(), key=lambda pair: (-pair[1], len(pair[0]), pair[0]))


def pairs(family):
    return [(found.pattern, found.count) for found in family]


def keep(counts, test):
    return {pattern: count for pattern, count in counts.items() if test(pattern, count)}


@quick(30)
@given(baskets, st.integers(1, 3), st.integers(1, 12))
def test_top_and_sorted(records, least, k):
    family, order = vatmine.mine(records, min_count=least), ranked(frequent(records, least))
    assert pairs(family.sorted()) == order
    top = family.top(k)
    assert pairs(top) == order[:k] and len(top) == len(order[:k])
    assert top.cut_tie == (len(order) > k and order[k][1] == order[k - 1][1])
    assert pairs(family.top(k, ties=True)) == [pair for pair in order if pair[1] >= order[:k][-1][1]]
    assert pairs(top.where(min_size=2)) == [pair for pair in order[:k] if len(pair[0]) > 1]
    assert pairs(family.top(k, by="size")) == sorted(order, key=lambda pair: -len(pair[0]))[:k]


@quick(25)
@given(baskets, st.integers(1, 3), st.sets(st.sampled_from("abcdefz"), min_size=1, max_size=4))
def test_queries(records, least, probe):
    family, every = vatmine.mine(records, min_count=least), frequent(records, least)
    holders = [i for i, record in enumerate(records) if probe <= set(record)]
    assert (family.count(probe), family.records(probe)) == (len(holders), holders)
    assert (probe in family) == (len(holders) >= least)
    label = records[0][0]
    for query, test in [
        (family.subpatterns(probe), lambda p, _: set(p) <= probe),
        (family.superpatterns(probe), lambda p, _: set(p) >= probe),
        (family.containing(label).where(max_size=2), lambda p, _: label in p and len(p) <= 2),
        (family.without(label).where(min_count=2, max_count=3), lambda p, count: label not in p and 2 <= count <= 3),
        (family.filter(lambda found: found.size % 2), lambda p, _: len(p) % 2),
    ]:
        assert counts_of(query) == keep(every, test)
        assert query.summary.support_sum == sum(keep(every, test).values())


@pytest.mark.parametrize("only", ["closed", "maximal", "generators"])
@quick(12)
@given(baskets, st.integers(1, 3))
def test_selections_are_judged_among_all_frequent_patterns(only, records, least):
    every = frequent(records, least)
    expected = selected(every, only, len(records))
    assert counts_of(getattr(vatmine.mine(records, min_count=least), only)()) == expected
    for options in {"max_size": 2}, {"top": 4}, {"only": "closed"}, {"only": "generators", "min_size": 2}:
        family = vatmine.mine(records, min_count=least, **options).containing(records[0][0])
        held = counts_of(family)
        assert counts_of(getattr(family, only)()) == keep(expected, lambda pattern, _, held=held: pattern in held)


def test_a_large_family_is_selected_by_mining_again(monkeypatch):
    monkeypatch.setattr(families, "JOINED_UP_TO", 0)
    family = vatmine.mine(SHOP, min_count=1)
    assert counts_of(family.maximal()) == selected(frequent(SHOP, 1), "maximal", len(SHOP))


def test_a_family_of_2_to_the_80_patterns_answers_without_being_listed():
    family = vatmine.mine([range(80)] * 3 + [[0, 99]], min_count=2)
    assert family.total == 2**80 - 1
    with pytest.raises(OverflowError, match="total"):
        len(family)
    assert [found.pattern for found in family.top(3)] == [(0,), (1,), (2,)]
    assert [found.pattern for found in family.where(min_size=40).top(1)] == [tuple(range(40))]
    assert family.top(5, ties=True).total == 2**80 - 1
    assert family.containing(7).where(size=40).total == math.comb(79, 39)
    assert family.count(range(50)) == 3
    assert pairs(family.maximal()) == [(tuple(range(80)), 3)]


def test_many_pages_and_a_sort_that_spills(monkeypatch):
    monkeypatch.setattr(logs, "PAGE_BYTES", 100)
    monkeypatch.setattr(figures, "GATHERED", 500)
    monkeypatch.setattr(matcher, "WIDEST", 1)
    chance = random.Random(1)
    records = [sorted(chance.sample("abcdefghij", 6)) for _ in range(150)]
    family, every = (
        vatmine.mine(records, min_count=3, quantum=20, arena_size=100_000, order="breadth"),
        frequent(records, 3),
    )
    object.__setattr__(family.run.budget, "work", 40_000)
    assert family.log.pages > 5
    assert pairs(family.sorted()) == ranked(every) and pairs(family.top(200)) == ranked(every)[:200]
    assert counts_of(family.generators()) == selected(every, "generators", 150)
    assert counts_of(family.closed()) == selected(every, "closed", 150)
    object.__setattr__(family.run.budget, "work", 1 << 25)
    assert family.matrix().toarray().tolist() == [[set(p) <= set(r) for p, _ in pairs(family)] for r in records]


def test_the_index_is_kept_in_the_session(tmp_path):
    assert vatmine.mine(SHOP, min_count=2, session=tmp_path / "s").count("ab"[:1]) == 4
    with vatmine.open(tmp_path / "s") as session:
        assert "index" in session.family().run.state.derived
        assert [session.family().count(list(pattern)) for pattern in ["ab", "acd", "be", "az", ""]] == [4, 1, 1, 0, 6]
        assert session.verify() == []


def test_recount_and_matrix_on_other_data():
    family, other = vatmine.mine(SHOP, min_count=4).sorted(), [["b", "z"], ["y"], ["b"]]
    assert pairs(family.recount(other)) == [(("b",), 2), (("a",), 0), (("a", "b"), 0)]
    assert family.recount(other).count(["z"]) == 1
    assert family.matrix(other).toarray().tolist() == [[1, 0, 0], [0, 0, 0], [1, 0, 0]]
    with pytest.raises(vatmine.InputError, match="before recount"):
        family.recount(other).closed()


def test_counts_by_class():
    from scipy.stats import chi2_contingency

    classes = ["y", "x", "x", "y", "z", "x"]
    family = vatmine.mine(SHOP, min_count=2, classes=classes)
    for found in family:
        held = [name for name, record in zip(classes, SHOP, strict=True) if set(found.pattern) <= set(record)]
        assert found.class_counts == {name: held.count(name) for name in "xyz"}
        table = [[held.count(name), classes.count(name) - held.count(name)] for name in "xyz"]
        assert found.chi_square == pytest.approx(chi2_contingency(table, False)[0] if len(held) < 6 else 0)
        rates = [(a / (a + b), (len(held) - a) / (6 - a - b)) for a, b in table]
        assert found.growth_rate == pytest.approx(max(own / rest if rest else math.inf for own, rest in rates))
    scores = [found.chi_square for found in family.sorted("chi_square")]
    assert scores == sorted(scores, reverse=True)
    assert all(found.class_counts for found in family.closed())


def test_labels_that_are_not_in_the_data_are_refused():
    family = vatmine.mine([["milk", "bread"], ["milk"]], min_count=2)
    assert len(family.containing("bread")) == 0
    with pytest.raises(vatmine.InputError, match="nearest is 'milk'"):
        family.containing("mlik")


def sample(kind, chance):
    import networkx

    def graph():
        made = networkx.gnm_random_graph(5, 5, seed=chance)
        networkx.set_node_attributes(made, {node: chance.choice("ab") for node in made}, "label")
        return made

    makers = {
        "sequence": lambda: [chance.sample("abc", chance.randint(1, 2)) for _ in range(4)],
        "multiset": lambda: chance.choices("abc", k=5),
        "walk": lambda: chance.choices("abc", k=5),
        "tree": lambda: {
            "labels": chance.choices("ab", k=5),
            "parents": chance.choice([[-1, 0, 1, 1, 0], [-1, 0, 0, 2, 3]]),
        },
        "graph": graph,
    }
    return [makers[kind]() for _ in range(7)]


@pytest.mark.parametrize(
    "kind, options",
    [(kind, {}) for kind in ["sequence", "multiset", "walk", "tree", "graph"]]
    + [("sequence", {"max_gap": 2}), ("sequence", {"min_gap": 2})],
)
def test_every_kind_is_matched_as_it_is_mined(kind, options):
    records = sample(kind, random.Random(2))
    family = vatmine.mine(records, kind=kind, min_count=3, **options)
    every = counts_of(family)
    assert len(every) > 5 and counts_of(family.recount(records)) == every
    assert family.matrix().sum(axis=0).tolist() == [count for _, count in pairs(family)]
    some = list(every)[:: -(-len(every) // 12)]
    assert [(family.count(pattern), len(family.records(pattern))) for pattern in some] == [
        (every[p],) * 2 for p in some
    ]
    closed, maximal = counts_of(family.closed()), counts_of(family.maximal())
    for pattern in some:
        above = counts_of(family.superpatterns(pattern))
        assert above.pop(pattern) == every[pattern]
        assert (pattern in closed) == (every[pattern] not in above.values()) and (pattern in maximal) == (not above)
        assert all(pattern in counts_of(family.subpatterns(other)) for other in list(above)[:2])
    assert len(family.to_arrow()) == len(family.to_pandas()) == len(family.to_polars()) == len(every)


def test_graph_patterns_become_networkx_graphs():
    family = vatmine.mine(sample("graph", random.Random(2)), kind="graph", min_count=6).sorted()
    assert [(g.number_of_edges(), g.graph["count"]) for g in family.to_networkx()] == [f[1:3] for f in family]
