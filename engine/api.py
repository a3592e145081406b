"""The three ways in: `mine`, `count` and `open`."""

from os import PathLike
from typing import Any

from vatmine.errors import InputError
from vatmine.family import Family
from vatmine.readers.identity import paths_of
from vatmine.session.request import Request
from vatmine.session.session import Session
from vatmine.session.stages import Sink
from vatmine.storage.session.folder import is_session

Folder = str | PathLike[str]


def execute(
    data: Any,
    session: Folder | None,
    options: dict[str, Any],
    keep: bool = True,
    sink: Sink | None = None,
    errand: dict[str, Any] | None = None,
) -> Family:
    """`keep` and `sink` are those of `runner.complete`; a session remembers the `errand` for `resume`."""
    request = Request.of(options)
    request.errand = errand
    paths = paths_of(data) or []
    if any(map(is_session, paths)):
        if len(paths) > 1 or session is not None:
            raise InputError(
                "a session is mined by itself and keeps its own runs; leave out other inputs and --session"
            )
        data, session = None, paths[0]
    elif data is None:
        raise InputError("there is no data; give a path, records or a table")
    with Session(session, create=True, **request.allowance) as opened:
        return opened.execute(request, data, keep, sink)


def mine(data: Any, *, session: Folder | None = None, **options: Any) -> Family:
    """Find the frequent patterns in a file, an iterable of records, a table or a session.

    The keywords are the command's flags, with `_` for `-`: `min_support=0.01, only="closed", memory="256M"`.
    """
    return execute(data, session, options)


def count(data: Any, *, session: Folder | None = None, **options: Any) -> Any:
    """As `mine`, but keep no patterns: return the summary, whose attributes are the keys of `--json`."""
    return execute(data, session, options, keep=False).summary


def open(session: Folder, **allowance: Any) -> Session:
    """Open a stored session. The keywords are the resource options, such as `memory` and `threads`."""
    return Session(session, **allowance)
