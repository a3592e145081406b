"""Logs cut into sessions and windows, against a plain loop over the sorted rows."""

from collections import defaultdict
from datetime import timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import sequence as oracle
from ordered import seeds
from support import TINY, counts_of, mined, quick

import vatmine
from vatmine.errors import BudgetError
from vatmine.readers.source import Job

COLUMNS = {"item": "page", "time": "at"}
VISITS = {"id": "user", **COLUMNS, "min_count": 1}


def cut(rows, session_gap=None, window=None):
    """{name: record} for rows of (id, time, item)."""
    histories, records = defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for user, time, item in rows:
        histories[user][Fraction(str(time))] += [item] if item else []
    for user, events in histories.items():
        number, first, last = 1, min(events), min(events)
        for time in sorted(events):
            if window:
                number += (time - first) // Fraction(window) != (last - first) // Fraction(window)
            else:
                number += time - last > Fraction(session_gap)
            records[f"{user}#{number}"].append((time, events[time]))
            last = time
    return records


def written(path, rows, header="user,at,page"):
    path.write_text("".join(f"{line}\n" for line in [header, *(",".join(map(str, row)) for row in rows)]))
    return path


@pytest.mark.parametrize("option", ["session_gap", "window"])
@pytest.mark.parametrize("only", [None, "closed", "maximal"])
@quick(10)
@given(seeds, st.sampled_from([{}, TINY, TINY]))
def test_against_brute_force(tmp_path_factory, option, only, rng, tuning):
    users, step = rng.choice([["log"], [1, 2, 10], ["ann", "bo", "annie", 7]]), rng.choice([1, 1, 0.25])
    times = [(user, step * time) for user in users for time in rng.sample(range(-15, 15), rng.randint(3, 12))]
    rows = [(*at, item) for at in times for item in rng.sample(["a", "b", "c", ""], rng.choice([1, 1, 2]))]
    rng.shuffle(rows)
    length = {option: str(step * rng.choice([1, 1.5, 2] if option == "session_gap" else [1, 2.5, 4, 5]))}
    records, ids = cut(rows, **length), {"id": "user"} if len(users) > 1 else {}
    path = written(tmp_path_factory.mktemp("log") / "log.csv", rows)
    family = vatmine.mine(path, **ids, **COLUMNS, **length, min_count=2, only=only, **tuning)
    assert family.run.records == len(records)
    assert counts_of(family) == oracle.mine(list(records.values()), min_count=2, only=only)
    holders = [name for name, record in records.items() if any("a" in items for _, items in record)]
    assert sorted(family.records(["a"])) == sorted(holders)


@pytest.mark.parametrize("length", [{"session_gap": "2"}, {"window": "700"}, {"session_gap": "0"}], ids=str)
def test_records_that_span_many_batches(tmp_path, length):
    rows = [(i % 2, i + i // 900, "abc"[i % 3]) for i in range(4000)]
    family = vatmine.mine(written(tmp_path / "log.csv", rows[::-1]), **VISITS, **length, max_size=1, page_size=512)
    records = cut(rows, **length)
    assert family.run.records == len(records)
    assert set(family.records(["a"])) == {name for name in records if any("a" in each for _, each in records[name])}


@pytest.mark.slow
def test_only_a_record_must_fit_and_not_a_history(tmp_path, monkeypatch):
    monkeypatch.setattr(Job, "longest", 4000)
    path = written(tmp_path / "log.csv", [("u", i, "a") for i in range(3000)])
    assert mined(path, **VISITS, window=30, max_size=1, page_size=256) == {(("a",),): 100}
    with pytest.raises(BudgetError, match="session_gap=1"):
        vatmine.mine(path, **VISITS, session_gap=1, max_size=1, page_size=256)


def test_dates_and_other_data(tmp_path):
    times = ["09:00", "09:30", "10:01", "10:02"]
    path = written(tmp_path / "log.csv", [("u", f"2026-03-02 {at}", x) for at, x in zip(times, "abab", strict=True)])
    family = vatmine.mine(path, **VISITS | {"min_count": 2}, session_gap=timedelta(minutes=30))
    assert counts_of(family) == counts_of(family.recount(path)) == {(("a",),): 2, (("b",),): 2, (("a",), ("b",)): 2}
    assert set(counts_of(family.recount(path, window="1d")).values()) == {1}


def test_classes_outcomes_and_segments_are_those_of_records(tmp_path):
    rows = [("u", 1, "a", "no", 1), ("u", 2, "b", "no", 1), ("u", 4, "a", "yes", 5), ("u", 5, "c", "", "")]
    path = written(tmp_path / "log.csv", rows, "user,at,page,paid,sum")
    for asked in (VISITS, COLUMNS | {"min_count": 1}):
        (found,) = vatmine.mine(path, **asked, window=3, class_="paid", target_class="yes").containing("a", "c")
        assert (found.count, found.target_count) == (1, 1)
        (found,) = vatmine.mine(path, **asked, window=3, outcome="sum").where(min_count=2)
        assert found.mean == 3
        assert vatmine.mine(path, **asked, window=3, segment_by="page").run.records == 4
    with pytest.raises(vatmine.InputError, match="'u#1' have different classes"):
        vatmine.mine(path, **VISITS, window=4, class_="paid")


def test_edges_and_itemsets(tmp_path):
    path = written(tmp_path / "log.csv", [(2, "q", "r"), (1, "p", "q"), (11, "p", "q"), (19, "q", "r")], "at,from,to")
    edges = {"source": "from", "target": "to", "time": "at", "min_count": 2}
    assert mined(path, **edges, kind="walk", window=10)["p", "q", "r"] == 2
    assert set(mined(path, **edges, kind="walk", session_gap=5)) == {("p", "q"), ("q", "r")}
    assert len(mined(path, **edges, kind="graph", window=10)) == 3
    assert mined(path, item="to", time="at", kind="itemset", window=10, min_count=2)["q", "r"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 0}, "--window 0 holds no time"),
        ({"session_gap": -1}, "--session-gap -1 is negative"),
        ({"session_gap": "5min"}, "has a unit, but the times are not dates"),
        ({"window": 2, "session_gap": 2}, "leave one out"),
        ({"window": 2, "time": None}, "need --time"),
    ],
)
def test_refusals(tmp_path, options, message):
    with pytest.raises(vatmine.InputError) as refusal:
        vatmine.mine(written(tmp_path / "log.csv", [("u", 1, "a")]), **VISITS | options)
    assert message in refusal.value.message


def test_a_log_that_was_cut_cannot_grow(tmp_path):
    first, second = (written(tmp_path / f"{at}.csv", [("u", at, "a")]) for at in (1, 90))
    vatmine.mine(first, **VISITS, session_gap=5, session=tmp_path / "s").run.session.close()
    with vatmine.open(tmp_path / "s") as session, pytest.raises(vatmine.InputError, match="cannot grow"):
        session.add(second)


def test_only_readings_with_times_are_offered(tmp_path):
    rows = [(i // 3, f"2026-03-02 09:{i:02}", "abcd"[i % 4]) for i in range(30)]
    with pytest.raises(vatmine.InputError) as refusal:
        vatmine.mine(written(tmp_path / "log.csv", rows), item="page", window="1h")
    assert {options.get("time") for options, _ in refusal.value.offers} == {"at"}


def test_lists_are_not_cut():
    with pytest.raises(vatmine.InputError, match="window"):
        vatmine.mine([[(1, ["a"])]], kind="sequence", window=2)
