"""The two tables of a page, as the options of `report` and `explore` define them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, cast

from vatmine.errors import InputError
from vatmine.family.columns import Columns, default_order
from vatmine.family.family import Family
from vatmine.family.listing import Listing
from vatmine.family.ranking import Ranking
from vatmine.family.view import View, totals_of
from vatmine.kinds import check_has_rules
from vatmine.options.calls import PageQuestion
from vatmine.options.chance import Chance
from vatmine.options.query import BY_COUNT, Filters, Top
from vatmine.options.rules import Demands, Strength
from vatmine.report import sources
from vatmine.report.best import BestRows
from vatmine.report.choice import Chosen
from vatmine.report.patience import Check
from vatmine.report.sample import Sample
from vatmine.report.sources import Effort, Sink
from vatmine.rules.measures import RuleColumns
from vatmine.rules.rules import Rules
from vatmine.run.run import Run
from vatmine.session.question import Question, runs_over
from vatmine.storage.family.log import add_totals
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.search.blocks import Totals

TestData = Callable[[Run], Run | None]  # a run over the records of --test, if that is given


class First(NamedTuple):
    rows: Patterns
    totals: Totals  # of the rows that match, or else the least that they can be
    is_counted: bool  # whether those are the totals themselves
    floor: int  # rows with a count up to this may have been missed; -1 if none was
    sample: Patterns | None = None  # of the rows that were passed over, if any were

    @property
    def total(self) -> int:
        return self.totals.patterns


class Table:
    columns: Columns
    order: str = BY_COUNT  # at first

    def pour(self, chosen: Chosen, effort: Effort, sink: Sink, check: Check) -> int:
        """Pass on the rows that match, and return the floor."""
        raise NotImplementedError

    def ranking(self, by: str | None) -> Ranking:
        by = self.columns.named(by or self.order)
        return Ranking(self.columns, BY_COUNT if by == "support" else by)

    def first(self, chosen: Chosen, k: int, effort: Effort, check: Check) -> First:
        best, totals, sample = BestRows(self.ranking(chosen.choice.by), k), Totals(), Sample(self.columns.blank)

        def sink(batch: Patterns) -> None:
            best.add(batch)
            sample.add(batch)
            add_totals(totals, totals_of(batch))

        floor = self.pour(chosen, effort, sink, check)
        is_sure = best.ranking.by == BY_COUNT and best.is_cut and best.rows.counts[-1] > floor
        return First(best.rows, totals, floor < 0, -1 if is_sure else floor, sample.rows)


class PatternTable(Table):
    def __init__(self, family: Family) -> None:
        self.family, self.columns, run = family, family.columns, family.run
        wished = family.view.order or run.query.column or default_order(run.query, run.data)
        self.order = wished if wished and wished in self.columns.types else BY_COUNT

    def view(self, chosen: Chosen) -> View:
        return chosen.narrowed(self.family.view, self.columns)

    def pour(self, chosen: Chosen, effort: Effort, sink: Sink, check: Check) -> int:
        return sources.pass_over_patterns(self.family, self.view(chosen), effort, sink, check)

    def first(self, chosen: Chosen, k: int, effort: Effort, check: Check) -> First:
        view = self.view(chosen)
        if self.ranking(chosen.choice.by).by == BY_COUNT:
            head = sources.most_frequent(self.family, view, k, effort, check)
            found = First(head.patterns, totals_of(head.patterns), head.floor < 0, head.floor if head.hurried else -1)
        else:
            found = super().first(chosen, k, effort, check)
        if found.is_counted:
            return found
        totals = sources.counted_view(self.family, view, effort, check)
        return found if totals is None else found._replace(totals=totals, is_counted=True, sample=None)


class RuleTable(Table):
    """Its rules are made for each question, from only the patterns that can match."""

    def __init__(self, family: Family, demands: Demands, order: str) -> None:
        self._family, self._demands, self.order = family, demands, order
        self.columns = Rules(family, demands).columns

    def pour(self, chosen: Chosen, effort: Effort, sink: Sink, check: Check) -> int:
        confidence = max(self._demands.min_confidence, chosen.choice.min_confidence)
        view, demands = chosen.narrowed(self._family.view, self._family.columns), self._demands.given()
        asked = Demands.of(demands | {"min_confidence": confidence})
        return sources.pass_over_rules(self._family, view, asked, effort, _sifted(self, chosen, sink, check), check)


class GivenRules(Table):
    """Rules that were chosen by comparing them with each other, or tested, so that all had to be made."""

    def __init__(self, rules: Listing[Any]) -> None:
        self._rules, self.columns, self.order = rules, rules.columns, rules.view.order or BY_COUNT

    def pour(self, chosen: Chosen, effort: Effort, sink: Sink, check: Check) -> int:
        sources.pass_over(self._rules, _sifted(self, chosen, sink, check))
        return -1


def _sifted(table: Table, chosen: Chosen, sink: Sink, check: Check) -> Sink:
    test = chosen.test_of_rules(table.columns)

    def sift(batch: Patterns) -> None:
        check()
        if (batch := batch.take(test(batch))).number:
            sink(batch)

    return sift


def other_data(whole: Run, asked: PageQuestion) -> TestData:
    """It is read once, for both tables and all segments."""
    return (lambda _: None) if asked.test is None else runs_over(whole, asked.test, asked.reading)


class Tables:
    """Filters apply to both. Ranking applies to each that has its column, and tests of chance to each that has a p."""

    def __init__(self, listing: Family | Rules, asked: PageQuestion, test_data: TestData) -> None:
        self._given = listing if isinstance(listing, Rules) else None
        self._whole = cast(Family, listing.family) if isinstance(listing, Rules) else listing
        self.asked, run = asked, self._whole.run
        self._options, self._other = asked.given(), test_data(run)
        self._demands = Demands(**self._own(Demands))
        self._filters = {name: value for name, value in self._own(Filters).items() if name not in Chance.names()}
        self._has_target = run.query.target_class is not None
        if self._demands.given().keys() - set(Chance.names() if self._has_target else ()):
            check_has_rules(run.kind)
        if self._given is not None and (others := self._options.keys() - {*Top.names(), *Strength.names()}):
            raise InputError(f"these rules are already chosen; give {min(others)} to rules(), or to where()")
        self._column = self._checked((asked.column or BY_COUNT).replace("-", "_"))
        self.family = cast(Family, Question(self._filters).answer(self._whole))

    def _own(self, holder: Any) -> dict[str, Any]:
        return dict(holder.pop(dict(self._options)))

    def _names(self, columns: Columns) -> list[str]:
        return [*columns.types, *(f"test_{name}" for name in columns.tested if self.asked.test is not None)]

    @cached_property
    def _rule_columns(self) -> Columns:
        return RuleColumns(self._whole.run) if self._given is None else self._given.columns

    def _checked(self, column: str) -> str:
        names = self._names(self._whole.columns) + self._names(self._rule_columns) * self._whole.run.kind.has_rules
        if self.asked.column in names:
            return self.asked.column
        if column not in names:
            raise InputError(
                f"--sort-by {self.asked.column} is no column here; give one of {', '.join(dict.fromkeys(names))}"
            )
        return column

    def _ranking(self, columns: Columns) -> dict[str, Any]:
        return self._own(Top) if self._column in self._names(columns) else {}

    @cached_property
    def _test(self) -> dict[str, Any]:
        return {} if self.asked.test is None else {"test": self.asked.test}

    @cached_property
    def patterns(self) -> PatternTable:
        chance = self._own(Chance) if self._has_target else {}
        question = Question(self._filters | chance | self._ranking(self._whole.columns) | self._test)
        return PatternTable(cast(Family, question.rows(self._whole, self._other)))

    @cached_property
    def makes_all_rules(self) -> bool:
        """Whether no row of the rules is known until all have been made."""
        demands, is_cut = self._demands, "top" in self._ranking(self._rule_columns)
        return bool(is_cut or self._test or demands.minimal or demands.max_p is not None)

    @cached_property
    def rules(self) -> Table:
        ranking, demands = self._ranking(self._rule_columns), self._demands
        if self._given is not None:
            strong = self._given.where(**self._own(Strength)) if self._own(Strength) else self._given
            return GivenRules(strong.ranked(Top(**ranking)))
        if self.makes_all_rules:
            question = Question(self._filters | demands.given() | ranking | self._test, of_rules=True)
            return GivenRules(question.rows(self._whole, self._other))
        order = self._rule_columns.named(self._column) if ranking else BY_COUNT
        return RuleTable(self.family._with(replace(self.family.view, order=None)), demands, order)

    def named(self, name: str) -> Table:
        return self.rules if name == "rules" else self.patterns
