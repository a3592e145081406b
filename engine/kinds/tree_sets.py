"""Subtrees whose nodes hold sets of labels. A code has, for each node in preorder, ~depth and its labels, ascending."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from vatmine.kinds.label_sets import Cell, KindOfSets, holdings_of, owners_of
from vatmine.kinds.tree import Tree, preorder_of
from vatmine.options.labels import members_of
from vatmine.vat.driver import Driver
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import FURTHER, Records, Shape
from vatmine.vat.texts import starts_of
from vatmine.vat.tree.sets import contains

ROOT = ~0
LABELS_FIRST = 1 << 32  # taken from a label, it sorts before any depth

Node = tuple[int, list[int]]  # its depth and its labels


def _nodes_of(code: Sequence[int]) -> list[Node]:
    starts = [at for at, word in enumerate(code) if word < 0]
    return [(~code[start], list(code[start + 1 : end])) for start, end in pairwise([*starts, len(code)])]


def _code_of(nodes: Iterable[Node]) -> list[int]:
    return [word for depth, labels in nodes for word in (~depth, *labels)]


def _rank(subtree: list[int]) -> list[int]:
    """A subtree comes before its own prefixes, so that a canonical code without its last label is canonical."""
    return [word - LABELS_FIRST if word >= 0 else word for word in subtree] + [0]


def _with_sorted_siblings(nodes: list[Node]) -> list[int]:
    waiting: list[list[int]] = []
    for depth, labels in reversed(nodes):
        children, subtree = [], [~depth, *labels]
        while waiting and ~waiting[-1][0] > depth:
            children.append(waiting.pop())
        for child in sorted(children, key=_rank) if len(children) > 1 else children:
            subtree += child
        waiting.append(subtree)
    return waiting[0]


def _subtree_end(nodes: list[Node], node: int) -> int:
    return next((end for end in range(node + 1, len(nodes)) if nodes[end][0] <= nodes[node][0]), len(nodes))


def _without_node(nodes: list[Node], node: int) -> list[Node]:
    end = _subtree_end(nodes, node)
    return [*nodes[:node], *((depth - 1, labels) for depth, labels in nodes[node + 1 : end]), *nodes[end:]]


class TreeOfSets(KindOfSets):
    shapes = (Shape.TREE,)
    plain: Tree

    def driver(self) -> Driver:
        return self.plain.driver()

    def kernel_options(self) -> I64:
        return np.append(self.plain.kernel_options(), len(self.setting.label_counts))

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return contains

    def matched_labels(self, labels: int) -> int:
        return labels + 1

    def as_matched(self, codes: Codes, records: Records) -> tuple[Codes, Records]:
        is_node, firsts = records.sources > FURTHER, records.starts[owners_of(records.starts)]
        nodes, held = np.flatnonzero(is_node), holdings_of(records, is_node)
        holders = records.starts[held.records] + held.nodes
        order = np.argsort(np.concatenate([nodes, holders]), kind="stable")
        anchors = np.concatenate([nodes, holders])[order]  # for each new row, the old row of its node
        starts = np.searchsorted(anchors, records.starts)
        above = np.concatenate([firsts[nodes] + records.sources[nodes], holders])[order]
        parents = np.searchsorted(anchors, above) - starts[owners_of(starts)]
        parents[above < firsts[anchors]] = -1
        labels = np.concatenate([np.full(len(nodes), len(self.setting.label_counts), np.int32), held.labels])
        return codes, Records(starts, labels[order], sources=parents.astype(np.int32))

    def size(self, code: Sequence[int]) -> int:
        return sum(word >= 0 for word in code)

    def _skeleton(self, code: Sequence[int], cells: list[Cell]) -> list[int]:
        skeleton: list[int] = []
        for depth, labels in _nodes_of(code):
            skeleton += ~depth, len(cells)
            cells.append(labels)
        return skeleton

    def _canonical(self, nodes: list[Node]) -> list[int]:
        return _with_sorted_siblings(nodes) if self.plain.unordered and len(nodes) > 2 else _code_of(nodes)

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        nodes = [(depth, sorted(set(map(number_of, members_of(held))))) for depth, held in preorder_of(pattern)]
        return self._canonical(nodes)

    def _can_go(self, nodes: list[Node], node: int) -> bool:
        if node == 0:
            return len(nodes) > 1 and _subtree_end(nodes, 1) == len(nodes)
        return not self.plain.induced or _subtree_end(nodes, node) == node + 1

    def _smaller(self, nodes: list[Node]) -> Iterator[list[Node]]:
        for node, (depth, labels) in enumerate(nodes):
            if len(labels) > 1:
                for i in range(len(labels)):
                    yield [*nodes[:node], (depth, labels[:i] + labels[i + 1 :]), *nodes[node + 1 :]]
            elif self._can_go(nodes, node):
                yield _without_node(nodes, node)

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        each = [list(map(self._canonical, self._smaller(_nodes_of(code)))) for code in codes.tolist()]
        return codes_of(code for own in each for code in own), owners_of(starts_of(map(len, each)))

    def singles_in(self, records: Records) -> Iterator[tuple[Codes, I64]]:
        pairs = np.unique((owners_of(records.starts) << 32 | records.labels)[records.labels >= 0])
        labels, counts = np.unique(pairs & 0xFFFFFFFF, return_counts=True)
        yield codes_of([ROOT, label] for label in labels.tolist()), counts

    def candidates(self, siblings: Sequence[Sequence[int]]) -> Iterator[Codes]:
        """A pattern grows only at the end of its code, by a label that some sibling has in a like place."""
        trees = list(map(_nodes_of, siblings))
        beside: dict[int, set[int]] = defaultdict(set)
        below: dict[int, set[int]] = defaultdict(set)
        if self.size(siblings[0]) == 1:
            labels = {code[1] for code in siblings}
            beside = below = dict.fromkeys(labels, labels)
        else:
            for nodes in trees:
                _note_neighbours(nodes, beside, below)
        for code, nodes in zip(siblings, trees, strict=True):
            larger = [[*code, new] for new in _any_of(beside, nodes[-1][1]) if new > code[-1]]
            for depth, held in dict(nodes).items():  # the last node of each depth
                if depth <= nodes[-1][0]:
                    larger += ([*code, ~(depth + 1), new] for new in _any_of(below, held))
            if self.plain.unordered:
                larger = [each for each in larger if each == self._canonical(_nodes_of(each))]
            yield codes_of(larger)

    def _enlarged(self, patterns: Sequence[Sequence[int]]) -> Iterator[Codes]:
        new_labels = {word for code in patterns for word in code if word >= 0}
        for nodes in map(_nodes_of, patterns):
            for new in new_labels:
                larger = [
                    [*nodes[:node], (depth, sorted([*labels, new])), *nodes[node + 1 :]]
                    for node, (depth, labels) in enumerate(nodes)
                    if new not in labels
                ]
                cells: list[Cell] = []
                skeleton = self._skeleton(_code_of(nodes), cells)
                held = [*(labels for _, labels in nodes), [new]]
                for code in self.plain.with_node(skeleton, len(nodes), len(nodes)):
                    larger.append([(depth, held[place]) for depth, (place,) in _nodes_of(code)])
                yield codes_of(map(self._canonical, larger))


def _note_neighbours(nodes: list[Node], beside: dict[int, set[int]], below: dict[int, set[int]]) -> None:
    """For each label, add those that share its node, and those of that node's children."""
    path: list[list[int]] = []
    for depth, labels in nodes:
        path[depth:] = [labels]
        for label in labels:
            beside[label].update(labels)
        for label in path[depth - 1] if depth else ():
            below[label].update(labels)


def _any_of(neighbours: dict[int, set[int]], labels: list[int]) -> set[int]:
    return set().union(*(neighbours[label] for label in labels))
