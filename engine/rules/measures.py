"""The columns of a rule set. Every measure follows from three counts and the number of records."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import InputError
from vatmine.family.columns import Columns, Numbers
from vatmine.family.values import as_numbers, as_objects
from vatmine.options.targets import LOG_P, P_VALUE, VALUE
from vatmine.run.run import Run
from vatmine.run.sums import is_valued
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import SEPARATOR, both_sides, room_for_codes
from vatmine.vat.bulk.family.rules import unite
from vatmine.vat.bulk.fisher import log10_p_of
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes
from vatmine.vat.search.summing import zigzag

STORED = ("antecedent_count", "consequent_count")
STORED_IF_TIMED = (*STORED, "seen", "expected")  # the terms of the lift
# These compare a rule with chance in whole records, which says nothing under time bounds.
UNTIMED = ("leverage", "conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski", P_VALUE, LOG_P)


class Rule(NamedTuple):
    """Those from `leverage` to `log10_p` are None for sequences under time bounds, and `value` without values."""

    antecedent: Any
    consequent: Any
    count: int  # type: ignore[assignment]
    support: float
    confidence: float
    lift: float
    antecedent_support: float
    consequent_support: float
    leverage: float | None
    conviction: float | None
    zhangs_metric: float | None
    jaccard: float | None
    certainty: float | None
    kulczynski: float | None
    p_value: float | None
    log10_p: float | None
    value: Decimal | int | None = None

    def __repr__(self) -> str:
        figures = f"count={self.count}, confidence={self.confidence:.4g}, lift={self.lift:.4g}"
        return f"Rule({self.antecedent!r} => {self.consequent!r}, {figures})"


MEASURES = Rule._fields[2:-1]


def _ratio(above: np.ndarray, below: Any, otherwise: float = 0.0) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), otherwise), where=below != 0)  # type: ignore[no-any-return]


class Measures:
    """From the counts of both sides, the left and the right; or from their supports, with one record."""

    def __init__(self, both: np.ndarray, left: np.ndarray, right: np.ndarray, records: int) -> None:
        self._both, self._left, self._right, self._records = both, left, right, records

    @cached_property
    def _excess(self) -> np.ndarray:
        return self._both * self._records - self._left * self._right  # type: ignore[no-any-return]

    @cached_property
    def _log10_p(self) -> np.ndarray:
        return log10_p_of(self._both, self._left, self._right, self._records)

    def of(self, names: Iterable[str]) -> Numbers:
        both, left, right, n = self._both, self._left, self._right, self._records
        formulas: dict[str, Callable[[], np.ndarray]] = {
            "count": lambda: both,
            "support": lambda: both / n,
            "confidence": lambda: _ratio(both, left),
            "lift": lambda: _ratio(both * n, left * right),
            "antecedent_support": lambda: left / n,
            "consequent_support": lambda: right / n,
            "leverage": lambda: self._excess / (n * n),
            "conviction": lambda: _ratio(left * (n - right), n * (left - both), np.inf),
            "zhangs_metric": lambda: _ratio(self._excess, np.maximum(both * (n - left), left * (right - both))),
            "jaccard": lambda: _ratio(both, left + right - both),
            "certainty": lambda: _ratio(self._excess, left * (n - right)),
            "kulczynski": lambda: _ratio(both * (left + right), 2 * left * right),
            P_VALUE: lambda: 10**self._log10_p,
            LOG_P: lambda: self._log10_p,
        }
        return {name: formulas[name]() for name in names}


class RuleColumns(Columns):
    noun = "rules"
    cells = ("antecedent", "consequent")
    spmf: Mapping[str, str] = {"count": "SUP", "confidence": "CONF", "lift": "LIFT"}
    tested = ("count", "support", "confidence", "lift")

    def __init__(self, run: Run) -> None:
        self.has_value = is_valued(run)
        super().__init__(run, STORED_IF_TIMED if run.kind.is_timed else STORED + (VALUE,) * self.has_value)
        self.empty = UNTIMED if run.kind.is_timed else ()

    @property
    def shown(self) -> list[str]:
        return [
            "count",
            "support",
            "confidence",
            "lift",
            *[LOG_P] * ("max_p" in self.asked),
            *[VALUE] * self.has_value,
        ]

    def codes(self, batch: Patterns) -> Codes:
        return both_sides(batch.codes)

    def named(self, column: str) -> str:
        if (column := super().named(column)) in self.empty:
            raise InputError(f"{column} has no meaning under time bounds; use count, confidence or lift")
        return column

    def joined(self, pairs: Codes) -> Codes:
        """Both sides together, as a pattern."""
        if not self.run.kind.is_set:
            return Codes(pairs.starts - np.arange(len(pairs.starts)), pairs.words[pairs.words != SEPARATOR])
        joined = room_for_codes(pairs.number, len(pairs.words) - pairs.number)
        unite(pairs, joined)
        return joined

    def wholes(self, batch: Patterns) -> Codes:
        return self.joined(batch.codes)

    def _table(self, batch: Patterns) -> I64:
        """Rules that are being made have no value yet."""
        return batch.table if batch.number else super()._table(batch)

    def with_values(self, rules: Patterns) -> Patterns:
        values = self.run.db.values(self.wholes(rules), threads=1)
        return rules._replace(extra=np.column_stack([rules.table, zigzag(values)]).ravel())

    def tables(self, batch: Patterns) -> tuple[I64, I64, I64]:
        table = self._table(batch)
        return batch.counts, table[:, 0], table[:, 1]

    def lift_terms(self, batch: Patterns) -> tuple[I64, I64]:
        """What is seen, and what chance would give, on one scale."""
        table = self._table(batch)
        return (
            (table[:, 2], table[:, 3]) if self.empty else (batch.counts * self.run.records, table[:, 0] * table[:, 1])
        )

    def test_figures(self, batch: Patterns) -> list[np.ndarray]:
        both, left, _ = self.tables(batch)
        return [*super().test_figures(batch), _ratio(both, left, np.nan), _ratio(*self.lift_terms(batch), np.nan)]

    def _numbers(self, batch: Patterns, names: Sequence[str]) -> Numbers:
        numbers = Measures(*self.tables(batch), self.run.records).of(name for name in names if name not in self.empty)
        if self.empty and "lift" in numbers:
            numbers["lift"] = _ratio(*self.lift_terms(batch))
        return {name: np.full(batch.number, np.nan) if name in self.empty else numbers[name] for name in names}

    def numbers(self, batch: Patterns) -> Numbers:
        numbers = self._numbers(batch, MEASURES)
        return numbers | {VALUE: self.column(batch, VALUE)} if self.has_value else numbers

    def column(self, batch: Patterns, name: str) -> np.ndarray:
        if name == VALUE:
            return as_numbers(self.value_units(batch), self.value_places)
        return self._numbers(batch, [name])[name]

    def rows(self, batch: Patterns) -> list[Any]:
        sides, nothing = self.patterns(self.codes(batch)), [None] * batch.number
        measures = self._numbers(batch, MEASURES).items()
        numbers = (nothing if name in self.empty else column.tolist() for name, column in measures)
        values = as_objects(self.value_units(batch), self.value_places) if self.has_value else nothing
        return list(map(Rule, sides[: batch.number], sides[batch.number :], *numbers, values))
