"""A session: one data set, whole, and any number of runs on it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from typing import Any, Self

from vatmine.errors import InputError
from vatmine.family import Family
from vatmine.kinds.base import Kind
from vatmine.options.query import Query, flag
from vatmine.readers import Reading
from vatmine.run.alphabet import Alphabet, known_label
from vatmine.run.resources import Allowance
from vatmine.run.run import Run
from vatmine.run.state import Json, RunState, Stage
from vatmine.search.by_hand import SessionDB
from vatmine.session import runs, stages
from vatmine.session.info import describe
from vatmine.session.loading import load, take_in
from vatmine.session.request import Request, take_fields
from vatmine.session.stored import StoredSession, aside_prefix
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import Dataset


class Session(StoredSession):
    """Stored records and their runs. `vatmine.open` gives one."""

    def __init__(self, folder: str | PathLike[str] | None, create: bool = False, **allowance: Any) -> None:
        super().__init__(folder, Allowance(**allowance), create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def notes(self) -> list[str]:
        """What the reader had to say: how it read the input, the rows it skipped, and hints."""
        return list(self.input.notes)

    def mine(self, **options: Any) -> Family:
        """Add a run, without reading the input again. The keywords are those of `vatmine.mine`."""
        request = Request.of(options)
        self.allow(request.allowance)
        return self.execute(request)

    def resume(
        self, run: int | None = None, predicate: Callable[[Any], bool] | None = None, **allowance: Any
    ) -> Family:
        """Finish a run: by default the latest, or else the last unfinished one. A predicate must be given again."""
        self.allow(take_fields(allowance, Allowance))
        if allowance:
            raise InputError(f"{flag(min(allowance))} would change the run; leave it out, or add a run with mine")
        self.refresh()
        with ExitStack() as stack:
            if self.manifest.pending or any(state.stage != Stage.DONE for state in self.manifest.runs):
                stack.enter_context(self.writing())
            if pending := self.manifest.pending:
                request = Request.from_json(pending)
                request.errand = request.errand if pending["session"] == self.place else None
                return self.execute(request, pending["paths"])
            unfinished = [state for state in self.manifest.runs if state.stage != Stage.DONE]
            state = self.state_of(run)
            if run is None and unfinished and state not in unfinished:
                state = unfinished[-1]
                self.publish(replace(self.manifest, latest=state.number))
            if state.stage != Stage.DONE and state.query["predicate"] and predicate is None:
                raise InputError(f"{self.folder}: this run has a predicate, which is not stored; pass it to resume()")
            return stages.complete(self.run_of(state, Query.from_json(state.query, predicate)))

    def family(self, run: int | None = None) -> Family:
        """The patterns of a run, by default the latest. Of an unfinished one, those committed so far."""
        self.refresh()
        return stages.family_of(self.run_of(self.state_of(run)))

    def db(self, **options: Any) -> SessionDB:
        """The stored records under one kind and threshold, by default the latest run's, for a search of your own."""
        request = Request.of(options)
        self.allow(request.allowance)
        if request.kind or request.kind_options or request.query.has_threshold:
            least = request.query.least_count(self.data.facts.records)
            query = replace(request.query, top=None, min_count=least, min_support=None)
            run = self.run_of(runs.new_state(self, 0, replace(request, query=query)), query)
        else:
            run = self.run_of(replace(self.state_of(None), number=0))
        return SessionDB(run)

    def info(self) -> dict[str, Any]:
        """The records, the runs and their progress, and the size on disk, as plain values."""
        self.refresh()
        return describe(self.manifest, self.on_disk)

    # For the commands and `vatmine.mine`.

    def execute(self, request: Request, data: Any = None, keep: bool = True, sink: stages.Sink | None = None) -> Family:
        if data is None and (given := request.reading.given()):
            raise InputError(f"{flag(min(given))} says how to read input, but a session holds records; leave it out")
        if self.resources.allowance.cluster or self.resources.allowance.client:
            from vatmine.cluster import check_cluster

            check_cluster(self.resources.allowance)
        with self.writing():
            if data is not None:
                take_in(self, data, request)
            run = self._run_for(request)
            return stages.complete(run) if self.on_disk else stages.complete(run, keep, sink)

    def _run_for(self, request: Request) -> Run:
        state = runs.new_state(self, len(self.manifest.runs) + 1, request)
        earlier = runs.asked_before(self.manifest.runs, state)
        errand = request.errand and request.errand | {"session": self.place}
        try:
            run = self.run_of(replace(earlier or state, errand=errand), request.query)
            if not earlier:
                runs.check_run(run)
        except InputError:
            self.publish(replace(self.manifest, pending=None))
            raise
        self.publish(replace(self.manifest.with_run(run.state), latest=run.number, pending=None))
        return run

    def errand(self, run: Run) -> dict[str, Any] | None:
        """The file that a stopped command did not get to write. A session that was moved or copied asks for none."""
        errand = run.state.errand
        return errand if errand and errand["session"] == self.place else None

    def forget_errand(self, run: Run) -> None:
        if self.on_disk and run.state.errand:
            with self.writing_if_possible() as may_write:
                if may_write:
                    self.commit(replace(self.state_of(run.number), errand=None))

    # For its runs.

    def run_of(self, state: RunState, query: Query | None = None) -> Run:
        query, data = query or Query.from_json(state.query), self.data
        excluded = [known_label(data, label, "--exclude") for label in query.exclude]
        alphabet = Alphabet.of(data, state.alphabet_count, excluded, most=self.resources.budget.labels)
        return Run(self, state, query, data, alphabet, self.resources)

    def mine_again(self, run: Run, query: Query) -> BlockLog:
        return stages.mine_aside(run, query, aside_prefix())

    def read_aside(self, data: Any, kind: Kind, reading: Json) -> Dataset:
        resources = self.resources
        return load(
            data, Reading(**reading), kind.shapes, lambda *_: kind, resources, resources.buffered, aside_prefix()
        )[0]
