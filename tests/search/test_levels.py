"""Breadth first: the order of its levels, its trails, and what it does when a class is not found again."""

import pytest
from samples import EVERY_KIND, sample
from support import TINY, counts_of, mined

import vatmine
from vatmine.search.miner import Miner
from vatmine.storage.search import deepening
from vatmine.storage.search.tables import Tables
from vatmine.vat import trails
from vatmine.vat.search.workspace import Workspace

SHORT_TRAILS = {"page_size": 2000, "quantum": 20, "threads": 2}


def calls_of(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(args) or method(*args))
    return calls


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_no_class_but_the_root_gets_a_table(kind, monkeypatch):
    records, options = sample(kind)
    wanted = mined(records, **options)
    tables = calls_of(monkeypatch, Tables, "new")
    assert mined(records, **options, order="breadth", **SHORT_TRAILS) == wanted
    assert len(tables) == 1


@pytest.mark.parametrize("kind", ["sequence", "multiset"])
@pytest.mark.parametrize("tuning", [{}, SHORT_TRAILS, TINY | {"arena_size": 3000}])
def test_each_level_ends_before_the_next_begins(kind, tuning):
    records, options = sample(kind, 20)
    sizes = [each.size for each in vatmine.mine(records, **options, max_size=4, order="breadth", **tuning)]
    assert sizes == sorted(sizes) and sizes[-1] == 4


def test_itemsets_are_not_finished_ahead_of_their_level():
    records = [[item for item in range(7) if bits >> item & 1] for bits in range(1, 128)]  # nothing can be folded
    sizes = [each.size for each in vatmine.mine(records, min_count=1, order="breadth")]
    assert sizes == sorted(sizes) and len(sizes) == 127


@pytest.mark.parametrize("kind", ["itemset", "sequence"])
def test_a_class_that_is_not_found_again_gets_pages_of_its_own(kind, monkeypatch):
    records, options = sample(kind, 20)
    wanted, deepen = mined(records, **options, max_size=4), Workspace.deepen

    def with_a_changed_node(workspace, trail, marks):
        size = marks[trails.READ] + trails.NODE + 2
        is_changed = marks[trails.HEIGHT] < marks[trails.REACH]
        trail[size] += is_changed
        status = deepen(workspace, trail, marks)
        trail[size] -= is_changed
        return status

    monkeypatch.setattr(Workspace, "deepen", with_a_changed_node)
    set_apart = calls_of(monkeypatch, deepening, "set_apart")
    assert mined(records, **options, max_size=4, order="breadth", quantum=5) == wanted
    assert len(set_apart) > 5


@pytest.mark.parametrize("later", [{}, {"arena_size": 400}], ids=["same arena", "smaller arena"])
def test_trails_are_resumed(later, tmp_path, monkeypatch):
    records, options = sample("sequence", 20)
    options["max_size"] = 4
    wanted, accept, deep = mined(records, **options), Miner._accept, []

    def stopping(miner, worker, step):
        accept(miner, worker, step)
        deep.extend(ids for ids in step.held if ids.trail and ids.trail.height == 2)
        if len(deep) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Miner, "_accept", stopping)
        vatmine.mine(records, **options, order="breadth", session=tmp_path, **SHORT_TRAILS)
    with vatmine.open(tmp_path) as session:
        assert 0 < len(session.family(1)) < len(wanted) and session.verify() == []
        assert counts_of(session.resume(**later)) == wanted


@pytest.mark.parametrize("kind", EVERY_KIND)
@pytest.mark.parametrize("query", [{"only": "closed"}, {"only": "maximal"}, {"top": 30, "min_size": 2}])
def test_selections_are_those_of_depth_first(kind, query):
    records, options = sample(kind, 20)
    assert mined(records, **options, **query, order="breadth", **SHORT_TRAILS) == mined(records, **options, **query)


def test_the_way_to_a_long_pattern_is_not_retraced_whole(monkeypatch):
    followed = calls_of(monkeypatch, Workspace, "deepen")
    assert len(mined([["a"] * 200], kind="sequence", min_count=1, order="breadth")) == 200
    assert max(marks[trails.REACH] for *_, marks in followed) == deepening.HIGHEST
