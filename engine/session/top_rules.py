"""The best rules with no threshold: lower it until no rarer rule could beat the last of those that were found."""

import math

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.family.overlap import first_apart
from vatmine.options.checks import LARGEST
from vatmine.options.query import BY_COUNT, Top, needs_threshold
from vatmine.options.rules import Demands
from vatmine.options.targets import VALUE
from vatmine.rules.floor import BOUNDED, LEVERAGE, Floor
from vatmine.rules.rules import Rules
from vatmine.search.top_k import above_the_tail
from vatmine.session.host import Host
from vatmine.session.sliced_rules import first_that_fits, needs_slices, rules_in_slices
from vatmine.storage.session.dataset import Dataset

# Where patterns are long, the rules of the short ones raise the floor first, and with it the next threshold.
SHORT_SIZES = (3, 4, 5, 7, 9)
WIDENING = 4
DENSE = 7  # frequent labels in the average record


def _frequent_labels_a_record(data: Dataset, min_count: int) -> float:
    return sum(int(counts[counts >= min_count].sum()) for _, _, counts in data.labels()) / max(1, data.facts.records)


def check_bounded(top: Top, demands: Demands) -> None:
    if top.sort_by and str(top.column).replace("-", "_") not in (*BOUNDED, VALUE):
        raise needs_threshold(top.sort_by)
    demands.check_without_threshold()


class _Descent:
    """It goes on from the threshold that it has reached when it is asked for more."""

    def __init__(self, session: Host, family: Family, demands: Demands, by: str) -> None:
        self._session, self._family, self._demands, self._by = session, family, demands, by

    def _best(self, family: Family, k: int, ties: bool, score: float) -> tuple[Rules, Floor]:
        rules = Rules(family, self._demands)
        floor = Floor(rules.columns, self._by, k, score)
        return rules.above(floor).top(k, ties=ties, by=self._by), floor

    def _raised_by_short_patterns(self, floor: Floor, min_count: int, k: int) -> Floor:
        """Longer and longer ones are tried, until they add nothing."""
        run = self._family.run
        for size in (
            size for size in SHORT_SIZES if max(run.query.min_size, run.query.min_events) <= size < run.max_size
        ):
            short = self._session.mine_beside(run, max(min_count, floor.least_count), size)
            before, floor = floor, self._best(short, k, False, floor.score)[1]
            if size not in short.totals.by_size or (size > SHORT_SIZES[1] and floor.score == before.score):
                break
        return floor

    def first(self, k: int, ties: bool = False) -> Rules:
        score = -math.inf
        while True:
            run = self._family.run
            rules, floor = self._best(self._family, k, ties, score)
            if run.min_count <= floor.least_count:
                return rules
            is_first = run.min_count > run.records
            lower = first_that_fits(run, k) if is_first else above_the_tail(run.data, run.min_count // 2, run.min_count)
            if needs_slices(run, max(lower, floor.least_count)):
                with self._session.writing():
                    return rules_in_slices(run, lower, floor, k, ties, self._best)
            if _frequent_labels_a_record(run.data, lower) > DENSE and not run.query.only:
                floor = self._raised_by_short_patterns(floor, lower, k)
            lowered = self._session.mine_lower(run, max(lower, floor.least_count))
            self._family, score = lowered.within(self._family.pipeline), floor.score


class _ValueDescent:
    """A rule's value is that of its itemset, so the best rules are those of the first itemsets."""

    def __init__(self, session: Host, family: Family, demands: Demands) -> None:
        query = family.run.query
        if query.algorithm != "auto" or "segment_by" in session.input.reading:
            raise InputError("with --algorithm or segments, rules by value need a threshold; give --min-count")
        self._session, self._family, self._demands = session, family, demands

    def first(self, k: int, ties: bool = False) -> Rules:
        while True:
            run, rules = self._family.run, Rules(self._family, self._demands).top(k, ties=ties, by=VALUE)
            ranked = run.query.top or 0
            if rules.total >= k or self._family.total < ranked or run.max_size < 2:
                return rules
            wider = self._session.mine_most_valuable(run, min(max(k, WIDENING * ranked), LARGEST))
            self._family = wider.within(self._family.pipeline)


def top_rules(session: Host, family: Family, demands: Demands, top: Top) -> Rules:
    """The family's run is mined again, at lower and lower thresholds."""
    assert top.top
    default = BY_COUNT if top.sort or family.run.kind.is_timed else LEVERAGE
    by = Rules(family, demands).columns.named(str(top.column) if top.sort_by else default)
    descent = _ValueDescent(session, family, demands) if by == VALUE else _Descent(session, family, demands, by)
    if top.max_overlap is None:
        best = descent.first(top.top, top.ties)
    else:
        best = first_apart(descent.first, top.top, top.ties, top.max_overlap)
    best.columns.best_by = by
    return best
