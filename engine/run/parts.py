"""The checkpoints of every phase but the search. `vatmine.storage.parts` tells how work takes part in them.

A checkpoint is one entry of the manifest. It serves only the same work, by the same version, in no less memory.
"""

import hashlib
import json
import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np

from vatmine.errors import DamageError, Stopped
from vatmine.options.version import VERSION
from vatmine.run.resources import INTERVAL, Resources
from vatmine.run.run import Run, RunHost
from vatmine.run.state import SO_FAR, Json
from vatmine.storage.arrays import pack, unpack
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog
from vatmine.storage.parts import WHOLE, CannotGoOn, Parts, Scratch
from vatmine.storage.session.part_store import PartStore

T = TypeVar("T")
GRACE = 0.5  # seconds past the time limit in which a part may still end
RARITY = 10  # the time between checkpoints is at least this many times what one takes to commit
SLACK = 2  # a budget that nobody gave follows the machine's free memory, and is half of that


def digest_of(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:32]


class KeptParts(Parts):
    """`commit` takes the entry, and says whether it could be stored."""

    keeps = True

    def __init__(self, session: RunHost, resources: Resources, phase: str, entry: Json, commit: Callable[[Json], bool]):
        self._session, self._resources, self.phase = session, resources, phase
        self._entry, self._commit = entry, commit
        self.has_kept = "state" in entry
        self._unclaimed: Json = json.loads(json.dumps(entry.get("state", {})))
        self._states: dict[str, Callable[[], Any]] = {}
        self._holders: list[Callable[[], bool]] = []
        self._saved: list[str] = list(entry.get("saved", ()))  # the pages that serve only the last checkpoint
        self._saving: list[str] = []
        self._opened: PartStore | None = None
        asked = resources.allowance.checkpoint_interval
        self._interval = INTERVAL if asked is None else asked
        self._due = time.monotonic() + self._interval
        self._has_begun = False
        self._is_behind = False  # whether work was done since the last checkpoint

    def _store(self) -> PartStore:
        self._opened = self._opened or self._session.open_part_store(self._entry["token"])
        return self._opened

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._session.close_part_store(self._entry["token"])

    def resumed(self, name: str, state: Callable[[], Any]) -> Any:
        self._states[name] = state
        return self._unclaimed.pop(name, None)

    def insist_on(self, name: str, facts: Any) -> None:
        digest = digest_of(facts)
        if self.resumed(name, lambda: digest) not in (None, digest):
            raise CannotGoOn

    @contextmanager
    def passing_states(self) -> Iterator[None]:
        earlier = set(self._states)
        yield
        self._states = {name: state for name, state in self._states.items() if name in earlier}

    def save(self, arrays: Sequence[np.ndarray], lasting: bool = False) -> Any:
        key = f"saved/{os.urandom(8).hex()}"
        self._store().put(key, pack(arrays))
        if not lasting:
            self._saving.append(key)
        return [key, *(array.dtype.name for array in arrays)]

    def load(self, saved: Any) -> list[np.ndarray]:
        key, *types = saved
        return [array.astype(name) for array, name in zip(unpack(self._store().get(key)), types, strict=True)]

    def discard(self, saved: Any) -> None:
        self._store().delete([saved[0]])

    def scratch(self, otherwise: Scratch) -> Scratch:
        return self._store

    def wait_while(self, is_holding: Callable[[], bool]) -> None:
        self._holders.append(is_holding)

    @property
    def _deadline(self) -> float:
        limit = self._resources.limit
        return limit.deadline if limit.applies else math.inf

    @property
    def is_due(self) -> bool:
        now, limit = time.monotonic(), self._resources.limit
        if limit.must_advance and not self._has_begun:  # it works for as long as it took to get here
            limit.deadline = max(limit.deadline, 2 * now - self._resources.began)
        self._has_begun = self._is_behind = True
        return now >= min(self._due, self._deadline) and not any(is_holding() for is_holding in self._holders)

    def pause(self) -> None:
        if self.is_due:
            self.keep()

    def keep(self) -> None:
        with self._resources.limit.instead(math.inf):
            states = self._unclaimed | {name: state() for name, state in self._states.items()}
        began, self.has_kept = time.monotonic(), True
        entry = self._entry | {"state": json.loads(json.dumps(states, default=np.generic.item)), "saved": self._saving}
        if self._opened:
            self._opened.commit(b"{}")
            entry["has_pages"] = True
        if not self._commit(entry):
            self._due = time.monotonic() + max(self._interval, INTERVAL)
            return
        self._entry, self._is_behind = entry, False
        outdated, self._saved, self._saving = self._saved, self._saving, []
        if self._opened:
            self._opened.delete(key for key in outdated if key not in json.dumps(self._unclaimed))
            self._opened.release()
        now = time.monotonic()
        self._due = now + max(self._interval, RARITY * (now - began))
        if now >= self._deadline:
            raise Stopped(f"stopped at the time limit, while {self.phase}")

    def settle(self) -> None:
        if self.has_kept and self._is_behind:
            self.keep()

    def of(self, steps: Iterator[T]) -> Iterator[Iterator[T]]:
        is_exhausted = False

        def watched() -> Iterator[T]:
            nonlocal is_exhausted
            yield from steps
            is_exhausted = True

        rest = watched()
        while not is_exhausted:
            yield self.until_due(rest)
            if not is_exhausted:
                self.pause()


