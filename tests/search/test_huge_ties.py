"""A top over entries that fold thousands of labels."""

from collections import Counter
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import mined, quick

import vatmine
from vatmine.vat.search.blocks import Totals

tallies = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 6), st.integers(1, 2), st.integers(1, 2)), max_size=40)


@quick(100)
@given(tallies, st.integers(1, 5), st.integers(1, 9))
def test_runs_of_tallies_add_up_as_each_does_alone(rows, min_size, max_size):
    wanted = Totals(Counter())
    for size, folded, entries, counts in rows:
        for chosen in range(folded + 1):
            if min_size <= size + chosen <= max_size:
                wanted.by_size[size + chosen] += comb(folded, chosen) * entries
                wanted.support_sum += comb(folded, chosen) * counts
    totals = Totals()
    totals.add(np.array(rows, np.int64).reshape(-1, 4), min_size, max_size)
    assert totals.to_json() == wanted.to_json()


def test_the_top_of_long_equal_records_totals_only_sizes_that_can_be_in_it():
    family = vatmine.mine([range(600)] * 2 + [[600]], top=100)
    assert [each.pattern for each in family] == [(label,) for label in range(100)]
    assert vatmine.count([range(600)] * 2, min_count=2).patterns == 2**600 - 1


@pytest.mark.parametrize("options", [{}, {"min_size": 3}, {"include": [2]}, {"include": [0, 4], "min_size": 4}])
def test_the_largest_pattern_of_a_top_is_found(options):
    """Each subset of the first labels ranks before any other, so the bound on size is reached."""
    records = [range(size) for size in range(1, 6)]
    ranked = list(mined(records, min_count=1, **options).items())
    ranked.sort(key=lambda each: (-each[1], len(each[0]), each[0]))
    for top in range(1, len(ranked) + 1):
        family = vatmine.mine(records, top=top, **options)
        assert [(each.pattern, each.count) for each in family] == ranked[:top]
        assert family.cut_tie == (top < len(ranked) and ranked[top][1] == ranked[top - 1][1])


def test_long_codes_are_read_in_order():
    labels = [f"i{label}" for label in range(300)]
    records = [labels[:size] for size in (300, 300, 200, 100)]
    assert mined(records, min_count=2, only="closed") == {
        tuple(sorted(labels[:size])): count for size, count in ((300, 2), (200, 3), (100, 4))
    }


def test_a_tie_that_is_kept_stays_folded():
    family = vatmine.mine([range(200)] * 2 + [[200, 201]], top=5, ties=True, min_size=2)
    assert family.total == 2**200 - 201


@pytest.mark.parametrize("kind", ["sequence", "multiset"])
def test_a_tie_that_is_cut_at_or_near_the_end_of_a_size_is_noticed(kind):
    records = [list(range(12))] * 2
    for top, largest in [(11, 1), (12, 1), (13, 2)]:
        family = vatmine.mine(records, kind=kind, top=top, quantum=3)
        assert family.cut_tie and len(family) == top
        assert max(each.size for each in family) == largest


@pytest.mark.parametrize("kind", ["sequence", "multiset"])
@pytest.mark.parametrize("min_size", [1, 3])
def test_a_top_that_is_one_chain_reaches_its_bound_on_size(kind, min_size):
    family = vatmine.mine([[[0]] * 12 if kind == "sequence" else [0] * 12] * 2, kind=kind, top=5, min_size=min_size)
    assert [each.size for each in family] == list(range(min_size, min_size + 5)) and family.cut_tie


@pytest.mark.parametrize("kind", ["sequence", "multiset"])
def test_the_labels_settle_a_top_before_a_deep_tie_is_searched(kind):
    family = vatmine.mine([range(500)] * 2 + [[0, 1]], kind=kind, top=100, time_limit=60)
    assert Counter((each.size, each.count) for each in family) == {(1, 3): 2, (2, 3): 1, (1, 2): 97}
