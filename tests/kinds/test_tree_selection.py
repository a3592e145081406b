"""Closed and maximal trees inside the search: each rule that prunes, and the cases that it must leave alone."""

import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import tree as oracle
from support import TINY, counts_of, mined, quick
from test_tree import check, forests, grown, records_of, variants

import vatmine
from vatmine.kinds.tree import Tree
from vatmine.vat.bulk.family.waiting import Waiting, add_waiting
from vatmine.vat.patterns import codes_of

selections = pytest.mark.parametrize("only", ["closed", "maximal"])


def parsed(text):
    """A tree written as `a(b c(d))`."""
    levels = [[]]
    for token in re.findall(r"\w+|[()]", text):
        if token == "(":
            levels.append([])
        elif token == ")":
            children = tuple(levels.pop())
            levels[-1][-1] = levels[-1][-1][0], children
        else:
            levels[-1].append((token, ()))
    return levels[0][0]


def mutated(rng, tree, labels):
    """With some nodes lost, renamed, or moved below their left sibling."""
    children = []
    for child in (mutated(rng, each, labels) for each in tree[1]):
        fate = rng.random()
        if fate < 0.15:
            children += child[1]
        elif fate < 0.25 and children:
            children[-1] = children[-1][0], (*children[-1][1], child)
        else:
            children.append(child)
    return rng.choice(labels) if rng.random() < 0.05 else tree[0], tuple(children)


@selections
@pytest.mark.parametrize("induced", [False, True])
@quick(25)
@given(st.integers(0, 1 << 30))
def test_records_that_are_much_alike(only, induced, seed):
    rng = random.Random(seed)
    labels = rng.choice(["a", "ab", "aab", "aabbcdef", "abcdefghij"])
    master = grown(rng, rng.randint(5, 8), labels)
    trees = [mutated(rng, master, labels) for _ in range(rng.randint(2, 5))]
    resources = rng.choice([{}, {}, {}, TINY, TINY | {"order": "breadth"}])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tree, "cap", rng.choice([Tree.cap, 1]))
        check(trees, resources, min_count=rng.randint(1, 3), only=only, induced=induced, unordered=False)


