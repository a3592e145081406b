"""Subtrees by brute force: every set of a record's nodes is tried. A tree is `(label, (child, ...))`."""

from collections import Counter
from functools import cache
from itertools import combinations

from oracles.selection import left_out


def flat(tree):
    """The labels and the parents' places, in preorder."""
    labels, parents = [], []

    def visit(node, parent):
        place = len(labels)
        labels.append(node[0])
        parents.append(parent)
        for child in node[1]:
            visit(child, place)

    visit(tree, -1)
    return tuple(labels), tuple(parents)


def nested(labels, parents, unordered=False, node=0):
    children = [nested(labels, parents, unordered, i) for i, parent in enumerate(parents) if parent == node]
    return labels[node], tuple(sorted(children) if unordered else children)


def size(tree):
    return len(flat(tree)[0])


def _tree_on(nodes, labels, parents, induced, unordered):
    """The tree that these nodes form, or None if they have several roots."""
    links = []
    for node in nodes:
        above = parents[node]
        while not induced and above != -1 and above not in nodes:
            above = parents[above]
        links.append(nodes.index(above) if above in nodes else -1)
    return nested([labels[node] for node in nodes], links, unordered) if links.count(-1) == 1 else None


@cache
def subtrees(tree, induced, unordered):
    labels, parents = flat(tree)
    sets = (nodes for number in range(len(labels)) for nodes in combinations(range(len(labels)), number + 1))
    return {_tree_on(nodes, labels, parents, induced, unordered) for nodes in sets} - {None}


def mine(
    records, min_count, induced=False, unordered=False, only=None, min_size=1, max_size=None, include=(), exclude=()
):
    counts = Counter(pattern for record in records for pattern in subtrees(record, induced, unordered))
    frequent = {p: n for p, n in counts.items() if n >= min_count and not set(exclude) & set(flat(p)[0])}
    pairs = [(p, q) for q in frequent for p in subtrees(q, induced, unordered) if p != q] if only else []
    beaten = left_out(only, frequent, pairs, records)
    return {
        p: n
        for p, n in frequent.items()
        if p not in beaten and min_size <= size(p) <= (max_size or size(p)) and set(include) <= set(flat(p)[0])
    }
