"""Mining trees, against brute force."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import tree as oracle
from support import TINY, mined, quick

import vatmine
from vatmine.kinds.tree import Tree

VARIANTS = [{"induced": induced, "unordered": unordered} for induced in (False, True) for unordered in (False, True)]
variants = pytest.mark.parametrize("variant", VARIANTS, ids=lambda v: "-".join(k for k in v if v[k]) or "embedded")


def grown(rng, size, labels):
    parents = [-1, *(rng.randrange(node) for node in range(1, size))]
    return oracle.nested(rng.choices(labels, k=size), parents)


def thinned(rng, tree):
    return tree[0], tuple(thinned(rng, child) for child in tree[1] if rng.random() < 0.8)


@st.composite
def forests(draw):
    """Trees with few labels, some of them parts of one larger tree."""
    rng = random.Random(draw(st.integers(0, 1 << 30)))
    labels = rng.choice(["a", "ab", "aab", "abc", "aabbcdef"])
    master = grown(rng, 9, labels)
    own = [grown(rng, rng.randint(1, 8), labels) for _ in range(rng.randint(1, 4))]
    return own + [thinned(rng, master) for _ in range(rng.randint(0, 5))]


def records_of(trees):
    return [dict(zip(("labels", "parents"), oracle.flat(tree), strict=True)) for tree in trees]


def check(trees, resources=None, **options):
    found = mined(records_of(trees), kind="tree", **options, **resources or {})
    as_trees = {oracle.nested(*pattern, options["unordered"]): count for pattern, count in found.items()}
    assert len(as_trees) == len(found)
    assert as_trees == oracle.mine(trees, **options)


@variants
@pytest.mark.parametrize("cap", [Tree.cap, 2, 0])
@quick(15)
@given(forests(), st.integers(1, 3))
def test_all_patterns(variant, cap, trees, min_count):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tree, "cap", cap)
        check(trees, min_count=min_count, **variant)


@variants
@quick(8)
@given(forests(), st.sampled_from([Tree.cap, 1]), st.sampled_from(["depth", "breadth"]))
def test_when_everything_spills(variant, trees, cap, order):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tree, "cap", cap)
        check(trees, TINY | {"order": order}, min_count=2, **variant)


@variants
@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
@quick(8)
@given(forests(), st.randoms(use_true_random=True))
def test_selections_and_filters(variant, only, trees, rng):
    labels = sorted({label for tree in trees for label in oracle.flat(tree)[0]})
    rng.shuffle(labels)
    filters = {"min_size": 2, "max_size": rng.randint(2, 4), "include": labels[:1], "exclude": labels[1:2]}
    chosen = {name: value for name, value in filters.items() if rng.random() < 0.4}
    check(trees, min_count=2, only=only, **chosen, **variant)


@variants
def test_an_excluded_label_keeps_the_structure(variant):
    found = mined(records_of([("a", (("x", (("b", ()),)),))]), kind="tree", min_count=1, exclude=["x"], **variant)
    assert ((("a", "b"), (-1, 0)) in found) == (not variant["induced"])


@variants
@pytest.mark.parametrize("parents", [range(-1, 99_999), [-1] + [0] * 1000], ids=["chain", "star"])
def test_large_records_of_one_label(variant, parents):
    record = {"labels": ["a"] * len(parents), "parents": list(parents)}
    family = vatmine.mine([record], kind="tree", min_count=1, max_size=6, memory="256M", **variant)
    assert {found.pattern.parents: found.count for found in family} == {tuple(parents[:n]): 1 for n in range(1, 7)}


@pytest.mark.parametrize("induced", [False, True])
def test_many_equal_siblings_are_not_permuted(induced):
    fan = ("a", (("b", (("c", ()),)),) + (("b", ()),) * 39)
    found = mined(records_of([fan]), kind="tree", min_count=1, unordered=True, induced=induced)
    assert max(len(pattern.labels) for pattern in found) == 42
    assert len(found) == 3 + 1 + 40 + 40 + (0 if induced else 40)


@variants
def test_candidates_from_joins_give_the_same_patterns(variant):
    rng = random.Random(1)
    check([grown(rng, 6, "ab") for _ in range(6)], {"algorithm": "apriori"}, min_count=2, **variant)


@variants
def test_a_node_under_its_namesake_can_have_siblings_that_the_upper_one_lacks(variant):
    a, b = ("a", ()), ("b", ())
    for below in [(a, b), (b, a), (("a", (a, b)),), (("a", (b, a)),)]:
        check([("r", (("a", below),))], min_count=1, **variant)


@pytest.mark.parametrize("unordered", [False, True])
def test_a_long_chain_of_one_label_has_one_embedded_pattern_of_each_size(unordered):
    record = {"labels": ["a"] * 400, "parents": list(range(-1, 399))}
    summary = vatmine.count([record], kind="tree", min_count=1, unordered=unordered)
    assert {int(size): n for size, n in summary.by_size.items()} == dict.fromkeys(range(1, 401), 1)


def test_a_record_can_be_matched_after_its_page_has_lost_rows(monkeypatch):
    monkeypatch.setattr(Tree, "cap", 1)
    fork = ("a", (("b", ()),)), ("a", (("c", ()),))
    check([("r", (("x", ()), ("y", ()), *fork))], TINY | {"order": "breadth"}, min_count=1, **VARIANTS[0])
