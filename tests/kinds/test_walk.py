"""Mining walks, against brute force."""

from collections import Counter

import pytest
from hypothesis import given
from oracles import walk as oracle
from ordered import questions, seeds, tunings
from support import mined, quick

import vatmine


def multigraphs(rng):
    labels, latest = rng.choice(["ab", "abc", "aabbcd", "aaabbbcdefg"]), rng.choice([2, 4, 9])
    return [
        [(*rng.choices(labels, k=2), rng.randint(1, latest)) for _ in range(rng.randint(1, 8))]
        for _ in range(rng.randint(1, 5))
    ]


@quick(60)
@given(seeds, tunings)
def test_multigraphs(rng, tuning):
    records = multigraphs(rng)
    options = questions(rng, [vertex for record in records for edge in record for vertex in edge[:2]])
    assert mined(records, kind="walk", **options, **tuning) == oracle.mine(records, **options)


@quick(30)
@given(seeds, tunings)
def test_trails(rng, tuning):
    trails = [rng.choices("aabbcde", k=rng.randint(1, 7)) for _ in range(rng.randint(1, 6))]
    options = questions(rng, "".join(map("".join, trails)))
    assert mined(trails, kind="walk", **options, **tuning) == oracle.mine(list(map(oracle.trail, trails)), **options)


@quick(15)
@given(seeds)
def test_occurrences_are_the_edges_at_which_a_match_ends(rng):
    records, expected = multigraphs(rng), Counter()
    for record in records:
        expected.update({pattern: len(edges) for pattern, edges in oracle.ends(record).items()})
    family = vatmine.mine(records, kind="walk", min_count=1, occurrences=True)
    assert {found.pattern: found.occurrences for found in family} == expected


@pytest.mark.parametrize("record_of", [list, oracle.trail])
def test_six_trails(record_of):
    trails = ["pqrpqsr", "qrpqsr", "rps", "pqrtqr", "rpsrtrt", "qst"]
    family = vatmine.mine(map(record_of, trails), kind="walk", min_count=2, max_size=1, occurrences=True)
    found = {found.pattern: (found.count, found.occurrences) for found in family}
    assert [found["p", last] for last in "rqst"] == [(4, 7), (3, 5), (4, 4), (2, 3)]


def test_rare_vertices_carry_walks_and_stay_apart():
    records = [
        [("a", "u", 1), ("u", "b", 2), ("v", "c", 3)],
        [("a", "w", 1), ("w", "b", 2), ("x", "c", 3)],
    ]
    assert mined(records, kind="walk", min_count=2) == {("a", "b"): 2}


@pytest.mark.parametrize("text", ["1 -1 2 -1 -2\n1 -1 2 3 -1 -2\n", "1 1 -1 -2\n1 2 -1 3 4 -1 -2\n"])
def test_events_of_several_items_are_not_a_trail(tmp_path, text):
    (tmp_path / "a.spmf").write_text(text)
    with pytest.raises(vatmine.InputError, match="record 2: it has several items at one time"):
        vatmine.count(tmp_path / "a.spmf", kind="walk", min_count=1)
