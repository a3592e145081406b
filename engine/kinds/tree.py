"""Subtrees of rooted, labelled trees: embedded or induced, ordered or unordered."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vatmine.errors import InputError, need
from vatmine.kinds.base import Kind, Notation, Style
from vatmine.options.labels import sole_label
from vatmine.vat.bulk.family.waiting import Waiting
from vatmine.vat.driver import Driver
from vatmine.vat.frames import Search
from vatmine.vat.jit import I32, I64, Kernel, prepare
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import NO_TIMES, NO_WORDS, Records, Shape
from vatmine.vat.tree import codes as bulk
from vatmine.vat.tree.canonical import sort_siblings
from vatmine.vat.tree.hooks import DRIVER
from vatmine.vat.tree.layout import NODE
from vatmine.vat.tree.listing import embeddings, insertions, last_descendants
from vatmine.vat.tree.matcher import contains
from vatmine.vat.tree.parents import WORK_WORDS, digest_trees, shrink

if TYPE_CHECKING:
    from vatmine.vat.bulk.family.trie import Trie

FEW_RECORDS, FEW_ROWS = 1000, 10_000
LONGEST_DEFERRED = 1000  # nodes in a record; to match two patterns takes the product of their sizes in words
JSON_MIDDLE = ~np.frombuffer(b'],"parents":[-1', np.uint8).astype(np.int32)
FORM = 'give {"labels": [...], "parents": [-1, 0, ...]} with the nodes in preorder'


class TreePattern(NamedTuple):
    """A tree's nodes in preorder: their labels, and the place of each one's parent, which for the root is -1.

    Where nodes hold sets of labels, each of `labels` is a frozenset.
    """

    labels: tuple[Any, ...]
    parents: tuple[int, ...]

    def to_networkx(self) -> Any:
        """A DiGraph with edges from parent to child, whose nodes are the places, each with a `label`."""
        graph = need("networkx", "graphs").DiGraph()
        graph.add_nodes_from((node, {"label": label}) for node, label in enumerate(self.labels))
        graph.add_edges_from((parent, node) for node, parent in enumerate(self.parents) if node)
        return graph


def _nodes_of(pattern: Any) -> list[tuple[Any, Any]]:
    try:
        labels, parents = (pattern["labels"], pattern["parents"]) if isinstance(pattern, Mapping) else pattern
        return list(zip(labels, parents, strict=True))
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{pattern!r} is not a tree pattern; {FORM}") from None


def preorder_of(pattern: Any) -> Iterator[tuple[int, Any]]:
    """The depth and the label of each node of a user's pattern."""
    path = [-1]
    for node, (label, parent) in enumerate(_nodes_of(pattern)):
        if parent not in path[min(node, 1) :]:
            raise InputError(f"node {node} of the tree pattern cannot have the parent {parent!r}; {FORM}")
        path[path.index(parent) + 1 :] = [node]
        yield len(path) - 2, label


