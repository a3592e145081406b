"""The result of a run."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from vatmine.errors import InputError, need
from vatmine.family.columns import stored_columns
from vatmine.family.figures import count_into, matrix_of
from vatmine.family.lookup import CountLookup
from vatmine.family.patterns import PatternListing
from vatmine.family.readable import temporary_log
from vatmine.options.calls import RuleDemands
from vatmine.options.chance import Chance
from vatmine.options.option import keywords_of
from vatmine.options.reading import AS_MINED
from vatmine.options.rules import Demands
from vatmine.options.using import Testing

if TYPE_CHECKING:
    from vatmine.rules.rules import Rules


class Family(PatternListing):
    """Patterns with their counts. It may be far larger than memory, and lasts as long as its session is open."""

    def advice(self) -> str:
        """It names the first option that leaves nothing."""
        own = self.counter.log
        if not (self.run.complete and own and own.totals.patterns):
            return super().advice()
        emptied = next((number for number, (_, family) in enumerate(self.trail) if not family), None)
        if emptied is None:
            return super().advice()
        before = [option for option, _ in self.trail[:emptied]]
        total = self.trail[emptied - 1][1].total if before else own.totals.patterns
        left = f" that {' and '.join(before)} left" if before else " of the run"
        return f"none of the {total:,} patterns{left} passes {self.trail[emptied][0]}; loosen it"

    @keywords_of(Chance)
    def beyond_chance(self, **options: Any) -> "Family":
        """Of patterns with a target, those that are significant, or beat all their sub-patterns, or both."""
        from vatmine.family.chance import beyond_chance

        return beyond_chance(self, Chance.of(options), self.allowed)

    def recount(self, data: Any, **reading: Any) -> "Family":
        """The same patterns with their counts, perhaps 0, in other data.

        It is read as the mined data was, but for the input options of `mine` that are given here.
        """
        run = self.run.on(data, **{"value": AS_MINED} | reading)
        log = temporary_log(run, run.kind.is_set, stored_columns(run))
        count_into(run, self.batches(), log)
        other = Family(run, log)
        other.counter, other.selected = CountLookup(run, None), frozenset()
        return other

    def matrix(self, data: Any = None, **reading: Any) -> Any:
        """A SciPy sparse array with 1 where a record (a row) contains a pattern (a column, in the order of iteration).

        The records are those that were mined, or those of `data`.
        """
        if data is None:
            return matrix_of(self.run, self._whole())
        run = self.run.on(data, **reading)
        try:
            return matrix_of(run, self._whole())
        finally:
            run.data.storage.delete(run.data.keys())

    def to_networkx(self) -> Iterator[Any]:
        """Each pattern as a NetworkX graph, with its `count` and `support` as attributes of the graph."""
        need("networkx", "graphs")
        for found in self:
            if not hasattr(found.pattern, "to_networkx"):
                raise InputError(f"a pattern of kind {self.run.kind.name} is no graph; use to_pandas or iterate")
            graph = found.pattern.to_networkx()
            graph.graph.update(count=found.count, support=found.support)
            yield graph

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """The `top` patterns with bars for their counts or, with `show="sizes"`, the number of each size."""
        from vatmine.plots import plot_family

        return plot_family(self, ax, **options)

    def plot_lattice(self, ax: Any = None, **options: Any) -> Any:
        """The Hasse diagram of the `nodes` most frequent closed patterns."""
        from vatmine.plots import plot_lattice

        return plot_lattice(self, ax, **options)

    @keywords_of(RuleDemands)
    def rules(self, min_confidence: Any = None, **demands: Any) -> "Rules":
        """The association rules whose two sides together are a pattern of this family."""
        from vatmine.rules.rules import Rules

        testing = Testing(**Testing.pop(demands))
        rules = Rules(self, Demands.of(demands | {"min_confidence": min_confidence}))
        return rules if testing.test is None else rules.test(testing.test, **testing.reading)
