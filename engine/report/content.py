"""What the page shows of one family, as plain values. A report holds some answers; the explorer asks for any."""

from typing import Any

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.family.view import View
from vatmine.options.calls import PageQuestion
from vatmine.report.choice import Choice, Chosen
from vatmine.report.extensions import extensions_among
from vatmine.report.head import highest_counts
from vatmine.report.held import HeldRows
from vatmine.report.lattice import Diagram, Lattice, counts_of, why_not
from vatmine.report.overview import counted, overview_of
from vatmine.report.patience import UNHURRIED, Patience
from vatmine.report.rows import Answer, RowMaker
from vatmine.report.rules import minimal_rules
from vatmine.report.search import LabelFinder
from vatmine.report.tables import Tables, TestData
from vatmine.rules.measures import RuleColumns
from vatmine.rules.rules import Rules
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import prepare


class Content:
    def __init__(self, listing: Family | Rules, asked: PageQuestion, test_data: TestData) -> None:
        self.tables = Tables(listing, asked, test_data)
        self.family, self.run = self.tables.family, self.tables.family.run
        self.has_minimal = self.run.kind.has_rules and self.run.kind.is_set and not self.run.taxonomy
        self.maker, self.finder = RowMaker(self.run), LabelFinder(self.run)
        overview = overview_of(self.tables.patterns.family, asked, self.maker.artist.label)
        self.overview = overview | {"has_rules": self.run.kind.has_rules, "has_minimal_rules": self.has_minimal}
        # The compiler, if it is needed, runs before a layout library takes its share of the budget.
        prepare_reading()
        prepare(self.run.kind.kernels())
        highest_counts(self.family.log)
        self.run.resources.tidy()

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice(self.family)

    def chosen(self, choice: Choice) -> Chosen:
        return Chosen(choice, self.finder)

    # The lattice.

    def minimal(self, parts: list[list[str]]) -> list[Answer]:
        """The minimal rules of each part, which names one node or the two ends of an edge."""
        names = self.maker.names
        counts = dict(names[name] for part in parts for name in part)
        links = [(names[part[0]][0], names[part[-1]][0]) for part in parts if part]
        if not (links and self.has_minimal and all({*small} <= {*large} for small, large in links)):
            raise InputError("Minimal rules belong to a node or an edge of a lattice of itemsets.")
        found, columns = minimal_rules(self.lattice, counts, links), RuleColumns(self.run)
        return [{"rows": self.maker.rules(columns, rules), "more": more} for rules, more in found]

    def _drawn(self, diagram: Diagram, caption: str) -> Answer:
        nodes, found = self.maker.patterns(diagram.counts), self.lattice.generators(diagram.counts)
        for node, code, (generators, more) in zip(nodes, diagram.counts, found, strict=True):
            node.update(generators=self.maker.drawings(generators), more_generators=more)
            node.update(is_generator=generators == [code], above=diagram.above.get(code))
        caption = "A quick search may have missed some closed patterns." if diagram.hurried else caption
        parts = {"nodes": nodes, "edges": diagram.numbered_edges(), "rows": diagram.rows()}
        return parts | {"caption": caption, "hurried": diagram.hurried, "whole": diagram.whole}

    def diagram(self, view: View, nodes: int, patience: Patience = UNHURRIED) -> Answer:
        if reason := why_not(self.family):
            return {"nodes": [], "edges": [], "rows": [], "caption": f"{reason.capitalize()}.", "whole": True}
        diagram, noun = self.lattice.connected(nodes, view, patience), self.lattice.closed.noun
        held = counted(len(diagram.counts), noun)
        if not diagram.counts:
            return self._drawn(diagram, f"No {noun} was found.")
        if not diagram.whole:
            return self._drawn(diagram, f"The diagram holds {held}, from among the most frequent; there are more.")
        is_all = view is self.family.view and self.family.is_whole_run and not self.run.is_handpicked
        return self._drawn(diagram, f"The diagram holds all {held}{'' if is_all else ' of this selection'}.")

    def grown(self, names: list[str], patience: Patience) -> Answer:
        """A node gains more neighbours each time that it is named."""
        diagram = self.lattice.grown([self.maker.names[name] for name in names], patience)
        return self._drawn(diagram, f"The nearest closed patterns around {counted(len({*names}), 'node')}.")

    # The report.

    def of_report(self, limit: int, nodes: int) -> Answer:
        # The lattice is first, as it may mine, which takes the memory that a layout library will want.
        lattice = self.diagram(self.family.view, nodes)
        content: dict[str, Any] = {"overview": self.overview, "lattice": lattice, "minimal": {}}
        held = HeldRows(self.tables.patterns, self.finder, limit)
        total = self.tables.patterns.family.total
        content["patterns"] = held.answer(self.maker) | {"total": f"{total:,}", "counted": True}
        content["extensions"] = extensions_among(self.lattice, counts_of(held.rows))
        if self.run.kind.has_rules:
            held = HeldRows(self.tables.rules, self.finder, limit)
            content["rules"] = held.answer(self.maker) | {"total": f"{held.total:,}", "counted": held.floor < 0}
        names = [node["id"] for node in lattice["nodes"]]
        parts = [[name] for name in names] + [[names[a], names[b]] for a, b in lattice["edges"]]
        if parts and self.has_minimal:
            content["minimal"] = dict(zip(map(" ".join, parts), self.minimal(parts), strict=True))
        return content
