"""Significance, improvement, overlap, limits on the sides and the top with no threshold, against exact fractions."""

import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import TINY, quick

import vatmine
from vatmine.family import improvement
from vatmine.rules import floor
from vatmine.session import top_rules

LABELS = "abcde"


class Itemsets:
    kind = "itemset"
    basket = st.sets(st.sampled_from(LABELS), min_size=1).map(sorted)
    records = st.lists(st.tuples(basket, st.integers(1, 4)), min_size=2, max_size=6).map(
        lambda rows: [basket for basket, times in rows for _ in range(times)]
    )

    @staticmethod
    def holds(record, pattern):
        return set(pattern) <= set(record)

    @staticmethod
    def rules(record):
        for sides in itertools.product(range(3), repeat=len(record)):
            yield tuple(tuple(label for label, side in zip(record, sides, strict=True) if side == n) for n in (0, 1))


class Sequences:
    kind = "sequence"
    records = st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=2, max_size=9)

    @staticmethod
    def holds(record, pattern):
        items = iter(record)
        return all(item in items for item in pattern)

    @staticmethod
    def rules(record):
        return ((whole[:cut], whole[cut:]) for whole in parts(record) for cut in range(len(whole)))


def parts(labels):
    return [part for size in range(len(labels) + 1) for part in itertools.combinations(labels, size)]


class Oracle:
    def __init__(self, shape, records):
        self.shape, self.records, self.n = shape, records, len(records)
        self.rules = {rule for record in records for rule in shape.rules(record) if all(rule)}

    def holders(self, pattern):
        return {i for i, record in enumerate(self.records) if self.shape.holds(record, pattern)}

    def count(self, pattern):
        return len(self.holders(pattern))

    def confidence(self, left, right):
        return Fraction(self.count(left + right), self.count(left))

    def p(self, left, right):
        a, c = self.count(left), self.count(right)
        tail = sum(math.comb(c, k) * math.comb(self.n - c, a - k) for k in range(self.count(left + right), a + 1))
        return Fraction(tail, math.comb(self.n, a))

    def score(self, by, left, right):
        both = self.count(left + right)
        if by == "leverage":
            return both * self.n - self.count(left) * self.count(right)
        return both if by == "count" else -self.p(left, right)

    def allowed(
        self, min_count=1, antecedent=(), consequent=(), consequent_in=LABELS, max_antecedent=9, max_consequent=9
    ):
        return [
            (left, right)
            for left, right in self.rules
            if self.count(left + right) >= min_count
            and set(antecedent) <= set(left)
            and set(consequent) <= set(right) <= set(consequent_in)
            and len(left) <= max_antecedent
            and len(right) <= max_consequent
        ]

    def significant(self, tested, level, correct):
        ps, m = sorted(self.p(*rule) for rule in tested), len(tested)
        passing = {
            "none": [p for p in ps if p <= level],
            "bonferroni": [p for p in ps if p * m <= level],
            "holm": [p for _, p in itertools.takewhile(lambda row: row[1] * (m - row[0]) <= level, enumerate(ps))],
            "fdr": [p for i, p in enumerate(ps, 1) if p * m <= level * i],
        }[correct]
        return [rule for rule in tested if self.p(*rule) <= max(passing, default=-1)]

    def passes(self, left, right, min_confidence=0, min_improvement=-2):
        own = self.confidence(left, right)
        return own >= min_confidence and all(
            own - self.confidence(part, right) > min_improvement for part in parts(left)[:-1]
        )

    def first(self, rules, k, by, max_overlap):
        def rank(rule):
            return -self.score(by, *rule), -self.count(sum(rule, ())), len(sum(rule, ())), rule

        kept = {}
        for rule in sorted(rules, key=rank):
            held = self.holders(sum(rule, ()))
            if max_overlap is None or all(
                Fraction(len(held & other), len(held | other)) <= max_overlap for other in kept.values()
            ):
                kept[rule] = held
        return list(kept)[:k]


def sides_of(rules):
    return [tuple(tuple(label for event in side for label in event) for side in rule[:2]) for rule in rules]


limits = st.fixed_dictionaries(
    {},
    optional={
        "antecedent": st.just(("a",)),
        "consequent": st.just(("b",)),
        "consequent_in": st.sampled_from([("b",), ("b", "c")]),
        "max_antecedent": st.integers(1, 2),
        "max_consequent": st.integers(1, 2),
    },
)
filters = st.fixed_dictionaries(
    {},
    optional={
        "min_confidence": st.just(Fraction(1, 2)),
        "min_improvement": st.sampled_from([Fraction(0), Fraction(1, 6), Fraction(-1, 4)]),
    },
)
tests = st.tuples(
    st.sampled_from([Fraction(1, 10), Fraction(1, 2), Fraction(1)]),
    st.sampled_from(["none", "bonferroni", "holm", "fdr"]),
)
tops = st.tuples(
    st.integers(1, 6), st.sampled_from(["count", "leverage", "p_value"]), st.sampled_from([None, None, Fraction(1, 2)])
)
shapes = pytest.mark.parametrize("shape", [Itemsets, Sequences])


