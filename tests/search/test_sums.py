"""Sums and the tops by their measures, against the definitions applied to every pattern's records."""

import random
from fractions import Fraction
from functools import cache
from math import comb, log10

import pytest
from samples import KINDS, sample
from support import TINY

import vatmine

pytestmark = pytest.mark.slow

RECORDS = 16
CASES = {kind: (kind, {}) for kind in KINDS} | {
    "gaps": ("sequence", {"max_gap": 2}),
    "induced": ("tree", {"induced": True}),
    "unordered": ("tree", {"unordered": True}),
}
MEASURES = ["wracc", "chi_square", "p_value", "impact"]


class Oracle:
    """Every pattern up to a size, with the records that hold it."""

    def __init__(self, case, **more):
        kind, options = CASES[case]
        self.records, rng = sample(kind, RECORDS)[0], random.Random(case)
        self.options = {"kind": kind, "max_size": 3, **options, **more}
        self.classes = rng.choices("xyz", k=RECORDS)
        self.outcomes = [f"{rng.randint(-3, 9) * 10**9 + rng.randint(0, 2)}.{rng.randint(0, 9)}" for _ in self.classes]
        family = vatmine.mine(self.records, min_count=1, **self.options).sorted()
        columns = family.matrix().T.tolil().rows
        self.held = {each.pattern: set(rows) for each, rows in zip(family, columns, strict=True)}

    def mine(self, **options):
        given = {"classes": self.classes, "outcomes": self.outcomes, "target_class": "x"}
        return vatmine.mine(self.records, **given | self.options | options)

    def score(self, pattern, measure):
        held, targets = self.held[pattern], self.classes.count("x")
        n, t = len(held), sum(self.classes[i] == "x" for i in held)
        if measure == "impact":
            outcomes = list(map(Fraction, self.outcomes))
            return sum(outcomes[i] for i in held) - n * sum(outcomes) / RECORDS
        if measure == "p_value":
            ways = sum(comb(targets, k) * comb(RECORDS - targets, n - k) for k in range(t, n + 1))
            return -Fraction(ways, comb(RECORDS, n))
        if measure == "chi_square":
            margins = n * (RECORDS - n) * targets * (RECORDS - targets)
            return Fraction(RECORDS * (t * RECORDS - n * targets) ** 2, margins or 1)
        return Fraction(n, RECORDS) * (Fraction(t, n) - Fraction(targets, RECORDS)) if measure == "wracc" else n

    def ranking(self, measure):
        return sorted(self.held, key=lambda pattern: -self.score(pattern, measure))


oracle_of = cache(Oracle)


def patterns_of(family):
    return [each.pattern for each in family]


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("tuning", [{}, TINY, {"order": "breadth"}], ids=["arena", "spilling", "breadth"])
def test_every_pattern_has_the_sums_of_its_records(case, tuning):
    oracle = oracle_of(case)
    found = list(oracle.mine(min_count=4, **tuning))
    assert patterns_of(found) == [pattern for pattern in oracle.ranking("wracc") if len(oracle.held[pattern]) >= 4]
    for each in found:
        held = oracle.held[each.pattern]
        assert each.class_counts == {name: sum(oracle.classes[i] == name for i in held) for name in "xyz"}
        assert each.mean == float(sum(Fraction(oracle.outcomes[i]) for i in held) / len(held))
        for measure in "wracc", "chi_square", "impact":
            assert getattr(each, measure) == pytest.approx(float(oracle.score(each.pattern, measure)), rel=1e-14)
        assert each.log10_p == pytest.approx(log10(-oracle.score(each.pattern, "p_value")), abs=1e-9)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("measure", MEASURES)
def test_the_top_with_no_threshold_is_the_start_of_the_ranking(case, measure):
    oracle = oracle_of(case)
    ranking = oracle.ranking(measure)
    family = oracle.mine(top=6, sort_by=measure)
    assert patterns_of(family) == ranking[:6]
    assert family.cut_tie == (oracle.score(ranking[5], measure) == oracle.score(ranking[6], measure))
    last = oracle.score(ranking[1], measure)
    tied = [pattern for pattern in ranking if oracle.score(pattern, measure) >= last]
    assert patterns_of(oracle.mine(top=2, ties=True, sort_by=measure, **TINY)) == tied


@pytest.mark.parametrize("case", ["itemset", "sequence", "gaps", "tree", "graph"])
@pytest.mark.parametrize(
    "limits",
    [{"only": "closed"}, {"only": "generators"}, {"include": "b"}, {"exclude": "a", "min_size": 2}],
    ids=str,
)
def test_the_top_is_among_the_patterns_that_pass_the_other_options(case, limits, monkeypatch):
    monkeypatch.setattr("vatmine.search.top_k.FEWEST_SEARCHED", 1)
    oracle = oracle_of(case)
    passing = set(patterns_of(vatmine.mine(oracle.records, min_count=1, **oracle.options, **limits)))
    for measure in "chi_square", "impact":
        wanted = [pattern for pattern in oracle.ranking(measure) if pattern in passing]
        assert patterns_of(oracle.mine(top=5, sort_by=measure, **limits)) == wanted[:5]


@pytest.mark.parametrize("case", ["itemset", "sequence", "graph"])
@pytest.mark.parametrize("measure", ["count", "wracc", "impact"])
@pytest.mark.parametrize("least", [None, 3])
def test_overlapping_rows_are_skipped_as_if_all_were_ranked(case, measure, least, monkeypatch):
    monkeypatch.setattr("vatmine.search.top_k.FEWEST_SEARCHED", 1)
    oracle, kept = oracle_of(case), []
    for pattern in oracle.ranking(measure):
        held = oracle.held[pattern]
        shares = (Fraction(len(held & oracle.held[other]), len(held | oracle.held[other])) for other in kept)
        if len(held) >= (least or 1) and all(share <= Fraction(1, 4) for share in shares):
            kept.append(pattern)
    assert patterns_of(oracle.mine(top=6, sort_by=measure, max_overlap=0.25, min_count=least)) == kept[:6]


def test_more_rows_than_have_a_positive_score():
    oracle = oracle_of("multiset")
    for measure in MEASURES:
        assert patterns_of(oracle.mine(top=len(oracle.held) - 3, sort_by=measure)) == oracle.ranking(measure)[:-3]
