"""Association rules, against brute force."""

import csv
import itertools
import json
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import quick

import vatmine
from vatmine.rules import counts, growing, minimal

baskets = st.lists(st.sets(st.sampled_from("abcde"), min_size=1).map(sorted), min_size=1, max_size=8)
confidences = st.sampled_from(["0", "1/2", "2/3", "0.75", "1"])
SHOP = [list(basket) for basket in ["abc", "ab", "bcd", "abcd", "be", "abf"]]


def subsets(labels):
    return [subset for size in range(1, len(labels) + 1) for subset in itertools.combinations(labels, size)]


def brute(records, least, confidence):
    """{(left, right): (count, confidence, lift)}"""
    counts = {each: sum(set(each) <= set(r) for r in records) for each in subsets(sorted(set().union(*records)))}
    found = {}
    for whole, count in counts.items():
        for left in subsets(whole)[:-1] if count >= least else ():
            right, held = tuple(label for label in whole if label not in left), Fraction(count, counts[left])
            if held >= Fraction(confidence):
                found[left, right] = count, held, held * len(records) / counts[right]
    return found


def check(rules, expected):
    found = [((rule.antecedent, rule.consequent), (rule.count, rule.confidence, rule.lift)) for rule in rules]
    assert sorted(found) == sorted((sides, tuple(map(float, figures))) for sides, figures in expected.items())
    assert len(rules) == len(expected)


@quick(30)
@given(baskets, st.integers(1, 2), confidences)
def test_rules_and_their_options(records, least, confidence):
    family, every = vatmine.mine(records, min_count=least), brute(records, least, confidence)
    first, last = min(map(min, records)), max(map(max, records))
    check(family.rules(confidence), every)
    for options, test in [
        ({"min_lift": "6/5"}, lambda left, right: every[left, right][2] >= Fraction(6, 5)),
        ({"min_lift": 1}, lambda left, right: every[left, right][2] >= 1),
        ({"antecedent": first, "max_consequent": 2}, lambda left, right: first in left and len(right) <= 2),
        ({"consequent": [first, last]}, lambda left, right: {first, last} <= set(right)),
        ({"consequent": last}, lambda left, right: last in right),
    ]:
        check(family.rules(confidence, **options), {sides: every[sides] for sides in every if test(*sides)})


@pytest.mark.parametrize("only", ["closed", "maximal"])
@quick(15)
@given(baskets, confidences)
def test_missing_counts_are_fetched(only, records, confidence):
    family = vatmine.mine(records, min_count=1, only=only)
    wholes = {frozenset(found.pattern) for found in family}
    every = brute(records, 1, confidence)
    check(family.rules(confidence), {sides: every[sides] for sides in every if frozenset(sum(sides, ())) in wholes})


def test_a_family_whose_counts_do_not_fit_uses_the_index(monkeypatch):
    monkeypatch.setattr(growing, "STEP_WORDS", 1)
    monkeypatch.setattr(counts, "FEW_ROWS", 0)
    records = [list("abcdefg"), list("abcde"), list("cdefg"), list("aceg")]
    family = vatmine.mine(records, min_count=1)
    object.__setattr__(family.run.budget, "work", 1000)
    check(family.rules("1/2"), brute(records, 1, "1/2"))
    assert "index" in vars(family.counter)


def test_confidence_is_compared_exactly():
    family = vatmine.mine([["a", "b"]] * 7 + [["a"]] * 93, min_count=1)
    assert [len(family.rules(least)) for least in (0.07, "7%", "0.07000000000000000000001", 0.06999999999999999)] == [
        2,
        2,
        1,
        2,
    ]


@quick(30)
@given(baskets, st.integers(1, 2), confidences)
def test_minimal_rules_are_the_most_general_and_expand_to_all(records, least, confidence):
    every = brute(records, least, confidence)

    def covers(a, b):
        return set(a[0]) <= set(b[0]) and set(a[1]) <= set(b[1]) and every[a][:2] == every[b][:2]

    basis = most_general(every)
    rules = vatmine.mine(records, min_count=least).rules(confidence, minimal=True)
    check(rules, basis)
    assert all(any(covers(general, rule) for general in basis) for rule in every)
    for rule in list(rules)[::4]:
        check(rules.expand(rule), {each: every[each] for each in every if covers(rule[:2], each)})


def test_minimal_rules_need_no_list_of_all_itemsets():
    family = vatmine.mine([range(60), range(60), [0]], min_count=1, only="closed")
    assert len(family.rules(minimal=True)) == 59 * 59 + 59


def test_sequences_give_prefix_then_rest():
    records = [[["a", "b"], ["c"], ["d"]], [["a"], ["c"], ["d"]], [["a", "b"], ["d"]], [["c"], ["a"]]]
    family = vatmine.mine(records, kind="sequence", min_count=2)
    counts, expected = {found.pattern: found.count for found in family}, {}
    for pattern, count in counts.items():
        for left, right in ((pattern[:cut], pattern[cut:]) for cut in range(1, len(pattern))):
            if (held := Fraction(count, counts[left])) >= Fraction(2, 3):
                expected[left, right] = count, held, held * 4 / counts[right]
    check(family.rules("2/3"), expected)
    check(family.rules("2/3", antecedent="b"), {s: expected[s] for s in expected if "b" in sum(s[0], ())})
    assert [rule.consequent for rule in family.rules(1).recommend([["x"], ["a", "b"]])] == [(("d",),)]


