"""Grouping by id, against a dictionary of lists, under budgets that spill, merge in passes and run out of numbers."""

import csv
import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading import CRAMPED, ROOMY, Read, read, refusal, saved

import vatmine
from vatmine.buffer.budget import MB
from vatmine.errors import BudgetError, Stopped
from vatmine.options.reading import Reading
from vatmine.readers.opening import open_input
from vatmine.readers.source import Job
from vatmine.storage.backends.memory import MemoryStorage

pytestmark = pytest.mark.slow

SMALL = replace(CRAMPED, work=30_000, page=2048)
BUDGETS = [ROOMY, SMALL, replace(SMALL, threads=1), replace(SMALL, work=9000, threads=3)]
IDS = {
    "numbers": lambda draw, row: draw.randrange(300),
    "wide numbers": lambda draw, row: draw.randrange(20) << 58 | draw.randrange(9),
    "sorted": lambda draw, row: row // 7,
    "nearly sorted": lambda draw, row: row // 7 + draw.randrange(3),
    "falling": lambda draw, row: 10**6 - row // 3,
    "mostly one": lambda draw, row: 5 if draw.random() < 0.9 else draw.randrange(10),
    "some negative": lambda draw, row: draw.randrange(-5 * (500 < row < 550), 200),
    "text": lambda draw, row: "x" * draw.randrange(12) + str(draw.randrange(30)),
    "text at last": lambda draw, row: str(draw.randrange(200)) if row < 650 else draw.choice(["a", "07", "7", "1e3"]),
}


def grouped(ids, items):
    records = {}
    for name, item in zip(ids, items, strict=True):
        records.setdefault(name, []).append(item)
    return sorted(records.items(), key=lambda record: (len(str(record[0])), str(record[0])))


@pytest.mark.parametrize("shape", IDS)
def test_records_come_by_id_with_their_rows_in_input_order(shape, tmp_path):
    draw = random.Random(shape)
    ids = [IDS[shape](draw, row) for row in range(700)]
    items = [f"item{draw.randrange(1 + row // 2)}" for row in range(700)]
    table = pa.table({"id": ids, "item": items})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=250)
    text = saved(tmp_path, "a.csv", "id,item\n" + "".join(f"{a},{b}\n" for a, b in zip(ids, items, strict=True)))
    for data, named in ((table, ids), (tmp_path / "a.parquet", map(str, ids)), (text, map(str, ids))):
        expected = grouped(named, items)
        for budget in BUDGETS if data is table else [SMALL]:
            found = Read(data, None, budget, id="id", item="item")
            assert list(zip(found.ids, found.records, strict=True)) == expected


def test_times_and_classes_follow_their_rows():
    draw = random.Random(1)
    ids = [draw.randrange(60) for _ in range(900)]
    times = [draw.randrange(20) + (0.5 if row > 800 else 0) for row in range(900)]
    items = [f"i{draw.randrange(9)}" for _ in ids]
    classes = [None if draw.random() < 0.3 else f"c{name % 3}" for name in ids]
    table = pa.table({"id": ids, "at": times, "item": items, "class": classes})
    events = grouped(ids, [(item, int(10 * time)) for item, time in zip(items, times, strict=True)])
    for budget in BUDGETS:
        found = Read(table, None, budget, id="id", item="item", time="at", class_="class")
        assert found.records == [sorted(rows, key=lambda row: row[1]) for _, rows in events]
        assert found.classes == [f"c{name % 3}" for name, _ in events]


def test_the_first_id_with_two_classes_is_named():
    table = pa.table({"id": [9, 4, 9, 1, 4] * 20, "item": ["a"] * 100, "class": list("abbcc") * 20})
    assert "id '4' have different classes" in refusal(table, id="id", item="item", class_="class")


