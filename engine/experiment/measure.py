"""Run commands in fresh processes and measure them from outside. Nothing that they start outlives the measurement."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vatmine.errors import InputError

VATMINE = [sys.executable, "-m", "vatmine"]
LAUNCH = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py"))]
GLANCE = 0.1  # seconds between looks at the disk and at the processes
FOREVER = 1e8

Command = Sequence[object]


@dataclass(frozen=True)
class Stand:
    """The conditions of a measurement. `folder` is emptied first, and what the commands put there is their disk use."""

    folder: Path
    time_limit: float | None = None
    evict: bool = False  # keep that folder's files out of the system's cache
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: Path | None = None
    prepare: Callable[[], object] = lambda: None  # called once the folder is empty, and not measured


@dataclass
class Measured:
    status: str = "ok"  # or timeout, refused (exit status 2) or failed
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_memory: int = 0
    read_bytes: int = 0  # from the disk, not from the system's cache
    peak_disk: int = 0
    message: str = ""
    output: str = ""

    def row(self) -> dict[str, Any]:
        row = vars(self) | {"seconds": round(self.seconds, 4), "cpu_seconds": round(self.cpu_seconds, 4)}
        return {name: value for name, value in row.items() if name != "output"}

    def last_json(self) -> dict[str, Any]:
        return dict(json.loads(self.output.splitlines()[-1]))


def _disk_use(stand: Stand) -> int:
    """Asking to drop a dirty page starts its writing, so it goes at a later glance."""
    used = 0
    for folder, _, names in os.walk(stand.folder):
        for path in (os.path.join(folder, name) for name in names):
            with suppress(OSError):
                used += 512 * os.stat(path).st_blocks
                if stand.evict:
                    with open(path, "rb", buffering=0) as file:
                        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return used


def _resident_below(process: int) -> int:
    """The memory of all a process's descendants together; 0 outside Linux."""
    pages, folder = 0, Path("/proc", str(process))
    with suppress(OSError):
        for child in [child for task in folder.glob("task/*/children") for child in task.read_text().split()]:
            there = Path("/proc", child)
            if (there / "cmdline").read_bytes() != (folder / "cmdline").read_bytes():  # else it shares its parent's
                pages += int((there / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
            pages += _resident_below(int(child))
    return pages


def _run(command: Command, stand: Stand, logs: Path, total: Measured) -> None:
    limit = max(1e-3, (stand.time_limit or FOREVER) - total.seconds)
    words = [*LAUNCH, str(logs / "usage"), str(limit), *map(str, command)]
    with (logs / "out").open("ab") as out, (logs / "err").open("wb") as err:
        process = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=out, stderr=err, cwd=stand.cwd, env=os.environ | dict(stand.env),
            start_new_session=True,
        )  # fmt: skip
    try:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(GLANCE)
            total.peak_disk = max(total.peak_disk, _disk_use(stand))
            total.peak_memory = max(total.peak_memory, _resident_below(process.pid))
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    usage = "1 0 0 0 0" if process.returncode else (logs / "usage").read_text()
    status, seconds, cpu_seconds, peak, read = map(float, usage.split())
    total.seconds, total.cpu_seconds = total.seconds + seconds, total.cpu_seconds + cpu_seconds
    total.peak_memory, total.read_bytes = max(total.peak_memory, int(peak)), total.read_bytes + int(read)
    if status and seconds >= limit:
        total.status = "timeout"
    elif status:
        said = (logs / "err").read_text(errors="replace").strip().splitlines()
        total.status = "refused" if status == 2 else "failed"
        total.message = f"status {status:.0f}: {''.join(said[-1:])[:300]}"


def measure(commands: Sequence[Command], stand: Stand) -> Measured:
    """Run the commands in turn, until one fails or their time is up."""
    if not hasattr(os, "wait4") or (stand.evict and not hasattr(os, "posix_fadvise")):
        raise InputError("measuring needs Linux or macOS, and --evict needs Linux; run it there")
    shutil.rmtree(stand.folder, ignore_errors=True)
    stand.folder.mkdir(parents=True)
    stand.prepare()
    total = Measured()
    with tempfile.TemporaryDirectory(dir=stand.folder.parent) as logs:
        for command in commands:
            if total.status == "ok":
                _run(command, stand, Path(logs).absolute(), total)
        total.output = Path(logs, "out").read_text(errors="replace")
    return total


def measure_warm(command: Command, stand: Stand) -> Measured:
    """As `measure`, but a run during which kernels were compiled is made again."""
    from vatmine.vat.jit.cache import folder

    before = set(os.listdir(folder()))
    measured = measure([command], stand)
    return measured if set(os.listdir(folder())) <= before else measure([command], stand)


def measure_vatmine(arguments: Command, stand: Stand) -> dict[str, Any]:
    """A row for one vatmine command that takes `--json`: its cost, its own counters and its answer."""
    measured = measure_warm([*VATMINE, *arguments, "--json", "--quiet", "--temp-dir", stand.folder], stand)
    if measured.status != "ok":
        return measured.row()
    summary = measured.last_json()
    answer = json.dumps([summary[name] for name in ("records", "support_sum", "by_size")], sort_keys=True)
    counters: dict[str, Any] = {name: summary[name] for name in ("patterns", "spilled_bytes")} | summary["buffer"]
    return measured.row() | counters | {"answer": f"h{hashlib.sha256(answer.encode()).hexdigest()[:15]}"}
