"""Mining on a real scheduler with two worker processes, all on the loopback address."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from samples import KINDS, sample
from support import TINY, command, counts_of, mined

import vatmine
from vatmine.cluster import dispatch, link, worker

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")
QUIET = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}


@contextmanager
def started(**options):
    with distributed.LocalCluster(**QUIET, **options) as cluster:
        with distributed.Client(cluster, set_as_default=False) as client:
            yield client


@pytest.fixture(scope="module")
def client():
    with started(n_workers=2, threads_per_worker=2, memory_limit=0) as client:
        yield client


@pytest.fixture
def short_turns(monkeypatch):
    """Each turn is one step, so that searches are paused, taken up again and shared out."""
    monkeypatch.setattr(dispatch, "SHORTEST", 0)
    monkeypatch.setattr(dispatch, "LONGEST", 0)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", ["depth", "breadth"])
def test_every_kind_in_both_orders(client, kind, order):
    records, options = sample(kind)
    options["max_size"] = 3
    assert mined(records, **options, order=order, client=client) == mined(records, **options)


@pytest.mark.parametrize(
    "asked", [{}, {"only": "closed"}, {"only": "maximal"}, {"top": 30}, {"include": "a", "exclude": "b"}], ids=str
)
def test_searches_that_pause_and_share(client, short_turns, asked):
    records, options = sample("itemset")
    assert mined(records, **options, **asked, quantum=25, client=client) == mined(records, **options, **asked)


@pytest.mark.parametrize("only", ["closed", "maximal"])
@pytest.mark.parametrize("kind", ["tree", "graph"])
def test_trees_and_graphs_are_judged_as_on_one_machine(client, kind, only):
    records, options = sample(kind)
    wanted = counts_of(getattr(vatmine.mine(records, **options), only)())
    assert mined(records, **options, only=only, quantum=25, client=client) == wanted


@pytest.mark.parametrize("kind", ["itemset", "sequence"])
def test_maximal_candidates_are_judged_as_on_one_machine(client, monkeypatch, kind):
    records, options = sample(kind)
    wanted = mined(records, **options, only="maximal", max_size=100)
    monkeypatch.setattr("vatmine.kinds.itemset.MANY_ROWS", 0)
    assert mined(records, **options, only="maximal", quantum=25, client=client) == wanted


def test_a_turn_needs_nothing_from_the_last(client, short_turns, monkeypatch):
    turn = dispatch.Turn
    monkeypatch.setattr(dispatch, "Turn", lambda entries, _token, *rest: turn(entries, None, *rest))
    records, options = sample("itemset")
    assert mined(records, **options, quantum=50, client=client) == mined(records, **options)


@pytest.mark.parametrize("kind", ["itemset", "sequence", "tree", "graph"])
def test_many_records_are_counted_on_all_the_workers(client, kind, monkeypatch):
    shards, asked = set(), dispatch.ShardCount
    monkeypatch.setattr(dispatch, "CROWD", 0)
    monkeypatch.setattr(dispatch, "ShardCount", lambda *fields: shards.add(fields[1]) or asked(*fields))
    records, options = sample(kind)
    options["max_size"] = 2
    assert mined(records, **options, page_size=256, client=client) == mined(records, **options)
    assert len(shards) > 1


@pytest.mark.parametrize("store", ["lmdb", "flat"])
def test_a_session_is_left_as_on_one_machine(client, store, tmp_path):
    records, options = sample("itemset")
    family = vatmine.mine(records, **options, session=tmp_path / "there", store=store, client=client)
    assert counts_of(family) == mined(records, **options, session=tmp_path / "here", store=store)
    assert sorted(os.listdir(tmp_path / "there")) == sorted(os.listdir(tmp_path / "here"))
    until(lambda: not any(client.run(lambda: len(worker._searches)).values()))


def test_a_killed_worker(client, tmp_path):
    mark, here = tmp_path / "killed", os.getpid()

    def deadly(pattern):
        if os.getpid() != here and len(pattern) == 2 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return True

    records, options = sample("itemset")
    found = mined(records, **options, max_size=4, predicate=deadly, anti_monotone=True, client=client)
    assert mark.exists() and found == mined(records, **options, max_size=4)
    client.wait_for_workers(2)


def test_a_killed_client(client, tmp_path):
    script = """if True:
        import os, sys, vatmine
        from samples import sample
        from vatmine.cluster import dispatch
        from vatmine.search.checkpoints import Checkpointer
        dispatch.SHORTEST = dispatch.LONGEST = 0
        checkpoint = Checkpointer.checkpoint
        def fatal(self, frontier):
            checkpoint(self, frontier)
            if self._log.totals.patterns > 100:
                os.kill(os.getpid(), 9)
            self.checkpoint_due = 0
        Checkpointer.checkpoint = fatal
        records, options = sample("itemset")
        vatmine.mine(records, **options, session=sys.argv[1], cluster=sys.argv[2], quantum=2, checkpoint_interval=0.01)
    """
    words = [sys.executable, "-c", script, tmp_path / "run", client.scheduler.address]
    assert subprocess.run(words, cwd=Path(__file__).parents[1]).returncode == -signal.SIGKILL
    records, options = sample("itemset")
    wanted = mined(records, **options)
    with vatmine.open(tmp_path / "run") as session:
        assert 100 < len(session.family()) < len(wanted)
        assert counts_of(session.resume(client=client)) == wanted
    assert not list((tmp_path / "run").glob("vatmine-temp*"))


def test_a_worker_of_another_version(client, monkeypatch):
    monkeypatch.setattr(link, "VERSION", "0.0.1")
    with pytest.raises(vatmine.InputError, match=r"worker tcp://127.* and this is 0\.0\.1"):
        vatmine.mine([[1]], client=client)


def test_a_worker_that_cannot_see_the_session(client, tmp_path, monkeypatch):
    job = vatmine.cluster.Job.of
    monkeypatch.setattr(vatmine.cluster.Job, "of", lambda run, goal, _: job(run, goal, tmp_path / "elsewhere"))
    with pytest.raises(vatmine.InputError, match=r"cannot see .*elsewhere; give session"):
        vatmine.mine([[1]], client=client)


def test_a_scheduler_with_no_worker(monkeypatch):
    monkeypatch.setattr(link, "PATIENCE", 0.2)
    with started(n_workers=0) as client, pytest.raises(vatmine.InputError, match="has no worker"):
        vatmine.mine([[1]], client=client)


def test_an_unreachable_scheduler(tmp_path):
    (tmp_path / "a.dat").write_text("1 2\n")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        said = command("mine", tmp_path / "a.dat", "--cluster", address, status=2).stderr
    assert [line for line in said.splitlines() if "compiling" not in line] == [said.splitlines()[-1]]
    assert "no Dask scheduler answers" in said


@pytest.mark.parametrize("crowd", [0, dispatch.CROWD])
def test_sums_and_the_bar_reach_the_workers(client, crowd, monkeypatch):
    monkeypatch.setattr(dispatch, "CROWD", crowd)
    options = {"kind": "sequence", "classes": list("xyyxy" * 8), "outcomes": range(40), "max_size": 3, "top": 9}
    records = sample("sequence")[0]
    assert list(vatmine.mine(records, **options, page_size=256, client=client)) == list(
        vatmine.mine(records, **options)
    )


@pytest.mark.filterwarnings("ignore::vatmine.errors.Note")
@pytest.mark.parametrize("store", ["flat", "lmdb"])
def test_workers_see_the_records_that_a_run_is_on(client, store, tmp_path):
    records, options = sample("itemset")
    vatmine.mine(records[:30], session=tmp_path / "s", store=store, min_count=30)
    with vatmine.open(tmp_path / "s") as session:
        with pytest.raises(vatmine.Stopped):
            session.mine(time_limit=1e-9, **TINY, **options)
        session.add(records[30:])
        assert counts_of(session.resume(client=client)) == mined(records[:30], **options)
        assert counts_of(session.mine(client=client, **options)) == mined(records, **options)
