"""Trees and graphs whose nodes hold sets of labels."""

import json
import random

import pytest
from oracles import label_sets as oracle
from oracles import tree as plain_oracle
from support import TINY, counts_of, mined

import vatmine
from vatmine import InputError, Properties

TREES = [{"induced": induced, "unordered": unordered} for induced in (False, True) for unordered in (False, True)]
GRAPHS = [{"kind": kind, "directed": way} for kind in ("graph", "free-tree", "path") for way in (False, True)]
GRAPHS.append({"kind": "dag", "directed": True})
variants = pytest.mark.parametrize("variant", TREES + GRAPHS, ids=lambda v: "-".join(map(str, v.values())))
WORDS = [
    {"labels": [["eat", "VERB"], ["cats", "NOUN"], "fish"], "parents": [-1, 0, 0]},
    {"labels": [{"eat", "VERB"}, {"dogs", "NOUN"}], "parents": [-1, 0]},
]
IONS = [
    {"labels": ["C", ["O", "-1"], "N"], "edges": [[0, 1, "x"], [0, 2, "x"]]},
    {"labels": [["O", "-1"], ["C", "+1"]], "edges": [[0, 1, "x"]]},
]


def sets(rng, number):
    labels = rng.choice(["ab", "abc", "abcd"])
    return [rng.sample(labels, min(len(labels), rng.choice([1, 1, 2, 2, 3]))) for _ in range(number)]


def a_tree(rng):
    size = rng.randint(3, 5)
    shape = plain_oracle.nested(range(size), [-1, *(rng.randrange(node) for node in range(1, size))])
    return {"labels": sets(rng, size), "parents": plain_oracle.flat(shape)[1]}


def a_graph(rng):
    """With loops, parallel edges, and labels that both edges and vertices have."""
    size = rng.randint(2, 4)
    edges = [[rng.randrange(size), rng.randrange(size), rng.choice("aax")] for _ in range(rng.randint(2, 4))]
    return {"labels": sets(rng, size), "edges": edges}


def case(variant, seed):
    """Records of which two are much alike, and the oracle for them."""
    rng = random.Random(f"{variant} {seed}")
    make, kind = (a_graph, oracle.Graphs) if "kind" in variant else (a_tree, oracle.Trees)
    records = [make(rng) for _ in range(4)]
    thinned = [held[rng.random() < 0.4 and len(held) > 1 :] for held in records[0]["labels"]]
    return [*records, records[0] | {"labels": thinned}], kind(**variant)


def check(variant, seed, resources, **options):
    records, kind = case(variant, seed)
    family = vatmine.mine(records, min_count=2, label_sets=True, **variant, **options, **resources)
    found = {kind.key(*each.pattern): each.count for each in family}
    assert len(found) == len(family)
    assert found == oracle.mine(kind, records, 2, **options)
    assert all(each.size == kind.size(kind.key(*each.pattern)) for each in family)


@variants
def test_all_patterns(variant):
    check(variant, 0, {})


@pytest.mark.slow
@variants
@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
def test_when_everything_spills(variant, only):
    check(variant, only, TINY, only=only)
    check(variant, f"{only} small", {}, only=only, max_size=3)


