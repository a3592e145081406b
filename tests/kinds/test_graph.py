"""Mining graphs, against brute force."""

import random
from collections import Counter
from itertools import combinations, pairwise, permutations

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import graph as oracle
from support import TINY, mined, quick

import vatmine
from vatmine.kinds.graph import FreeTree, Graph
from vatmine.kinds.properties import Properties

VARIANTS = [(kind, directed) for kind in oracle.KINDS for directed in (False, True) if directed or kind != "dag"]
variants = pytest.mark.parametrize(("kind", "directed"), VARIANTS)
seeds = st.integers(0, 1 << 30).map(random.Random)


def random_graphs(rng, most=7):
    """Graphs with few labels, several of them parts of one, with repeated edges and now and then a loop."""
    names, bonds = rng.choice(["a", "a", "aab", "abc"]), rng.choice([[""], [""], "xxy", "ax"])

    def graph():
        vertices = rng.randint(3, 7)
        pairs = [rng.sample(range(vertices), 2) for _ in range(rng.randint(most - 2, most))]
        pairs[0] = pairs[0] if rng.random() < 0.8 else [0, 0]
        return {"labels": rng.choices(names, k=vertices), "edges": [(*pair, rng.choice(bonds)) for pair in pairs]}

    master = graph()
    parts = [master | {"edges": [edge for edge in master["edges"] if rng.random() < 0.85]} for _ in range(3)]
    return parts + [graph() for _ in range(rng.randint(0, 2))]


def check(records, kind, directed, resources=None, valid=None, **options):
    chosen = {"directed": True} if directed and not valid else {}
    found, shapes = mined(records, kind=kind, **chosen, **options, **resources or {}), oracle.Shapes()
    numbered = {shapes.number(oracle.network(*pattern)): count for pattern, count in found.items()}
    assert len(numbered) == len(found)
    assert numbered == oracle.mine(shapes, records, valid or oracle.KINDS[kind], directed, **options)


@variants
@quick(12)
@given(seeds)
def test_all_patterns(kind, directed, rng):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "cap", rng.choice([Graph.cap, Graph.cap, 30, 0]))
        check(random_graphs(rng), kind, directed, min_count=rng.randint(1, 3))


@variants
@quick(3)
@given(seeds)
def test_when_everything_spills(kind, directed, rng):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "cap", rng.choice([Graph.cap, 30]))
        check(random_graphs(rng, 6), kind, directed, TINY | {"order": rng.choice(["depth", "breadth"])}, min_count=2)


@variants
@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
@quick(3)
@given(seeds)
def test_selections_and_filters(kind, directed, only, rng):
    records = random_graphs(rng, 6)
    labels = sorted(
        {label for record in records for label in record["labels"] + [e[2] for e in record["edges"]]} - {""}
    )
    rng.shuffle(labels)
    filters = {"min_size": 2, "max_size": rng.randint(2, 4), "include": labels[:1], "exclude": labels[1:2]}
    chosen = {name: value for name, value in filters.items() if rng.random() < 0.4}
    check(records, kind, directed, min_count=2, only=only, **chosen)


def has_root(graph):
    return any(len(nx.descendants(graph, vertex) | {vertex}) == len(graph) for vertex in graph)


DECLARED = [
    (Properties(cyclic=True), oracle.has_cycle),
    (Properties(directed=True, cyclic=True), oracle.has_cycle),
    (Properties(max_degree=3), lambda g: max(oracle.degrees(g, 0, 1)) <= 3),
    (Properties(directed=True, max_in_degree=1), lambda g: max(oracle.degrees(g, 1)) <= 1),
    (
        Properties(directed=True, cyclic=False, max_out_degree=1),
        lambda g: max(oracle.degrees(g, 0)) <= 1 and not oracle.has_cycle(g),
    ),
    (Properties(unique_labels=True), lambda g: len({label for _, label in g.nodes(data="label")}) == len(g)),
    (Properties(directed=True, rooted=True), has_root),
    (Properties(directed=True, cyclic=False, rooted=True), lambda g: has_root(g) and not oracle.has_cycle(g)),
    (
        Properties(directed=True, cyclic=False, complete=True),
        lambda g: oracle.is_complete(g) and not oracle.has_cycle(g),
    ),
]


@pytest.mark.parametrize(("properties", "valid"), DECLARED)
@quick(4)
@given(seeds)
def test_declared_properties(properties, valid, rng):
    only = rng.choice([None, None, "closed", "maximal", "generators"])
    check(random_graphs(rng, 6), properties, properties.directed, valid=valid, min_count=2, only=only)


def plain(graph):
    graph = nx.convert_node_labels_to_integers(graph)
    return {"labels": ["a"] * len(graph), "edges": [(a, b, "") for a, b in graph.edges]}


def sizes_in(graph, **options):
    return vatmine.count([plain(graph)], min_count=1, **options).by_size


def listed(by_size):
    return [count for _, count in sorted((int(size), count) for size, count in by_size.items())]


def spider(*legs):
    graph = nx.Graph()
    for leg, length in enumerate(legs):
        nx.add_path(graph, ["body", *((leg, joint) for joint in range(length))])
    return graph


@pytest.mark.parametrize(
    ("graph", "kind", "expected"),
    [
        (nx.path_graph(20_000), "graph", [1, 1, 1, 1, 1, 1]),
        (nx.star_graph(1000), "graph", [1, 1, 1, 1, 1, 1]),
        (nx.complete_graph(12), "graph", [1, 1, 3, 5, 12, 30]),
        (nx.complete_graph(12), "free-tree", [1, 1, 2, 3, 6, 11]),
        (nx.complete_graph(12), "clique", [1, 1, 1]),
        (spider(*[2] * 300), "graph", [1, 1, 2, 3, 3, 4]),
    ],
)
def test_awkward_records_of_one_label(graph, kind, expected):
    assert listed(sizes_in(graph, kind=kind, max_size=6)) == expected


