"""The columns of a family: those that its log stores, and those that follow from them."""

from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from vatmine.errors import InputError
from vatmine.family.values import as_objects
from vatmine.options.checks import one_of
from vatmine.options.labels import value_of
from vatmine.options.query import Query
from vatmine.options.targets import CHI_SQUARE, IMPACT, LOG_P, P_VALUE, VALUE, WRACC
from vatmine.run.run import Run
from vatmine.run.sums import class_order, sum_columns
from vatmine.storage.forks import cached_property
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.bulk.family.batches import Patterns, plain
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.search.summing import unzigzag

if TYPE_CHECKING:
    from vatmine.family.sums import SumColumns

OCCURRENCES, SEGMENT, SMARTS = "occurrences", "segment", "smarts"
BY_CLASSES = ("growth_rate", CHI_SQUARE)
MOST_CLASSES_SHOWN = 4
Numbers = dict[str, np.ndarray]


class Found(NamedTuple):
    """A pattern of a family. The fields after `support` are None unless the run has them."""

    pattern: Any
    size: int
    count: int  # type: ignore[assignment]
    support: float
    occurrences: int | None = None
    class_counts: dict[Any, int] | None = None
    growth_rate: float | None = None
    chi_square: float | None = None
    favours: Any = None  # the class that `growth_rate` is of
    target_count: int | None = None
    rate: float | None = None
    lift: float | None = None
    wracc: float | None = None
    odds_ratio: float | None = None
    p_value: float | None = None
    log10_p: float | None = None
    mean: float | None = None
    impact: float | None = None
    value: Decimal | int | None = None

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the pattern with Matplotlib, and return the axes."""
        from vatmine.plots import plot_pattern

        return plot_pattern(self, ax, **options)

    def __repr__(self) -> str:
        return f"Found({', '.join(f'{name}={value!r}' for name, value in self._asdict().items() if value is not None)})"


def stored_columns(run: Run) -> tuple[str, ...]:
    """The further columns that the run's family should have; the search or `count_into` fills them."""
    return (*[OCCURRENCES] * run.query.occurrences, *sum_columns(run))


def default_order(query: Query, data: Dataset) -> str | None:
    """The column that patterns are ordered by unless another is asked for."""
    if query.target_class is not None:
        return WRACC
    return IMPACT if data.facts.outcome_limbs else None


class Lead(NamedTuple):
    """A column of single values: row i has `values[rows[i]]`. Files show them as text, unless `is_whole`."""

    values: list[Any]
    rows: I64
    is_whole: bool = False

    def tolist(self) -> list[Any]:
        return list(map(self.values.__getitem__, self.rows.tolist()))


