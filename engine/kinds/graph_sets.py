"""Connected subgraphs whose vertices hold sets of labels.

The kernels see a *looped* graph: its vertices are blank, and each label of one is a loop at it, numbered past the
labels of edges. A code here is the canonical code of that graph, put back in the run's alphabet: see `_unlooped`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from vatmine.errors import InputError
from vatmine.kinds.base import Setting
from vatmine.kinds.graph import Graph, code_of
from vatmine.kinds.graph_pattern import Edge, GraphPattern, pattern_of
from vatmine.kinds.label_sets import Cell, KindOfSets, holdings_of, owners_of
from vatmine.kinds.properties import BOUNDS
from vatmine.options.labels import members_of
from vatmine.vat.bulk.family.codes import take_codes
from vatmine.vat.driver import Driver
from vatmine.vat.frames import NONE, Search
from vatmine.vat.graph.keys import STEP
from vatmine.vat.jit import I32, I64, Kernel
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import FURTHER, Records, Shape
from vatmine.vat.texts import starts_of

# The last word of a step: it leads to a new vertex, gives a vertex a label, or closes a cycle at vertex CLOSES - word.
NEW, HOLDS, CLOSES = -1, -2, -3
OUTWARD, INWARD, LOOP = range(3)
BATCH = 1 << 13  # codes
COVERED = {"directed", "singly_connected", *BOUNDS}  # of the options that are not off

Arms = dict[int, set[tuple[int, int, int]]]  # for a vertex's label: an edge's direction and label, and a far label


def _places(codes: Codes) -> tuple[I64, I64]:
    """Where the codes have the first word of a step, and which code has each step."""
    owners = owners_of(codes.starts)
    firsts = np.flatnonzero((np.arange(len(owners)) - codes.starts[owners]) % STEP == 1)
    return firsts, owners[firsts]


def _parts(code: Sequence[int]) -> tuple[list[list[int]], list[Edge]]:
    """Each vertex's labels, and the edges in the order of the code."""
    held: list[list[int]] = [[]]
    edges = []
    for link, label, last in zip(code[1::STEP], code[2::STEP], code[3::STEP], strict=True):
        vertex, inward = divmod(~link, 2)
        if last == HOLDS:
            held[vertex].append(label)
            continue
        if last == NEW:
            held.append([])
        other = len(held) - 1 if last == NEW else CLOSES - last
        edges.append((other, vertex, label) if inward else (vertex, other, label))
    return held, edges


