"""The functions that run on a worker, and the search that it keeps open between calls.

A search is closed when its client says so, when the same session starts another, or when no call has come for a while.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from vatmine.buffer import system
from vatmine.cluster.lane import Lane, restore
from vatmine.cluster.messages import Job, Reply, ShardCount, Turn
from vatmine.errors import InputError, Stopped, need
from vatmine.kinds import register_kind
from vatmine.options.query import Query
from vatmine.options.resources import Allowance
from vatmine.options.version import VERSION
from vatmine.run.resources import DEFAULT_AT_LEAST, budget_of
from vatmine.run.run import RunHost
from vatmine.search.plan import Plan
from vatmine.storage.placement import PagePlacement
from vatmine.storage.search.db import SearchDB
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.storage.search.tables import IDs
from vatmine.storage.session.folder import is_session
from vatmine.vat.jit import I32, I64

LEASE = 60.0  # seconds without a call
STALE = 5.0  # as many, when another search wants the memory

T = TypeVar("T")
Options = dict[str, Any]
_searches: dict[tuple[str, str], "OpenSearch"] = {}
_opening = threading.RLock()


def _allowed(options: Options, worker: Any) -> Options:
    """The client's resource options, with this worker's own threads, disk and default memory."""
    room = min(system.available(), worker.memory_manager.memory_limit or system.available())
    return options | {
        "memory": options["memory"] or max(room // 2, DEFAULT_AT_LEAST),
        "threads": min(worker.state.nthreads, options["threads"] or worker.state.nthreads),
        "temp_dir": worker.local_directory,
    }


def _check_version(version: str, worker: Any) -> None:
    if version != VERSION:
        raise InputError(
            f"the worker {worker.address} has vatmine {VERSION}, and this is {version};"
            " install the same version on every machine"
        )


def _session(job: Job, options: Options, worker: Any) -> RunHost:
    session = job.open(job.folder, **_allowed(options, worker)) if is_session(job.folder) else None
    if session is None or session.data_of(job.state).facts != job.data:
        raise InputError(
            f"the worker {worker.address} cannot see {job.folder};"
            " give --session a folder that every worker can read, at the same path"
        )
    return session


class OpenSearch:
    def __init__(self, job: Job, options: Options, worker: Any) -> None:
        _check_version(job.version, worker)
        if job.kind:
            register_kind(job.kind)
        self.owner, self.goal = job.owner, replace(job.goal)
        self._run = _session(job, options, worker).run_of(job.state, Query.from_json(job.state.query, job.predicate))
        self.db = Plan(self._run).database(self.goal, ScanPool())
        self._lanes = [Lane(self.db, self.goal.level_wise) for _ in range(self._run.budget.threads)]
        self._free = list(self._lanes)
        self._shards: dict[tuple[int, int], SearchDB] = {}
        self._changed = threading.Condition()
        self._used = time.monotonic()
        self.ended = threading.Event()
        self.keeper = threading.Thread(target=self._keep, name="vatmine-keeper", daemon=True)
        self.keeper.start()

    def unused_for(self, seconds: float) -> bool:
        return len(self._free) == len(self._lanes) and time.monotonic() - self._used >= seconds

    def renew(self) -> bool:
        """False if it is too late."""
        with self._changed:
            self._used = time.monotonic()
            return not self.ended.is_set()

    def _keep(self) -> None:
        while not self.ended.wait(LEASE / 4):
            with self._changed:
                if self.unused_for(LEASE):
                    self.ended.set()
        self.db.interrupt(stop=True)
        with self._changed:
            self._changed.wait_for(lambda: len(self._free) == len(self._lanes))
        for lane in self._lanes:
            lane.close()
        for db in [*self._shards.values(), self.db]:
            db.close()
        self._run.resources.close()
        for key in [key for key, search in list(_searches.items()) if search is self]:
            _searches.pop(key, None)

    @contextmanager
    def lane(self, token: str | None) -> Iterator[Lane]:
        """The lane that gave this token; else one with nothing paused; else the one unused for longest."""
        with self._changed:
            self._changed.wait_for(lambda: self._free)
            if self.ended.is_set():
                raise Stopped("a worker ended this search, as another has taken its place", 1)
            lane = min(self._free, key=lambda lane: (lane.token != token, lane.token is not None))
            self._free.remove(lane)
        try:
            yield lane
        finally:
            with self._changed:
                self._free.append(lane)
                self._used = time.monotonic()
                self._changed.notify_all()

    def shard(self, number: int, shards: int) -> SearchDB:
        """A DB over a part of the records, which works in the lanes' arenas."""
        with self._changed:
            if (number, shards) not in self._shards:
                buffered = self._run.resources.buffered
                self._shards[number, shards] = self.db.shard(number, shards, PagePlacement(buffered, buffered, 0, None))
            return self._shards[number, shards]


def _search_for(job: Job, options: Options) -> tuple[OpenSearch, str]:
    worker = need("distributed", "cluster").get_worker()
    key = worker.address, job.name
    with _opening:
        if key not in _searches or not _searches[key].renew():
            for (address, _), other in list(_searches.items()):
                if address == worker.address and (other.owner == job.owner or other.unused_for(STALE)):
                    other.ended.set()
                    other.keeper.join()
            _searches[key] = OpenSearch(job, options, worker)
        return _searches[key], worker.address


def probe(version: str, options: Options, job: Job | None, dask_worker: Any) -> int:
    """The lanes that this worker has for a job. It is quick, so that Dask's event loop may run it."""
    _check_version(version, dask_worker)
    if job:
        _session(job, options, dask_worker).close()
    return budget_of(Allowance(**_allowed(options, dask_worker))).threads


def search(job: Job, options: Options, turn: Turn) -> Reply:
    opened, address = _search_for(job, options)
    opened.goal.cut, opened.goal.bar = turn.cut, turn.bar
    with opened.lane(turn.follows) as lane:
        return lane.take(turn, address)


def _in_shard(job: Job, options: Options, asked: ShardCount, work: Callable[[SearchDB, IDs], T]) -> T:
    opened, _ = _search_for(job, options)
    db = opened.shard(asked.shard, asked.shards)
    with opened.lane(None) as lane:
        entries = restore(db, asked.entries)
        result = lane.borrow(lambda: work(db, entries[0]))
        db.tables.retire(entries)
    return result


def add_up(job: Job, options: Options, asked: ShardCount) -> I64 | None:
    return _in_shard(job, options, asked, SearchDB.add_up)


def count(job: Job, options: Options, asked: ShardCount) -> tuple[int, I32]:
    """How far it got, and the counts as `Sums.add` takes them."""
    sums = _in_shard(job, options, asked, lambda db, ids: db.count(ids, totals=asked.totals))
    return sums.last, sums.frequent(1)[0]


def forget(name: str, dask_worker: Any) -> None:
    if opened := _searches.get((dask_worker.address, name)):
        opened.ended.set()
