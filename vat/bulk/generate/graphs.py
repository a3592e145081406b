"""Connected simple graphs, joined together from weighted templates until they are full."""

from typing import NamedTuple

from vatmine.vat.bulk.generate.draws import BLANK, SURE, below, end_line, pick, put_number, uniform
from vatmine.vat.jit import I64, U8, inline, kernel

EDGE = 3  # words: two vertices and a label
GRAPH, HASH, VERTEX, LINK = b"t#ve"


class Templates(NamedTuple):
    sizes: I64  # the distribution of a record's edges
    weights: I64  # the distribution of templates
    edge_labels: int
    label_starts: I64  # by template: its place in `labels`
    labels: I64  # of vertices
    edge_starts: I64  # by template: its place in `edges`
    edges: I64
    held: I64  # one word: the template that comes next, or -1
    record_labels: I64  # room for a record
    record_edges: I64


@inline
def _overlap(labels: I64, others: I64, state: I64) -> tuple[int, int]:
    """A vertex of each graph, with equal labels; or -1 twice."""
    offset = below(state, len(others))
    for vertex in range(len(labels)):
        for i in range(len(others)):
            other = offset + i - (len(others) if offset + i >= len(others) else 0)
            if others[other] == labels[vertex]:
                return vertex, other
    return -1, -1


@inline
def _add_edge(edges: I64, filled: int, source: int, target: int, label: int) -> int:
    edges[filled], edges[filled + 1], edges[filled + 2] = source, target, label
    return filled + EDGE


@inline
def _join(model: Templates, state: I64, template: int, vertices: int, filled: int) -> tuple[int, int]:
    """Add a template by a shared vertex, or else by a new edge. Neither can double an edge."""
    labels = model.labels[model.label_starts[template] : model.label_starts[template + 1]]
    shared, twin = _overlap(labels, model.record_labels[0:vertices], state)
    if shared < 0:
        shared = len(labels)
        if vertices:
            source, target = below(state, vertices), vertices + below(state, len(labels))
            filled = _add_edge(model.record_edges, filled, source, target, 1 + below(state, model.edge_labels))
    for vertex in range(len(labels)):
        if vertex != shared:
            model.record_labels[vertices + vertex - (vertex > shared)] = labels[vertex]
    for edge in range(model.edge_starts[template], model.edge_starts[template + 1], EDGE):
        a, b = model.edges[edge], model.edges[edge + 1]
        source = twin if a == shared else vertices + a - (a > shared)
        target = twin if b == shared else vertices + b - (b > shared)
        filled = _add_edge(model.record_edges, filled, source, target, model.edges[edge + 2])
    return vertices + len(labels) - (twin >= 0), filled


@inline
def _fill(model: Templates, state: I64) -> tuple[int, int]:
    room = EDGE * pick(state, model.sizes)
    vertices = filled = 0
    while filled < room:
        if model.held[0] < 0:
            model.held[0] = pick(state, model.weights)
        template = model.held[0]
        needed = model.edge_starts[template + 1] - model.edge_starts[template]
        if filled and filled + needed > room and uniform(state) < SURE // 2:
            break
        vertices, filled = _join(model, state, template, vertices, filled)
        model.held[0] = -1
    return vertices, filled


@inline
def _put_letter(out: U8, at: int, letter: int) -> int:
    out[at], out[at + 1] = letter, BLANK
    return at + 2


@kernel
def write_graphs(model: Templates, state: I64, first: int, stop: int, out: U8) -> int:
    """Write records `first` to `stop` in the gspan format. Returns the bytes written."""
    at = 0
    for record in range(first, stop):
        vertices, filled = _fill(model, state)
        at = put_number(out, _put_letter(out, _put_letter(out, at, GRAPH), HASH), record)
        end_line(out, at)
        for vertex in range(vertices):
            at = put_number(out, put_number(out, _put_letter(out, at, VERTEX), vertex), model.record_labels[vertex])
            end_line(out, at)
        for edge in range(0, filled, EDGE):
            at = _put_letter(out, at, LINK)
            for word in range(edge, edge + EDGE):
                at = put_number(out, at, model.record_edges[word])
            end_line(out, at)
    return at