@pytest.mark.parametrize("variant", [TREES[0], TREES[3], *GRAPHS[:2]])
def test_look_ups(variant):
    records, kind = case(variant, 1)
    family = vatmine.mine(records, min_count=2, **variant)
    counts, patterns = oracle.counts(kind, records), {kind.key(*each.pattern): each.pattern for each in family}
    for key in [*sorted(counts)[:: len(counts) // 8 + 1], max(patterns, key=kind.size)]:
        labels, links = key if "kind" in variant else plain_oracle.flat(key)
        given = list(map(list, labels)), links
        assert family.count(given) == len(family.records(given)) == counts[key]
        assert (given in family) == (key in patterns)
        assert {kind.key(*each.pattern) for each in family.subpatterns(given)} == kind.parts(key) & patterns.keys()
        above = {other for other in patterns if key in kind.parts(other)}
        assert {kind.key(*each.pattern) for each in family.superpatterns(given)} == above


@pytest.mark.parametrize("variant", [TREES[1], GRAPHS[0]])
def test_sets_of_one_label_equal_plain_mining(variant):
    records, kind = case(variant, 2)
    ones = [record | {"labels": [held[:1] for held in record["labels"]]} for record in records]
    bare = [record | {"labels": [held[0] for held in record["labels"]]} for record in records]
    plain = mined(bare, min_count=2, **variant)
    assert plain and mined(ones, min_count=2, **variant) == plain
    as_sets = mined(bare, min_count=2, label_sets=True, **variant)
    assert {kind.key(*p): n for p, n in as_sets.items()} == {kind.key(*p): n for p, n in plain.items()}


@pytest.mark.parametrize(
    ("records", "text", "labels"),
    [(WORDS, "{VERB eat}(NOUN)", [["NOUN"], ["VERB", "eat"]]), (IONS, "{'-1' O}", [["-1", "O"], ["C"]])],
)
def test_patterns_are_stored_written_and_drawn_with_their_sets(tmp_path, records, text, labels):
    vatmine.mine(records, min_count=2, only="maximal", session=tmp_path / "s")
    with vatmine.open(tmp_path / "s") as session:
        family = session.family()
        family.write(tmp_path / "out.tsv")
        family.write(tmp_path / "out.jsonl")
        written = json.loads((tmp_path / "out.jsonl").read_text())["pattern"]
        assert text in (tmp_path / "out.tsv").read_text()
        assert sorted(written["labels"]) == labels
        assert family.count(written) == 2

        from vatmine.report.drawing import Artist

        (drawing,) = Artist(family.run).patterns(next(family.batches()).codes)
        assert "{" + ", ".join(max(labels, key=len)) + "}" in json.dumps(drawing)


def test_attributes_of_xml(tmp_path):
    path = tmp_path / "books.xml"
    path.write_text('<all><b lang="en" id="1"><t/></b><b id="2" lang="en"><t/></b></all>')
    found = mined(path, record="b", attributes=True, min_count=2, only="maximal")
    assert found == {((frozenset(["b", "lang=en"]), frozenset("t")), (-1, 0)): 2}
    assert mined(path, record="b", min_count=2, only="maximal") == {(("b", "t"), (-1, 0)): 2}


def test_labels_are_included_and_excluded_one_by_one():
    found = mined(WORDS, min_count=2, include=["NOUN"], exclude=["eat"])
    assert {pattern.labels for pattern in found} == {(frozenset(["NOUN"]),), (frozenset(["VERB"]), frozenset(["NOUN"]))}


def test_a_declaration_keeps_its_other_properties():
    star = {"labels": [["a", "b"], "c", "c"], "edges": [[0, 1], [0, 2]]}
    assert len(mined([star], kind=Properties(label_sets=True), min_count=1)) == 6
    assert len(mined([star], kind=Properties(label_sets=True, max_degree=1), min_count=1)) == 3


@pytest.mark.parametrize(
    ("records", "options", "named"),
    [
        (IONS, {"kind": "clique"}, "clique"),
        (IONS, {"max_hops": 2}, "max_hops"),
        (IONS, {"kind": Properties(cyclic=True)}, "cyclic"),
        (IONS, {"kind": Properties(unique_labels=True)}, "unique_labels"),
        (IONS, {"kind": Properties(edges=False, label_sets=True)}, "label_sets"),
        (IONS, {"attributes": True}, "XML"),
        ([{"labels": [[]], "parents": [-1]}], {}, "record 1: a node has an empty set"),
        ([{"labels": ["a"], "edges": [[0, 0, ["x", "y"]]]}], {}, "record 1: an edge has a list"),
    ],
)
def test_refusals(records, options, named):
    with pytest.raises(InputError, match=named):
        vatmine.mine(records, min_count=1, **options)


def test_a_plain_family_refuses_sets():
    family = vatmine.mine([{"labels": ["eat"], "parents": [-1]}], min_count=1)
    assert family.count({"labels": [["eat"]], "parents": [-1]}) == 1
    for ask, given in ((family.count, WORDS[0]), (family.recount, WORDS)):
        with pytest.raises(InputError, match=r"label.sets"):
            ask(given)


@pytest.mark.parametrize("sets_come_first", [False, True])
def test_added_records_keep_their_sets(tmp_path, sets_come_first):
    plain = [{"labels": ["eat", "fish"], "parents": [-1, 0]}]
    first, later = (WORDS, plain) if sets_come_first else (plain, WORDS)
    vatmine.mine(first, min_count=1, session=tmp_path / "s")
    with vatmine.open(tmp_path / "s") as session:
        session.add(later)
        assert counts_of(session.mine(min_count=2)) == mined(first + later, min_count=2)
