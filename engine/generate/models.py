"""Each generator's model, drawn once from the seed, and the loop that has a kernel write records from it."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from vatmine.buffer.budget import MB
from vatmine.errors import InputError
from vatmine.generate.chance import Chance, poisson_sizes
from vatmine.vat.bulk.generate.draws import SURE, TOKEN
from vatmine.vat.bulk.generate.graphs import EDGE, Templates, write_graphs
from vatmine.vat.bulk.generate.quest import ITEM_BITS, Quest, write_quest
from vatmine.vat.bulk.generate.trees import Master, write_trees
from vatmine.vat.jit import I64
from vatmine.vat.texts import starts_of

_SPREAD = 0.316  # of the templates' corruption: a variance of 0.1
_CYCLES = 0.2  # the chance that a template's edge tries to close a cycle


class Model(NamedTuple):
    write: Callable[[Any, I64, int, int, Any], int]
    tables: tuple[Any, ...]
    tokens: int  # the most in a record


def _words(values: Iterable[int]) -> I64:
    return np.fromiter(values, np.int64)


def _room(size: int) -> I64:
    return np.zeros(size, np.int64)


def _ragged(lists: list[list[int]]) -> tuple[I64, I64]:
    return starts_of(map(len, lists)), _words(itertools.chain.from_iterable(lists))


def _inherited(chance: Chance, previous: list[int], size: int, correlation: float) -> list[int]:
    return chance.some(previous, min(size, int(size * correlation * chance.exponential() + 0.5)))


def _itemset_templates(chance: Chance, count: int, mean: float, labels: int, correlation: float) -> list[list[int]]:
    sizes, templates = poisson_sizes(mean), list[list[int]]()
    for _ in range(count):
        size = min(chance.pick(sizes), labels)
        items = set(_inherited(chance, templates[-1] if templates else [], size, correlation))
        while len(items) < size:
            items.add(1 + chance.below(labels))
        templates.append(sorted(items))
    return templates


def _quest(chance: Chance, templates: list[list[int]], events: float | None, size: float, corruption: float) -> Model:
    spread = min(_SPREAD, corruption)  # so that 0 means none at all
    losses = _words(int((corruption + spread * chance.normal()) * SURE) for _ in templates)
    lengths, sizes = _words(poisson_sizes(events or 1)), _words(poisson_sizes(size))
    held = _room(max(map(len, templates)) + 2)
    record = _room(len(sizes) + int(2 * len(lengths) * size) + len(held))
    weights, turns, places = _words(chance.weights(len(templates))), _room(len(lengths)), _room(len(lengths))
    tables = Quest(bool(events), lengths, sizes, weights, losses, *_ragged(templates), held, turns, places, record)
    return Model(write_quest, tables, 2 * len(record) + 1)


def _itemsets(
    chance: Chance,
    size: float,
    template_size: float,
    labels: int,
    templates: int,
    correlation: float,
    corruption: float,
) -> Model:
    drawn = _itemset_templates(chance, templates, template_size, labels, correlation)
    return _quest(chance, drawn, None, size, corruption)


def _sequences(
    chance: Chance,
    events: float,
    size: float,
    template_events: float,
    template_size: float,
    labels: int,
    templates: int,
    itemsets: int,
    correlation: float,
    corruption: float,
) -> Model:
    table = _itemset_templates(chance, itemsets, template_size, labels, correlation)
    weights, lengths = chance.weights(itemsets), poisson_sizes(template_events)
    drawn, parts = [], list[int]()
    for _ in range(templates):
        length = chance.pick(lengths)
        parts = _inherited(chance, parts, length, correlation)
        while len(parts) < length:
            parts.insert(chance.below(len(parts) + 1), chance.pick(weights))
        drawn.append([event << ITEM_BITS | item for event, part in enumerate(parts) for item in table[part]])
    return _quest(chance, drawn, events, size, corruption)


def _grow(chance: Chance, nodes: int, depth: int, fanout: int) -> list[list[int]]:
    """The children of each node of a master tree, grown at random leaves."""
    children, leaves = [list[int]()], [(0, 0)]
    while leaves and len(children) < nodes:
        at = chance.below(len(leaves))
        (node, level), leaves[at] = leaves[at], leaves[-1]
        leaves.pop()
        for _ in range(min(1 + chance.below(fanout), nodes - len(children))):
            children[node].append(len(children))
            if level + 1 < depth:
                leaves.append((len(children), level + 1))
            children.append([])
    return children


def _scaled(parents: list[int], shares: list[float], size: float) -> list[float]:
    """The shares times the factor, found by bisection, at which a record has `size` nodes on average."""
    low, high = 0.0, float(1 << 16)
    for _ in range(28):
        factor, reached, mean = (low + high) / 2, [1.0], 1.0
        for parent, share in zip(parents[1:], shares[1:], strict=True):
            reached.append(reached[parent] * min(share * factor, 1.0))
            mean += reached[-1]
            if mean > size:
                break
        low, high = (low, factor) if mean > size else (factor, high)
    return [min(share * low, 1.0) for share in shares]


def _trees(chance: Chance, size: float, labels: int, nodes: int, depth: int, fanout: int) -> Model:
    children = _grow(chance, nodes, depth, fanout)
    if size > len(children):
        raise InputError(f"the master tree has {len(children)} nodes; lower --size or raise --nodes, --depth, --fanout")
    parents, depths, shares = list[int](), list[int](), list[float]()
    stack = [(0, 0, 0, 1.0)]
    while stack:
        node, parent, level, share = stack.pop()
        weights = [1 + chance.below(1000) for _ in range(len(children[node]) + 1)]  # the last is for going no further
        total = sum(weights)
        stack += [(child, len(parents), level + 1, weights[i] / total) for i, child in enumerate(children[node])]
        parents.append(parent)
        depths.append(level)
        shares.append(share)
    ends = list(range(1, len(parents) + 1))
    for node in reversed(range(len(parents))):
        ends[parents[node]] = max(ends[parents[node]], ends[node])
    chances = _words(int(share * SURE) for share in _scaled(parents, shares, size))
    names = _words(1 + chance.below(labels) for _ in parents)
    chosen = _room(min(len(parents), int(100 * size)))
    return Model(write_trees, Master(names, _words(depths), _words(ends), chances, chosen), 2 * len(chosen) + 2)


def _graph_template(chance: Chance, size: int, edge_labels: int) -> tuple[int, list[int]]:
    """The number of vertices, and the edges, of a connected simple graph."""
    vertices, edges = 1, dict[tuple[int, int], int]()
    while len(edges) < size:
        a, b = sorted([chance.below(vertices), chance.below(vertices)])
        if chance.uniform() >= _CYCLES or a == b or (a, b) in edges:
            a, b, vertices = chance.below(vertices), vertices, vertices + 1
        edges[a, b] = 1 + chance.below(edge_labels)
    return vertices, [word for ends, label in edges.items() for word in (*ends, label)]


def _graphs(chance: Chance, size: float, template_size: float, labels: int, edge_labels: int, templates: int) -> Model:
    sizes, template_sizes = poisson_sizes(size), poisson_sizes(template_size)
    drawn = [_graph_template(chance, chance.pick(template_sizes), edge_labels) for _ in range(templates)]
    names = [[1 + chance.below(labels) for _ in range(vertices)] for vertices, _ in drawn]
    most = len(sizes) + len(template_sizes) + 1
    lists = (*_ragged(names), *_ragged([edges for _, edges in drawn]))
    rooms = (_words([-1]), _room(most), _room(EDGE * most))
    tables = Templates(_words(sizes), _words(chance.weights(templates)), edge_labels, *lists, *rooms)
    return Model(write_graphs, tables, 7 * most + 3)


_MODELS: dict[str, Callable[..., Model]] = {
    "itemsets": _itemsets,
    "sequences": _sequences,
    "trees": _trees,
    "graphs": _graphs,
}


def stream(name: str, records: int, seed: int, shape: dict[str, float]) -> Iterator[bytes]:
    chance = Chance(seed)
    model = _MODELS[name](chance, **shape)
    state = _words(chance.below(SURE) << 31 | chance.below(SURE) | 1 for _ in range(4))
    return _blocks(model, state, records)


def _blocks(model: Model, state: I64, records: int) -> Iterator[bytes]:
    step = max(16 * MB // (TOKEN * model.tokens), 1)
    out = np.empty(step * TOKEN * model.tokens, np.uint8)  # room for the worst case, of which little is touched
    for first in range(0, records, step):
        yield out[: model.write(model.tables, state, first, min(first + step, records), out)].tobytes()
