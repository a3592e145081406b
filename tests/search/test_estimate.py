"""Estimates, against what mining gives."""

import random
from statistics import fmean, variance

import pandas as pd
import pytest
from probing import probed
from samples import KINDS, sample
from support import command, summary_of

import vatmine
from vatmine.run import alphabet
from vatmine.search import sampling
from vatmine.search.survey import reckon
from vatmine.session import forecasting
from vatmine.storage.session import subsets


@pytest.mark.parametrize("kind", KINDS)
def test_a_small_family_is_counted_and_its_file_is_sized(kind, tmp_path):
    records, options = sample(kind, 20)
    options |= {"min_count": 3, "max_size": 3}
    family, (row,) = vatmine.mine(records, **options), vatmine.estimate(records, time_limit=600, **options).rows
    family.write(tmp_path / "out.tsv")
    assert (row.patterns, row.low, row.high, row.exact) == (len(family), len(family), len(family), True)
    assert row.bytes == pytest.approx((tmp_path / "out.tsv").stat().st_size, rel=0.6, abs=60)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("arena", "deepest"), [({}, 512), ({}, 2), ({"arena_size": 16}, 512)])
def test_a_probe_that_leaves_nothing_out_is_exact(kind, arena, deepest, monkeypatch):
    monkeypatch.setattr(sampling, "DEEPEST", deepest)
    records, options = sample(kind, 20)
    options |= {"min_count": 3, "max_size": 3}
    (probe,) = probed(records, 10**6, 1, **options, **arena)
    assert (probe.is_exact, probe.variance) == (True, 0)
    assert probe.total.patterns == vatmine.count(records, **options).patterns


@pytest.mark.parametrize("kind", KINDS)
def test_thinned_searches_are_right_on_average(kind):
    records, options = sample(kind, 20)
    options |= {"min_count": 2, "min_size": 2, "max_size": 4}
    made, counted = probed(records, 2, 400, **options), vatmine.count(records, **options)
    labels = sum(int(size) * number for size, number in counted.by_size.items())
    assert fmean(probe.total.patterns for probe in made) == pytest.approx(counted.patterns, rel=0.15)
    assert fmean(probe.total.labels for probe in made) == pytest.approx(labels, rel=0.15)


@pytest.mark.parametrize("sizes", [{}, {"min_size": 9}, {"max_size": 5}])
def test_a_thinned_search_unfolds_what_it_weighs_and_knows_its_variance(sizes):
    draw = random.Random(3)
    records = [[*draw.sample(range(70), 14), *range(100, 106)] for _ in range(100)] + [[0]]
    made, patterns = (
        probed(records, 8, 200, min_count=2, **sizes),
        vatmine.count(records, min_count=2, **sizes).patterns,
    )
    totals = [float(probe.total.patterns) for probe in made]
    assert fmean(totals) == pytest.approx(patterns, rel=0.15)
    assert 0 < variance(totals) < 2 * fmean(probe.variance for probe in made)


def test_the_cliff_of_two_equal_sequences_is_measured():
    total, low, high = reckon(probed([list(range(50))] * 2, 400, 2, kind="sequence", min_count=2))
    assert 2**50 / 3 < total.patterns < 2**50 * 3 and low <= 2**50 <= high


def test_more_patterns_than_a_thinned_search_can_weigh_are_left_to_the_probe():
    draw = random.Random(4)
    records = [[*draw.sample(range(30), 8), *range(100, 1200)] for _ in range(40)] + [[0]]
    patterns = vatmine.count(records, min_count=2).patterns
    total, low, high = reckon(probed(records, 6, 4, min_count=2))
    assert patterns > 2**1100 and patterns // 3 < total.patterns < patterns * 3 and low <= patterns <= high


@pytest.mark.parametrize(("kind", "only"), [("itemset", None), ("itemset", "closed"), ("sequence", None)])
@pytest.mark.parametrize("arena", [{}, {"arena_size": 8000}], ids=["one arena", "pages"])
def test_probes_alone_come_near_the_number(kind, only, arena):
    draw, options = random.Random(1), {"kind": kind, "min_count": 2} | ({"only": only} if only else {})
    records = [draw.sample(range(40), 14) for _ in range(100)]
    made, patterns = probed(records, 200, 6, **options, **arena), vatmine.count(records, **options).patterns
    total, low, high = reckon(made)
    assert not any(probe.is_exact for probe in made)
    assert patterns / 2 < total.patterns < patterns * 2 and patterns / 10 < low <= patterns <= high < patterns * 10


def test_probes_find_a_few_long_records_among_many_short_ones():
    draw = random.Random(2)
    records = [draw.sample(range(150), 3) for _ in range(1500)] + [draw.sample(range(60, 100), 36) for _ in range(12)]
    patterns = vatmine.count(records, min_count=8).patterns
    total, low, high = reckon(probed(records, 250, 4, min_count=8))
    assert patterns > 10**6 and patterns / 3 < total.patterns < patterns * 3 and low <= patterns <= high


@pytest.mark.parametrize(
    "options",
    [{"only": "closed"}, {"only": "generators"}, {"top": 5}, {"sort_by": "size"}, {"predicate": lambda p: len(p) == 2}],
)
def test_the_options_of_mine_are_heeded(options):
    records, _ = sample("itemset", 20)
    (row,) = vatmine.estimate(records, min_count=2, time_limit=600, **options).rows
    assert (row.patterns, row.exact, row.upper_bound) == (
        len(vatmine.mine(records, min_count=2, **options)),
        True,
        False,
    )


