"""The IDs that wait to be searched. Their order is all that tells depth-first from level-wise search."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from vatmine.storage.base import Storage
from vatmine.storage.search.db import SearchDB
from vatmine.storage.search.tables import IDs

QUEUE_PAGE = 2048  # entries


class Frontier:
    """Last in, first out, so it holds only the siblings along one path for each thread."""

    def __init__(self, db: SearchDB, storage: Storage, prefix: str) -> None:
        self._db, self._storage, self._prefix = db, storage, prefix
        self._ready: deque[IDs] = deque()
        self._saved = 0

    def __bool__(self) -> bool:
        return bool(self._ready)

    def push(self, entries: list[IDs]) -> None:
        self._ready.extend(entries)

    def pop(self, running: Iterable[IDs]) -> IDs | None:
        """The next entry, if one may start while these are running."""
        return self._ready.pop() if self._ready else None

    def entries(self) -> list[IDs]:
        """Those that are next, which in a depth-first search is all."""
        return list(self._ready)

    def share(self) -> float:
        return sum(map(self._db.share, self._ready))

    def save(self, running: Iterable[IDs]) -> dict[str, Any]:
        self._saved += 1
        self._storage.put(f"{self._prefix}{self._saved}", self._db.tables.save([*self._ready, *running]))
        return {"saved": self._saved}

    def restore(self, state: dict[str, Any]) -> None:
        self._saved = state["saved"]
        self._ready.extend(self._db.tables.restore(self._storage.get(f"{self._prefix}{self._saved}")))

    @staticmethod
    def keys(prefix: str, state: dict[str, Any]) -> list[str]:
        """The pages that a saved state refers to."""
        return [f"{prefix}{state['saved']}", *(f"{prefix}queue/{page}" for page in range(*state.get("queue", (0, 0))))]


class LevelFrontier(Frontier):
    """First in, first out, with a barrier between levels. A level may be huge, so its middle is kept in pages."""

    def __init__(self, db: SearchDB, storage: Storage, prefix: str) -> None:
        super().__init__(db, storage, prefix)
        self._latest: list[IDs] = []
        self._queue = range(0)
        self._queued_share = 0.0

    def __bool__(self) -> bool:
        return bool(self._ready or self._queue or self._latest)

    def push(self, entries: list[IDs]) -> None:
        if entries and entries[0].first:  # the rest of a class that was expanded in part
            self._ready.appendleft(entries[0])
            entries = entries[1:]
        self._latest += entries
        if len(self._latest) >= QUEUE_PAGE:
            self._enqueue()

    def _enqueue(self) -> None:
        self._storage.put(f"{self._prefix}queue/{self._queue.stop}", self._db.tables.save(self._latest))
        self._queue = range(self._queue.start, self._queue.stop + 1)
        self._queued_share += sum(map(self._db.share, self._latest))
        self._db.tables.retire(self._latest)
        self._latest = []

    def pop(self, running: Iterable[IDs]) -> IDs | None:
        if not self._ready and self._queue:
            self._ready.extend(self._db.tables.restore(self._storage.get(f"{self._prefix}queue/{self._queue.start}")))
            self._queued_share -= sum(map(self._db.share, self._ready))
            self._queue = self._queue[1:]
        elif not self._ready:
            self._ready, self._latest = deque(self._latest), []
        if not self._ready or any(self._db.depth(ids) < self._db.depth(self._ready[0]) for ids in running):
            return None
        return self._ready.popleft()

    def share(self) -> float:
        return super().share() + self._queued_share + sum(map(self._db.share, self._latest))

    def save(self, running: Iterable[IDs]) -> dict[str, Any]:
        if self._latest:
            self._enqueue()
        return super().save(running) | {"queue": [self._queue.start, self._queue.stop], "share": self._queued_share}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._queue, self._queued_share = range(*state["queue"]), state["share"]
