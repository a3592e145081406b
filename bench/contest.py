"""A contest is some programs on one case. They take turns, and a run whose answer is wrong has no time."""

import argparse
import functools
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vatmine.buffer.system import cores
from vatmine.errors import VatmineError
from vatmine.experiment import Results, Stand, Trial, alternate, measure, measure_vatmine
from vatmine.experiment.measure import measure_warm
from vatmine.experiment.results import median
from vatmine.options.checks import flag

from .peers import PEERS, Case, Peer

KEYS = ("suite", "case", "role", "program")
OURS, PEER, BASELINE = "vatmine", "peer", "baseline"
# These run only when named, or when no other peer can.
SLOW = ("spmf", "mlxtend", "rusket", "pyfim-apriori", "pyfim-carpenter", "pyfim-ista")
BEHIND = 1.5  # a peer this many times slower than the best is not repeated, and is stopped at twice that
CALLS = [sys.executable, "-P", str(Path(__file__).with_name("calls.py"))]

Figures = dict[str, Any]


@dataclass(frozen=True)
class Program:
    role: str
    name: str
    run: Callable[[float | None], Figures]


@dataclass(frozen=True)
class Contest:
    case: str
    programs: Callable[[], Iterable[Program]]  # called only if the case is chosen, as it may have to make data
    patterns: int | None = None  # if the answer is not known, the first one counts as right


def flags_of(options: dict[str, Any]) -> list[str]:
    pairs = [
        (name, each) for name, value in options.items() for each in (value if isinstance(value, list) else [value])
    ]
    return [word for name, value in pairs for word in ([flag(name)] + [str(value)] * (value is not True))]