def test_integer_ids_are_still_filtered_and_missing():
    table = pa.table({"id": pa.array([3, 0, 2, None, 3, 2], pa.uint8()), "item": list("abcdef")})
    assert read(table, id="id", item="item", missing=["0"]).by_id() == {2: ["c", "f"], 3: ["a", "e"]}
    assert read(table, id="id", item="item", where=["id>2"]).by_id() == {3: ["a", "e"]}
    assert read(table, id="id", item="item", where=["item!=a"]).by_id() == {0: ["b"], 2: ["c", "f"], 3: ["e"]}
    huge = pa.table({"id": pa.array([2**64 - 1, 2**63 - 1, 5], pa.uint64()), "item": list("abc")})
    assert read(huge, id="id", item="item").ids == [5, 2**63 - 1, 2**64 - 1]


def test_integer_ids_wait_with_dates_that_are_in_doubt():
    days = ["01/02/2020", "02/01/2020"] * 20 + ["13/01/2020"]
    table = pa.table({"id": np.arange(41) % 2, "day": days, "item": ["a", "b"] * 20 + ["c"]})
    found = read(table, id="id", item="item", time="day")
    assert [[item for item, _ in record] for record in found.records] == [["c"] + ["a"] * 20, ["b"] * 20]


def test_a_record_too_long_to_hold_costs_its_distinct_items(monkeypatch):
    monkeypatch.setattr(Job, "longest", 3000)
    draw = random.Random(1)
    items = [f"item{draw.randrange(1 + row // 30)}" for row in range(3000)]
    table = pa.table({"id": [1, 1, *[2] * 3000, 3, 3], "item": ["a", "a", *items, "b", "b"]})
    for budget in BUDGETS[1:]:
        found = Read(table, "itemset", budget, id="id", item="item")
        assert found.records == [["a", "a"], list(dict.fromkeys(items)), ["b", "b"]]
        assert "id '2' has too many rows" in found.notes
    with pytest.raises(BudgetError, match="a record takes over"):
        Read(table, "sequence", SMALL, id="id", item="item")


@pytest.mark.parametrize("phase", ["reading", "sorting", "grouping"])
def test_each_phase_is_watched_and_can_be_stopped(phase):
    def watch(name, number, unit, share):
        if name == phase and number > 500:
            raise Stopped("enough")

    table, store = pa.table({"id": np.arange(3000) * 7919 % 1000, "item": np.arange(3000) % 9}), MemoryStorage(MB)
    source = open_input(table, Reading(id="id", item="item"), None, BUDGETS[-1], lambda: store, watch)
    with pytest.raises(Stopped):
        list(source.batches())
    assert not list(store.keys())


def test_the_time_limit_is_heeded_before_any_record_is_whole(tmp_path):
    path = saved(tmp_path, "a.csv", "id,item,class\n1,a,x\n1,b,y\n")
    with pytest.raises(Stopped, match="while reading"):
        vatmine.mine(path, id="id", item="item", class_="class", min_count=1, time_limit=1e-6)


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_columns_that_are_passed_over_may_hold_anything(delimiter, tmp_path):
    draw = random.Random(delimiter)
    others = ["", "x", "a longer cell, é", 'say "hi"', "two\nlines", "a\ttab", "12345678", " padded ", "-" * 70]
    rows = [[draw.choice(others) for _ in range(9)] for _ in range(150)]
    for row in rows:
        row[2], row[5] = f"customer{draw.randrange(9)}", f"item{draw.randrange(20)}"
    with open(tmp_path / "a.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([list("abcdefghi"), *rows])
    found = read(tmp_path / "a.csv", id="c", item="f", delimiter=delimiter)
    assert list(found.by_id().items()) == grouped([row[2] for row in rows], [row[5] for row in rows])
    longer = saved(tmp_path, "b.csv", "a,b,c,d\n" + "1,x,y,z\n" * 600 + "1,x,some words,z,more\n")
    assert "line 602: the row has more cells" in refusal(longer, id="a", item="b")
