"""What the tree kind does with patterns, apart from mining them."""

import json
import random
from itertools import combinations_with_replacement, permutations

import numpy as np
import pytest
from oracles import tree as oracle
from test_tree import grown, variants

from vatmine.errors import InputError
from vatmine.kinds.base import Style
from vatmine.kinds.tree import Tree, TreePattern
from vatmine.vat.patterns import codes_of
from vatmine.vat.search.workspace import Goal, Workspace

LABELS = "abcd"
SAMPLE = TreePattern(tuple("abcda"), (-1, 0, 1, 0, 3))


def code_of(kind, tree):
    return kind.encode(oracle.flat(tree), LABELS.index)


def tree_of(kind, code):
    return oracle.nested(*kind.decode(code, LABELS), kind.unordered)


def some_trees(number, largest, labels="ab"):
    rng = random.Random(largest)
    return [grown(rng, rng.randint(1, largest), labels) for _ in range(number)]


def written(pattern, style):
    kind = Tree()
    notation, text, previous = kind.notation(style), "", -1
    for token in kind.tokens(codes_of([kind.encode(pattern, LABELS.index)] * 2), style).tolist()[1]:
        label = json.dumps(LABELS[max(token, 0)]) if style is Style.JSON else LABELS[max(token, 0)]
        text += chr(~token) if token < 0 else notation.between * (previous >= 0) + label
        previous = token
    return notation.opening + text + notation.closing


def test_written_forms():
    assert written(SAMPLE, Style.TEXT) == "a(b(c) d(a))"
    assert written(SAMPLE, Style.SPMF) == "a b c -1 -1 d a -1 -1"
    assert written((["b"], [-1]), Style.TEXT) == written((["b"], [-1]), Style.SPMF) == "b"
    for pattern in ({"labels": ["b"], "parents": [-1]}, {"labels": ["a"] * 120, "parents": list(range(-1, 119))}):
        assert json.loads(written(pattern, Style.JSON)) == pattern


def test_to_networkx():
    graph = SAMPLE.to_networkx()
    assert list(graph.nodes(data="label")) == list(enumerate("abcda"))
    assert sorted(graph.edges) == [(0, 1), (0, 3), (1, 2), (3, 4)]


@pytest.mark.parametrize(
    "pattern", [7, {"labels": ["a"]}, ("ab", [-1]), ("a", [0]), ("ab", [-1, -1]), ("abcd", [-1, 0, 0, 1])]
)
def test_a_malformed_pattern_is_refused(pattern):
    with pytest.raises(InputError, match="preorder"):
        Tree().encode(pattern, LABELS.index)


def test_an_unordered_tree_has_one_code():
    kind, children = Tree(unordered=True), [("b", ()), ("b", (("a", ()),)), ("b", (("a", ()), ("c", ()))), ("a", ())]
    assert len({tuple(code_of(kind, ("a", order))) for order in permutations(children)}) == 1


@variants
def test_parents_are_the_subtrees_one_node_smaller(variant):
    kind, trees = Tree(**variant), some_trees(60, 7)
    parents, owners = kind.parents(codes_of(code_of(kind, tree) for tree in trees))
    for i, tree in enumerate(trees):
        smaller = [p for p in oracle.subtrees(tree, **variant) if oracle.size(p) == oracle.size(tree) - 1]
        found = [parents.at(row).tolist() for row in np.flatnonzero(owners == i)]
        assert set(map(tuple, found)) == {tuple(code_of(kind, p)) for p in smaller}


@variants
def test_a_pattern_is_a_join_of_any_two_of_its_parents(variant):
    kind = Tree(**variant)
    for tree in some_trees(25, 6):
        code = code_of(kind, tree)
        parents = kind.parents(codes_of([code]))[0].tolist()
        for a, b in combinations_with_replacement(parents, 2):
            joined = kind.join(a, b)
            assert (code in joined) == (a != b or parents.count(a) > 1)
            assert all(
                {tree_of(kind, a), tree_of(kind, b)} <= oracle.subtrees(tree_of(kind, j), **variant) for j in joined
            )


@variants
def test_contains_and_vat_rows(variant):
    kind, patterns = Tree(**variant), some_trees(40, 5)
    workspace = Workspace(kind.driver(), Goal(len(LABELS)), kind.kernel_options(), len(LABELS), 4096)
    for tree in some_trees(30, 10):
        record = kind.as_records(codes_of([code_of(Tree(), tree)]))
        next(workspace.enter(record))
        for code in (code_of(kind, pattern) for pattern in patterns):
            held = tree_of(kind, code) in oracle.subtrees(tree, **variant)
            assert kind.contains()(workspace.search, np.array(code, np.int32), 0) == held
            assert bool(list(kind.vat_rows(code, record))) == held


def test_vat_rows_are_scope_lists_up_to_the_cap():
    kind = Tree()
    record = kind.as_records(codes_of([code_of(kind, ("a", (("b", (("b", ()),)), ("c", ()))))]))
    assert list(kind.vat_rows(code_of(kind, ("a", (("b", ()),))), record)) == [((0,), (1, 2)), ((0,), (2, 2))]
    star = kind.as_records(codes_of([code_of(kind, ("a", (("b", ()),) * 100))]))
    assert list(kind.vat_rows(code_of(kind, ("a", (("b", ()),) * 6)), star)) == [(None, None)]
