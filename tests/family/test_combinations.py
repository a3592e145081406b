"""Random options of a run, with random queries on its stored family, against brute force."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import itemset, sequence
from support import TINY, counts_of, quick

import vatmine

pytestmark = pytest.mark.slow

COMMON, RARE = "abcd", "xy"
labels = st.sampled_from(COMMON * 4 + RARE)
selections = st.sampled_from([None, None, "closed", "maximal", "generators"])
run_options = st.fixed_dictionaries(
    {"min_count": st.integers(1, 3), "only": selections},
    optional={
        "min_size": st.just(2),
        "max_size": st.integers(2, 3),
        "include": st.tuples(st.sampled_from("ax")),
        "exclude": st.tuples(st.sampled_from("by")),
    },
)
rankings = st.one_of(st.none(), st.tuples(st.integers(1, 6), st.sampled_from(["count", "size"])))


class Itemsets:
    records = st.lists(st.sets(labels, min_size=1).map(sorted), min_size=1, max_size=9)
    pattern = st.sets(labels, min_size=1, max_size=3).map(sorted).map(tuple)
    answer = staticmethod(itemset.answer)

    @staticmethod
    def labels(pattern):
        return pattern

    @staticmethod
    def holds(record, pattern):
        return set(pattern) <= set(record)


class Sequences:
    records = st.lists(st.lists(labels, min_size=1, max_size=5), min_size=1, max_size=7)
    pattern = st.lists(labels, min_size=1, max_size=3).map(lambda items: tuple(zip(items, strict=True)))

    @staticmethod
    def answer(records, **options):
        return sequence.mine([[(time, [item]) for time, item in enumerate(record)] for record in records], **options)

    @staticmethod
    def labels(pattern):
        return sum(pattern, ())

    @classmethod
    def holds(cls, record, pattern):
        items = iter(record if isinstance(record, list) else cls.labels(record))
        return all(item in items for item in cls.labels(pattern))


def first(counts, k, by):
    def rank(pair):
        pattern, count = pair
        return -len(pattern) if by == "size" else 0, -count, len(pattern), pattern

    return dict(sorted(counts.items(), key=rank)[:k])


@pytest.mark.parametrize(("kind", "oracle"), [("itemset", Itemsets), ("sequence", Sequences)])
@quick(120)
@given(data=st.data(), options=run_options, ranking=rankings, then=selections, spills=st.integers(0, 9))
def test_queries_on_any_run(kind, oracle, data, options, ranking, then, spills):
    records, probe = data.draw(oracle.records), data.draw(oracle.pattern)
    present = {label for record in records for label in record}
    assume({*options.get("include", ()), *options.get("exclude", ())} <= present)
    held = oracle.answer(records, **options)
    asked = options | (TINY if spills == 9 else {})
    if ranking:
        held, asked = first(held, *ranking), asked | {"top": ranking[0], "sort_by": ranking[1]}
    family = vatmine.mine(records, kind=kind, **asked)
    assert counts_of(family) == held
    if ranking:
        assert [found.pattern for found in family] == list(held)
    if then:
        chosen = oracle.answer(records, min_count=options["min_count"], only=then, exclude=options.get("exclude", ()))
        family, held = getattr(family, then)(), {pattern: held[pattern] for pattern in held.keys() & chosen.keys()}
        assert counts_of(family) == held
    holders = [number for number, record in enumerate(records) if oracle.holds(record, probe)]
    assert (family.count(probe), family.records(probe), probe in family) == (len(holders), holders, probe in held)
    assert counts_of(family.subpatterns(probe)) == {p: n for p, n in held.items() if oracle.holds(probe, p)}
    assert counts_of(family.superpatterns(probe)) == {p: n for p, n in held.items() if oracle.holds(p, probe)}
    label = data.draw(st.sampled_from(sorted(present)))
    assert counts_of(family.containing(label)) == {p: n for p, n in held.items() if label in oracle.labels(p)}
    assert counts_of(family.without(label).top(2, by="size")) == first(
        {p: n for p, n in held.items() if label not in oracle.labels(p)}, 2, "size"
    )
    assert counts_of(family.recount(records)) == held


def test_maximal_patterns_of_a_top_run_are_judged_with_the_labels_that_it_left_out():
    records = [["a"]] * 6 + [["a", "b"]] * 2 + [["c"]] * 5 + [[label] for label in "defghij"]
    family = vatmine.mine(records, min_count=2, top=2)
    assert family.run.state.alphabet_count > 2
    assert counts_of(family.maximal()) == {("c",): 5}


def test_the_top_by_a_measure_is_among_all_the_frequent_patterns():
    records, classes = [["a", "b"], ["a", "b"], ["a"], ["a"], ["a"], ["c"]], "iiwwww"
    (best,) = vatmine.mine(records, classes=list(classes), min_count=2, top=1, sort_by="chi_square")
    assert (best.pattern, best.chi_square) == (("b",), 6)
    with pytest.raises(vatmine.InputError, match="one-off records"):
        vatmine.mine(records, classes=list(classes), sort_by="growth_rate")
    with pytest.raises(vatmine.InputError, match="choose from size, count"):
        vatmine.mine(records, min_count=2, sort_by="chi_square")
