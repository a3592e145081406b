"""What the machine offers, and the tuning that keeps resident memory low. The tuning does nothing outside Linux."""

import ctypes
import functools
import math
import mmap
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vatmine.buffer.budget import MB

PROC = Path("/proc")
CGROUPS = Path("/sys/fs/cgroup")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_DISKLESS = {"tmpfs", "ramfs"}
# A read-only mapping of a shared library in smaps: its range, path, and resident, written and swapped kilobytes.
_LIBRARY = re.compile(
    r"^(\w+)-(\w+) r-[x-]p .* (/.*\.so[.\d]*)\n"
    r"(?:.*\n)*?Rss: +(\d+).*\n(?:.*\n)*?Anonymous: +(\d+).*\n(?:.*\n)*?Swap: +(\d+)",
    re.MULTILINE,
)


_OUR_LIBRARIES = ("/llvmlite", "/pyarrow/")
_owns_process = False


def own_process() -> None:
    """Say that nothing but vatmine runs in this process, so that all of it may be tuned."""
    global _owns_process
    _owns_process = True


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _field(path: Path, name: str) -> int:
    """The number after `name` in a file of named numbers, or 0."""
    found = re.search(rf"^{name}:?\s+(\d+)", _read(path), re.MULTILINE)
    return int(found[1]) if found else 0


@functools.cache
def _libc(name: str) -> Any:
    return getattr(ctypes.CDLL(None), name, None) if sys.platform == "linux" else None


def resident() -> int:
    """Bytes of this process in memory now. Where the system does not say, the peak."""
    return _field(PROC / "self/status", "VmRSS") * 1024 or peak_resident()


def peak_resident() -> int:
    """The most bytes that this process has had in memory; 0 where the system does not say."""
    if peak := _field(PROC / "self/status", "VmHWM"):
        return peak * 1024
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of its ancestors, all of whose limits apply."""
    for line in _read(PROC / "self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            inner = Path(group.lstrip("/"))
            yield from (CGROUPS / controllers / part for part in (inner, *inner.parents))


def _machine_memory() -> int:
    if free := _field(PROC / "meminfo", "MemAvailable"):
        return free * 1024
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX: its size, the total memory, the available memory
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return int(status[2])
    return os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE // 2


def available() -> int:
    """Bytes that the machine, or the container, could still give. Cached files count as free."""
    room = _machine_memory()
    for group in _cgroups("memory"):
        limit = (_read(group / "memory.max") or _read(group / "memory.limit_in_bytes")).strip()
        if limit.isdigit():
            used = _field(group / "memory.stat", "anon") or _field(group / "memory.stat", "total_rss")
            room = min(room, max(int(limit) - used, 0))
    return room


def address_space() -> int:
    """Bytes that this process may still map, under `ulimit -v` and `ulimit -d`."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limits = {"VmSize": resource.RLIMIT_AS, "VmData": resource.RLIMIT_DATA}
    most = {name: resource.getrlimit(limit)[0] for name, limit in limits.items()}
    left = [
        size - 1024 * _field(PROC / "self/status", name)
        for name, size in most.items()
        if size != resource.RLIM_INFINITY
    ]
    return min(left, default=sys.maxsize)


def cores() -> int:
    """The cores that this process may use, by its affinity and its container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _cgroups("cpu"):
        quota = "".join(_read(group / name) for name in ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")).split()
        if len(quota) == 2 and quota[0].isdigit():
            count = min(count, math.ceil(int(quota[0]) / int(quota[1])))
    return max(count, 1)


def in_memory(folder: Path) -> bool:
    """Whether files in this folder would take memory and not disk."""
    mounts = [line.split()[1:3] for line in _read(PROC / "self/mounts").splitlines()]
    kinds = {Path(point.replace("\\040", " ")): kind for point, kind in mounts}
    folder = folder.resolve()
    return next((kinds[path] for path in (folder, *folder.parents) if path in kinds), "") in _DISKLESS


def mappings_of(file: Path) -> list[range]:
    """The addresses at which a file, named by its resolved path, is mapped."""
    lines = [line for line in _read(PROC / "self/maps").split("\n") if line.endswith(f" {file}")]
    return [range(*(int(end, 16) for end in line.split()[0].split("-"))) for line in lines]


def release(addresses: range) -> None:
    """Stop counting a mapping of a file as resident. It must hold no private changes, which would be lost."""
    if madvise := _libc("madvise"):
        madvise(ctypes.c_void_p(addresses.start), ctypes.c_size_t(len(addresses)), mmap.MADV_DONTNEED)


def release_library_pages() -> None:
    """Give back the code and constants of big libraries. What is used again comes back from the file.

    In another program's process, only those of the libraries that we keep loaded.
    """
    for start, stop, path, held, written, swapped in _LIBRARY.findall(_read(PROC / "self/smaps")):
        is_ours = _owns_process or any(name in path for name in _OUR_LIBRARIES)
        if is_ours and int(held) >= 512 and written == swapped == "0":
            release(range(int(start, 16), int(stop, 16)))


def pin_allocator() -> None:
    """Have glibc return blocks larger than a page as they are freed. Left alone, it keeps ever larger ones.

    Another program's allocator is left as it is.
    """
    if _owns_process and (mallopt := _libc("mallopt")):
        mallopt(_M_MMAP_THRESHOLD, 5 * MB // 2)
        mallopt(_M_TRIM_THRESHOLD, 8 * MB)
        mallopt(_M_ARENA_MAX, 2)


def trim() -> None:
    """Return the heap's free pages to the system."""
    if malloc_trim := _libc("malloc_trim"):
        malloc_trim(ctypes.c_size_t(0))
