"""The columns that follow from a pattern's sums: by class, for a target, for an outcome, and its value."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from vatmine.family.values import as_numbers
from vatmine.options.targets import CHI_SQUARE, IMPACT, LOG_P, P_VALUE, VALUE, WRACC
from vatmine.run.run import Run
from vatmine.run.sums import class_columns, class_order, has_two_sides, in_target, limb_columns, summing_of
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.fisher import log10_p_of
from vatmine.vat.jit import F64, I64
from vatmine.vat.search.summing import unzigzag
from vatmine.vat.summed.measures import scores_of

Formula = Callable[[Patterns], np.ndarray]


def _ratio(above: np.ndarray, below: np.ndarray, if_neither: float = np.nan) -> F64:
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios: F64 = above / below
    ratios[np.isnan(ratios)] = if_neither
    return ratios


def growth_rates(counts: I64, sizes: I64) -> F64:
    """For a row of counts a class: the ratio of the support in that class to the support in all the others."""
    sizes = sizes[:, None]
    return _ratio(counts * (sizes.sum() - sizes), (counts.sum(0) - counts) * sizes, 0.0)


def chi_square(counts: I64, sizes: I64) -> F64:
    """Pearson's statistic for the table of class against holding the pattern, with no continuity correction."""
    sizes, records, holding = sizes[:, None], sizes.sum(), counts.sum(0)
    spread = ((counts * records - holding * sizes).astype(float) ** 2 / np.maximum(sizes, 1)).sum(0)
    return _ratio(spread, holding * (records - holding), 0.0)


class SumColumns:
    """Those that a log with these stored columns can give. A measure that prunes is computed by the search's kernel."""

    def __init__(self, run: Run, stored: tuple[str, ...]) -> None:
        self._run, self._places = run, {name: place for place, name in enumerate(stored)}
        names, order = class_columns(run), class_order(run)
        self.by_class = [names[number] for number in order if names[number] in self._places]
        self._limbs = [name for name in limb_columns(run) if name in self._places]
        self._sizes = np.array(run.data.facts.class_sizes, np.int64)[order]
        self._in_target = in_target(run)[order]
        self.has_target = bool(self.by_class) and run.query.target_class is not None
        self.targets = int(self._sizes[self._in_target].sum())
        self.formulas: dict[str, Formula] = {}
        if VALUE in self._places:
            self.formulas[VALUE] = self._value
        self.formulas |= {name: partial(self._stored, name) for name in self.by_class}
        if self.has_target:
            self.formulas |= self._of_target()
        if self.by_class:
            self.formulas |= {"growth_rate": self._growth_rate, CHI_SQUARE: self._chi_square}
        if self.has_target:
            self.formulas |= {P_VALUE: lambda batch: 10 ** self._log_p(batch), LOG_P: self._log_p}
        if self._limbs:
            self.formulas |= {"mean": partial(self._of_outcome, True), IMPACT: partial(self._of_outcome, False)}

    def _table(self, names: list[str], batch: Patterns) -> I64:
        """A row for each of these columns."""
        return batch.extra.reshape(batch.number, len(self._places)).T[[self._places[name] for name in names]]

    def _stored(self, name: str, batch: Patterns) -> I64:
        return batch.extra[self._places[name] :: len(self._places)]

    def _value(self, batch: Patterns) -> np.ndarray:
        return as_numbers(unzigzag(self._stored(VALUE, batch)), self._run.data.facts.value_places)

    def class_counts(self, batch: Patterns) -> I64:
        """A row a class, in order of name."""
        return self._table(self.by_class, batch)

    def hits(self, batch: Patterns) -> I64:
        """The counts in the target class, which other data may lack."""
        names = [self.by_class[place] for place in np.flatnonzero(self._in_target)]
        return np.asarray(self._table(names, batch).sum(0))

    def favoured(self, batch: Patterns) -> I64:
        """The place in `by_class` of the class that the growth rate is of."""
        if self.has_target:
            return np.full(batch.number, self._in_target.argmax())
        return np.asarray(growth_rates(self.class_counts(batch), self._sizes).argmax(0))

    def _growth_rate(self, batch: Patterns) -> F64:
        rates = growth_rates(self.class_counts(batch), self._sizes)
        return np.asarray((rates[self._in_target] if self.has_target else rates).max(0, initial=0.0))

    def _chi_square(self, batch: Patterns) -> F64:
        if has_two_sides(self._run.query, self._run.data):
            return self._measure(CHI_SQUARE, batch)
        return chi_square(self.class_counts(batch), self._sizes)

    def _measure(self, column: str, batch: Patterns) -> F64:
        sums = replace(summing_of(self._run, column), valued=False, target=0)
        return scores_of(sums, self.hits(batch), batch.counts)

    def _log_p(self, batch: Patterns) -> F64:
        return log10_p_of(self.hits(batch), batch.counts, self.targets, self._run.records)

    def _odds_ratio(self, batch: Patterns) -> F64:
        hits = self.hits(batch)
        misses, others = batch.counts - hits, self._run.records - self.targets
        return _ratio(hits * (others - misses), misses * (self.targets - hits))

    def _of_target(self) -> dict[str, Formula]:
        return {
            "target_count": self.hits,
            "rate": lambda batch: _ratio(self.hits(batch), batch.counts),
            "lift": lambda batch: _ratio(self.hits(batch) * self._run.records, batch.counts * self.targets),
            WRACC: partial(self._measure, WRACC),
            "odds_ratio": self._odds_ratio,
        }

    def _of_outcome(self, means: bool, batch: Patterns) -> F64:
        sums = replace(summing_of(self._run, IMPACT), valued=False, classes=0)
        return scores_of(sums, unzigzag(self._table(self._limbs, batch)).T, batch.counts, means)
