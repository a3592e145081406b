import os
import subprocess
import sys
from pathlib import Path

import pytest

from vatmine.buffer import system

MB = 1 << 20
VERSION_2 = {
    "self/cgroup": "0::/outer/inner\n",
    "outer/inner/memory.max": "max\n",
    "outer/inner/cpu.max": "max 100000\n",
    "outer/memory.max": f"{300 * MB}\n",
    "outer/memory.stat": f"anon {100 * MB}\nfile {150 * MB}\n",
    "outer/cpu.max": "250000 100000\n",
}
VERSION_1 = {
    "self/cgroup": "3:memory:/hidden\n2:cpu,cpuacct:/\n",
    "memory/memory.limit_in_bytes": f"{300 * MB}\n",
    "memory/memory.stat": f"total_rss {100 * MB}\n",
    "cpu,cpuacct/cpu.cfs_quota_us": "250000\n",
    "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
}


def pretend(files, folder, monkeypatch):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.setattr(system, "PROC", folder)
    monkeypatch.setattr(system, "CGROUPS", folder)


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_container_s_limits_apply(files, tmp_path, monkeypatch):
    pretend(files | {"meminfo": "MemAvailable:  9000000 kB\n"}, tmp_path, monkeypatch)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    assert (system.available(), system.cores()) == (200 * MB, 3)


def test_without_proc_there_are_still_answers(tmp_path, monkeypatch):
    pretend({}, tmp_path, monkeypatch)
    assert system.available() > 0 and system.cores() > 0


@pytest.mark.skipif(sys.platform != "linux", reason="Linux only")
def test_the_innermost_mount_decides(tmp_path, monkeypatch):
    pretend({"self/mounts": "a / ext4 rw\nb /r\\040m tmpfs rw\nc /r\\040m/disk xfs rw\n"}, tmp_path, monkeypatch)
    assert [system.in_memory(Path(path)) for path in ("/r m/x", "/r m/disk/x", "/r more")] == [True, False, False]


@pytest.mark.skipif(sys.platform != "linux", reason="Linux only")
def test_released_libraries_still_work():
    script = """
import llvmlite.binding as llvm
from vatmine.buffer import system
before = system.resident()
system.pin_allocator(), system.release_library_pages(), system.trim()
assert system.resident() < before - (5 << 20) < system.peak_resident()
assert llvm.parse_assembly("declare void @f()").get_function("f").name == "f"
"""
    subprocess.run([sys.executable, "-c", script], check=True)