@dataclass
class Bench:
    options: argparse.Namespace
    results: Results
    skipped: dict[str, str] = field(default_factory=dict)  # the peers that are not installed, and what they lack
    sessions: set[Path] = field(default_factory=set)  # those made so far, which several cases read
    began: float = field(default_factory=time.monotonic)

    @property
    def work(self) -> Path:
        return Path(self.options.out, "work").resolve()

    @property
    def folder(self) -> Path:
        """Where a run writes. It is emptied before each."""
        return self.work / "run"

    def has_time(self) -> bool:
        return bool(time.monotonic() - self.began < 60 * self.options.minutes)

    def variants(self, usual: Sequence[str] = ("1", "default")) -> dict[str, dict[str, Any]]:
        """Vatmine's resource options, under the name that the tables give them."""
        memory = self.options.memory
        return {
            f"{threads} thread{'s' * (threads != '1')}{f', {memory}' if memory else ''}": {"memory": memory or "16G"}
            | ({} if threads == "default" else {"threads": int(threads)})
            for threads in self.options.threads or usual
        }

    def command(self, name: str, words: Sequence[object], role: str = OURS, **conditions: Any) -> Program:
        """The whole vatmine command."""
        return Program(role, name, lambda limit: measure_vatmine(words, Stand(self.folder, limit, **conditions)))

    def call(
        self,
        name: str,
        function: str,
        /,
        role: str = OURS,
        whole: bool = False,
        prepare: Callable[[], object] = lambda: None,
        **arguments: Any,
    ) -> Program:
        """A function of calls.py in a fresh process. Its time is what it reports, or else the `whole` process's."""

        def run(limit: float | None) -> Figures:
            command, stand = (
                [*CALLS, function, json.dumps(arguments, default=str)],
                Stand(self.folder, limit, prepare=prepare),
            )
            measured = measure([command], stand) if role == PEER else measure_warm(command, stand)
            reported = measured.last_json() if measured.status == "ok" else {}
            return measured.row() | reported | ({"seconds": measured.row()["seconds"]} if whole else {})

        return Program(role, name, run)

    def least_of_top(self, data: Path, options: dict[str, Any]) -> int:
        """The count at which a run with `top` ends. It is measured once, and kept with the inputs."""
        note = data.with_name(" ".join([data.name, *flags_of(dict(sorted(options.items())))]))
        if not note.exists():
            found = self.call("", "least_of_top", data=data, options=options).run(10 * self.options.time_limit)
            if found["status"] != "ok":
                raise VatmineError(f"{note.name}: {found['status']} {found['message']}; leave it out with --skip")
            note.write_text(str(found["patterns"]))
        return int(note.read_text())

    def choose(self, able: Sequence[Peer]) -> list[Peer]:
        able = [peer for peer in able if peer.name in self.options.peer or not self.options.peer]
        self.skipped |= {peer.name: ", ".join(peer.missing()) for peer in able if peer.missing()}
        present = [peer for peer in able if not peer.missing()]
        fast = [peer for peer in present if not peer.name.startswith(SLOW)]
        return present if self.options.peer else fast or present

    def peers(
        self, case: Case, write: bool = False, inside: bool = False, among: Sequence[Peer] = PEERS
    ) -> list[Program]:
        """With `inside`, a Python peer's time is that of its call alone."""

        def run(peer: Peer, limit: float | None) -> Figures:
            job = peer.job(case, self.work, write, cores())
            measured = measure(job.commands, Stand(job.folder, limit, env=job.env, cwd=job.folder))
            figures = measured.row()
            if measured.status == "ok":
                job.log.write_text(measured.output)
                try:
                    figures |= (job.report() if inside else {}) | {"patterns": job.patterns()}
                except (OSError, ValueError, LookupError) as error:
                    figures |= {"status": "failed", "message": f"its answer cannot be read: {error}"}
            shutil.rmtree(job.folder)
            return figures

        chosen = self.choose([peer for peer in among if peer.can(case)])
        return [Program(PEER, peer.name, functools.partial(run, peer)) for peer in chosen]

    def wants(self, name: str) -> bool:
        matched = not self.options.match or any(text in name for text in self.options.match)
        return matched and not any(text in name for text in self.options.skip)

    def hold(self, suite: str, contest: Contest) -> None:
        if not self.wants(contest.case):
            return
        options, place = self.options, {"suite": suite, "case": contest.case}
        referee = _Referee(self, place, contest.patterns)
        programs = [
            each for each in contest.programs() if options.side in ("both", "peers" if each.role == PEER else "ours")
        ]
        trials = [referee.trial(program) for program in programs]
        for trial in trials:
            if options.again and trial.point["role"] != PEER:
                self.results.discard(self.results.of(trial.point))
        for row in alternate(trials, self.results, options.repeats, referee.worth_repeating):
            print(
                suite, contest.case, "|", row["program"], row["status"], row["seconds"], row["message"], file=sys.stderr
            )
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass(frozen=True)
class _Referee:
    bench: Bench
    place: dict[str, str]
    patterns: int | None

    def trial(self, program: Program) -> Trial:
        point = self.place | {"role": program.role, "program": program.name}
        return Trial(point, lambda limit: self._checked(program.run(limit)), lambda: self._limit(point))

    def _checked(self, figures: Figures) -> Figures:
        earlier = [row for row in self.bench.results.of(self.place | {"status": "ok"}) if row["patterns"]]
        right = self.patterns if self.patterns is not None or not earlier else int(earlier[0]["patterns"])
        if None not in (right, figures.get("patterns")) and figures["patterns"] != right:
            return figures | {"status": "wrong", "message": f"{figures['patterns']} patterns, not {right}"}
        return figures

    def _best_peer(self, column: str) -> float:
        rows = self.bench.results.of(self.place | {"role": PEER, "status": "ok"})
        return min((float(row[column]) for row in rows), default=float("inf"))

    def _limit(self, point: dict[str, str]) -> float:
        if point["role"] != PEER:
            return float(self.bench.options.time_limit)
        best = max(self._best_peer("seconds"), self._best_peer("cpu_seconds"))
        return round(min(float(self.bench.options.peer_limit), 2 * BEHIND * best + 2), 1)

    def worth_repeating(self, trial: Trial) -> bool:
        seconds = median(self.bench.results.of(trial.point), "seconds") or 0
        return trial.point["role"] != PEER or seconds <= BEHIND * self._best_peer("seconds")
