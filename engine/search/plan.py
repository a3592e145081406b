"""Set up one search: what its kernels are to report, and the DB that it runs on."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from vatmine.family.columns import stored_columns
from vatmine.options.query import SELECTIONS
from vatmine.run.run import Run
from vatmine.run.state import Route
from vatmine.run.sums import is_ranked_by_bound, prunes_by_value, sum_columns, summing_of
from vatmine.storage.db import RootRecords
from vatmine.storage.forks import cached_property
from vatmine.storage.placement import PagePlacement, Persistence
from vatmine.storage.search.db import SearchDB
from vatmine.storage.search.scan_pool import ScanPool
from vatmine.storage.search.scans import Limits, Scanner, Workspaces
from vatmine.vat.bulk.dictionary import count_records
from vatmine.vat.bulk.family.entries import survey
from vatmine.vat.frames import ALL
from vatmine.vat.jit import I32, prepare
from vatmine.vat.patterns import codes_of
from vatmine.vat.records import DROPPED
from vatmine.vat.search.pages import cut_near, deal, merge_equal
from vatmine.vat.search.summing import Summing
from vatmine.vat.search.sums import accumulate
from vatmine.vat.search.workspace import UNBOUNDED, Goal

if TYPE_CHECKING:
    from vatmine.kinds.journeys import Journey
    from vatmine.search.top_scores import Reach

ARENA_SHARE = 0.7  # of a thread's memory; the rest is for scans
BYTES_A_TABLE = 1400  # on the path to a pattern
BESIDE_THE_ARENA = 6  # pages that a thread holds while it reads and stores


class Plan:
    """Which parts of a query the search itself answers. `vatmine.session.refining` does the rest."""

    def __init__(self, run: Run) -> None:
        self.run, query, kind = run, run.query, run.kind
        self.filters_kind = kind.keeps(codes_of([])) is not None
        self._judges = query.algorithm != "apriori" and not self.filters_kind
        self.by = str(query.column).replace("-", "_")
        self.ranked = summing_of(run, self.by) if is_ranked_by_bound(query, run.data) else None
        is_judged = bool(query.only and self._judges and kind.selects(query.only) and run.state.route != Route.JOIN)
        is_judged &= query.least_count(run.records) <= kind.selects_up_to
        self.defers = is_judged and self._may_defer() and kind.defers_maximal(run.data.facts.rows)
        self.selects = is_judged and not self.defers
        self.joins = bool(query.only) and not self.selects
        self.reshapes = bool(run.taxonomy)
        # Whether each pattern that the search reports belongs to the answer, top-k apart.
        self.exact = not (self.joins or self.reshapes or self.filters_kind or query.predicate or query.include_any)
        self.exact &= not (query.tests_rows or query.journey)
        self.keeps_best = self.exact and query.max_overlap is None  # whether the search's first K are the answer's
        self.sums = self._summed()
        self.columns = sum_columns(run) if self.sums else ()  # of the search's blocks
        self.final = self.exact and not query.top and self.columns == stored_columns(run)
        self.required = run.required

    def _summed(self) -> Summing | None:
        """What the search adds up. One that began without sums, as all did in version 0.1, goes on so."""
        run, query, shape = self.run, self.run.query, self.run.state.shape
        if not sum_columns(run) or query.colossal or query.algorithm == "apriori" or (shape and not shape["columns"]):
            return None
        if query.only == "maximal" and (self.selects or self.defers) and not prunes_by_value(run):
            return None  # those are few, and the search without sums has short cuts to them
        if not run.kind.summed_driver():
            return None
        # A generator is known by its parents, whatever their scores.
        reports_all = self.joins and query.only == "generators" and not prunes_by_value(run)
        return replace(self.ranked or summing_of(run), reports_all=reports_all)

    @cached_property
    def reach(self) -> "Reach":
        from vatmine.search.top_scores import Reach

        assert self.ranked
        return Reach(self.run, self.ranked)

    def _may_defer(self) -> bool:
        """Whether every maximal pattern is sought, so that any other which the search reports is part of one."""
        run, query = self.run, self.run.query
        if query.only != "maximal" or run.state.route == Route.SEARCH or prunes_by_value(run):
            return False
        return not (query.top or query.predicate or query.colossal or query.journey or run.max_size < UNBOUNDED)

    def goal(self, storing: bool) -> Goal:
        run, only, top = self.run, self.run.query.only, self.run.query.most_frequent
        if self.sums and self.ranked:
            top = run.query.top
        goal = Goal(
            len(run.alphabet), run.min_count, storing=storing or not self.final, rising=bool(top), sums=self.sums
        )
        if only and (self.selects or self.defers or (self._judges and run.kind.narrows(only))):
            goal.only, goal.defers = ALL + 1 + SELECTIONS.index(only), self.defers
        if not self.joins and not self.reshapes:
            goal.min_size, goal.max_size, goal.required = run.query.min_size, run.max_size, self.required
            if journey := self._journey:
                goal.min_size = max(goal.min_size, min(journey.min_events, UNBOUNDED))
                goal.anchors = int(journey.first.max(initial=-1)), int(journey.last.max(initial=-1))
        elif not (self.reshapes and only) and not self.filters_kind:
            looks_up = self.joins and only != "generators"
            goal.max_size = min(UNBOUNDED, run.kind.next_size(run.max_size)) if looks_up else run.max_size
        if top and self.keeps_best and not (only or run.query.ties or run.query.colossal or self.sums or self._journey):
            self._bound_top(goal, top + 1)  # one pattern more shows whether a tie was cut
        goal.level_wise = run.query.order == "breadth"
        goal.quantum = run.resources.allowance.quantum or (max(2000, top) if top else goal.quantum)
        return goal

    @cached_property
    def _journey(self) -> "Journey | None":
        """None also if one of its labels is rare, as no record is searched then."""
        query = self.run.query
        if not query.journey or DROPPED in self.required:
            return None
        from vatmine.kinds.journeys import Journey

        first, last = (self.run.numbers_of(labels) for labels in (query.starts_with, query.ends_with))
        return Journey(first, last, query.min_events)

    def _bound_top(self, goal: Goal, k: int) -> None:
        """What is known of the first k before the search, which would learn it slowly in a deep tie."""
        kind, min_size = self.run.kind, max(1, goal.min_size)
        goal.max_size = min(goal.max_size, kind.largest_of_top(k, min_size, len(self.required)) or UNBOUNDED)
        counts = kind.setting.label_counts
        if kind.has_single_labels and min_size == 1 and not len(self.required) and len(counts) >= k:
            goal.cut = int(np.partition(counts, -k)[-k]), 1

    def _viable(self, code: I32) -> bool:
        run, words = self.run, code.tolist()
        plain = sorted(word for word in words if word >= 0) if run.kind.is_set else words
        predicate = run.query.predicate
        return not predicate or not run.kind.size(plain) or predicate(run.kind.decode(plain, run.alphabet.values))

    def _source(self, sums: Summing | None) -> RootRecords:
        """Only records with the labels that are asked for can hold a wanted pattern, or a super-pattern of one."""
        run = self.run
        if run.query.only == "generators":
            return run.db.source(sums=sums)
        span = None if run.query.only else run.kind.longest_span
        trim = partial(self._journey.trimmed, span=span) if self._journey else None
        if run.query.include_any and not len(self.required):
            return run.db.source(run.wanted, any_of=True, sums=sums, trim=trim)
        return run.db.source(self.required, sums=sums, trim=trim)

    def database(self, goal: Goal, pool: ScanPool) -> SearchDB:
        run, budget, allowance = self.run, self.run.budget, self.run.resources.allowance
        kernels = run.kind.kernels_of_summed_search() if goal.sums else run.kind.kernels_of_search()
        prepare([*kernels, merge_equal, cut_near, deal, accumulate, survey, count_records])
        run.resources.tidy()
        unused = budget.labels - run.alphabet.nbytes
        thread = (budget.work + max(0, unused) // 2) // budget.threads - BESIDE_THE_ARENA * budget.page
        memory = int(thread * ARENA_SHARE)
        words = run.kind.arena_words(memory)
        limit = run.kind.search_limit(words)
        if allowance.arena_size is not None:
            limit = min(limit, allowance.arena_size // 16)
        # The join has to see the super-patterns of what is reported, so then nothing may be pruned.
        prunes = run.query.anti_monotone and not self.reshapes and (not self.joins or run.query.only == "generators")
        row_bytes = 8 * goal.sums.width if goal.sums else 0
        limits = Limits(budget.page // 4, limit, thread - memory, budget.labels // BYTES_A_TABLE, row_bytes)
        viable = self._viable if prunes else None
        scanner = Scanner(pool, Workspaces(lambda: run.kind.workspace(goal, words)), limits)
        return SearchDB(self._source(goal.sums), scanner, placement_for(run), viable)


def placement_for(run: Run) -> PagePlacement:
    resources = run.resources
    forced = Persistence(resources.allowance.persistence) if resources.allowance.persistence else None
    return PagePlacement(resources.buffered, run.storage, resources.volatile_bytes, forced)
