"""Take a run from its last checkpoint to its end, through its stages: search, refine, done."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from typing import Any

from vatmine.family import Family
from vatmine.options.query import Query
from vatmine.run.run import Run, State
from vatmine.search.checkpoints import Ledger, TooMany
from vatmine.search.frontier import Frontier, LevelFrontier
from vatmine.search.miner import Miner
from vatmine.search.plan import Plan
from vatmine.search.top_k import TopK, first_threshold, most_searched, next_threshold
from vatmine.session.manifest import frontier_prefix
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import Dataset
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.workspace import Goal

Sink = Callable[[Run], AbstractContextManager[Callable[[Block], Iterator[None]]]]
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


def family_of(run: Run) -> Family:
    family = Family(run, log_of(run))
    family.cut_tie = run.state.get("cut_tie", False)
    return family


def _shape(log: BlockLog) -> State:
    return {
        "prefix": log.prefix,
        "min_size": log.window.min_size,
        "max_size": log.window.max_size,
        "columns": log.columns,
    }


def _mine(plan: Plan, goal: Goal, ledger: Ledger) -> None:
    run, level_wise = plan.run, plan.run.query.order == "breadth"
    with closing(plan.database(goal)) as db:
        frontier = (LevelFrontier if level_wise else Frontier)(db, run.storage, frontier_prefix(run.state))
        miner = Miner(db, frontier, ledger, level_wise)
        frontier.restore(run.state["frontier"]) if run.state["frontier"] else miner.begin()
        miner.run(run.budget.threads, run.resources.deadline)


def _strategy(run: Run) -> Callable[[Plan, Goal, Ledger], None]:
    allowance = run.resources.allowance
    if run.query.colossal:
        from vatmine.search.colossal import fuse_patterns

        return fuse_patterns
    if run.query.algorithm == "apriori":
        from vatmine.search.apriori import count_levels

        return count_levels
    if run.number and (allowance.cluster or allowance.client):
        from vatmine.cluster import mine_on_cluster

        return mine_on_cluster
    return _mine


def _best(plan: Plan, goal: Goal) -> TopK | None:
    query, state = plan.run.query, plan.run.state
    if query.top and plan.exact:
        return TopK(query.top, goal, state["best"], bool(query.ties))
    if query.top and query.only != "maximal" and state["number"]:
        return TopK(most_searched(state["attempts"], query.top), goal, state["best"], margin=1)
    return None


def _search(run: Run, plan: Plan, keep: bool, sink: Sink | None) -> None:
    state, resources = run.state, run.resources
    goal = plan.goal(storing=keep or sink is not None)
    prefix = f"{state['prefix']}search/"
    log = BlockLog(run.storage, prefix, run.kind.is_set, goal.min_size, goal.max_size, state=state["log"])
    state["shape"] = _shape(log)
    best = _best(plan, goal)
    with ExitStack() as stack:
        stack.callback(resources.progress.clear)
        write = stack.enter_context(sink(run)) if sink and plan.final else None
        _strategy(run)(plan, goal, Ledger(run, log, best, write, plan.most))
    ended: State = {"stage": "done", "measures": resources.measures()} if plan.final else {"stage": "refine"}
    if not plan.exact:
        ended["min_count"] = max(run.min_count, goal.cut[0])
    run.commit(log=log.state(), frontier=None, best=[], progress=1.0, **ended)
    resources.tidy()


def _refine(run: Run, plan: Plan) -> bool:
    """Turn what the search found into the answer. False if a top-k attempt fell short and must start lower."""
    from vatmine.session.refining import finish, sift

    query, state = run.query, run.state
    with ExitStack() as scratch:
        scratch.callback(run.resources.progress.clear)
        searched = Family(run, log_of(run))
        family = sift(plan, searched.where(min_count=run.min_count), scratch)
        least = query.least_count(run.records)
        if query.top and family.total < query.top and run.min_count > least and state["number"]:
            effort = min(searched.total, most_searched(state["attempts"], query.top))
            attempts = [*state["attempts"], [run.min_count, family.total, effort]]
            lower = max(least, next_threshold(attempts, query.top * (2 if plan.exact else 1.3)))
            run.commit(attempts=attempts, min_count=lower, alphabet_count=lower, shape=None, **FRESH)
            return False
        log, facts = finish(run, family, f"{state['prefix']}family/")
    run.commit(stage="done", log=log.state(), shape=_shape(log), measures=run.resources.measures(), **facts)
    return True


def complete(run: Run, keep: bool = True, sink: Sink | None = None) -> Family:
    """Without `keep`, patterns are only counted, and handed to `sink` if there is one, wherever that is enough."""
    while not run.complete:
        plan = Plan(run)
        if run.state["stage"] == "search":
            try:
                _search(run, plan, keep, sink)
            except TooMany:
                run.commit(too_many=True, shape=None, **FRESH)
        elif not _refine(run, plan):
            run = run.session.run_of(run.state, run.query)
        run.sweep()
    return family_of(run)


def remine(run: Run, query: Query) -> Family:
    state = new_state(0, f"aside/{next(_remined)}/", run.state["kind"], run.state["options"], query, run.data)
    state["min_count"] = query.least_count(run.records)
    return complete(Run(run.session, state, query, run.data, run.alphabet))
