"""Work of several steps that share one checkpoint. A step reads a log, and may fill another for the next.

A step goes on after a stop only if its log comes again as it was: if the session stores it, or an earlier step that is
kept filled it. A finished step keeps its result, so a later call passes through it at once.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from vatmine.family.readable import temporary_log
from vatmine.run.run import Run
from vatmine.storage.family.log import BlockLog
from vatmine.storage.parts import WHOLE, Parts


class NamedParts(NamedTuple):
    """The parts of one step, and what the names of its states begin with."""

    parts: Parts
    name: str


AT_ONCE = NamedParts(WHOLE, "")


class Pipeline:
    """By default it keeps nothing. `may_store` says whether a checkpoint may have pages."""

    def __init__(self, parts: Parts = WHOLE, may_store: Callable[[], bool] = lambda: True) -> None:
        self.parts, self._may_store = parts, may_store
        self._names: set[str] = set()
        self._logs: list[BlockLog] = []

    def parts_for(self, run: Run, source: BlockLog | None, phase: str, has_pages: bool = True) -> Parts:
        """For work that reads this log. Work with None finds its place by itself."""
        if not (self.parts.keeps and run.durable):
            return WHOLE
        lasts = source is None or source.storage is run.storage or source in self._logs
        if not lasts or (has_pages and not self._may_store()):
            return WHOLE
        self.parts.phase = phase
        return self.parts

    def step(self, run: Run, source: BlockLog | None, phase: str, asked: object = None) -> NamedParts:
        """`asked` is JSON that tells it from the phase's other steps. One that comes a second time is done whole."""
        parts = self.parts_for(run, source, phase)
        if not parts.keeps:
            return AT_ONCE
        from vatmine.run.parts import digest_of

        name = f"{phase} {digest_of([run.state.prefix, run.state.query, source and source.prefix, asked])}"
        if name in self._names:
            return AT_ONCE
        self._names.add(name)
        return NamedParts(parts, name)

    def log(self, run: Run, step: NamedParts, is_set: bool, columns: tuple[str, ...]) -> BlockLog:
        """For the step to fill. It holds what it did at the last checkpoint."""
        if not step.parts.keeps:
            return temporary_log(run, is_set, columns)
        from vatmine.run.parts import log_in

        prefix = step.name.replace(" ", "-") + "/"
        self._logs.append(log_in(step.parts, step.parts.scratch(run.scratch)(), prefix, is_set, columns))
        return self._logs[-1]

    @contextmanager
    def passing_steps(self) -> Iterator[None]:
        """For steps whose states and logs are of no use once this has ended well."""
        earlier = len(self._logs)
        with self.parts.passing_states():
            yield
        while len(self._logs) > earlier:
            self._logs.pop().delete()

    def end(self) -> None:
        """Later steps are done whole."""
        if self.parts.keeps:
            self.parts = WHOLE


UNKEPT = Pipeline()
