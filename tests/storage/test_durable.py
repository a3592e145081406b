"""Syncing files and folders."""

import errno
import os
import sys

import pytest

from vatmine.storage.durable import sync
from vatmine.writers.files import make_durable

fcntl = pytest.importorskip("fcntl")


@pytest.fixture
def synced(monkeypatch):
    inodes = []
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(os, "fsync", lambda handle: inodes.append(os.fstat(handle).st_ino))
    return inodes


def test_an_output_is_synced_and_then_the_folder_that_holds_it(tmp_path, synced):
    (tmp_path / "real").mkdir()
    (target := tmp_path / "real" / "out").write_text("x")
    (tmp_path / "link").symlink_to(target)
    make_durable(str(tmp_path / "link"))
    assert synced == [target.stat().st_ino, target.parent.stat().st_ino]


@pytest.mark.parametrize("failure, plain_syncs", [(None, 0), (errno.ENOTSUP, 1), (errno.EIO, 0)])
def test_macos_is_asked_for_a_full_sync(tmp_path, monkeypatch, synced, failure, plain_syncs):
    asked = []

    def control(_, command):
        asked.append(command)
        if failure:
            raise OSError(failure, "refused")

    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    if failure == errno.EIO:
        with pytest.raises(OSError):
            sync(tmp_path)
    else:
        sync(tmp_path)
    assert (asked, len(synced)) == ([51], plain_syncs)
