"""Event logs, folders of Parquet files, long delimiters and untidy workbooks."""

import datetime
import gzip

import openpyxl
import pandas as pd
import pytest
from reading import read, refusal, saved
from support import command

import vatmine
from vatmine.options.reading import Reading
from vatmine.readers.identity import fingerprint


def _trace(name, *events):
    listed = "".join(
        f'<event><string key="concept:name" value="{activity}"><string key="concept:name" value="inner"/></string>'
        f'<date key="time:timestamp" value="2024-01-0{day}T09:00:00.000+01:00"/></event>'
        for day, activity in events
    )
    return f'<trace>{listed}<string key="concept:name" value="{name}"/></trace>'


def test_an_event_log(tmp_path):
    traces = _trace("x", (2, "pay"), (1, "ask")) + _trace("x", (3, "ask"), (4, "pay")) + _trace("y")
    text = f'<log><global scope="event"><string key="concept:name" value="?"/></global>{traces}</log>'
    (path := tmp_path / "a.xes.gz").write_bytes(gzip.compress(text.encode()))
    family = vatmine.mine(path, min_count=1, min_size=2, class_="case:concept:name")
    assert [(found.count, found.support, found.class_counts) for found in family] == [(2, 2 / 3, {"x": 2, "y": 0})]
    assert [list(event) for event in next(iter(family)).pattern] == [["ask"], ["pay"]]
    assert "not an XES log" in refusal(saved(tmp_path, "b.xes", "<a/>"))


def test_a_folder_of_parquet_files(tmp_path):
    frame = pd.DataFrame({"id": [1, 1, 1], "item": list("aba"), "shop": ["x/y", "x/y", "z"]})
    frame.to_parquet(folder := tmp_path / "sales", partition_cols=["shop"])
    (folder / "_SUCCESS").touch()
    assert read(folder, id="shop", item="item").by_id() == {"x/y": ["a", "b"], "z": ["a"]}
    assert read(folder, item="shop").records == [["x/y"], ["x/y"], ["z"]]
    part = next(folder.glob("shop=z/*"))
    done = command("mine", folder, "--id", "id", "--item", "item", "--min-count", 1, "-o", part, status=2)
    assert "would replace it" in done.stderr
    before = fingerprint(folder, Reading())
    (folder / "shop=z").rename(folder / "shop=zz")
    assert before and fingerprint(folder, Reading()) not in (None, before)
    (folder / "_delta_log").mkdir()
    assert "deleted rows" in refusal(folder, item="shop")


@pytest.mark.parametrize("delimiter", ["::", "|~|", "§"])
def test_a_delimiter_of_several_bytes(tmp_path, delimiter):
    rows = [[str(i), "a:b|c"] for i in range(30_000)] + [["0", f'"x{delimiter}y"']]
    path = saved(tmp_path, "a.dat", "".join(delimiter.join(row) + "\n" for row in [["id", "item"], *rows]))
    family = vatmine.mine(path, delimiter=delimiter, id="id", item="item", min_count=1, max_size=1)
    assert {found.pattern[0]: found.count for found in family} == {"a:b|c": 30_000, f"x{delimiter}y": 1}


def test_an_untidy_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Sales export"])
    sheet = book.create_sheet("Data")
    day = datetime.date(2024, 3, 1)
    for row in ["id", None, "item"], [1, None, "a & b"], [None, None, day], [2, None, "=C2"], [2, None, True]:
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    book.save(path := tmp_path / "a.xlsx")
    assert read(path, id="id", item="item").by_id() == {"1": ["a & b", "2024-03-01"], "2": ["true"]}
    notes = " ".join(vatmine.mine(path, id="id", item="item", min_count=1).run.session.notes)
    assert all(part in notes for part in ("and not Sheet", "A2:A3", "column C of the sheet 'Data' have no saved"))
    assert "none of the sheets Sheet, Data" in refusal(path, id="order", item="item")


def test_a_driver_that_cannot_stream():
    assert "mysql+pymysql://" in refusal("mysql+mysqlconnector:///shop", query="SELECT 1")