def test_a_least_value_is_a_threshold():
    options = {"id": "order", "item": "product", "value": "price", "min_value": 5}
    sales = pd.DataFrame({"order": [1, 1, 2, 2, 2], "product": list("ababc"), "price": [1, 2, 1, 2, 3]})
    (row,) = vatmine.estimate(sales, time_limit=600, **options).rows
    assert (row.patterns, row.exact) == (len(vatmine.mine(sales, **options)), True) == (3, True)


def test_the_ladder_of_a_top_ends_where_that_is_found():
    records = [[0, 1, 2, 3]] + [[0, 1]] * 2 + [[0]] * 7
    rows = vatmine.estimate(records, top=3, time_limit=600).rows
    assert [(row.min_count, row.patterns, row.exact) for row in rows] == [(5, 1, True), (2, 3, True)]


def test_segments_are_added_up_and_none_is_left_out_unsaid():
    rows = {"order": [1, 1, 2, 3, 3, 3, 4, 5, 6], "product": list("abaabcaaa"), "store": list("nnnssssss")}
    options = {"id": "order", "item": "product", "segment_by": "store", "min_support": 0.5}
    with pytest.warns(vatmine.Note, match="within each segment"):
        (whole,) = vatmine.estimate(pd.DataFrame(rows), time_limit=600, **options).rows
    (cut,) = vatmine.estimate(pd.DataFrame(rows), time_limit=1e-9, **options).rows
    assert (whole.patterns, whole.high, whole.exact) == (3 + 1, 4, True)
    assert (cut.high, cut.exact) == (None, False) and cut.low < 4


@pytest.mark.parametrize("kind", ["itemset", "sequence", "graph"])
def test_many_records_are_sampled_unless_all_can_be_counted_in_time(kind, monkeypatch):
    monkeypatch.setattr(forecasting, "SAMPLED_ROWS", 1)
    monkeypatch.setattr(subsets, "SAMPLED_PAGES", 5)
    few, options = sample(kind, 20)
    records = [few[i % 20] for i in random.Random(1).sample(range(6000), 6000)]
    options |= {"min_count": 1350, "max_size": 3, "classes": ["x", "y"] * 3000, "page_size": 4096}
    patterns, calls, forecast = len(vatmine.mine(records, **options)), [], forecasting.forecast
    (whole,) = vatmine.estimate(records, time_limit=600, **options).rows

    def slow(plan, *times):
        calls.append(plan.run.records)
        row, largest = forecast(plan, *times)
        return row._replace(seconds=100), largest

    monkeypatch.setattr(forecasting, "forecast", slow)
    (row,) = vatmine.estimate(records, time_limit=600, **options).rows
    assert (whole.patterns, whole.exact) == (patterns, True) and len(calls) == 1 and 300 < calls[0] < 600
    assert not row.exact and row.low <= patterns <= row.high < 2 * patterns and row.min_count == 1350
    assert row.seconds == pytest.approx(100 * 6000 / calls[0])


def test_a_ladder_that_runs_out_of_time_says_so():
    with pytest.warns(vatmine.Note, match="lower thresholds need more time"):
        assert len(vatmine.estimate([[1, 2]] * 100, time_limit=1e-9).rows) == 1


def test_a_ladder_that_reaches_one_record_short_of_its_top_asks_for_no_more_time(recwarn):
    rows = vatmine.estimate([[1, 2], [1, 2], [1, 3], [2]], top=50, time_limit=600).rows
    assert [(row.min_count, row.patterns) for row in rows] == [(2, 3), (1, 5)]
    assert not [note for note in recwarn if "more time" in str(note.message)]


def test_a_ladder_keeps_its_rows_when_a_lower_threshold_would_be_refused(monkeypatch):
    monkeypatch.setattr(alphabet, "BYTES_A_LABEL", 10_000_000)
    with pytest.warns(vatmine.Note, match=r"at 1, over \d+ labels are frequent"):
        rows = vatmine.estimate([["a", i] for i in range(10)], memory="192M", time_limit=600).rows
    assert [(row.min_count, row.patterns) for row in rows] == [(5, 1), (2, 1)]


def test_an_estimate_shows_itself_as_a_table():
    heading, line = repr(vatmine.estimate([[1, 2], [1]], min_count=1, time_limit=600)).splitlines()
    assert heading.split()[:3] == ["min_count", "support", "patterns"] and line.split()[:4] == [
        "1",
        "50%",
        "3",
        "exact",
    ]


def test_a_figure_for_a_wider_search_is_called_an_upper_bound(monkeypatch):
    monkeypatch.setattr(forecasting, "_counted", lambda *_: None)
    with pytest.warns(vatmine.Note, match="upper bounds"):
        (row,) = vatmine.estimate([[1, 2, 3]], min_count=1, predicate=lambda p: len(p) == 2, time_limit=600).rows
    assert (row.patterns, row.low, row.high, row.exact, row.upper_bound) == (7, 0, 7, False, True)


def test_the_ladder_ends_at_a_cliff_and_names_its_cause():
    records = [list(range(100))] * 2 + [[0]] * 8
    with pytest.warns(vatmine.Note, match="at 2, about 2 records share a pattern of size 100"):
        rows = vatmine.estimate(records, time_limit=600).rows
    assert [(row.min_count, row.patterns) for row in rows] == [(5, 1), (2, 2**100 - 1)]


def test_the_command_on_a_session(tmp_path):
    vatmine.mine([[1, 2], [1]], min_count=2, session=tmp_path)
    found = summary_of("estimate", tmp_path, "--min-count", 1, "--time-limit", 600)
    assert (found["records"], found["rows"][0]["patterns"]) == (2, 3)
    assert "--colossal does not apply" in command("estimate", tmp_path, "--colossal", 3, status=2).stderr
