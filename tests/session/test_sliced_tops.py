"""A top among more frequent labels than fit is searched in slices, and is what one search gives."""

import random
from itertools import combinations, pairwise
from pathlib import Path

import pytest
from oracles import graph, itemset, multiset, sequence, tree, walk
from slices import Slices, call

import vatmine
from vatmine.options.resources import Allowance
from vatmine.run import alphabet, resources
from vatmine.session import slices, stages
from vatmine.storage.session import recode

MEMORY = "2G"
SELECTIONS = [None, "closed", "maximal", "generators"]
slow = pytest.mark.slow


@pytest.fixture
def crowd(monkeypatch):
    """Calling it leaves room for only so many labels. It gives the list of the slices that are then searched."""
    share, searched, run_of = resources.budget_of(Allowance.of({"memory": MEMORY})).labels, [], slices.Slices.run_of

    def noting(self, *args, **changes):
        searched.append(self.own)
        return run_of(self, *args, **changes)

    def leave(labels=48):
        for module in (alphabet, slices):
            monkeypatch.setattr(module, "BYTES_A_LABEL", share // labels - 100)
        monkeypatch.setattr(slices.Slices, "run_of", noting)
        return searched

    return leave


def rows(seed, number=60):
    """Each has some of three common labels, and most have rare ones. Even those in two rows overfill an alphabet."""
    draw = random.Random(seed)

    def row(i):
        rare = [f"r{i}", f"r{(i + 1) % number}", f"s{draw.randrange(3 * number)}"][: draw.choice([2, 2, 3])]
        return draw.sample([*rare, *draw.sample("abc", draw.choice([0, 0, 0, 1]))], len(rare))

    ring = [row(i) for i in range(number)]
    pairs = [[f"p{i}", f"p{i + 1}"][:: draw.choice([1, -1])] for i in range(number // 2)]
    return draw.sample(found := [*ring, *pairs, ring[0], ["a", "b"], ["a", "c", "once"]], len(found))


def as_graph(row):
    ends = [*pairwise(range(len(row))), (0, 2)][: 2 * len(row) - 3]
    return {"labels": row, "edges": [(a, b, "") for a, b in ends]}


RECORDS = {
    "itemset": list,
    "multiset": list,
    "sequence": lambda row: [[label] for label in row],
    "walk": walk.trail,
    "tree": lambda row: {"labels": row, "parents": [-1, 0, 0][: len(row)]},
    **dict.fromkeys(["graph", "clique"], as_graph),
}


def oracle_of(kind, records, **options):
    """The count that brute force gives a pattern, and all the counts."""
    if kind in graph.KINDS:
        shapes = graph.Shapes()
        counts = graph.mine(shapes, records, graph.KINDS[kind], False, **options)
        return lambda pattern: counts.get(shapes.number(graph.network(*pattern))), counts.values()
    if kind == "tree":
        counts = tree.mine([tree.nested(**record) for record in records], **options)
        return lambda pattern: counts.get(tree.nested(pattern.labels, pattern.parents)), counts.values()
    if kind == "sequence":
        records = [list(enumerate(record)) for record in records]
    mine = {"itemset": itemset.answer, "multiset": multiset.mine, "sequence": sequence.mine, "walk": walk.mine}[kind]
    counts = mine(records, **options)
    return counts.get, counts.values()


def answer(listing):
    return list(listing), listing.cut_tie


def compare(crowd, records, mine=vatmine.mine, labels=48, **options):
    expected = answer(mine(records, **options))
    searched = crowd(labels)
    found = mine(records, memory=MEMORY, threads=1, **options)
    assert answer(found) == expected and len(set(searched)) > 2
    return found


@pytest.mark.parametrize("only", SELECTIONS)
@pytest.mark.parametrize("kind", [pytest.param(kind, marks=() if kind == "itemset" else slow) for kind in RECORDS])
def test_each_kind_and_selection(kind, only, crowd):
    records = list(map(RECORDS[kind], rows(f"{kind} {only}")))
    options = {"only": only, "min_size": 1 if kind in (*graph.KINDS, "walk") else 2}
    threshold = {"min_count": 1} if only == "maximal" else {}
    found = compare(crowd, records, kind=kind, top=9, **options, **threshold)
    count_of, counts = oracle_of(kind, records, min_count=1, **options)
    assert [count_of(each.pattern) for each in found] == [each.count for each in found] == sorted(counts)[::-1][:9]


@pytest.mark.parametrize(("only", "min_count"), [("closed", 1), ("maximal", 1), ("maximal", 2)])
def test_a_late_slice_rules_out_a_pattern_of_common_labels(only, min_count, crowd):
    ring = [[f"u{i:02}", f"u{(i + 1) % 60:02}"] for i in range(60)]
    records = [*ring, *[["a"], ["b"], ["c"]] * 9, *[["a", "b", "z"], ["a", "c"]] * 2]
    found = compare(crowd, records, top=4, only=only, min_count=min_count, min_size=2)
    expected = itemset.in_order(itemset.answer(records, min_count, only, min_size=2))[:4]
    assert [(each.pattern, each.count) for each in found] == expected
    assert [pattern for pattern, _ in expected[:2]] == [("a", "c"), ("a", "b", "z")]


def test_a_slice_lists_more_closed_patterns_than_a_default_top(crowd):
    records = [*map(list, combinations("abcdefghi", 4)), *([f"u{i}", f"v{i}"] for i in range(90))]
    assert len(compare(crowd, records, labels=128, top=130, only="closed", min_size=4)) == 126


@slow
@pytest.mark.parametrize(
    "options",
    [
        {"exclude": ["a", "r3"]},
        {"include": ["a"], "top": 7},
        {"max_overlap": 0.3, "top": 1, "min_size": 3},
        {"predicate": lambda pattern: "b" not in pattern},
        {"algorithm": "apriori"},
        {"order": "breadth"},
        {"kind": "sequence", "min_events": 3, "top": 4},
        {"min_size": 4},
    ],
    ids=lambda options: next(iter(options)),
)
def test_other_options(options, crowd, monkeypatch):
    monkeypatch.setattr(recode, "MOST_DIRECT", 0)
    compare(crowd, rows(1, 120), labels=128, **{"top": 20, "min_size": 2, "min_count": 1} | options)


@slow
@pytest.mark.parametrize("options", [{"max_hops": 2}, {"label_sets": True}, {"directed": True, "kind": "dag"}])
def test_other_graphs(options, crowd):
    compare(crowd, list(map(as_graph, rows(2))), **{"kind": "graph", "top": 6, "min_size": 2} | options)


@pytest.mark.parametrize(
    "options",
    [
        {"sort_by": "wracc", "target_class": "x"},
        *(
            pytest.param(options, marks=slow)
            for options in (
                {"sort_by": "chi_square", "min_count": 1},
                {"sort_by": "wracc", "target_class": "x", "only": "closed"},
                {"sort_by": "p_value", "target_class": "y", "only": "generators", "min_size": 2},
                {"sort_by": "lift", "target_class": "x", "min_count": 2},
                {"sort_by": "impact"},
                {"sort_by": "impact", "ties": True},
            )
        ),
    ],
)
def test_a_top_by_a_measure(options, crowd):
    records, draw = rows(3), random.Random(3)
    sums = {"classes": [draw.choice("xy") for _ in records]}
    if options["sort_by"] == "impact":
        sums = {"outcomes": [draw.randrange(1000) for _ in records]}
    compare(crowd, records, top=8, **sums, **options)


@slow
@pytest.mark.parametrize("mine", [vatmine.mine, vatmine.mine_rules])
def test_a_top_by_value(mine, crowd, tmp_path):
    draw = random.Random(4)
    lines = (f"{i},{label},{draw.randrange(99)}" for i, row in enumerate(rows(4)) for label in row)
    (path := tmp_path / "a.csv").write_text("\n".join(["id,item,price", *lines]))
    compare(crowd, path, mine, id="id", item="item", value="price", top=5, sort_by="value")


@pytest.mark.parametrize("mine", [vatmine.mine, vatmine.mine_rules])
def test_ties_are_kept_if_they_fit_and_else_refused(mine, crowd):
    records = [*([f"u{i}", f"u{(i + 1) % 60}"] for i in range(60)), *[[f"x{i}", f"y{i}"] for i in range(4)] * 2]
    options = {"ties": True, "min_size": 2, "sort_by": "count"}
    assert len(compare(crowd, records, mine, top=2, **options)) == (4 if mine is vatmine.mine else 8)
    with pytest.raises(vatmine.BudgetError, match=r"that tie hold over \d+ labels.*leave out ties"):
        mine(records, top=9, memory=MEMORY, **options)


def test_ties_that_are_too_many_to_carry_are_found_at_once_if_all_labels_fit(crowd):
    ring = [[f"u{i}", f"u{(i + 1) % 60}"] for i in range(60)]
    assert len(compare(crowd, ring, labels=64, top=1, ties=True, min_size=2)) == 60


def test_an_answer_whose_labels_with_the_hubs_are_over_half_of_what_fits(crowd):
    records = [*[list("abcde")] * 20, *([f"u{i}"] for i in range(90))]
    assert len(compare(crowd, records, top=23, only="closed").run.alphabet) == 27


def test_an_answer_with_too_many_labels_is_refused(crowd):
    crowd()
    with pytest.raises(vatmine.BudgetError, match=r"patterns that rank first hold over \d+ labels.*lower top"):
        vatmine.mine(rows(5), top=80, memory=MEMORY)


def test_a_record_with_too_many_labels_is_refused(crowd):
    crowd()
    with pytest.raises(vatmine.BudgetError, match=r"share records with one .* give a higher min_count"):
        vatmine.mine([[f"u{i}" for i in range(60)]], top=3, min_size=2, memory=MEMORY)


@pytest.mark.parametrize(
    "options",
    [
        {},
        *(
            pytest.param(options, marks=slow)
            for options in ({"sort_by": "count"}, {"sort_by": "p_value", "min_confidence": 0.6}, {"kind": "sequence"})
        ),
    ],
)
def test_the_best_rules(options, crowd):
    assert len(compare(crowd, rows(6), vatmine.mine_rules, labels=56, top=8, **options)) == 8


def test_a_stored_top_has_only_its_own_labels_and_counts_any(crowd, tmp_path):
    records, options = rows(7), {"top": 9, "min_size": 2}
    expected = vatmine.mine(records, **options)
    crowd()
    vatmine.mine(records, session=tmp_path, memory=MEMORY, **options)
    with vatmine.open(tmp_path) as session:
        found = session.family()
        assert answer(found) == answer(expected) and session.verify() == []
        assert set(found.run.alphabet.values) == {label for each in expected for label in each.pattern}
        assert found.count(["once", "c"]) == 1


@pytest.mark.parametrize("min_size", [1, 2])
def test_selecting_from_a_top_heeds_the_labels_that_it_left_out(min_size, crowd, monkeypatch):
    records = [["a1", "a2"], *([f"b{i:02}", f"b{i:02}x", f"z{i}"][: 3 - i % 2] for i in range(60))]
    monkeypatch.setattr(stages, "MANY_LABELS", 0)
    crowd()
    found = vatmine.mine(records, top=2, min_size=min_size, exclude=["a2"], memory=MEMORY)
    expected = itemset.answer(records, 1, "closed", exclude=["a2"])
    closed = [each.pattern for each in found if each.pattern in expected]
    assert [each.pattern for each in found.closed().sorted()] == closed and len(closed) == (min_size == 1)
    assert len(found.generators()) == 2 * (min_size == 1)


@pytest.mark.parametrize(
    ("job", "killed"),
    [
        ("mine a.dat --top 9 --min-size 2 --only closed", True),
        pytest.param("mine a.dat --top 9 --min-size 2", False, marks=slow),
        pytest.param("rules a.dat --top 12", False, marks=slow),
        pytest.param("rules a.dat --top 12", True, marks=slow),
    ],
)
def test_a_stopped_search_goes_on_from_its_last_slice(job, killed, crowd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.dat").write_text("".join(" ".join(row) + "\n" for row in rows(8)))
    call(f"{job} -o expected.tsv")
    searched = crowd()
    call(f"{job} --memory {MEMORY} -o whole.tsv")
    unstopped = len(searched)
    calls = Slices(monkeypatch, 4, killed).finish(f"{job} --memory {MEMORY} --session s -o out.tsv")
    assert Path("out.tsv").read_text() == Path("expected.tsv").read_text()
    assert calls > 2 and len(searched) <= 2 * unstopped + 4 * calls
    with vatmine.open("s") as session:
        assert session.verify() == [] and not Path("s/parts").exists()
