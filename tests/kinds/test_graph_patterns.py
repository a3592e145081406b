"""Graph patterns: their codes, their relatives and their written forms."""

import json
import random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from oracles import graph as oracle
from support import mined, quick
from test_graph import plain, random_graphs, seeds, variants

import vatmine
from vatmine.errors import InputError
from vatmine.kinds import make_kind
from vatmine.kinds.base import Setting
from vatmine.kinds.graph_pattern import GraphPattern
from vatmine.vat.patterns import codes_of
from vatmine.vat.records import Clock, Records, Shape

LABELS = ["", "a", "b", "c", "x", "y"]


def bound(name, **options):
    kind = make_kind(name, options)
    kind.bind(Setting(Shape.GRAPH, Clock(), np.array([3, 9, 1, 4, 4, 2]), 100))
    return kind


def shuffled(pattern, rng):
    places = rng.sample(range(len(pattern[0])), len(pattern[0]))
    edges = [[places[a], places[b], label] for a, b, label in pattern[1]]
    return {"labels": [pattern[0][places.index(v)] for v in sorted(places)], "edges": rng.sample(edges, len(edges))}


@variants
@quick(3)
@given(seeds)
def test_a_pattern_is_found_however_it_is_numbered(kind, directed, rng):
    records = random_graphs(rng, 6)
    family = vatmine.mine(records, kind=kind, directed=directed, min_count=1)
    for found in rng.sample(list(family), min(8, len(family))):
        assert family.count(shuffled(found.pattern, rng)) == found.count
        networks = [oracle.network(record["labels"], record["edges"], directed) for record in records]
        holders = [i for i, network in enumerate(networks) if oracle.contains(network, oracle.network(*found.pattern))]
        assert list(family.records(found.pattern)) == holders


@pytest.mark.parametrize(
    "graph",
    [nx.petersen_graph(), nx.hypercube_graph(4), nx.wheel_graph(15), nx.windmill_graph(12, 3), nx.balanced_tree(3, 4),
     nx.complete_bipartite_graph(2, 20), nx.random_labeled_tree(60, seed=1), nx.random_regular_graph(3, 24, seed=1)],
)  # fmt: skip
def test_a_symmetric_graph_has_one_code(graph):
    kind, rng, pattern = bound("graph"), random.Random(0), tuple(plain(graph).values())
    (code,) = {tuple(kind.encode(shuffled(pattern, rng), LABELS.index)) for _ in range(5)}
    assert nx.vf2pp_is_isomorphic(kind.decode(code, LABELS).to_networkx(), graph)


@pytest.mark.parametrize(("name", "directed"), [("graph", False), ("dag", True), ("path", False), ("clique", False)])
@quick(4)
@given(seeds)
def test_joining_two_parents_gives_the_pattern_again(name, directed, rng):
    kind = bound(name, directed=directed)
    patterns = list(mined(random_graphs(rng, 6), kind=name, directed=directed, min_count=1))
    for pattern in rng.sample(patterns, min(4, len(patterns))):
        code = kind.encode(pattern, LABELS.index)
        parents = kind.parents(codes_of([code]))[0].tolist()
        if len(parents) > 1 and len(parents[0]) == len(parents[1]):
            joined = kind.join(*parents[:2])
            assert code in joined
            assert all(
                parent in kind.parents(codes_of([each]))[0].tolist() for each in joined for parent in parents[:2]
            )


def test_a_vat_lists_the_vertices_of_each_embedding():
    kind = bound("graph")
    ends = np.array([[-1, -1, -1, 0, 2, 1], [-1, -1, -1, 1, 1, 0]], np.int32)
    record = Records(np.array([0, 6]), np.array([1, 2, 1, 0, 0, 0], np.int32), sources=ends[0], targets=ends[1])
    code = kind.encode({"labels": ["a", "b"], "edges": [[0, 1]]}, LABELS.index)
    assert list(kind.vat_rows(code, record)) == [((1, 0),), ((1, 2),)]


@pytest.mark.parametrize(
    "pattern", [["a"], {"labels": ["a"], "edges": []}, {"labels": "abc", "edges": [[0, 1]]}, ("ab", [(0, 2)]), 7]
)
def test_what_is_no_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="not a graph pattern"):
        bound("graph").encode(pattern, LABELS.index)


def test_an_option_against_the_kind_is_refused():
    with pytest.raises(InputError, match="directed=False"):
        make_kind("dag", {"directed": False})


@pytest.mark.parametrize(
    ("directed", "text"), [(False, "b 'a a' (0-1 x) (1-1 '')"), (True, "b 'a a' (1>0 x) (1>1 '')")]
)
def test_written_forms(tmp_path, directed, text):
    records = [{"labels": ["a a", "b"], "edges": [[0, 1, "x"], [0, 0]]}, {"labels": ["a a"], "edges": []}]
    family = vatmine.mine(records, kind="graph", directed=directed, min_count=1, min_size=2)
    family.write(tmp_path / "found.tsv")
    family.write(tmp_path / "found.jsonl")
    assert (tmp_path / "found.tsv").read_text().splitlines()[1].split("\t")[0] == text
    edges = [[1, 0, "x"] if directed else [0, 1, "x"], [1, 1, ""]]
    assert json.loads((tmp_path / "found.jsonl").read_text())["pattern"] == {"labels": ["b", "a a"], "edges": edges}


def test_parallel_edges_give_a_multigraph():
    graph = GraphPattern(("a", "b"), ((0, 1, "x"), (1, 0, "y"))).to_networkx()
    assert type(graph) is nx.MultiGraph and sorted(label for *_, label in graph.edges(data="label")) == ["x", "y"]
    assert type(GraphPattern(("a", "b"), ((0, 1, "x"), (1, 0, "y")), True).to_networkx()) is nx.DiGraph


@pytest.mark.parametrize("smiles", ["Cn1cnc2c1c(=O)n(C)c(=O)n2C", "C12C3C4C1C5C2C3C45", "N#CC(Cl)=C[Se]C1CC1"])
@pytest.mark.parametrize("numbers", [False, True])
def test_smarts_match_their_molecule(smiles, numbers):
    chem = pytest.importorskip("rdkit.Chem")
    molecule = chem.MolFromSmiles(smiles)
    bonds = dict(zip((1, 2, 3, 1.5), (1, 2, 3, 4) if numbers else "-=#:", strict=True))
    labels = tuple(atom.GetAtomicNum() if numbers else atom.GetSymbol() for atom in molecule.GetAtoms())
    edges = tuple((b.GetBeginAtomIdx(), b.GetEndAtomIdx(), bonds[b.GetBondTypeAsDouble()]) for b in molecule.GetBonds())
    query = chem.MolFromSmarts(GraphPattern(labels, edges).to_smarts())
    assert molecule.HasSubstructMatch(query)
    assert (query.GetNumAtoms(), query.GetNumBonds()) == (len(labels), len(edges))


def test_other_labels_have_no_smarts():
    with pytest.raises(InputError, match="'kin' is not an element"):
        GraphPattern(("kin", "C"), ((0, 1, "-"),)).to_smarts()
