"""Input that could pass for something else is read as its owner means it, or refused by name."""

import datetime
import decimal
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from reading import Read, read, refusal, saved

from vatmine import Bins, Mapper

COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


@pytest.mark.parametrize("name", ["a.txt", "a.dat", "a.spmf"])
def test_spmf_itemsets_with_names_or_utilities(tmp_path, name):
    found = read(saved(tmp_path, name, "@CONVERTED_FROM_TEXT\n@ITEM=1=oat, rolled\n1 2\n1\n"))
    assert found.records == [["oat, rolled", "2"], ["oat, rolled"]] and found.source.kind == "itemset"
    found = read(saved(tmp_path, name, "# sales\n1 2:9:4 5\n3 :-1:-1\n"))
    assert [[label for label, _ in record] for record in found.records] == [["1", "2"], ["3"]]
    assert found.batches[0].values[:, 1].tolist() == [4, 5, -1]
    assert "line 201: the line is not items:total" in refusal(saved(tmp_path, name, "1 2:9:4 5\n" * 200 + "1 2\n"))
    assert "with utilities" in refusal(saved(tmp_path, name, "1[5] 2[3] -1 -2 SUtility:8\n"))


def test_spmf_names_that_outgrow_the_head_and_words_that_are_no_utilities(tmp_path):
    names = "".join(f"@ITEM={i}=word{i}\n" for i in range(40_000))
    assert Read(saved(tmp_path, "a.txt", names + "1 -1 2 -1 -2\n")).records == [[("word1", 1), ("word2", 2)]]
    assert Read(saved(tmp_path, "b.txt", names + "1 39999\n")).records == [["word1", "word39999"]]
    assert read(saved(tmp_path, "a.dat", "12:30:45\n")).records == [["12:30:45"]]
    assert read(saved(tmp_path, "b.dat", "1 2:9:4 5\n"), format="fimi").records == [["1", "2:9:4", "5"]]


@pytest.mark.parametrize("name", ["a.tre", "a.txt"])
def test_newick_support_values_underscores_and_comments(tmp_path, name):
    found = read(saved(tmp_path, name, "((a_b:[&r=1]1,'c_d')95:1,(7)80.5/99,(e)'12')0.5;"), "tree")
    assert [label for label, _ in found.records[0]] == ["", "", "a b", "c_d", "", "7", "12", "e"]
    assert "support values" in found.notes


def test_postgresql_arrays_in_text(tmp_path):
    cells = ['{tea,"green tea","a,b"}', r'{"say \"x\"",NULL,"NULL"}', "{1.10,007}", "{}", "{'a,b'}"]
    pd.DataFrame({"n": range(5), "cart": cells}).to_csv(path := tmp_path / "a.csv", index=False)
    assert read(path, item="cart").records == [
        ["tea", "green tea", "a,b"],
        ['say "x"', "NULL"],
        ["1.10", "007"],
        [],
        ["a,b"],
    ]


def test_arff_numbers_have_one_spelling(tmp_path):
    rows = "100,1.0\n100.0,1\n1e2,1\n-0.0,1\n.50,1\n12345678901234567891,1\n"
    found = read(saved(tmp_path, "a.arff", "@attribute n real\n@attribute s string\n@data\n" + rows))
    assert [n for n, _ in found.records] == ["n=100"] * 3 + ["n=0", "n=0.5", "n=12345678901234567891"]
    assert found.records[0][1] == "s=1.0"


def test_accents_have_one_form(tmp_path):
    assert read(saved(tmp_path, "a.dat", f"{COMPOSED}\n{DECOMPOSED}\n")).records == [[COMPOSED]] * 2
    assert read([[DECOMPOSED, 1]], map=Mapper(groups={"drink": DECOMPOSED})).records == [["drink", 1]]
    assert read([[COMPOSED, 1]], missing=DECOMPOSED).records == [[1]]
    path = saved(tmp_path, "a.csv", f"{DECOMPOSED},x\n{COMPOSED},a\n{DECOMPOSED},b\ntea,c\n")
    assert read(path, id=COMPOSED, item="x", where=f"{COMPOSED}={DECOMPOSED}").by_id() == {COMPOSED: ["a", "b"]}


@pytest.mark.parametrize("form", ["2024-06-{}", "{0[0]}{0[1]}/06/2024 {0[3]}{0[4]}:00", "2024-06-{}-05:00"])
@pytest.mark.parametrize(
    ("test", "ids"), [("<=", "abc"), ("<", "a"), (">", "d"), (">=", "bcd"), ("=", "bc"), ("!=", "ade")]
)
def test_a_day_in_a_test_is_the_whole_day_by_the_cells_own_clock(tmp_path, form, test, ids):
    cells = [form.format(each) for each in ("28 23:00", "29 00:00", "29 23:00", "30 00:00")]
    rows = "".join(f"{id},{cell}\n" for id, cell in zip("abcde", [*cells, ""], strict=True))
    path = saved(tmp_path, "a.csv", "id,at\n" + rows)
    assert read(path, id="id", item="id", where=f"at{test}2024-06-29").ids == list(ids)


