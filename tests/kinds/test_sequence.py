"""Mining sequences, against brute force."""

import itertools
import random
from collections import Counter
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import sequence as oracle
from ordered import questions, seeds, tunings
from support import TINY, mined, quick

import vatmine
from vatmine.search import plan as searching
from vatmine.vat.search.sums import Sums

NAMES = ("induced", "min_gap", "max_gap", "max_span")
MIXES = [mix for size in range(1, 5) for mix in itertools.combinations(NAMES, size)]


def timed_records(rng):
    """A few records over few labels, most of them parts of one longer record."""
    labels, widest = rng.choice(["ab", "abc", "aabbcd", "aaabbcdefg"]), rng.choice([1, 1, 2, 3])

    def record(length):
        times = itertools.accumulate(rng.choices([1, 1, 2, 3], k=length))
        return [(time, sorted(set(rng.choices(labels, k=rng.randint(1, widest))))) for time in times]

    master = record(8 - widest)
    parts = [[(time, [x for x in items if rng.random() < 0.8]) for time, items in master] for _ in range(4)]
    parts = [[event for event in part if event[1]] for part in parts[: rng.randint(0, 4)]]
    records = [record(rng.randint(1, 7 - widest)) for _ in range(rng.randint(1, 3))] + parts
    return records + records[: rng.randint(0, 2)]


def bounds_for(mix, rng):
    least = rng.randint(0, 3) if "min_gap" in mix else 0
    values = {"induced": True, "min_gap": least, "max_gap": least + rng.randint(0, 3), "max_span": rng.randint(0, 7)}
    return {name: values[name] for name in mix}


def check(rng, mix, tuning):
    records = timed_records(rng)
    options = questions(rng, [x for record in records for _, items in record for x in items]) | bounds_for(mix, rng)
    assert mined(records, kind="sequence", **options, **tuning) == oracle.mine(records, **options)


@quick(100)
@given(seeds, tunings)
def test_without_bounds(rng, tuning):
    check(rng, (), tuning)


@pytest.mark.parametrize("mix", MIXES, ids="+".join)
@quick(8)
@given(seeds, tunings)
def test_each_mix_of_bounds(mix, rng, tuning):
    check(rng, mix, tuning)


@quick(30)
@given(seeds, st.sampled_from([(), *MIXES]))
def test_occurrences_are_the_events_at_which_a_match_ends(rng, mix):
    records, bounds = timed_records(rng), bounds_for(mix, rng)
    expected = Counter()
    for record in records:
        expected.update({pattern: len(times) for pattern, times in oracle.ends(record, **bounds).items()})
    family = vatmine.mine(records, kind="sequence", min_count=1, occurrences=True, **bounds)
    assert {found.pattern: found.occurrences for found in family} == expected


