"""What the explorer's requests remember for each other."""

import threading
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from cachetools import LRUCache

K = TypeVar("K")
V = TypeVar("V")


class Memo(Generic[K, V]):
    """The values that were used last. Safe on threads."""

    def __init__(self, most: int) -> None:
        self._values: LRUCache[K, V] = LRUCache(most)
        self._lock = threading.Lock()

    def get(self, key: K) -> V | None:
        with self._lock:
            return self._values.get(key)

    def known(self, keys: Iterable[K]) -> dict[K, V]:
        return {key: value for key in keys if (value := self.get(key)) is not None}

    def update(self, values: Mapping[K, V]) -> None:
        with self._lock:
            self._values.update(values)
