"""From the data and the keywords of one call for rules to the run that they come from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, cast

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.family.listing import Listing
from vatmine.options.calls import RuleOptions, StoredRun
from vatmine.options.checks import LARGEST, flag
from vatmine.options.option import refuse_unknown
from vatmine.options.query import DEFAULT_TOP, Query, Selection, Top
from vatmine.options.reading import Reading
from vatmine.options.resources import Allowance
from vatmine.options.rules import Demands, refuse_for_rules
from vatmine.rules.rules import Rules
from vatmine.run.state import Json, PendingOutput
from vatmine.session.opening import mine_into, stored_session
from vatmine.session.question import Question, lasting_test
from vatmine.session.request import Request
from vatmine.session.session import Session


class AskedRules(NamedTuple):
    family: Family
    wanted: PendingOutput
    answer: Callable[[Family], Listing[Any]]


def _of_run(folder: str, number: int | None, wanted: PendingOutput, is_command: bool, options: Json) -> AskedRules:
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

    def answer(family: Family) -> Listing[Any]:
        with session.answering():
            return question.answer(family)

    return AskedRules(family, wanted, answer)


def ask_rules(data: Any, given: Json, output: PendingOutput | None = None) -> AskedRules:
    """For the rules of a new run or, given a session and no threshold, those of a run that it has."""
    options = {name: value for name, value in given.items() if value is not None}
    refuse_unknown(options.keys() - RuleOptions.names(), RuleOptions.names())
    refuse_for_rules(options)
    run, asked = StoredRun(**StoredRun.pop(options)).run, Demands.pop(options) | Top.pop(options)
    asked |= lasting_test(options) | (output.asked if output else {})
    wanted = replace(output or PendingOutput(None, {}), asked=asked, of_rules=True)
    has_threshold = not options.keys().isdisjoint({"min_support", "min_count", "min_value"})
    if (stored := stored_session(data, options)) and (run or not has_threshold):
        return _of_run(stored, run, wanted, output is not None, options)
    if run is not None:
        raise InputError("--run names a run of a session; give the session's folder alone, or leave --run out")
    if not has_threshold:
        Query.of(Query.pop(dict(options)))  # refuses what needs a threshold
        wanted, options["min_count"] = replace(wanted, asked={"top": DEFAULT_TOP} | asked, lowers=True), LARGEST
    question = Question(wanted.asked, of_rules=True, lowers=wanted.lowers)
    return AskedRules(mine_into(data, options, output and wanted, demands=question.demands), wanted, question.answer)


def rules_of(data: Any, given: Json) -> Rules:
    asked = ask_rules(data, given)
    return cast(Rules, asked.answer(asked.family))
