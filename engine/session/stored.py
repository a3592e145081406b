"""What a session holds: its folder, its manifest and the pages derived from its runs, and who may change them."""

import hashlib
import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from os import PathLike
from os.path import isdir
from pathlib import Path
from typing import Any

from vatmine.errors import DamageError, InputError
from vatmine.options.resources import Opening
from vatmine.run.inputs import check_is_no_input
from vatmine.run.resources import Resources
from vatmine.run.run import Build, Derived, Run
from vatmine.run.state import SO_FAR, InputFacts, Json, RunState
from vatmine.session.manifest import DATA, Manifest, referenced, sweep
from vatmine.storage import forks
from vatmine.storage.base import Storage
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.folder import SessionFolder, create, is_session
from vatmine.storage.session.locks import announce
from vatmine.storage.session.part_store import PartStore, folder_of, remove_others
from vatmine.storage.session.turns import WriterTurn

READING = "reading"  # what a writer announces, or else "run N"
_asides = itertools.count()


def aside_prefix() -> str:
    """For pages that no manifest will refer to."""
    return f"aside/{next(_asides)}/"


class StoredSession:
    """It holds the writer's lock only inside `writing`. Without a folder, it lasts as long as its families do."""

    segment: Any = None

    def __init__(
        self, folder: str | PathLike[str] | None, allowance: Opening, creating: bool, resources: Resources | None = None
    ) -> None:
        self.allowance = allowance
        self.resources = resources or Resources(allowance)
        self.folder = None if folder is None else Path(folder)
        self.on_disk: SessionFolder | None = None
        if self.folder:
            if creating and not is_session(self.folder):
                create(self.folder, allowance.store or "lmdb")
            self.on_disk = SessionFolder(self.folder)
            self.allow({})
        self.storage: Storage = self.on_disk or self.resources.buffered
        self.manifest = Manifest.read(self.storage)
        self.other_files: list[Json] = []  # that were read besides the input
        self._derived_aside: dict[str, tuple[Derived, Resources]] = {}  # the resources keep the pages
        self._vats: dict[int, Any] = {}  # by edition, the labels' VATs that are open
        self._open_parts: set[int] = set()  # the tokens of the part stores that are in use
        self._turn = WriterTurn()
        self._changing = forks.Lock()  # the manifest
        self._deriving: dict[str, forks.Lock] = {}  # by prefix, so that threads build each thing once

    def close(self) -> None:
        """Let go of the files. Families of a session on disk open them again if they are used."""
        if self.on_disk:
            self.on_disk.close()

    def allow(self, changes: Json, before: Json | None = None) -> None:
        """Begin a call, with its own resources, clock and counters. Those of the command `before` fill the gaps."""
        if self.on_disk:
            before = {name: value for name, value in (before or {}).items() if name != "temp_dir" or isdir(value)}
            given = {name: value for name, value in changes.items() if value is not None}
            allowance, store = Opening.of(before | self.allowance.given() | given), self.on_disk.store
            if allowance.store not in (None, store):
                raise InputError(f"{self.folder}: this session uses --store {store}; leave --store out")
            self.resources = Resources(replace(allowance, store=store))
            self.resources.limit.must_advance = True

    @property
    def place(self) -> str | None:
        return str(self.folder.resolve()) if self.folder else None

    @property
    def data(self) -> Dataset:
        if not self.manifest.data:
            remedy = f"run vatmine resume {self.folder}" if self.manifest.pending else "repeat the mine command"
            raise InputError(f"{self.folder}: the input was not read to its end; {remedy}")
        return Dataset(self.storage, DATA, self.manifest.data)

    def data_of(self, state: RunState) -> Dataset:
        """The records as they were when the run was asked for."""
        data = self.data
        if state.edition == data.facts.edition:
            return data
        if state.edition not in self.manifest.editions:
            raise InputError(f"{self.folder}: this run was dropped, and its records with it; mine again")
        return Dataset(self.storage, DATA, self.manifest.editions[state.edition])

    @property
    def input(self) -> InputFacts:
        return self.manifest.input

    def check_output(self, path: str | PathLike[str]) -> None:
        check_is_no_input(path, [*self.input.files_read, *self.other_files], self.folder)

    def state_of(self, run: int | None) -> RunState:
        """By default, that of the latest run."""
        runs = {state.number: state for state in self.manifest.runs}
        if not runs and self.data:
            raise InputError(f"{self.folder}: there is no run yet; add one with vatmine mine {self.folder}")
        if run is not None and run not in runs:
            choices = f"1 to {len(runs)}" if max(runs) == len(runs) else " or ".join(map(str, runs))
            raise InputError(f"{self.folder}: there is no run {run}; give {choices}")
        return runs[run or self.manifest.latest or max(runs)]

    # Changes.

    def writing(self, sweeping: bool = True, alone: bool = True) -> AbstractContextManager[None]:
        """Alone, it waits for this session's other threads to finish writing. Otherwise it writes beside them."""
        return self._turn.hold(lambda: self._as_writer(sweeping), alone)

    @contextmanager
    def _as_writer(self, sweeping: bool) -> Iterator[None]:
        if not self.on_disk:
            yield
            return
        with self.on_disk.writing():
            self.refresh()
            if sweeping:
                sweep(self.storage, self.manifest)
            yield

    @contextmanager
    def writing_if_possible(self, sweeping: bool = True, alone: bool = False) -> Iterator[bool]:
        """Yields False if the session is read-only, another process is writing it, or another thread is mining."""
        with ExitStack() as stack:
            may_write = not self.allowance.read_only
            try:
                if may_write:
                    stack.enter_context(self.writing(sweeping, alone))
            except InputError:
                may_write = False
            yield may_write

    def announce(self, work: str) -> None:
        """Tell `info` in other processes what the writer is doing."""
        if self.on_disk and self.on_disk.writable:
            announce(self.on_disk.folder, work)

    def refresh(self) -> None:
        """See what another process has committed since."""
        if self.on_disk:
            with self._changing:
                self.manifest = Manifest.read(self.storage)

    def publish(self, manifest: Manifest) -> None:
        with self._changing:
            self.manifest = manifest
            if self.on_disk:
                self.storage.commit(manifest.to_bytes())
                self._sweep_parts()

    def change(self, changed: Callable[[Manifest], Manifest]) -> None:
        with self._changing:
            self.publish(changed(self.manifest))

    def commit(self, state: RunState) -> None:
        self.change(lambda manifest: manifest.with_run(state))
        self.resources.limit.must_advance = False

    def derive(self, run: Run, name: str, build: Build) -> Derived:
        prefix = f"{run.state.prefix}derived/{hashlib.sha256(name.encode()).hexdigest()[:16]}/"
        with self._deriving.setdefault(prefix, forks.Lock()):
            return self._derive(run, name, prefix, build)

    def _derive(self, run: Run, name: str, prefix: str, build: Build) -> Derived:
        if prefix in self._derived_aside:
            return self._derived_aside[prefix][0]
        if name not in run.state.derived and run.durable and run.complete:
            with self.writing_if_possible() as may_write:
                if may_write:
                    self._store_derived(run, name, prefix, build)
        if name in run.state.derived:
            return Derived(self.storage, prefix, run.state.derived[name]["state"])
        storage, aside = run.resources.buffered, aside_prefix()
        derived = Derived(storage, aside, build(storage, aside))
        if run.complete:
            self._derived_aside[prefix] = derived, run.resources
        return derived

    def forget_derived(self, state: RunState) -> None:
        """The run is mined again, so what was derived from it no longer holds."""
        for prefix in [prefix for prefix in self._derived_aside if prefix.startswith(state.prefix)]:
            del self._derived_aside[prefix]

    def _store_derived(self, run: Run, name: str, prefix: str, build: Build) -> None:
        if name not in self.state_of(run.number).derived:
            self.keep_derived(run, name, {"prefix": prefix, "state": build(self.storage, prefix)})
        with self._changing:
            run.state = replace(run.state, derived=self.state_of(run.number).derived)

    def keep_derived(self, run: Run, name: str, entry: Json | None) -> None:
        """For the writer: commit the prefix and state of something derived from the run, or with None forget them."""
        with self._changing:
            stored = self.state_of(run.number)  # something else may have been derived meanwhile
            changes = ({SO_FAR + entry["prefix"]: None} if entry else {}) | {name: entry}
            derived = {other: each for other, each in (stored.derived | changes).items() if each}
            self.commit(replace(stored, derived=derived))
            run.state = replace(run.state, derived=derived)

    def keeps_parts(self, run: Run) -> bool:
        """Whether the writer's work on the run is done in parts."""
        return run.durable

    def has_part_store(self, token: int) -> bool:
        return bool(self.on_disk and folder_of(self.on_disk.folder, token).is_dir())

    def open_part_store(self, token: int) -> PartStore:
        """For the writer."""
        assert self.on_disk
        with self._changing:
            self._open_parts.add(token)
        return PartStore(self.on_disk.store, folder_of(self.on_disk.folder, token))

    def close_part_store(self, token: int) -> None:
        with self._changing:
            self._open_parts.discard(token)
            self._sweep_parts()

    def _sweep_parts(self) -> None:
        assert self.on_disk
        remove_others(self.on_disk.folder, [*self.manifest.part_stores, *self._open_parts])

    def verify(self) -> list[str]:
        """Read every stored page, and say what is damaged."""
        self.refresh()
        damage = []
        for key in referenced(self.storage, self.manifest):
            try:
                self.storage.get(key)
            except DamageError as error:
                damage.append(error.message)
        return damage
