import random

import pytest
from oracles import itemset as oracle
from support import counts_of, mined

import vatmine

ROWS = ["cola,crisps", "cola,water", "water,nuts", "cola,nuts", "nuts"]
ABOVE = {"cola": {"drink"}, "water": {"drink"}, "crisps": {"snack"}, "nuts": {"snack"}}


def plain(pattern):
    return tuple(label for label in pattern if not any(label in ABOVE.get(other, ()) for other in pattern))


@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
@pytest.mark.parametrize("sizes", [range(1, 9), range(2, 3)])
def test_ancestors_are_judged_and_then_left_out(only, sizes, tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(ROWS))
    (tmp_path / "map.toml").write_text('[taxonomy]\ndrink = ["cola", "water"]\nsnack = ["crisps", "nuts"]\n')
    completed = [set(row.split(",")).union(*(ABOVE[label] for label in row.split(","))) for row in ROWS]
    wanted = {plain(pattern): count for pattern, count in oracle.answer(completed, 2, only).items()}
    options = {"format": "baskets", "map": tmp_path / "map.toml", "min_size": sizes[0], "max_size": sizes[-1]}
    found = mined(tmp_path / "a.csv", min_count=2, only=only, **options)
    assert found == {pattern: count for pattern, count in wanted.items() if len(pattern) in sizes}


@pytest.mark.parametrize("only", [None, "closed", "maximal"])
def test_sequences_pair_no_item_with_its_ancestor_within_an_event(only):
    rng, above = random.Random(3), {"b": "a", "c": "a", "y": "z", "a": "top"}

    def lineage(item):
        return {above[item], *lineage(above[item])} if item in above else set()

    def stripped(pattern):
        return tuple(tuple(sorted(set(event) - set().union(*map(lineage, event)))) for event in pattern)

    records = [[rng.sample("bcxy", rng.randint(1, 2)) for _ in range(3)] for _ in range(12)]
    completed = [[sorted(set(event).union(*map(lineage, event))) for event in record] for record in records]
    plain = mined(completed, kind="sequence", min_count=5, only=only)
    wanted = {stripped(pattern): count for pattern, count in plain.items() if only or stripped(pattern) == pattern}
    mapper = vatmine.Mapper(taxonomy={"a": ["b", "c"], "z": ["y"], "top": ["a"]})
    family = vatmine.mine(records, kind="sequence", min_count=5, only=only, map=mapper)
    assert counts_of(family) == wanted
    assert all(each.size == sum(map(len, each.pattern)) for each in family)
    assert any(len(event) > 1 for pattern in wanted for event in pattern)


def test_a_multiset_takes_no_taxonomy():
    with pytest.raises(vatmine.InputError, match="not multisets"):
        vatmine.mine([["b", "c"]], kind="multiset", map=vatmine.Mapper(taxonomy={"a": ["b", "c"]}))
