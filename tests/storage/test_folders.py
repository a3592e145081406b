import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from vatmine.buffer import system
from vatmine.errors import InputError
from vatmine.storage.session.locks import lock_writer, temp_folder

HOLDER = """
import sys
from pathlib import Path
from vatmine.storage.session.locks import lock_writer, temp_folder
with lock_writer(Path(sys.argv[1], "session")), temp_folder(Path(sys.argv[1])) as folder:
    (folder / "page").write_text("x")
    input(f"{folder}\\n")
"""


@pytest.fixture
def holder(tmp_path):
    command = [sys.executable, "-uc", HOLDER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process, Path(process.stdout.readline().strip())
        process.kill()


def test_a_second_writer_is_refused_by_name_until_the_first_is_killed(holder, tmp_path):
    process, _ = holder
    with pytest.raises(InputError, match=re.escape(f"process {process.pid} on {platform.node()}")):
        with lock_writer(tmp_path / "session"):
            pass
    process.kill()
    process.wait()
    for _ in range(2):
        with lock_writer(tmp_path / "session"), pytest.raises(InputError), lock_writer(tmp_path / "session"):
            pass


def test_only_the_folders_of_killed_runs_are_removed(holder, tmp_path):
    process, theirs = holder
    stranger, remote = tmp_path / "vatmine-temp-notes" / "work", tmp_path / "vatmine-temp-remote" / "work"
    stranger.mkdir(parents=True)
    remote.mkdir(parents=True)
    (remote.parent / "vatmine-temp.lock").write_text("process 1 on another-host\n")
    with temp_folder(tmp_path) as outer, temp_folder(tmp_path):
        assert (theirs / "page").exists() and outer.exists()
    process.kill()
    process.wait()
    with temp_folder(tmp_path):
        assert not theirs.parent.exists() and stranger.exists() and remote.exists()


def test_a_temporary_folder_is_private_and_goes_after_a_failure(tmp_path):
    with pytest.raises(KeyError), temp_folder(tmp_path) as folder:
        assert not list(folder.iterdir())
        assert sys.platform == "win32" or folder.parent.stat().st_mode & 0o077 == 0
        (folder / "page").write_text("x")
        raise KeyError
    assert not list(tmp_path.iterdir())


def test_a_default_folder_in_memory_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "ram"))
    monkeypatch.setattr(system, "in_memory", lambda path: path != Path())
    (tmp_path / "ram").mkdir()
    monkeypatch.chdir(tmp_path)
    with temp_folder(None) as folder:
        assert folder.parent.parent == tmp_path
    with temp_folder(tmp_path / "ram") as folder:
        assert folder.parent.parent == tmp_path / "ram"


def test_an_unusable_parent_is_refused(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(InputError, match="cannot write here"), temp_folder(tmp_path / "file"):
        pass
