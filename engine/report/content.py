"""What the page shows, as plain values. A report holds the first answers; the explorer gives the others on request."""

import hashlib
import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from cachetools import LRUCache

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.family.view import View
from vatmine.options.rules import Demands
from vatmine.report.drawing import Artist, listing
from vatmine.report.generators import Code
from vatmine.report.head import Head, head_of
from vatmine.report.lattice import Diagram, Lattice, counts_of, why_not
from vatmine.report.overview import counted, overview_of
from vatmine.report.records import records_behind
from vatmine.report.rules import caption_of, first_rules, minimal_rules
from vatmine.report.scenes import Drawing
from vatmine.rules.measures import RuleColumns
from vatmine.rules.rules import Rules
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import prepare
from vatmine.vat.patterns import codes_of

Answer = dict[str, Any]
REMEMBERED = 20_000  # patterns that the page may ask about


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


class Content:
    """`limit` bounds the rows of a table and `nodes` those of a diagram."""

    def __init__(self, family: Family, limit: int, nodes: int, demands: Demands) -> None:
        self.family, self.run, self.limit, self.nodes, self.demands = family, family.run, limit, nodes, demands
        self.has_minimal = self.run.kind.has_rules and self.run.kind.is_set and not self.run.taxonomy
        self.artist = Artist(self.run)
        # The compiler, if it is needed, runs before the layout libraries take their share of the budget.
        prepare_reading()
        prepare(self.run.kind.kernels())
        self.run.resources.tidy()
        self.named: LRUCache[str, tuple[Code, int]] = LRUCache(REMEMBERED)

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice(self.family)

    def _name(self, code: Code, count: int) -> str:
        """The page names patterns by these, so no kernel ever sees a code that came from outside."""
        name = hashlib.blake2b(repr((self.run.state.alphabet_count, code)).encode(), digest_size=6).hexdigest()
        self.named[name] = code, count
        return name

    def _known(self, name: str) -> tuple[Code, int]:
        if name not in self.named:
            raise InputError("The explorer no longer knows this pattern; reload the page.")
        return self.named[name]

    def _drawings(self, codes: list[Code]) -> list[Drawing]:
        drawn = iter(self.artist.patterns(codes_of(filter(None, codes))))
        return [next(drawn) if code else listing("set", [[]]) for code in codes]

    def _labels(self, code: Sequence[int]) -> list[str]:
        return [self.artist.label(word) for word in code if word >= 0]

    def _rows(self, counts: dict[Code, int]) -> list[Answer]:
        return [
            {"id": self._name(code, count), "count": count, "labels": self._labels(code), "drawing": drawing}
            for (code, count), drawing in zip(counts.items(), self._drawings([*counts]), strict=True)
        ]

    def overview(self) -> Answer:
        return overview_of(self.family) | {
            "has_rules": self.run.kind.has_rules,
            "has_minimal_rules": self.has_minimal,
        }

    def _caption(self, head: Head, view: View) -> str:
        number, searched = head.patterns.number, view is not self.family.view
        patterns = counted(number, "pattern")
        if head.hurried:
            return f"A quick search found {patterns}; it may have missed some with a count up to {head.floor:,}."
        if head.floor < 0:
            return f"{patterns} found." if searched else f"This page holds {'all ' * (number > 1)}{patterns}."
        among = "the patterns that match" if searched else counted(self.family.total, "pattern")
        return f"This page holds {number:,} of {among}: the most frequent, and among equals the smallest."

    def patterns(self, view: View, patience: float = math.inf) -> Answer:
        head = head_of(self.family.log, view, self.limit, patience)
        numbers = self.family.columns.numbers(head.patterns)
        rows = self._rows(counts_of(head.patterns))
        for row, *figures in zip(rows, *(column.tolist() for column in numbers.values()), strict=True):
            row.update(size=figures[0], numbers=list(map(_finite, figures)))
        return {"rows": rows, "columns": list(numbers), "caption": self._caption(head, view), "hurried": head.hurried}

    def records(self, name: str, skip: int) -> list[Answer]:
        return records_behind(self.run, codes_of([self._known(name)[0]]), skip)

    def _rule_rows(self, rules: Patterns) -> list[Answer]:
        columns = RuleColumns(self.run)
        drawings, numbers = self.artist.patterns(columns.codes(rules)), columns.numbers(rules)
        fields = {"antecedent": drawings[: rules.number], "consequent": drawings[rules.number :]}
        fields |= {name: numbers[name].tolist() for name in ("count", "support", "confidence", "lift")}
        return [dict(zip(fields, row, strict=True)) for row in zip(*fields.values(), strict=True)]

    def _rule_table(self, rules: Patterns, caption: str) -> Answer:
        labels = map(self._labels, rules.codes.tolist())
        return {"rows": [row | {"labels": next(labels)} for row in self._rule_rows(rules)], "caption": caption}

    def rules(self, view: View, patience: float = math.inf) -> Answer:
        return self._rule_table(*first_rules(self.family, view, self.demands, self.limit, patience))

    def minimal(self, parts: list[list[str]]) -> list[Answer]:
        """The minimal rules of each part, which names one node or the two ends of an edge."""
        counts = dict(self._known(name) for part in parts for name in part)
        links = [(self._known(part[0])[0], self._known(part[-1])[0]) for part in parts if part]
        if not (links and self.has_minimal and all({*small} <= {*large} for small, large in links)):
            raise InputError("Minimal rules belong to a node or an edge of a lattice of itemsets.")
        return [
            {"rows": self._rule_rows(rules), "more": more} for rules, more in minimal_rules(self.lattice, counts, links)
        ]

    def _drawn(self, diagram: Diagram, caption: str) -> Answer:
        nodes = self._rows(diagram.counts)
        for node, code, (generators, more) in zip(
            nodes, diagram.counts, self.lattice.generators(diagram.counts), strict=True
        ):
            node.update(generators=self._drawings(generators), more_generators=more, is_generator=generators == [code])
        caption = "A quick search may have missed some closed patterns." if diagram.hurried else caption
        parts = {"nodes": nodes, "edges": diagram.numbered_edges(), "rows": diagram.rows()}
        return parts | {"caption": caption, "hurried": diagram.hurried}

    def diagram(self, view: View, patience: float = math.inf) -> Answer:
        if reason := why_not(self.family):
            return {"nodes": [], "edges": [], "rows": [], "caption": f"{reason.capitalize()}."}
        diagram = self.lattice.first(self.nodes, view, patience)
        closed = counted(len(diagram.counts), "closed pattern")
        caption = f"The diagram holds {'all ' + closed if diagram.whole else closed + ', the most frequent'}."
        return self._drawn(diagram, caption if diagram.counts else "No closed pattern was found.")

    def grown(self, names: list[str], patience: float) -> Answer:
        diagram = Diagram({}, set())
        for name in names:
            diagram |= self.lattice.around(*self._known(name), patience)
        return self._drawn(diagram, f"The nearest closed patterns around {counted(len(names), 'node')}.")

    def of_explorer(self) -> Answer:
        return {"live": True, "overview": self.overview(), "patterns": self.patterns(self.family.view)}

    def of_report(self, rules: Rules | None = None) -> Answer:
        """The table of rules holds the given ones, or else those of the most frequent patterns."""
        view = self.family.view
        # The lattice is first, as it may mine, which takes the memory that the layout libraries will want.
        content: Answer = {"lattice": self.diagram(view), "minimal": {}} | self.of_explorer() | {"live": False}
        if rules is not None:
            first = head_of(rules.log, rules.view, self.limit).patterns
            content["rules"] = self._rule_table(first, caption_of(first, rules.total))
        elif self.run.kind.has_rules:
            content["rules"] = self.rules(view)
        names = [node["id"] for node in content["lattice"]["nodes"]]
        parts = [[name] for name in names] + [[names[a], names[b]] for a, b in content["lattice"]["edges"]]
        if parts and self.has_minimal:
            content["minimal"] = dict(zip(map(" ".join, parts), self.minimal(parts), strict=True))
        return content
