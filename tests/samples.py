"""A seeded input of each kind, with a few thousand frequent patterns at most."""

import random

import pytest


def _tree(rng, nodes):
    parents, path = [-1], [0]
    for node in range(1, nodes):
        del path[rng.randint(1, len(path)) :]
        parents.append(path[-1])
        path.append(node)
    return {"labels": rng.choices("abc", k=nodes), "parents": parents}


def _graph(rng, vertices):
    pairs = [(a, b) for a in range(vertices) for b in range(a) if rng.random() < 0.45]
    return {
        "labels": rng.choices("abc", k=vertices),
        "edges": [[*rng.sample(pair, 2), rng.choice("xy")] for pair in pairs],
    }


_RECORDS = {
    "itemset": (lambda rng: rng.sample("abcdefghijklm", 7), 4),
    "multiset": (lambda rng: rng.choices("abcde", k=9), 3),
    "sequence": (lambda rng: [rng.sample("abcde", rng.randint(1, 2)) for _ in range(5)], 6),
    "walk": (lambda rng: [(*rng.sample("abcd", 2), rng.randrange(6)) for _ in range(8)], 3),
    "tree": (lambda rng: _tree(rng, 8), 4),
    **{kind: (lambda rng: _graph(rng, 6), 3) for kind in ("graph", "free-tree", "path", "dag", "clique")},
}
KINDS = list(_RECORDS)
EVERY_KIND = [pytest.param(kind, marks=() if kind in ("itemset", "sequence") else pytest.mark.slow) for kind in KINDS]


def sample(kind, records=40):
    """The records, and the options to mine them with."""
    rng, (record, min_count) = random.Random(kind), _RECORDS[kind]
    return [record(rng) for _ in range(records)], {"kind": kind, "min_count": min_count * records // 40}
