"""Fail each write of a short run in turn, lose what was not committed, and resume."""

import itertools
import time

import pytest
from samples import sample
from support import counts_of, mined

import vatmine
from vatmine.ledger import Ledger
from vatmine.storage import Storage, vault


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
    monkeypatch.setattr(Ledger, "accept", _slowly(Ledger.accept))
    vault.create(tmp_path, "flat")
    (tmp_path / "store").mkdir()
    tuning = {"session": tmp_path, "quantum": 30, "page_size": 800, "checkpoint_interval": 0}
    for fails_at in itertools.count(1):
        disk = Disk()
        disk.fails_at = fails_at
        try:
            vatmine.mine(records, kind=kind, **options, **tuning)
        except vatmine.StorageError:
            disk.fails_at = None
            assert counts_of(vatmine.mine(records, kind=kind, **options, **tuning)) == wanted
            assert vatmine.open(tmp_path).verify() == []
        else:
            break
    assert fails_at > 8  # storing the records, the run and its patterns takes this many, before any checkpoint


def _slowly(accept):
    """Make a checkpoint follow the first few steps of each search, however fast they are."""

    def slow(ledger, blocks):
        accept(ledger, blocks)
        ledger.steps = getattr(ledger, "steps", 0) + 1
        if ledger.steps in (2, 4):
            ledger.checkpoint_due = 0
            time.sleep(0.012)

    return slow
