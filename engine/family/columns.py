"""The columns of a family: those that its log stores, and those that follow from them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from vatmine.errors import InputError
from vatmine.family.meanings import BY_CLASS
from vatmine.family.values import VALUE, units_of
from vatmine.options.checks import one_of
from vatmine.options.labels import order_key, text_of, value_of
from vatmine.run.run import Run
from vatmine.storage.forks import cached_property
from vatmine.vat.bulk.family.batches import Patterns, plain
from vatmine.vat.jit import F64, I64
from vatmine.vat.patterns import Codes, codes_of

OCCURRENCES, SEGMENT = "occurrences", "segment"
P_VALUE, LOG_P = "p_value", "log10_p"
Numbers = dict[str, np.ndarray]


class Found(NamedTuple):
    """A pattern of a family. The last four fields are None unless the run has them."""

    pattern: Any
    size: int
    count: int  # type: ignore[assignment]
    support: float
    occurrences: int | None = None
    class_counts: dict[Any, int] | None = None
    growth_rate: float | None = None
    chi_square: float | None = None

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the pattern with Matplotlib, and return the axes."""
        from vatmine.plots import plot_pattern

        return plot_pattern(self, ax, **options)

    def __repr__(self) -> str:
        return f"Found({', '.join(f'{name}={value!r}' for name, value in self._asdict().items() if value is not None)})"


def class_order(run: Run) -> list[int]:
    """The data's classes in order of name."""
    names = run.data.class_names
    return sorted(range(len(names)), key=lambda number: order_key(names[number]))


def stored_columns(run: Run) -> tuple[str, ...]:
    """The further columns that the run's family should have; `count_into` fills them."""
    by_class = (BY_CLASS + text_of(run.data.class_names[number]) for number in class_order(run))
    return (*[OCCURRENCES] * run.query.occurrences, *by_class)


def growth_rate(counts: I64, sizes: I64) -> F64:
    """The greatest ratio of the support in one class to that in all the others."""
    inside, outside = counts * (sizes.sum() - sizes), (counts.sum(1, keepdims=True) - counts) * sizes
    ratios: F64 = np.divide(inside, outside, out=np.where(inside > 0, np.inf, 0.0), where=outside > 0)
    return np.max(ratios, axis=1)  # type: ignore[no-any-return]


def chi_square(counts: I64, sizes: I64) -> F64:
    """Pearson's statistic for the table of class against holding the pattern, with no continuity correction."""
    records, holding = sizes.sum(), counts.sum(1)
    spread = ((counts * records - holding[:, None] * sizes).astype(float) ** 2 / sizes).sum(1)
    scale = holding * (records - holding)
    return np.divide(spread, scale, out=np.zeros(len(counts)), where=scale > 0)  # type: ignore[no-any-return]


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
        self.leading: tuple[str, ...] = () if run.session.segment is None else (SEGMENT,)

    @cached_property
    def blank(self) -> Patterns:
        return plain(codes_of([]), 0, 0)

    @cached_property
    def types(self) -> dict[str, np.dtype[Any]]:
        return {name: column.dtype for name, column in self.numbers(self.blank).items()}

    @property
    def names(self) -> list[str]:
        return [*self.leading, *self.cells, *self.types]

    @property
    def shown(self) -> list[str]:
        """The numbers that are worth a terminal's width."""
        return list(self.types)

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

    def _class_counts(self, batch: Patterns) -> I64:
        return self._table(batch)[:, int(OCCURRENCES in self.stored) :]

    def numbers(self, batch: Patterns) -> Numbers:
        numbers = {"size": batch.sizes, "count": batch.counts, "support": batch.counts / max(self.run.records, 1)}
        numbers |= zip(self.stored, self._table(batch).T, strict=True)
        counts = self._class_counts(batch)
        if counts.shape[1]:
            sizes = np.array(self.run.data.facts.class_sizes)[class_order(self.run)]
            numbers |= {"growth_rate": growth_rate(counts, sizes), "chi_square": chi_square(counts, sizes)}
        return numbers

    @property
    def value_places(self) -> int:
        return self.run.data.facts.value_places

    def value_units(self, batch: Patterns) -> I64:
        """The exact values, if those are among the stored columns."""
        return units_of(self._table(batch)[:, self.stored.index(VALUE)])

    def column(self, batch: Patterns, name: str) -> np.ndarray:
        return self.numbers(batch)[name]

    def scores(self, batch: Patterns, name: str) -> np.ndarray:
        """A column as it ranks, the best being the greatest. A p may round to 0, so its logarithm ranks."""
        if name == VALUE:
            return self.value_units(batch)
        return -self.column(batch, LOG_P) if name in (P_VALUE, LOG_P) else self.column(batch, name)

    def wholes(self, batch: Patterns) -> Codes:
        """For each row, the pattern whose records are the row's."""
        return batch.codes

    def tables(self, batch: Patterns) -> tuple[I64, I64, I64]:
        """What is tested: how many records have both of two properties, the first, and the second."""
        raise InputError("only rules, and patterns with a --target-class, can be tested")

    def patterns(self, codes: Codes) -> list[Any]:
        decode, labels = self.run.kind.decode, self.run.alphabet.values
        return [decode(code, labels) for code in codes.tolist()]

    def rows(self, batch: Patterns) -> list[Any]:
        """The batch as Python objects."""
        numbers, nothing = self.numbers(batch), [None] * batch.number
        fields = {name: numbers[name].tolist() if name in numbers else nothing for name in Found._fields[1:]}
        if "chi_square" in numbers:
            names = [value_of(self.run.data.class_names[number]) for number in class_order(self.run)]
            fields["class_counts"] = [dict(zip(names, row, strict=True)) for row in self._class_counts(batch).tolist()]
        return list(map(Found._make, zip(self.patterns(batch.codes), *fields.values(), strict=True)))
