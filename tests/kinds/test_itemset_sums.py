"""Itemsets with classes, outcomes and values, against the definitions in exact fractions."""

import itertools
import random
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.valued import COLUMNS, rows_of, valued_itemsets
from support import TINY, quick

import vatmine
from vatmine.errors import InputError, Stopped
from vatmine.vat.itemset import sieve
from vatmine.vat.search.workspace import Workspace

pytestmark = pytest.mark.slow

TUNINGS = pytest.mark.parametrize("tuning", [{}, TINY], ids=["arena", "spilling"])
WORTHS = st.sampled_from(["-9", "-0.1", "0", "0.2", "1", "3", "20"])
BASKET = st.lists(st.tuples(st.sampled_from("abcdefg"), WORTHS), min_size=1, max_size=8)
BASKETS = st.lists(st.tuples(BASKET, st.integers(1, 3)), min_size=1, max_size=6).map(
    lambda pairs: [basket for basket, copies in pairs for _ in range(copies)]
)
LIMITS = st.fixed_dictionaries(
    {},
    optional={
        "min_size": st.just(2),
        "max_size": st.integers(2, 4),
        "min_count": st.integers(1, 3),
        "only": st.sampled_from(["closed", "generators", "maximal"]),
        "include": st.just(True),
    },
)


def passing(baskets, limits):
    """The rows that pass, best first by value; and the limits as options."""
    if "include" in limits:
        limits = limits | {"include": baskets[0][0][0]}
    if limits.get("only") == "maximal":
        limits = {"min_count": 2} | limits
    found = valued_itemsets(baskets)
    counts = {frozenset(each): count for each, (count, _) in found.items() if count >= limits.get("min_count", 1)}

    def passes(items, count):
        above = [counts.get(items | {item}) for item in set("abcdefg") - items]
        below = [counts.get(items - {item}, len(baskets)) for item in items]
        is_selected = {"closed": count not in above, "maximal": not any(above), "generators": count not in below}
        is_sized = limits.get("min_size", 1) <= len(items) <= limits.get("max_size", 9)
        return is_sized and is_selected.get(limits.get("only"), True) and set(limits.get("include", "")) <= items

    rows = [
        (each, *found[each])
        for each in found
        if set(each) in map(set, counts) and passes(frozenset(each), found[each][0])
    ]
    return sorted(rows, key=lambda row: (-row[2], -row[1], len(row[0]), row[0])), limits


def rows_in(family):
    return [(each.pattern, each.count, each.value) for each in family]


def mine(baskets, **options):
    return vatmine.mine(rows_of(baskets), **COLUMNS, **options)


@TUNINGS
@quick(25)
@given(baskets=BASKETS, limits=LIMITS, least=st.sampled_from(["-5", "0", "3.05", "21", "44"]))
def test_all_of_at_least_a_value(baskets, limits, least, tuning):
    rows, limits = passing(baskets, limits)
    family = mine(baskets, min_value=least, **limits, **tuning)
    assert rows_in(family.sorted("value")) == [row for row in rows if row[2] >= Fraction(least)]


@TUNINGS
@quick(25)
@given(baskets=BASKETS, limits=LIMITS, k=st.integers(1, 12), ties=st.booleans())
def test_the_top_by_value(baskets, limits, k, ties, tuning):
    rows, limits = passing(baskets, limits)
    tied = [row for row in rows[k:] if row[2] == rows[k - 1][2]]
    family = mine(baskets, top=k, ties=ties, sort_by="value", **limits, **tuning)
    assert rows_in(family) == rows[:k] + tied * ties and family.cut_tie == bool(tied and not ties)


def shop(records, labels, size):
    draw = random.Random(labels)
    weights = [1 / (3 + label) for label in range(labels)]
    return [
        [(f"i{item:03}", draw.randint(-2, 9)) for item in draw.choices(range(labels), weights, k=size)]
        for _ in range(records)
    ]


@pytest.mark.parametrize("tuning", [{}, {"page_size": 2048, "arena_size": 20_000}], ids=["arena", "pages"])
@pytest.mark.parametrize(
    ("labels", "classes", "only"), [(20, 2, None), (200, 2, None), (200, 40, None), (200, 3, "closed")]
)
def test_sums_in_wide_and_narrow_classes(monkeypatch, labels, classes, only, tuning):
    monkeypatch.setattr(sieve, "WIDE", 190 if classes > 2 else 2000)
    baskets, draw = shop(700, labels, 7), random.Random(1)
    records = [sorted({item for item, _ in basket}) for basket in baskets]
    names, outcomes = [draw.randrange(classes) for _ in records], [draw.randint(-2, 2) * 10**10 + 1 for _ in records]
    holders = {}
    for place, record in enumerate(records):
        for itemset in valued_itemsets([[(item, 0) for item in record]]):
            holders.setdefault(itemset, []).append(place)
    family = vatmine.mine(records, min_count=2, classes=names, outcomes=outcomes, only=only, **tuning)
    assert {each.pattern for each in family} == {each.pattern for each in vatmine.mine(records, min_count=2, only=only)}
    for each in family:
        held = holders[each.pattern]
        assert [name for name, count in sorted(each.class_counts.items()) for _ in range(count)] == sorted(
            names[i] for i in held
        )
        assert each.mean == pytest.approx(sum(outcomes[i] for i in held) / len(held), rel=1e-15)


