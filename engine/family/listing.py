"""What families and rule sets have in common: a lazy view of a log that can be counted, ordered and exported."""

import copy
import itertools
import operator
import os
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast, overload

import numpy as np

from vatmine.errors import InputError
from vatmine.family.columns import Columns
from vatmine.family.ranking import Ranking
from vatmine.family.summary import Summary
from vatmine.family.view import Test, View
from vatmine.options.checks import LARGEST, exact_fraction, share, whole
from vatmine.options.option import Number
from vatmine.options.query import BY_COUNT, Top
from vatmine.options.targets import VALUE
from vatmine.run.alphabet import known_label
from vatmine.run.run import Run
from vatmine.run.sums import least_units, no_values
from vatmine.storage.family.log import BlockLog
from vatmine.storage.threads import work_through
from vatmine.vat.bulk.family.batches import Patterns
from vatmine.vat.bulk.family.entries import UNBOUNDED, Cursor, Window
from vatmine.vat.bulk.family.kernels import prepare_reading
from vatmine.vat.jit import I32
from vatmine.vat.search.blocks import Totals

if TYPE_CHECKING:
    from vatmine.writers import Target, Writer

Row = TypeVar("Row")
Listed = TypeVar("Listed", bound="Listing[Any]")
WIDENING = 16
SHOWN = 20


def temporary_log(run: Run, is_set: bool, columns: tuple[str, ...] = ()) -> BlockLog:
    """A log of buffered pages, which lasts as long as the session's other temporary pages."""
    return BlockLog(run.resources.buffered, f"derived/{os.urandom(8).hex()}/", is_set, columns=columns)


def label_numbers(run: Run, labels: tuple[Hashable, ...], option: str) -> I32 | None:
    """None if one is too rare to be in any pattern. One that the data lacks is refused."""
    rare = [known_label(run.data, label, option) for label in labels if run.alphabet.find(label) is None]
    return None if rare else np.array([run.alphabet.find(label) for label in labels], np.int32)


