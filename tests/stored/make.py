"""Make the archive of the current session format: `PYTHONPATH=tests python tests/stored/make.py`.

Run it once for each new format. The archives of released formats never change.
"""

import tarfile
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

from samples import KINDS, sample

import vatmine
from vatmine.search.checkpoints import Checkpointer
from vatmine.storage.session.folder import FORMAT


def slowly(results, blocks, accept=Checkpointer.accept):
    accept(results, blocks)
    time.sleep(0.06)


def make(folder, kind, store):
    """Run 1 is finished and indexed. Run 2 was stopped after some patterns. `N.jsonl` is what each should give."""
    records, options = sample(kind, 20)
    finished = vatmine.mine(records, **options | {"min_count": 4}, session=folder / "session", store=store)
    finished.sorted().write(folder / "1.jsonl")
    finished.count(next(iter(finished)).pattern)
    options |= {"min_count": 2, "max_size": 4}
    vatmine.mine(records, **options).sorted().write(folder / "2.jsonl")
    with mock.patch.object(Checkpointer, "accept", slowly), suppress(vatmine.Stopped):
        vatmine.mine(folder / "session", **options, quantum=3, threads=1, time_limit=0.3)
    for name in ("writer.lock", "store/lock.mdb"):
        (folder / "session" / name).unlink(missing_ok=True)


def anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as work,
        tarfile.open(Path(__file__).with_name(f"format-{FORMAT}.tar.xz"), "x:xz") as archive,
    ):
        for kind in KINDS:
            for store in ("lmdb", "hdf5", "flat"):
                make(Path(work, f"{kind}-{store}"), kind, store)
                archive.add(Path(work, f"{kind}-{store}"), f"{kind}-{store}", filter=anonymous)
