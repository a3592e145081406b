"""Each segment gives what mining its rows by themselves would."""

import csv
import json
import random
import time

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import TINY, command, quick

import vatmine
from vatmine.search import checkpoints
from vatmine.session import segment_runs

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::vatmine.errors.Note")]
ids = st.sampled_from([["1", "2", "30", "400"], ["a", "b", "07", "7"], [1, 2, 30, 10**15]])
rows = ids.flatmap(
    lambda some: st.lists(
        st.fixed_dictionaries(
            {
                "shop": st.sampled_from(["2", "10", 'a, "b"']),
                "id": st.sampled_from(some),
                "item": st.sampled_from("aabbcd"),
                "time": st.integers(0, 3),
            }
        ),
        min_size=2,
        max_size=24,
    )
)
LONG = {"id": "id", "item": "item"}


def by_itself(data, mine, **options):
    shops = sorted({row["shop"] for row in data}, key=lambda shop: (len(shop), shop))
    return [(*row, shop) for shop in shops for row in mine([row for row in data if row["shop"] == shop], **options)]


@quick(30)
@given(
    rows,
    st.sampled_from(
        [
            {"min_support": 0.5},
            {"min_count": 1, "only": "closed", **TINY},
            {"top": 2, "min_size": 2},
            {"min_count": 1, "time": "time", "max_gap": 1, "max_size": 3},
            {"min_count": 1, "id": ["id", "time"]},
            {"min_support": 0.3, "id": None, "format": "table", "item": ["item", "time"]},
        ]
    ),
)
def test_patterns(data, options):
    options = LONG | options | {"sort": True}
    found = vatmine.mine(data, segment_by="shop", **options)
    assert list(found) == by_itself(data, vatmine.mine, **options) and len(found) == len(list(found))


@quick(20)
@given(
    rows,
    st.sampled_from(
        [
            {"top": 2},
            {"min_count": 1, "sort_by": "lift"},
            {"min_count": 1, "max_p": 0.9, "correct": "fdr", "sort": True},
        ]
    ),
)
def test_rules(data, options):
    found = vatmine.mine_rules(data, segment_by="shop", **LONG, **options)
    assert list(found) == by_itself(data, vatmine.mine_rules, **LONG, **options)


@quick(10)
@given(rows)
def test_ids_and_classes_are_each_segments_own(data):
    data = [row | {"class": str(row["id"])[0]} for row in data]
    for shop, family in vatmine.mine(data, segment_by="shop", class_="class", min_count=1, sort=True, **LONG).items():
        alone = vatmine.mine(
            [row for row in data if row["shop"] == shop], class_="class", min_count=1, sort=True, **LONG
        )
        for ours, theirs in zip(family, alone, strict=True):
            assert set(family.records(ours.pattern)) == set(alone.records(ours.pattern))
            assert {
                name: count for name, count in ours.class_counts.items() if name in theirs.class_counts
            } == theirs.class_counts
            assert (ours.growth_rate, ours.chi_square) == pytest.approx((theirs.growth_rate, theirs.chi_square))


def till(seed, shops=4, records=12):
    draw = random.Random(seed)
    return [
        {"shop": f"s{shop}", "id": str(number), "item": item}
        for number in range(records)
        for shop in range(shops)
        for item in draw.sample("abcdef", 3)
    ]


def test_a_segment_is_tested_on_its_namesake():
    data, other = till(1), till(2, shops=3)
    tested = vatmine.mine_rules(data, segment_by="shop", min_count=3, sort=True, test=other, **LONG)
    for shop in "s0", "s2":
        own, there = ([row for row in each if row["shop"] == shop] for each in (data, other))
        assert list(tested[shop]) == list(vatmine.mine_rules(own, min_count=3, sort=True, test=there, **LONG))
    assert {(rule.test_count, rule.test_support) for rule in tested["s3"]} == {(0, None)}


@pytest.mark.parametrize(
    ("period", "names"),
    [
        ("day", ["2020-12-31", "2021-01-03", "2021-01-13"]),
        ("week", ["2020-W53", "2021-W02"]),
        ("month", ["2020-12", "2021-01"]),
        ("year", ["2020", "2021"]),
    ],
)
def test_dates(period, names):
    frame = pd.DataFrame({"at": ["3/1/2021 23:59", "31/12/2020 8:00", "13/1/2021 0:00", None], "id": 1, "item": "a"})
    for data in frame, frame.assign(at=pd.to_datetime(frame["at"], dayfirst=True)):
        found = vatmine.mine(data, segment_by=f"at:{period}", min_count=1, **LONG)
        assert [(row.segment, row.count) for row in found] == [(name, 1) for name in names]
        assert "1 row with no segment: skipped" in found.run.session.notes


