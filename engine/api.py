"""The ways in: `mine`, `count`, `mine_rules`, `estimate` and `open`."""

from typing import TYPE_CHECKING, Any, overload

from vatmine.family.family import Family
from vatmine.family.summary import Summary
from vatmine.options.calls import MineOptions, RuleOptions
from vatmine.options.option import Folder, keywords_of
from vatmine.options.resources import Opening
from vatmine.session.opening import mine_into
from vatmine.session.session import Session

if TYPE_CHECKING:
    from vatmine.family.segments import Segments
    from vatmine.rules.rules import Rules
    from vatmine.session.estimating import Estimate


@overload
def mine(data: Any, /, *, segment_by: str, **options: Any) -> "Segments": ...


@overload
@keywords_of(MineOptions)
def mine(data: Any, **options: Any) -> Family: ...


@keywords_of(MineOptions)  # type: ignore[misc]  # the first form takes any keywords
def mine(data: Any, **options: Any) -> "Family | Segments":
    """Find the frequent patterns in a file, an iterable of records, a table or a session.

    The keywords are the command's flags: `mine("baskets.csv", min_support=0.01, only="closed", memory="256M")`.
    With `segment_by`, or a session that was read so, the result is `Segments`, which has a family for each.
    """
    return mine_into(data, options)


@keywords_of(MineOptions)
def count(data: Any, **options: Any) -> Summary:
    """As `mine`, but keep no patterns: return the summary, whose attributes are the keys of `--json`."""
    return mine_into(data, options, keep=False).summary


@overload
def mine_rules(data: Any, /, *, segment_by: str, **options: Any) -> "Segments": ...


@overload
@keywords_of(RuleOptions)
def mine_rules(data: Any, **options: Any) -> "Rules": ...


@keywords_of(RuleOptions)  # type: ignore[misc]
def mine_rules(data: Any, **options: Any) -> "Rules | Segments":
    """Find association rules, as the `rules` command does: `mine_rules("baskets.csv", min_support=0.01, top=20)`."""
    from vatmine.session.asking_rules import rules_of

    return rules_of(data, options)


@keywords_of(MineOptions)
def estimate(data: Any, **options: Any) -> "Estimate":
    """The patterns, output size and time at a threshold or, with none, down a ladder of them, within `time_limit`."""
    from vatmine.session.estimating import estimate_of

    return estimate_of(data, options)


@keywords_of(Opening)
def open(session: Folder, **options: Any) -> Session:
    """Open a stored session, to query its runs, resume them or add one."""
    return Session(session, **options)
