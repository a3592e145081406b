"""The options that each function of the API, and the command of the same name, takes."""

from vatmine.options.kinds import KindOptions
from vatmine.options.option import Folder, Option, Options, Whole, options, whole
from vatmine.options.query import Filters, Query, Top
from vatmine.options.reading import Reading
from vatmine.options.resources import Allowance
from vatmine.options.rules import Demands
from vatmine.options.using import Testing

# The options of `mine` that `estimate` refuses.
NOT_FORESEEN = ("colossal", "seed", "session", "store", "checkpoint_interval", "cluster", "client")


@options
class RunOptions(Allowance, KindOptions, Query):
    """For a run on stored records."""


@options
class MineOptions(Reading, RunOptions):
    section = "Sessions"

    session: Option[Folder, Folder | None] = Option(
        "DIR", "Keep the records, checkpoints and patterns in this folder, so that it can be resumed.", is_common=True
    )


@options
class StoredRun(Options):
    section = "Sessions"

    run: Whole = whole("N", "Of a session, the run to use if not the latest.")


@options
class RuleDemands(Testing, Demands):
    """For the rules of a family."""


@options
class RuleOptions(StoredRun, MineOptions, RuleDemands):
    """For rules from data, or from a session's run."""


@options
class ResumeOptions(Allowance, StoredRun):
    """For a run that was stopped."""


@options
class PageQuestion(Testing, Top, Demands, Filters):
    """What fills the tables of a report, or of the explorer."""

    def __post_init__(self) -> None:
        Top.__post_init__(self)
        Filters.__post_init__(self)


@options
class ReportOptions(PageQuestion):
    section = "The page"

    limit: Option[int, int] = whole(
        "N", "Hold the first N patterns and N rules, besides the best by each measure; 1000 by default.", default=1000
    )
    nodes: Option[int, int] = whole("N", "Hold N closed patterns in the lattice; 100 by default.", default=100)