def test_zoned_times_keep_their_clock_and_their_order():
    moments = pd.to_datetime(["2024-10-27 00:30", "2024-10-27 01:15", "2024-10-26 22:00"], utc=True)
    frame = pd.DataFrame({"id": 1, "x": ["a", "b", "c"], "at": moments.tz_convert("Europe/Paris")})
    for data in (frame, frame.astype(object), pl.from_pandas(frame)):
        assert read(data, id="id", item="at").records[0][1:] == [
            "2024-10-27 02:15:00+01:00",
            "2024-10-27 00:00:00+02:00",
        ]
        found = read(data, id="id", item="x", time="at", where="at=2024-10-27")
        assert found.records == [
            sorted(zip("abc", (each.timestamp() for each in moments), strict=True), key=lambda e: e[1])
        ]
        assert read(data, id="id", item="x", where="at>2024-10-27T01:00Z").records == [["b"]]


def test_a_stray_cell_under_an_unnamed_column(tmp_path):
    found = read(saved(tmp_path, "a.csv", "id,x,,\n1,a,,\n1,b,,3.5\n"), id="id", item="x")
    assert found.records == [["a", "b"]] and "column 4 has no name" in found.notes


def test_numbers_of_frames_keep_their_types():
    sizes = pd.Series([7] * 40 + [7.5, True, None], dtype=object)
    found = read(pd.DataFrame({"size": sizes}), format="baskets").records
    assert repr(found) == repr([[7]] * 40 + [[7.5], [True], []])
    assert repr(read(pd.DataFrame({"cart": [[1], [2.5]]})).records) == "[[1], [2.5]]"
    mixed = pd.DataFrame({"x": pd.Categorical([1, "a", None, 1])})
    assert repr(read(mixed, format="baskets").records) == "[[1], ['a'], [], [1]]"
    padded = pd.DataFrame([[11, 12], [12, None], [11, 0.5]])
    assert repr(read(padded, format="baskets").records) == "[[11, 12], [12], [11, 0.5]]"


def test_periods_and_intervals(tmp_path):
    frame = pd.DataFrame({"m": pd.PeriodIndex(["2024-01", None], freq="M"), "age": pd.cut([5, 99], [0, 30]), "x": "a"})
    assert read(frame, format="table").records == [["m=2024-01", "age=(0, 30]", "x=a"], ["x=a"]]
    frame[["m", "x"]].to_parquet(tmp_path / "a.parquet")
    frame[["m", "x"]].to_feather(tmp_path / "a.arrow")
    for path in tmp_path.iterdir():
        assert "column 'm' holds pandas periods" in refusal(path, format="table")
        assert read(path, format="table", ignore="m").records == [["x=a"]] * 2


WORDS = pa.array(["a", "a", None, "b"])
ENCODINGS = {
    "dictionary of views": pa.DictionaryArray.from_arrays([0, 0, None, 1], pa.array(["a", "b"], pa.string_view())),
    "runs": pc.run_end_encode(WORDS),
    "runs of a slice": pc.run_end_encode(pa.array(["z", "a", "a", "a", None, "b"]))[2:],
    "view": WORDS.cast(pa.string_view()),
    "large binary": WORDS.cast(pa.large_binary()),
    "list view": pa.array([["a"], ["a"], None, ["b"]], pa.list_view(pa.string())),
    "list of categories": pa.ListArray.from_arrays([0, 1, 2, 3, 4], WORDS.dictionary_encode()),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_arrow_encodings(tmp_path, name):
    table = pa.table({"x": ENCODINGS[name]})
    with pa.ipc.new_file(path := tmp_path / "a.arrow", table.schema) as file:
        file.write_table(table)
    assert read(table, format="baskets").records == read(path, format="baskets").records == [["a"], ["a"], [], ["b"]]


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (pa.array(np.float16([1.5])), "1.5"),
        (pa.array([decimal.Decimal("1.50")]), "1.50"),
        (pa.array([datetime.time(10, 30)]), "10:30:00"),
        (pa.array([datetime.timedelta(hours=1)]), "1:00:00"),
        (pa.array([uuid.UUID(int=1).bytes], pa.uuid()), str(uuid.UUID(int=1))),
    ],
)
def test_other_arrow_types(column, text):
    assert read(pa.table({"x": column}), format="table").records == [[f"x={text}"]]


def test_masked_cells_are_empty():
    marks = np.ma.masked_array([[1, 1], [1, 1]], [[0, 1], [1, 1]])
    assert read(marks).records == [[0], []]
    assert read(7 * marks, format="baskets").records == [[7], []]
    assert read(marks, format="table").records == read(marks.astype(object), format="table").records == [["0=1"], []]
    assert read({"x": marks[:, 0]}, format="table").records == [["x=1"], []]


@pytest.mark.parametrize("heavy", [0, 50, 1000])
def test_a_value_that_fills_a_bin_has_it_to_itself(heavy):
    numbers = [heavy] * 90 + [1, 2, 3, 4, 5, 101, 102, 103, 104, 105]
    labels = [label for (label,) in read({"x": numbers}, map=Mapper(bins={"x": Bins(equal_frequency=4)})).records]
    assert labels.count(labels[0]) == 90