class Columns:
    """A row is perhaps some leading values, then some cells, which hold patterns, and then some numbers."""

    noun: str = "patterns"
    cells: tuple[str, ...] = ("pattern",)
    spmf: Mapping[str, str] = {"count": "SUP"}  # the numbers that SPMF's notation has, and their tags
    tested: tuple[str, ...] = ("count", "support")  # the numbers that other data gives a row

    def __init__(self, run: Run, stored: tuple[str, ...] = ()) -> None:
        self.run, self.stored = run, stored
        self.asked: dict[str, Any] = {}  # the options that made these rows, beyond those of the run
        if VALUE in stored:
            self.spmf = {**self.spmf, VALUE: "UTIL"}
        self.best_by = self._ranked_without_threshold()
        self.leading: tuple[str, ...] = () if run.session.segment is None else (SEGMENT,)

    def _ranked_without_threshold(self) -> str | None:
        """The measure by which the rows were chosen among all, however rare."""
        query = self.run.query
        is_ranked = self.noun == "patterns" and query.top and not (query.most_frequent or query.has_threshold)
        return query.column if is_ranked else None

    @cached_property
    def blank(self) -> Patterns:
        return plain(codes_of([]), 0, 0)

    @cached_property
    def types(self) -> dict[str, np.dtype[Any]]:
        return {name: column.dtype for name, column in self.numbers(self.blank).items()}

    @property
    def names(self) -> list[str]:
        return [*self.leading, *self.cells, *self.types, *self.texts]

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """The columns of text, which come last. None holds a quote, a comma, a tab or a line break."""
        return (SMARTS,) if self.run.session.input.molecules and self.run.kind.has_smarts else ()

    def strings(self, batch: Patterns) -> dict[str, list[str]]:
        return {name: [pattern.to_smarts() for pattern in self.patterns(batch.codes)] for name in self.texts}

    def leads(self, batch: Patterns) -> list[Lead]:
        return [Lead([self.run.session.segment], np.zeros(batch.number, np.int64)) for _ in self.leading]

    def counted(self, batch: Patterns) -> Patterns:
        """Rows of another run with the same alphabet, counted in this run's records."""
        return plain(batch.codes, batch.sizes, self.run.db.counts(batch.codes))

    def test_figures(self, batch: Patterns) -> list[np.ndarray]:
        """The columns in `tested`. A share of no records is empty."""
        return [batch.counts, batch.counts / (self.run.records or np.nan)]

    def named(self, column: str) -> str:
        """A column to rank by, however its words are joined."""
        column = column if column in self.types else column.replace("-", "_")
        return one_of(column, "sort_by", list(self.types))

    def codes(self, batch: Patterns) -> Codes:
        """The cells, a column after a column."""
        return batch.codes

    def _table(self, batch: Patterns) -> I64:
        return batch.extra.reshape(batch.number, len(self.stored))

    @cached_property
    def _sums(self) -> "SumColumns | None":
        if not set(self.stored) & set(sum_columns(self.run)):
            return None
        from vatmine.family.sums import SumColumns

        return SumColumns(self.run, self.stored)

    @property
    def shown(self) -> list[str]:
        """The numbers that are worth a terminal's width."""
        if not (sums := self._sums):
            return list(self.types)
        wanted = ["count", OCCURRENCES, VALUE, "mean", IMPACT]
        if sums.has_target:
            wanted += ["target_count", "rate", "lift", WRACC, LOG_P]
        elif sums.by_class:
            wanted += [*BY_CLASSES, *(sums.by_class if len(sums.by_class) <= MOST_CLASSES_SHOWN else ())]
        else:
            wanted += ["size", "support"]
        return [name for name in self.types if name in wanted]

    def _basic_numbers(self, batch: Patterns) -> Numbers:
        numbers = {"size": batch.sizes, "count": batch.counts, "support": batch.counts / max(self.run.records, 1)}
        if OCCURRENCES in self.stored:
            numbers[OCCURRENCES] = self._table(batch)[:, self.stored.index(OCCURRENCES)]
        return numbers

    @property
    def value_places(self) -> int:
        return self.run.data.facts.value_places

    def value_units(self, batch: Patterns) -> I64:
        """The exact values, if those are among the stored columns."""
        return unzigzag(self._table(batch)[:, self.stored.index(VALUE)])

    def numbers(self, batch: Patterns) -> Numbers:
        formulas = self._sums.formulas if self._sums else {}
        return self._basic_numbers(batch) | {name: formula(batch) for name, formula in formulas.items()}

    def column(self, batch: Patterns, name: str) -> np.ndarray:
        if self._sums and name in self._sums.formulas:
            return self._sums.formulas[name](batch)
        return self._basic_numbers(batch)[name]

    def scores(self, batch: Patterns, name: str) -> np.ndarray:
        """A column as it ranks, the best being the greatest. A p may round to 0, so its logarithm ranks."""
        if name == VALUE:
            return self.value_units(batch)
        if name in (P_VALUE, LOG_P):
            return -self.column(batch, LOG_P)
        column = self.column(batch, name)
        return np.where(np.isnan(column), -np.inf, column) if column.dtype.kind == "f" else column

    def wholes(self, batch: Patterns) -> Codes:
        """For each row, the pattern whose records are the row's."""
        return batch.codes

    def tables(self, batch: Patterns) -> tuple[I64, I64, I64]:
        """What is tested: how many records have both of two properties, the first, and the second."""
        if not (self._sums and self._sums.has_target):
            raise InputError("only rules, and patterns with a --target-class, can be tested")
        return self._sums.hits(batch), batch.counts, np.full(batch.number, self._sums.targets)

    def patterns(self, codes: Codes) -> list[Any]:
        decode, labels = self.run.kind.decode, self.run.alphabet.values
        return [decode(code, labels) for code in codes.tolist()]

    def favoured(self, batch: Patterns) -> list[Any] | None:
        """For each row, the class that its growth rate is of; None without classes."""
        if not (self._sums and self._sums.by_class):
            return None
        names = [value_of(self.run.data.class_names[number]) for number in class_order(self.run)]
        return [names[place] for place in self._sums.favoured(batch).tolist()]

    def rows(self, batch: Patterns) -> list[Any]:
        """The batch as Python objects."""
        numbers, nothing = self.numbers(batch), [None] * batch.number
        fields = {name: numbers[name].tolist() if name in numbers else nothing for name in Found._fields[1:]}
        if self._sums and self._sums.by_class:
            names = [value_of(self.run.data.class_names[number]) for number in class_order(self.run)]
            rows = self._sums.class_counts(batch).T.tolist()
            fields["class_counts"] = [dict(zip(names, row, strict=True)) for row in rows]
            fields["favours"] = self.favoured(batch) or []
        if VALUE in numbers:
            fields[VALUE] = as_objects(self.value_units(batch), self.value_places)
        return list(map(Found._make, zip(self.patterns(batch.codes), *fields.values(), strict=True)))
