"""A terminal shows a few patterns and the number of all, so a large family is counted and not stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from vatmine.buffer.budget import MB
from vatmine.family.family import Family
from vatmine.family.listing import SHOWN
from vatmine.family.readable import temporary_log
from vatmine.options.query import BY_COUNT
from vatmine.run.sums import is_ranked_by_bound
from vatmine.search.plan import Plan
from vatmine.storage.family.log import BlockLog
from vatmine.vat.search.blocks import Block
from vatmine.vat.search.workspace import Goal

MOST_KEPT = 16 * MB


class Screenful:
    """A sink that keeps a small family. The first patterns of a larger one come from a search for just those."""

    def __init__(self) -> None:
        self._log: BlockLog | None = None

    @contextmanager
    def __call__(self, plan: Plan, goal: Goal) -> Iterator["Screenful | None"]:
        """None if only a pass over all the patterns can tell which come first."""
        run = plan.run
        self._run, self._goal, self._top = run, goal, replace(run.query, top=None if run.query.colossal else SHOWN)
        if self._top.top and (self._top.column == BY_COUNT or is_ranked_by_bound(self._top, run.data)):
            self._log = temporary_log(run, run.kind.is_set, plan.columns)
            self._log.window = self._log.window._replace(min_size=max(1, goal.min_size), max_size=goal.max_size)
        yield self if self._log else None

    def block_steps(self, block: Block) -> Iterator[None]:
        if self._log and self._goal.storing:
            self._log.append(block)
            if self._log.nbytes > MOST_KEPT:
                self._goal.storing = False
        return iter(())

    def best(self) -> Family | None:
        """At least the patterns to show. None if the run has stored its own."""
        if not self._log:
            return None
        run, top = self._run, self._top
        family = Family(run, self._log)
        if not self._goal.storing:
            with run.resources.limit.applying():
                if top.column == BY_COUNT and top.only != "maximal" and family.total >= SHOWN:
                    floor = min(int(batch.counts.min()) for batch in family.top(SHOWN).batches())
                    top = replace(top, min_count=floor, min_support=None)
                family = Family(run, run.session.mine_again(run, top))
        return family.sorted(run.query.column) if run.query.column else family
