"""What a command makes of a run's family: it filters, perhaps makes rules, ranks, and applies them to other data."""

import os
from collections.abc import Callable
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, cast

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.family.listing import Listing
from vatmine.family.typed import any_pattern, known_pattern
from vatmine.options.checks import flag, one_of
from vatmine.options.labels import text_of
from vatmine.options.query import BY_COUNT, Filters, Top
from vatmine.options.reading import is_path, is_url
from vatmine.options.rules import Demands
from vatmine.options.using import Testing
from vatmine.readers.files import reading_errors
from vatmine.rules.measures import Rule, RuleColumns
from vatmine.rules.rules import Rules
from vatmine.run.run import Run
from vatmine.run.state import Json
from vatmine.session.host import Host
from vatmine.session.top_rules import check_bounded, top_rules

if TYPE_CHECKING:
    from vatmine.family.segments import Segments

RECOMMEND = "recommend"  # among what is asked: the `inputs` to recommend for, their `reading`, and `k`


def lasting(data: Any) -> Any:
    """Other data as `resume` will find it from any folder. A missing file is refused before the work starts."""
    if not is_path(data) or data == "-" or is_url(data):
        return data
    with reading_errors(os.fspath(data)):
        os.stat(data)
    return os.path.abspath(data)


def lasting_test(given: Json) -> Json:
    """Take the options of `Testing` out of those given."""
    return {name: lasting(value) if name == "test" else value for name, value in Testing.pop(given).items()}


def runs_over(whole: Run, data: Any, reading: Json) -> Callable[[Run], Run]:
    """For the run, or that of a segment, the same over other data. A segment gets the segment of the same name."""
    if not whole.data.facts.segments:
        other = whole.on(data, **reading)
        return lambda _: other
    from vatmine.storage.session.segments import segment_of
    from vatmine.storage.session.subsets import Superset

    parts = Superset(whole.on(data, segment_by=whole.session.input.reading["segment_by"], **reading).data)
    # A name is text from a file, and may be a number from Python.
    names = {text_of(bytes.fromhex(name)): name for name in parts.whole.facts.segments}
    return lambda run: run.over(segment_of(parts, names.get(str(run.session.segment), "")))


class Question:
    """The options are checked here, before any work is done."""

    def __init__(self, asked: Json, of_rules: bool = False, lowers: bool = False) -> None:
        """If it `lowers`, the rules are the best at any threshold."""
        asked = dict(asked)
        testing, self._recommend = Testing(**Testing.pop(asked)), asked.pop(RECOMMEND, None)
        self._test, self._test_reading = testing.test, testing.reading
        self.demands = Demands(**Demands.pop(asked)) if of_rules else None
        self._top, self._filters, self._lowers = Top(**Top.pop(asked)), Filters(**asked), lowers
        self._column = (self._top.column or "").replace("-", "_")
        if self._column.startswith("test_") and self._test is None:
            raise InputError(f"--sort-by {self._top.column} is a figure in other data; add --test INPUT")
        if self.demands and self._column:
            tested = [f"test_{name}" for name in RuleColumns.tested if self._test is not None]
            one_of(self._column, "sort_by", [*Rule._fields[2:], *tested])
        if self.demands and lowers:
            check_bounded(self._top, self.demands)

    def answer(self, family: Family) -> Listing[Any]:
        with family.run.resources.limit.applying():
            return self._answer(family)

    def _answer(self, family: Family) -> Listing[Any]:
        if family.run.data.facts.segments:
            return cast(Listing[Any], self._within_each(cast("Segments", family)))
        listing = self.rows(family, None if self._test is None else family.run.on(self._test, **self._test_reading))
        if self._recommend is None:
            return listing
        by = self._top.sort_by or (BY_COUNT if self._top.sort else "confidence")
        inputs, k, reading = (self._recommend[name] for name in ("inputs", "k", "reading"))
        return cast(Rules, listing).recommend_all(inputs, k, by, **reading)

    def _within_each(self, segments: "Segments") -> "Segments":
        if self._recommend is not None:
            raise InputError("each segment has its own rules; recommend from a session without --segment-by")
        if self._test is None:
            return segments.map(self.rows)
        over = runs_over(segments.run, self._test, self._test_reading)
        return segments.map(lambda family: self.rows(family, over(family.run)))

    def rows(self, family: Family, other: Run | None = None) -> Listing[Any]:
        """Only the rows that are kept are tested, unless the test is to rank them."""
        from vatmine.family.testing import tested

        listing: Listing[Any]
        if self.demands and self._lowers:
            listing = top_rules(cast(Host, family.run.session), family, self.demands, self._top)
        else:
            family = _filtered(family, self._filters) if self._filters.given() else family
            listing = Rules(family, self.demands) if self.demands else family
            if other and self._column.startswith("test_"):
                listing, other = tested(listing, other), None
            listing = listing.ranked(self._top)
        listing = tested(listing, other) if other else listing
        listing.columns.asked = listing.columns.asked | self._described()
        return listing

    def _described(self) -> Json:
        """For a file that is sent to others, so without folders."""
        described = self._filters.given() | self._top.given()
        if self._test is not None:
            described["test"] = PurePath(self._test).name if is_path(self._test) else "from Python"
        if where := self._test_reading.get("where"):
            described["test_where"] = where
        return described | ({"k": self._recommend["k"]} if self._recommend else {})


