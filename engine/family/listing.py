"""What families and rule sets have in common: queries that narrow and order their rows, and a preview."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np

from vatmine.family.columns import Columns
from vatmine.family.exportable import Exportable
from vatmine.family.ranking import Ranking
from vatmine.family.readable import Row
from vatmine.family.view import Test
from vatmine.options.checks import exact_fraction, share, whole
from vatmine.options.option import Number
from vatmine.options.query import BY_COUNT, Top
from vatmine.options.targets import VALUE
from vatmine.run.alphabet import known_label
from vatmine.run.run import Run
from vatmine.run.sums import least_units, no_values
from vatmine.vat.bulk.family.entries import UNBOUNDED
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import I32

Listed = TypeVar("Listed", bound="Listing[Any]")
SHOWN = 20


def label_numbers(run: Run, labels: tuple[Hashable, ...], option: str) -> I32 | None:
    """None if one is too rare to be in any pattern. One that the data lacks is refused."""
    rare = [known_label(run.data, label, option) for label in labels if run.alphabet.find(label) is None]
    return None if rare else np.array([run.alphabet.find(label) for label in labels], np.int32)


class Listing(Exportable[Row]):
    """Every query returns a new listing and reads nothing until it is needed."""

    shown_by = BY_COUNT  # the order of a preview, unless the listing has its own
    trail: Sequence[tuple[str, "Listing[Row]"]] = ()  # each option of a query, and the rows as that left them

    def columns_over(self, other: Run) -> Columns:
        """Those of the same rows in other records."""
        return Columns(other)

    def headline(self) -> str:
        run = self.run
        among = f"count at least {run.min_count:,}"
        if by := self.columns.best_by:
            among = f"the best by {by}, of any count"
        return f"{self.counted()} in {run.records:,} records ({run.kind.name}, {among})"

    def advice(self) -> str:
        """For an empty listing: what would fill it."""
        return "no row passes; loosen the query"

    def caveats(self) -> Iterator[str]:
        """What a reader must know of rows that are not all that they may seem."""
        if not self.run.complete:
            yield "the run is unfinished, so these are only the ones found so far; vatmine resume finishes it"
        if self.cut_tie:
            yield "--top cut a tie: more rank with the last one; --ties keeps them"
        if self.run.query.colossal:
            yield "these are large closed itemsets with exact counts, but the selection is not exhaustive"

    # Queries.

    def where(
        self,
        *,
        min_size: int = 1,
        max_size: int | None = None,
        min_count: int = 0,
        max_count: int | None = None,
        size: int | None = None,
        min_value: Number | None = None,
        **bounds: Number | None,
    ) -> Self:
        """The rows within these bounds, which are inclusive. Any column of numbers has a pair: `min_lift=2`."""
        view = self.view.sizes(min(whole(min_size, "min_size"), UNBOUNDED), _limit(max_size, "max_size"))
        view = view.counts(whole(min_count, "min_count", 0), _limit(max_count, "max_count"))
        for keyword, value in bounds.items():
            if value is not None:
                from vatmine.family.bounds import bound_test

                view = view.testing(bound_test(self.columns, keyword, value))
        if min_value is not None:
            if VALUE not in self.columns.stored:
                raise no_values()
            least = least_units(self.run, exact_fraction(min_value, "min_value"))
            view = view.testing(lambda batch: self.columns.value_units(batch) >= least)
        return self._with(view if size is None else view.sizes(_limit(size, "size"), size))

    def containing(self, *labels: Hashable) -> Self:
        """The rows with all of these labels."""
        numbers = label_numbers(self.run, labels, "--include")
        return self._with(self.view.nothing() if numbers is None else self.view.requiring(numbers))

    def without(self, *labels: Hashable) -> Self:
        """The rows with none of these labels."""
        allowed = np.ones(len(self.run.alphabet), np.uint8)
        for label in labels:
            if (number := label_numbers(self.run, (label,), "--exclude")) is not None:
                allowed[number] = 0
        return self._with(self.view.allowing(allowed))

    def filter(self, predicate: Callable[[Row], object]) -> Self:
        """The rows for which a function is true. It is called again each time that they are read."""
        rows = self.columns.rows
        return self.passing(lambda batch: np.array([bool(predicate(row)) for row in rows(batch)]))

    def passing(self, test: Test) -> Self:
        return self._with(self.view.testing(test))

    def reaching(self, by: str, score: float) -> Self:
        """The rows that rank no lower by a column than one with this score."""
        return self.passing(lambda batch: self.columns.scores(batch, by) >= score)

    def last_score(self, by: str) -> float:
        """The lowest score by a column. There must be a row."""
        score: float = min(self.columns.scores(batch, by).min().item() for batch in self.view.scan(self.log))
        return score

    def _ranking(self, by: str | None) -> Ranking:
        by = self.columns.named(by or self.view.order or BY_COUNT)
        return Ranking(self.columns, BY_COUNT if by == "support" else by)

    def sorted(self, by: str = BY_COUNT) -> Self:
        """Best first by a column (the least p, else the greatest); then by count, size and labels."""
        other = self._with(replace(self.view, order=self._ranking(by).by))
        other.cut_tie, other._totals = self.cut_tie, self._totals
        return other

    def _first(self, k: int, ties: bool, by: str) -> Self:
        step = self.pipeline.step(self.run, self.log, "ranking", [k, by])
        view, cut_tie = self._ranking(by).top(self.log, self.view, k, ties, *step)
        other = self._with(view)
        other.cut_tie = cut_tie
        return other

    def top(self, k: int = 10, *, ties: bool = False, by: str | None = None, max_overlap: Number | None = None) -> Self:
        """The first k in sorted order. With `ties`, also those that rank with the last.

        With `max_overlap`, a row is skipped if the Jaccard index of its records with a kept row's is above that.
        """
        prepare_reading()
        k, by = whole(k, "top"), self._ranking(by).by
        if max_overlap is None:
            return self._first(k, ties, by)
        from vatmine.family.overlap import first_apart

        return first_apart(lambda many: self._first(many, False, by), k, ties, share(max_overlap, "max_overlap"))

    def ranked(self, top: Top) -> Self:
        """As the options of ranking ask."""
        if top.top:
            by = top.column if top.sort or top.sort_by else None
            return self.top(top.top, ties=top.ties, by=by, max_overlap=top.max_overlap)
        return self.sorted(top.column) if top.column else self

    # Display.

    def preview(self, rows: int = SHOWN) -> list[list[str]]:
        """The names of the columns and then the first rows, as text for people to read."""
        from vatmine.writers.text import readable_rows

        return readable_rows(self.columns, self._shown_rows(rows).batches())

    def previewed(self, rows: int) -> str:
        return f"these are the first {rows}"

    def _shown_rows(self, rows: int) -> Self:
        return self.top(rows, by=self.view.order or self.shown_by)

    def __repr__(self) -> str:
        so_far = "" if self.run.complete else " so far"
        return f"<{type(self).__name__} of kind {self.run.kind.name}: {self.counted()}{so_far}>"

    def _repr_html_(self) -> str:
        from vatmine.family.notebook import html_of

        return html_of(self, f"{self.counted()} in {self._records:,} records")


def _limit(value: int | None, name: str) -> int:
    return UNBOUNDED if value is None else min(whole(value, name, 0), UNBOUNDED)
