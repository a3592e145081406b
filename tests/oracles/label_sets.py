"""Trees and graphs whose nodes hold sets, by brute force: every part of a record, with every choice of subsets.

A pattern is known by its `key`: the least of its written forms.
"""

from collections import Counter
from itertools import combinations, permutations, product

from oracles import graph, tree
from oracles.selection import left_out


def subsets(labels):
    return [each for size in range(len(labels)) for each in combinations(sorted(labels), size + 1)]


class Trees:
    def __init__(self, induced=False, unordered=False):
        self.induced, self.unordered = induced, unordered

    def key(self, labels, parents):
        return tree.nested([tuple(sorted(held)) for held in labels], parents, self.unordered)

    def parts(self, key):
        labels, parents = tree.flat(key)
        shapes = tree.subtrees(tree.nested(range(len(labels)), parents), self.induced, False)
        return {
            self.key(chosen, links)
            for nodes, links in map(tree.flat, shapes)
            for chosen in product(*(subsets(labels[node]) for node in nodes))
        }

    def size(self, key):
        return sum(map(len, tree.flat(key)[0]))


class Graphs:
    def __init__(self, kind="graph", directed=False):
        self.valid, self.directed = graph.KINDS[kind], directed

    def key(self, labels, edges, *_):
        ends = tuple if self.directed else sorted
        labels = [tuple(sorted(held)) for held in labels]
        return min(
            (tuple(sorted(labels)), tuple(sorted({(*ends([order.index(a), order.index(b)]), x) for a, b, x in edges})))
            for order in permutations(range(len(labels)))
            if [labels[vertex] for vertex in order] == sorted(labels)
        )

    def parts(self, key):
        found = set()
        for part in filter(self.valid, graph.subgraphs({"labels": key[0], "edges": key[1]}, self.directed, 99)):
            vertices = list(part)
            edges = [(vertices.index(a), vertices.index(b), label) for a, b, label in graph.edges_of(part)]
            found |= {self.key(chosen, edges) for chosen in product(*(subsets(key[0][v]) for v in vertices))}
        return found

    def size(self, key):
        return len(key[1]) + sum(len(held) - 1 for held in key[0])


def counts(kind, records):
    return Counter(part for record in records for part in kind.parts(kind.key(*record.values())))


def mine(kind, records, min_count, only=None, max_size=99):
    frequent = {key: count for key, count in counts(kind, records).items() if count >= min_count}
    pairs = [(p, q) for q in frequent for p in kind.parts(q) if p != q] if only else []
    beaten = left_out(only, frequent, pairs, records)
    return {key: count for key, count in frequent.items() if key not in beaten and kind.size(key) <= max_size}
