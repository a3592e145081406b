"""The patterns or rules of each segment, as one table. A segment is opened only while it is read."""

import copy
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vatmine.errors import InputError, need
from vatmine.family.listing import SHOWN, Listing
from vatmine.family.pipeline import Pipeline
from vatmine.family.rows import extended
from vatmine.family.summary import Summary
from vatmine.run.run import Run
from vatmine.run.state import Json
from vatmine.storage.family.log import add_totals
from vatmine.vat.search.blocks import Totals

if TYPE_CHECKING:
    from vatmine.writers import Target, Writer

# The methods of families and of rules that apply within each segment.
QUERIES = (
    "where", "containing", "without", "journeys", "filter", "sorted", "top", "head", "closed", "maximal", "generators",
    "subpatterns", "superpatterns", "rules",
)  # fmt: skip
FEWEST_SHOWN = 3  # of a segment


@dataclass
class _Figures:
    """Those of the segments, summed."""

    totals: Totals = field(default_factory=Totals)
    cut_tie: bool = False
    tests: int | None = None
    caveats: dict[str, None] = field(default_factory=dict)
    least_count: int = 1 << 62
    segments: int = 0

    def add(self, listing: Listing[Any]) -> None:
        add_totals(self.totals, listing.summary_totals)
        self.cut_tie |= listing.cut_tie
        self.tests = None if listing.tests is None else (self.tests or 0) + listing.tests
        self.caveats |= dict.fromkeys(listing.caveats())
        self.least_count = min(self.least_count, listing.run.min_count)
        self.segments += 1

    def to_json(self) -> Json:
        return vars(self) | {"totals": self.totals.to_json()}

    @classmethod
    def from_json(cls, state: Json) -> "_Figures":
        return replace(cls(**state), totals=Totals.from_json(state["totals"]))


