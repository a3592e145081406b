"""A session: one data set, whole, and any number of runs on it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self, cast

from vatmine.errors import InputError, StorageError, remark
from vatmine.family.family import Family
from vatmine.options.adding import FOR_SEARCHES, AddOptions, DropOptions
from vatmine.options.calls import RunOptions
from vatmine.options.checks import flag
from vatmine.options.option import Folder, keywords_of
from vatmine.options.query import Query
from vatmine.options.resources import Allowance, Opening
from vatmine.run.run import Run
from vatmine.run.state import PendingOutput, RunState, Stage
from vatmine.search.by_hand import SessionDB
from vatmine.session import runs, stages
from vatmine.session.host import Host
from vatmine.session.info import describe
from vatmine.session.loading import take_in
from vatmine.session.manifest import sweep
from vatmine.session.request import Request

if TYPE_CHECKING:
    from vatmine.session.adding import Added


class Session(Host):
    """Stored records and their runs. `vatmine.open` gives one."""

    def __init__(self, folder: Folder | None, create: bool = False, **options: Any) -> None:
        super().__init__(folder, Opening.of(options), create)
        self._owing: int | None = None  # the run whose pending output this process is giving

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        runs = len(self.manifest.runs)
        return f"<Session {self.folder or 'in temporary pages'}: {runs} run{'s' * (runs != 1)}; see info()>"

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
        `sort` and `sort_by` without `top` are no part of a run: order the result with `sorted`.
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
            self._refuse_cluster_for_segments(None)
            if state.stage != Stage.DONE:
                if state.query["predicate"] and predicate is None:
                    raise InputError(
                        f"{self.folder}: this run has a predicate, which is not stored; pass it to resume()"
                    )
                state = replace(state, resources=self.resources.allowance.kept_for_resume())
                is_for_rules = bool(state.pending_output and state.pending_output.of_rules)
                self._enter(state, as_latest=run is None and not is_for_rules)
            self._note_if_earlier(state)
            stack.enter_context(self.resources.limit.applying())
            stack.enter_context(self._interruptible())
            return self._completed(self.run_of(state, Query.from_json(state.query, predicate)))

    def family(self, run: int | None = None) -> Family:
        """The patterns of a run, by default the latest. Of an unfinished one, those committed so far."""
        self.refresh()
        stored = self.run_of(self.state_of(run))
        if stored.data.facts.segments:
            from vatmine.session.segment_runs import segments_of

            return cast(Family, segments_of(stored))
        self._note_if_earlier(stored.state)
        return stages.family_of(stored)

    def _note_if_earlier(self, run: RunState) -> None:
        if run.edition != self.data.facts.edition:
            records = self.data_of(run).facts.records
            covered = f"run {run.number} covers the {records:,} records as they were before more were added"
            remark(f"{covered}; for all of them, mine {self.folder} again")

    @keywords_of(RunOptions)
    def db(self, **options: Any) -> SessionDB:
        """The stored records under one kind and threshold, by default the latest run's, for a search of your own."""
        request = Request.of(options)
        self.allow(request.allowance)
        if self.data.facts.segments:
            raise InputError("a search by hand is of all the records, but these are in segments; read them without")
        if request.kind or request.kind_options or request.query.has_threshold:
            run = runs.side_run(self, request, request.query.least_count(self.data.facts.records))
        else:
            run = self.run_of(replace(self.state_of(None), number=0))
            self._note_if_earlier(self.state_of(None))
        return SessionDB(run)

    def add(self, data: Any, **options: Any) -> "Added":
        """Read more records as the first were read, all or nothing. Rows with a known id join that record.

        Earlier runs stay on the records as they were. The keywords are those of `vatmine.open`, `classes` and
        `outcomes` for the new records, and those that say how a file is written, such as `encoding` and `sheet`.
        """
        from vatmine.session.adding import add

        given = AddOptions.of(options).given()
        for name in given.keys() & FOR_SEARCHES:
            raise InputError(f"{flag(name)} is for a search, and add makes none; leave it out")
        self.allow(Allowance.pop(options))
        self.resources.limit.must_advance = False  # it is all or nothing, and is never resumed
        with self.resources.limit.applying():
            return add(self, data, options)

    def drop(self, run: int) -> int:
        """Delete a run, and records that only it still needs. Returns the bytes freed. Others keep their numbers."""
        if (number := DropOptions(run=run).run) is None:
            raise InputError("which run is to go is not said; give --run N")
        assert self.on_disk
        before = self.on_disk.size_on_disk()
        with self.writing():
            self.forget_derived(self.state_of(number))
            self.publish(self.manifest.without_run(number))
            self._owing = None
            try:
                sweep(self.storage, self.manifest)
                self.on_disk.compact()
            except (StorageError, OSError) as error:
                note = f"run {number} is dropped, but its room is only kept for later runs: {error}"
                remark(note)
        return max(0, before - self.on_disk.size_on_disk())

    def info(self) -> dict[str, Any]:
        """The records, the runs and their progress, and the size on disk, as plain values."""
        self.refresh()
        return describe(self.manifest, self.on_disk)

    # For the commands and `vatmine.mine`.

    def execute(self, request: Request, data: Any = None, keep: bool = True, sink: stages.Sink | None = None) -> Family:
        if data is None:
            request.refuse_reading()
        self._refuse_cluster_for_segments(request.reading.segment_by)
        if self.resources.allowance.cluster or self.resources.allowance.client:
            from vatmine.cluster import check_cluster

            check_cluster(self.resources.allowance)
        request = replace(request, allowance=self.resources.allowance.given(), output=self._placed(request.output))
        with self.writing(), self.resources.limit.applying():
            if data is not None:
                take_in(self, data, request)
            run = self._run_for(request)
            with self._interruptible():
                family = self._completed(run) if self.on_disk else self._completed(run, keep, sink)
        return family.sorted(run.query.column) if run.query.column else family

    @contextmanager
    def _interruptible(self) -> Iterator[None]:
        """Tell one who interrupts Python how to go on. The command turns signals into `Stopped`."""
        try:
            yield
        except KeyboardInterrupt as stop:
            kept = f"to go on, repeat the call, or call vatmine.open({str(self.folder)!r}).resume()"
            stop.add_note(kept if self.on_disk else "nothing was kept; with session=DIR, a run can go on after a stop")
            raise

    def _refuse_cluster_for_segments(self, segment_by: str | None) -> None:
        allowance = self.resources.allowance
        if (allowance.cluster or allowance.client) and (segment_by or "segment_by" in self.input.reading):
            raise InputError("segments are mined on one machine; leave out --cluster")

    def _completed(self, run: Run, keep: bool = True, sink: stages.Sink | None = None) -> Family:
        """Of records in segments it gives `Segments`, which answer most of what a family does."""
        if run.data.facts.segments:
            from vatmine.session import segment_runs

            return cast(Family, segment_runs.complete(run, keep or sink is not None))
        if len(self.manifest.runs) > 1:
            from vatmine.session.covering import answer_from

            answer_from(self.manifest.runs, run)
        return stages.complete(run, keep, sink)

    def _run_for(self, request: Request) -> Run:
        try:
            state, query = runs.new_state(self, self.manifest.next_run, request)
            if earlier := runs.asked_before(self.manifest.runs, state):
                state = replace(earlier, unnarrowed=earlier.unnarrowed and state.unnarrowed)
            resources = self.resources.allowance.kept_for_resume()
            run = self.run_of(replace(state, resources=resources, pending_output=request.output), query)
            runs.check_run(run, is_new=run.number == self.manifest.next_run)
        except InputError:
            self.publish(replace(self.manifest, pending=None))
            raise
        self._enter(run.state, as_latest=not request.demands)
        return run

    def _enter(self, state: RunState, as_latest: bool) -> None:
        if state.number == self.manifest.next_run:
            self.resources.limit.must_advance = False
        latest = state.number if as_latest or not self.manifest.latest else self.manifest.latest
        self.publish(replace(self.manifest.with_run(state), latest=latest, pending=None))
        self._owing = state.number
        self.announce(f"run {state.number}")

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
        elif output.path and run.state.pending_output == self._placed(output):
            self._owing = run.number

    def pending_output(self, run: Run) -> PendingOutput | None:
        """What a stopped command did not get to give. A session that was moved or copied names no file."""
        output, self._owing = run.state.pending_output, run.number
        return replace(output, path=None) if output and output.session != self.place else output

    @contextmanager
    def answering(self) -> Iterator[None]:
        """A question that is refused leaves nothing for `resume`, which would be refused too."""
        try:
            yield
        except InputError:
            self.forget_output()
            raise

    def forget_output(self) -> None:
        if self.on_disk and self._owing and self.state_of(self._owing).pending_output:
            with self.writing_if_possible(sweeping=False) as may_write:
                if may_write:
                    self.commit(replace(self.state_of(self._owing), pending_output=None))