def test_recommend():
    rules, every = vatmine.mine(SHOP, min_count=1).rules(), brute(SHOP, 1, 0)
    best = {}
    for (left, right), (_, confidence, _) in every.items():
        if set(left) <= {"a", "c"} and not set(right) & {"a", "c"}:
            best[right] = max(best.get(right, 0), float(confidence))
    found = rules.recommend(["a", "c", "new"], k=99)
    assert {rule.consequent: rule.confidence for rule in found} == best
    assert [rule.confidence for rule in found] == sorted(best.values(), reverse=True)
    assert rules.recommend(["a", "c"], k=2) == found[:2] and rules.recommend(["new"]) == []


def test_streamed_and_stored_rules_are_the_same(tmp_path):
    family = vatmine.mine(SHOP, min_count=2, session=tmp_path / "s")
    rules = family.rules(0.5)
    for name in "streamed.csv", "streamed.jsonl", "streamed.txt":
        rules.write(tmp_path / name)
    assert not family.run.state.derived
    lines = list(map(json.loads, (tmp_path / "streamed.jsonl").read_text().splitlines()))
    for rule in rules:
        row = rule._asdict() | {"antecedent": list(rule.antecedent), "consequent": list(rule.consequent)}
        assert row.pop("value") is None
        assert row | ({"conviction": None} if rule.confidence == 1 else {}) in lines
    assert "a ==> b #SUP: 4 #CONF: 1.0 #LIFT: 1.0\n" in (tmp_path / "streamed.txt").read_text()
    with vatmine.open(tmp_path / "s") as session:
        assert session.family().run.state.derived
        session.family().rules(0.5).sorted("lift").write(tmp_path / "stored.csv")
    streamed, stored = (
        list(csv.reader((tmp_path / n).read_text().splitlines())) for n in ("streamed.csv", "stored.csv")
    )
    assert sorted(streamed) == sorted(stored) and len(stored) == len(lines) + 1


@pytest.mark.parametrize(
    "options, message",
    [
        ({"min_confidence": 60}, "out of range"),
        ({"min_lift": "high"}, "not a number"),
        ({"consequent": "z"}, "not in the data"),
        ({"antecedent": "a", "consequent": "a"}, "in both"),
        ({"max_consequent": 0}, "at least 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(vatmine.InputError, match=message):
        vatmine.mine(SHOP, min_count=1).rules(**options)


def most_general(every):
    def covers(a, b):
        return set(a[0]) <= set(b[0]) and set(a[1]) <= set(b[1]) and every[a][:2] == every[b][:2]

    return {rule: every[rule] for rule in every if not any(covers(other, rule) for other in every if other != rule)}


@pytest.mark.parametrize("few", [0, 1000])
@quick(25)
@given(baskets, confidences)
def test_minimal_rules_under_limits_and_filters(few, records, confidence):
    basis, label = most_general(brute(records, 1, confidence)), records[0][0]
    whole, closed = vatmine.mine(records, min_count=1), vatmine.mine(records, min_count=1, only="closed")
    top = vatmine.mine(records, min_count=1, top=9)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(minimal, "FEW_ITEMSETS", few)
        for family, test in [
            (vatmine.mine(records, min_count=1, max_size=2), lambda both: len(both) <= 2),
            (
                vatmine.mine(records, min_count=1, min_size=3, include=label),
                lambda both: len(both) > 2 and label in both,
            ),
            (whole.where(max_size=3), lambda both: len(both) <= 3),
            (closed.where(max_size=2), lambda both: len(both) <= 2),
            (closed.without(label), lambda both: label not in both),
            (whole.without(label), lambda both: label not in both),
            (whole.filter(lambda found: found.size != 3), lambda both: len(both) != 3),
            (top, lambda both, top=top: both in top),
        ]:
            check(family.rules(confidence, minimal=True), {rule: basis[rule] for rule in basis if test(sum(rule, ()))})


def test_minimal_rules_reach_the_ancestors_in_a_taxonomy():
    mapper = vatmine.Mapper(taxonomy={"grain": ["oat"]})
    rules = vatmine.mine_rules([["oat", "jam"], ["oat", "jam"], ["fig"]], map=mapper, min_count=2, minimal=True)
    assert {(*rule.antecedent, *rule.consequent) for rule in rules} == {
        ("grain", "jam"), ("jam", "grain"), ("oat", "jam"), ("jam", "oat"),
    }  # fmt: skip


@quick(20)
@given(baskets, st.integers(1, 5), st.sampled_from(["lift", "confidence"]))
def test_top_counts_rules(records, k, by):
    scores = sorted(figures[1 + (by == "lift")] for figures in brute(records, 1, 0).values())[::-1]
    rules = vatmine.mine_rules(records, min_count=1, top=k, sort_by=by)
    assert [getattr(rule, by) for rule in rules] == list(map(float, scores[:k]))
