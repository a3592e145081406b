"""Frequent subgraphs by brute force: every connected set of edges of every record, compared by NetworkX's matcher.

A graph is a dict of `labels` and `edges`, as in the JSON form.
"""

from collections import defaultdict
from itertools import combinations

import networkx as nx
from networkx.algorithms import isomorphism


def network(labels, edges, directed):
    """One NetworkX edge stands for all the labels between its ends."""
    graph = nx.DiGraph() if directed else nx.Graph()
    for a, b, label in edges:
        graph.add_edge(a, b, labels=graph.get_edge_data(a, b, {}).get("labels", frozenset()) | {label})
    nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
    return graph


def edges_of(graph):
    return [(a, b, label) for a, b, labels in graph.edges(data="labels") for label in labels]


def size(graph):
    return len(edges_of(graph))


def labels_of(graph):
    return {label for _, label in graph.nodes(data="label")} | {edge[2] for edge in edges_of(graph)}


def contains(large, small):
    matcher = isomorphism.DiGraphMatcher if large.is_directed() else isomorphism.GraphMatcher
    match = matcher(large, small, lambda a, b: a["label"] == b["label"], lambda a, b: a["labels"] >= b["labels"])
    return match.subgraph_is_monomorphic()


def fingerprint(graph):
    def end(vertex):
        return graph.nodes[vertex]["label"], graph.degree(vertex)

    order = list if graph.is_directed() else sorted
    return tuple(sorted((*order([end(a), end(b)]), label) for a, b, label in edges_of(graph)))


class Shapes:
    """Numbers for graphs, the same for those that are isomorphic."""

    def __init__(self):
        self.graphs, self.alike = [], defaultdict(list)

    def number(self, graph):
        alike = self.alike[fingerprint(graph)]
        for number in alike:
            if contains(self.graphs[number], graph):
                return number
        alike.append(len(self.graphs))
        self.graphs.append(graph)
        return alike[-1]


def degrees(graph, *ends):
    return [sum(edge[end] == vertex for edge in edges_of(graph) for end in ends) for vertex in graph]


def has_cycle(graph):
    return not nx.is_directed_acyclic_graph(graph) if graph.is_directed() else size(graph) >= len(graph)


def is_complete(graph):
    return all(graph.has_edge(a, b) or graph.has_edge(b, a) for a, b in combinations(graph, 2))


KINDS = {
    "graph": lambda graph: True,
    "free-tree": lambda graph: size(graph) < len(graph),
    "path": lambda graph: size(graph) < len(graph) and max(degrees(graph, 0, 1)) <= 2,
    "dag": lambda graph: not has_cycle(graph),
    "clique": is_complete,
}


def subgraphs(record, directed, most):
    edges = edges_of(network(record["labels"], record["edges"], directed))
    level = {frozenset([edge]) for edge in edges}
    for _ in range(most):
        yield from (network(record["labels"], chosen, directed) for chosen in level)
        level = {
            chosen | {edge}
            for chosen in level
            for edge in edges
            if edge not in chosen and any({*edge[:2]} & {*other[:2]} for other in chosen)
        }


def counts(shapes, records, directed, most=99):
    found = defaultdict(int)
    for record in records:
        for number in {shapes.number(graph) for graph in subgraphs(record, directed, most)}:
            found[number] += 1
    return found


def mine(shapes, records, valid, directed, min_count, only=None, min_size=1, max_size=99, include=(), exclude=()):
    """{number of the shape: count} for the patterns that `valid` accepts."""
    graphs = shapes.graphs
    frequent = {
        number: count
        for number, count in counts(shapes, records, directed, 99 if only else max_size).items()
        if count >= min_count and valid(graphs[number]) and not labels_of(graphs[number]) & set(exclude)
    }
    sizes = {number: size(graphs[number]) for number in frequent}

    def within(small, large):
        return sizes[small] < sizes[large] and contains(graphs[large], graphs[small])

    def selected(number):
        equals = [other for other in frequent if frequent[other] == frequent[number]]
        if only == "generators":
            return frequent[number] < len(records) and not any(within(other, number) for other in equals)
        return not only or not any(within(number, other) for other in (equals if only == "closed" else frequent))

    return {
        number: count
        for number, count in frequent.items()
        if min_size <= sizes[number] <= max_size and labels_of(graphs[number]) >= set(include) and selected(number)
    }
