"""The results as Markdown. Every case has a row, and a ratio is the other program's time over vatmine's."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from vatmine.buffer.budget import MB
from vatmine.experiment import Row
from vatmine.experiment.results import median

from .contest import OURS, PEER

LONG = 5.0  # seconds of the fastest peer, from which start-up no longer decides the ratio


def _grouped(rows: list[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


@dataclass(frozen=True)
class Outcome:
    """The runs of one program on one case."""

    rows: list[Row]

    @property
    def status(self) -> str:
        statuses = [row["status"] for row in self.rows]
        faults = [status for status in statuses if status not in ("ok", "timeout")]
        return faults[0] if faults else "ok" if "ok" in statuses else "timeout"

    @property
    def seconds(self) -> float:
        """After a timeout, a lower bound."""
        return median(self.rows, "seconds") or float(self.rows[0]["seconds"])

    def most(self, column: str) -> int:
        return max(int(row[column] or 0) for row in self.rows) // MB

    def __str__(self) -> str:
        if self.status not in ("ok", "timeout"):
            return self.status
        return f"{'> ' * (self.status == 'timeout')}{self.seconds:.2f} s, {self.most('peak_memory'):,} MB"


class Line:
    def __init__(self, rows: list[Row]) -> None:
        outcomes = {name: Outcome(runs) for name, runs in _grouped(rows, lambda row: row["program"]).items()}
        self.ours = {name: outcome for name, outcome in outcomes.items() if outcome.rows[0]["role"] == OURS}
        self.others = {name: outcome for name, outcome in outcomes.items() if name not in self.ours}
        timed = [name for name, outcome in self.others.items() if outcome.status in ("ok", "timeout")]
        self.rival = min(timed, key=lambda name: (outcomes[name].status, outcomes[name].seconds), default="")
        self.best = self.others.get(self.rival)
        self.patterns = next(
            (f"{int(row['patterns']):,}" for row in rows if row["patterns"] and row["status"] == "ok"), ""
        )

    def ratio(self, name: str) -> float | None:
        ours = self.ours.get(name)
        return self.best.seconds / ours.seconds if self.best and ours and ours.status == "ok" else None

    def cells(self, names: list[str], disk: bool) -> Iterator[str]:
        yield from (self.patterns, self.rival, str(self.best or ""))
        for name in names:
            ours, ratio = self.ours.get(name), self.ratio(name)
            used = f", read {ours.most('read_bytes'):,} MB, disk {ours.most('peak_disk'):,} MB" if disk and ours else ""
            yield f"{ours or ''}{used}"
            yield f"{'> ' * (self.best.status == 'timeout')}{ratio:.2f}" if ratio and self.best else ""
        yield "; ".join(f"{name} {outcome}" for name, outcome in self.others.items() if name != self.rival)


def _mean(lines: list[Line], name: str) -> str:
    ratios = [ratio for line in lines if (ratio := line.ratio(name))]
    return f"**{statistics.geometric_mean(ratios):.2f}** of {len(ratios)}, least {min(ratios):.2f}" if ratios else ""


def _amdahl(case: str, ratio: float) -> str:
    serial = min(1.0, max(0.0, 2 / ratio - 1))
    estimate = 1 / (serial + (1 - serial) / 64)
    return (
        f"\n{case}: a serial share of {serial:.1%}, which by Amdahl's law puts 64 workers at about {estimate:.0f}x one."
    )


def markdown(head: list[str], rows: list[list[str]]) -> list[str]:
    """Without the columns that are empty."""
    kept = [i for i in range(len(head)) if any(row[i] for row in rows)]
    return [f"| {' | '.join(row[i] for i in kept)} |" for row in [head, ["---"] * len(head), *rows]] if rows else []


def _table(suite: str, lines: dict[str, Line]) -> Iterator[str]:
    names = list(dict.fromkeys(name for line in lines.values() for name in line.ours))
    head = ["case", "patterns", "beside", "its time", *(cell for name in names for cell in (name, "ratio")), "others"]
    table = [[case, *line.cells(names, suite == "scale")] for case, line in lines.items()]
    long = [line for line in lines.values() if line.best and line.best.seconds >= LONG]
    for title, chosen in {
        "geometric mean": list(lines.values()),
        f"where the other takes {LONG:.0f} s or more": long,
    }.items():
        if any(means := [_mean(chosen, name) for name in names]):
            table.append([title, "", "", "", *(cell for mean in means for cell in ("", mean)), ""])
    yield from markdown(head, table)
    if suite == "cluster":
        yield from (_amdahl(case, ratio) for case, line in lines.items() if (ratio := line.ratio("2 workers")))


def _tables(rows: list[Row], suites: list[str]) -> Iterator[tuple[str, str, dict[str, Line]]]:
    """A table for each suite, or for each part of one: what a case's name has before a colon."""
    for suite in suites:
        parts = _grouped([row for row in rows if row["suite"] == suite], lambda row: row["case"].rpartition(": ")[0])
        for part, chosen in parts.items():
            cases = _grouped(chosen, lambda row: row["case"].split(": ")[-1])
            yield suite, f"{suite}: {part}" if part else suite, {case: Line(runs) for case, runs in cases.items()}


def losses(rows: list[Row], suites: list[str]) -> str:
    """The cases in which a peer beats vatmine's best time."""
    lost = []
    for _, title, lines in _tables(rows, suites):
        for case, line in lines.items():
            if line.best and line.best.status == "ok" and line.best.rows[0]["role"] == PEER and line.ours:
                ours = min(outcome.seconds for outcome in line.ours.values())
                if ours > line.best.seconds:
                    times = [f"{line.best.seconds:.2f} s", f"{ours:.2f} s", f"{line.best.seconds / ours:.2f}"]
                    lost.append([title, case, line.rival, *times])
    return "\n".join(markdown(["table", "case", "peer", "its time", "vatmine", "ratio"], lost)) + "\n"


def report(rows: list[Row], suites: list[str], skipped: dict[str, str]) -> str:
    text = []
    for suite, title, lines in _tables(rows, suites):
        text += [f"### {title}", "", *_table(suite, lines), ""]
    if skipped:
        text += ["Skipped peers: " + "; ".join(f"{name} (needs {needs})" for name, needs in skipped.items()) + ".", ""]
    text += [f"Measured on {each}." for each in dict.fromkeys(f"{row['machine']}; {row['versions']}" for row in rows)]
    return "\n".join(text) + "\n"
