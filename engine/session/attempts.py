"""Whether an attempt at the top K has found it, and if not, where the next one starts.

An attempt finds every pattern from its threshold up that reaches its bar. Starting from a count of 1 would send a
depth-first search down among rare patterns before the bar had risen, so the threshold falls by steps.
"""

from dataclasses import replace

from vatmine.family.family import Family
from vatmine.options.targets import VALUE
from vatmine.run.state import RunState
from vatmine.search.plan import Plan
from vatmine.search.top_k import above_the_tail, most_searched, next_threshold

STEP, STEP_UNPRUNED = 3, 2  # what the threshold is divided by


def next_attempt(plan: Plan, searched: Family, chosen: Family) -> RunState | None:
    """None if the chosen patterns are the answer."""
    query = plan.run.query
    if not query.top or not plan.run.makes_attempts:
        return None
    if plan.run.is_slice and plan.keeps_best:  # its threshold and its first bar are given
        return None
    if plan.ranked:
        return _by_measure(plan, chosen, query.top)
    return _by_count(plan, searched, chosen, query.top)


def _by_count(plan: Plan, searched: Family, chosen: Family, k: int) -> RunState | None:
    run, state = plan.run, plan.run.state
    least = run.query.least_count(run.records)
    if run.min_count <= least or chosen.total >= k:
        return None
    effort = min(searched.total, most_searched(state.attempts, k))
    attempts = [*state.attempts, [run.min_count, chosen.total, effort]]
    lower = max(least, next_threshold(attempts, k * (2 if plan.keeps_best else 1.3)))
    lower = above_the_tail(run.data, lower, run.min_count)
    return replace(state.restarted(), attempts=attempts, min_count=lower, alphabet_count=lower)


def _by_measure(plan: Plan, chosen: Family, k: int) -> RunState | None:
    run, state = plan.run, plan.run.state
    last, attempts = None, state.attempts
    if chosen.total >= k:
        last = float(chosen.last_score(plan.by))
    elif state.bar is not None:  # too few of the best were kept, so a longer list is ranked
        attempts = [*attempts, [run.min_count, chosen.total, most_searched(attempts, k)]]
    score = state.bar if last is None else last
    needed = max(run.query.least_count(run.records), 1 if score is None else plan.reach.least_count(score))
    if needed >= run.min_count and attempts is state.attempts:
        return None
    lower = run.min_count // (STEP if plan.sums else STEP_UNPRUNED)
    has_settled = plan.by == VALUE and last is not None and run.log().totals.patterns <= k + 1
    if has_settled or lower < needed * (2 if plan.sums else 1):  # a value says nothing of the count that it needs
        lower = min(needed, run.min_count)
    lower = above_the_tail(run.data, lower, run.min_count)
    return replace(
        state.restarted(),
        attempts=attempts,
        bar=last if plan.sums else None,
        min_count=lower,
        alphabet_count=min(lower, state.alphabet_count),
    )
