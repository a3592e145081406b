"""Take a run from its last checkpoint to its end, through its stages: search, refine, done."""

import itertools
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from vatmine.best import Best, first_threshold, next_threshold
from vatmine.family import Family
from vatmine.frontier import Frontier, LevelFrontier
from vatmine.ledger import Ledger
from vatmine.manifest import frontier_prefix
from vatmine.miner import Miner
from vatmine.query import Query
from vatmine.run import Run, State
from vatmine.searching import Plan
from vatmine.storage.dataset import Dataset
from vatmine.storage.family import BlockLog
from vatmine.vat.block import Block

Sink = Callable[[Run], AbstractContextManager[Callable[[Block], None]]]
FRESH: State = {"stage": "search", "log": None, "frontier": None, "best": [], "progress": 0.0}
_remined = itertools.count()


def new_state(number: int, prefix: str, kind: str, options: dict[str, Any], query: Query, data: Dataset) -> State:
    least = query.least_count(data.facts.records)
    if query.top and query.only != "maximal":
        least = max(least, first_threshold(data, query.top))
    asked = {"kind": kind, "options": options, "query": query.to_json()}
    return {
        "number": number,
        "prefix": prefix,
        **asked,
        "min_count": least,
        "alphabet_count": least,
        "attempts": [],
        "derived": {},
    } | FRESH


def log_of(run: Run) -> BlockLog:
    """The run's patterns as committed: all of them if it is done, else what the search has found so far."""
    state = run.state
    if not state.get("shape"):
        return BlockLog(run.storage, f"{state['prefix']}search/", run.kind.is_set)
    return BlockLog(run.storage, is_set=run.kind.is_set, state=state["log"], **state["shape"])


def _shape(log: BlockLog) -> State:
    return {
        "prefix": log.prefix,
        "min_size": log.window.min_size,
        "max_size": log.window.max_size,
        "columns": log.columns,
    }


def _search(run: Run, plan: Plan, keep: bool, sink: Sink | None) -> None:
    state, query, resources = run.state, run.query, run.resources
    goal = plan.goal(storing=keep or sink is not None)
    prefix = f"{state['prefix']}search/"
    log = BlockLog(run.storage, prefix, run.kind.is_set, goal.min_size, goal.max_size, state=state["log"])
    state["shape"] = _shape(log)
    best = Best(query.top, query.ties, goal, state["best"]) if query.top and plan.exact else None
    with ExitStack() as stack:
        stack.callback(resources.progress.clear)
        write = stack.enter_context(sink(run)) if sink and plan.final else None
        db = plan.database(goal)
        stack.callback(db.close)
        level_wise = query.order == "breadth"
        frontier = (LevelFrontier if level_wise else Frontier)(db, run.storage, frontier_prefix(state))
        miner = Miner(db, frontier, Ledger(run, log, best, write), level_wise)
        frontier.restore(state["frontier"]) if state["frontier"] else miner.begin()
        miner.run(run.budget.threads, resources.deadline)
    ended = {"stage": "done", "measures": resources.measures()} if plan.final else {"stage": "refine"}
    run.commit(log=log.state(), frontier=None, best=[], progress=1.0, **ended)
    resources.tidy()


def _refine(run: Run, plan: Plan) -> bool:
    """Turn what the search found into the answer. False if a top-k attempt fell short and must start lower."""
    from vatmine.refining import finish, sift

    query, state = run.query, run.state
    with ExitStack() as scratch:
        family = sift(plan, Family(run, log_of(run)), scratch)
        least = query.least_count(run.records)
        if query.top and family.total < query.top and run.min_count > least and state["number"]:
            attempts = [*state["attempts"], [run.min_count, family.total]]
            lower = max(least, next_threshold(attempts, query.top))
            run.commit(attempts=attempts, min_count=lower, alphabet_count=lower, shape=None, **FRESH)
            return False
        log, facts = finish(plan, family, f"{state['prefix']}family/", scratch)
    run.commit(stage="done", log=log.state(), shape=_shape(log), measures=run.resources.measures(), **facts)
    return True


def complete(run: Run, keep: bool = True, sink: Sink | None = None) -> Family:
    """Without `keep`, patterns are only counted, and handed to `sink` if there is one, wherever that is enough."""
    while not run.complete:
        plan = Plan(run)
        if run.state["stage"] == "search":
            _search(run, plan, keep, sink)
        elif not _refine(run, plan):
            run = run.session.run_of(run.state, run.query)
        run.sweep()
    return Family(run, log_of(run))


def remine(run: Run, query: Query) -> Family:
    state = new_state(0, f"aside/{next(_remined)}/", run.state["kind"], run.state["options"], query, run.data)
    state["min_count"] = query.least_count(run.records)
    return complete(Run(run.session, state, query, run.data, run.alphabet))
