"""Families and sessions used from several threads, and from forked children."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

import vatmine
from vatmine.storage.family.log import BlockLog

RECORDS = [np.flatnonzero(row).tolist() for row in np.random.default_rng(0).random((60, 7)) < 0.55]
ON_DISK = ["lmdb", "hdf5", "flat"]
QUERIES = [
    lambda family: family.count([0, 1]),
    lambda family: family.count(range(7)),
    lambda family: family.records([2, 3]),
    lambda family: [(each.pattern, each.count) for each in family.sorted()],
    lambda family: sorted(each.pattern for each in family.closed()),
    lambda family: sorted(each.pattern for each in family.maximal()),
    lambda family: sorted(family.rules(0.5)),
    lambda family: sorted(family.rules(0.7)),
    lambda family: sorted(family.rules(minimal=True)),
    lambda family: sorted((each.pattern, each.count) for each in family.recount(RECORDS[:20])),
]
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")]


def answers(family):
    return [query(family) for query in QUERIES]


@pytest.fixture(scope="module")
def expected():
    return answers(vatmine.mine(RECORDS, min_count=4))


@pytest.fixture(params=[*ON_DISK, *[f"scratch {store}" for store in (*ON_DISK, "memory")]])
def family(request, tmp_path):
    """In a session, or else with every page spilled to scratch."""
    *scratch, store = request.param.split()
    place = {"buffer_size": 1, "temp_dir": tmp_path} if scratch else {"session": tmp_path / "session"}
    return vatmine.mine(RECORDS, min_count=4, store=store, **place)


@contextmanager
def child(job):
    """Forks at once. The child runs the job when the function that this yields is called, which gives the result."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def serve():
        while theirs.recv():
            theirs.send(job())

    def ask():
        ours.send(True)
        assert ours.poll(120)
        return ours.recv()

    process = context.Process(target=serve)
    process.start()
    theirs.close()
    try:
        yield ask
    finally:
        process.kill()
        process.join()


@contextmanager
def mining(session):
    """Meanwhile another thread is in the middle of a run."""
    began, may_end = threading.Event(), threading.Event()

    def predicate(_):
        began.set()
        return may_end.wait(120)

    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(session.mine, min_count=20, predicate=predicate)
        try:
            assert began.wait(120)
            yield
        finally:
            may_end.set()
        assert len(run.result()) == len(vatmine.mine(RECORDS, min_count=20))


def test_threads_query_one_family(family, expected):
    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(lambda query: query(family), QUERIES * 3)) == expected * 3
    if family.run.durable:
        session = vatmine.open(family.run.session.folder)
        assert session.verify() == [] and answers(session.family()) == expected
        assert len(session.state_of(1).derived) == len(family.run.state.derived) >= 6


@pytest.mark.parametrize("store", ON_DISK)
def test_threads_mine_query_and_close_one_session(store, tmp_path, expected):
    vatmine.mine(RECORDS, min_count=4, store=store, session=tmp_path)
    session, thresholds = vatmine.open(tmp_path), range(5, 10)
    with ThreadPoolExecutor(12) as pool:
        asked = [pool.submit(lambda query: (query(session.family(1)), session.close()), query) for query in QUERIES]
        sizes = list(pool.map(lambda least: len(session.mine(min_count=least)), thresholds))
        assert [each.result()[0] for each in asked] == expected
    assert sizes == [sum(count >= least for _, count in expected[3]) for least in thresholds]
    again = vatmine.open(tmp_path)
    assert again.verify() == [] and sorted(len(again.family(run)) for run in range(2, 7)) == sorted(sizes)


@forks
def test_a_child_and_its_parent_both_query(family, expected):
    QUERIES[0](family)
    with child(lambda: answers(family)) as ask:
        assert ask() == expected
        assert answers(family) == expected
        assert ask() == expected


@forks
@pytest.mark.parametrize("store", ON_DISK)
def test_a_child_of_a_writer_neither_writes_nor_keeps_the_lock(store, tmp_path, expected):
    vatmine.mine(RECORDS, min_count=4, store=store, session=tmp_path)
    session = vatmine.open(tmp_path)
    family = session.family()

    def job():
        try:
            return answers(family), len(session.mine(min_count=4))
        except vatmine.InputError as error:
            return answers(family), "being written by" in str(error)

    with ExitStack() as stack:
        with mining(session):
            ask = stack.enter_context(child(job))
            assert ask() == (expected, True)
            assert answers(family) == expected
        assert len(vatmine.open(tmp_path).mine(min_count=4)) == len(family)
        assert ask() == (expected, len(family))
    assert vatmine.open(tmp_path).verify() == []


@forks
def test_a_child_does_not_wait_for_a_thread_that_was_making_rules(family, expected, monkeypatch):
    began, may_end, parent, add = threading.Event(), threading.Event(), os.getpid(), BlockLog.add

    def slowly(log, patterns):
        if os.getpid() == parent and log.columns:
            began.set()
            may_end.wait(120)
        add(log, patterns)

    monkeypatch.setattr(BlockLog, "add", slowly)
    with ThreadPoolExecutor(1) as pool:
        rules = pool.submit(QUERIES[6], family)
        try:
            assert began.wait(120)
            with child(lambda: answers(family)) as ask:
                assert ask() == expected
        finally:
            may_end.set()
        assert rules.result() == expected[6]


@forks
def test_a_child_that_exits_normally_removes_only_its_own_folders(tmp_path):
    script = """
import os, sys, vatmine
from pathlib import Path
from vatmine.storage.session.locks import lock_writer
family = vatmine.mine([[1, 2], [1, 2], [1]], min_count=2, buffer_size=1, temp_dir=".")
with lock_writer(Path("session")):
    before = set(Path().rglob("*"))
    if not os.fork():
        sys.exit(0 if len(family.closed()) == 2 and set(Path().rglob("*")) > before else 1)
    assert os.wait()[1] == 0 and set(Path().rglob("*")) == before
    try:
        lock_writer(Path("session")).__enter__()
    except vatmine.InputError:
        print(family.count([1, 2]))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "2\n", done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["session"]
