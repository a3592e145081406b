"""The scikit-learn transformer."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from vatmine.sklearn import PatternFeatures

pytestmark = pytest.mark.slow

CELLS = np.array([[1.0, 0, 1], [0, 0, 0], [1, 1, 0], [0, 1, 0], [1, 0, 1], [0, 0, 0]])
FRAME = pd.DataFrame(CELLS, columns=["oat", "fig", "yam"])
FORMS = {
    "pandas": FRAME,
    "bool": FRAME.astype(bool),
    "polars": pl.from_pandas(FRAME),
    "arrow": pa.table(FRAME),
    "array": CELLS,
    "sparse": sparse.csr_array(CELLS),
}


@pytest.mark.filterwarnings("ignore:every number is above 0", "ignore::sklearn.exceptions.SkipTestWarning")
def test_the_checks_of_scikit_learn():
    """All apply. That of the array API skips itself unless SciPy is set up for it."""
    results = check_estimator(PatternFeatures(min_count=2, max_size=2))
    assert {each["check_name"] for each in results if each["status"] != "passed"} <= {"check_array_api_input"}


@pytest.mark.parametrize("fitted", FORMS)
def test_every_form_of_the_same_rows_gives_the_same_features(fitted):
    features = PatternFeatures(min_count=2).fit(FORMS[fitted])
    names = list(range(3) if fitted in ("array", "sparse") else FRAME)
    held = [CELLS[:, [names.index(label) for label in pattern]].all(axis=1) for pattern in features.patterns_]
    assert len(held) == 4
    for name, form in (FORMS | {"lists": CELLS.tolist(), "gaps": FRAME.replace(0, np.nan)}).items():
        assert features.transform(form).toarray().T.tolist() == np.array(held).tolist(), name


@pytest.mark.parametrize("rows", [[[], []], pd.DataFrame(np.nan, range(2), FRAME.columns), np.zeros((2, 3))])
def test_empty_rows_alone_are_rows(rows):
    assert PatternFeatures(min_count=2).fit(FRAME).transform(rows).toarray().tolist() == [[0] * 4] * 2


def test_columns_go_by_name_or_else_must_be_as_many():
    features = PatternFeatures(min_count=2).fit(FRAME)
    assert (features.transform(FRAME[["yam", "oat", "fig"]]) != features.transform(FRAME)).nnz == 0
    assert features.transform([["oat", "yam", "new"]]).sum() == 3
    with pytest.raises(ValueError, match="X has 2 features"):
        features.transform(CELLS[:, :2])
    with pytest.raises(ValueError, match="none of the columns"):
        features.transform(FRAME.add_prefix("x"))
    assert not hasattr(features.fit([["a"], ["a"]]), "feature_names_in_")


def test_a_column_of_lists_holds_records():
    features = PatternFeatures(min_count=2).fit(pd.DataFrame({"cart": [["oat", "fig"], ["oat"]]}))
    for rows in pd.DataFrame({"cart": [["fig"], ["oat"]]}), [["fig"], ["oat"]]:
        assert features.transform(rows).toarray().tolist() == [[0], [1]]


def test_a_table_keeps_its_columns_and_bins():
    table = pd.DataFrame({"colour": ["red", "red", "blue", None] * 10, "age": np.arange(40.0), "pets": [1, 2] * 20})
    features = PatternFeatures(min_count=2, options={"format": "table"})
    expected = features.fit_transform(table).toarray()[:4].tolist()
    for rows in table[:4], table.to_numpy()[:4], table.to_numpy()[:4].tolist():
        assert features.transform(rows).toarray().tolist() == expected


def test_measurements_that_are_read_as_amounts_are_pointed_out():
    with pytest.warns(UserWarning, match="all rows hold the same labels"):
        PatternFeatures(min_count=2).fit(CELLS + 0.5)


def test_pattern_features_work_in_a_pipeline():
    records = [[[label] for label in word] for word in ["abx", "axb", "yab", "ab", "bax", "bxa", "yba", "ba"]]
    model = make_pipeline(PatternFeatures("sequence", min_count=2, select=2), LogisticRegression())
    fitted = pickle.loads(pickle.dumps(clone(model).fit(records, [1] * 4 + [0] * 4)))
    assert fitted[0].get_feature_names_out().tolist() == ["a -> b", "b -> a"]
    assert fitted.predict([[["z"], ["b"], ["a"]], [["a"], ["new"], ["b"]]]).tolist() == [0, 1]
    plain = PatternFeatures(min_count=2).fit([["a", "b"], ["a"], ["a", "b", "c"]])
    assert plain.patterns_ == [("a",), ("b",), ("a", "b")]
    assert plain.transform([["b"], ["b", "a"]]).toarray().tolist() == [[0, 1, 0], [1, 1, 1]]


def test_select_finds_a_telling_pattern_that_is_not_among_the_most_frequent():
    common = list("abcdefgh")
    records, y = [common] * 20 + [[*common, "rare"]] * 3, [0] * 20 + [1] * 3
    assert PatternFeatures(select=1).fit(records, y).patterns_ == [("rare",)]
