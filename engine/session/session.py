"""A session: one data set, whole, and any number of runs on it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.kinds.base import Kind
from vatmine.options.calls import RunOptions
from vatmine.options.checks import flag
from vatmine.options.option import Folder, keywords_of
from vatmine.options.query import Query
from vatmine.options.resources import Opening
from vatmine.run.alphabet import Alphabet, known_label
from vatmine.run.run import Run
from vatmine.run.state import Json, PendingOutput, RunState, Stage
from vatmine.search.by_hand import SessionDB
from vatmine.session import runs, stages
from vatmine.session.info import describe
from vatmine.session.loading import load, take_in
from vatmine.session.manifest import sweep_run
from vatmine.session.request import Request
from vatmine.session.stored import StoredSession, aside_prefix
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import Dataset


class Session(StoredSession):
    """Stored records and their runs. `vatmine.open` gives one."""

    def __init__(self, folder: Folder | None, create: bool = False, **options: Any) -> None:
        super().__init__(folder, Opening.of(options), create)
        self._owing: int | None = None  # the run whose pending output this process is giving

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def notes(self) -> list[str]:
        """What the reader had to say: how it read the input, the rows it skipped, and hints."""
        return list(self.input.notes)

    @keywords_of(RunOptions)
    def mine(self, **options: Any) -> Family:
        """Add a run, without reading the input again."""
        request = Request.of(options)
        self.allow(request.allowance)
        return self.execute(request)

    def resume(self, run: int | None = None, predicate: Callable[[Any], bool] | None = None, **options: Any) -> Family:
        """Finish a run: by default the latest, or else the last that was stopped. A predicate must be given again.

        The keywords are those of `vatmine.open`. Resources that neither gives are those that the run last had.
        """
        self.refresh()
        with ExitStack() as stack:
            if self.manifest.pending or any(state.stage != Stage.DONE for state in self.manifest.runs):
                stack.enter_context(self.writing())
            if pending := self.manifest.pending:
                request = Request.from_json(pending)
                self.allow(options, request.allowance)
                return self.execute(request, pending["paths"])
            state = self.state_of(run) if run is not None else runs.last_stopped(self.manifest, self.state_of(None))
            self.allow(options, state.resources)
            if state.stage != Stage.DONE:
                if state.query["predicate"] and predicate is None:
                    raise InputError(
                        f"{self.folder}: this run has a predicate, which is not stored; pass it to resume()"
                    )
                state = replace(state, resources=self.resources.allowance.kept_for_resume())
                is_for_rules = bool(state.pending_output and state.pending_output.of_rules)
                self._enter(state, as_latest=run is None and not is_for_rules)
            return stages.complete(self.run_of(state, Query.from_json(state.query, predicate)))

    def family(self, run: int | None = None) -> Family:
        """The patterns of a run, by default the latest. Of an unfinished one, those committed so far."""
        self.refresh()
        return stages.family_of(self.run_of(self.state_of(run)))

    @keywords_of(RunOptions)
    def db(self, **options: Any) -> SessionDB:
        """The stored records under one kind and threshold, by default the latest run's, for a search of your own."""
        request = Request.of(options)
        self.allow(request.allowance)
        if request.kind or request.kind_options or request.query.has_threshold:
            least = request.query.least_count(self.data.facts.records)
            query = replace(request.query, top=None, ties=False, min_count=least, min_support=None)
            run = self.run_of(*runs.new_state(self, 0, replace(request, query=query)))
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
        request = replace(request, allowance=self.resources.allowance.given(), output=self._placed(request.output))
        with self.writing():
            if data is not None:
                take_in(self, data, request)
            run = self._run_for(request)
            family = stages.complete(run) if self.on_disk else stages.complete(run, keep, sink)
        return family.sorted(run.query.column) if run.query.column else family

    def _run_for(self, request: Request) -> Run:
        try:
            state, query = runs.new_state(self, len(self.manifest.runs) + 1, request)
            if earlier := runs.asked_before(self.manifest.runs, state):
                state = replace(earlier, unnarrowed=earlier.unnarrowed and state.unnarrowed)
            resources = self.resources.allowance.kept_for_resume()
            run = self.run_of(replace(state, resources=resources, pending_output=request.output), query)
            runs.check_run(run, is_new=run.number > len(self.manifest.runs))
        except InputError:
            self.publish(replace(self.manifest, pending=None))
            raise
        self._enter(run.state, as_latest=not request.demands)
        return run

    def mine_lower(self, run: Run, min_count: int) -> Family:
        """The same run again, at a lower threshold."""
        query = replace(run.query, min_count=min_count)
        state = replace(run.state.restarted(), query=query.to_json(), min_count=min_count, alphabet_count=min_count)
        unnarrowed = state.unnarrowed and state.unnarrowed | {"min_count": min_count}
        with self.writing():
            lower = self.run_of(replace(state, unnarrowed=unnarrowed, derived={}, measures=None), query)
            lower.commit(lower.state)
            sweep_run(self.storage, lower.state)
            self.forget_derived(lower.state)
            return stages.complete(lower)

    def mine_beside(self, run: Run, min_count: int, max_size: int) -> Family:
        """The run's short patterns at a lower threshold, outside the session's list."""
        query = replace(run.query, min_count=min_count, max_size=max_size)
        state = stages.first_state(0, aside_prefix(), run.state.kind, run.state.options, query, self.data)
        return stages.complete(self.run_of(state, query))

    def _enter(self, state: RunState, as_latest: bool) -> None:
        latest = state.number if as_latest or not self.manifest.latest else self.manifest.latest
        self.publish(replace(self.manifest.with_run(state), latest=latest, pending=None))
        self._owing = state.number

    def _placed(self, output: PendingOutput | None) -> PendingOutput | None:
        """None if a plain `resume` would give the same."""
        if not output or not (output.path or output.asked or output.of_rules):
            return None
        return replace(output, session=output.session or self.place)

    def remember_output(self, run: Run, output: PendingOutput) -> None:
        """Have `resume` write a file from a finished run, unless it has another to write or the session is in use."""
        if output.path and run.complete and not run.state.pending_output:
            with self.writing_if_possible(sweeping=False) as may_write:
                if may_write:
                    resources = self.resources.allowance.kept_for_resume()
                    self.commit(
                        replace(self.state_of(run.number), pending_output=self._placed(output), resources=resources)
                    )
                    self._owing = run.number

    def pending_output(self, run: Run) -> PendingOutput | None:
        """What a stopped command did not get to give. A session that was moved or copied names no file."""
        output, self._owing = run.state.pending_output, run.number
        return replace(output, path=None) if output and output.session != self.place else output

    def forget_output(self) -> None:
        if self.on_disk and self._owing and self.state_of(self._owing).pending_output:
            with self.writing_if_possible(sweeping=False) as may_write:
                if may_write:
                    self.commit(replace(self.state_of(self._owing), pending_output=None))

    # For its runs.

    def run_of(self, state: RunState, query: Query | None = None) -> Run:
        query, data = query or Query.from_json(state.query), self.data
        excluded = [known_label(data, label, "--exclude") for label in query.exclude]
        alphabet = Alphabet.of(data, state.alphabet_count, excluded, most=self.resources.budget.labels)
        return Run(self, state, query, data, alphabet, self.resources)

    def mine_again(self, run: Run, query: Query) -> BlockLog:
        return stages.mine_aside(run, query, aside_prefix())

    def read_aside(self, data: Any, kind: Kind, reading: Json) -> Dataset:
        """Other data, read into scratch as the mined data was."""
        from vatmine.session.other_data import reading_like

        alike, resources = reading_like(self.input, data, reading), self.resources
        dataset, facts = load(data, alike, kind.shapes, lambda *_: kind, resources, resources.buffered, aside_prefix())
        self.other_files += facts.files_read
        return dataset
