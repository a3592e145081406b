"""What a command makes of a run's family: it filters, perhaps makes rules, and then ranks."""

from typing import Any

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


class Question:
    """The options are checked here, before any work is done."""

    def __init__(self, asked: Json, of_rules: bool = False) -> None:
        asked = dict(asked)
        self.top, self.filters = Top(**Top.pop(asked)), Filters(**Filters.pop(asked))
        self._demands, self._of_rules = Demands(**asked), of_rules
        if of_rules and self.top.column:
            one_of(self.top.column.replace("-", "_"), "sort_by", Rule._fields[2:])

    def patterns(self, family: Family) -> Family:
        return _filtered(family, self.filters) if self.filters.given() else family

    def rules(self, family: Family) -> Rules:
        return Rules(self.patterns(family), self._demands)

    def answer(self, family: Family) -> Listing[Any]:
        listing: Listing[Any] = self.rules(family) if self._of_rules else self.patterns(family)
        return listing.ranked(self.top)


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
