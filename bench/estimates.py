"""How near `estimate` comes to the number of patterns, given a twentieth of the time that counting them takes."""

import itertools
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from vatmine.errors import Stopped
from vatmine.search.forecast import Forecast
from vatmine.search.plan import Plan
from vatmine.search.probes import Probe
from vatmine.search.sampling import Sampler
from vatmine.search.survey import Survey, from_root, reckon
from vatmine.session import forecasting, runs, stages
from vatmine.session.loading import take_in
from vatmine.session.request import Request
from vatmine.session.session import Session
from vatmine.storage.search.scan_pool import ScanPool

from .cases import Known, known_cases
from .contest import Bench, Contest
from .tables import markdown

T = TypeVar("T")
SHARE, FACTOR = 20, 3
LONGEST_COUNT = 12  # seconds
# The known cases are counted in so little time that a twentieth is hardly one scan. These thresholds take seconds.
LOWER = {
    "chess": 25, "connect": 700, "sign": 11, "leviathan": 9, "fifa": 1500, "bible": 50, "kosarak25k": 24, "msnbc": 75,
    "quest": 55, "D10": 4, "T1M": 4, "Chemical_340": 4, "Compound_422": 21, "NCI1": 450,
}  # fmt: skip
HELD_OUT = ("connect", "BMS2", "fifa", "kosarak25k", "bike", "F5", "T1M", "ewt", "Compound_422")  # not used in tuning
PROBES = 3


def _data_name(known: Known) -> str:
    return known.case.data.name.split(".")[0]


def _is_near(estimate: int | Decimal, patterns: int) -> bool:
    return patterns <= FACTOR * estimate and estimate <= FACTOR * patterns


@dataclass(frozen=True)
class _Trial:
    name: str
    patterns: int
    counting: float  # seconds
    row: Forecast
    estimating: float

    @property
    def holds(self) -> bool:
        """A range with no upper end does not count."""
        return self.row.high is not None and self.row.low <= self.patterns <= self.row.high

    def cells(self) -> list[str]:
        row, patterns = self.row, self.patterns
        high = "none" if row.high is None else f"{row.high / patterns:.2g}"
        ratios = [f"{row.patterns / patterns:.2g}", f"{row.low / patterns:.2g} to {high}"]
        times = [f"{seconds:.2f} s" for seconds in (self.counting, row.seconds, self.estimating)]
        return [self.name, f"{patterns:,}", *ratios, *times]


def _trial(session: Session, known: Known) -> _Trial | None:
    """None if the count takes too long. Neither time includes reading, or loading kernels."""
    request, least = Request.of(known.options()), known.case.min_count
    run = runs.side_run(session, request, least)
    forecasting.load_kernels(run)
    began = time.monotonic()
    try:
        with session.resources.limit.instead(LONGEST_COUNT):
            counted = stages.complete(run, keep=False).total
    except Stopped as stop:
        if stop.status > 128:  # by a signal
            raise
        print(f"estimates {known.name} | left out: not counted in {LONGEST_COUNT} s", file=sys.stderr)
        return None
    counting, began = time.monotonic() - began, time.monotonic()
    row, _ = forecasting.forecast_of(session, request, counting / SHARE)
    return _Trial(known.name, known.patterns or counted, counting, row, time.monotonic() - began)


def _each(bench: Bench, cases: list[Known], measure: Callable[[Session, Known], T | None]) -> Iterator[T]:
    resources = next(iter(bench.variants(["default"]).values()))
    cases = sorted((known for known in cases if bench.wants(known.name)), key=_data_name)
    for data, group in itertools.groupby(cases, lambda known: known.case.data):
        with Session(None, create=True, **resources) as session:
            if not bench.has_time():
                return
            take_in(session, str(data), Request.of({"min_count": 1}))
            for known in itertools.takewhile(lambda _: bench.has_time(), group):
                print("estimates", known.name, file=sys.stderr)
                if result := measure(session, known):
                    yield result


def _untimed(session: Session, known: Known) -> tuple[int, list[Probe]]:
    """The truth and the first probes, which are the same on any machine."""
    plan = Plan(runs.side_run(session, Request.of(known.options()), known.case.min_count))
    with closing(plan.database(plan.goal(storing=False), ScanPool())) as db:
        survey = Survey(Sampler(db, plan.run.kind.is_set), from_root(db, db.root()))
        while len(survey.finished) < PROBES:
            survey.advance(math.inf)
    return known.patterns or 0, survey.finished


def _untimed_table(cases: list[tuple[int, list[Probe]]]) -> list[str]:
    rows = []
    for number in range(1, PROBES + 1) if cases else ():
        found = [(patterns, reckon(probes[:number])) for patterns, probes in cases]
        near = sum(_is_near(each.total.patterns, patterns) for patterns, each in found)
        holding = sum(each.low <= patterns <= each.high for patterns, each in found)
        span = statistics.median(each.high / max(each.low, Decimal(1)) for _, each in found)
        rows.append([str(number), str(len(cases)), str(near), str(holding), f"{span:.0f}"])
    head = ["probes", "cases", f"within a factor of {FACTOR}", "the range holds the truth", "median `high` / `low`"]
    return ["### estimates: held-out data, by the number of probes", "", *markdown(head, rows), ""] if rows else []


def _table(title: str, trials: list[_Trial]) -> list[str]:
    if not trials:
        return []
    head = ["case", "patterns", "estimate / truth", "range / truth", "counting", "its forecast", "estimating"]
    near, holding = (
        sum(_is_near(trial.row.patterns, trial.patterns) for trial in trials),
        sum(trial.holds for trial in trials),
    )
    share = sum(trial.estimating for trial in trials) / sum(trial.counting for trial in trials)
    summary = (
        f"Of {len(trials)} cases, {near} are within a factor of {FACTOR}, and the range holds the truth in {holding}."
        f" Estimating took {share:.0%} of the time of counting."
    )
    return [f"### estimates: {title}", "", *markdown(head, [trial.cells() for trial in trials]), "", summary, ""]


def estimates(bench: Bench) -> Iterator[Contest]:
    """Estimates beside the true numbers, in OUT/estimates.md. It has no rival, so it holds no contest."""
    known = known_cases(bench)
    plain = {_data_name(each): each for each in known if not each.case.options}
    lower = [plain[name].changed(min_count=least) for name, least in LOWER.items() if name in plain]
    held_out = [each for each in known if _data_name(each) in HELD_OUT and each.patterns]
    lines = _untimed_table(list(_each(bench, held_out, _untimed)))
    lines += _table("known cases", list(_each(bench, known, _trial)))
    if not bench.options.case:
        lines += _table("lower thresholds", list(_each(bench, lower, _trial)))
    (bench.options.out / "estimates.md").write_text("\n".join(lines), "utf-8")
    print("\n".join(lines))
    return iter(())
