"""The lift of sequence rules under time bounds, against brute force."""

import json
from fractions import Fraction
from itertools import combinations, pairwise

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import quick

import vatmine

events = st.dictionaries(
    st.integers(0, 9), st.sets(st.sampled_from("aabbcz"), min_size=1, max_size=2), min_size=1, max_size=6
)
records = st.lists(
    events.map(lambda record: [(time, sorted(record[time])) for time in sorted(record)]), min_size=2, max_size=4
)
bounds = st.fixed_dictionaries(
    {},
    optional={
        "min_gap": st.just(2),
        "max_gap": st.integers(2, 3),
        "max_span": st.integers(2, 5),
        "induced": st.just(True),
    },
).filter(bool)


def places_of(step, pattern, data, min_gap=0, max_gap=99, max_span=99, induced=False):
    """The events at which this step of a match can lie. An empty event of the pattern matches any."""
    found = set()
    for number, record in enumerate(data):
        for places in combinations(range(len(record)), len(pattern)):
            times = [record[place][0] for place in places]
            if (
                all(set(wanted) <= set(record[place][1]) for wanted, place in zip(pattern, places, strict=True))
                and all(min_gap <= b - a <= max_gap for a, b in pairwise(times))
                and times[-1] - times[0] <= max_span
                and not (induced and places[-1] - places[0] >= len(places))
            ):
                found.add((number, places[step]))
    return len(found)


def share_continued(prefix, rest, data, bounds):
    step = len(prefix) - 1
    return Fraction(places_of(step, prefix + rest, data, **bounds), places_of(step, prefix, data, **bounds))


@quick(60)
@given(records, bounds)
def test_the_lift_compares_events(data, bounds):
    family = vatmine.mine(data, kind="sequence", min_count=1, max_size=4, **bounds)
    lifts = {}
    for rule in family.rules():
        prefix, rest = rule.antecedent, rule.consequent
        lifts[prefix, rest] = share_continued(prefix, rest, data, bounds) / share_continued(((),), rest, data, bounds)
        assert rule.lift == float(lifts[prefix, rest]) and rule.leverage is None
    assert {rule[:2] for rule in family.rules(min_lift=1)} == {sides for sides, lift in lifts.items() if lift >= 1}


def test_measures_of_whole_records_are_empty_and_rank_nothing(tmp_path):
    data = [list("amxxx")] * 4 + [list("axxxm")] * 4 + [["rare"]]
    options = {"kind": "sequence", "min_count": 4, "max_gap": 1, "max_size": 2, "antecedent": "a", "consequent": "m"}
    rules = vatmine.mine_rules(data, **options)
    for name in "r.jsonl", "r.csv", "r.parquet":
        rules.write(tmp_path / name)
    for row in json.loads((tmp_path / "r.jsonl").read_text()), *pq.read_table(tmp_path / "r.parquet").to_pylist():
        assert (row["lift"], row["leverage"], row["conviction"]) == (pytest.approx((4 / 8) / (8 / 41)), None, None)
    assert (tmp_path / "r.csv").read_text().splitlines()[1].endswith("," * 6)
    with pytest.raises(vatmine.InputError, match="no meaning under time bounds"):
        vatmine.mine_rules(data, **options, sort_by="leverage")
