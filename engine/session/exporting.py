"""Answer a command from a session in parts: its tests, rules, ranking, sorting and writing share one checkpoint."""

import functools
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import cast

from vatmine.family.family import Family
from vatmine.family.pipeline import Pipeline
from vatmine.run.parts import entry_for, keeping, or_else_whole
from vatmine.run.run import Run
from vatmine.run.state import SO_FAR, Json, PendingOutput
from vatmine.session.host import Host
from vatmine.writers.files import can_go_on
from vatmine.writers.targets import has_lasting_draft


def _may_go_on(run: Run, wanted: PendingOutput) -> bool:
    """Whether a later call could use a checkpoint. Segments come one by one, and only a draft holds the earlier."""
    if not run.complete:
        return False
    if run.data.facts.segments:
        return bool(wanted.path and has_lasting_draft(wanted.path))
    pending = run.state.pending_output
    return bool(wanted.path or run.resources.allowance.time_limit or (pending and not pending.path))


def answer_in_parts(family: Family, wanted: PendingOutput, give: Callable[[Family], None]) -> None:
    """`give` makes the answer of the family and hands it over.

    A checkpoint with pages needs the writer's lock throughout, which is taken when a step first asks for pages. Any
    other needs it only for its commit.
    """
    run, session = family.run, cast(Host, family.run.session)
    if not _may_go_on(run, wanted):
        return give(family)
    path = wanted.path and str(Path(wanted.path).resolve())
    prefix = run.state.prefix + ("output/" if path else "answer/")

    def commit(entry: Json | None) -> bool:
        with session.writing_if_possible(sweeping=False) as may_write:
            if may_write:
                session.keep_derived(run, SO_FAR + prefix, entry)
        return may_write

    def kept_entry() -> Json:
        kept = session.state_of(run.number).derived.get(SO_FAR + prefix, {})
        return kept if kept.get("path") == path else {}

    def in_parts(lock: ExitStack) -> None:
        @functools.cache
        def may_store() -> bool:
            return lock.enter_context(session.writing_if_possible(sweeping=False, alone=wanted.lowers))

        if (kept_entry().get("has_pages") or wanted.lowers) and not may_store():
            return give(family)
        kept = kept_entry()
        serves = kept and (not path or can_go_on(path, kept["state"]))
        question = [sorted(wanted.asked.items()), wanted.of_rules, wanted.lowers]
        entry = entry_for(session, run.resources, kept if serves else None, question) | {"prefix": prefix, "path": path}
        with keeping(session, run.resources, "writing", entry, commit) as parts:
            give(family.within(Pipeline(parts, may_store)))
            if parts.has_kept or kept:
                commit(None)

    with ExitStack() as lock:
        or_else_whole(run.resources, lambda: in_parts(lock), lambda: give(family))
