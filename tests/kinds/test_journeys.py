"""Sequences chosen by their first and last events and by their number of events, against brute force."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import sequence as oracle
from ordered import seeds
from support import TINY, counts_of, mined, quick, summary_of

import vatmine
from vatmine import Properties
from vatmine.session import refining

BOUNDS = [{}, {}, {}, {"max_span": 3}, {"max_gap": 2}, {"induced": True}, {"min_gap": 2, "max_span": 5}]
VISITS = [list(visit) for visit in ["habp", "hbpx", "ahp", "habx", "phb", "hap"]]


def drawn(rng):
    """Records, their bounds, and some of the three options."""
    labels, widest = rng.choice(["abc", "aabbcd"]), rng.choice([1, 2])
    times = [sorted(rng.sample(range(9), rng.randint(1, 7 - widest))) for _ in range(rng.randint(3, 6))]
    records = [[(time, rng.choices(labels, k=rng.randint(1, widest))) for time in each] for each in times]
    present = sorted({label for record in records for _, event in record for label in event})
    first, last = (rng.choices(present, k=rng.choice([1, 1, widest])) for _ in range(2))
    journey = {"starts_with": first, "ends_with": last, "min_events": rng.randint(2, 3)}
    return records, rng.choice(BOUNDS), dict(rng.sample(sorted(journey.items()), rng.choice([1, 1, 2, 3])))


def chosen(counts, starts_with=(), ends_with=(), min_events=1):
    return {
        pattern: count
        for pattern, count in counts.items()
        if set(starts_with) <= set(pattern[0]) and set(ends_with) <= set(pattern[-1]) and len(pattern) >= min_events
    }


@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
@quick(20)
@given(seeds, st.sampled_from([{}, {}, TINY, TINY | {"order": "breadth"}, {"algorithm": "apriori"}]))
def test_they_choose_among_all_patterns(only, rng, tuning):
    records, bounds, journey = drawn(rng)
    options = {"min_count": rng.randint(1, 2), "only": only, **bounds}
    expected = chosen(oracle.mine(records, **options), **journey)
    assert mined(records, kind="sequence", **options, **journey, **tuning) == expected


@pytest.mark.slow
@quick(12)
@given(seeds)
def test_top_and_later_selections(rng):
    records, bounds, journey = drawn(rng)
    expected = chosen(oracle.mine(records, **bounds), **journey)
    best = mined(records, kind="sequence", top=3, **bounds, **journey)
    assert best.items() <= expected.items()
    assert sorted(best.values()) == sorted(expected.values())[-3:]
    family = vatmine.mine(records, kind="sequence", min_count=1, **bounds, **journey)
    assert counts_of(family.closed()) == chosen(oracle.mine(records, only="closed", **bounds), **journey)
    for pattern, count in list(oracle.mine(records, **bounds).items())[:5]:
        assert family.count(pattern) == count


@pytest.mark.slow
@quick(15)
@given(seeds)
def test_the_best_for_a_target(rng):
    records, _, journey = drawn(rng)
    target = {"kind": "sequence", "classes": [i % 2 for i in range(len(records))], "target_class": "1"}
    every = vatmine.mine(records, min_count=1, **target).journeys(**journey)
    best = vatmine.mine(records, top=4, **target, **journey)
    assert repr(list(best)) == repr(list(every)[:4])  # as text, since a NaN does not equal itself


@pytest.mark.slow
def test_they_limit_the_number_of_tests():
    target = {"kind": "sequence", "min_count": 2, "classes": list("yynnyy"), "target_class": "y"}
    every = vatmine.mine(VISITS, **target)
    allowed = len(chosen(counts_of(every), ends_with="p"))
    assert vatmine.mine(VISITS, **target, ends_with="p", max_p=0.5).tests == allowed
    assert every.journeys(ends_with="p").beyond_chance(max_p=0.5).tests == allowed


@pytest.mark.parametrize("only", [None, "closed", "maximal"])
@pytest.mark.parametrize("journey", [{"starts_with": ["g"]}, {"ends_with": ["b"]}, {"min_events": 3}], ids=str)
def test_with_a_taxonomy(only, journey):
    options = {"kind": "sequence", "min_count": 2, "only": only, "map": vatmine.Mapper(taxonomy={"g": ["a", "b"]})}
    assert mined(VISITS, **options, **journey) == chosen(mined(VISITS, **options), **journey)


def test_a_stopped_run_shows_only_true_counts_and_resumes(tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    expected = chosen(mined(VISITS, kind="sequence", min_count=1), ends_with="b")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(refining.Refiner, "sift", stop)
        vatmine.mine(VISITS, kind="sequence", min_count=1, ends_with="b", session=tmp_path / "s")
    with vatmine.open(tmp_path / "s") as session:
        assert counts_of(session.family()) == expected
        assert counts_of(session.resume()) == expected


def test_rules_have_the_figures_of_the_whole_records():
    every = vatmine.mine_rules(VISITS, kind="sequence", min_count=2)
    expected = {rule for rule in every if rule.antecedent[0] == ("h",) and rule.consequent[-1] == ("p",)}
    assert len(expected) > 2
    assert set(vatmine.mine_rules(VISITS, kind="sequence", min_count=2, starts_with="h", ends_with="p")) == expected
    best = vatmine.mine_rules(VISITS, kind="sequence", top=1, sort_by="count", ends_with="p", min_events=3)
    assert [rule.count for rule in best] == [2]


@pytest.mark.slow
def test_show_and_a_stored_run(tmp_path):
    family = vatmine.mine(VISITS, kind="sequence", min_count=2, session=tmp_path / "s")
    expected = chosen(counts_of(family), "h", "p", 3)
    family.run.session.close()
    flags = ["--starts-with", "h", "--ends-with", "p", "--min-events", 3]
    assert summary_of("show", tmp_path / "s", *flags)["patterns"] == len(expected) == 2
    assert summary_of("mine", tmp_path / "s", "--min-count", 2, *flags)["patterns"] == 2
    with vatmine.open(tmp_path / "s") as session:
        assert counts_of(session.family()) == expected


@pytest.mark.parametrize(
    "journey",
    [{"starts_with": "r"}, {"ends_with": "r"}, {"min_events": 9}, {"starts_with": "r", "max_gap": 2}],
    ids=str,
)
def test_the_search_is_pruned(journey, monkeypatch):
    searched, sift = [], refining.Refiner.sift
    monkeypatch.setattr(refining.Refiner, "sift", lambda *given: searched.append(given[1].total) or sift(*given))
    family = vatmine.mine([list("abcdrefgh"), list("abcdefgh")] * 2, kind="sequence", min_count=2, **journey)
    assert searched == [len(family)]


def test_they_are_properties():
    sequence = {"rooted": True, "cyclic": False, "max_out_degree": 1}
    declared = Properties(**sequence, starts_with="h", ends_with="p", min_events=3)
    assert mined(VISITS, kind=declared, min_count=2) == {(("h",), (x,), ("p",)): 2 for x in "ab"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "itemset", "ends_with": "p"}, "--ends-with does not belong to the kind itemset"),
        ({"starts_with": "q"}, "--starts-with: the label 'q' is not in the data"),
        ({"ends_with": "p", "exclude": "p"}, "in both --ends-with and --exclude"),
        ({"min_events": 3, "max_size": 2}, "--min-events 3 is above --max-size 2"),
        ({"kind": Properties(ends_with="p")}, "no kind covers ends_with=p"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(vatmine.InputError) as refusal:
        vatmine.mine(VISITS, **{"kind": "sequence", "min_count": 2} | options)
    assert message in refusal.value.message
