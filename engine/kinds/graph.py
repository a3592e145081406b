"""Connected subgraphs of labelled graphs. One driver serves every kind here; properties narrow what it grows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from math import isqrt
from typing import Any, ClassVar

import numpy as np

from vatmine.errors import AlphabetError, InputError
from vatmine.kinds.base import Kind, Notation, Setting, Style
from vatmine.kinds.graph_pattern import Edge, GraphPattern, mappings, pattern_of, spanning_tree
from vatmine.kinds.properties import DECLARATIONS, GRAPH_PROPERTIES, graph_kind_of
from vatmine.options import checks
from vatmine.options.labels import sole_label
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.codes import take_codes
from vatmine.vat.bulk.family.digits import NUMBER_BYTES
from vatmine.vat.bulk.family.waiting import Waiting
from vatmine.vat.driver import Driver
from vatmine.vat.frames import NONE, Search
from vatmine.vat.graph import keys, layout
from vatmine.vat.graph.codes import judge, lay_out, shrink, shrink_awaited
from vatmine.vat.graph.digests import DIGEST_WORDS, digest_graphs
from vatmine.vat.graph.draft import MOST_VERTICES
from vatmine.vat.graph.hooks import DRIVER
from vatmine.vat.graph.keys import STEP
from vatmine.vat.graph.matcher import contains
from vatmine.vat.graph.rows import MOST_WORDS
from vatmine.vat.graph.sketch import SKETCH_WORDS, SPARE_EDGES
from vatmine.vat.graph.tokens import write_graphs
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import Records, Shape
from vatmine.vat.texts import texts_of

MOST_EDGES = 1 << 14  # in a pattern
EdgeKind = tuple[Any, Any, Any]  # the labels of its source, of itself and of its target
MOST_VAT_ROWS = 4096  # for one record
JSON_MARKS = [b'],"edges":[[', b",[", b",", b",", b"]"]


def _edge_kinds(graph: GraphPattern) -> set[EdgeKind]:
    kinds = {(graph.labels[x], label, graph.labels[y]) for x, y, label in graph.edges}
    return kinds if graph.directed else kinds | {kind[::-1] for kind in kinds}


def code_of(graph: GraphPattern) -> list[int]:
    """Some code for a connected graph whose labels are numbers."""
    order, tree, closings = spanning_tree(graph)
    place = {vertex: i for i, vertex in enumerate(order)}
    closed_at = defaultdict(list)
    for edge in closings:
        closed_at[max(place[edge[0]], place[edge[1]])].append(edge)

    def step(edge: Edge, last: int) -> tuple[int, int, int]:
        a, b = place[edge[0]], place[edge[1]]
        return ~(2 * min(a, b) + (graph.directed and a > b)), edge[2], last

    code = [graph.labels[0]]
    for i, vertex in enumerate(order):
        code += step(tree[vertex], graph.labels[vertex]) if i else ()
        code += (word for edge in closed_at[i] for word in step(edge, ~i))
    return code


def _sketch_words(edges: int) -> int:
    return SKETCH_WORDS * (edges + SPARE_EDGES)


def _work_for(codes: Codes) -> I32:
    return np.empty(_sketch_words(int(np.diff(codes.starts).max(initial=0)) // STEP), np.int32)


def _colours_for(codes: Codes) -> I64:
    return np.empty(DIGEST_WORDS * (int(np.diff(codes.starts).max(initial=0)) // STEP + 1), np.int64)


class Graph(Kind):
    """Its options are properties beyond those of its declaration, and two switches that never change the answer."""

    name = "graph"
    selects_up_to = 200  # so many records seldom share much, and the longer rows cost two to three times as much
    shapes = (Shape.GRAPH,)
    option_names = (*GRAPH_PROPERTIES, "prune_automorphisms", "prune_mappings")
    vat_columns = ("id", "vertices")
    cap: ClassVar[int] = MOST_WORDS  # a record whose embeddings take more words than this is searched instead

    def __init__(self, prune_automorphisms: bool = True, prune_mappings: bool = True, **properties: Any) -> None:
        declared = DECLARATIONS[self.name]
        if properties.get("max_hops") is not None:
            properties["max_hops"] = checks.whole(properties["max_hops"], "max_hops")
        self.properties = replace(declared, **properties)
        for name, value in properties.items():
            if getattr(declared, name) not in (value, getattr(DECLARATIONS["graph"], name)):
                raise InputError(f"the kind {self.name} cannot have {name}={value}; leave it out or use --kind graph")
        graph_kind_of(self.properties)
        self.directed = self.properties.directed
        self.max_hops = self.properties.max_hops and min(self.properties.max_hops, MOST_VERTICES)
        self.is_graded = self.has_digests = not self.properties.complete
        self.has_smarts = not (self.directed or self.max_hops)
        self.prunings = {"prune_automorphisms": bool(prune_automorphisms), "prune_mappings": bool(prune_mappings)}
        switched_off = {name: False for name, on in self.prunings.items() if not on}
        super().__init__(**properties | {"directed": self.directed}, **switched_off)

    def bind(self, setting: Setting) -> None:
        if len(setting.label_counts) > keys.MOST_LABELS:
            raise AlphabetError(f"graphs may have {keys.MOST_LABELS:,} frequent labels at most; raise the threshold")
        super().bind(setting)
        self.__dict__.pop("_options", None)

    @cached_property
    def _options(self) -> I64:
        p, by_rank = self.properties, np.argsort(self.setting.label_counts, kind="stable")
        options = np.concatenate([np.zeros(layout.RANKS, np.int64), np.argsort(by_rank), by_rank])
        cycles = layout.NO_DIRECTED_CYCLES if p.cyclic is False else layout.ANY_CYCLES
        options[layout.CYCLES] = layout.NO_CYCLES if p.is_tree else cycles
        for at, bound in (
            (layout.MAX_DEGREE, p.max_degree),
            (layout.MAX_IN, p.max_in_degree),
            (layout.MAX_OUT, p.max_out_degree),
        ):
            options[at] = keys.NO_KEY if bound is None else min(bound, keys.NO_KEY)
        options[[layout.DIRECTED, layout.UNIQUE, layout.CLIQUE]] = p.directed, p.unique_labels, p.complete
        options[[layout.NEEDS_CYCLE, layout.NEEDS_ROOT]] = bool(p.cyclic), p.rooted
        options[[layout.PRUNE_AUTOMORPHISMS, layout.PRUNE_MAPPINGS]] = list(self.prunings.values())
        options[[layout.CAP, layout.ALPHABET]] = self.cap, len(by_rank)
        return options

    def driver(self) -> Driver:
        return DRIVER

    def summed_driver(self) -> Driver | None:
        from vatmine.vat.graph import summed

        return summed.DRIVER if self.driver() is DRIVER else None

    def kernel_options(self) -> I64:
        return self._options

    def scratch_words(self) -> int:
        edges = self.setting.longest**2 if self.max_hops else self.setting.longest
        return layout.SKETCH + _sketch_words(min(edges, MOST_EDGES))

    def search_limit(self, arena_words: int) -> int:
        """A child's page repeats whole records, so it is worth trying a class that leaves little room for rows."""
        return arena_words * 7 // 10

    def selects(self, only: str) -> bool:
        """A clique's next super-pattern is many edges away, and the search sees only one ahead."""
        return only in ("closed", "maximal") and not self.properties.complete

    def check(self, records: Records) -> tuple[int, str] | None:
        for i in np.flatnonzero(np.diff(records.starts) > MOST_VERTICES).tolist():
            if records.sources[records.starts[i] + MOST_VERTICES] == NONE:
                return i, f"the graph has more than {MOST_VERTICES:,} vertices; split it into several records"
        return None

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return contains

    def judge(self, codes: Codes) -> np.ndarray:
        """Which of the patterns have the declared properties, completeness apart."""
        verdicts = np.zeros(codes.number, np.uint8)
        if codes.number:
            judge(self._options, codes, _work_for(codes), verdicts)
        return verdicts.view(bool)

    def keeps(self, codes: Codes) -> np.ndarray | None:
        return self.judge(codes) if self.properties.cyclic or self.properties.rooted else None

    def size(self, code: Sequence[int]) -> int:
        return len(code) // STEP

    def next_size(self, size: int) -> int:
        return size + ((1 + isqrt(1 + 8 * size)) // 2 if self.properties.complete else 1)

    def _shrink(self, codes: Codes, whole: bool, waiting: Waiting | None = None) -> tuple[Codes, I64]:
        lengths = np.diff(codes.starts)
        parts = np.ones_like(lengths) if whole else (lengths // STEP + 1) * (1 + self.properties.complete)
        starts, words = np.zeros(parts.sum() + 1, np.int64), np.empty(parts @ lengths, np.int32)
        owners = np.empty(len(starts), np.int64)
        out, work = Codes(starts, words), _work_for(codes)
        if waiting:
            number = shrink_awaited(self._options, codes, waiting, work, _colours_for(codes), out, owners)
        else:
            number = shrink(self._options, codes, whole, work, out, owners)
        return Codes(starts[: number + 1], words[: starts[number]]), owners[:number]

    def canonical(self, codes: Codes) -> Codes:
        return self._shrink(codes, whole=True)[0]

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        given = pattern_of(pattern, self.directed)
        edges = [(a, b, number_of("" if self.max_hops else label)) for a, b, label in given.edges]
        numbered = pattern_of(([number_of(sole_label(label)) for label in given.labels], edges), self.directed)
        code = code_of(numbered)
        if max(code) >= len(self.setting.label_counts):  # such a label has no rank, and so no canonical place
            return code
        return self.canonical(codes_of([code])).tolist()[0]

    def decode(self, code: Sequence[int], labels: Sequence[Any]) -> GraphPattern:
        vertices, edges = [labels[code[0]]], []
        for at in range(1, len(code), STEP):
            if code[at + 2] >= 0:
                vertices.append(labels[code[at + 2]])
            ends = int(~code[at] >> 1), len(vertices) - 1
            edges.append((ends[~code[at] & 1], ends[code[at] & 1], labels[code[at + 1]]))
        return GraphPattern(tuple(vertices), tuple(edges), self.directed)

    def _numbered(self, code: Sequence[int]) -> GraphPattern:
        return self.decode(code, range(len(self.setting.label_counts)))

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        parents, owners = self._shrink(codes, whole=False)
        kept = self.keeps(parents)
        return (parents, owners) if kept is None else (take_codes(parents, np.flatnonzero(kept)), owners[kept])

    def digests(self, codes: Codes) -> I64:
        digests = np.empty(codes.number, np.int64)
        digest_graphs(codes, _colours_for(codes), digests)
        return digests

    def awaited_parents(self, codes: Codes, waiting: Waiting) -> tuple[Codes, I64]:
        """One that is not of the kind does no harm, as it is not in the family."""
        return self._shrink(codes, False, waiting) if self.has_digests else self.parents(codes)

    def as_records(self, codes: Codes) -> Records:
        labels, sources, targets = np.full((3, len(codes.words)), NONE, np.int32)
        starts = np.zeros(codes.number + 1, np.int64)
        lay_out(codes, Records(starts, labels, sources=sources, targets=targets))
        return Records(starts, labels[: starts[-1]], sources=sources[: starts[-1]], targets=targets[: starts[-1]])

    def _enlarged(self, a: GraphPattern, kinds: set[EdgeKind]) -> Iterator[GraphPattern]:
        """`a` with one more edge of one of these kinds."""
        new = len(a.labels)
        for source, label, target in kinds:
            sources, targets = ([v for v in range(new) if a.labels[v] == end] for end in (source, target))
            for x, y in product(sources, targets):
                if (x, y, label) not in a.edges and (self.directed or x <= y):
                    yield a._replace(edges=(*a.edges, (x, y, label)))
            if not self.properties.complete:
                yield from (a._replace(labels=(*a.labels, target), edges=(*a.edges, (x, new, label))) for x in sources)
                yield from (a._replace(labels=(*a.labels, source), edges=(*a.edges, (new, y, label))) for y in targets)

    def _with_vertex(self, a: GraphPattern, b: GraphPattern) -> Iterator[GraphPattern]:
        """The clique `a` with a vertex of the clique `b`, for each way in which the rest of `b` lies in `a`."""
        new, labels = len(a.labels), range(len(self.setting.label_counts))
        for vertex in range(len(b.labels)):
            others = [v for v in range(len(b.labels)) if v != vertex]
            rest = [(others.index(x), others.index(y), label) for x, y, label in b.edges if vertex not in (x, y)]
            for image in mappings(b._replace(labels=tuple(b.labels[v] for v in others), edges=tuple(rest)), a):
                place = dict(zip([*others, vertex], [*image, new], strict=True))
                known = [(place[x], place[y], label) for x, y, label in b.edges if vertex in (x, y)]
                ends = [[(v, new), (new, v)][: 1 + self.directed] for v in range(new) if v not in image]
                choices = [[(*pair, label) for pair in pairs for label in labels] for pairs in ends]
                for added in product(*choices) if len(ends) < 2 else ():
                    yield a._replace(labels=(*a.labels, b.labels[vertex]), edges=(*a.edges, *known, *added))

    def _valid(self, graphs: Iterable[GraphPattern]) -> Codes:
        """Their distinct canonical codes, where those have the kind's properties."""
        codes = self._shrink(codes_of(code_of(pattern_of(graph[:2], self.directed)) for graph in graphs), True)[0]
        codes = codes_of(sorted(set(map(tuple, codes.tolist()))))
        return take_codes(codes, np.flatnonzero(self.judge(codes)))

    def candidates(self, siblings: Sequence[Sequence[int]]) -> Iterator[Codes]:
        if self.properties.complete:
            yield from super().candidates(siblings)
            return
        kinds: set[EdgeKind] = set()
        for a in map(self._numbered, siblings):
            kinds |= _edge_kinds(a)
            yield self._valid(self._enlarged(a, kinds))

    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]:
        first, second = self._numbered(a), self._numbered(b)
        grown = self._with_vertex(first, second) if self.properties.complete else ()
        larger = self._valid([*self._enlarged(first, _edge_kinds(second)), *grown])
        parents, owners = self.parents(larger)
        others = [owner for owner, parent in zip(owners.tolist(), parents.tolist(), strict=True) if parent == list(b)]
        # A pattern joined with itself must be left by each of two steps.
        return take_codes(larger, np.flatnonzero(np.bincount(np.array(others, int)) > (list(a) == list(b)))).tolist()

    def vat_rows(self, code: Sequence[int], record: Records) -> Iterator[tuple[Any, ...]]:
        """For each embedding, the rows of its vertices. A record with too many has the one row (None,)."""
        rows = zip(record.sources.tolist(), record.targets.tolist(), record.labels.tolist(), strict=True)
        edges = tuple(row for row in rows if row[0] >= 0)
        graph = GraphPattern(tuple(record.labels[record.sources < 0].tolist()), edges, self.directed)
        found = list(islice(mappings(self._numbered(code), graph), MOST_VAT_ROWS + 1))
        yield from [(None,)] if len(found) > MOST_VAT_ROWS else ((image,) for image in found)

    def notation(self, style: Style) -> Notation:
        return Notation('{"labels":[', ",", "]}") if style is Style.JSON else Notation()

    def tokens(self, codes: Codes, style: Style) -> Codes:
        link = b">" if self.directed else b"-"
        marks = texts_of(JSON_MARKS if style is Style.JSON else [b" (", b" (", link, b" ", b")"])
        graphs, digits = self.as_records(codes), len(str(np.diff(codes.starts).max(initial=0) // STEP))
        words = len(graphs.labels) + len(codes.words) // STEP * (5 + 2 * digits) + codes.number * len(marks.data)
        out = Codes(np.zeros(codes.number + 1, np.int64), np.empty(words, np.int32))
        write_graphs(graphs, marks, np.empty(NUMBER_BYTES, np.uint8), out)
        return Codes(out.starts, out.words[: out.starts[-1]])

    def kernels(self) -> list[Kernel[..., Any]]:
        return [shrink, shrink_awaited, digest_graphs, judge, lay_out, write_graphs]


class FreeTree(Graph):
    name = "free-tree"


class Path(Graph):
    name = "path"


class Dag(Graph):
    name = "dag"


class Clique(Graph):
    name = "clique"
