"""A session: one data set, whole, and any number of runs on it."""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from vatmine.errors import DamageError, InputError
from vatmine.family import Family
from vatmine.kinds.base import Kind
from vatmine.options.query import Query, flag
from vatmine.readers import Reading, fingerprint
from vatmine.run.alphabet import Alphabet, known_label
from vatmine.run.resources import Allowance, Resources
from vatmine.run.run import Run, State
from vatmine.search.by_hand import SessionDB
from vatmine.session.loading import check_shape, load
from vatmine.session.manifest import DATA, dataset_of, read_manifest, referenced, sweep
from vatmine.session.request import Request, take_fields
from vatmine.session.stages import Sink, complete, family_of, new_state
from vatmine.storage.base import Storage
from vatmine.storage.session import folder as vault
from vatmine.storage.session.dataset import Dataset

_asides = itertools.count()


class Session:
    """It holds the writer's lock only while it mines. Without a folder, it lasts as long as its families do."""

    def __init__(self, folder: str | PathLike[str] | None, create: bool = False, **allowance: Any) -> None:
        self._allowance = Allowance(**allowance)
        self.resources = Resources(self._allowance)
        self.folder = None if folder is None else Path(folder)
        self._vault: vault.SessionFolder | None = None
        if self.folder:
            if create and not vault.is_session(self.folder):
                vault.create(self.folder, self._allowance.store or "lmdb")
            self._vault = vault.SessionFolder(self.folder)
            self._allow({})
        self.storage: Storage = self._vault or self.resources.buffered
        self.manifest = read_manifest(self.storage)
        self._aside: dict[str, tuple[Storage, str, State]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the files. Families of a session on disk open them again if they are used."""
        if self._vault:
            self._vault.close()

    def _allow(self, changes: dict[str, Any]) -> None:
        """Begin a call, with its own clock and counters."""
        if self._vault:
            allowance = replace(self._allowance, **changes)
            if allowance.store not in (None, self._vault.store):
                raise InputError(f"{self.folder}: this session uses --store {self._vault.store}; leave --store out")
            self.resources = Resources(replace(allowance, store=self._vault.store))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if not self._vault or self._vault.writable:
            yield
            return
        with self._vault.writing():
            self.refresh()
            sweep(self.storage, self.manifest)
            yield

    def refresh(self) -> None:
        """See what another process has committed since."""
        self.manifest = read_manifest(self.storage)

    def commit(self, state: State, **changes: Any) -> None:
        """Change the manifest, or the state of one of its runs, and publish it."""
        state.update(changes)
        if self._vault:
            self.storage.commit(json.dumps(self.manifest).encode())

    @property
    def data(self) -> Dataset:
        if not self.manifest["data"]:
            remedy = f"run vatmine resume {self.folder}" if self.manifest["pending"] else "repeat the mine command"
            raise InputError(f"{self.folder}: the input was not read to its end; {remedy}")
        return dataset_of(self.storage, self.manifest)

    @property
    def taxonomy(self) -> dict[str, list[str]]:
        return dict(self.manifest["input"].get("taxonomy", {}))

    @property
    def notes(self) -> list[str]:
        """What the reader had to say: how it read the input, the rows it skipped, and hints."""
        return list(self.manifest["input"].get("notes", []))

    def read_aside(self, data: Any, kind: Kind, reading: Reading) -> Dataset:
        prefix, resources = f"aside/data/{next(_asides)}/", self.resources
        return load(data, reading, kind.shapes, lambda *_: kind, resources, resources.buffered, prefix)[0]

    def _take_in(self, data: Any, request: Request) -> None:
        """Read the input, unless the session holds it already."""
        identity = fingerprint(data, request.reading) if self._vault else None
        identity = identity and f"{identity} {request.shapes}"
        if self.manifest["data"]:
            if identity is None or identity != self.manifest["input"]["fingerprint"]:
                prefix, buffered = f"aside/data/{next(_asides)}/", self.resources.buffered
                fresh = load(
                    data, request.reading, request.shapes, request.make_kind, self.resources, buffered, prefix
                )[0]
                same = fresh.digest() == self.data.digest()
                buffered.delete(fresh.keys())
                if not same:
                    raise InputError(
                        f"{self.folder}: the input, or how it is read, has changed since this session stored it;"
                        f" name a new --session, or mine the stored records with vatmine mine {self.folder}"
                    )
            return
        pending = request.to_json(data) if self._vault else None
        self.commit(self.manifest, pending=pending and pending | {"session": self._place})
        dataset, facts = load(
            data, request.reading, request.shapes, request.make_kind, self.resources, self.storage, DATA
        )
        self.manifest.update(data=asdict(dataset.facts), input=facts | {"fingerprint": identity})

    def run_of(self, state: State, query: Query | None = None) -> Run:
        query, data = query or Query.from_json(state["query"]), self.data
        excluded = [known_label(data, label, "--exclude") for label in query.exclude]
        return Run(
            self,
            state,
            query,
            data,
            Alphabet.of(data, state["alphabet_count"], excluded, most=self.resources.budget.labels),
        )

    def _new_state(self, number: int, request: Request) -> State:
        data, facts = self.data, self.manifest["input"]
        kind = request.make_kind(facts["kind"], facts["directed"])
        check_shape(kind, data.shape, self.folder)
        return new_state(number, f"run/{number}/", kind.name, json.loads(json.dumps(kind.options)), request.query, data)

    def _run_for(self, request: Request) -> Run:
        """The run that was asked for before, or else a new one."""
        runs = self.manifest["runs"]
        state = self._new_state(len(runs) + 1, request)
        same = [run for run in runs if all(run[key] == state[key] for key in ("kind", "options", "query"))]
        if same and not request.query.predicate:
            self._make_latest(same[-1], request)
            return self.run_of(same[-1], request.query)
        try:
            run = self.run_of(state, request.query)
            run.check()
        except InputError:
            self.commit(self.manifest, pending=None)
            raise
        runs.append(state)
        self._make_latest(state, request)
        return run

    def _make_latest(self, state: State, request: Request) -> None:
        errand = request.errand and request.errand | {"run": state["number"], "session": self._place}
        self.commit(self.manifest, latest=state["number"], pending=None, errand=errand)

    @property
    def _place(self) -> str | None:
        return str(self.folder.resolve()) if self.folder else None

    def errand(self, run: Run) -> dict[str, Any] | None:
        """The file that a stopped command did not get to write. A session that was moved or copied asks for none."""
        errand = self.manifest.get("errand")
        return errand if errand and (errand["run"], errand["session"]) == (run.number, self._place) else None

    def forget_errand(self) -> None:
        with ExitStack() as stack:
            if self._vault and self.manifest.get("errand") and self._may_write(stack):
                self.commit(self.manifest, errand=None)

    def execute(self, request: Request, data: Any = None, keep: bool = True, sink: Sink | None = None) -> Family:
        if data is None and (given := request.reading.given()):
            raise InputError(f"{flag(min(given))} says how to read input, but a session holds records; leave it out")
        if self.resources.allowance.cluster or self.resources.allowance.client:
            from vatmine.cluster import check_cluster

            check_cluster(self.resources.allowance)
        with self._writing():
            if data is not None:
                self._take_in(data, request)
            on_disk = self._vault is not None
            return complete(self._run_for(request), keep or on_disk, None if on_disk else sink)

    def mine(self, **options: Any) -> Family:
        """Add a run, without reading the input again. The keywords are those of `vatmine.mine`."""
        request = Request.of(options)
        self._allow(request.allowance)
        return self.execute(request)

    def resume(
        self, run: int | None = None, predicate: Callable[[Any], bool] | None = None, **allowance: Any
    ) -> Family:
        """Finish a run: by default the latest, or else the last unfinished one. A predicate must be given again."""
        self._allow(take_fields(allowance, Allowance))
        if allowance:
            raise InputError(f"{flag(min(allowance))} would change the run; leave it out, or add a run with mine")
        self.refresh()
        with ExitStack() as stack:
            if self.manifest["pending"] or any(state["stage"] != "done" for state in self.manifest["runs"]):
                stack.enter_context(self._writing())
            if pending := self.manifest["pending"]:
                request = Request.from_json(pending)
                request.errand = request.errand if pending["session"] == self._place else None
                return self.execute(request, pending["paths"])
            unfinished = [state for state in self.manifest["runs"] if state["stage"] != "done"]
            state = self._state(run)
            if run is None and unfinished and state not in unfinished:
                state = unfinished[-1]
                self.commit(self.manifest, latest=state["number"])
            if state["stage"] != "done" and state["query"]["predicate"] and predicate is None:
                raise InputError(f"{self.folder}: this run has a predicate, which is not stored; pass it to resume()")
            return complete(self.run_of(state, Query.from_json(state["query"], predicate)))

    def _state(self, run: int | None) -> State:
        runs = self.manifest["runs"]
        if not runs and self.data:
            raise InputError(f"{self.folder}: there is no run yet; add one with vatmine mine {self.folder}")
        if run is not None and not 1 <= run <= len(runs):
            raise InputError(f"{self.folder}: there is no run {run}; give 1 to {len(runs)}")
        state: State = runs[(run or self.manifest["latest"]) - 1]
        return state

    def family(self, run: int | None = None) -> Family:
        """The patterns of a run, by default the latest. Of an unfinished one, those committed so far."""
        self.refresh()
        return family_of(self.run_of(self._state(run)))

    def db(self, **options: Any) -> SessionDB:
        """The stored records under one kind and threshold, by default the latest run's, for a search of your own."""
        request = Request.of(options)
        self._allow(request.allowance)
        if request.kind or request.kind_options or request.query.has_threshold:
            query = replace(
                request.query, top=None, min_count=request.query.least_count(self.data.facts.records), min_support=None
            )
            run = self.run_of(self._new_state(0, replace(request, query=query)), query)
        else:
            run = self.run_of(self._state(None) | {"number": 0})
        return SessionDB(run)

    def derive(self, run: Run, name: str, build: Callable[[Storage, str], State]) -> tuple[Storage, str, State]:
        prefix = f"{run.state['prefix']}derived/{hashlib.sha256(name.encode()).hexdigest()[:16]}/"
        if name not in run.state["derived"] and prefix not in self._aside:
            with ExitStack() as stack:
                if run.durable and run.complete and self._may_write(stack):
                    stored = self._state(run.number)
                    if name not in stored["derived"]:
                        entry = {"prefix": prefix, "state": build(self.storage, prefix)}
                        self.commit(stored, derived=stored["derived"] | {name: entry})
                    run.state["derived"] = stored["derived"]
                else:
                    aside = f"aside/{next(_asides)}/"
                    built = run.resources.buffered, aside, build(run.resources.buffered, aside)
                    if not run.complete:
                        return built
                    self._aside[prefix] = built
        return self._aside.get(prefix) or (self.storage, prefix, run.state["derived"][name]["state"])

    def _may_write(self, stack: ExitStack) -> bool:
        try:
            if not self.resources.allowance.read_only:
                stack.enter_context(self._writing())
        except InputError:
            return False
        return not self.resources.allowance.read_only

    def info(self) -> dict[str, Any]:
        """The records, the runs and their progress, and the size on disk, as plain values."""
        from vatmine.session.info import describe

        self.refresh()
        return describe(self.manifest, self._vault)

    def verify(self) -> list[str]:
        """Read every stored page, and say what is damaged."""
        self.refresh()
        damage = []
        for key in referenced(self.storage, self.manifest):
            try:
                self.storage.get(key)
            except DamageError as error:
                damage.append(str(error))
        return damage
