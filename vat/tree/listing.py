"""Embeddings and super-patterns spelled out one by one, for people who look into a VAT. No search uses them."""

from collections.abc import Iterator
from itertools import combinations

from vatmine.vat.records import Records
from vatmine.vat.tree.layout import NODE

MOST_LISTED = 256
TRIES_A_NODE = 256  # listing gives up after this many tries for each node of the record


def last_descendants(parents: list[int]) -> list[int]:
    last = list(range(len(parents)))
    for node in range(len(parents) - 1, 0, -1):
        last[parents[node]] = max(last[parents[node]], last[node])
    return last


def embeddings(pattern: Records, record: Records, induced: bool, unordered: bool) -> list[tuple[int, ...]] | None:
    """The record's row for each node of the pattern, in every way; None if there are too many ways to list."""
    wanted, shape = pattern.labels.tolist(), pattern.sources.tolist()
    labels, parents = record.labels.tolist(), record.sources.tolist()
    last, tries = last_descendants(parents), TRIES_A_NODE * len(labels)
    found: list[tuple[int, ...]] = []
    stack: list[tuple[int, ...]] = [()]
    while stack:
        rows = stack.pop()
        node = len(rows)
        if node == len(wanted):
            found.append(rows)
            continue
        above = rows[shape[node]] if node else -1
        siblings = [row for row, parent in zip(rows, shape, strict=False) if parent == shape[node]]
        below = range(above + 1, last[above] + 1 if node else len(labels))
        tries -= len(below)
        if tries < 0:
            return None
        for row in reversed(below):
            if labels[row] == wanted[node] and (parents[row] == above or not induced or not node):
                if all(last[other] < row or (unordered and last[row] < other) for other in siblings):
                    stack.append((*rows, row))
    return found if len(found) <= MOST_LISTED else None


def _lowered(code: list[int]) -> list[int]:
    return [word - (word < 0) for word in code]


def _subtrees(code: list[int], node: int) -> tuple[list[list[int]], list[int]]:
    """The codes of a node's children, and the words after them."""
    children: list[list[int]] = []
    at = (node + 1) * NODE
    while at < len(code) and code[at] < code[node * NODE]:
        if code[at] == code[node * NODE] - 1:
            children.append([])
        children[-1] += code[at : at + NODE]
        at += NODE
    return children, code[at:]


def _adoptions(children: int, most: int, unordered: bool) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Where a new child can stand, and which of the others it takes for its own."""
    for number in range(min(children, most) + 1):
        if unordered:
            yield from ((0, chosen) for chosen in combinations(range(children), number))
        else:
            yield from ((first, tuple(range(first, first + number))) for first in range(children - number + 1))


def insertions(code: list[int], label: int, most_children: int, unordered: bool) -> Iterator[list[int]]:
    """The code with one more node: a new root, or one with at most this many children."""
    yield [~0, label, *_lowered(code)]
    for node in range(len(code) // NODE):
        children, rest = _subtrees(code, node)
        for place, adopted in _adoptions(len(children), most_children, unordered):
            parts = [child for i, child in enumerate(children) if i not in adopted]
            parts.insert(place, [code[node * NODE] - 1, label, *_lowered([w for i in adopted for w in children[i]])])
            yield [*code[: (node + 1) * NODE], *(word for part in parts for word in part), *rest]