def _steps(run: Run, filters: Filters) -> dict[str, Callable[[Family], Family]]:
    """What each option does to a family."""
    least = filters.least_count(run.records) if filters.has_threshold else run.min_count
    if least < run.min_count:
        raise InputError(
            f"this run holds counts from {run.min_count:,} up; for lower ones add a run with"
            f" vatmine mine {run.session.folder} --min-count {least}"
        )
    if filters.min_value is not None and run.query.min_value is not None and filters.min_value < run.query.min_value:
        raise InputError(
            f"this run holds values from {float(run.query.min_value):,.15g} up; for lower ones add a run with"
            f" vatmine mine {run.session.folder} --min-value {float(filters.min_value):.15g}"
        )
    return {
        "min_support": lambda family: family.where(min_count=least),
        "min_count": lambda family: family.where(min_count=least),
        "min_value": lambda family: family.where(min_value=filters.min_value),
        "max_count": lambda family: family.where(max_count=filters.max_count),
        "min_size": lambda family: family.where(min_size=filters.min_size),
        "max_size": lambda family: family.where(max_size=filters.max_size),
        "include": lambda family: family.containing(*filters.include),
        "exclude": lambda family: family.without(*filters.exclude),
        "starts_with": lambda family: family.journeys(starts_with=filters.starts_with),
        "ends_with": lambda family: family.journeys(ends_with=filters.ends_with),
        "min_events": lambda family: family.journeys(min_events=filters.min_events),
        "only": lambda family: getattr(family, str(filters.only))(),
        "subpatterns": lambda family: family.subpatterns(any_pattern(run, str(filters.subpatterns), "--subpatterns")),
        "superpatterns": lambda family: family.superpatterns(
            known_pattern(run, str(filters.superpatterns), "--superpatterns")
        ),
        "max_p": lambda family: family.beyond_chance(max_p=filters.max_p, correct=filters.correct),
        "min_improvement": lambda family: family.beyond_chance(min_improvement=filters.min_improvement),
    }


def _filtered(family: Family, filters: Filters) -> Family:
    """It keeps the family as each option left it, so that an empty one can say which emptied it."""
    family, given, trail = family.where(min_count=family.run.min_count), filters.given(), []
    for name, step in _steps(family.run, filters).items():
        if name in given:
            family = step(family)
            trail.append((flag(name), family))
    family.trail = trail
    return family