@quick(40)
@given(st.integers(0, 1 << 30))
def test_maximal_trees_among_candidates(seed):
    rng = random.Random(seed)
    labels = rng.choice(["a", "ab", "aab", "abc"])
    trees = [grown(rng, rng.randint(3, 8), labels) for _ in range(rng.randint(3, 7))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vatmine.kinds.tree.FEW_ROWS", 0)
        resources = rng.choice([{}, {}, TINY])
        check(trees, resources, min_count=rng.randint(1, 3), only="maximal", induced=False, unordered=False)


def test_a_tour_within_another_is_not_always_a_subtree(monkeypatch):
    monkeypatch.setattr("vatmine.kinds.tree.FEW_ROWS", 0)
    trees = [parsed("r(a(b c))"), parsed("r(a(b) a(c))")]
    check(trees, min_count=1, only="maximal", induced=False, unordered=False)


@selections
@quick(8)
@given(forests())
def test_induced_trees_of_many_records_are_joined(only, trees):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vatmine.kinds.tree.FEW_RECORDS", 0)
        check(trees, min_count=2, only=only, induced=True, unordered=False)


NEAR_MISSES = {
    "a later child is below the node in one record": ["r(x(c(u v) y))", "r(x(c(u v)) y)"],
    "and the other way round": ["r(x(c(u v)) y)", "r(x(c(u v) y w))"],
    "after a record with nothing beside the node": ["r(x(c(u v) y))", "r(x(c(u v)) y w w w w)"],
    "the node is above only the first image": ["r(x(c) c(u v))", "r(x(c(u v)))"],
    "the node is left of only the later image": ["r(c(u v) x c)", "r(x c(u v))"],
    "the node is below only one image of its parent": ["r(a(x c) a(c(u v)))", "r(a(x c(u v)))"],
    "the node is below only the outer image": ["r(a(x a(c) u) v)", "r(a(x c) u v)"],
    "the root is above only one image": ["r(x(a) a(u v))", "x(a(u v))"],
    "the root is above only the outer image": ["x(a(a(u v)))", "x(a(u v))"],
    "the node is left in one record and above in the other": ["r(x c(u v))", "r(x(c(u v)))"],
    "the node has other siblings to adopt": ["r(b x(c(u v)))", "r(x(b c(u v)))"],
    "one record lacks the node": ["r(x c(u v))", "r(x c(u v) w)", "r(c(u v))"],
}


@pytest.mark.parametrize("induced", [False, True])
@pytest.mark.parametrize("case", NEAR_MISSES)
def test_what_is_nearly_in_the_blanket_prunes_nothing(case, induced):
    trees = [parsed(text) for text in NEAR_MISSES[case]]
    for resources in ({}, TINY):
        check(trees, resources, min_count=2, only="closed", induced=induced, unordered=False)


def test_members_that_share_a_bit_are_told_apart():
    fillers = [f"r(f{i:02})" for i in range(70)]
    trees = [parsed(text) for text in [*fillers, *fillers, "r(f00 c(u v))", "r(f64 c(u v))"]]
    check(trees, min_count=2, only="closed", induced=False, unordered=False)


def left_comb(size):
    text = "n0"
    for i in range(1, size, 2):
        text = f"n{i}({text} n{i + 1})"
    return parsed(text)


@selections
@pytest.mark.parametrize("induced", [False, True])
@pytest.mark.parametrize("order", ["depth", "breadth"])
@pytest.mark.parametrize("shape", ["comb", "random"])
def test_a_large_common_subtree_is_found_without_its_parts(only, induced, order, shape):
    size = 101 if order == "depth" else 41
    common = left_comb(size) if shape == "comb" else grown(random.Random(1), size, [f"n{i}" for i in range(9999)])
    records = records_of([("one", (common,)), ("two", (("n0", ()), common))])
    found = mined(records, kind="tree", min_count=2, only=only, induced=induced, order=order)
    assert found == {oracle.flat(common): 2}


@variants
@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
def test_a_long_chain_of_one_label(variant, only):
    chains = [{"labels": ["a"] * size, "parents": list(range(-1, size - 1))} for size in (300, 200)]
    sizes = {None: range(1, 301), "closed": [200, 300], "maximal": [300], "generators": [201]}[only]
    found = mined(chains, kind="tree", min_count=1, only=only, **variant)
    assert {len(pattern.labels): count for pattern, count in found.items()} == {n: 1 + (n <= 200) for n in sizes}


@pytest.mark.slow
@selections
def test_counts_by_class_are_those_of_the_full_family(only):
    rng = random.Random(3)
    master = grown(rng, 9, "aabbcdef")
    records = records_of([mutated(rng, master, "abc") for _ in range(12)])
    options = {"kind": "tree", "min_count": 3, "classes": rng.choices("pq", k=12)}
    every = {found.pattern: found for found in vatmine.mine(records, **options)}
    chosen = list(vatmine.mine(records, only=only, **options))
    assert {found.pattern for found in chosen} == set(mined(records, kind="tree", min_count=3, only=only))
    assert chosen == [every[found.pattern] for found in chosen]


@variants
def test_a_parent_is_awaited_by_its_own_digest(variant):
    """Others may share it, but few do."""
    kind, rng, formed = Tree(**variant), random.Random(5), []
    for _ in range(40):
        child = codes_of([kind.encode(oracle.flat(grown(rng, 8, "abc")), "abc".index)])
        parents = kind.parents(child)[0].tolist()
        for parent in parents:
            waiting = Waiting(np.zeros(1 << 16, np.int32), np.zeros(1, np.int64))
            add_waiting(waiting, kind.digests(codes_of([parent])), np.zeros(1, np.int32))
            awaited = kind.awaited_parents(child, waiting)[0].tolist()
            assert parent in awaited
            formed.append(len(set(map(tuple, awaited))))
    assert np.mean(formed) < 1.1


@selections
def test_a_stopped_search_goes_on_in_its_session(only, tmp_path):
    rng = random.Random(4)
    master = grown(rng, 14, "aabbcdef")
    records = records_of([mutated(rng, master, "abc") for _ in range(12)])
    wanted = counts_of(getattr(vatmine.mine(records, kind="tree", min_count=2, session=tmp_path / "s"), only)())
    with vatmine.open(tmp_path / "s") as session:
        with pytest.raises(vatmine.Stopped):
            session.mine(min_count=2, only=only, time_limit=1e-9, **TINY)
        assert counts_of(session.resume()) == wanted


@quick(40)
@given(st.integers(0, 1 << 30))
def test_an_arena_that_fills_up_changes_no_verdict(seed):
    rng = random.Random(seed)
    master = grown(rng, 8, "aabcd")
    trees, words = [mutated(rng, master, "ab") for _ in range(4)], rng.randint(900, 1500)
    options = {"only": rng.choice(["closed", "maximal"]), "induced": rng.random() < 0.3, "unordered": False}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Tree, "arena_words", lambda kind, memory: words)
        check(trees, min_count=2, **options)
