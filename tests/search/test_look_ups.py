"""Every look-up of every kind against brute force, with labels that are rare, excluded or not in the data at all."""

import random
from functools import cache

import numpy as np
import pytest
from oracles import graph, itemset, multiset, sequence, tree, walk
from support import counts_of

import vatmine

LABELS = "aaaabbbbccxx"  # x is excluded, and each record may have rare labels of its own


def _tree(rng, pick, nodes):
    parents, path = [-1], [0]
    for node in range(1, nodes):
        del path[rng.randint(1, len(path)) :]
        parents.append(path[-1])
        path.append(node)
    return tuple(pick() for _ in parents), tuple(parents)


def _graph(rng, pick, edges):
    pairs = [(rng.randrange(vertex), vertex) for vertex in range(1, edges + 1)] + [(edges, 0)] * (rng.random() < 0.4)
    return tuple(pick() for _ in range(edges + 1)), tuple((a, b, rng.choice(["-"] * 4 + [pick()])) for a, b in pairs)


def _in_sequence(**bounds):
    return lambda small, large: small in _ends(large, *bounds.items())


@cache
def _ends(events, *bounds):
    return sequence.ends(list(enumerate(events)), **dict(bounds))


def _in_tree(induced, unordered):
    def holds(small, large):
        return tree.nested(*small, unordered) in tree.subtrees(tree.nested(*large), induced, unordered)

    return holds


def _in_graph(directed):
    return lambda small, large: graph.contains(graph.network(*large[:2], directed), graph.network(*small[:2], directed))


def _events(rng, pick, size):
    return tuple(tuple(sorted({pick() for _ in range(rng.randint(1, 2))})) for _ in range(size))


def _labels(rng, pick, size):
    return tuple(pick() for _ in range(size + 1))


def _as_tree(pattern):
    return {"labels": list(pattern[0]), "parents": list(pattern[1])}


def _as_graph(pattern):
    return {"labels": list(pattern[0]), "edges": list(map(list, pattern[1]))}


def _as_events(pattern):
    return list(map(list, pattern))


def _in_walk(small, large):
    return small in walk.ends(walk.trail(large))


def _in_bag(small, large):
    return tuple(sorted(small)) in multiset.mine([large])


# Options; a random pattern, which also serves as a record; a pattern as a record; whether one is in another.
CASES = {
    "itemset": ({"kind": "itemset"}, _labels, list, lambda a, b: tuple(sorted({*a})) in itemset.frequent([b], 1)),
    "multiset": ({"kind": "multiset"}, _labels, list, _in_bag),
    "sequence": ({"kind": "sequence"}, _events, _as_events, _in_sequence()),
    "induced sequence": ({"kind": "sequence", "induced": True}, _events, _as_events, _in_sequence(induced=True)),
    "gapless sequence": ({"kind": "sequence", "max_gap": 1}, _events, _as_events, _in_sequence(max_gap=1)),
    "trail": ({"kind": "walk"}, _labels, list, _in_walk),
    "walk": ({"kind": "walk"}, _labels, walk.trail, _in_walk),
    "tree": ({"kind": "tree"}, _tree, _as_tree, _in_tree(False, False)),
    "free siblings": ({"kind": "tree", "induced": True, "unordered": True}, _tree, _as_tree, _in_tree(True, True)),
    **{kind: ({"kind": kind}, _graph, _as_graph, _in_graph(False)) for kind in ("graph", "path", "clique")},
    "dag": ({"kind": "dag"}, _graph, _as_graph, _in_graph(True)),
}


def _drawn(rng, draw, number, size, strangers):
    return [
        draw(rng, lambda i=i: rng.choice([*LABELS, *(f"{name}{i}" for name in strangers)]), size) for i in range(number)
    ]


@pytest.mark.parametrize("case", CASES)
def test_look_ups_with_labels_outside_the_alphabet(case):
    (options, draw, as_record, holds), rng = CASES[case], random.Random(case)
    records, others = _drawn(rng, draw, 14, 4, "pq"), _drawn(rng, draw, 6, 4, "qu")
    family = vatmine.mine(list(map(as_record, records)), **options, min_count=2, exclude=["x"])
    patterns = list(counts_of(family))
    asked = [*records, *others, *_drawn(rng, draw, 14, 1, "pu"), *_drawn(rng, draw, 14, 2, "pu"), *patterns[::7]]
    assert len(patterns) > 2 and not {"x", "p0", "q0"} & set(family.run.alphabet.values)
    for pattern in asked:
        holders = [i for i, record in enumerate(records) if holds(pattern, record)]
        below, above = {p for p in patterns if holds(p, pattern)}, {p for p in patterns if holds(pattern, p)}
        assert (family.count(pattern), family.records(pattern)) == (len(holders), holders), pattern
        assert set(counts_of(family.subpatterns(pattern))) == below, pattern
        assert set(counts_of(family.superpatterns(pattern))) == above, pattern
        assert (pattern in family) == bool(below & above), pattern
    for rows, data in ((records, None), (others, list(map(as_record, others)))):
        table = np.array([[holds(pattern, row) for pattern in patterns] for row in rows])
        assert family.matrix(data).toarray().tolist() == table.tolist()
    assert counts_of(family.recount(data)) == dict(zip(patterns, table.sum(0).tolist(), strict=True))


@pytest.mark.parametrize("case", ["itemset", "sequence", "induced sequence"])
def test_recommending_for_records_with_such_labels(case):
    (options, draw, as_record, holds), rng = CASES[case], random.Random(case)
    records = _drawn(rng, draw, 14, 4, "pq")
    rules = vatmine.mine(list(map(as_record, records)), **options, min_count=2, exclude=["x"]).rules()
    every, offered = list(rules), 0
    for record in [*records, *_drawn(rng, draw, 10, 2, "pu")]:
        fresh = [rule for rule in every if case != "itemset" or not set(rule.consequent) & set(record)]
        wanted = {rule.consequent for rule in fresh if holds(rule.antecedent, record)}
        assert {rule.consequent for rule in rules.recommend(record, k=len(every))} == wanted
        offered += len(wanted)
    assert offered
