"""Ranked runs that are killed, that began without sums, that match records afresh, or that are refused."""

import signal
import subprocess
import sys

import pytest
from samples import sample
from support import TINY

import vatmine
from vatmine.kinds.graph import Graph
from vatmine.kinds.tree import Tree
from vatmine.search.miner import Miner

pytestmark = pytest.mark.slow

CLASSES = list("xyyxy" * 8)
RANKED = {"classes": CLASSES, "target_class": "x", "top": 8, "max_size": 4}
CHILD = f"""
import os, sys, time
import vatmine, vatmine.search.checkpoints as checkpoints

def slow(results, blocks, accept=checkpoints.Checkpointer.accept):
    accept(results, blocks)
    time.sleep(0.012)
    if results._run.state.best and results._run.state.bar:
        os.kill(os.getpid(), 9)

checkpoints.Checkpointer.accept, checkpoints.RARITY = slow, 1
tuning = dict(session=sys.argv[1], quantum=4, checkpoint_interval=0)
vatmine.mine({sample("sequence")[0]}, kind="sequence", **tuning, **{RANKED})
"""


def test_a_ranked_run_is_killed_after_its_bar_has_risen(tmp_path):
    assert subprocess.run([sys.executable, "-c", CHILD, tmp_path], timeout=60).returncode == -signal.SIGKILL
    with vatmine.open(tmp_path) as session:
        assert list(session.resume()) == list(vatmine.mine(sample("sequence")[0], kind="sequence", **RANKED))


def test_a_search_that_began_without_sums_goes_on_without(tmp_path, monkeypatch):
    records, options = sample("tree")
    options |= {"classes": CLASSES, "max_size": 3}

    def checkpoint_then_stop(miner, worker, step, accept=Miner._accept):
        accept(miner, worker, step)
        raise vatmine.Stopped("stopped")

    with monkeypatch.context() as patch, pytest.raises(vatmine.Stopped):
        patch.setattr(Tree, "summed_driver", lambda kind: None)
        patch.setattr("vatmine.search.miner.Miner._accept", checkpoint_then_stop)
        vatmine.mine(records, **options, session=tmp_path, quantum=3, threads=1)
    with vatmine.open(tmp_path) as session:
        assert session.family().total and not session.family().log.columns
        assert list(session.resume().sorted()) == list(vatmine.mine(records, **options).sorted())


@pytest.mark.parametrize(("kind", "cls"), [("graph", Graph), ("clique", Graph), ("tree", Tree)])
@pytest.mark.parametrize("tuning", [{}, TINY], ids=["arena", "spilling"])
def test_records_with_too_many_embeddings_are_added_up_too(kind, cls, tuning, monkeypatch):
    records, options = sample(kind)
    options |= {"classes": CLASSES, "max_size": 3, "min_count": 5}
    monkeypatch.setattr(cls, "cap", 0)
    summed = list(vatmine.mine(records, **options, **tuning).sorted())
    monkeypatch.setattr(cls, "summed_driver", lambda kind: None)
    assert summed and summed == list(vatmine.mine(records, **options).sorted())


@pytest.mark.parametrize("only", [None, "closed"])
def test_the_top_under_a_taxonomy(only, tmp_path):
    (tmp_path / "map.toml").write_text('[taxonomy]\nab = ["a", "b"]\n')
    records = [record[:3] for record in sample("sequence")[0]]
    options = {"kind": "sequence", "map": tmp_path / "map.toml", "only": only, **RANKED}
    every = vatmine.mine(records, **options | {"top": None, "min_count": 1})
    assert list(vatmine.mine(records, **options)) == list(every)[:8]


def test_growth_rate_says_which_class_it_favours():
    family = vatmine.mine(
        [["a"], ["a", "b"], ["b"], ["b"]], classes=["ill", "ill", "well", "well"], min_count=1
    ).sorted()
    assert [(each.growth_rate, each.favours) for each in family][:2] == [(2, "well"), (float("inf"), "ill")]
    assert "2 (well)" in family.preview()[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": list("xyz"), "target_class": "w"}, "no record has the class 'w'.*'x', 'y', 'z'"),
        ({"target_class": "x"}, "needs records with classes"),
        ({"classes": list("xyz"), "sort_by": "chi_square"}, "among 3 classes needs a threshold"),
        ({"classes": list("xyz"), "sort_by": "wracc"}, "needs a target"),
        ({"sort_by": "impact"}, "needs an outcome"),
        ({"classes": list("xyz"), "target_class": "x", "sort_by": "lift"}, "needs a threshold"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(vatmine.InputError, match=message):
        vatmine.mine([["a"], ["a", "b"], ["b"]], **options)
