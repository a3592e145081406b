"""From what a search reported to what the user asked for, where the search could not do it all by itself."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial

import numpy as np

from vatmine.family.chance import beyond_chance
from vatmine.family.columns import stored_columns
from vatmine.family.containment import keep_uncontained
from vatmine.family.family import Family
from vatmine.family.figures import count_into
from vatmine.family.pipeline import Pipeline
from vatmine.family.scan import Scan
from vatmine.family.selection import generators_by_records, select
from vatmine.options.targets import LOG_P
from vatmine.run.parts import log_in, parts_of
from vatmine.run.state import RunState
from vatmine.run.sums import prunes_by_value
from vatmine.search.plan import Plan
from vatmine.session.taxonomy import Taxonomy
from vatmine.storage.family.log import BlockLog, Patterns
from vatmine.storage.parts import Parts
from vatmine.vat.bulk.family.batches import folded_blocks
from vatmine.vat.bulk.family.codes import holding_any
from vatmine.vat.records import DROPPED

PHASE = "selecting and counting"
Step = Callable[[Iterator[Patterns]], Iterable[Patterns]]


class Refiner:
    """Each step reads a family and fills a log. While the logs are the session's, that is done in parts."""

    def __init__(self, plan: Plan, scratch: ExitStack) -> None:
        self._plan, self._run, self._scratch = plan, plan.run, scratch
        self._prefix = f"{plan.run.state.prefix}family/"
        self._pipeline = Pipeline(scratch.enter_context(parts_of(plan.run, PHASE, self._prefix)))

    def _parts_for(self, source: Family) -> Parts:
        return self._pipeline.parts_for(self._run, source.log, PHASE)

    def _aside(self, source: Family, name: str, columns: tuple[str, ...] | None = None) -> BlockLog:
        """With the columns of the source, unless others are given."""
        run, columns = self._run, source.log.columns if columns is None else columns
        step = self._pipeline.step(run, source.log, PHASE, name)
        log = self._pipeline.log(run, step, run.kind.is_set, columns)
        if not step.parts.keeps:
            self._scratch.callback(log.delete)
        return log

    def _scan(self, source: Family, log: BlockLog) -> Iterator[Iterator[Patterns]]:
        return Scan(source.log, source.view, self._parts_for(source), f"read for {log.prefix}").in_parts()

    def _copy(self, source: Family, log: BlockLog, step: Step = iter) -> Family:
        for batches in self._scan(source, log):
            for batch in step(batches):
                log.add(batch)
                self._run.resources.pace("selecting", log.totals.patterns, "patterns")
        return Family(self._run, log)

    def _count(self, source: Family, log: BlockLog) -> Family:
        run = self._run
        for batches in self._scan(source, log):
            count_into(run, batches, log, lambda: run.resources.pace("counting", log.totals.patterns, "patterns"))
        return Family(run, log)

    def _through(self, source: Family, name: str, step: Step = iter) -> Family:
        return self._copy(source, self._aside(source, name), step)

    def _selected(self, source: Family, only: str) -> Family:
        log, parts = self._aside(source, "selected"), self._parts_for(source)

        def poll() -> None:
            self._run.resources.pace("selecting", log.totals.patterns, "patterns")

        if self._plan.defers:
            keep_uncontained(source, log, poll, parts)
        else:
            select(source, only, log, poll, parts)
        return Family(self._run, log)

    def sift(self, found: Family) -> Family:
        """The patterns that pass every option but `top`."""
        plan, run, query = self._plan, self._run, self._run.query
        if plan.exact:
            return found
        if plan.filters_kind:
            found = self._through(found.passing(lambda batch: np.asarray(run.kind.keeps(batch.codes))), "kind")
        if query.only == "generators" and prunes_by_value(run):
            found = self._through(found, "generators", partial(generators_by_records, run))
        elif query.only and (plan.defers or plan.joins):
            found = self._selected(found, query.only)
        if plan.reshapes:
            reshape = Taxonomy(run).stripped if query.only in ("closed", "maximal") else Taxonomy(run).unpaired
            found = self._through(found, "reshaped", partial(map, reshape))
        if DROPPED in plan.required:
            return found.where(max_size=0)
        found = found.where(min_size=query.min_size, max_size=query.max_size).containing(*query.include)
        if query.journey:
            found = self._through(found.journeys(**query.journey), "journeys")
        if query.include_any:
            found = self._through(found.passing(lambda batch: holding_any(batch.codes, run.wanted)), "wanted")
        if predicate := query.predicate:
            found = self._through(found.filter(lambda each: predicate(each.pattern)), "passing")
        return self._beyond_chance(found) if query.tests_rows else found

    def _with_sums(self, found: Family) -> Family:
        return self._count(found, self._aside(found, "counted", stored_columns(self._run)))

    def _beyond_chance(self, found: Family) -> Family:
        query = self._run.query
        if LOG_P not in found.columns.types:
            found = self._with_sums(found)
        self._pipeline.parts.settle()
        found = found.within(self._pipeline)
        lacks_some = query.only or query.predicate or query.colossal or query.min_value is not None
        kept = beyond_chance(found, query, found.allowed if lacks_some else lambda: found)
        self._scratch.callback(kept.log.delete)
        return kept

    def top_of(self, sifted: Family) -> Family:
        """The first K of the patterns that reach the bar, under which the search has found only some."""
        plan, query, bar = self._plan, self._run.query, self._run.state.bar
        if not query.top:
            return sifted
        if plan.by not in sifted.columns.types:
            sifted = self._with_sums(sifted)
        reaching = sifted if bar is None else sifted.reaching(plan.by, bar)
        first = reaching.within(self._pipeline).ranked(query)
        if not (first.view.tests and self._parts_for(first).keeps):
            return first
        copied = first.only_of(self._through(first, "first").log)  # or else each call would test all the rows again
        copied.cut_tie = first.cut_tie
        return copied

    def _stored(self, chosen: Family) -> BlockLog:
        run, window = self._run, chosen.view.window
        columns = stored_columns(run)
        has_columns = chosen.log.columns == columns
        if run.query.ties and run.kind.is_set and chosen.view.folds and has_columns:  # a tie can be too large to list
            log = BlockLog(run.storage, self._prefix, run.kind.is_set, window.min_size, window.max_size, columns)
            log.delete()
            for cursor in chosen.log.cursors(window):
                for block in folded_blocks(cursor, window):
                    log.append(block)
            return log
        log = log_in(self._parts_for(chosen), run.storage, self._prefix, run.kind.is_set, columns)
        return (self._copy(chosen, log) if has_columns else self._count(chosen, log)).log

    def finish(self, chosen: Family) -> tuple[BlockLog, RunState]:
        """The run's family with all its further columns, and the run's state as that leaves it."""
        plan, run, query = self._plan, self._run, self._run.query
        log = self._stored(chosen)
        state = replace(run.state.without_parts(), cut_tie=chosen.cut_tie, tests=chosen.tests, bar=None)
        if plan.ranked and query.has_threshold:
            state = replace(state, min_count=query.least_count(run.records))
        elif query.top and (plan.ranked or query.most_frequent) and log.totals.patterns >= query.top:
            state = replace(state, min_count=run.min_count if query.only == "maximal" else log.header.lowest)
        return log, state
