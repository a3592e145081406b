"""`add` and `drop` when each write in turn fails, or is the last before a kill: all of it happens, or none."""

import itertools
import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from support import counts_of, mined

import vatmine
from vatmine.errors import StorageError
from vatmine.storage.backends.flat import FlatStorage
from vatmine.storage.backends.lmdb import LmdbStorage

pytestmark = pytest.mark.filterwarnings("ignore::vatmine.errors.Note")
OPTIONS = {"id": "id", "item": "item", "min_count": 1}
FIRST = {"id": [1, 1, 2, 3], "item": list("abab")}
MORE = {"id": [2, 4], "item": list("cc")}
BEFORE, AFTER = [["a", "b"], ["a"], ["b"]], [["a", "b"], ["a", "c"], ["b"], ["c"]]
WRITES = [*itertools.product([FlatStorage, LmdbStorage], ["put", "delete", "commit"]), (Path, "rename")]


def fail():
    raise StorageError("the disk is full")


def kill():
    os._exit(9)


def with_fault(work, folder, step, fault):
    """Whether the work got to the write with this number."""
    steps = itertools.count()

    def faulty(write):
        def call(self, *args):
            if folder in getattr(self, "folder", self).parents and next(steps) == step:
                fault()
            return write(self, *args)

        return call

    if fault is kill and (child := os.fork()):
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    try:
        with pytest.MonkeyPatch.context() as patch, suppress(StorageError), vatmine.open(folder) as session:
            for owner, name in WRITES:
                patch.setattr(owner, name, faulty(getattr(owner, name)))
            work(session)
    finally:
        if fault is kill:
            os._exit(0)
    return next(steps) > step


def faulted(work, fault, tmp_path):
    for step in itertools.count():
        folder = shutil.copytree(tmp_path / "s", tmp_path / str(step))
        is_hit = with_fault(work, folder, step, fault)
        with vatmine.open(folder) as session:
            assert session.verify() == []
            yield session
        assert {path.name for path in folder.glob("store*")} == {"store"}
        if not is_hit:
            return


forking = [pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"), pytest.mark.slow]
faults = pytest.mark.parametrize("fault", [fail, pytest.param(kill, marks=forking)])
stores = pytest.mark.parametrize("store", [pytest.param("lmdb", marks=pytest.mark.slow), "flat"])


@faults
@stores
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_add_is_all_or_nothing(store, fault, tmp_path):
    vatmine.mine(FIRST, session=tmp_path / "s", store=store, **OPTIONS)
    seen = set()
    for session in faulted(lambda session: session.add(MORE), fault, tmp_path):
        seen.add(records := session.info()["records"])
        assert counts_of(session.family(1)) == mined(BEFORE, min_count=1)
        if records == 3:
            session.add(MORE)
        assert counts_of(session.mine(min_count=1)) == mined(AFTER, min_count=1)
    assert seen == {3, 4}


@faults
@stores
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_drop_is_all_or_nothing(store, fault, tmp_path):
    vatmine.mine(FIRST, session=tmp_path / "s", store=store, **OPTIONS)
    with vatmine.open(tmp_path / "s") as session:
        session.add(MORE)
        session.mine(min_count=1)
    seen = set()
    for session in faulted(lambda session: session.drop(1), fault, tmp_path):
        seen.add(runs := len(session.info()["runs"]))
        assert counts_of(session.family(2)) == mined(AFTER, min_count=1)
        if runs == 2:
            assert counts_of(session.family(1)) == mined(BEFORE, min_count=1)
        assert counts_of(session.mine(min_count=2)) == mined(AFTER, min_count=2)
    assert seen == {1, 2}
