"""The IDs that wait to be searched. Their order is all that tells depth-first from level-wise search."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from vatmine.storage.base import Storage
from vatmine.storage.search.db import SearchDB
from vatmine.storage.search.tables import IDs, with_trails

QUEUE_PAGE = 2048  # entries
KEPT = 2 * QUEUE_PAGE  # queued entries whose classes keep their pages meanwhile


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

    def fill_a_page(self, entries: list[IDs], most: int) -> bool:
        """Whether these are so many entries, or have a page of trails."""
        words = sum(len(ids.trail.words) for ids in entries if ids.trail)
        return len(entries) >= most or words >= self._db.limits.page_words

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
        self._level = -1  # the depth of the entries that may be running
        self._latest: list[IDs] = []
        self._queue = range(0)
        self._queued_share = 0.0
        self._kept: dict[int, list[IDs]] = {}  # the entries of some pages of the queue, without their trails
        self._published = 0  # a checkpoint may refer to the pages before this one

    def __bool__(self) -> bool:
        return bool(self._ready or self._queue or self._latest)

    def push(self, entries: list[IDs]) -> None:
        self._ready.extendleft(ids for ids in reversed(entries) if self._db.depth(ids) <= self._level)
        self._latest += [ids for ids in entries if self._db.depth(ids) > self._level]
        if self.fill_a_page(self._latest, QUEUE_PAGE):
            self._enqueue()

    def _key(self, page: int) -> str:
        return f"{self._prefix}queue/{page}"

    def _enqueue(self) -> None:
        page = self._queue.stop
        self._storage.put(self._key(page), self._db.tables.save(self._latest))
        self._queue = range(self._queue.start, page + 1)
        self._queued_share += sum(map(self._db.share, self._latest))
        if sum(map(len, self._kept.values())) + len(self._latest) <= KEPT:
            self._kept[page] = [ids._replace(trail=None) for ids in self._latest]
        else:
            self._db.tables.retire(self._latest)
        self._latest = []

    def _dequeue(self) -> None:
        page = self._queue.start
        saved, kept = self._storage.get(self._key(page)), self._kept.pop(page, None)
        self._ready.extend(with_trails(kept, saved) if kept else self._db.tables.restore(saved))
        self._queued_share -= sum(map(self._db.share, self._ready))
        self._queue = self._queue[1:]
        if page >= self._published:
            self._storage.delete([self._key(page)])

    def pop(self, running: Iterable[IDs]) -> IDs | None:
        if not self._ready and self._queue:
            self._dequeue()
        elif not self._ready:
            self._ready, self._latest = deque(self._latest), []
        if not self._ready or any(self._db.depth(ids) < self._db.depth(self._ready[0]) for ids in running):
            return None
        self._level = self._db.depth(self._ready[0])
        return self._ready.popleft()

    def share(self) -> float:
        return super().share() + self._queued_share + sum(map(self._db.share, self._latest))

    def save(self, running: Iterable[IDs]) -> dict[str, Any]:
        if self._latest:
            self._enqueue()
        self._published = self._queue.stop
        return super().save(running) | {"queue": [self._queue.start, self._queue.stop], "share": self._queued_share}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._ready = deque(sorted(self._ready, key=self._db.depth))
        self._queue, self._queued_share = range(*state["queue"]), state["share"]
        self._published = self._queue.stop
