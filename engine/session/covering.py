"""Answer a run from a stored one at a lower threshold, with no search.

Whether a pattern is frequent, closed or a generator does not depend on the threshold, once its own count reaches
that. Whether it is maximal, or among the first, does.
"""

from dataclasses import replace

from vatmine.family.family import Family
from vatmine.options.query import Query
from vatmine.run.run import Run
from vatmine.run.state import Json, RunState, Stage
from vatmine.session import stages

FREE = ("min_support", "min_count", "sort", "sort_by")  # in which any two such runs may differ
SIZES = ("min_size", "max_size")
HOW_TO_SEARCH = {"cluster", "client", "persistence", "arena_size", "quantum"}  # with one of these, a search is wanted
# A search is the quicker way where the stored family is far larger than the data, or would unfold to that.
MOST_READ, MOST_UNFOLDED = 1 << 26, 1 << 22  # bytes and patterns, beside the data's rows


def _rest(query: Json, free: tuple[str, ...]) -> Json:
    return {name: value for name, value in query.items() if name not in free}


def _covers(stored: RunState, run: Run) -> bool:
    state, query, earlier = run.state, run.query, Query.from_json(stored.query)
    free = FREE if query.only else FREE + SIZES
    return (
        stored.stage == Stage.DONE
        and (stored.edition, stored.kind, stored.options) == (state.edition, state.kind, state.options)
        and stored.min_count <= run.min_count
        and _rest(stored.query, free) == _rest(state.query, free)
        and earlier.min_size <= query.min_size
        and run.max_size <= (earlier.max_size or run.max_size)
    )


def answer_from(stored: tuple[RunState, ...], run: Run) -> None:
    """Complete a run that has not begun, if one of these covers it."""
    wants_search = run.resources.allowance.given().keys() & HOW_TO_SEARCH
    if run.state.shape or run.is_handpicked or run.query.only == "maximal" or wants_search:
        return
    covering = [(state.log["bytes"], state) for state in stored if state.log and _covers(state, run)]
    if not covering:
        return
    size, state = min(covering, key=lambda each: each[0])
    if size > MOST_READ + run.data.facts.rows:
        return
    wider = run.session.run_of(state)
    family = Family(wider, wider.log()).where(
        min_count=run.min_count, min_size=run.query.min_size, max_size=run.query.max_size
    )
    if family.totals.patterns > MOST_UNFOLDED + family.log.header.entries:
        return
    log = stages.in_alphabet_of(run, family, run.storage, f"{run.state.prefix}family/")
    done = replace(run.state, stage=Stage.DONE, log=log.state(), shape=stages.shape_of(log), progress=1.0)
    run.commit(replace(done, measures=run.resources.measures(), answered_from=state.number))
