"""From what a search reported to what the user asked for, where the search could not do it all by itself."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np

from vatmine.family.chance import beyond_chance
from vatmine.family.columns import stored_columns
from vatmine.family.containment import keep_uncontained
from vatmine.family.family import Family
from vatmine.family.figures import count_into
from vatmine.family.readable import temporary_log
from vatmine.family.selection import generators_by_records, select
from vatmine.options.targets import LOG_P
from vatmine.run.parts import Work, in_parts
from vatmine.run.run import Run
from vatmine.run.state import RunState
from vatmine.run.sums import prunes_by_value
from vatmine.search.plan import Plan
from vatmine.session.taxonomy import Taxonomy
from vatmine.storage.family.log import BlockLog, Patterns
from vatmine.vat.bulk.family.batches import folded_blocks
from vatmine.vat.bulk.family.codes import holding_any
from vatmine.vat.records import DROPPED


def _aside(run: Run, scratch: ExitStack, columns: tuple[str, ...] | None = None) -> BlockLog:
    """With the columns of the search's log, unless others are given."""
    log = temporary_log(run, run.kind.is_set, run.log().columns if columns is None else columns)
    scratch.callback(log.delete)
    return log


def _copy(run: Run, batches: Iterator[Patterns], log: BlockLog) -> Family:
    for batch in batches:
        log.add(batch)
        run.resources.pace("selecting", log.totals.patterns, "patterns")
    return Family(run, log)


def _count(run: Run, batches: Iterator[Patterns], log: BlockLog) -> None:
    count_into(run, batches, log, lambda: run.resources.pace("counting", log.totals.patterns, "patterns"))


def sift(plan: Plan, found: Family, scratch: ExitStack) -> Family:
    """The patterns that pass every option but `top`."""
    run, query = plan.run, plan.run.query
    if plan.exact:
        return found
    if plan.filters_kind:
        found = _copy(
            run, (each.take(np.asarray(run.kind.keeps(each.codes))) for each in found.batches()), _aside(run, scratch)
        )
    if query.only == "generators" and prunes_by_value(run):
        found = _copy(run, generators_by_records(run, found.batches()), _aside(run, scratch))
    elif plan.defers:
        chosen = _aside(run, scratch)
        keep_uncontained(found, chosen, lambda: run.resources.pace("selecting", chosen.totals.patterns, "patterns"))
        found = Family(run, chosen)
    elif query.only and plan.joins:
        chosen = _aside(run, scratch)
        select(
            found,
            query.only,
            chosen,
            lambda: run.resources.pace("selecting", chosen.totals.patterns, "patterns"),
        )
        found = Family(run, chosen)
    if plan.reshapes:
        reshape = Taxonomy(run).stripped if query.only in ("closed", "maximal") else Taxonomy(run).unpaired
        found = _copy(run, map(reshape, found.batches()), _aside(run, scratch))
    if DROPPED in plan.required:
        return found.where(max_size=0)
    found = found.where(min_size=query.min_size, max_size=query.max_size).containing(*query.include)
    if query.journey:
        found = _copy(run, found.journeys(**query.journey).batches(), _aside(run, scratch))
    if query.include_any:
        batches = (batch.take(holding_any(batch.codes, run.wanted)) for batch in found.batches())
        found = _copy(run, batches, _aside(run, scratch))
    if predicate := query.predicate:
        found = _copy(run, found.filter(lambda each: predicate(each.pattern)).batches(), _aside(run, scratch))
    return _beyond_chance(found, scratch) if query.tests_rows else found


def _with_sums(found: Family, scratch: ExitStack) -> Family:
    run = found.run
    counted = _aside(run, scratch, stored_columns(run))
    _count(run, found.view.scan(found.log), counted)
    return Family(run, counted)


def _beyond_chance(found: Family, scratch: ExitStack) -> Family:
    query = found.run.query
    if LOG_P not in found.columns.types:
        found = _with_sums(found, scratch)
    lacks_some = query.only or query.predicate or query.colossal or query.min_value is not None
    kept = beyond_chance(found, query, found.allowed if lacks_some else lambda: found)
    scratch.callback(kept.log.delete)
    return kept


def top_of(plan: Plan, sifted: Family, scratch: ExitStack) -> Family:
    """The first K of the patterns that reach the bar, under which the search has found only some."""
    query, bar = plan.run.query, plan.run.state.bar
    if not query.top:
        return sifted
    if plan.by not in sifted.columns.types:
        sifted = _with_sums(sifted, scratch)
    return (sifted if bar is None else sifted.reaching(plan.by, bar)).ranked(query)


def _stored(run: Run, chosen: Family, prefix: str) -> BlockLog:
    columns, window = stored_columns(run), chosen.view.window
    has_columns = chosen.log.columns == columns
    if run.query.ties and run.kind.is_set and chosen.view.folds and has_columns:  # a tie can be too large to list
        log = BlockLog(run.storage, prefix, run.kind.is_set, window.min_size, window.max_size, columns)
        log.delete()
        for cursor in chosen.log.cursors(window):
            for block in folded_blocks(cursor, window):
                log.append(block)
        return log
    return in_parts(
        run,
        "counting",
        lambda state: BlockLog(run.storage, prefix, run.kind.is_set, columns=columns, state=state),
        lambda: Work(chosen.view.scan(chosen.log), partial(_copy if has_columns else _count, run)),
    )


def finish(plan: Plan, chosen: Family, prefix: str) -> tuple[BlockLog, RunState]:
    """The run's family with all its further columns, and the run's state as that leaves it."""
    run, query = plan.run, plan.run.query
    log = _stored(run, chosen, prefix)
    state = replace(run.state, cut_tie=chosen.cut_tie, tests=chosen.tests, bar=None)
    if plan.ranked and query.has_threshold:
        state = replace(state, min_count=query.least_count(run.records))
    elif query.top and (plan.ranked or query.most_frequent) and log.totals.patterns >= query.top:
        state = replace(state, min_count=run.min_count if query.only == "maximal" else log.header.lowest)
    return log, state
