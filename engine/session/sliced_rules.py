"""The best rules at thresholds whose labels do not fit, in slices (`vatmine.session.slices`).

A rule's measures are the same under any alphabet that has its labels. So only the labels of the best rules so far are
carried, and each slice finds those rules again. The session's run stays at the last threshold that fitted.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from vatmine.errors import AlphabetError
from vatmine.family.family import Family
from vatmine.rules.floor import Floor
from vatmine.rules.measures import RuleColumns
from vatmine.rules.rules import Rules
from vatmine.run.alphabet import Alphabet
from vatmine.run.parts import parts_of
from vatmine.run.run import Run
from vatmine.search.top_k import BY_LARGER, above_the_tail, first_threshold
from vatmine.session.slices import PHASE, Slices, first_of, passing, room_of
from vatmine.session.stages import complete
from vatmine.storage.parts import Parts

Best = Callable[[Family, int, bool, float], tuple[Rules, Floor]]  # a family's first k rules, with ties, from a score up


def needs_slices(run: Run, min_count: int) -> bool:
    """Never where the rules are of closed patterns, which a slice cannot tell by itself."""
    if run.query.only in BY_LARGER or run.data.facts.labels <= room_of(run):
        return False
    with suppress(AlphabetError):
        run.session.run_of(replace(run.state.restarted(), number=0, alphabet_count=min_count), run.query)
        return False
    return True


def first_that_fits(run: Run, k: int) -> int:
    """Where a descent starts. Above a tie of too many labels, the session's run has a threshold to stay at."""
    first = first_threshold(run.data, k)
    return first + 1 if first < run.records and needs_slices(run, first) else first


class _Pass:
    """It finds the first k rules that reach a floor or, if they `are_tied`, all that do."""

    def __init__(self, run: Run, parts: Parts, best: Best, min_count: int, floor: Floor, k: int, are_tied: bool):
        self._run, self._best, self._k, self._are_tied = run, best, k, are_tied
        self._score = floor.score
        name = f"{'tied' if are_tied else 'first'} {k} from {min_count}"
        self._slices = Slices(run, parts, name, max(min_count, floor.least_count))
        parts.attributes(f"{name} floor", self, "_score")

    def _rules_of(self, run: Run) -> tuple[Rules, Floor]:
        return self._best(complete(run), self._k, self._are_tied, self._score)

    def _step(self, alphabet: Alphabet) -> None:
        slices = self._slices
        with passing(slices.run_of(alphabet)) as run:
            rules, floor = self._rules_of(run)
            slices.carry(rules, self._are_tied)
            rules.log.delete()
        self._score, slices.min_count = floor.score, max(slices.min_count, floor.least_count)

    def rules(self) -> Rules:
        self._slices.search(self._step)
        return self._rules_of(self._slices.run_of(self._slices.last_alphabet()))[0]


def rules_in_slices(run: Run, min_count: int, floor: Floor, k: int, ties: bool, best: Best) -> Rules:
    """The first k, by a descent from this threshold. `floor` is that of the run's own rules."""
    by, work = floor.by, [floor.by, k, floor.score, min_count, run.state.pending_output]
    floor_at = partial(Floor, RuleColumns(run), by, k)
    with parts_of(run, f"{PHASE} the labels", f"{run.state.prefix}slices/", work) as parts:

        def holding(k: int, tied_at: float | None) -> Rules:
            if tied_at is not None:
                return _Pass(run, parts, best, 1, floor_at(tied_at), k, are_tied=True).rules()
            threshold, reached = min_count, floor
            while True:
                rules = _Pass(run, parts, best, threshold, reached, k, are_tied=False).rules()
                if rules.total >= k - 1:  # the last only shows whether a tie is cut
                    reached = floor_at(rules.top(k - 1, by=by).last_score(by))
                if threshold <= reached.least_count:
                    return rules
                threshold = above_the_tail(run.data, threshold // 2, threshold)

        return first_of(holding, k, ties, by)
