"""mlxtend's functions for frequent itemsets and rules, with its signatures, columns and types (docs/mlxtend.md)."""

import bisect
import itertools
import math
import numbers
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from vatmine.api import mine
from vatmine.errors import InputError, need
from vatmine.rules.growing import Grower
from vatmine.rules.measures import Measures
from vatmine.rules.ratios import Ratio
from vatmine.vat.bulk.family.batches import plain
from vatmine.vat.bulk.family.rules import fill_table, grow_rules, table_for
from vatmine.vat.jit import I64, prepare
from vatmine.vat.patterns import Codes, codes_of

__all__ = ["TransactionEncoder", "apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]  # noqa: F822

METRICS = (
    "antecedent support", "consequent support", "support", "confidence", "lift", "representativity", "leverage",
    "conviction", "zhangs_metric", "jaccard", "certainty", "kulczynski",
)  # fmt: skip
ROUNDING = 1e-12  # supports arrive as floats, so a measure this near to its threshold is on it
NO_NULLS = "cells without a value are not supported; fill them, for instance with df.fillna(False)"


def __getattr__(name: str) -> Any:
    if name != "TransactionEncoder":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from vatmine.sklearn import TransactionEncoder

    return TransactionEncoder


def _checked(cells: np.ndarray) -> np.ndarray:
    if cells.dtype != bool:
        if need("pandas", "pandas").isna(cells).any():
            raise InputError(NO_NULLS)
        if len(wrong := cells[(cells != 0) & (cells != 1)]):
            raise InputError(f"a cell holds {wrong[0]}; the values allowed are True, False, 0 and 1")
    return cells.astype(bool, copy=False)


def _cells(df: Any) -> Any:
    """The frame as a matrix whose labels are its column numbers, with no dense copy of a sparse one."""
    fills = [getattr(dtype, "fill_value", None) for dtype in df.dtypes]
    if not df.size or not all(isinstance(fill, numbers.Real | np.bool_) and fill == 0 for fill in fills):
        return _checked(df.to_numpy())
    matrix = df.sparse.to_coo().tocsr()
    matrix.data = _checked(matrix.data)
    return matrix


def _objects(values: Sequence[Any]) -> np.ndarray:
    return np.fromiter(values, object, len(values))


def _itemsets(df: Any, min_support: float, use_colnames: bool, max_len: int | None, maximal: bool = False) -> Any:
    """By size, and then by columns."""
    if not 0 < min_support <= 1:
        raise InputError(f"min_support {min_support} is out of range; give more than 0 and at most 1")
    found: list[tuple[list[int], int]] = []
    if df.size:
        # A division is rounded correctly, so 0.07 admits 7 of 100, and the float 5 / 6 admits 5 of 6.
        least = bisect.bisect_left(range(len(df) + 1), min_support, key=lambda count: count / len(df))
        options: dict[str, Any] = {"min_count": least, "max_size": max_len or None}
        family = mine(_cells(df), format="onehot", only="maximal" if maximal else None, **options)
        columns = np.array(family.run.alphabet.values, np.int64)
        for batch in family.batches():
            codes = Codes(batch.codes.starts, columns[batch.codes.words].astype(np.int32))
            found += zip(codes.tolist(), batch.counts.tolist(), strict=True)
    found.sort(key=lambda entry: (len(entry[0]), entry[0]))
    names = list(df.columns if use_colnames else range(df.shape[1]))
    itemsets = [frozenset(map(names.__getitem__, code)) for code, _ in found]
    supports = np.array([count for _, count in found], float) / max(len(df), 1)
    return need("pandas", "pandas").DataFrame({"support": supports, "itemsets": _objects(itemsets)})


def apriori(
    df: Any,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> Any:
    """The frequent itemsets of a one-hot frame. The last three options change nothing."""
    return _itemsets(df, min_support, use_colnames, max_len)


def fpgrowth(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The same as `apriori`."""
    return _itemsets(df, min_support, use_colnames, max_len)


def hmine(
    df: Any, min_support: float = 0.5, use_colnames: bool = False, max_len: int | None = None, verbose: int = 0
) -> Any:
    """The same as `apriori`."""
    return _itemsets(df, min_support, use_colnames, max_len)


def fpmax(
    df: Any,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> Any:
    """The maximal itemsets, of those the ones with at most `max_len` items."""
    return _itemsets(df, min_support, use_colnames, max_len, maximal=True)


class _Rows:
    """Numbers the itemsets of a frame from 1, and with `adding` also their subsets that the frame lacks."""

    def __init__(self, itemsets: Iterable[Iterable[Any]], adding: bool) -> None:
        self.itemsets, self._adding = list(map(frozenset, itemsets)), adding
        self.labels = list(dict.fromkeys(itertools.chain.from_iterable(self.itemsets)))
        number_of = {label: number for number, label in enumerate(self.labels)}
        self.codes = codes_of(sorted(map(number_of.__getitem__, itemset)) for itemset in self.itemsets)

    def fetch(self, codes: Codes) -> I64:
        missing = [frozenset(self.labels[label] for label in code) for code in codes.tolist()]
        if not self._adding:
            raise KeyError(
                f"{missing[0]} has no support in the frame; pass all frequent itemsets, or support_only=True"
            )
        self.itemsets += missing
        return np.arange(len(self.itemsets) - len(missing), len(self.itemsets)) + 1

    def rules(self) -> Iterable[tuple[I64, I64, I64]]:
        """For every rule, the places in `itemsets` of both its sides together, of its left and of its right."""
        prepare([fill_table, grow_rules])
        sizes = np.diff(self.codes.starts)
        rows, known = plain(self.codes, sizes, np.arange(len(sizes)) + 1), table_for(len(sizes), int(sizes.sum()))
        fill_table(known, rows.codes, rows.counts)
        wishes, longest = np.zeros(len(self.labels), np.uint8), int(sizes.max())
        for rules in Grower(known, self.fetch, wishes, Ratio.of(Fraction(0)), longest, longest).rules(rows):
            yield rules.counts - 1, rules.extra[0::2] - 1, rules.extra[1::2] - 1


def _metrics(names: Iterable[str], supports: np.ndarray, rules: Sequence[I64], support_only: bool) -> dict[str, Any]:
    def metric(name: str) -> np.ndarray:
        if support_only:
            return supports[rules[0]] if name == "support" else np.full(len(rules[0]), np.nan)
        return (
            np.ones(len(rules[0])) if name == "representativity" else measures.of([name.replace(" ", "_")]).popitem()[1]
        )

    if not support_only:
        measures = Measures(supports[rules[0]], supports[rules[1]], supports[rules[2]], 1)
    return {name: metric(name) for name in names}


def _check_records(num_itemsets: Any, df_orig: Any, null_values: bool) -> None:
    """These matter only for cells without a value. A metric given in the place of one must not go unnoticed."""
    if not isinstance(num_itemsets, numbers.Real | None):
        raise TypeError(f"num_itemsets is the number of records, not {num_itemsets!r}; name a metric with metric=")
    if null_values and (df_orig is None or num_itemsets == 1):
        raise TypeError("null_values=True needs df_orig and num_itemsets")
    if df_orig is None:
        return
    if not hasattr(df_orig, "dtypes"):
        raise TypeError(f"df_orig is the one-hot frame, not {df_orig!r}; name a threshold with min_threshold=")
    _cells(df_orig)


def association_rules(
    df: Any,
    num_itemsets: int | None = 1,
    df_orig: Any = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = METRICS,
) -> Any:
    """The rules whose `metric` is at least `min_threshold`, from a frame with `support` and `itemsets`."""
    _check_records(num_itemsets, df_orig, null_values)
    metric = "support" if support_only else metric
    if not len(df) or not {"support", "itemsets"} <= set(df.columns):
        raise InputError("the frame of itemsets is empty, or lacks the column 'support' or 'itemsets'")
    if unknown := {metric, *return_metrics} - set(METRICS):
        raise InputError(f"the metric {unknown.pop()!r} is unknown; choose from {', '.join(METRICS)}")
    slack = ROUNDING * max(abs(min_threshold), 1e-3) if math.isfinite(min_threshold) else 0
    rows, supports = _Rows(df["itemsets"], adding=support_only), df["support"].to_numpy(float)
    kept = [np.zeros((3, 0), np.int64)]
    for rules in rows.rules():
        scores = _metrics([metric], supports, rules, support_only)[metric]
        kept.append(np.array(rules)[:, scores >= min_threshold - slack])
    found = np.concatenate(kept, axis=1)
    if not found.size:
        return need("pandas", "pandas").DataFrame(columns=["antecedents", "consequents", *return_metrics])
    both, left, right = found[:, np.argsort(found[0], kind="stable")]
    itemsets = _objects(rows.itemsets)
    sides = {"antecedents": itemsets[left], "consequents": itemsets[right]}
    return need("pandas", "pandas").DataFrame(
        sides | _metrics(return_metrics, supports, [both, left, right], support_only)
    )
