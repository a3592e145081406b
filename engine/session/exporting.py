"""Write a command's file from a session in parts, so that a stop loses neither what is sorted nor what is written."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

import numpy as np

from vatmine.family.exportable import Exportable
from vatmine.run.parts import entry_for, keeping
from vatmine.run.state import SO_FAR, Json
from vatmine.session.host import Host
from vatmine.storage.family.log import BlockLog
from vatmine.writers import open_writer
from vatmine.writers.files import can_go_on, is_special


def _work(listing: Exportable[Any], log: BlockLog, path: str) -> list[Any]:
    """All that decides the file's bytes. A view's tests follow from the options that were asked."""
    view, columns = listing.view, listing.columns
    rows = [log.prefix, log.pages, log.nbytes, [np.asarray(bound).tolist() for bound in view.window], view.order]
    asked = sorted(columns.asked.items()) if view.tests else None
    return [Path(path).suffix, rows, asked, columns.names, listing.run.alphabet.roomy]


def export(listing: Exportable[Any], path: str) -> None:
    """Only rows that the session stores come again in the same order. A sort needs the writer's lock throughout."""
    run, session = listing.run, cast(Host, listing.run.session)
    session.check_output(path)
    log = listing.fed_log if run.complete and not is_special(Path(path)) else None
    if not log or log.storage is not run.storage:
        return listing.write(path)
    prefix = f"{run.state.prefix}output/"

    def commit(entry: Json | None) -> bool:
        with session.writing_if_possible(sweeping=False) as may_write:
            if may_write:
                session.keep_derived(run, SO_FAR + prefix, entry)
        return may_write

    with ExitStack() as stack:
        if listing.view.order and not stack.enter_context(session.writing_if_possible(sweeping=False)):
            return listing.write(path)
        kept = session.state_of(run.number).derived.get(SO_FAR + prefix)
        about = {"prefix": prefix, "path": str(Path(path).resolve())}
        was_begun = kept and kept.get("path") == about["path"]
        kept = kept if kept and was_begun and can_go_on(path, kept["state"]) else None
        entry = entry_for(session, run.resources, kept, _work(listing, log, path)) | about
        phase = "sorting and writing" if listing.view.order else "writing"
        parts = stack.enter_context(keeping(session, run.resources, phase, entry, commit))
        with open_writer(path, run, None, listing.columns, parts) as writer:
            listing.feed(writer)
        if parts.has_kept or was_begun:
            commit(None)
