"""The drop-in against mlxtend itself."""

import inspect

import mlxtend.frequent_patterns as theirs
import mlxtend.preprocessing
import numpy as np
import pandas as pd
import pytest

import vatmine.mlxtend as ours

FRAME = pd.DataFrame(
    np.random.default_rng(0).random((64, 7)) < [0.9, 0.7, 0.5, 0.5, 1, 0.3, 0], columns=list("gfedcba")
)
pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered:RuntimeWarning:mlxtend")


def in_order(frame):
    sides = [name for name in frame if frame[name].dtype == object]
    order = sorted(range(len(frame)), key=lambda row: [sorted(frame[name][row]) for name in sides])
    return frame.iloc[order].reset_index(drop=True)


@pytest.mark.parametrize("name", ["apriori", "fpgrowth", "fpmax", "hmine", "association_rules"])
def test_signatures(name):
    mine, other = (inspect.signature(getattr(module, name)).parameters.values() for module in (ours, theirs))
    assert [(p.name, np.ravel(p.default).tolist()) for p in mine] == [
        (p.name, np.ravel(p.default).tolist()) for p in other
    ]


@pytest.mark.parametrize("name", ["apriori", "fpgrowth", "fpmax"])
@pytest.mark.parametrize("options", [{}, {"use_colnames": True}, {"max_len": 4}])
@pytest.mark.parametrize("frame", [FRAME, FRAME.astype(pd.SparseDtype(bool, False))])
def test_itemsets(name, options, frame):
    found, expected = (getattr(module, name)(frame, 0.25, **options) for module in (ours, theirs))
    pd.testing.assert_frame_equal(*((found, expected) if name == "apriori" else map(in_order, (found, expected))))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "lift", "min_threshold": 1.01},
        {"metric": "zhangs_metric", "min_threshold": -1, "return_metrics": ["conviction", "support"]},
        {"metric": "conviction", "min_threshold": np.inf},
        {"support_only": True, "min_threshold": 0.3},
    ],
)
def test_rules(options):
    itemsets = (ours.fpmax if "support_only" in options else ours.fpgrowth)(FRAME, 0.2, use_colnames=True)
    found, expected = (in_order(module.association_rules(itemsets, **options)) for module in (ours, theirs))
    assert len(found)
    pd.testing.assert_frame_equal(found, expected)


def test_hmine():
    found, expected = (module.hmine(FRAME, 0.25, True, 3) for module in (ours, theirs))
    pd.testing.assert_frame_equal(in_order(found), in_order(expected.astype({"support": float})))


def test_a_sparse_frame_may_have_any_fill_value_and_column_names():
    numbered = FRAME.set_axis(range(1, 8), axis=1)
    for fill in False, True:
        found = ours.apriori(numbered.astype(pd.SparseDtype(bool, fill)), 0.25, use_colnames=True)
        pd.testing.assert_frame_equal(found, theirs.apriori(numbered, 0.25, use_colnames=True))


def test_no_rules_are_the_same_empty_frame():
    found, expected = (module.association_rules(ours.apriori(FRAME), min_threshold=2) for module in (ours, theirs))
    pd.testing.assert_frame_equal(found, expected)


def test_values_on_a_threshold_pass():
    frame = pd.DataFrame({"a": np.arange(100) < 7, "b": np.arange(100) < 35})
    assert len(ours.fpgrowth(frame, 0.07)) == 3
    assert len(ours.fpgrowth(frame[2:8], 5 / 6)) == 3
    itemsets = pd.DataFrame({"support": [0.4, 1.0, 0.3], "itemsets": [{"a"}, {"b"}, {"a", "b"}]})
    assert [len(module.association_rules(itemsets, min_threshold=0.75)) for module in (ours, theirs)] == [1, 0]


def test_bad_frames_raise_what_mlxtend_raises():
    for module in ours, theirs:
        with pytest.raises(KeyError):
            module.association_rules(ours.fpmax(FRAME, 0.2))
        with pytest.raises(ValueError):
            module.association_rules(ours.apriori(FRAME[["a"]], 0.5))
        with pytest.raises(ValueError, match="min_support"):
            module.apriori(FRAME, 2)
        with pytest.raises(TypeError):
            module.association_rules(ours.apriori(FRAME), "lift")
        with pytest.raises(TypeError, match="df_orig"):
            module.association_rules(ours.apriori(FRAME), 64, null_values=True)
    with pytest.raises(ValueError, match="holds 2"):
        ours.apriori(FRAME * 2)
    with pytest.raises(ValueError, match="without a value"):
        ours.fpgrowth(FRAME.astype(float).shift(), null_values=True)


def test_transaction_encoder():
    records = [["milk", "bread", "milk"], [], ["jam"]]
    mine, other = ours.TransactionEncoder(), mlxtend.preprocessing.TransactionEncoder()
    cells = mine.fit_transform(records)
    np.testing.assert_array_equal(cells, other.fit_transform(records), strict=True)
    assert vars(mine) == vars(other) and mine.inverse_transform(cells) == other.inverse_transform(cells)
    assert type(mine.transform(records, sparse=True)) is type(other.transform(records, sparse=True))
