"""What a command makes of a run's family: it filters, perhaps makes rules, and then ranks."""

from typing import Any, cast

from vatmine.errors import InputError
from vatmine.family.family import Family
from vatmine.family.listing import Listing
from vatmine.family.typed import any_pattern, known_pattern
from vatmine.options.checks import one_of
from vatmine.options.query import Filters, Top
from vatmine.options.rules import Demands
from vatmine.rules.measures import Rule
from vatmine.rules.rules import Rules
from vatmine.run.state import Json
from vatmine.session.session import Session
from vatmine.session.top_rules import check_bounded, top_rules


class Question:
    """The options are checked here, before any work is done."""

    def __init__(self, asked: Json, of_rules: bool = False, lowers: bool = False) -> None:
        """If it `lowers`, the rules are the best at any threshold."""
        asked = dict(asked)
        self.demands = Demands(**Demands.pop(asked)) if of_rules else None
        self._top, self._filters, self._lowers = Top(**Top.pop(asked)), Filters(**asked), lowers
        if self.demands and self._top.column:
            one_of(self._top.column.replace("-", "_"), "sort_by", Rule._fields[2:])
        if self.demands and lowers:
            check_bounded(self._top, self.demands)

    def answer(self, family: Family) -> Listing[Any]:
        if self.demands and self._lowers:
            return top_rules(cast(Session, family.run.session), family, self.demands, self._top)
        family = _filtered(family, self._filters) if self._filters.given() else family
        listing: Listing[Any] = Rules(family, self.demands) if self.demands else family
        return listing.ranked(self._top)


def _filtered(family: Family, filters: Filters) -> Family:
    run = family.run
    least = filters.least_count(run.records) if filters.has_threshold else run.min_count
    if least < run.min_count:
        raise InputError(
            f"this run holds counts from {run.min_count:,} up; for lower ones add a run with"
            f" vatmine mine {run.session.folder} --min-count {least}"
        )
    family = family.where(
        min_size=filters.min_size, max_size=filters.max_size, min_count=least, max_count=filters.max_count
    )
    family = family.containing(*filters.include).without(*filters.exclude)
    if filters.only:
        family = getattr(family, filters.only)()
    if filters.subpatterns is not None:
        family = family.subpatterns(any_pattern(run, filters.subpatterns, "--subpatterns"))
    if filters.superpatterns is not None:
        family = family.superpatterns(known_pattern(run, filters.superpatterns, "--superpatterns"))
    return family
