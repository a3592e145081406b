"""Which empty rows are records, and the trimming of labels from Python."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from reading import read, saved

import vatmine

MARKS = pd.DataFrame({"a": [None, 1, 1, None, None], "b": [None, 1, None, None, None]})
MARKED = [[], ["a", "b"], ["a"], [], []]


@pytest.mark.parametrize("layout", ["onehot", "table", "baskets"])
def test_empty_rows_of_frames_and_their_files_are_records(tmp_path, layout):
    MARKS.to_parquet(tmp_path / "a.parquet")
    MARKS.to_feather(tmp_path / "a.arrow")
    frames = [MARKS, MARKS.astype(object), pl.from_pandas(MARKS), pa.table(MARKS), MARKS.to_dict("list")]
    for data in [*frames, MARKS.to_numpy(), *tmp_path.iterdir()]:
        assert list(map(len, read(data, format=layout).records)) == [0, 2, 1, 0, 0]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.jsonl"])
def test_empty_onehot_rows_are_records_where_absence_is_an_empty_cell(tmp_path, name):
    def written(frame):
        path = tmp_path / name
        if name == "a.xlsx":
            frame.to_excel(path, index=False, engine="openpyxl")
        elif name == "a.jsonl":
            frame.to_json(path, orient="records", lines=True)
        else:
            frame.to_csv(path, index=False, sep="," if name == "a.csv" else "\t")
        return path

    found = read(written(MARKS))
    assert found.records == MARKED and "3 empty rows are records" in found.notes
    zeros = MARKS.copy()
    zeros.loc[2, "b"] = 0
    found = read(written(zeros))
    assert found.records == [["a", "b"], ["a"]] and "empty row" not in found.notes


def test_a_late_row_settles_the_empty_ones_and_a_blank_line_is_none(tmp_path):
    rows = "n,a,b\n,,\n\n" + "x,1,1\n" * 50 + "  \n,,\n"
    assert read(saved(tmp_path, "a.csv", rows), ignore="n").records == [["a", "b"]] * 50
    assert read(saved(tmp_path, "b.csv", rows + "y,,\n"), ignore="n").records == [[], *[["a", "b"]] * 50, [], []]
    assert read(tmp_path / "b.csv", class_="n").classes == ["x"] * 50 + ["y"]
    assert len(read(tmp_path / "b.csv", format="table").records) == 51


def test_lists_trim_their_labels():
    assert read([["tea ", " tea", " "], ["\tjam\n", 7]]).records == [["tea", "tea"], ["jam", 7]]
    assert read(np.array([["tea ", ""], [" ", ""]])).records == [["tea"], []]
    assert read([[(1, ["a "])], [(2, [" a"])]]).records == [[("a", 1)], [("a", 2)]]
    assert read([{"labels": [" a", "b "], "parents": [-1, 0]}]).records == [[("a", -1), ("b", 0)]]
    family = vatmine.mine([["tea ", "tea"], [" tea"]], min_count=1)
    assert {found.pattern: found.count for found in family} == {("tea",): 2}
