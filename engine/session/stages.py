"""Take a run from its last checkpoint to its end, through its stages: search, refine, done."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from vatmine.errors import AlphabetError, BudgetError
from vatmine.family.columns import Columns, default_order
from vatmine.family.family import Family
from vatmine.family.renumbering import renumbered
from vatmine.kinds import make_kind
from vatmine.kinds.base import Kind
from vatmine.options.query import Query
from vatmine.run.run import Run
from vatmine.run.state import Json, RunState, Stage
from vatmine.run.sums import is_ranked_by_bound
from vatmine.search.checkpoints import Best, BlockSink, Checkpointer
from vatmine.search.miner import Miner
from vatmine.search.plan import Plan
from vatmine.search.top_k import BY_LARGER, TopK, first_threshold, labels_for_top, most_searched
from vatmine.session.manifest import sweep_run
from vatmine.storage.base import Storage
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.dataset import HELD_LABELS, Dataset
from vatmine.vat.records import DROPPED
from vatmine.vat.search.workspace import Goal

MANY_LABELS = 10_000
Sink = Callable[[Plan, Goal], AbstractContextManager[BlockSink | None]]  # None leaves the patterns to be stored


def _has_single_labels(kind: Kind) -> bool:
    return kind.has_single_labels and type(kind).keeps is Kind.keeps


def first_state(number: int, prefix: str, kind: str, options: Json, query: Query, data: Dataset) -> RunState:
    """A top by a measure keeps the labels of a threshold that was given, as its rows are not the most frequent."""
    given = least = query.least_count(data.facts.records)
    is_ranked = is_ranked_by_bound(query, data)
    if query.top and (is_ranked or query.most_frequent) and query.only != "maximal":
        least = max(least, first_threshold(data, query.top))
    alphabet_count = given if is_ranked and query.has_threshold else least
    state = RunState(number, prefix, kind, options, query.to_json(), least, alphabet_count, edition=data.facts.edition)
    state = replace(state, alphabet_narrows=bool(query.include) and data.facts.labels > MANY_LABELS)
    if data.facts.labels > MANY_LABELS and _has_single_labels(make_kind(kind, options)):
        return replace(state, alphabet_size=labels_for_top(query))
    return state


def family_of(run: Run) -> Family:
    family = Family(run, run.log())
    if run.query.journey and not run.complete:  # the search has counted the others in parts of the records
        family = family.journeys(**run.query.journey)
    column = run.query.column if run.query.top else default_order(run.query, run.data)
    return family.sorted(column) if column and run.complete else family


def shape_of(log: BlockLog) -> Json:
    window = log.window
    return {"prefix": log.prefix, "min_size": window.min_size, "max_size": window.max_size, "columns": log.columns}


def _mine(plan: Plan, goal: Goal, results: Checkpointer) -> None:
    results.gauge.look_ahead(goal, is_answer=plan.exact and not plan.run.query.top)
    with closing(Miner(plan.run, partial(plan.database, goal), results)) as miner:
        miner.run(plan.run.budget.threads)


def _strategy(run: Run) -> Callable[[Plan, Goal, Checkpointer], None]:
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


def _best(plan: Plan, goal: Goal) -> Best | None:
    """Where not all of the best are kept, a longer list is ranked, and cut above its last so that no tie explodes."""
    run, query, state = plan.run, plan.run.query, plan.run.state
    if not query.top:
        return None
    k = query.top if plan.keeps_best else most_searched(state.attempts, query.top)
    if plan.sums and plan.ranked:
        from vatmine.search.top_scores import TopScores

        ties = (query.ties or None) if plan.keeps_best else False
        return TopScores(k, ties, goal, Columns(run, plan.columns), plan.by, plan.reach)
    if query.most_frequent and plan.keeps_best:
        return TopK(k, goal, state.best, run.kind.is_set, bool(query.ties))
    if query.most_frequent and query.only != "maximal" and run.makes_attempts:
        return TopK(k, goal, state.best, run.kind.is_set, ties=True, margin=1)
    return None


def _search(run: Run, plan: Plan, keep: bool, sink: Sink | None) -> None:
    resources, goal = run.resources, plan.goal(storing=keep or sink is not None)
    prefix = f"{run.state.prefix}search/"
    log = BlockLog(run.storage, prefix, run.kind.is_set, goal.min_size, goal.max_size, plan.columns, run.state.log)
    run.state = replace(run.state, shape=shape_of(log))
    with ExitStack() as stack:
        stack.callback(resources.progress.clear)
        write = stack.enter_context(sink(plan, goal)) if sink and plan.final else None
        _strategy(run)(plan, goal, Checkpointer(run, log, _best(plan, goal), write))
    state = replace(run.state, stage=Stage.REFINE, log=log.state(), frontier=None, best=[], progress=1.0)
    if plan.final:
        state = replace(state, stage=Stage.DONE, measures=resources.measures())
    if plan.ranked:
        state = replace(state, bar=goal.bar.least_score)
    elif not plan.keeps_best:
        state = replace(state, min_count=max(run.min_count, goal.cut[0]))
    run.commit(state)
    resources.tidy()


def _finish(run: Run, log: BlockLog, state: RunState) -> None:
    measures = run.resources.measures()
    run.commit(replace(state, stage=Stage.DONE, log=log.state(), shape=shape_of(log), measures=measures))


def _refine(run: Run, plan: Plan) -> bool:
    """Turn what the search found into the answer. False if a top-k attempt fell short, and another is to start."""
    from vatmine.session.attempts import next_attempt
    from vatmine.session.refining import Refiner

    with ExitStack() as scratch:
        scratch.callback(run.resources.progress.clear)
        searched = Family(run, run.log())
        refiner = Refiner(plan, scratch)
        chosen = refiner.top_of(refiner.sift(searched.where(min_count=run.min_count)))
        if attempt := next_attempt(plan, searched, chosen):
            run.commit(attempt)
            return False
        log, state = refiner.finish(chosen)
    _finish(run, log, state)
    return True


def _search_in_slices(run: Run) -> Run:
    """A whole attempt at the top K. It gives the run with its answer, or at the start of another attempt."""
    from vatmine.session.attempts import next_attempt
    from vatmine.session.refining import Refiner
    from vatmine.session.sliced_top import top_in_slices

    try:
        chosen = top_in_slices(run, complete)
    except BudgetError:
        with suppress(AlphabetError):  # an answer that is too large to carry may still fit one alphabet
            return run.session.run_as_stated(replace(run.state.restarted(), alphabet_count=run.min_count), run.query)
        raise
    run, plan = chosen.run, Plan(chosen.run)
    if attempt := next_attempt(plan, chosen, chosen):
        run.commit(attempt)
        return run.next_attempt()
    with ExitStack() as scratch:
        scratch.callback(run.resources.progress.clear)
        log, state = Refiner(plan, scratch).finish(chosen)
    _finish(run, log, replace(state, progress=1.0))
    return run


def complete(run: Run, keep: bool = True, sink: Sink | None = None) -> Family:
    """Without `keep`, patterns are only counted, and handed to `sink` if there is one, wherever that is enough."""
    while not run.complete:
        if run.state.alphabet_labels is not None:
            run = _search_in_slices(run)
        elif run.state.stage == Stage.SEARCH:
            _search(run, Plan(run), keep, sink)
        elif not _refine(run, Plan(run)):
            run = run.next_attempt()
        sweep_run(run.storage, run.state)
    return family_of(run)


def in_alphabet_of(run: Run, wider: Family, storage: Storage, prefix: str) -> BlockLog:
    """The patterns whose labels the run has."""
    numbers = np.array([run.alphabet.find(label, DROPPED) for label in wider.run.alphabet.values], np.int32)
    log = BlockLog(storage, prefix, run.kind.is_set, columns=wider.log.columns)
    for batch in wider.view.allowing((numbers != DROPPED).view(np.uint8)).scan(wider.log):
        log.add(renumbered(batch, numbers))
    return log


def _around(run: Run, state: RunState, query: Query) -> Run:
    """Under an alphabet with all that decides which patterns of the run's own labels the query reports."""
    from vatmine.storage.session.companions import companions_of_any

    numbers = np.sort(run.alphabet.dictionary_numbers)
    if query.only in BY_LARGER:
        poll = partial(run.resources.pace, "finding the companions of", len(numbers), "labels")
        counted = companions_of_any(run.data, numbers, poll, HELD_LABELS)
        run.resources.progress.clear()
        if counted is None:
            raise AlphabetError(f"too many labels share records with this run's; mine again with --only {query.only}")
        numbers = np.union1d(numbers, counted[0][counted[1] >= state.min_count])
    return Run(run.session, state, query, run.data, run.session.alphabet_among(state, query, numbers), run.resources)


def _wider(run: Run, state: RunState, query: Query) -> Run:
    """With every label that is frequent for the query, if those fit or the run's own were not picked."""
    try:
        return run.session.run_of(state, query)
    except AlphabetError:
        if run.state.alphabet_labels is None and run.state.alphabet_size is None:
            raise
    return _around(run, state, query)


def mine_aside(run: Run, query: Query, prefix: str) -> BlockLog:
    """Another query on the run's data and kind, outside the session's list. Codes are in the run's alphabet."""
    least = query.least_count(run.records)
    state = RunState(0, prefix, run.state.kind, run.state.options, query.to_json(), least, least)
    state = replace(state, edition=run.state.edition)
    has_cut_labels = run.state.alphabet_size is not None and query.only in BY_LARGER
    if least < run.state.alphabet_count or has_cut_labels:  # a top-k run has left out labels that are frequent here
        return in_alphabet_of(run, complete(_wider(run, state, query)), run.resources.buffered, f"{prefix}narrowed/")
    return complete(Run(run.session, state, query, run.data, run.alphabet, run.resources)).log
