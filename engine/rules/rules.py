"""A set of association rules. It is made when first needed: straight into a file, or else into a log."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from vatmine.errors import InputError
from vatmine.family.exportable import SOURCE
from vatmine.family.listing import Listing
from vatmine.family.lookup import Encoded
from vatmine.family.patterns import PatternListing
from vatmine.family.pipeline import NamedParts
from vatmine.family.readable import temporary_log
from vatmine.family.view import View
from vatmine.kinds import check_has_rules
from vatmine.kinds.base import Kind
from vatmine.options.checks import whole
from vatmine.options.reading import AS_MINED
from vatmine.options.rules import Demands
from vatmine.readers.mapping.mapper import ancestors_of
from vatmine.rules.floor import Floor
from vatmine.rules.making import RuleMaker
from vatmine.rules.measures import Rule, RuleColumns
from vatmine.rules.minimal import up_to_closure
from vatmine.run.run import Run
from vatmine.storage.family.log import BlockLog
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import sides, take_codes
from vatmine.vat.search.blocks import Totals

if TYPE_CHECKING:
    from vatmine.rules.index import RuleIndex
    from vatmine.rules.recommending import Recommendations
    from vatmine.writers import Writer

DECODED = 32  # rules at a time, of which a recommendation needs the first few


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
        self.pipeline = family.pipeline
        self._all, self.columns.asked = self.view, demands.given()
        self._indexes: dict[str, RuleIndex] = {}  # by the column that ranks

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
    def summary_totals(self) -> Totals:
        if self._streams and self._totals is None:
            self._totals = self._maker.counted()
        return self.totals

    def pour(self, sink: Callable[[Patterns], None]) -> None:
        if self._streams:
            self._maker.make(sink)
        else:
            super().pour(sink)

    def feed(self, writer: "Writer") -> None:
        if self._streams and not writer.most_rows and (writer.own_parts.keeps or not self._maker.is_made_in_parts):
            writer.own_parts.insist_on(SOURCE, "rules as they are made")
            self._totals = self._maker.make(writer.write_batch, step=NamedParts(writer.own_parts, "rules"))
        else:
            super().feed(writer)

    def caveats(self) -> Iterator[str]:
        yield from super().caveats()
        query = self.run.query
        only = None if query.only == "closed" and self._maker.demands.minimal else query.only
        if self.run.durable and (only or query.top) and not self.run.state.unnarrowed:
            chosen = " ".join(filter(None, [f"first {query.top:,}" if query.top else None, only]))
            yield f"these are only the rules of the run's {chosen} patterns; give a threshold for all rules"

    def advice(self) -> str:
        if not self.family and (self.run.query.min_size > 2 or self.family.trail):
            return self.family.advice()
        if not self.family.where(min_size=2):
            labels = " with the labels that are asked for" * bool(self.run.query.include or self.run.query.include_any)
            return f"no pattern of two labels{labels} has a count of {self.run.min_count:,}; lower the threshold"
        return f"no rule passes {self._maker.obstacle()}; loosen it, or lower the threshold"

    # On other data.

    def columns_over(self, other: Run) -> RuleColumns:
        from vatmine.rules.recounting import RecountedColumns

        return RecountedColumns(other)

    def test(self, data: Any, **reading: Any) -> Self:
        """The same rules with `test_count`, `test_support`, `test_confidence` and `test_lift` in other data.

        It is read as the mined data was, but for the input options of `mine` that are given here.
        """
        from vatmine.family.testing import tested

        return tested(self, self.run.on(data, **reading))

    def recount(self, data: Any, **reading: Any) -> Self:
        """The same rules with all their measures, perhaps 0, in other data, which is read as for `test`."""
        from vatmine.family.testing import recounted

        columns = self.columns_over(self.run.on(data, **{"value": AS_MINED} | reading))
        log = temporary_log(self.run, False, columns.stored)
        for _, batch in recounted(self, columns):
            log.add(batch)
        other = self._with(View(log.window))
        other.run, other.columns, other._log = columns.run, columns, log
        return other

    def _with(self, view: View) -> Self:
        other = super()._with(view)
        other._indexes = {}
        return other

    def _applying(self, encoded: Encoded, by: str) -> Iterator[Rule]:
        """Best first, the rules whose antecedent the record contains and, for sets, whose consequent is new to it."""
        from vatmine.rules.index import RuleIndex

        if by not in self._indexes:
            self._indexes[by] = RuleIndex(self.run, self.sorted(by).batches())
        is_set, labels, record = self.run.kind.is_set, encoded.known_labels, encoded.as_record()
        matcher = self.run.db.matcher if is_set else encoded.matcher()
        held = np.zeros(len(self.run.alphabet), bool)
        held[labels] = is_set
        for part in self._indexes[by].parts():
            candidates = part.candidates(labels)
            found = candidates[matcher.found_in(take_codes(part.antecedents, candidates), record)]
            if len(found):
                rules = part.rules_of(found)
                right = sides(rules.codes)[1]
                rules = rules.take(~np.logical_or.reduceat(held[right.words.clip(0)], right.starts[:-1]))
                for first in range(0, rules.number, DECODED):
                    yield from self.columns.rows(rules.part(first, first + DECODED))

    def recommend(self, record: Any, k: int = 10, by: str = "confidence") -> list[Rule]:
        """For a new basket or sequence, the best rule for each of k consequents, best first.

        The record contains the antecedent. For itemsets, it holds no label of the consequent. The first call builds an
        index of the rules.
        """
        encoded, best, k = Encoded(self.run, _as_mined(self.run, record)), dict[Any, Rule](), whole(k, "k")
        for rule in self._applying(encoded, self._ranking(by).by) if len(encoded.known_labels) else ():
            best.setdefault(rule.consequent, rule)
            if len(best) == k:
                break
        return list(best.values())

    def recommend_all(self, data: Any, k: int = 10, by: str = "confidence", **reading: Any) -> "Recommendations":
        """For each record of other data, up to k single labels, each by its best rule: what `vatmine recommend` gives.

        Only rules with one label on the right take part. The data is read as for `test`.
        """
        from vatmine.rules.recommending import Recommendations

        k, by = whole(k, "k"), self._ranking(by).by
        return Recommendations(self, self.run.on(data, **reading), k, by)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Support against confidence, coloured by lift, for the `top` most frequent rules."""
        from vatmine.plots import plot_rules

        return plot_rules(self, ax, **options)

    def expand(self, rule: Rule) -> "Rules":
        """The rules that one stands for: those with more on either side, and the same count and confidence."""
        if not self.run.kind.is_set:
            raise InputError("only rules of itemsets can be expanded")
        if self.run is not self.family.run:
            raise InputError("a rule stands for others only in the mined data; call expand() before recount()")
        left = round(rule.antecedent_support * self.run.records)
        demands = Demands(f"{rule.count}/{left}", antecedent=rule.antecedent, consequent=rule.consequent)
        rules = Rules(up_to_closure(self.family, [*rule.antecedent, *rule.consequent]), demands)
        return rules._with(rules.view.testing(lambda batch: batch.table[:, 0] == left))