@pytest.mark.parametrize(
    ("labels", "widest", "copies"), [(70, 1, 1), (150, 2, 1), (900, 1, 1), (900, 2, 1), (9, 2, 300)]
)
def test_classes_of_many_members_and_large_counts(labels, widest, copies):
    rng = random.Random(labels)
    records = [
        [(time, rng.sample(range(labels), rng.randint(1, widest))) for time in range(7 - widest)]
        for _ in range(labels // 2)
    ]
    records += [record[1:] for record in records]
    expected = {pattern: count * copies for pattern, count in oracle.mine(records, min_count=2).items()}
    untimed = [[items for _, items in record] for record in records]
    assert mined(untimed * copies, kind="sequence", min_count=2 * copies) == expected


@pytest.mark.parametrize("only", ["closed", "maximal"])
@pytest.mark.parametrize("widest", [1, 3, 60])
@pytest.mark.parametrize("tuning", [{}, TINY], ids=["whole", "paged"])
def test_a_long_shared_sequence_is_not_reached_through_its_parts(only, widest, tuning):
    shared = tuple(tuple(range(first, first + widest)) for first in range(0, 42, widest))
    records = [[[100], *map(list, shared)], [*map(list, shared), [101]], [[100], [101]]]
    expected = {shared: 2, ((100,),): 2, ((101,),): 2}
    assert mined(records, kind="sequence", min_count=2, only=only, **tuning) == expected


def test_baskets_are_sequences_of_single_items(tmp_path):
    (tmp_path / "a.dat").write_text("a x b a\na y b\nb a\n")
    found = mined(tmp_path / "a.dat", kind="sequence", min_count=2, max_gap=1)
    assert found == {(("a",),): 3, (("b",),): 3, (("b",), ("a",)): 2}


DAY = datetime(2024, 2, 28)
VISITS = [[(DAY, ["a"]), (DAY + timedelta(minutes=15), ["b"]), (DAY + timedelta(days=7), ["c"])]]


@pytest.mark.parametrize(
    ("bounds", "pairs"),
    [
        ({"max_gap": "15min"}, {"ab"}),
        ({"max_gap": "899s"}, set()),
        ({"max_gap": timedelta(days=7)}, {"ab", "ac", "bc"}),
        ({"min_gap": "1w"}, {"ac"}),
        ({"min_gap": "0.25h", "max_span": "6.999d"}, {"ab", "bc"}),
    ],
)
def test_bounds_on_dates(bounds, pairs):
    found = mined(VISITS, kind="sequence", min_count=1, min_size=2, max_size=2, **bounds)
    assert {first + second for (first,), (second,) in found} == pairs


def test_bounds_on_fractions_are_exact():
    records = [[(0.1, ["a"]), (0.4, ["b"]), (0.8, ["c"])]]
    assert set(mined(records, kind="sequence", min_count=1, min_size=2, min_gap=0.3, max_gap=0.3)) == {(("a",), ("b",))}


@pytest.mark.parametrize(
    ("records", "bounds", "cause"),
    [
        (VISITS, {"max_gap": 30}, "needs a unit"),
        ([[["a"], ["b"]]], {"max_span": "7d"}, "not dates"),
        (VISITS, {"max_gap": "-1d"}, "negative"),
        (VISITS, {"min_gap": "2h", "max_gap": "90min"}, "is above max_gap"),
        (VISITS, {"max_gap": "3m"}, "not a length of time"),
        (VISITS, {"max_gap": float("nan")}, "not a length of time"),
        (VISITS, {"min_gap": True}, "not a length of time"),
    ],
)
def test_bad_bounds_are_refused(records, bounds, cause):
    with pytest.raises(vatmine.InputError, match=cause):
        vatmine.count(records, kind="sequence", min_count=1, **bounds)


@pytest.mark.parametrize("only", ["closed", "maximal"])
@pytest.mark.parametrize("tuning", [{}, TINY], ids=["whole", "paged"])
def test_a_long_record_counts_towards_a_verdict(only, tuning):
    short = [[(time, [label]) for time, label in enumerate(text)] for text in ("axbc", "abxc", "xac", "aac")]
    long = [(time, [label]) for time, label in enumerate("a" + "x" * 1100 + "bc")]
    alike = [(time, [label]) for time, label in enumerate("axxbc")]
    expected = oracle.mine([alike, *short], min_count=2, only=only)
    assert mined([long, *short], kind="sequence", min_count=2, only=only, **tuning) == expected


def test_more_rare_extensions_than_the_sums_can_hold(monkeypatch):
    rng, recounts = random.Random(2), []
    records = [[[rng.randrange(60)] for _ in range(6)] + [[0], [i % 3]] for i in range(600)]
    wanted = mined(records, kind="sequence", min_count=40)
    monkeypatch.setattr(searching, "ARENA_SHARE", 0.9995)
    monkeypatch.setattr(Sums, "recounting", lambda sums, real=Sums.recounting: recounts.append(1) or real(sums))
    assert mined(records, kind="sequence", min_count=40, memory="192M", page_size=8000, arena_size=4000) == wanted
    assert recounts and any(len(pattern) > 1 for pattern in wanted)


@pytest.mark.parametrize("only", ["closed", "maximal"])
@pytest.mark.parametrize(("labels", "widest", "min_count"), [(90, 1, 3), (140, 3, 4)])
def test_records_of_many_items_and_labels_are_judged_as_by_the_join(only, labels, widest, min_count):
    rng = random.Random(labels)
    records = [
        [rng.sample(range(labels), rng.randint(1, widest)) for _ in range(rng.randint(10, 40))] for _ in range(12)
    ]
    records += [record[::3] for record in records]
    every = vatmine.mine(records, kind="sequence", min_count=min_count)
    wanted = {each.pattern: each.count for each in getattr(every, only)()}
    assert 100 < len(wanted) < len(every) < 250_000
    assert mined(records, kind="sequence", min_count=min_count, only=only) == wanted
