"""Sessions, installs and kernel caches in folders that cannot be written."""

import ctypes
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from samples import sample
from support import command, summary_of

import vatmine
from vatmine.vat.jit.cache import folder as kernel_folder

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's permissions")]
RECORDS, OPTIONS = sample("itemset")
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def _as_anyone():
    """In a child of root: give up the right to ignore permissions."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


@contextmanager
def read_only(folder):
    paths = [folder, *folder.rglob("*")]
    try:
        for path in paths:
            path.chmod(0o555)
        if not subprocess.run(["mkdir", folder / "new"], preexec_fn=_as_anyone, capture_output=True).returncode:
            pytest.skip("this user may write anywhere")
        yield {"preexec_fn": _as_anyone}
    finally:
        for path in paths:
            path.chmod(0o755)


@pytest.mark.parametrize("store", ["lmdb", "hdf5", "flat"])
def test_a_read_only_session_answers_queries_and_refuses_a_run(store, tmp_path):
    session, writable = tmp_path / "session", tmp_path / "writable"
    vatmine.mine(RECORDS, **OPTIONS, session=session, store=store)
    shutil.copytree(session, writable)
    with read_only(session) as restricted:
        for name, *flags in (["show", "--only", "closed", "--sort"], ["rules", "--min-confidence", 0.8, "--sort"]):
            assert command(name, session, *flags, **restricted).stdout == command(name, writable, *flags).stdout
        assert summary_of("resume", session, **restricted)["complete"]
        assert "read-only" in command("mine", session, "--min-count", 3, status=2, **restricted).stderr


def test_a_read_only_install_mines_with_the_kernels_that_it_came_with(tmp_path):
    asked = ["mine", "-", "--format", "fimi", "--min-count", 1]
    wanted = command(*asked, "--sort", input="a b\n").stdout
    for name in ("", "storage", "buffer", "vat"):
        source = Path(__import__(f"vatmine.{name}".rstrip("."), fromlist="_").__file__).parent
        shutil.copytree(source, tmp_path / "vatmine" / name, dirs_exist_ok=True)
    shutil.copytree(kernel_folder(), tmp_path / "kernels", ignore=shutil.ignore_patterns("*.*", "draft-*"))
    env = os.environ | {"VATMINE_CACHE": str(tmp_path / "kernels"), "HOME": str(tmp_path)}
    with read_only(tmp_path) as restricted:
        done = command(*asked, "--sort", input="a b\n", cwd=tmp_path, env=env, **restricted)
    assert (done.stdout, done.stderr) == (wanted, "")