@pytest.mark.parametrize("directed", [False, True])
@quick(4)
@given(seeds)
def test_searching_dense_records_agrees_with_listing_their_embeddings(directed, rng):
    graphs = [nx.gnm_random_graph(14, rng.randint(13, 22), seed=rng) for _ in range(2)]
    records = [plain(graph) for graph in (*graphs, spider(1, 1, 1, 2, 2, 2, 2, 3, 3))]
    options = {"kind": "graph", "directed": directed, "min_count": 1, "max_size": 6 if directed else 9}
    listing = mined(records, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "cap", 0)
        assert mined(records, **options) == listing


def test_every_connected_graph_on_seven_vertices_is_found_once():
    atlas = Counter(len(graph.edges) for graph in nx.graph_atlas_g()[2:] if nx.is_connected(graph))
    assert listed(sizes_in(nx.complete_graph(7), kind="graph")) == listed(atlas)


@pytest.mark.parametrize("switch", [None, "prune_automorphisms", "prune_mappings"])
def test_every_free_tree_is_found_once_whatever_is_pruned(switch):
    kind = FreeTree(**{switch: False} if switch else {})
    expected = [nx.number_of_nonisomorphic_trees(vertices) for vertices in range(2, 14)]
    assert listed(sizes_in(nx.complete_graph(13), kind=kind)) == expected


def test_many_alike_branches_need_no_search_of_their_orders():
    # A spider with up to 14 legs of 1 or 2 edges; those with fewer than 3 legs are the 4 paths.
    spiders = sum(legs + 1 for legs in range(3, 15))
    assert vatmine.count([plain(spider(*[2] * 14))], kind="graph", min_count=1).patterns == spiders + 4


def test_cliques_grow_without_the_graphs_between_them():
    graph = nx.gnp_random_graph(24, 0.7, seed=1)
    largest = max(map(len, nx.find_cliques(graph)))
    sizes = {int(size) for size in sizes_in(graph, kind="clique")}
    assert sizes == {len(list(combinations(range(n), 2))) for n in range(2, largest + 1)}


def test_a_large_clique_of_one_label_has_one_pattern_of_each_order():
    assert {int(size) for size in sizes_in(nx.complete_graph(30), kind="clique")} == {
        n * (n - 1) // 2 for n in range(2, 31)
    }


@pytest.mark.parametrize("seed", range(4))
def test_each_labelled_clique_is_found_once(seed):
    rng = random.Random(seed)
    labels = rng.choices("aab"[: 2 + seed % 2], k=7)
    bonds = {frozenset(pair): rng.choice("xxy") for pair in combinations(range(7), 2)}

    def least_form(vertices, labels, bonds):
        return min(
            (*(labels[v] for v in order), *(bonds[frozenset(pair)] for pair in combinations(order, 2)))
            for order in permutations(vertices)
        )

    wanted = [least_form(part, labels, bonds) for n in range(2, 7) for part in combinations(range(7), n)]
    record = {"labels": labels, "edges": [(*pair, bond) for pair, bond in bonds.items()]}
    found = [
        least_form(range(len(each.labels)), each.labels, {frozenset(edge[:2]): edge[2] for edge in each.edges})
        for each in mined([record], kind="clique", min_count=1, max_size=15)
    ]
    assert sorted(found) == sorted(set(wanted))


def test_records_with_wide_numbers_and_many_labels():
    chain = {"labels": list(range(300)), "edges": [(i, i + 1, "") for i in range(299)]}
    hub = {"labels": list(range(300)), "edges": [(150, i, "") for i in range(300) if i != 150]}
    assert listed(vatmine.count([chain, chain], kind="graph", min_count=2, max_size=3).by_size) == [299, 298, 297]
    assert listed(vatmine.count([hub], kind="graph", min_count=1, max_size=2).by_size) == [299, 299 * 298 // 2]


@pytest.mark.parametrize("directed", [False, True])
@quick(10)
@given(seeds)
def test_each_stretch_of_a_long_path_is_found_once(directed, rng):
    period = [(rng.choice("aab"), rng.choice("xxxy"), rng.random() < 0.7) for _ in range(rng.randint(1, 4))]
    links = [link if rng.random() < 0.95 else ("a", "y", True) for link in (period * 40)[:40]]
    edges = [(i, i + 1, bond) if onward else (i + 1, i, bond) for i, (_, bond, onward) in enumerate(links[:-1])]
    record = {"labels": [link[0] for link in links], "edges": edges}

    def spelling(vertices):
        bonds = [(links[min(a, b)][1], directed and links[min(a, b)][2] == (a < b)) for a, b in pairwise(vertices)]
        return tuple(links[v][0] for v in vertices), tuple(bonds)

    stretches = [range(first, last + 1) for first, last in combinations(range(40), 2)]
    distinct = Counter(len(bonds) for _, bonds in {min(spelling(each), spelling(each[::-1])) for each in stretches})
    family = vatmine.mine([record], kind="graph", directed=directed, min_count=1)
    assert listed(family.summary.by_size) == listed(distinct)
    for part in rng.sample(stretches, 20):
        inner = [(a - part[0], b - part[0], bond) for a, b, bond in edges[part[0] : part[-1]]]
        assert {"labels": record["labels"][part[0] : part[-1] + 1], "edges": inner} in family
