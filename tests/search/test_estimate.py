"""Estimates, against what mining gives."""

import random

import pytest
from samples import KINDS, sample
from support import command, summary_of

import vatmine
from vatmine.search import probes
from vatmine.search.plan import Plan
from vatmine.search.probes import Probe
from vatmine.search.sampling import Sampler
from vatmine.search.survey import from_root, reckon
from vatmine.session import estimating, runs
from vatmine.session.loading import take_in
from vatmine.session.request import Request
from vatmine.session.session import Session
from vatmine.storage.search.scan_pool import ScanPool


def probed(records, width, probes, **options):
    """So many probes from the root, whatever time they take."""
    with Session(None, create=True) as session:
        request = Request.of(options)
        session.allow(request.allowance)
        take_in(session, records, request)
        plan = Plan(runs.side_run(session, request, options["min_count"]))
        db = plan.database(plan.goal(storing=False), ScanPool())
        origin, sampler, made = from_root(db, db.root()), Sampler(db, plan.run.kind.is_set), []
        for _ in range(probes):
            found, entries = origin()
            made.append(Probe(width, found))
            list(made[-1].walk(sampler, entries))
        db.close()
        return made


@pytest.mark.parametrize("kind", KINDS)
def test_a_small_family_is_counted_and_its_file_is_sized(kind, tmp_path):
    records, options = sample(kind, 20)
    options |= {"min_count": 3, "max_size": 3}
    family, (row,) = vatmine.mine(records, **options), vatmine.estimate(records, time_limit=600, **options).rows
    family.write(tmp_path / "out.tsv")
    assert (row.patterns, row.low, row.high, row.exact) == (len(family), len(family), len(family), True)
    assert row.bytes == pytest.approx((tmp_path / "out.tsv").stat().st_size, rel=0.6, abs=60)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("attempt_words", [0, 300])
def test_a_probe_that_leaves_nothing_out_is_exact(kind, attempt_words, monkeypatch):
    monkeypatch.setattr(probes, "ATTEMPT_WORDS", attempt_words)
    records, options = sample(kind, 20)
    options |= {"min_count": 3, "max_size": 3}
    (probe,) = probed(records, 10_000, 1, **options)
    assert (probe.is_exact, probe.variance) == (True, 0)
    assert probe.total.patterns == vatmine.count(records, **options).patterns


@pytest.mark.parametrize(("kind", "only"), [("itemset", None), ("itemset", "closed"), ("sequence", None)])
def test_probes_alone_come_near_the_number(kind, only, monkeypatch):
    monkeypatch.setattr(probes, "MOST_STEPS", 40)
    draw, options = random.Random(1), {"kind": kind, "min_count": 2} | ({"only": only} if only else {})
    records = [draw.sample(range(40), 14) for _ in range(100)]
    made, patterns = probed(records, 6, 6, **options), vatmine.count(records, **options).patterns
    total, low, high = reckon(made)
    assert not any(probe.is_exact for probe in made)
    assert patterns / 2 < total.patterns < patterns * 2 and patterns / 10 < low <= patterns <= high < patterns * 10


def test_probes_find_a_few_long_records_among_many_short_ones():
    draw = random.Random(2)
    records = [draw.sample(range(150), 3) for _ in range(1500)] + [draw.sample(range(60, 100), 36) for _ in range(12)]
    patterns = vatmine.count(records, min_count=8).patterns
    total, low, high = reckon(probed(records, 8, 4, min_count=8))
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


def test_a_figure_for_a_wider_search_is_called_an_upper_bound(monkeypatch):
    monkeypatch.setattr(estimating, "_counted", lambda *_: None)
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
