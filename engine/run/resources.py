"""What one call may use: memory, threads, time, and room on disk for temporary pages."""

import math
import re
import threading
import time
import weakref
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vatmine.buffer import system
from vatmine.buffer.budget import MB, Budget
from vatmine.errors import BudgetError, InputError
from vatmine.options.query import flag, one_of, whole
from vatmine.run.progress import Progress
from vatmine.storage.backends import STORES, open_storage
from vatmine.storage.base import Storage
from vatmine.storage.buffered import Buffered
from vatmine.storage.placement import Persistence
from vatmine.storage.session.locks import disk_folder, temp_folder
from vatmine.vat.jit.kernels import before_compiling

SMALLEST = 192 * MB
DEFAULT_AT_LEAST = 256 * MB
FIXED = 72 * MB  # the interpreter, the libraries and the kernels
A_THREAD = 24 * MB  # the least work memory that is worth another thread
ROOMY = 2048 * MB


def size_in_bytes(value: Any, name: str) -> int:
    """`256M`, `1.5 GB` and `512MiB` are in powers of 1024; a bare number is bytes."""
    match = re.fullmatch(r"(\d+(?:\.\d*)?) *(?:([KMGT])I?)?B?", str(value).strip().upper())
    if not match:
        raise InputError(f"{flag(name)} {value} is not a size; write it like 256M or 4G")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


@dataclass(frozen=True)
class Allowance:
    """The resource options, as given. None of them changes which patterns are found."""

    memory: int | str | None = None
    threads: int | None = None
    store: str | None = None
    temp_dir: str | Path | None = None
    time_limit: float | None = None
    persistence: str | None = None
    buffer_size: int | str | None = None
    page_size: int | str | None = None
    arena_size: int | str | None = None
    quantum: int | None = None
    checkpoint_interval: float = 3.0
    progress: bool = False
    read_only: bool = False  # indexes and rules are then kept aside, not in the session
    cluster: str | None = None
    client: Any = None

    def __post_init__(self) -> None:
        if self.store is not None:
            one_of(self.store, "store", STORES)
        if self.persistence is not None:
            one_of(self.persistence, "persistence", list(Persistence))
        if self.time_limit is not None and not self.time_limit > 0:
            raise InputError(f"--time-limit {self.time_limit} is out of range; give a number of seconds above 0")
        if self.temp_dir is not None and not Path(self.temp_dir).is_dir():
            raise InputError(f"--temp-dir {self.temp_dir}: no such folder; create it or name another")

    def size(self, name: str, default: int) -> int:
        return default if getattr(self, name) is None else size_in_bytes(getattr(self, name), name)

    def temp_parent(self) -> Path:
        """Where temporary files go."""
        return Path(self.temp_dir or disk_folder())

    def budget(self) -> Budget:
        total = self.size("memory", max(system.available() // 2, DEFAULT_AT_LEAST))
        if total < SMALLEST:
            raise BudgetError(f"--memory {self.memory} is too small to work; the smallest budget is {SMALLEST // MB}M")
        free = total - FIXED
        cache = self.size("buffer_size", free // 6)
        work = free * 3 // 4 - cache
        if work < A_THREAD:
            raise BudgetError(f"--buffer-size {self.buffer_size} leaves no room to work; lower it or raise --memory")
        threads = min(whole(self.threads, "threads") if self.threads is not None else system.cores(), work // A_THREAD)
        page = self.size("page_size", min(2 * MB, work // threads // 24))
        if not 16 <= page <= work // threads // 12:
            raise BudgetError(f"--page-size {self.page_size} is out of range; give 16 to {work // threads // 12} bytes")
        return Budget(total, work, cache, free // 3, threads, page)


class _Scratch:
    """A store that is never synced, in a temporary folder. Neither exists until it is first asked for."""

    def __init__(self, allowance: Allowance, budget: Budget) -> None:
        self._allowance, self._budget = allowance, budget
        self._storage: Storage | None = None
        self._lock = threading.Lock()
        self.cleanup = ExitStack()

    def __call__(self) -> Storage:
        with self._lock:
            if self._storage is None:
                name = self._allowance.store or "lmdb"
                folder = None
                if name != "memory":
                    folder = self.cleanup.enter_context(temp_folder(self._allowance.temp_parent())) / "pages"
                limit = (self._budget.total - FIXED) // 6
                self._storage = self.cleanup.enter_context(open_storage(name, folder, durable=False, limit=limit))
            return self._storage


class Resources:
    """Temporary pages are removed by `close`, or else when the last family that needs them is collected."""

    def __init__(self, allowance: Allowance) -> None:
        self.began = time.monotonic()
        self.allowance, self.budget = allowance, allowance.budget()
        self.deadline = self.began + (allowance.time_limit or math.inf)
        self._charged: set[str] = set()
        self.progress = Progress(allowance.progress)
        self.scratch = _Scratch(allowance, self.budget)
        self.volatile_bytes = 0 if allowance.buffer_size is not None else self.budget.cache // 4
        if allowance.persistence == Persistence.VOLATILE:
            self.volatile_bytes = self.budget.cache * 3 // 4
        self.buffered = Buffered(max(0, self.budget.cache - self.volatile_bytes), self.scratch)
        if self.budget.total < ROOMY:
            before_compiling.update([system.release_library_pages, system.trim])
        self.close = weakref.finalize(self, self.scratch.cleanup.close)

    def charge(self, library: str, size: int) -> None:
        """Take what a heavy library holds out of the work memory. It stays loaded, so it is charged once, for good."""
        if library not in self._charged:
            self._charged.add(library)
            work = max(self.budget.work - size, self.budget.work // 2)
            self.budget = replace(self.budget, work=work, threads=max(1, min(self.budget.threads, work // A_THREAD)))
            self.tidy()

    def tidy(self) -> None:
        """Between phases, under a budget small enough for it to matter: give back what libraries hold."""
        if self.budget.total < ROOMY:
            system.pin_allocator()
            system.release_library_pages()
            system.trim()

    def measures(self) -> dict[str, Any]:
        cache = self.buffered.cache
        return {
            "seconds": round(time.monotonic() - self.began, 4),
            "peak_memory": system.peak_resident(),
            "spilled_bytes": cache.spilled_bytes,
            "buffer": {"hits": cache.hits, "misses": cache.misses, "evictions": cache.evictions},
        }
