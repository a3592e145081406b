"""A set of association rules. It is made when first needed: straight into a file, or else into a log."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vatmine.errors import InputError
from vatmine.family.listing import Listing
from vatmine.family.lookup import Encoded
from vatmine.family.patterns import PatternListing
from vatmine.family.summary import Summary
from vatmine.kinds import check_has_rules
from vatmine.kinds.base import Kind
from vatmine.options.checks import whole
from vatmine.options.rules import Demands
from vatmine.readers.mapping.mapper import ancestors_of
from vatmine.rules.floor import Floor
from vatmine.rules.making import RuleMaker
from vatmine.rules.measures import Rule, RuleColumns
from vatmine.rules.minimal import up_to_closure
from vatmine.run.run import Run
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import sides

if TYPE_CHECKING:
    from vatmine.writers import Writer


def check_kind(kind: Kind, demands: Demands) -> None:
    check_has_rules(kind)
    if demands.minimal and not kind.is_set:
        raise InputError("--minimal is defined for itemsets only; leave it out")
    if kind.is_timed and demands.max_p is not None:
        raise InputError("p has no meaning under time bounds; leave out --max-p, and use --min-lift")


def _as_mined(run: Run, record: Any) -> list[Any]:
    """A basket or a sequence with its labels grouped, and their ancestors added, as the mined ones were."""
    groups = run.session.input.reading.get("map", {}).get("groups", {})
    names = {value: name for name, values in groups.items() for value in values}

    def mapped(labels: Any) -> list[Any]:
        labels = labels if isinstance(labels, Iterable) and not isinstance(labels, str) else [labels]
        grouped = [names.get(str(label).strip(), label) for label in labels]
        return [*grouped, *ancestors_of(run.taxonomy, (str(label).strip() for label in grouped))]

    return mapped(record) if run.kind.is_set else list(map(mapped, record))


class Rules(Listing[Rule]):
    """A rule's size and count are those of its two sides together."""

    shown_by = "confidence"

    columns: RuleColumns

    def __init__(self, family: PatternListing, demands: Demands) -> None:
        check_kind(family.run.kind, demands)
        self.family, self._maker = family, RuleMaker(family, demands)
        super().__init__(self._maker.columns, None)
        self._all, self.columns.asked = self.view, demands.given()

    @property
    def log(self) -> BlockLog:
        return self._log or self._maker.log

    @property
    def tests(self) -> int | None:
        return self._maker.tests

    @property
    def _streams(self) -> bool:
        return self.view is self._all and not self._maker.is_stored

    def above(self, floor: Floor) -> Self:
        """At least the best k of all the rules, without storing the others. The floor is left at the k-th's score."""
        log = self._maker.log_above(floor)
        floor.settle()
        return self.only_of(log)

    def _first(self, k: int, ties: bool, by: str) -> Self:
        if self._streams:
            return self.above(Floor(self.columns, by, k))._first(k, ties, by)
        return super()._first(k, ties, by)

    @property
    def summary(self) -> Summary:
        if self._streams and self._totals is None:
            self._totals = self._maker.make(lambda _: None)
        return super().summary

    def _feed(self, writer: "Writer") -> None:
        if self._streams and not writer.most_rows:
            self._totals = self._maker.make(writer.write_batch)
        else:
            super()._feed(writer)

    def caveats(self) -> Iterator[str]:
        yield from super().caveats()
        query = self.run.query
        only = None if query.only == "closed" and self._maker.demands.minimal else query.only
        if self.run.durable and (only or query.top) and not self.run.state.unnarrowed:
            chosen = " ".join(filter(None, [f"first {query.top:,}" if query.top else None, only]))
            yield f"these are only the rules of the run's {chosen} patterns; give a threshold for all rules"

    def advice(self) -> str:
        if not self.family.where(min_size=2):
            labels = " with the labels that are asked for" * bool(self.run.query.include or self.run.query.include_any)
            return f"no pattern of two labels{labels} has a count of {self.run.min_count:,}; lower the threshold"
        return f"no rule passes {self._maker.obstacle()}; loosen it, or lower the threshold"

    def recommend(self, record: Any, k: int = 10, by: str = "confidence") -> list[Rule]:
        """For a new basket or sequence, the best rule for each of k consequents, best first.

        The record contains the antecedent. For itemsets, it holds no label of the consequent.
        """
        encoded, best, k = Encoded(self.run, _as_mined(self.run, record)), dict[Any, Rule](), whole(k, "k")
        if not len(encoded.known_labels):
            return []
        matcher, given = encoded.matcher(), encoded.as_record()
        held = np.zeros(len(self.run.alphabet), bool)
        held[encoded.known_labels] = self.run.kind.is_set

        def applies(batch: Patterns) -> np.ndarray:
            left, right = sides(batch.codes)
            stale = np.logical_or.reduceat(held[right.words.clip(0)], right.starts[:-1])
            return matcher.found_in(left, given) & ~stale

        for rule in self._with(self.view.testing(applies)).sorted(by):
            best.setdefault(rule.consequent, rule)
            if len(best) == k:
                break
        return list(best.values())

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Support against confidence, coloured by lift, for the `top` most frequent rules."""
        from vatmine.plots import plot_rules

        return plot_rules(self, ax, **options)

    def expand(self, rule: Rule) -> "Rules":
        """The rules that one stands for: those with more on either side, and the same count and confidence."""
        if not self.run.kind.is_set:
            raise InputError("only rules of itemsets can be expanded")
        left = round(rule.antecedent_support * self.run.records)
        demands = Demands(f"{rule.count}/{left}", antecedent=rule.antecedent, consequent=rule.consequent)
        rules = Rules(up_to_closure(self.family, [*rule.antecedent, *rule.consequent]), demands)
        return rules._with(rules.view.testing(lambda batch: batch.table[:, 0] == left))