def drawn(data, shape, limits):
    records = data.draw(shape.records)
    assume({label for name, value in limits.items() if "max" not in name for label in value} <= set().union(*records))
    return records, Oracle(shape, records)


@shapes
@quick(120)
@given(
    data=st.data(),
    least=st.integers(1, 2),
    limits=limits,
    filters=filters,
    test=st.none() | tests,
    top=st.none() | tops,
)
def test_filters_and_their_combinations(shape, data, least, limits, filters, test, top):
    records, oracle = drawn(data, shape, limits)
    tested = wanted = oracle.allowed(least, **limits)
    options = {"kind": shape.kind, "min_count": least, **limits, **filters}
    if test:
        wanted, options = oracle.significant(tested, *test), options | {"max_p": test[0], "correct": test[1]}
    wanted = [rule for rule in wanted if oracle.passes(*rule, **filters)]
    if top:
        wanted, options = (
            oracle.first(wanted, *top),
            options | dict(zip(("top", "sort_by", "max_overlap"), top, strict=True)),
        )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(improvement, "MOST_WORDS", 30)
        rules = vatmine.mine_rules(records, **options, **(TINY if least == 2 and len(records) == 5 else {}))
        assert sides_of(rules) == wanted if top else sorted(sides_of(rules)) == sorted(wanted)
    assert rules.summary.tests == (len(tested) if test else None)
    assert [rule.p_value for rule in rules] == pytest.approx([oracle.p(*rule) for rule in sides_of(rules)])


@shapes
@quick(60)
@given(data=st.data(), limits=limits, filters=filters, top=tops)
def test_the_top_with_no_threshold(shape, data, limits, filters, top):
    records, oracle = drawn(data, shape, limits)
    wanted = oracle.first([rule for rule in oracle.allowed(**limits) if oracle.passes(*rule, **filters)], *top)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(floor, "LONG", 1)
        patch.setattr(top_rules, "SHORT_SIZES", (2, 2, 3))
        patch.setattr(top_rules, "DENSE", 2)
        rules = vatmine.mine_rules(
            records, kind=shape.kind, top=top[0], sort_by=top[1], max_overlap=top[2], **limits, **filters
        )
    assert sides_of(rules) == wanted


def test_a_selection_does_not_lessen_the_tests():
    records = [list("abc")] * 5 + [["d"]] * 5
    assert vatmine.mine(records, min_count=1, only="closed").rules(max_p=0.05).summary.tests == 12


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"sort_by": "lift"}, "one-off records"),
        ({"max_p": 0.1}, "needs a threshold"),
        ({"min_count": 1, "correct": "holm"}, "belongs with max_p"),
        ({"min_count": 1, "max_overlap": 0.5}, "belongs with top"),
        ({"min_count": 1, "consequent": "a", "consequent_in": "b"}, "not among"),
        ({"min_count": 1, "consequent_in": "z"}, "not in the data"),
        ({"min_count": 1, "kind": "sequence", "max_gap": 1, "max_p": 0.1}, "no meaning"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(vatmine.InputError, match=said):
        vatmine.mine_rules([["a", "b"]], **options)


def test_an_empty_result_names_the_option_that_emptied_it():
    family = vatmine.mine([["a", "b"], ["a"], ["b"], ["c"]], min_count=1)
    assert "--max-p" in family.rules(0.1, max_p=0.01, correct="holm").advice()
    assert "--min-confidence" in family.rules(0.9, max_p=1, correct="none", min_lift=0.5).advice()


def test_a_run_that_was_narrowed_for_some_rules_still_gives_the_others(tmp_path):
    records = [["a", "b"], ["a", "b"], ["c", "d"], ["c", "d"]]
    narrow = vatmine.mine_rules(records, min_count=2, consequent="b", session=tmp_path)
    assert len(narrow) == 1 and len(narrow.family) == 2
    assert len(vatmine.mine_rules(tmp_path)) == 4 and len(vatmine.mine_rules(tmp_path, consequent="d")) == 1


def test_a_lower_threshold_does_not_count_with_the_index_of_a_higher_one():
    records = [list(record) for record in ["ccca", "ccac", "c", "aa", "c", "bacc", "a", "a", "c"]]
    asked = {"kind": "sequence", "min_confidence": 0.9, "sort_by": "count", "top": 20}
    assert sides_of(vatmine.mine_rules(records, **asked)) == sides_of(vatmine.mine_rules(records, min_count=1, **asked))


def test_a_top_with_no_threshold_does_not_name_one():
    records = ["ab", "ab", "ac", "c"]
    rules = vatmine.mine_rules(list(map(list, records)), top=1)
    assert rules.headline() == "1 rule in 4 records (itemset, the best by leverage, of any count)"
    family = vatmine.mine(list(map(list, records)), classes=list("xxyy"), target_class="x", top=2)
    assert family.headline() == "2 patterns in 4 records (itemset, the best by wracc, of any count)"
