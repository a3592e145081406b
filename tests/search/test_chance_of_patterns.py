"""Significance and improvement of patterns with a target, against exact fractions."""

from fractions import Fraction

import pytest
from support import TINY, summary_of
from test_sums import CASES, RECORDS, oracle_of, patterns_of

import vatmine

pytestmark = pytest.mark.slow

LEVEL = Fraction(9, 10)


def frequent(oracle, least):
    return [pattern for pattern in oracle.ranking("wracc") if len(oracle.held[pattern]) >= least]


def significant(oracle, tested, correct, level=LEVEL):
    p = {pattern: -oracle.score(pattern, "p_value") for pattern in tested}
    ordered, tests = sorted(p.values()), len(p)
    if correct == "holm":
        failed = [each for rank, each in enumerate(ordered) if each > level / (tests - rank)]
        return {pattern for pattern in tested if p[pattern] < min(failed, default=2)}
    passed = [each for rank, each in enumerate(ordered, 1) if each <= level * rank / tests]
    limit = {"none": level, "bonferroni": level / tests, "fdr": max(passed, default=-1)}[correct]
    return {pattern for pattern in tested if p[pattern] <= limit}


def improving(oracle, patterns, margin):
    def rate(held):
        return Fraction(sum(oracle.classes[record] == "x" for record in held), len(held))

    everything = vatmine.mine(oracle.records, min_count=1, **oracle.options)

    def improves(pattern):
        below = [oracle.held[each.pattern] for each in everything.subpatterns(pattern) if each.pattern != pattern]
        return all(rate(oracle.held[pattern]) - rate(held) > margin for held in [range(RECORDS), *below])

    return set(filter(improves, patterns))


@pytest.mark.parametrize("case", ["itemset", "sequence", "tree", "graph"])
@pytest.mark.parametrize("correct", ["bonferroni", "holm", "fdr", "none"])
def test_the_significant_patterns(case, correct):
    oracle = oracle_of(case)
    tested = frequent(oracle, 7)
    level = Fraction(1, 3) if correct == "none" else Fraction(1)
    passing = significant(oracle, tested, correct, level)
    wanted, asked = [pattern for pattern in tested if pattern in passing], {"max_p": level, "correct": correct}
    for family in oracle.mine(min_count=7, **asked), oracle.mine(min_count=5).where(min_count=7).beyond_chance(**asked):
        assert (patterns_of(family), family.summary.tests) == (wanted, len(tested))
    top = oracle.mine(min_count=7, top=2, **asked, **TINY)
    assert (patterns_of(top), top.summary.tests) == (wanted[:2], len(tested))


@pytest.mark.parametrize("case", [case for case in CASES if case != "gaps"])
@pytest.mark.parametrize("margin", [Fraction(0), Fraction(1, 10)])
def test_the_patterns_that_beat_all_their_sub_patterns(case, margin):
    oracle = oracle_of(case)
    passing = improving(oracle, frequent(oracle, 3), margin)
    wanted = [pattern for pattern in frequent(oracle, 3) if pattern in passing]
    assert patterns_of(oracle.mine(min_count=3, min_improvement=margin, **TINY)) == wanted
    assert patterns_of(oracle.mine(min_count=3).beyond_chance(min_improvement=margin)) == wanted


@pytest.mark.parametrize("case", ["itemset", "sequence"])
def test_the_top_that_improves_needs_no_threshold(case):
    oracle = oracle_of(case)
    passing = improving(oracle, oracle.held, 0)
    wanted = [pattern for pattern in oracle.ranking("wracc") if pattern in passing]
    assert wanted
    assert patterns_of(oracle.mine(top=4, min_improvement=0)) == wanted[:4]


@pytest.mark.parametrize("more", [{"only": "closed"}, {"algorithm": "apriori"}], ids=str)
def test_both_filters_with_other_options_count_every_frequent_pattern_as_a_test(more):
    oracle = oracle_of("itemset")
    tested = frequent(oracle, 2)
    passing = significant(oracle, tested, "none") & improving(oracle, tested, 0)
    family = oracle.mine(min_count=2, max_p=LEVEL, correct="none", min_improvement=0, **more)
    assert passing
    assert patterns_of(family) == [each for each in patterns_of(oracle.mine(min_count=2, **more)) if each in passing]
    assert family.summary.tests == len(tested)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": 2, "max_p": 0.1, "target_class": None}, "max_p tests rules, or patterns with a target"),
        ({"min_improvement": 0, "target_class": None}, "min_improvement tests rules"),
        ({"max_p": 0.1}, "max_p needs a threshold"),
        ({"min_count": 2, "correct": "holm"}, "correct belongs with max_p"),
    ],
)
def test_what_cannot_be_tested_is_refused(options, message):
    with pytest.raises(vatmine.InputError, match=message):
        oracle_of("itemset").mine(**options)


def test_a_stored_run_is_tested_by_show_and_keeps_its_own_number_of_tests(tmp_path):
    oracle, session = oracle_of("itemset"), tmp_path / "session"
    asked = ["--max-p", "0.5", "--correct", "none", "--min-improvement", "0"]
    mined = oracle.mine(min_count=3, max_p=0.5, correct="none", min_improvement=0, session=session)
    vatmine.Session(session).mine(min_count=3, max_size=3, target_class="x")
    for arguments in asked, ["--run", "1"]:
        summary = summary_of("show", session, *arguments)
        assert (summary["patterns"], summary["tests"]) == (len(mined), len(frequent(oracle, 3)))