@pytest.mark.parametrize("interval", [0, 1000])
def test_a_stop_and_a_resume(tmp_path, monkeypatch, interval):
    data, finished, mine_next = till(3, shops=5, records=30), [], segment_runs._mine_next

    def running_out(whole, *others):
        state = mine_next(whole, *others)
        finished.append(state.prefix)
        if len(finished) == 2:
            whole.resources.limit.deadline = 0
        return state

    monkeypatch.setattr(segment_runs, "_mine_next", running_out)
    options = {"segment_by": "shop", "min_count": 2, **LONG}
    with pytest.raises(vatmine.Stopped):
        vatmine.mine(data, session=tmp_path, checkpoint_interval=interval, **options, **TINY)
    with vatmine.open(tmp_path) as session:
        assert session.family().names == ["s0", "s1"] and "2 of 5" in next(session.family().caveats())
        resumed = list(session.resume().sorted())
        assert len(finished) == len(set(finished)) == 5 and session.verify() == []
    assert resumed == list(vatmine.mine(data, sort=True, **options))


def test_a_failure_within_a_segment_keeps_its_checkpoint(tmp_path, monkeypatch):
    draw, commit = random.Random(1), segment_runs._MiningHost.commit
    data = [{"shop": n % 2, "id": n, "item": item} for n in range(60) for item in draw.sample(range(11), 7)]

    def failing(host, state):
        commit(host, state)
        if host.segment == 1 and state.frontier and state.log["pages"]:
            raise vatmine.Stopped("stopped")

    def slowly(results, blocks, accept=checkpoints.Checkpointer.accept):
        accept(results, blocks)
        time.sleep(0.003)  # so that checkpoints fall within the search, however the threads are scheduled

    options = {"segment_by": "shop", "min_count": 5, **LONG}
    with monkeypatch.context() as patch, pytest.raises(vatmine.Stopped):
        patch.setattr(checkpoints, "RARITY", 0)
        patch.setattr(checkpoints.Checkpointer, "accept", slowly)
        patch.setattr(segment_runs._MiningHost, "commit", failing)
        vatmine.mine(data, session=tmp_path, checkpoint_interval=0, **options, **TINY)
    with vatmine.open(tmp_path) as session:
        assert session.state_of(1).segment["frontier"] and session.verify() == []
        assert list(session.resume().sorted()) == list(vatmine.mine(data, sort=True, **options))


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame(till(4)).replace({"s1": "New York, NY"})
    frame.to_csv("till.csv", index=False)
    command(*"mine till.csv --id id --item item --segment-by shop --min-support 25% --session run -o all.csv".split())
    segments = vatmine.open("run").family()
    wanted = {(row.segment, " ".join(row.pattern), row.count) for row in segments}
    with open("all.csv") as file:
        title, *found = csv.reader(file)
    assert title[:2] == ["segment", "pattern"] and {(row[0], row[1], int(row[3])) for row in found} == wanted
    assert json.loads(command("info", "run", "--json").stdout)["runs"][0]["patterns"] == len(wanted)
    names = ["New York, NY", "s0", "s2", "s3"]
    command("rules", "run", "--top", 1, "-o", "best.parquet")
    command("show", "run", "--top", 1, "-o", "best.xlsx")
    assert pq.read_table("best.parquet")["segment"].to_pylist() == names
    assert [row[0] for row in openpyxl.load_workbook("best.xlsx").active.values] == ["segment", *names]
    assert segments.top(1).to_pandas()["segment"].tolist() == segments.top(1).to_arrow()["segment"].to_pylist() == names
    assert "New York, NY" in segments.report("page.html").read_text("utf-8")


@quick(15)
@given(
    rows,
    st.sampled_from(
        [
            {"class_": "class", "target_class": "odd", "top": 2},
            {"outcome": "spent", "top": 2},
        ]
    ),
)
def test_sums_are_each_segments_own(data, options):
    data = [row | {"spent": ord(str(row["id"])[0])} for row in data]
    data = [row | {"class": ["even", "odd"][row["spent"] % 2]} for row in data]
    data += [data[0] | {"id": data[0]["id"] * 7, "shop": "new", "class": "odd"}]
    for shop, family in vatmine.mine(data, segment_by="shop", **LONG, **options).items():
        own, found = [row for row in data if row["shop"] == shop], family.to_pandas()
        if "class_" in options and all(row["class"] == "even" for row in own):
            assert not found["wracc"].any() and not found["target_count"].any()
        else:
            alone = vatmine.mine(own, **LONG, **options).to_pandas()
            pd.testing.assert_frame_equal(found[alone.columns], alone)