def entry_for(session: RunHost, resources: Resources, kept: Json | None, work: object) -> Json:
    """The kept entry if it is of this work, which is any JSON, and else a new one."""
    identity = digest_of([VERSION, work])
    memory = resources.budget.total
    if (
        kept
        and kept.get("work") == identity
        and kept["memory"] <= memory * (1 if resources.allowance.memory else SLACK)
    ):
        if not kept.get("has_pages") or session.has_part_store(kept["token"]):
            return kept | {"memory": max(memory, kept["memory"])}
    return {"work": identity, "memory": memory, "token": int.from_bytes(os.urandom(6))}


@contextmanager
def keeping(
    session: RunHost, resources: Resources, phase: str, entry: Json, commit: Callable[[Json | None], bool]
) -> Iterator[KeptParts]:
    """The entry stays when the work ends, until the commit that publishes its result."""
    parts = KeptParts(session, resources, phase, entry, commit)
    with ExitStack() as stack:
        stack.callback(parts.close)
        stack.enter_context(resources.limit.with_grace(GRACE))
        try:
            yield parts
        except (DamageError, CannotGoOn):
            if parts.has_kept:  # the damage may be in its own pages
                commit(None)
            raise


def or_else_whole(resources: Resources, in_parts: Callable[[], T], whole: Callable[[], T]) -> T:
    """Work that cannot go on from its checkpoint might never, so it is then done in one call, with no time limit."""
    with suppress(CannotGoOn):
        return in_parts()
    with resources.limit.instead(math.inf):
        return whole()


def parts_of(run: Run, phase: str, prefix: str, work: object = None) -> AbstractContextManager[Parts]:
    """For the writer's work on a run, whose lasting pages have this prefix."""
    if not run.session.keeps_parts(run):
        return nullcontext(WHOLE)
    name = SO_FAR + prefix

    def commit(entry: Json | None) -> bool:
        run.session.keep_derived(run, name, entry)
        return True

    kept = run.state.derived.get(name)
    entry = entry_for(run.session, run.resources, kept, work) | {"prefix": prefix}
    if kept and "state" not in entry:
        commit(None)
    return keeping(run.session, run.resources, phase, entry, commit)


def log_in(parts: Parts, storage: Storage, prefix: str, is_set: bool, columns: Sequence[str]) -> BlockLog:
    """A log that holds what it did at the last checkpoint, and nothing else."""
    open_log = partial(BlockLog, storage, prefix, is_set, columns=columns)
    log: BlockLog = open_log(state=parts.resumed(prefix, lambda: log.state()))
    log.discard_uncommitted()
    return log