class Listing(Generic[Row]):
    """Every query returns a new listing and reads nothing until it is needed."""

    shown_by = BY_COUNT  # the order of a preview, unless the listing has its own
    trail: Sequence[tuple[str, "Listing[Row]"]] = ()  # each option of a query, and the rows as that left them

    def __init__(self, columns: Columns, log: BlockLog | None) -> None:
        """Without a log, a subclass makes one when it is first needed."""
        self.run, self.columns, self._log = columns.run, columns, log
        self.view = View(log.window if log else Window(is_set=False))
        self.cut_tie = False  # whether `top` left out a row that ranks with the last one kept
        self._totals: Totals | None = None

    @property
    def log(self) -> BlockLog:
        assert self._log
        return self._log

    @property
    def tests(self) -> int | None:
        """How many rows `max_p` has tested."""
        return None

    def columns_over(self, other: Run) -> Columns:
        """Those of the same rows in other records."""
        return Columns(other)

    def counted(self) -> str:
        return f"{self.total:,} {self.columns.noun.removesuffix('s' * (self.total == 1))}"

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

    def _with(self, view: View) -> Self:
        other = copy.copy(self)
        other.view, other.cut_tie, other._totals = view, False, None
        return other

    def only_of(self, log: BlockLog) -> Self:
        """Some of its rows, which that log holds, in the same order."""
        other = self._with(View(log.window, order=self.view.order))
        other._log = log
        return other

    # Counting.

    @property
    def _records(self) -> int:
        return self.run.records

    @property
    def totals(self) -> Totals:
        if self._totals is None:
            self._totals = self.view.totals(self.log)
        return self._totals

    @property
    def total(self) -> int:
        """The number of rows. Unlike `len`, it may exceed 2^63."""
        return self.totals.patterns

    @property
    def summary_totals(self) -> Totals:
        """The totals, for a caller that will not go on to read the rows."""
        return self.totals

    @property
    def summary(self) -> Summary:
        return Summary.of(self.run, self.summary_totals, self.cut_tie, self.tests)

    def __len__(self) -> int:
        if self.total > sys.maxsize:
            raise OverflowError(f"len cannot return {self.total:,}; use .total")
        return self.total

    def __bool__(self) -> bool:
        return self.total > 0 if self.view.folds else next(self.view.scan(self.log), None) is not None

    # Reading.

    def batches(self) -> Iterator[Patterns]:
        """The rows as arrays, a bounded number at a time."""
        prepare_reading()
        batches = self.view.scan(self.log)
        return Ranking(self.columns, self.view.order).sorted(batches) if self.view.order else batches

    def pour(self, sink: Callable[[Patterns], None]) -> None:
        """Pass on the rows in any order, perhaps from several threads."""
        prepare_reading()
        for batch in self.view.scan(self.log):
            sink(batch)

    def __iter__(self) -> Iterator[Row]:
        return itertools.chain.from_iterable(map(self.columns.rows, self.batches()))

    @overload
    def __getitem__(self, place: int) -> Row: ...

    @overload
    def __getitem__(self, place: slice) -> Self: ...

    def __getitem__(self, place: int | slice) -> Row | Self:
        """A row, or a listing of some, by their places in the order of iteration."""
        if not isinstance(place, slice):
            if not -self.total <= operator.index(place) < self.total:
                raise IndexError(f"there is no row {place} among {self.counted()}")
            place %= self.total
            return next(iter(self[place : place + 1]))
        wanted = range(self.total)[place]
        if wanted.step < 0:
            raise InputError("rows cannot be read backwards; reverse a list of them")
        log, done = temporary_log(self.run, self.log.window.is_set, self.columns.stored), 0
        for batch in self.batches() if wanted else ():
            first = max(wanted.start - done, (wanted.start - done) % wanted.step)
            if first < batch.number:
                log.add(batch.take(np.arange(first, min(wanted.stop - done, batch.number), wanted.step)))
            if (done := done + batch.number) >= wanted.stop:
                break
        return self.only_of(log)

    def head(self, rows: int = 10) -> Self:
        """The first rows in the order of iteration. For the best by a column, use `top`."""
        return self[: whole(rows, "rows", 0)]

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

    def _ranking(self, by: str | None) -> Ranking:
        by = self.columns.named(by or self.view.order or BY_COUNT)
        return Ranking(self.columns, BY_COUNT if by == "support" else by)

    def sorted(self, by: str = BY_COUNT) -> Self:
        """Best first by a column (the least p, else the greatest); then by count, size and labels."""
        other = self._with(replace(self.view, order=self._ranking(by).by))
        other.cut_tie, other._totals = self.cut_tie, self._totals
        return other

    def _first(self, k: int, ties: bool, by: str) -> Self:
        view, cut_tie = self._ranking(by).top(self.log, self.view, k, ties)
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
        return first_apart(lambda many: self._first(many, False, by), k, ties, share(max_overlap, "max_overlap"))

    def ranked(self, top: Top) -> Self:
        """As the options of ranking ask."""
        if top.top:
            by = top.column if top.sort or top.sort_by else None
            return self.top(top.top, ties=top.ties, by=by, max_overlap=top.max_overlap)
        return self.sorted(top.column) if top.column else self

    # Export.

    def write(self, target: "Target", format: str | None = None) -> None:
        """Write to a file, which appears only when complete, or to a stream. The format is the file's extension:
        tsv (the default for a stream), csv, jsonl, parquet, txt (SPMF's notation) or xlsx."""
        from vatmine.writers import open_writer

        if isinstance(target, str | os.PathLike):
            self.run.session.check_output(target)
        with open_writer(target, self.run, format, self.columns) as writer:
            self.feed(writer)

    def feed(self, writer: "Writer") -> None:
        threads = self.run.budget.threads
        if writer.most_rows or (writer.place is not None and not self.view.tests):  # tests make counting slow
            writer.expect(self.totals, lambda: self.view.sample(self.log))
        if self.view.order:
            writer.write_in_order(self._paced_batches(), threads)
        elif self.view.tests:  # they may call the user's code, which need not be safe on threads
            writer.write_in_order(self._paced_batches(), 1)
        else:
            self._write_pages(writer, threads)

    def _paced_batches(self) -> Iterator[Patterns]:
        total = self._totals.patterns if self._totals else 0
        return self.run.resources.paced(self.batches(), "writing", self.columns.noun, total)

    def _write_pages(self, writer: "Writer", threads: int) -> None:
        resources, log = self.run.resources, self.log

        def steps(job: tuple[int, Cursor]) -> Iterator[None]:
            page, cursor = job
            for _ in writer.write_steps(cursor, self.view):
                resources.pace("writing", page, "pages", page / log.pages)
                yield

        prepare_reading()
        try:
            work_through(steps, enumerate(log.cursors(self.view.window)), threads)
        finally:
            resources.progress.clear()

    def _whole(self) -> Iterator[Patterns]:
        if self.total > 1 << 30:
            raise InputError(f"{self.total:,} {self.columns.noun} do not fit in a table; choose some with top or where")
        return self.batches()

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` in memory, with patterns as list columns."""
        from vatmine.writers.arrow import table_of

        return table_of(self.columns, self._whole())

    def to_pandas(self) -> Any:
        from vatmine.writers.arrow import frame_of

        return frame_of(self.columns, self._whole())

    def to_polars(self) -> Any:
        from vatmine.errors import need

        return need("polars", "polars").from_arrow(self.to_arrow())

    def report(self, path: str | os.PathLike[str] = "report.html", **options: Any) -> Path:
        """Write one HTML file that works offline. The keywords are the flags of `vatmine report`."""
        from vatmine.report import write_report

        return write_report(cast(Any, self), path, **options)

    def preview(self, rows: int = SHOWN) -> list[list[str]]:
        """The names of the columns and then the first rows, as text for people to read."""
        from vatmine.writers.text import readable_rows

        return readable_rows(self.columns, self._shown_rows(rows).batches())

    def previewed(self, rows: int) -> str:
        return f"these are the first {rows}"

    def _shown_rows(self, rows: int) -> Self:
        return self.top(rows, by=self.view.order or self.shown_by)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of kind {self.run.kind.name}: {self.total:,} {self.columns.noun}>"

    def _repr_html_(self) -> str:
        return html_table(self.preview(), f"{self.total:,} {self.columns.noun} in {self._records:,} records")


def html_table(preview: list[list[str]], whole: str) -> str:
    import html

    rows = [
        "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
        for tag, row in zip(itertools.chain(["th"], itertools.repeat("td")), preview, strict=False)
    ]
    return f"<table><caption>{len(rows) - 1} of {whole}</caption>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def first_apart(first: Callable[[int], Listed], k: int, ties: bool, most_overlap: Fraction) -> Listed:
    """The first k rows that overlap no earlier one. One late row can evict several, so ever more are ranked."""
    from vatmine.family.overlap import apart

    ranked = min(WIDENING * k, LARGEST)
    while True:
        listing = first(ranked)
        columns, by = listing.columns, str(listing.view.order)
        log = temporary_log(listing.run, listing.log.window.is_set, columns.stored)
        last, cut_tie, is_done = None, False, False
        for number, row in enumerate(apart(columns, listing.batches(), most_overlap)):
            score = columns.scores(row, by)[0]
            if is_done := number >= k and (score != last or not ties):
                cut_tie = score == last
                break
            log.add(row)
            last = score
        if is_done or listing.total < ranked or (log.totals.patterns == k and not ties):
            listing.run.resources.progress.clear()
            kept = listing.only_of(log)
            kept.cut_tie = bool(cut_tie)
            return kept
        ranked = min(ranked * WIDENING, LARGEST)


def _limit(value: int | None, name: str) -> int:
    return UNBOUNDED if value is None else min(whole(value, name, 0), UNBOUNDED)
