"""Estimates, against what mining gives."""

import random

import pytest
from samples import KINDS, sample
from support import command, summary_of

import vatmine
from vatmine.search import forecast


def without_counting(monkeypatch):
    monkeypatch.setattr(forecast, "_count", lambda _, window, __: (forecast._Tally(window), False, 0.0))


@pytest.mark.parametrize("kind", KINDS)
def test_a_small_family_is_counted_and_its_file_is_sized(kind, tmp_path):
    records, options = sample(kind, 20)
    options |= {"min_count": 3, "max_size": 3}
    family, (row,) = vatmine.mine(records, **options), vatmine.estimate(records, time_limit=600, **options).rows
    family.write(tmp_path / "out.tsv")
    assert (row.patterns, row.low, row.high, row.exact) == (len(family), len(family), len(family), True)
    assert row.bytes == pytest.approx((tmp_path / "out.tsv").stat().st_size, rel=0.6, abs=60)


@pytest.mark.parametrize("kind", ["itemset", "sequence"])
def test_probes_alone_come_near_the_number(kind, monkeypatch):
    draw, probes = random.Random(1), forecast._probes
    records = [draw.sample(range(40), 14) for _ in range(100)]
    without_counting(monkeypatch)
    monkeypatch.setattr(forecast, "_probes", lambda plan, window, *_, **__: probes(plan, window, 600, 6))
    (row,) = vatmine.estimate(records, kind=kind, min_count=2).rows
    patterns = vatmine.count(records, kind=kind, min_count=2).patterns
    assert not row.exact and row.low <= patterns <= row.high and patterns / 2 < row.patterns < patterns * 2


def test_the_ladder_ends_at_a_cliff_and_names_its_cause():
    records = [list(range(100))] * 2 + [[0]] * 8
    with pytest.warns(vatmine.Note, match="at 2, about 2 records share a pattern of size 100"):
        rows = vatmine.estimate(records, time_limit=600).rows
    assert [(row.min_count, row.patterns) for row in rows] == [(5, 1), (2, 2**100 - 1)]


def test_the_command_on_a_session(tmp_path):
    vatmine.mine([[1, 2], [1]], min_count=2, session=tmp_path)
    found = summary_of("estimate", tmp_path, "--min-count", 1, "--time-limit", 600)
    assert (found["records"], found["rows"][0]["patterns"]) == (2, 3)
    assert "--top does not apply" in command("estimate", tmp_path, "--top", 3, status=2).stderr
