"""Fail each write of a short run in turn, lose what was not committed, and resume."""

import errno
import itertools
import json
import math
import os
import time

import pytest
from samples import sample
from support import counts_of, mined

import vatmine
from vatmine.search import checkpoints as ledger
from vatmine.search.miner import Miner
from vatmine.storage import Storage
from vatmine.storage.session import folder as vault

pytestmark = pytest.mark.slow


class Disk:
    """What survives a power cut: the pages as they were at the last commit, less any deleted since."""

    def __init__(self):
        self.pages, self.manifest, self.writes, self.fails_at = {}, None, 0, None


class Unreliable(Storage):
    def __init__(self, disk, lasting):
        self.disk, self.lasting, self.unsynced = disk, lasting, {}

    def _write(self):
        self.disk.writes += 1
        failing = self.disk.fails_at is not None and self.disk.writes >= self.disk.fails_at
        if failing and (self.lasting or self.disk.writes == self.disk.fails_at):
            raise vatmine.StorageError("the disk is full")

    def put(self, key, page):
        self._write()
        assert key not in self.unsynced and key not in self.disk.pages, f"{key} is written twice"
        self.unsynced[key] = bytes(page)

    def get(self, key):
        return self.unsynced[key] if key in self.unsynced else self.disk.pages[key]

    def delete(self, keys):
        for key in keys:
            self._write()
            self.unsynced.pop(key, None)
            self.disk.pages.pop(key, None)

    def keys(self, prefix=""):
        return (key for key in [*self.disk.pages, *self.unsynced] if key.startswith(prefix))

    def commit(self, manifest):
        self._write()
        self.disk.pages |= self.unsynced
        self.unsynced = {}
        self._write()
        self.disk.manifest = manifest

    def manifest(self):
        return self.disk.manifest

    def close(self):
        self.unsynced = {}


CASES = {
    "depth": ("itemset", {"min_count": 9}),
    "breadth": ("itemset", {"min_count": 14, "order": "breadth"}),
    "apriori": ("itemset", {"min_count": 9, "algorithm": "apriori"}),
    "top": ("sequence", {"top": 15, "min_size": 3}),
    "join": ("tree", {"min_count": 20, "only": "closed"}),
}


@pytest.mark.parametrize("lasting", [True, False], ids=["power cut", "one failure"])
@pytest.mark.parametrize("case", CASES)
def test_each_write_fails_in_turn(case, lasting, tmp_path, monkeypatch):
    kind, options = CASES[case]
    records = sample(kind)[0]
    wanted = mined(records, kind=kind, **options)
    monkeypatch.setattr(vault, "open_storage", lambda *_, **__: Unreliable(disk, lasting))
    monkeypatch.setattr(Miner, "_accept", _with_checkpoints(Miner._accept))
    monkeypatch.setattr(ledger, "RARITY", 0)
    vault.create(tmp_path, "flat")
    (tmp_path / "store").mkdir()
    tuning = {"session": tmp_path, "quantum": 4, "page_size": 800, "checkpoint_interval": 0, "threads": 1}
    stages = set()
    for fails_at in itertools.count(1):
        disk = Disk()
        disk.fails_at = fails_at
        try:
            vatmine.mine(records, kind=kind, **options, **tuning)
        except vatmine.StorageError:
            disk.fails_at = None
            runs = json.loads(disk.manifest)["runs"] if disk.manifest else []
            stages.add("reading" if not runs else "checkpoint" if runs[0]["frontier"] else runs[0]["stage"])
            assert counts_of(vatmine.mine(records, kind=kind, **options, **tuning)) == wanted
            assert vatmine.open(tmp_path).verify() == []
        else:
            break
    assert fails_at > 8  # storing the records, the run and its patterns takes this many, before any checkpoint
    assert stages >= {"reading", "search", "checkpoint"}


def _with_checkpoints(accept):
    """Make a checkpoint follow an early step of each search, however fast that is."""

    def waiting(miner, worker, step):
        accept(miner, worker, step)
        if not hasattr(miner, "waited") and (step.held or step.released):
            miner.waited, due = True, miner._results.checkpoint_due
            while miner._results.checkpoint_due == due < math.inf and not miner._over.is_set():
                time.sleep(0.002)

    return waiting


@pytest.mark.parametrize("store", ["lmdb", "hdf5", "flat"])
def test_each_sync_and_rename_fails_in_turn(store, tmp_path, monkeypatch):
    records, options = sample("itemset")
    wanted, calls = mined(records, **options), [0]

    def failing(call):
        def attempt(*arguments):
            calls[0] -= 1
            if calls[0] == 0:
                raise OSError(errno.EIO, "the disk failed")
            return call(*arguments)

        return attempt

    def mine(folder):
        family = vatmine.mine(records, **options, session=folder / "run", store=store)
        family.write(folder / "out.tsv")
        return counts_of(family), len((folder / "out.tsv").read_text().splitlines()) - 1

    for name in ("fsync", "replace"):
        monkeypatch.setattr(os, name, failing(getattr(os, name)))
    for fails_at in itertools.count(1):
        calls[0], folder = fails_at, tmp_path / str(fails_at)
        try:
            mine(folder)
        except vatmine.VatmineError as error:
            assert "the disk failed" in str(error)
            assert mine(folder) == (wanted, len(wanted))
            assert vatmine.open(folder / "run").verify() == []
        else:
            break
    assert calls[0] > 0, "a failure was ignored"
    assert fails_at > 12  # the marker, three commits and the output each take at least a sync and a rename
