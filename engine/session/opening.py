"""From the data and the keywords of one call to its session and its run."""

from typing import Any

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.options.rules import Demands
from vatmine.readers.identity import paths_of
from vatmine.run.state import Json, PendingOutput
from vatmine.session.request import Request
from vatmine.session.session import Session
from vatmine.session.stages import Sink
from vatmine.storage.session.folder import is_session


def stored_session(data: Any, options: Json) -> str | None:
    """The session that is given in place of data, if one is."""
    paths = paths_of(data) or []
    if not any(map(is_session, paths)):
        return None
    if len(paths) > 1 or options.get("session") is not None:
        raise InputError("a session is mined by itself and keeps its own runs; leave out other inputs and --session")
    return paths[0]


def mine_into(
    data: Any,
    options: Json,
    output: PendingOutput | None = None,
    keep: bool = True,
    sink: Sink | None = None,
    demands: Demands | None = None,
) -> Family:
    """`keep` and `sink` are those of `stages.complete`. A session remembers the `output` for `resume`."""
    if data is None:
        raise InputError("there is no data; give a path, records or a table")
    stored, options = stored_session(data, options), dict(options)
    folder = options.pop("session", None) or stored
    request = Request.of(options, output, demands)
    if folder is None and "checkpoint_interval" in request.allowance:
        raise InputError("--checkpoint-interval is for a session; add --session DIR, or leave it out")
    with Session(folder, create=True, **request.allowance) as session:
        return session.execute(request, None if stored else data, keep, sink)
