"""Transformers for scikit-learn."""

import itertools
from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from vatmine.api import mine
from vatmine.errors import need
from vatmine.session.features import Features
from vatmine.vat.bulk.texts import starts_of

need("sklearn", "ml")

from scipy import sparse as matrices  # noqa: E402
from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class PatternFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns records of any kind into a sparse matrix with a column for each pattern that `fit` finds.

    With `select`, it keeps that many: those that best tell the classes in `y` apart by chi-square or, without `y`, the
    most frequent. `options` holds any other keywords of `vatmine.mine`. A fitted transformer needs no session.
    """

    def __init__(
        self,
        kind: Any = None,
        *,
        min_support: Any = None,
        min_count: int | None = None,
        top: int | None = None,
        only: str | None = None,
        min_size: int = 1,
        max_size: int | None = None,
        select: int | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.kind, self.min_support, self.min_count, self.top, self.only = kind, min_support, min_count, top, only
        self.min_size, self.max_size, self.select, self.options = min_size, max_size, select, options

    def _mine(self, X: Any, y: Any) -> Any:
        options = self.get_params(deep=False)
        select, more = options.pop("select"), options.pop("options") or {}
        supervised = select is not None and y is not None
        family = mine(X, **options | more | ({"classes": np.asarray(y).tolist()} if supervised else {}))
        family = family.sorted() if select is None else family.top(select, by="chi_square" if supervised else "count")
        self.features_ = Features.of(family, more)
        self.patterns_ = [found.pattern for found in family]
        return family

    def fit(self, X: Any, y: Any = None) -> Self:
        self._mine(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Reads X once."""
        return self._mine(X, y).matrix()

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.features_.matrix(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.features_.names, object)


class TransactionEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Lists of items as a Boolean matrix whose columns are `columns_`, and back."""

    def fit(self, X: Iterable[Iterable[Any]], y: Any = None) -> Self:
        self.columns_ = sorted(set(itertools.chain.from_iterable(X)))
        self.columns_mapping_ = {item: column for column, item in enumerate(self.columns_)}
        return self

    def transform(self, X: Iterable[Iterable[Any]], sparse: bool = False) -> Any:
        rows = [sorted(set(map(self.columns_mapping_.__getitem__, items))) for items in X]
        starts, columns = starts_of(map(len, rows)), np.fromiter(itertools.chain.from_iterable(rows), np.int64)
        matrix = matrices.csr_matrix((np.ones(len(columns), bool), columns, starts), (len(rows), len(self.columns_)))
        return matrix if sparse else matrix.toarray()

    def fit_transform(self, X: Iterable[Iterable[Any]], sparse: bool = False) -> Any:
        rows = list(map(list, X))
        return self.fit(rows).transform(rows, sparse)

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        return [[self.columns_[column] for column in row] for row in matrices.lil_array(matrices.csr_array(array)).rows]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.columns_, object)
