import random
from collections import Counter
from math import comb
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import itemset as oracle
from support import TINY, mined, quick

import vatmine
from vatmine.vat.itemset import sieve

ALGORITHMS = ["eclat", "fp-growth", "apriori"]
LABELS = list("abcdefgh")
baskets = st.lists(st.lists(st.sampled_from(LABELS), max_size=8), min_size=1, max_size=14).filter(any)
selections = st.sampled_from([None, "closed", "maximal", "generators"])
tunings = st.sampled_from([{}, TINY, {"quantum": 1, "threads": 2}, {"order": "breadth"}, TINY | {"order": "breadth"}])


@st.composite
def questions(draw):
    records = draw(baskets)
    present = draw(st.permutations(sorted({label for record in records for label in record})))
    included = draw(st.sampled_from([0, 0, 1, 2]))
    min_size = draw(st.sampled_from([1, 1, 2, 3]))
    return records, {
        "min_count": draw(st.integers(1, 4)),
        "only": draw(selections),
        "min_size": min_size,
        "max_size": draw(st.none() | st.integers(min_size, 5)),
        "include": present[:included],
        "exclude": present[included : included + draw(st.integers(0, 1))],
    }


@quick(250)
@given(questions(), tunings)
def test_agrees_with_the_oracle(question, tuning):
    records, options = question
    assert mined(records, **options, **tuning) == oracle.answer(records, **options)


@quick(120)
@given(questions(), st.sampled_from([1, 3, 20]), st.sampled_from([2, 64]))
def test_a_class_searched_a_range_at_a_time_agrees_with_the_oracle(question, few, most):
    records, options = question
    with patch.multiple(sieve, WIDE=2, FEW_SCANS=few, MOST_SCANS=most):
        assert mined(records, **options, **TINY | {"arena_size": 100}) == oracle.answer(records, **options)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@quick(60)
@given(questions(), tunings)
def test_each_algorithm_agrees_with_the_oracle(algorithm, question, tuning):
    records, options = question
    assert mined(records, algorithm=algorithm, **options, **tuning) == oracle.answer(records, **options)


@quick(150)
@given(questions(), st.integers(1, 12), st.booleans(), tunings)
def test_top_is_the_first_of_the_sorted_answer(question, top, ties, tuning):
    records, options = question
    ranked = oracle.in_order(oracle.answer(records, **options))
    wanted = [each for i, each in enumerate(ranked) if i < top or (ties and each[1] == ranked[top - 1][1])]
    assert mined(records, top=top, ties=ties, **options, **tuning) == dict(wanted)


@quick(60)
@given(baskets, selections, st.booleans())
def test_a_predicate_chooses_among_the_answer(records, only, anti_monotone):
    def light(pattern):
        return sum(map(LABELS.index, pattern)) < 9

    wanted = {pattern: count for pattern, count in oracle.answer(records, 2, only).items() if light(pattern)}
    assert mined(records, min_count=2, only=only, predicate=light, anti_monotone=anti_monotone) == wanted


def drawn(seed, records, labels, share):
    rng = random.Random(seed)
    return [[label for label in range(labels) if rng.random() < share(label)] for _ in range(records)]


def implied(seed):
    """Each rarer label is in all the records of a pair of common ones, or in all but one, and in a few more."""
    rng, records = random.Random(seed), drawn(seed, 2500, 20, lambda label: 0.16)
    for label in range(20, 200):
        pair = set(rng.sample(range(20), 2))
        holders = [record for record in records if pair <= set(record)][label % 2 :]
        for record in holders + rng.sample(records, 40):
            record.append(label)
    return [sorted(set(record)) for record in records]


SHAPES = {
    "rare labels that follow from common ones": (implied(10), 30),
    "dense": (drawn(1, 1500, 19, lambda label: 0.6 + label / 50), 600),
    "dense with few records": (drawn(2, 90, 22, lambda label: 0.7), 24),
    "more than 32 members": (drawn(3, 3000, 60, lambda label: 0.3), 95),
    "more than 64 members in full rows": (drawn(8, 2000, 80, lambda label: 0.9 if label < 3 else 0.15), 60),
    "few wide records": (drawn(9, 70, 500, lambda label: 0.06), 3),
    "wide": (drawn(4, 400, 150, lambda label: 0.12), 5),
    "skewed": (drawn(5, 4000, 600, lambda label: 0.9 / (1 + label) ** 0.9), 12),
    "a few long records": (drawn(6, 6, 400, lambda label: 0.3) + drawn(7, 1, 400, lambda label: 1), 5),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_encoding_gives_the_same_answer(shape):
    records, min_count = SHAPES[shape]
    every = oracle.frequent_by_intersection(records, min_count)
    for tuning in ({}, {"arena_size": 40_000, "page_size": 16_000, "buffer_size": 50_000, "quantum": 50}):
        assert mined(records, min_count=min_count, **tuning) == every
        summary = vatmine.count(records, min_count=min_count, **tuning)
        assert (summary.patterns, summary.support_sum) == (len(every), sum(every.values()))
        assert {int(size): n for size, n in summary.by_size.items()} == Counter(map(len, every))
        for only in ("closed", "maximal"):
            assert mined(records, min_count=min_count, only=only, **tuning) == oracle.closed_or_maximal(every, only)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_gives_the_same_answer(shape, algorithm):
    records, min_count = SHAPES[shape]
    every = oracle.frequent_by_intersection(records, min_count)
    for tuning in ({}, {"arena_size": 100_000, "page_size": 16_000, "buffer_size": 50_000}):
        assert mined(records, min_count=min_count, algorithm=algorithm, **tuning) == every
    for only in ("closed", "maximal"):
        assert mined(records, min_count=min_count, algorithm=algorithm, only=only) == oracle.closed_or_maximal(
            every, only
        )


def test_totals_past_64_bits_are_exact():
    summary = vatmine.count([range(100)] * 3, min_count=2)
    assert (summary.patterns, summary.support_sum) == (2**100 - 1, 3 * (2**100 - 1))
    assert {int(size): n for size, n in summary.by_size.items()} == {size: comb(100, size) for size in range(1, 101)}


def test_top_of_an_enormous_tie():
    assert mined([range(90)] * 2, top=91) == {**{(label,): 2 for label in range(90)}, (0, 1): 2}
