"""Where the pages of MetaTables are kept.

Small pages of several tables lie side by side in one stored *bundle*, as each thing stored has a fixed cost.
A bundle is deleted with the last of its pages.
"""

import itertools
import threading
from enum import StrEnum

import numpy as np

from vatmine.errors import BudgetError
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.base import Bytes, Storage

_searches = itertools.count()


class Persistence(StrEnum):
    VOLATILE = "volatile"  # in memory only
    BUFFERED = "buffered"  # behind the LRU cache, on disk when evicted, gone after the run
    PERSISTENT = "persistent"  # written to the session's store


class PagePlacement:
    """Unless one Persistence is forced, bundles are volatile while `memory` lasts, and then buffered.

    Persistent bundles under a given `prefix` are found by a later process, by their numbers from 0.
    """

    def __init__(
        self, buffered: Storage, persistent: Storage, memory: int, forced: Persistence | None, prefix: str = ""
    ) -> None:
        self._store = persistent if forced is Persistence.PERSISTENT else buffered
        self._volatile: dict[int, Bytes] = {}
        self._pages: dict[int, int] = {}  # those left in each bundle
        self._free, self._forced = memory, forced
        self._prefix, self._numbers = prefix or f"class/{next(_searches)}/", itertools.count()
        self._lock = threading.Lock()

    def put(self, words: np.ndarray, pages: int = 1) -> tuple[int, Persistence]:
        """Returns the bundle's number, and where it went."""
        bundle = pack([words])
        with self._lock:
            number, fits = next(self._numbers), len(bundle) <= self._free
            persistence = self._forced or (Persistence.VOLATILE if fits else Persistence.BUFFERED)
            self._pages[number] = pages
            if persistence is Persistence.VOLATILE:
                if not fits:
                    raise BudgetError("volatile VATs have used up the budget; raise --memory or drop --persistence")
                self._free -= len(bundle)
                self._volatile[number] = bundle
                return number, persistence
        self._store.put(f"{self._prefix}{number}", bundle)
        return number, persistence

    def get(self, number: int) -> np.ndarray:
        return unpack(self._volatile.get(number) or self._store.get(f"{self._prefix}{number}"))[0]

    def release(self, numbers: list[int]) -> None:
        """Give up one page of each of these bundles."""
        stored = []
        with self._lock:
            for number in numbers:
                self._pages[number] -= 1
                if self._pages[number]:
                    continue
                del self._pages[number]
                if number in self._volatile:
                    self._free += len(self._volatile.pop(number))
                else:
                    stored.append(f"{self._prefix}{number}")
        if stored:
            self._store.delete(stored)
