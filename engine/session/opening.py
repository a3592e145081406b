"""From the data and the keywords of one call to its session, its run and its answer."""

from dataclasses import replace
from typing import Any, cast

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.options.calls import RuleOptions, StoredRun
from vatmine.options.checks import LARGEST, flag
from vatmine.options.option import refuse_unknown
from vatmine.options.query import DEFAULT_TOP, Query, Selection, Top
from vatmine.options.reading import Reading
from vatmine.options.resources import Allowance
from vatmine.options.rules import Demands, refuse_for_rules
from vatmine.readers.identity import paths_of
from vatmine.rules.rules import Rules
from vatmine.run.state import Json, PendingOutput
from vatmine.session.question import Question
from vatmine.session.request import Request
from vatmine.session.session import Session
from vatmine.session.stages import Sink
from vatmine.storage.session.folder import is_session


def _stored_session(data: Any, options: Json) -> str | None:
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
    stored, options = _stored_session(data, options), dict(options)
    folder = options.pop("session", None) or stored
    request = Request.of(options, output, demands)
    if folder is None and "checkpoint_interval" in request.allowance:
        raise InputError("--checkpoint-interval is for a session; add --session DIR, or leave it out")
    with Session(folder, create=True, **request.allowance) as session:
        return session.execute(request, None if stored else data, keep, sink)


def _rules_of_run(folder: str, number: int | None, wanted: PendingOutput, is_command: bool, options: Json) -> Rules:
    allowance, wanted = Allowance.pop(options), replace(wanted, asked=wanted.asked | Selection.pop(options))
    output = wanted if is_command else None
    if options:
        raise InputError(f"{flag(min(options))} asks for a new run; add a threshold and leave out --run")
    question, session = Question(wanted.asked, of_rules=True), Session(folder, **allowance)
    family = session.family(number)
    state = family.run.state
    if state.unnarrowed:  # the run holds only the patterns that other rules needed
        query = Query.from_json(state.unnarrowed)
        family = session.execute(
            Request(query, Reading(), allowance, state.kind, state.options, output, question.demands)
        )
    elif output:
        session.remember_output(family.run, output)
    return cast(Rules, question.answer(family))


def rules_of(data: Any, given: Json, output: PendingOutput | None = None) -> Rules:
    """The rules of a new run or, given a session and no threshold, those of a run that it has."""
    options = {name: value for name, value in given.items() if value is not None}
    refuse_unknown(options.keys() - RuleOptions.names(), RuleOptions.names())
    refuse_for_rules(options)
    run, asked = StoredRun(**StoredRun.pop(options)).run, Demands.pop(options) | Top.pop(options)
    wanted = replace(output or PendingOutput(None, {}), asked=asked, of_rules=True)
    has_threshold = not options.keys().isdisjoint({"min_support", "min_count"})
    if (stored := _stored_session(data, options)) and (run or not has_threshold):
        return _rules_of_run(stored, run, wanted, output is not None, options)
    if run is not None:
        raise InputError("--run names a run of a session; give the session's folder alone, or leave --run out")
    if not has_threshold:
        Query.of(Query.pop(dict(options)))  # refuses what needs a threshold
        wanted, options["min_count"] = replace(wanted, asked={"top": DEFAULT_TOP} | asked, lowers=True), LARGEST
    question = Question(wanted.asked, of_rules=True, lowers=wanted.lowers)
    return cast(Rules, question.answer(mine_into(data, options, output and wanted, demands=question.demands)))
