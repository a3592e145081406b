"""Whether anything is still working on a session, and how to go on if nothing is."""

import shlex
from typing import Any

from vatmine.run.asked import flags_of, options_of
from vatmine.session.session import Session
from vatmine.storage.session.locks import work_of_writer


def status_of(session: Session, has_run: bool, is_busy: bool) -> str:
    """Of a run that is unfinished, or has not begun."""
    folder, manifest = shlex.quote(str(session.folder)), session.manifest
    if is_busy:
        return "Running. This page follows each checkpoint." if has_run else "The input is still being read."
    if has_run or manifest.pending:
        return f"Stopped. To go on, run: vatmine resume {folder}"
    if manifest.data:
        return f"There is no run yet. To add one, run: vatmine mine {folder}"
    return "Stopped before the input was read to its end. Repeat the mine command."


def is_busy(session: Session) -> bool:
    return session.folder is not None and work_of_writer(session.folder) is not None


def runs_of(session: Session) -> list[tuple[int, str]]:
    def described(options: dict[str, Any]) -> str:
        return " ".join(f"{flag} {value}" for flag, value in flags_of(options))

    return [(run.number, f"{run.number}: {run.kind} {described(options_of(run))}") for run in session.manifest.runs]
