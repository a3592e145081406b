"""Mining multisets, against brute force."""

import pytest
from hypothesis import given
from oracles import multiset as oracle
from ordered import questions, seeds, tunings
from support import mined, quick


@quick(50)
@given(seeds, tunings)
def test_agrees_with_the_oracle(rng, tuning):
    labels = rng.choice(["ab", "aabc", "aabbcdef"])
    records = [rng.choices(labels, k=rng.randint(1, 8)) for _ in range(rng.randint(1, 7))]
    options = questions(rng, "".join(map("".join, records)))
    assert mined(records, kind="multiset", **options, **tuning) == oracle.mine(records, **options)


@pytest.mark.parametrize("only", ["closed", "maximal"])
def test_a_long_shared_bag_is_not_reached_through_its_parts(only):
    shared = [*range(60), *range(0, 60, 2), 7, 7]
    found = mined([[*shared, 0], [99, *shared[::-1]]], kind="multiset", min_count=2, only=only)
    assert found == {tuple(sorted(shared)): 2}


def test_the_events_of_a_sequence_make_one_bag(tmp_path):
    (tmp_path / "a.spmf").write_text("1 2 -1 1 -1 -2\n1 -1 3 -1 1 -1 -2\n")
    assert mined(tmp_path / "a.spmf", kind="multiset", min_count=2) == {("1",): 2, ("1", "1"): 2}