def _parents_of(codes: Codes) -> I32:
    parents = np.empty(len(codes.words) // NODE, np.int32)
    bulk.link(codes, parents)
    return parents


def _blank(number: int, words: int) -> Codes:
    return Codes(np.zeros(number + 1, np.int64), np.empty(words, np.int32))


def _trimmed(codes: Codes, number: int) -> Codes:
    return Codes(codes.starts[: number + 1], codes.words[: codes.starts[number]])


def _work_for(codes: Codes) -> I64:
    return np.empty(WORK_WORDS * (np.diff(codes.starts).max(initial=0) // NODE + 1), np.int64)


def _most_children(code: list[int]) -> int:
    return max(Counter(_parents_of(codes_of([code])).tolist()).values())


class Tree(Kind):
    name = "tree"
    has_single_labels = True
    shapes = (Shape.TREE,)
    option_names = ("induced", "unordered")
    is_graded = True
    has_digests = True
    vat_columns = ("id", "match", "scope")
    cap = 32  # a record with more states than this for one pattern is searched instead

    def __init__(self, induced: bool = False, unordered: bool = False) -> None:
        self.induced, self.unordered = bool(induced), bool(unordered)
        super().__init__(induced=self.induced, unordered=self.unordered)

    def driver(self) -> Driver:
        return DRIVER

    def summed_driver(self) -> Driver | None:
        from vatmine.vat.tree import summed

        return summed.DRIVER if self.driver() is DRIVER else None

    def kernel_options(self) -> I64:
        return np.array([self.induced, self.unordered, self.cap], np.int64)

    def scratch_words(self) -> int:
        return 2 * len(self.setting.label_counts)

    def selects(self, only: str) -> bool:
        """Induced patterns are found so cheaply that, in many records, matching each again costs more than the join."""
        if only == "generators" or self.unordered or self.driver() is not DRIVER:
            return False
        return not self.induced or self.setting.label_counts.max(initial=0) <= FEW_RECORDS

    def defers_maximal(self, rows: int) -> bool:
        """A verdict in the search has to match at least the threshold's number of records."""
        return not self.induced and rows > FEW_ROWS and self.setting.longest <= LONGEST_DEFERRED

    def trie(self) -> "type[Trie]":
        from vatmine.vat.tree.contained import TreeTrie, strike_embedded, write_tours

        prepare([write_tours, strike_embedded])
        return TreeTrie

    def search_limit(self, arena_words: int) -> int:
        return arena_words // 3

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return contains

    def size(self, code: Sequence[int]) -> int:
        return len(code) // NODE

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        code: list[int] = []
        for depth, label in preorder_of(pattern):
            code += ~depth, number_of(sole_label(label))
        return self._canonical(code)

    def _canonical(self, code: list[int]) -> list[int]:
        words = np.array(code, np.int32)
        if self.unordered:
            sort_siblings(words, np.empty_like(words))
        return list(words.tolist())

    def decode(self, code: Sequence[int], labels: Sequence[Any]) -> TreePattern:
        parents, path = [], [-1]
        for node, word in enumerate(code[::NODE]):
            parents.append(path[~word])
            path[~word + 1 :] = [node]
        return TreePattern(tuple(labels[label] for label in code[1::NODE]), tuple(parents))

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        return self.awaited_parents(codes, Waiting(NO_WORDS, NO_TIMES))

    def digests(self, codes: Codes) -> I64:
        digests = np.empty(codes.number, np.int64)
        digest_trees(codes, self.unordered, _work_for(codes), digests)
        return digests

    def awaited_parents(self, codes: Codes, waiting: Waiting) -> tuple[Codes, I64]:
        lengths = np.diff(codes.starts)
        most = int(lengths.sum()) // NODE
        out, owners = _blank(most, int(lengths @ lengths) // NODE), np.empty(most, np.int64)
        number = shrink(codes, self.induced, self.unordered, waiting, out, owners, _work_for(codes))
        return _trimmed(out, number), owners[:number]

    def as_records(self, codes: Codes) -> Records:
        return Records(codes.starts // NODE, codes.words[1::NODE].copy(), sources=_parents_of(codes))

    def with_node(self, a: list[int], label: int, most_children: int) -> Iterable[list[int]]:
        """A code, not yet canonical, for each way to add a node that adopts up to one more than so many children."""
        return insertions(a, label, 0 if self.induced else most_children + 1, self.unordered)

    def _enlarged(self, a: list[int], labels: Iterable[int], most_children: int) -> set[tuple[int, ...]]:
        return {tuple(self._canonical(code)) for new in labels for code in self.with_node(a, new, most_children)}

    def candidates(self, siblings: Sequence[Sequence[int]]) -> Iterator[Codes]:
        labels, most_children = set[int](), 0
        for a in map(list, siblings):
            labels.update(a[1::NODE])
            most_children = max(most_children, _most_children(a))
            yield codes_of(self._enlarged(a, labels, most_children))

    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]:
        a, b = list(map(int, a)), list(map(int, b))
        larger = self._enlarged(a, Counter(b[1::NODE]) - Counter(a[1::NODE]) or set(b[1::NODE]), _most_children(b))
        # A pattern joined with itself must be left by each of two nodes.
        return [list(code) for code in sorted(larger) if self.parents(codes_of([code]))[0].tolist().count(b) > (a == b)]

    def vat_rows(self, code: Sequence[int], record: Records) -> Iterator[tuple[Any, ...]]:
        """For each embedding, the rows of its nodes but the last, and the first and last row of that one's subtree.

        A record with too many has the one row (None, None).
        """
        pattern = self.as_records(codes_of([code]))
        found = embeddings(pattern, record, self.induced, self.unordered)
        if found is None:
            yield None, None
        else:
            last = last_descendants(record.sources.tolist())
            yield from ((rows[:-1], (rows[-1], last[rows[-1]])) for rows in found)

    def notation(self, style: Style) -> Notation:
        return Notation('{"labels":[', ",", "]}") if style is Style.JSON else Notation()

    def tokens(self, codes: Codes, style: Style) -> Codes:
        nodes = len(codes.words) // NODE
        if style is Style.JSON:
            out = _blank(codes.number, nodes * (2 + len(str(nodes))) + codes.number * len(JSON_MIDDLE))
            bulk.write_lists(codes, _parents_of(codes), JSON_MIDDLE, out)
        else:
            out = _blank(codes.number, 5 * nodes)
            (bulk.write_nested if style is Style.TEXT else bulk.write_steps)(codes, out)
        return _trimmed(out, codes.number)

    def kernels(self) -> list[Kernel[..., Any]]:
        return [sort_siblings, bulk.link, shrink, digest_trees, bulk.write_nested, bulk.write_steps, bulk.write_lists]