@TUNINGS
def test_a_least_value_beside_a_target_and_an_outcome(tuning):
    baskets = shop(30, 9, 4)
    rows = [row | {"c": row["id"] % 2, "y": row["id"] % 3} for row in rows_of(baskets)]
    options = {"class_": "c", "outcome": "y", "target_class": 1, **COLUMNS}
    every = vatmine.mine(rows, min_count=1, **options)
    assert {each.pattern: (each.count, each.value) for each in every} == valued_itemsets(baskets)
    assert list(every.recount(rows, **{"class_": "c", "outcome": "y"}).sorted("wracc")) == list(every)
    for by in ("wracc", "count", "value"):
        wanted = [each for each in every.sorted(by) if each.value >= 40][:5]
        assert list(vatmine.mine(rows, min_value=40, top=5, sort_by=by, **options, **tuning)) == wanted


def test_a_top_by_value_that_is_stopped_again_and_again(tmp_path, monkeypatch):
    baskets, steps, advance = shop(40, 12, 6), itertools.count(1), Workspace.advance
    wanted = rows_in(mine(baskets, top=30, sort_by="value"))

    def stopping(workspace):
        if next(steps) in (2, 10, 40):
            raise Stopped("stopped")
        return advance(workspace)

    monkeypatch.setattr(Workspace, "advance", stopping)
    tuning = {"quantum": 3, "threads": 1}
    with pytest.raises(Stopped):
        mine(baskets, top=30, sort_by="value", session=tmp_path / "s", **tuning)
    for _ in range(2):
        with pytest.raises(Stopped), vatmine.open(tmp_path / "s") as session:
            session.resume(**tuning)
    with vatmine.open(tmp_path / "s") as session:
        assert rows_in(session.resume(**tuning)) == wanted


def test_values_that_floats_cannot_tell_apart():
    baskets = [[("a", 10**17 + 1)], [("b", 10**17 + 2)], *[[(item, 5 * 10**16)] for item in "ccddee"]]
    assert rows_in(mine(baskets, top=1, sort_by="value")) == [(("b",), 1, 10**17 + 2)]
    assert len(mine(baskets, min_value=10**17 + 1)) == 2


def test_queries_keep_the_value_and_a_recount_makes_it_anew(tmp_path):
    baskets = shop(40, 7, 4)
    baskets = [[("abcdefg"[int(item[1:])], Decimal(worth) / 4) for item, worth in basket] for basket in baskets]
    rows = [row for row in passing(baskets, {})[0] if row[2] >= 10]
    family = mine(baskets, min_value=10, session=tmp_path / "s")
    for only in ("closed", "generators"):
        wanted = [row for row in passing(baskets, {"only": only})[0] if row[2] >= 10]
        assert rows_in(getattr(family, only)().sorted("value")) == wanted
    assert rows_in(family.where(min_value=20).sorted("value")) == [row for row in rows if row[2] >= 20]
    assert family.count(["g"]) == valued_itemsets(baskets)[("g",)][0]
    later = valued_itemsets(baskets[:9])
    assert all(
        (count, value) == later.get(each, (0, 0))
        for each, count, value in rows_in(family.recount(rows_of(baskets[:9])))
    )
    assert {each.value for each in family.recount([{"id": 1, "item": "a"}])} == {None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_value": 1, "value": None}, "--min-value needs values"),
        ({"min_value": 1, "algorithm": "eclat"}, "--algorithm eclat cannot search by value"),
        ({"sort_by": "value", "algorithm": "apriori"}, "--algorithm apriori cannot search by value"),
        ({"map": vatmine.Mapper(taxonomy={"top": ["a"]})}, "--value does not go with a taxonomy"),
    ],
)
def test_what_values_cannot_do_is_refused(options, message):
    with pytest.raises(InputError) as refusal:
        vatmine.mine(rows_of([[("a", 1)]]), **COLUMNS | options)
    assert message in refusal.value.message
