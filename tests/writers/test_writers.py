"""Every format gives back the labels and the numbers."""

import ast
import csv
import io
import json
import random
import re

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import quick

import vatmine
from vatmine.vat.bulk.family.digits import EXACT, POWERS, put_float
from vatmine.writers.xlsx import SheetWriter

AWKWARD = ["=1+1", "007", "a,b", "whole milk", '7" disc', "50's", "tab\there", "two\nlines", "-1", "@x", "é\\", "<b>"]
LABEL = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\S+""")


def labels_in(cell):
    assert cell[0] not in "=+-@"
    return tuple(ast.literal_eval(word) if word[0] in "'\"" else word for word in LABEL.findall(cell))


def read(path):
    """The rows as (labels, count), checking the other columns."""
    if path.suffix == ".txt":
        cells = (line.rsplit(" #SUP: ", 1) for line in path.read_text().splitlines())
        return [(labels_in(cell), int(count)) for cell, count in cells]
    if path.suffix == ".jsonl":
        rows = list(map(json.loads, path.read_text().splitlines()))
    elif path.suffix == ".parquet":
        rows = pyarrow.parquet.read_table(path).to_pylist()
    elif path.suffix == ".xlsx":
        cells = list(openpyxl.load_workbook(path).active.rows)
        assert all(row[0].data_type == "s" for row in cells)
        rows = [{name.value: cell.value for name, cell in zip(cells[0], row, strict=True)} for row in cells[1:]]
        rows = [row | {"pattern": row["pattern"].split(", ")} for row in rows]
    else:
        rows = list(csv.DictReader(io.StringIO(path.read_text()), delimiter="," if path.suffix == ".csv" else "\t"))
    found = [labels_in(row["pattern"]) if isinstance(row["pattern"], str) else tuple(row["pattern"]) for row in rows]
    assert [int(row["size"]) for row in rows] == list(map(len, found))
    assert [float(row["support"]) for row in rows] == pytest.approx([int(row["count"]) / 7 for row in rows], rel=1e-9)
    return [(labels, int(row["count"])) for labels, row in zip(found, rows, strict=True)]


def pairs(family):
    return [(found.pattern, found.count) for found in family]


@pytest.mark.parametrize("extension", ["tsv", "csv", "jsonl", "parquet", "txt", "xlsx"])
@pytest.mark.parametrize("labels", [AWKWARD, [*"abcdefghij", "a label longer than sixteen bytes", "k"]])
def test_patterns_read_back(tmp_path, extension, labels):
    chance, path = random.Random(3), tmp_path / f"out.{extension}"
    family = vatmine.mine([chance.sample(labels, 7) for _ in range(7)], min_count=1)
    for chosen in family, family.where(min_size=3, max_size=5).containing(labels[2]), family.where(min_count=9):
        chosen.write(path)
        assert sorted(read(path)) == sorted(pairs(chosen))
    family.top(50).write(path)
    assert read(path) == pairs(family.top(50))
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("sizes", [{}, {"min_size": 2, "max_size": 3}, {"min_size": 15}])
def test_folded_entries_go_straight_to_text_across_chunks(tmp_path, sizes):
    wide = [f"item{i:02}" for i in range(16)]
    family = vatmine.mine([wide, wide[::2], *[["other"]] * 5], min_count=1, **sizes)
    family.write(tmp_path / "out.txt")
    lines = (tmp_path / "out.txt").read_text().splitlines()
    assert sorted(lines) == sorted(f"{' '.join(pattern)} #SUP: {count}" for pattern, count in pairs(family))


def test_rows_longer_than_the_buffer():
    labels, text = [letter * 60_000 for letter in "abcdefghijklmnopqrst"], io.StringIO()
    for family in vatmine.mine([labels], min_count=1, min_size=20), vatmine.mine([labels], top=1, min_size=20):
        family.write(text, "txt")
    assert text.getvalue() == 2 * (" ".join(labels) + " #SUP: 1\n")


@quick(300)
@given(
    st.floats(1e-6, 1e12) | st.floats(-1, -1e-6) | st.sampled_from([0.0, 1.0, 0.1, 0.99999999999, 1e-19, 9.9999999999])
)
def test_floats(value):
    out = np.zeros(64, np.uint8)
    short, exact = (float(out[: put_float(out, 0, value, digits, POWERS)].tobytes()) for digits in (10, EXACT))
    assert short == pytest.approx(value, rel=6e-10, abs=0)
    assert exact == pytest.approx(value, rel=0 if abs(value) >= 1e-6 else 1e-15, abs=0)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    family, path = vatmine.mine([["a", "b"]], min_count=1), tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(ZeroDivisionError):
        family.filter(lambda _: 1 / 0).write(path)
    monkeypatch.setattr(SheetWriter, "most_rows", 2)
    for name, message in ("out.xlsx", "at most 2 rows"), ("out.doc", "format is unknown"), ("no/out.csv", "missing"):
        with pytest.raises(vatmine.InputError, match=message):
            family.write(tmp_path / name)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_frames_keep_labels_as_they_were_given():
    family = vatmine.mine([[10, 2], [2]], min_count=1).sorted()
    expected = {"pattern": [[2], [10], [2, 10]], "size": [1, 1, 2], "count": [2, 1, 1], "support": [1, 0.5, 0.5]}
    assert family.to_pandas().to_dict("list") == family.to_arrow().to_pydict() == expected
    assert family.to_polars().to_dict(as_series=False) == expected
    sequences = vatmine.mine([[["2020-01-01", "b"], ["c"]]], kind="sequence", min_count=1, min_size=3)
    assert sequences.to_arrow()["pattern"].to_pylist() == [[["2020-01-01", "b"], ["c"]]]
    assert sequences.to_pandas()["pattern"].tolist() == [[["2020-01-01", "b"], ["c"]]]


def test_a_notebook_shows_labels_as_text():
    page = vatmine.mine([["<script>"]], min_count=1, classes=["<i>"])._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page and "<i>" not in page


@pytest.mark.parametrize("extension", ["tsv", "csv", "jsonl", "parquet", "txt", "xlsx"])
def test_labels_that_are_spelled_a_part_at_a_time(tmp_path, monkeypatch, extension):
    monkeypatch.setattr("vatmine.run.alphabet.COPIES", 1 << 50)
    monkeypatch.setattr("vatmine.writers.parts.PART_BYTES", 200)
    labels, chance, path = [*AWKWARD, "long " * 30 + "label"], random.Random(3), tmp_path / f"out.{extension}"
    family = vatmine.mine([chance.sample(labels, 6) for _ in range(7)], min_count=1)
    assert not family.run.alphabet.roomy
    family.sorted().write(path)
    assert read(path) == pairs(family.sorted())


def test_a_row_beyond_the_budget_is_refused(tmp_path):
    labels = [f"{i}{'x' * 60_000}" for i in range(160)]
    family = vatmine.mine([labels], min_count=1, only="maximal", memory="192M")
    with pytest.raises(vatmine.BudgetError, match="one row has 9 MB of labels; raise memory"):
        family.write(tmp_path / "out.tsv")
    assert not list(tmp_path.iterdir())
