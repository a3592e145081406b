"""Maximal lists whose last test comes after the search: that no other candidate contains them."""

import random
from itertools import pairwise
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import itemset as itemset_oracle
from oracles import sequence as sequence_oracle
from support import TINY, mined, quick

import vatmine
from vatmine.family import containment
from vatmine.kinds import itemset
from vatmine.vat.bulk.family.trie import Trie, most_nodes
from vatmine.vat.patterns import codes_of
from vatmine.vat.sequence.layout import JOIN

events = st.lists(st.sets(st.integers(0, 3), min_size=1).map(sorted), min_size=1, max_size=5)


def code_of(pattern):
    return [word for event in pattern for label in event for word in (JOIN, label)[label == event[0] :]]


def is_part(pattern, longer):
    later = iter(longer)
    return all(any(set(event) <= set(other) for other in later) for event in pattern)


def struck_among(held, longer):
    codes = codes_of(map(code_of, held))
    trie = Trie(most_nodes(codes), 4)
    leaves = trie.add(codes)
    trie.strike_parts_of(codes_of(map(code_of, longer)))
    return trie.is_struck(leaves).tolist()


@quick(150)
@given(st.lists(events, min_size=1, max_size=2), st.integers(1, 5), st.randoms(use_true_random=True))
def test_a_trie_strikes_just_the_parts_of_longer_codes(longer, size, rng):
    def pattern():
        cuts = [0, *sorted(rng.sample(range(1, size), rng.randint(size > 4, size - 1))), size]
        return [sorted(rng.sample(range(4), end - start)) for start, end in pairwise(cuts)]

    held = [pattern() for _ in range(100)]
    assert struck_among(held, longer) == [any(is_part(each, other) for other in longer) for each in held]


@pytest.mark.parametrize("event", [[0], [0, 1, 2]])
def test_repeated_events_are_matched_in_one_way_only(event):
    assert struck_among([[event] * 100, [event] * 99 + [[3], *[[3]] * (len(event) - 1)]], [[event] * 200]) == [
        True,
        False,
    ]


@quick(60)
@given(st.lists(st.sets(st.sampled_from("abcdefgh"), min_size=1), min_size=1, max_size=25), st.data())
def test_itemsets_of_many_rows_agree_with_the_oracle(records, data):
    options = {"min_count": data.draw(st.integers(1, 4)), "only": "maximal", "min_size": data.draw(st.integers(1, 3))}
    tuning = TINY | {"arena_size": data.draw(st.sampled_from([100, 400, 1500]))}
    with patch.object(itemset, "MANY_ROWS", 0):
        assert mined(list(map(sorted, records)), **options, **tuning) == itemset_oracle.answer(records, **options)


def test_a_size_that_outgrows_memory_is_judged_a_load_at_a_time(monkeypatch):
    rng = random.Random(5)
    records = [[(time, [rng.randrange(6)]) for time in range(rng.randint(3, 9))] for _ in range(40)]
    monkeypatch.setattr(containment, "MOST_BYTES", 1)
    monkeypatch.setattr("vatmine.storage.family.log.PAGE_BYTES", 200)
    found = mined(records, kind="sequence", min_count=2, only="maximal", quantum=20)
    assert found == sequence_oracle.mine(records, min_count=2, only="maximal")


def test_long_equal_records_of_two_labels_are_pruned():
    record = random.Random(1).choices("ab", k=80)
    family = vatmine.mine([[[label] for label in record]] * 3, kind="sequence", min_count=2, only="maximal")
    assert [each.pattern for each in family] == [tuple((label,) for label in record)]