class GraphOfSets(KindOfSets):
    shapes = (Shape.GRAPH,)
    plain: Graph

    def __init__(self, plain: Graph) -> None:
        refused = [name for name, value in plain.options.items() if value and name not in COVERED]
        if plain.properties.complete or refused:
            what = f"{refused[0]}={plain.options[refused[0]]}" if refused else "the kind clique"
            raise InputError(f"sets of labels on vertices do not go with {what}; change it, or give each one label")
        super().__init__(plain)
        self.looped = Graph(directed=self.directed)

    def bind(self, setting: Setting) -> None:
        super().bind(setting)
        counts = setting.label_counts
        self._loops, self._blank = len(counts), 2 * len(counts)  # the first label of a loop, and that of a vertex
        self.looped = Graph(directed=self.directed)
        looped_counts = np.concatenate([counts, counts, [0]])
        self.looped.bind(replace(setting, label_counts=looped_counts, longest=2 * setting.longest))

    def driver(self) -> Driver:
        return self.looped.driver()

    def kernel_options(self) -> I64:
        return self.looped.kernel_options()

    def scratch_words(self) -> int:
        return self.looped.scratch_words()

    def check(self, records: Records) -> tuple[int, str] | None:
        return self.looped.check(records)

    def contains(self) -> Kernel[[Search, I32, int], int]:
        return self.looped.contains()

    def matched_labels(self, labels: int) -> int:
        return 2 * labels + 1

    def as_matched(self, codes: Codes, records: Records) -> tuple[Codes, Records]:
        is_vertex = records.sources == NONE
        held, kept = holdings_of(records, is_vertex), records.sources > FURTHER
        owners = np.concatenate([owners_of(records.starts)[kept], held.records])
        order = np.argsort(owners, kind="stable")
        columns = [np.where(is_vertex, self._blank, records.labels), records.sources, records.targets]
        loops = [held.labels + self._loops, held.nodes, held.nodes]
        labels, sources, targets = (
            np.concatenate([column[kept], more])[order].astype(np.int32)
            for column, more in zip(columns, loops, strict=True)
        )
        starts = starts_of(np.bincount(owners, minlength=records.number))
        return self._looped(codes), Records(starts, labels, sources=sources, targets=targets)

    def _looped(self, codes: Codes) -> Codes:
        words, steps = codes.words.copy(), _places(codes)[0]
        last = words[steps + 2]
        words[steps + 1] += self._loops * (last == HOLDS)
        closed = np.where(last == HOLDS, ~words[steps] >> 1, CLOSES - last)
        words[steps + 2] = np.where(last == NEW, self._blank, ~closed)
        words[codes.starts[:-1]] = self._blank
        return Codes(codes.starts, words)

    def _unlooped(self, codes: Codes) -> Codes:
        words, steps = codes.words.copy(), _places(codes)[0]
        holds, last = words[steps + 1] >= self._loops, words[steps + 2]
        words[steps + 1] -= self._loops * holds
        words[steps + 2] = np.where(holds, HOLDS, np.where(last >= 0, NEW, CLOSES - ~last))
        words[codes.starts[:-1]] = NEW
        return Codes(codes.starts, words)

    def _canonical(self, codes: Codes) -> Codes:
        return self._unlooped(self.looped.canonical(self._looped(codes)))

    def size(self, code: Sequence[int]) -> int:
        return len(code) // STEP - list(code[::STEP]).count(NEW)

    def _skeleton(self, code: Sequence[int], cells: list[Cell]) -> list[int]:
        held, edges = _parts(code)
        first = len(cells)
        cells += [*map(sorted, held), *(label for _, _, label in edges)]
        numbered = tuple((a, b, place) for place, (a, b, _) in enumerate(edges, first + len(held)))
        return code_of(GraphPattern(tuple(range(first, first + len(held))), numbered, self.directed))

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        given = pattern_of(pattern, self.directed)
        edges = [(a, b, number_of(label)) for a, b, label in given.edges]
        skeleton = code_of(pattern_of((range(len(given.labels)), edges), self.directed))
        code = [word if at % STEP else NEW if word >= 0 else CLOSES - ~word for at, word in enumerate(skeleton)]
        for vertex, place in enumerate(word for word in skeleton[::STEP] if word >= 0):
            for label in set(map(number_of, members_of(given.labels[place]))):
                code += ~(2 * vertex), label, HOLDS
        if max(code) >= self._loops:  # such a label has no rank, and so no canonical place
            return code
        return self._canonical(codes_of([code])).tolist()[0]

    def _survey(self, looped: Codes) -> tuple[np.ndarray, np.ndarray]:
        """Which of these are patterns, and which lack only a label for a vertex with one edge."""
        graphs = self.looped.as_records(looped)
        owners = owners_of(graphs.starts)
        is_vertex = graphs.sources == NONE
        holds = ~is_vertex & (graphs.labels >= self._loops)
        is_edge = ~is_vertex & ~holds
        sources, targets = (graphs.starts[owners] + ends for ends in (graphs.sources, graphs.targets))
        is_bare = is_vertex & (np.bincount(sources[holds], minlength=len(owners)) == 0)
        degrees = np.bincount(np.concatenate([sources[is_edge], targets[is_edge]]), minlength=len(owners))
        edges, bare, bare_leaves = (
            np.bincount(owners[rows], minlength=looped.number) for rows in (is_edge, is_bare, is_bare & (degrees == 1))
        )
        return (edges > 0) & (bare == 0), (edges > 1) & (bare_leaves > 0)

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        """A label or an edge goes in one step of the looped graph, and a leaf in two: its label and then its edge."""
        once, owners = self.looped.parents(self._looped(codes))
        whole, leaves = map(np.flatnonzero, self._survey(once))
        twice, among_leaves = self.looped.parents(take_codes(once, leaves))
        pruned = np.flatnonzero(self._survey(twice)[0])
        parts = take_codes(once, whole), take_codes(twice, pruned)
        lengths = np.concatenate([np.diff(part.starts) for part in parts])
        both = Codes(starts_of(lengths), np.concatenate([part.words for part in parts]))
        owners = np.concatenate([owners[whole], owners[leaves[among_leaves[pruned]]]])
        order = np.argsort(owners, kind="stable")
        return self._unlooped(take_codes(both, order)), owners[order]

    def _valid(self, codes: Codes) -> I64:
        """The places of those whose shape has the kind's properties."""
        looped, (steps, owners) = self._looped(codes), _places(codes)
        holds = codes.words[steps + 2] == HOLDS
        kept = np.ones(len(codes.words), bool)
        kept[steps[holds, None] + np.arange(STEP)] = False
        lengths = np.diff(codes.starts) - STEP * np.bincount(owners[holds], minlength=codes.number)
        return np.flatnonzero(self.plain.judge(Codes(starts_of(lengths), np.minimum(looped.words[kept], 0))))

    def singles_in(self, records: Records) -> Iterator[tuple[Codes, I64]]:
        counts: Counter[tuple[int, ...]] = Counter()
        for i in range(records.number):
            counts.update(self._edges_in(records.take(np.array([i]))))
            if len(counts) >= BATCH or i == records.number - 1:
                codes = codes_of(counts)
                valid = self._valid(codes)
                yield self._canonical(take_codes(codes, valid)), np.array([*counts.values()], np.int64)[valid]
                counts.clear()

    def _edges_in(self, record: Records) -> set[tuple[int, ...]]:
        """One code, not yet canonical, for each pattern of size 1 in one record."""
        rows = list(zip(record.labels.tolist(), record.sources.tolist(), record.targets.tolist(), strict=True))
        held = defaultdict(list)
        for row, (label, source, _) in enumerate(rows):
            if source < 0 <= label:
                held[row if source == NONE else FURTHER - source].append(label)
        found: set[tuple[int, ...]] = set()
        for label, source, target in rows:
            if source < 0 or label < 0:
                continue
            if source == target:
                found.update((NEW, ~0, a, HOLDS, ~0, label, CLOSES) for a in held[source])
                continue
            for ends in product(held[source], held[target]):
                a, b = ends if self.directed else sorted(ends)
                found.add((NEW, ~0, a, HOLDS, ~0, label, NEW, ~2, b, HOLDS))
        return found

    def _arms_at(self, edge: Edge) -> Iterator[tuple[int, int, int]]:
        """The edge as seen from each end: that end, the direction, and the other end."""
        a, b, _ = edge
        if a == b:
            yield a, LOOP, a
        else:
            yield a, OUTWARD, b
            yield b, INWARD if self.directed else OUTWARD, a

    def _steps(self, held: list[list[int]], edges: list[Edge], arms: Arms) -> Iterator[tuple[int, ...]]:
        """What can be appended to a pattern's code, given the arms that labels are known to have."""
        present = {(near, way, edge[2], far) for edge in edges for near, way, far in self._arms_at(edge)}
        for vertex, labels in enumerate(held):
            for way, label, new in set().union(*(arms[each] for each in labels)):
                if way == LOOP:
                    if (vertex, LOOP, label, vertex) not in present:
                        yield ~(2 * vertex), label, CLOSES - vertex
                    elif new not in labels:
                        yield ~(2 * vertex), new, HOLDS
                    continue
                yield ~(2 * vertex + way), label, NEW, ~(2 * len(held)), new, HOLDS
                for other, others in enumerate(held):
                    if (vertex, way, label, other) in present:
                        if new not in others:
                            yield ~(2 * other), new, HOLDS
                    elif other > vertex and new in others:
                        yield ~(2 * vertex + way), label, CLOSES - other

    def _enlarged(self, patterns: Sequence[Sequence[int]]) -> Iterator[Codes]:
        """Of two patterns, the later is enlarged by what the earlier has."""
        arms: Arms = defaultdict(set)
        looping: dict[int, set[int]] = defaultdict(set)  # for the label of a loop, those of its vertices
        larger: list[tuple[int, ...]] = []
        for place, code in enumerate(patterns, 1):
            held, edges = _parts(code)
            for edge in edges:
                for near, way, far in self._arms_at(edge):
                    if way == LOOP:
                        looping[edge[2]].update(held[near])
                    for label in held[near]:
                        arms[label].update(
                            (way, edge[2], new) for new in (looping[edge[2]] if way == LOOP else held[far])
                        )
            larger += ((*code, *step) for step in set(self._steps(held, edges, arms)))
            if len(larger) >= BATCH or place == len(patterns):
                codes = codes_of(larger)
                yield self._canonical(take_codes(codes, self._valid(codes)))
                larger = []

    def candidates(self, siblings: Sequence[Sequence[int]]) -> Iterator[Codes]:
        return self._enlarged(siblings)