class Segments:
    """What `mine` and `mine_rules` give with `segment_by`. `segments["France"]` is one segment's family or rules.

    A query such as `top`, `where` or `rules` applies within each segment. Rows and exports have the `segment` too.
    """

    def __init__(self, run: Run, names: list[Any], opener: Callable[[int], Listing[Any]]) -> None:
        self.run, self.names, self._opener = run, names, opener
        self._first = opener(0)  # so that a query that is wrong is refused at once
        self.columns, self.view = copy.copy(self._first.columns), self._first.view
        self.columns.run = run
        self._known: _Figures | None = None

    def _listing(self, number: int) -> Listing[Any]:
        return self._opener(number) if number else self._first

    def _numbers(self, first: int = 0) -> Iterator[int]:
        progress = self.run.resources.progress
        try:
            for number in range(first, len(self.names)):
                self.run.resources.pace(f"{self.columns.noun} of", number, "segments", number / len(self.names))
                yield number
        finally:
            progress.clear()

    def _listings(self) -> Iterator[Listing[Any]]:
        return map(self._listing, self._numbers())

    def items(self) -> Iterator[tuple[Any, Any]]:
        """Each segment's name, with its family or its rules."""
        return zip(self.names, self._listings(), strict=True)

    def __getitem__(self, name: Any) -> Any:
        for number, each in enumerate(self.names):
            if each == name or str(each) == str(name):
                return self._listing(number)
        raise KeyError(f"there is no segment {name!r}; see .names")

    def map(self, query: Callable[[Any], Listing[Any]]) -> "Segments":
        """What a function makes of each segment's family or rules. It is called whenever the segment is read."""
        return Segments(self.run, self.names, lambda number: query(self._listing(number)))

    def within(self, pipeline: Pipeline) -> "Segments":
        """As a family's `within`."""
        return self.map(lambda listing: listing.within(pipeline))

    def __getattr__(self, name: str) -> Callable[..., "Segments"]:
        if name not in QUERIES or not hasattr(self._first, name):
            raise AttributeError(f"segments have no {name!r}; take one segment first, as in segments[name]")

        def query(*given: Any, **keywords: Any) -> Segments:
            if keywords.get("test") is not None:
                raise InputError("to test each segment on the same segment of other data, give --test to mine_rules")
            return self.map(lambda listing: getattr(listing, name)(*given, **keywords))

        return query

    # Counting.

    @property
    def _figures(self) -> _Figures:
        if self._known is None:
            figures = _Figures()
            for listing in self._listings():
                figures.add(listing)
            self._known = figures
        return self._known

    @property
    def total(self) -> int:
        return self._figures.totals.patterns

    def __len__(self) -> int:
        return self.total

    def __bool__(self) -> bool:
        return self.total > 0

    @property
    def summary(self) -> Summary:
        """Its `min_count` is the least of any segment."""
        figures = self._figures
        summary = Summary.of(self.run, figures.totals, figures.cut_tie, figures.tests)
        return replace(summary, min_count=figures.least_count, segments=len(self.run.data.facts.segments))

    def headline(self) -> str:
        run, noun = self.run, self.columns.noun.removesuffix("s" * (self.total == 1))
        segments = f"{len(self.names):,} segment{'s' * (len(self.names) > 1)}"
        return f"{self.total:,} {noun} in {segments}, of {run.records:,} records in all ({run.kind.name})"

    def caveats(self) -> Iterator[str]:
        if not self.run.complete:
            done, segments = self.run.state.segments_done, len(self.run.data.facts.segments)
            yield f"only {done:,} of {segments:,} segments are mined so far; vatmine resume finishes the run"
        yield from self._figures.caveats

    def advice(self) -> str:
        largest = max(self._listings(), key=lambda listing: listing.run.records)
        return f"in the largest segment, {largest.run.session.segment!r}, {largest.advice()}"

    # Reading and export.

    def __iter__(self) -> Iterator[Any]:
        return (extended(row, segment=name) for name, listing in self.items() for row in listing)

    def write(self, target: "Target", format: str | None = None) -> None:
        """As a family's `write`, a segment after a segment."""
        from vatmine.writers import open_writer

        if isinstance(target, str | os.PathLike):
            self.run.session.check_output(target)
        pipeline = self._first.pipeline
        with open_writer(target, self.run, format, self.columns, pipeline.parts) as writer:
            self._known = self._feed(writer, pipeline)
        pipeline.end()

    def _feed(self, writer: "Writer", pipeline: Pipeline) -> _Figures:
        """A checkpoint holds the figures of the segments that are written, and the steps of the next."""
        parts = writer.own_parts
        kept = parts.resumed("segments", lambda: figures.to_json())
        figures: _Figures = _Figures.from_json(kept) if kept else _Figures()
        for number in self._numbers(figures.segments):
            with pipeline.passing_steps():
                listing = self._listing(number)
                writer.use(listing.columns)
                listing.feed(writer)
                figures.add(listing)
            parts.pause()
        return figures

    def _tables(self, export: str) -> list[Any]:
        """An empty table has no types to go by, so it is left out."""
        return [getattr(listing, export)() for listing in self._listings() if listing] or [
            getattr(self._first, export)()
        ]

    def to_arrow(self) -> Any:
        import pyarrow

        return pyarrow.concat_tables(self._tables("to_arrow"))

    def to_pandas(self) -> Any:
        return need("pandas", "pandas").concat(self._tables("to_pandas"), ignore_index=True)

    def to_polars(self) -> Any:
        return need("polars", "polars").from_arrow(self.to_arrow())

    def report(self, path: str | os.PathLike[str] = "report.html", **options: Any) -> Path:
        """As a family's `report`, with a choice of segment on the page."""
        from vatmine.report import write_report

        return write_report(self, path, **options)

    def preview(self, rows: int = SHOWN) -> list[list[str]]:
        """The first rows of each segment, while there is room."""
        each = rows if self.total <= rows else max(FEWEST_SHOWN, rows // len(self.names))
        preview: list[list[str]] = []
        for number in range(len(self.names)):
            if len(preview) > rows:
                break
            preview += self._listing(number).preview(each)[bool(preview) :]
        return preview[: rows + 1]

    def previewed(self, rows: int) -> str:
        return f"these are {rows} of them, the first few of each segment shown"

    def __repr__(self) -> str:
        return f"<Segments: {self.headline()}>"

    def _repr_html_(self) -> str:
        from vatmine.family.notebook import html_of

        return html_of(self, self.headline())
