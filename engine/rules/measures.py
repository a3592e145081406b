"""The columns of a rule set. Every measure follows from three counts and the number of records."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from vatmine.family.columns import Columns, Numbers
from vatmine.run.run import Run
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.codes import both_sides
from vatmine.vat.patterns import Codes

STORED = ("antecedent_count", "consequent_count")


class Rule(NamedTuple):
    antecedent: Any
    consequent: Any
    count: int  # type: ignore[assignment]
    support: float
    confidence: float
    lift: float
    antecedent_support: float
    consequent_support: float
    leverage: float
    conviction: float
    zhangs_metric: float
    jaccard: float
    certainty: float
    kulczynski: float

    def __repr__(self) -> str:
        figures = f"count={self.count}, confidence={self.confidence:.4g}, lift={self.lift:.4g}"
        return f"Rule({self.antecedent!r} => {self.consequent!r}, {figures})"


def _ratio(above: np.ndarray, below: Any, otherwise: float = 0.0) -> np.ndarray:
    return np.divide(above, below, out=np.full(len(above), otherwise), where=below != 0)  # type: ignore[no-any-return]


class Measures:
    """From the counts of both sides, the left and the right; or from their supports, with one record."""

    def __init__(self, both: np.ndarray, left: np.ndarray, right: np.ndarray, records: int) -> None:
        self._both, self._left, self._right, self._records = both, left, right, records

    @cached_property
    def _excess(self) -> np.ndarray:
        return self._both * self._records - self._left * self._right  # type: ignore[no-any-return]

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
        }
        return {name: formulas[name]() for name in names}


class RuleColumns(Columns):
    noun = "rules"
    cells = ("antecedent", "consequent")
    spmf: ClassVar[dict[str, str]] = {"count": "SUP", "confidence": "CONF", "lift": "LIFT"}

    def __init__(self, run: Run) -> None:
        super().__init__(run, STORED)

    def codes(self, batch: Patterns) -> Codes:
        return both_sides(batch.codes)

    def _measures(self, batch: Patterns) -> Measures:
        return Measures(batch.counts, batch.extra[0::2], batch.extra[1::2], self.run.records)

    def numbers(self, batch: Patterns) -> Numbers:
        return self._measures(batch).of(Rule._fields[2:])

    def column(self, batch: Patterns, name: str) -> np.ndarray:
        return self._measures(batch).of([name])[name]

    def rows(self, batch: Patterns) -> list[Any]:
        sides, numbers = self.patterns(self.codes(batch)), self.numbers(batch).values()
        return list(map(Rule, sides[: batch.number], sides[batch.number :], *(column.tolist() for column in numbers)))
