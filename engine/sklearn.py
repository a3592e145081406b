"""Transformers for scikit-learn."""

import itertools
import os
import warnings
from collections.abc import Collection, Iterable
from dataclasses import fields, replace
from typing import Any, Self

import numpy as np

from vatmine.api import mine
from vatmine.errors import InputError, need
from vatmine.options.query import DEFAULT_TOP
from vatmine.options.reading import Reading
from vatmine.session.features import Features
from vatmine.vat.texts import starts_of

need("sklearn", "ml")

from scipy import sparse as matrices  # noqa: E402
from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted  # noqa: E402

ALL_ALIKE = 'every number is above 0, so all rows hold the same labels; to bin them, give options={"format": "table"}'


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and len(getattr(X, "shape", ())) == 2


def _names_of(frame: Any) -> list[Any]:
    return list(getattr(frame, "column_names", frame.columns))  # the `columns` of an Arrow table are its cells


def _holds_lists(frame: Any) -> bool:
    cells = np.asarray(frame[:100]).ravel() if frame.shape[1] == 1 else ()
    return any(isinstance(cell, Collection) and not isinstance(cell, str | bytes) for cell in cells)


def _is_matrix(X: Any) -> bool:
    return bool(matrices.issparse(X) or (isinstance(X, np.ndarray) and X.ndim == 2))


def _is_numeric(X: Any) -> bool:
    return bool((matrices.issparse(X) or isinstance(X, np.ndarray)) and X.dtype.kind in "biufc")


def _are_smiles(X: Any) -> bool:
    """Whether this is one column of text that names no file."""
    if not (isinstance(X, list | tuple) or len(getattr(X, "shape", ())) == 1):
        return False
    first = next(iter(X), None)
    return isinstance(first, str) and not os.path.exists(first)


def _checked(X: Any, amounts: bool) -> Any:
    """An array of numbers under scikit-learn's rules. Any other data is left to the readers."""
    if hasattr(X, "__array__") and not hasattr(X, "__len__") and not hasattr(X, "shape"):
        X = np.asarray(X)
    if _are_smiles(X):
        return np.array(X, object)
    if not _is_numeric(X):
        return X
    X = check_array(X, accept_sparse="csr", ensure_all_finite="allow-nan")
    if amounts and ((X.data if matrices.issparse(X) else X) < 0).any():
        raise InputError('Negative values in data are neither yes nor no; give options={"format": "table"}')
    return X


def _named(matrix: Any, names: list[Any]) -> Any:
    pandas = need("pandas", "pandas")
    if not matrices.issparse(matrix):
        return pandas.DataFrame(matrix, columns=names).infer_objects()
    return pandas.DataFrame.sparse.from_spmatrix(matrix > 0, columns=names)


def _searching_for(select: int | None, asked: dict[str, Any], supervised: bool) -> dict[str, Any]:
    """The options that make the search find just the selected patterns, unless others have named the candidates."""
    if select is None or any(asked.get(name) for name in ("top", "colossal", "sort_by", "max_overlap")):
        return {}
    if not supervised:
        return {"top": select, "sort": True}
    has_threshold = asked.get("min_support") is not None or asked.get("min_count") is not None
    if has_threshold or asked.get("target_class") is not None or len(set(map(str, asked["classes"]))) <= 2:
        return {"top": select, "sort_by": "chi_square"}
    return {"top": max(select, DEFAULT_TOP)}  # among more classes, chi-square has no bound


class PatternFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns records of any kind into a sparse matrix with a column for each pattern that `fit` finds.

    With `select`, it keeps that many: those that best tell the classes in `y` apart by chi-square or, without `y`, the
    most frequent. `options` holds any other keywords of `vatmine.mine`. A fitted transformer needs no session.

    After fitting on a frame or a matrix, the columns of a frame go by name, and those of anything else by position.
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

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.input_tags.positive_only = self._reads_amounts()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _reads_amounts(self) -> bool:
        """Whether a matrix of numbers is read as onehot, a column's label being present where it is above 0."""
        options = self.options or {}
        return options.get("format") == "onehot" or not any(field.name in options for field in fields(Reading))

    def _note_columns(self, X: Any, has_columns: bool) -> None:
        for name in "n_features_in_", "feature_names_in_":
            if hasattr(self, name):
                delattr(self, name)
        self._names = _names_of(X) if _is_frame(X) else None
        if has_columns:
            self.n_features_in_ = X.shape[1]
        if self._names and all(isinstance(name, str) for name in self._names):
            self.feature_names_in_ = np.array(self._names, object)

    def _like_fitted(self, X: Any) -> Any:
        """X with the column labels that the fitted data had."""
        if not hasattr(self, "n_features_in_"):
            return X
        if _is_frame(X) and self._names is not None:
            if not set(map(str, self._names)).isdisjoint(map(str, _names_of(X))):
                return X
            raise InputError(f"X has none of the columns that were fitted, such as {self._names[0]!r}; rename its own")
        if _is_frame(X):
            X = np.asarray(X)
        elif isinstance(X, list | tuple) and self._are_rows(X):
            X = np.array(X, None if self._reads_amounts() else object)
        if not _is_matrix(X):
            return X
        if X.shape[1] != self.n_features_in_:
            expected = f"{type(self).__name__} is expecting {self.n_features_in_} features as input"
            raise InputError(f"X has {X.shape[1]} features, but {expected}")
        return X if self._names is None else _named(X, self._names)

    def _are_rows(self, lists: Any) -> bool:
        """Whether these are rows of cells, and not records that list their labels."""
        if not all(isinstance(row, list | tuple | np.ndarray) and len(row) == self.n_features_in_ for row in lists):
            return False
        cells = itertools.chain.from_iterable(lists)
        return not self._reads_amounts() or all(isinstance(cell, int | float | np.number | np.bool_) for cell in cells)

    def _mine(self, X: Any, y: Any) -> Any:
        options = self.get_params(deep=False)
        select, more = options.pop("select"), options.pop("options") or {}
        X = _checked(X, self._reads_amounts())
        if more.get("skip_invalid"):
            raise InputError(
                "a matrix needs a row for each molecule; drop the invalid ones, and leave out skip_invalid"
            )
        if _are_smiles(X):
            options["kind"] = options["kind"] or "graph"
        if _is_numeric(X) and self._reads_amounts() and "format" not in more:
            more = more | {"format": "onehot"}
            if isinstance(X, np.ndarray) and (X > 0).all() and (X != 1).any():
                warnings.warn(ALL_ALIKE, stacklevel=3)
        supervised = select is not None and y is not None
        asked = options | more | ({"classes": np.asarray(y).tolist()} if supervised else {})
        family = mine(X, **asked | _searching_for(select, asked, supervised))
        family = family.sorted() if select is None else family.top(select, by="chi_square" if supervised else "count")
        self.features_ = Features.of(family, more)
        are_baskets = more.get("format", "baskets") == "baskets"  # whose width is only that of the longest
        self._note_columns(X, _is_frame(X) or (_is_matrix(X) and not are_baskets))
        self._is_onehot = self._reads_amounts() and (_is_numeric(X) or (_is_frame(X) and not _holds_lists(X)))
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
        X, features = self._like_fitted(_checked(X, self._reads_amounts())), self.features_
        if self._is_onehot:  # a few rows may not show it; and records may still come as lists of labels
            format = "onehot" if _is_frame(X) or _is_matrix(X) else None
            features = replace(features, reading=features.reading | {"format": format})
        return features.matrix(X)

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
