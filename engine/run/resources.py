"""What one call may use: memory, threads, time, and room on disk for temporary pages."""

import copy
import math
import threading
import time
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from vatmine.buffer import system
from vatmine.buffer.budget import MB, Budget
from vatmine.errors import BudgetError
from vatmine.options.resources import Allowance
from vatmine.run.progress import Progress
from vatmine.run.time_limit import TimeLimit
from vatmine.storage.backends import open_storage
from vatmine.storage.base import Storage
from vatmine.storage.buffered import Buffered
from vatmine.storage.forks import in_children
from vatmine.storage.placement import Persistence
from vatmine.storage.session.locks import disk_folder, temp_folder
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.jit.kernels import before_compiling

SMALLEST = 192 * MB
DEFAULT_AT_LEAST = 256 * MB
FIXED = 72 * MB  # the interpreter, the libraries and the kernels
A_THREAD = 24 * MB  # the least work memory that is worth another thread
ROOMY = 2048 * MB
LITTLE = 16 * MB  # of growth, which is not worth tidying
MOST_THREADS = 1024
LARGEST_PAGE = 1024 * MB
INTERVAL = 3.0  # seconds between checkpoints, unless another is asked for
RARITY = 30  # the time between checkpoints is at least this many times what one takes
MAPPED_FOR_A_BYTE = 4  # of the budget: untouched arenas, stacks, the stores' maps and libraries all take addresses


def _total(allowance: Allowance) -> int:
    """No budget is larger than the address space that the process may still take."""
    if allowance.memory is not None and allowance.memory < SMALLEST:
        raise BudgetError(f"--memory is too small to work; the smallest budget is {SMALLEST // MB}M")
    wanted = allowance.memory or max(system.available() // 2, DEFAULT_AT_LEAST)
    return min(wanted, max(system.address_space() // MAPPED_FOR_A_BYTE, SMALLEST))


def budget_of(allowance: Allowance) -> Budget:
    total = _total(allowance)
    free = total - FIXED
    cache = free // 6 if allowance.buffer_size is None else allowance.buffer_size
    work = free * 3 // 4 - cache
    if work < A_THREAD:
        raise BudgetError("--buffer-size leaves no room to work; lower it or raise --memory")
    threads = min(allowance.threads or system.cores(), work // A_THREAD, MOST_THREADS)
    page = min(2 * MB, work // threads // 24) if allowance.page_size is None else allowance.page_size
    if not 16 <= page <= (largest := min(work // threads // 12, LARGEST_PAGE)):
        raise BudgetError(f"--page-size {page} is out of range; give 16 to {largest} bytes")
    return Budget(total, work, cache, free // 3, threads, page)


def temp_parent(allowance: Allowance) -> Path:
    """Where temporary files go."""
    return Path(allowance.temp_dir or disk_folder())


class _Scratch:
    """A store that is never synced, in a temporary folder. Neither exists until it is first asked for.

    A forked child makes its own.
    """

    def __init__(self, allowance: Allowance, budget: Budget) -> None:
        self._allowance, self._budget = allowance, budget
        self.cleanup = ExitStack()
        self._reset()
        in_children(self, _Scratch._reset)

    def _reset(self) -> None:
        self._storage: Storage | None = None
        self._lock = threading.Lock()

    def __call__(self) -> Storage:
        with self._lock:
            if self._storage is None:
                name = self._allowance.store or "lmdb"
                folder = None
                if name != "memory":
                    folder = self.cleanup.enter_context(temp_folder(temp_parent(self._allowance))) / "pages"
                limit = (self._budget.total - FIXED) // 6
                self._storage = self.cleanup.enter_context(open_storage(name, folder, durable=False, limit=limit))
            return self._storage


class Resources:
    """Temporary pages are removed by `close`, or else when the last family that needs them is collected."""

    def __init__(self, allowance: Allowance) -> None:
        self.began = time.monotonic()
        self.allowance, self.budget = allowance, budget_of(allowance)
        self.limit = TimeLimit(self.began + (allowance.time_limit or math.inf))
        self.temp_parent = partial(temp_parent, allowance)
        self._charged: set[str] = set()
        self._is_light = False
        self._untidy_at = 0  # resident bytes
        self._whole: Resources | None = None
        self.progress = Progress(allowance.progress)
        self.scratch = _Scratch(allowance, self.budget)
        self.volatile_bytes = 0 if allowance.buffer_size is not None else self.budget.cache // 4
        if allowance.persistence == Persistence.VOLATILE:
            self.volatile_bytes = self.budget.cache * 3 // 4
        self.buffered = Buffered(max(0, self.budget.cache - self.volatile_bytes), self.scratch)
        if self.budget.total < ROOMY:
            before_compiling.update([system.release_library_pages, system.trim])
        self.close = weakref.finalize(self, self.scratch.cleanup.close)

    @property
    def deadline(self) -> float:
        return self.limit.deadline

    def pace(self, phase: str, number: int, unit: str, share: float | None = None) -> None:
        """A step of any phase but the search: heed the time limit, and show how far it has come."""
        self.limit.check(phase.removesuffix(" of").removesuffix(" in"))
        self.progress.show(phase, number, unit, share)

    def paced(self, batches: Iterable[Patterns], phase: str, unit: str, total: int = 0) -> Iterator[Patterns]:
        """The same batches, each a step. `total` is their rows, if that is known."""
        done = 0
        try:
            for batch in batches:
                self.pace(phase, done, unit, done / total if total else None)
                yield batch
                done += batch.number
        finally:
            self.progress.clear()

    def charge(self, library: str, size: int) -> None:
        """Take what a heavy library holds out of the work memory. It stays loaded, so it is charged once, for good."""
        if library not in self._charged:
            self._charged.add(library)
            work = max(self.budget.work - size, self.budget.work // 2)
            self.budget = replace(self.budget, work=work, threads=max(1, min(self.budget.threads, work // A_THREAD)))
            self.tidy()

    def for_part(self, is_light: bool) -> "Resources":
        """The same, for one of many parts of the work. It shows progress only if it takes long by itself."""
        part = copy.copy(self)
        part.progress, part._is_light = Progress(self.allowance.progress), is_light
        part._whole = self  # whose end removes the temporary pages
        if is_light:
            part.budget = replace(self.budget, threads=1)
        return part

    def tidy(self) -> None:
        """Between phases, under a budget small enough for it to matter: give back what libraries hold."""
        if self.budget.total < ROOMY and not self._is_light and system.resident() >= self._untidy_at:
            system.pin_allocator()
            system.release_library_pages()
            system.trim()
            self._untidy_at = min(system.resident() + LITTLE, FIXED)

    def measures(self) -> dict[str, Any]:
        cache = self.buffered.cache
        return {
            "seconds": round(time.monotonic() - self.began, 4),
            "peak_memory": system.peak_resident(),
            "spilled_bytes": cache.spilled_bytes,
            "buffer": {"hits": cache.hits, "misses": cache.misses, "evictions": cache.evictions},
        }
