"""Graphs whose pattern edges stand for short paths, against brute force on paths that NetworkX finds."""

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import graph as oracle
from ordered import seeds
from support import TINY, counts_of, mined, quick

import vatmine
from vatmine import Properties
from vatmine.errors import BudgetError

VARIANTS = [(kind, directed) for kind in oracle.KINDS for directed in (False, True) if directed or kind != "dag"]


def chain(labels, bond="-"):
    return {"labels": list(labels), "edges": [(i, i + 1, bond) for i in range(len(labels) - 1)]}


def reach(record, hops, directed):
    paths = nx.all_pairs_shortest_path_length(oracle.network(record["labels"], record["edges"], directed), hops)
    return record | {"edges": [(a, b, "") for a, near in paths for b in near if a != b]}


def drawn(rng):
    """Sparse graphs with loops, repeated edges, and edge labels that vertices have too."""
    names, bonds = rng.choice(["aab", "aabbc", ["a", "a", "b", ""]]), rng.choice([[""], "xa"])

    def graph():
        vertices = rng.randint(3, 5)
        edges = [(*rng.choices(range(vertices), k=2), rng.choice(bonds)) for _ in range(rng.randint(2, 3))]
        return {"labels": rng.choices(names, k=vertices), "edges": edges}

    return [graph() for _ in range(rng.randint(3, 6))]


@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
@quick(10)
@given(seeds, st.sampled_from([{}, TINY]))
def test_against_brute_force(only, rng, tuning):
    records, hops, (kind, directed) = drawn(rng), rng.randint(1, 3), rng.choice(VARIANTS)
    options = {"min_count": rng.randint(1, 2), "only": only, "directed": directed}
    if rng.random() < 0.3:
        options["exclude"] = sorted({label for record in records for label in record["labels"]})[-1:]
    found, shapes = mined(records, kind=kind, max_hops=hops, **options, **tuning), oracle.Shapes()
    numbered = {shapes.number(oracle.network(*pattern)): count for pattern, count in found.items()}
    assert len(numbered) == len(found)
    reaches = [reach(record, hops, directed) for record in records]
    assert numbered == oracle.mine(shapes, reaches, oracle.KINDS[kind], **options)


@pytest.mark.parametrize("tuning", [{}, TINY])
def test_look_ups_and_other_data_see_the_same_reach(tuning, tmp_path):
    records = [chain("axb"), chain("ayyb"), chain("ab"), chain("cazb")]
    family = vatmine.mine(records, kind="graph", max_hops=2, min_count=3, session=tmp_path / "s", **tuning)
    assert list(counts_of(family).values()) == [3]
    assert family.records(chain("ab", "=")) == [0, 2, 3]
    assert family.records(chain("cz")) == [3]
    assert family.count(chain("cb")) == 0
    assert [found.count for found in family.recount([chain("aqb", "~"), chain("aqqb"), chain("bqa")])] == [2]
    family.run.session.close()
    with vatmine.open(tmp_path / "s") as session:
        assert session.family().count(chain("yb")) == 1
        db = session.db(min_count=3, max_hops=2)
        assert [row[0] for row in db.vat(db.id_of(chain("ab")))] == [0, 2, 3]


@pytest.mark.slow
def test_classes_and_outcomes_stay_with_their_records():
    records = [chain("abcab"[: 2 + i % 4] + "cab"[i % 3]) for i in range(14)]
    asked = {"kind": "path", "min_count": 2, "classes": [i % 3 for i in range(14)], "outcomes": list(range(14))}

    def rows(family):
        return sorted(tuple(row) for row in family.to_pandas().drop(columns="pattern").values.tolist())

    expected = rows(vatmine.mine([reach(record, 2, False) for record in records], **asked))
    assert rows(vatmine.mine(records, max_hops=2, **asked, **TINY)) == expected
    assert rows(vatmine.mine(records, max_hops=2, algorithm="apriori", **asked, **TINY)) == expected


def test_a_pattern_may_have_more_edges_than_its_record_has_rows():
    family = vatmine.mine([chain("abcdefgh")], kind=Properties(complete=True, max_hops=7), min_count=1)
    assert len(family) == 2**8 - 8 - 1
    assert max(len(found.pattern.edges) for found in family) == 28


def test_a_reach_that_does_not_fit_is_refused_by_name():
    star = {"labels": ["a"] * 5000, "edges": [(0, leaf) for leaf in range(1, 5000)]}
    with pytest.raises(BudgetError, match=r"record 2: with max_hops=2 it has over"):
        vatmine.mine([chain("aa"), star], kind="graph", max_hops=2, min_count=2, memory="256M")


@pytest.mark.parametrize(("kind", "hops"), [("graph", 0), ("graph", 1.5), ("tree", 2)])
def test_refusals(kind, hops):
    with pytest.raises(vatmine.InputError, match="max_hops"):
        vatmine.mine([chain("ab")], kind=kind, max_hops=hops, min_count=1)
