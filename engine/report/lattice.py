"""Parts of the lattice of closed patterns as Hasse diagrams: its most frequent nodes, or those around a given one."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vatmine.family.family import Family
from vatmine.family.lookup import matcher_of_patterns
from vatmine.family.view import Test, View
from vatmine.report.closed import CANDIDATES, Closed
from vatmine.report.generators import Code, Generators, descend, faces_of, meeting, parents_of
from vatmine.report.head import Head, head_of
from vatmine.report.layout import rows_of
from vatmine.report.memo import Memo
from vatmine.report.patience import UNHURRIED, Patience
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.patterns import Codes, codes_of

NEIGHBOURS = 12  # on each side of a node
COUNTED = 200  # of the closed patterns above a node, if there is time
FOR_KNOWN_COUNTS = 0.02  # seconds
REACH = 3  # steps down from a pattern in which closed ones are looked for, except among itemsets


class Diagram(NamedTuple):
    counts: dict[Code, int]  # the nodes
    edges: set[tuple[Code, Code]]  # from the smaller pattern to the larger
    whole: bool = False  # no closed pattern was left out
    hurried: bool = False  # time ran out, so it may lack some that it should have
    above: Mapping[Code, tuple[int, int, bool]] = {}  # closed super-patterns of a grown node: shown, found, and if more

    def numbered_edges(self) -> list[tuple[int, int]]:
        numbers = {code: i for i, code in enumerate(self.counts)}
        return sorted((numbers[small], numbers[large]) for small, large in self.edges)

    def rows(self) -> list[list[int]]:
        return rows_of(len(self.counts), self.numbered_edges())


def counts_of(patterns: Patterns) -> dict[Code, int]:
    return dict(zip(map(tuple, patterns.codes.tolist()), patterns.counts.tolist(), strict=True))


def why_not(family: Family) -> str | None:
    """Why the family has no lattice, if it has none."""
    if not family.run.complete:
        return "the lattice appears when the run is finished, since a pattern found later may absorb any of these"
    return "a recounted family has no threshold to judge closed patterns by" if family.counter.log is None else None


class Lattice:
    def __init__(self, family: Family) -> None:
        self.family, self.run, self.closed = family, family.run, Closed(family)
        self.has_faces = self.run.kind.is_set and self.run.kind.selects("closed") and not self.run.taxonomy
        self._matcher = matcher_of_patterns(self.run)
        self._faces: Memo[Code, list[Code]] = Memo(1000)
        self._generators: Memo[Code, Generators] = Memo(1000)
        self._around: Memo[tuple[Code, int], tuple[dict[Code, int], Head, bool]] = Memo(100)

    def _inside(self, small: Codes, large: Codes) -> np.ndarray:
        """Whether pattern i of `small` is in pattern j of `large`."""
        inside = np.zeros((small.number, large.number), bool)
        if not inside.size:
            return inside
        for hits in self._matcher.hits(small, self.run.kind.as_records(large)):
            inside[hits.patterns, hits.records] = True
        return inside

    def covers(self, codes: list[Code]) -> set[tuple[Code, Code]]:
        """The pairs of a pattern and a larger one that contains it, with none of the others between them."""
        inside = self._inside(codes_of(codes), codes_of(codes)) & ~np.eye(len(codes), dtype=bool)
        steps = inside.astype(np.float32)
        return {(codes[a], codes[b]) for a, b in np.argwhere(inside & (steps @ steps == 0)).tolist()}

    def _diagram(self, counts: dict[Code, int], whole: bool, hurried: bool) -> Diagram:
        return Diagram(counts, self.covers([*counts]), whole, hurried)

    def connected(self, k: int, view: View, patience: Patience = UNHURRIED) -> Diagram:
        """As `first`. But in sparse data those are lone labels, so the rarest give way to the first larger patterns."""
        diagram = self.first(k, view, patience)
        if diagram.whole or diagram.hurried or len(diagram.edges) >= k // 4:
            return diagram
        smallest = min(map(self.run.kind.size, diagram.counts), default=0)
        head = self.closed.first(view.sizes(smallest + 1), max(1, k // 3), patience)
        larger = counts_of(head.patterns)
        kept = [pair for pair in diagram.counts.items() if pair[0] not in larger][: k - len(larger)]
        return self._diagram(dict(kept) | larger, False, head.hurried)

    def first(self, k: int, view: View | None = None, patience: Patience = UNHURRIED) -> Diagram:
        """The k most frequent closed patterns of the family, or of a narrower view of it."""
        view = view or self.family.view
        head = self.closed.first(view, k, patience)
        diagram = self._diagram(counts_of(head.patterns), head.floor < 0, head.hurried)
        if self.has_faces and self.closed.all_frequent and not head.hurried and _keeps_subsets(view):
            self._note_faces(diagram)
        return diagram

    def _note_faces(self, diagram: Diagram) -> None:
        """Every closed subset of a node is more frequent, and so is a node too: the records need not be read."""
        below: dict[Code, list[Code]] = {code: [] for code in diagram.counts}
        for small, large in diagram.edges:
            below[large].append(small)
        for code, covers in below.items():
            if not covers and diagram.counts[code] < self.run.records:
                covers.append(())
            self._faces.update({code: [tuple(sorted({*code} - {*small})) for small in covers]})

    def _holding(self, counts: dict[Code, int], same_count: bool) -> Test:
        codes, own = codes_of(counts), np.array([*counts.values()])

        def test(batch: Patterns) -> np.ndarray:
            marks = np.isin(batch.counts, own) | (not same_count)
            fit = batch.take(marks)
            marks[marks] = (self._inside(codes, fit.codes) & ((own[:, None] == fit.counts) | (not same_count))).any(0)
            return marks

        return test

    def containing(self, code: Code) -> View:
        """The family's patterns that are larger than this one and contain it."""
        view = self._with_labels(code)
        return view if self.run.kind.is_set else view.testing(self._holding({code: 0}, False))

    def _with_labels(self, code: Code) -> View:
        view = self.family.view.requiring(np.array([word for word in code if word >= 0], np.int32))
        return view.sizes(self.run.kind.size(code) + 1)

    def _above(self, code: Code, k: int, patience: Patience) -> Head:
        test = None if self.run.kind.is_set else self._holding({code: 0}, False)
        return self.closed.first(self._with_labels(code), k, patience, test)

    def counted(self, codes: list[Code]) -> dict[Code, int]:
        counts = self.run.db.counts(codes_of(codes)).tolist() if codes else []
        return dict(zip(codes, counts, strict=True))

    def _below(self, code: Code, count: int, patience: Patience) -> tuple[dict[Code, int], bool]:
        """Also whether time ran out."""
        if self.has_faces:
            covers = (tuple(sorted({*code} - {*face})) for face in self.faces([code])[0])
            return self.counted([*filter(None, covers)]), False
        level, near = [code], []
        for _ in range(REACH):
            level = sorted(set().union(*parents_of(self.run, level).values()))[: 2 * NEIGHBOURS] if level else []
            near += level
        if not (counts := {each: n for each, n in self.counted(near).items() if n > count}):
            return {}, False
        view = self.family.view.counts(min(counts.values()))
        head = self.closed.first(view, len(counts) + 100, patience, self._holding(counts, True))
        return {each: n for each, n in counts_of(head.patterns).items() if each in counts}, head.hurried

    def _neighbours(self, code: Code, count: int, k: int, patience: Patience) -> tuple[dict[Code, int], Head, bool]:
        """The closed patterns below and above, and whether time ran out."""
        known = self._around.get((code, k))
        if known is None or (known[2] and patience.is_endless):
            (below, hurried), above = self._below(code, count, patience.half()), self._above(code, k, patience)
            known = below, above, hurried or above.hurried
            self._around.update({(code, k): known})
        return known

    def grown(self, nodes: list[tuple[Code, int]], patience: Patience = UNHURRIED) -> Diagram:
        """Closed patterns, the most frequent closed ones that contain each, and the nearest that each contains.

        A node has more neighbours each time that it is listed.
        """
        counts, above, hurried = dict[Code, int](), {}, False
        for (code, count), times in Counter(nodes).items():
            most = times * NEIGHBOURS
            sought = max(most, COUNTED) if patience.is_endless else most
            if self._around.get((code, max(most, COUNTED))):  # from a longer search
                sought = max(most, COUNTED)
            below, larger, was_hurried = self._neighbours(code, count, sought, patience)
            first = [*counts_of(larger.patterns).items()][:most]
            counts |= dict([*sorted(below.items(), key=lambda pair: pair[::-1])[:most], (code, count), *first])
            above[code], hurried = (len(first), larger.patterns.number, larger.floor >= 0), hurried or was_hurried
        return self._diagram(counts, False, hurried)._replace(above=above)

    def faces(self, codes: list[Code]) -> list[list[Code]]:
        found = self._faces.known(codes)
        missing = [code for code in codes if code not in found]
        self._faces.update(found := found | dict(zip(missing, faces_of(self.run, missing), strict=True)))
        return [found[code] for code in codes]

    @cached_property
    def _frequent(self) -> dict[Code, int]:
        """Counts that need not be taken from the records."""
        log = self.family.log
        return counts_of(head_of(log, View(log.window), 100 * CANDIDATES, Patience(FOR_KNOWN_COUNTS)).patterns)

    def generators(self, counts: dict[Code, int]) -> list[Generators]:
        found = self._generators.known(counts)
        missing = {code: count for code, count in counts.items() if code not in found}
        if self.has_faces:
            fresh = list(map(meeting, self.faces([*missing])))
        else:
            fresh = descend(self.run, missing, dict(self._frequent))
        self._generators.update(found := found | dict(zip(missing, fresh, strict=True)))
        return [found[code] for code in counts]


def _keeps_subsets(view: View) -> bool:
    return (
        view.window.min_size == 1
        and not (len(view.window.required) or view.tests)
        and view.window.max_count >= UNBOUNDED
    )
