"""The classes on the way to a long pattern share its code, in memory and in checkpoints."""

import threading
import tracemalloc

import numpy as np
import pytest
from samples import sample
from support import mined

import vatmine
from vatmine.errors import BudgetError
from vatmine.family import parents
from vatmine.search import plan
from vatmine.storage import metatable
from vatmine.storage.search.tables import Tables
from vatmine.vat.search.classes import class_of, members_of


def _tables():
    return Tables(None, threading.Condition(), 1, 1 << 20)


def test_a_path_and_its_checkpoint_grow_with_the_length_and_not_its_square():
    length, tables, table = 4000, _tables(), None
    tracemalloc.start()
    for size in range(length + 1):
        table = tables.new(class_of(0, np.arange(size), size, members_of(np.ones(1), np.ones(1))), table)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    page, other = tables.save([tables.claim(table, 0, 1)]), _tables()
    assert held < plan.BYTES_A_TABLE * length and len(page) < 200 * length
    restored = other[other.restore(page)[0].table]
    assert all(
        np.array_equal(a.cls.words, b.cls.words) for a, b in zip(table.lineage(), restored.lineage(), strict=True)
    )
    assert restored.cls.code.tolist() == list(range(length))


@pytest.mark.parametrize("kind", ["itemset", "sequence", "tree", "graph"])
@pytest.mark.parametrize("order", ["depth", "breadth"])
def test_shared_codes_change_no_answer(kind, order, monkeypatch):
    records, options = sample(kind, 20)
    wanted = mined(records, **options, max_size=4)
    monkeypatch.setattr(metatable, "STEM_WORDS", 2)
    monkeypatch.setattr("vatmine.search.frontier.QUEUE_PAGE", 5)
    assert mined(records, **options, max_size=4, order=order, quantum=3) == wanted


def test_patterns_too_long_for_the_budget_are_refused(monkeypatch):
    monkeypatch.setattr(plan, "BYTES_A_TABLE", 1 << 20)
    with pytest.raises(BudgetError, match="grow past a size"):
        mined([["a"] * 99], kind="sequence", min_count=1, memory="192M", quantum=5)
    assert len(mined([["a"] * 99], kind="sequence", min_count=1, memory="192M", quantum=5, max_size=9)) == 9


def test_the_equal_parents_of_a_long_pattern_are_sorted_once_and_too_many_are_refused(monkeypatch):
    chains = [{"labels": ["a"] * nodes, "parents": list(range(-1, nodes - 1))} for nodes in (20, 40, 60)]
    monkeypatch.setattr(parents, "PARENT_WORDS", 100)
    family = vatmine.mine(chains, min_count=1)
    assert sorted(each.size for each in family.closed()) == [20, 40, 60]
    assert sorted(each.size for each in family.generators()) == [21, 41]
    object.__setattr__(family.run.budget, "work", 40_000)
    monkeypatch.setattr("vatmine.family.hash_join.MOST_LOADS", 0)  # by digests, few parents are formed at all
    with pytest.raises(BudgetError, match="sub-patterns"):
        family.maximal()
