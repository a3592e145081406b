"""A search by hand: joining VATs finds the family, and their bodies list what brute force does."""

from collections import defaultdict
from itertools import combinations, combinations_with_replacement

import pytest
from networkx.algorithms.isomorphism import GraphMatcher
from oracles import graph, sequence, tree, walk
from samples import sample
from support import counts_of

import vatmine
from vatmine.vat.patterns import codes_of

LARGEST = 4


def _itemset_rows(pattern, record):
    return [()] * (set(pattern) <= set(record))


def _sequence_rows(pattern, record):
    return [(time,) for time in sequence.ends(list(enumerate(record, 1))).get(pattern, ())]


def _walk_rows(pattern, record):
    edges = list(set(record))
    return [(edges[last][2],) for last in walk.ends(edges).get(pattern, ())]


def _tree_rows(pattern, record):
    labels, parents = record["labels"], record["parents"]
    for nodes in combinations(range(len(labels)), len(pattern.labels)):
        if tree._tree_on(nodes, labels, parents, False, False) == tree.nested(*pattern):
            yield nodes[:-1], (nodes[-1], nodes[-1] + tree.size(tree.nested(labels, parents, node=nodes[-1])) - 1)


def _graph_rows(pattern, record):
    networks = graph.network(record["labels"], record["edges"], False), graph.network(*pattern)
    matcher = GraphMatcher(*networks, lambda a, b: a["label"] == b["label"], lambda a, b: a["labels"] >= b["labels"])
    return [(tuple(sorted(match, key=match.get)),) for match in matcher.subgraph_monomorphisms_iter()]


ROWS = {
    "itemset": _itemset_rows,
    "sequence": _sequence_rows,
    "walk": _walk_rows,
    "tree": _tree_rows,
    "graph": _graph_rows,
}
THRESHOLDS = {"itemset": 4, "sequence": 5, "walk": 1, "tree": 3, "graph": 2}


def _classes(kind, level):
    """The patterns of a level that have a parent in common."""
    parents, owners = kind.parents(codes_of(level))
    classes = defaultdict(set)
    for parent, owner in zip(parents.tolist(), owners.tolist(), strict=True):
        classes[tuple(parent)].add(level[owner])
    return map(sorted, classes.values()) if classes else [level]


@pytest.mark.parametrize("kind", ROWS)
def test_joined_vats_have_the_counts_of_the_family_and_the_rows_of_the_oracle(kind, tmp_path):
    records, least = sample(kind, 16)[0], THRESHOLDS[kind]
    family = vatmine.mine(records, kind=kind, min_count=least, max_size=LARGEST, session=tmp_path, page_size=600)
    with vatmine.open(tmp_path) as session:
        db = session.db()
        found = level = dict(db.singles())
        for size in range(2, LARGEST + 1):
            pairs = (
                pair for ids in _classes(family.run.kind, [*level]) for pair in combinations_with_replacement(ids, 2)
            )
            level = {id: count for pair in pairs for id, count in db.join(*pair) if count >= least}
            found = found | level
            assert level
            for id in [*level][:: 1 + len(level) // 5]:
                vat, pattern = db.vat(id), db.pattern(id)
                wanted = {(i, *row) for i, record in enumerate(records) for row in ROWS[kind](pattern, record)}
                assert set(vat) == wanted and {len(row) for row in vat} == {len(vat.columns)}
                assert (db.id_of(pattern), vat.size, vat.count) == (id, size, len({row[0] for row in wanted}))
        assert {db.pattern(id): count for id, count in found.items()} == counts_of(family)
