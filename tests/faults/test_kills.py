"""Kill real processes at random moments, and resume."""

import random
import shutil
import signal
import subprocess
import sys
import time

import pytest
from samples import KINDS, sample
from support import COMMAND, SOAKING, command, counts_of, mined, summary_of

import vatmine
from vatmine.search.checkpoints import Checkpointer
from vatmine.vat.search.blocks import Totals

pytestmark = pytest.mark.slow

# The child mines slowly, with a checkpoint as often as it can. Once one holds patterns, it takes some more steps, and
# kills itself a little later.
CHILD = """
import os, sys, threading, time
import vatmine, vatmine.search.checkpoints
from samples import sample

folder, store, kind, min_count, steps, delay = sys.argv[1:]
accept, left = vatmine.search.checkpoints.Checkpointer.accept, [int(steps)]

def slow(results, blocks):
    accept(results, blocks)
    committed = results._run.state.log and results._run.state.log["pages"]
    time.sleep(0.003 if committed and left[0] > 0 else 0.02)
    left[0] -= bool(committed)
    if left[0] == 0:
        threading.Timer(float(delay), os.kill, (os.getpid(), 9)).start()

vatmine.search.checkpoints.Checkpointer.accept, vatmine.search.checkpoints.RARITY = slow, 1
tuning = dict(session=folder, store=store, quantum=2, arena_size=6000, checkpoint_interval=0)
vatmine.mine(sample(kind)[0], kind=kind, min_count=int(min_count), **tuning)
"""


def _resumed(folder, wanted, monkeypatch):
    """How many patterns were there before. The resume must find just the others."""
    found = Totals()

    def counting(results, blocks, accept=Checkpointer.accept):
        for block in blocks:
            found.add(block.tallies, 1, 99)
        accept(results, blocks)

    with vatmine.open(folder) as session, monkeypatch.context() as patch:
        patch.setattr(Checkpointer, "accept", counting)
        committed = counts_of(session.family())
        assert committed.items() <= wanted.items()
        assert counts_of(session.resume(threads=1)) == wanted
        assert found.patterns == len(wanted) - len(committed)
        assert session.verify() == []
    return len(committed)


@pytest.mark.parametrize(
    ("kind", "store"), [*((kind, "lmdb") for kind in KINDS), ("itemset", "hdf5"), ("itemset", "flat")]
)
def test_a_killed_run_resumes_to_the_same_family(kind, store, tmp_path, pytestconfig, monkeypatch):
    records, options = sample(kind)
    least = 1 if kind == "clique" else options["min_count"]
    wanted, rng = mined(records, kind=kind, min_count=least), random.Random(None if SOAKING else kind + store)

    def killed(most):
        arguments = [tmp_path / "run", store, kind, least, rng.randint(2, most), rng.random() / 100]
        child = subprocess.run([sys.executable, "-c", CHILD, *map(str, arguments)], cwd=pytestconfig.rootpath / "tests")
        return child.returncode

    assert killed(4) == -9
    shutil.copytree(tmp_path / "run", tmp_path / "first")
    assert {killed(20), killed(40)} <= {0, -9}
    first, last = (_resumed(tmp_path / name, wanted, monkeypatch) for name in ("first", "run"))
    assert 0 < first < len(wanted) and first <= last


@pytest.fixture
def endless(tmp_path):
    rng, path = random.Random(0), tmp_path / "dense.dat"
    path.write_text("".join(" ".join(map(str, rng.sample(range(90), 60))) + "\n" for _ in range(300)))
    mined([[1]], min_count=1)
    return ["mine", path, "--min-count", 2, "--only", "closed", "--min-size", 50, "--session", tmp_path / "run"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_with_a_checkpoint(number, endless, tmp_path):
    child = subprocess.Popen(
        [*COMMAND, *map(str, endless), "--checkpoint-interval", "0.05"], stderr=subprocess.PIPE, text=True
    )
    try:
        while child.poll() is None and not _has_checkpoint(tmp_path / "run"):
            time.sleep(0.05)
        child.send_signal(number)
        message = child.communicate(timeout=60)[1]
    finally:
        child.kill()
    assert child.returncode == 128 + number
    assert f"vatmine resume {tmp_path / 'run'}" in message.splitlines()[-1]
    assert summary_of("show", tmp_path / "run")["complete"] is False
    assert "time limit" in command("resume", tmp_path / "run", "--time-limit", 0.3, status=3).stderr


def _has_checkpoint(folder):
    try:
        with vatmine.open(folder) as session:
            return any(run.frontier for run in session.manifest.runs)
    except vatmine.VatmineError:
        return False


def _killed_once(arguments, ready, **more):
    with subprocess.Popen([*COMMAND, *map(str, arguments)], **more) as child:
        while child.poll() is None and not ready(child):
            time.sleep(0.005)
        child.kill()
    assert child.returncode == -9


def test_a_kill_while_reading_leaves_no_data(tmp_path):
    def has_read_much(child):
        child.stdin.write(b"a b c\n" * 3_000_000)
        return True

    asked = ["mine", "-", "--format", "fimi", "--min-count", 1, "--session", tmp_path]
    _killed_once(asked, has_read_much, stdin=subprocess.PIPE, bufsize=0)
    assert "not read to its end" in command("resume", tmp_path, status=2).stderr
    assert summary_of(*asked, input="a b\n")["by_size"] == {"1": 2, "2": 1}


def test_a_kill_while_exporting_leaves_no_file_and_the_next_export_tidies_up(tmp_path):
    vatmine.mine([range(25)], min_count=1, session=tmp_path / "run")
    out = tmp_path / "out.tsv"
    _killed_once(["show", tmp_path / "run", "-o", out], lambda _: any(map(_size, tmp_path.glob(".out.tsv*"))))
    assert not out.exists()
    assert summary_of("show", tmp_path / "run", "--max-size", 1, "-o", out)["patterns"] == 25
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.tsv", "run"]


def _size(path):
    return path.stat().st_size
