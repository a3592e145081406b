"""Trees and graphs given one at a time: as their JSON forms, objects with those attributes, or NetworkX graphs."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from operator import index
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import InputError
from vatmine.options.labels import SETS, members_of
from vatmine.readers.counting import Count
from vatmine.readers.objects.node_labels import label_attribute
from vatmine.readers.sizes import groups_of, size_of
from vatmine.readers.source import Job, Stream
from vatmine.readers.values import Speller, as_label, number_values
from vatmine.vat.records import FURTHER, Batch, Records, Shape
from vatmine.vat.texts import starts_of, texts_of

ROW = 28  # what a node or an edge counts for beside its label, as its Python objects are large


class Structure(NamedTuple):
    """One record's columns, as in `Records`."""

    labels: list[Any]
    sources: list[int]
    targets: list[int]
    id: Any = None


def tree(labels: Iterable[Any], parents: Iterable[int], id: Any = None) -> Structure:
    made = Structure(list(labels), list(map(index, parents)), [], id)
    if len(made.labels) != len(made.sources) or made.sources[:1] != [-1]:
        raise ValueError("a tree needs a parent for each label, and -1 for the first")
    path = [0]
    for node, parent in enumerate(made.sources[1:], 1):
        while path and path[-1] != parent:
            path.pop()
        if not path:
            raise ValueError(f"node {node} cannot have the parent {parent}; list the nodes in preorder")
        path.append(node)
    return made


def graph(labels: Iterable[Any], edges: Iterable[Any], id: Any = None) -> Structure:
    names = list(labels)
    vertices = len(names)
    made = Structure(names, [-1] * vertices, [-1] * vertices, id)
    for source, target, *label in edges:
        if not (0 <= index(source) < vertices and 0 <= index(target) < vertices) or len(label) > 1:
            raise ValueError(
                f"the edge {[source, target, *label]} is not [from, to, label] with vertices below {vertices}"
            )
        made.labels.append(label[0] if label else "")
        made.sources.append(source)
        made.targets.append(target)
    return made


def with_further_rows(given: Structure) -> Structure:
    """A node that holds a set keeps one label, and each other gets a row of its own."""
    if SETS.isdisjoint(map(type, given.labels)):
        return given
    labels, sources = list(given.labels), list(given.sources)
    for row, held in enumerate(given.labels):
        if type(held) in SETS:
            if given.targets and given.targets[row] >= 0:
                raise ValueError("an edge has a list or set for its label; give an edge for each")
            labels[row], *others = members_of(held)
            labels += others
            sources += [FURTHER - row] * len(others)
    targets = given.targets and given.targets + [-1] * (len(labels) - len(given.targets))
    return Structure(labels, sources, targets, given.id)


def _networkx_graph(network: Any, attribute: str) -> Structure:
    rows = {node: row for row, node in enumerate(network)}
    labels = [data.get(attribute, node) for node, data in network.nodes(data=True)]
    edges = [(rows[a], rows[b], label) for a, b, label in network.edges(data="label", default="")]
    return graph(labels, edges, network.graph.get("id", network.name or None))


def _networkx_tree(network: Any, attribute: str) -> Structure:
    if network.is_directed():
        root = next((node for node, degree in network.in_degree if not degree), None)
    else:
        root = network.graph.get("root", next(iter(network), None))
    labels: list[Any] = []
    parents: list[int] = []
    seen, stack = {root}, [(root, -1, None)] if root in network else []
    while stack:
        node, parent, edge = stack.pop()
        label = network.nodes[node].get(attribute, node)
        children = [(b, len(labels), name) for _, b, name in network.edges(node, data="label") if b not in seen]
        labels.append(label if edge is None or edge == "" else [f"{edge}:{each}" for each in members_of(label)])
        parents.append(parent)
        seen.update(child for child, _, _ in children)
        stack.extend(reversed(children))
    if not len(labels) == len(seen) == len(network) == network.number_of_edges() + 1:
        raise ValueError("the graph is not a tree with edges that lead away from one root; mine it as a graph")
    return Structure(labels, parents, [], network.graph.get("id", network.name or None))


def _part(record: Any, name: str) -> Any:
    return record.get(name) if isinstance(record, Mapping) else getattr(record, name, None)


def _structures(records: Iterable[tuple[int, Any]], shape: Shape, job: Job) -> Iterator[Structure]:
    links, build = ("parents", tree) if shape is Shape.TREE else ("edges", graph)
    for number, record in records:
        try:
            if hasattr(record, "adj"):
                if shape is Shape.GRAPH and record.is_directed() != job.directed:
                    raise ValueError("directed and undirected graphs are mixed; convert them to one type")
                convert = _networkx_tree if shape is Shape.TREE else _networkx_graph
                yield with_further_rows(convert(record, label_attribute(record, job)))
            elif _part(record, "labels") is None or _part(record, links) is None:
                raise ValueError(f'a {shape} needs "labels" and "{links}"')
            else:
                yield with_further_rows(build(_part(record, "labels"), _part(record, links), _part(record, "id")))
        except (ValueError, TypeError) as error:
            raise InputError(f"{job.name}, record {number}: {getattr(error, 'message', error)}") from None


def batch_of(group: list[Structure], first: int, has_ids: bool, speller: Speller) -> Batch:
    codes, labels = number_values(list(chain.from_iterable(each.labels for each in group)), speller)
    sources = np.fromiter(chain.from_iterable(each.sources for each in group), np.int32)
    targets = np.fromiter(chain.from_iterable(each.targets for each in group), np.int32)
    records = Records(starts_of(len(each.labels) for each in group), codes, sources=sources, targets=targets)
    if not has_ids:
        return Batch(records, labels)
    ids = (as_label(number) if each.id is None else speller(each.id) for number, each in enumerate(group, first))
    return Batch(records, labels, texts_of(ids))


def batches_of(parts: Iterable[Iterable[Structure]], job: Job, speller: Speller = as_label) -> Iterator[Batch]:
    first, has_ids = 0, False
    if kept := job.parts.resumed("structures", lambda: [first, has_ids]):
        first, has_ids = kept
    for part in parts:
        sized = ((each, ROW * len(each.labels) + size_of([each.labels, each.id])) for each in part)
        for group in groups_of(sized, job.budget.page, 4 * ROW):
            if not first:  # the first record says whether ids are given or are positions
                has_ids = group[0].id is not None
            yield batch_of(group, first, has_ids, speller)
            first += len(group)


def read(first: Any, parts: Iterable[Iterable[Any]], job: Job, speller: Speller) -> Stream:
    """The parts hold the first record too."""
    if hasattr(first, "adj"):
        shape = Shape.TREE if job.wanted is Shape.TREE else Shape.GRAPH
        job.directed = shape is Shape.GRAPH and first.is_directed()
    else:
        shape = Shape.GRAPH if _part(first, "parents") is None else Shape.TREE
    count = Count(job.parts, "given records")
    return shape, batches_of((_structures(count.numbered(part), shape, job) for part in parts), job, speller)
