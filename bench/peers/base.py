"""A case, a peer, and the job of one on the other."""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .convert import Input, converted

JAVA = ("java", "-XX:+UseSerialGC", "-Xmx4g", "-jar")
NO_LIMIT = 1000  # for peers that cap a pattern's length unless told otherwise


@dataclass(frozen=True)
class Case:
    kind: str
    data: Path  # in the kind's native format, perhaps compressed
    min_count: int
    options: Mapping[str, Any] = field(default_factory=dict)  # named as in `vatmine.mine`

    @property
    def only(self) -> str:
        return str(self.options.get("only") or "all")


@dataclass
class Job:
    """Commands to run in turn in `folder`, with `env` added to the environment and their output appended to `log`."""

    case: Case
    data: Input
    folder: Path
    write: bool  # the patterns go to a file, and are not only counted
    threads: int
    read: Callable[["Job"], int]
    commands: list[list[str]] = field(default_factory=list)

    @property
    def env(self) -> dict[str, str]:
        return dict.fromkeys(["OMP_NUM_THREADS", "RAYON_NUM_THREADS"], str(self.threads))

    @property
    def log(self) -> Path:
        return self.folder / "stdout"

    @property
    def out(self) -> Path:
        return self.folder / "patterns"

    def fraction(self, slack: float = -0.5) -> str:
        """The threshold for a peer that rounds a fraction up to a count; or, with a slack of 0.5, down."""
        return f"{min((self.case.min_count + slack) / self.data.records, 1):.15f}"

    def clear(self) -> None:
        """Empty the folder. Do it before each run."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)

    def run(self, timeout: float | None = None) -> None:
        self.clear()
        with self.log.open("ab") as log, (self.folder / "stderr").open("ab") as errors:
            for command in self.commands:
                env = os.environ | self.env
                subprocess.run(
                    command, cwd=self.folder, env=env, stdout=log, stderr=errors, timeout=timeout, check=True
                )

    def patterns(self) -> int:
        """After a run: how many patterns it found, by vatmine's definitions."""
        return self.read(self)

    def report(self) -> dict[str, Any]:
        """After a run of a Python peer: its `patterns`, and the `seconds` of the mining call alone."""
        return dict(json.loads(self.log.read_text().splitlines()[-1]))


@dataclass(frozen=True)
class Peer:
    name: str
    needs: Sequence[str]  # programs on PATH, `module:NAME` or `variable:NAME`
    can: Callable[[Case], bool]
    form: str  # of its input: a key of `convert.FORMS`
    commands: Callable[[Job], Sequence[Sequence[object]]]
    read: Callable[[Job], int]
    always_writes: bool = False  # it cannot only count
    exact: bool = True  # False if it is known to give wrong answers

    def missing(self) -> list[str]:
        """What is not installed."""
        return missing(self.needs)

    def job(self, case: Case, work: Path, write: bool = False, threads: int = 1) -> Job:
        """Converted inputs are kept in `work`. The job's own folder is emptied."""
        work = work.resolve()
        data = converted(case.data, self.form, work / "inputs")
        job = Job(case, data, work / self.name, write or self.always_writes, threads, self.read)
        job.commands = [[str(word) for word in command] for command in self.commands(job)]
        job.clear()
        return job


def _found(need: str) -> bool:
    where, _, name = need.rpartition(":")
    if where == "module":
        return importlib.util.find_spec(name) is not None
    return os.path.isfile(os.environ.get(name, "")) if where else shutil.which(name) is not None


def missing(needs: Sequence[str]) -> list[str]:
    return [need for need in needs if not _found(need)]


def cases(kinds: str, only: str = "all", allowed: str = "", required: str = "") -> Callable[[Case], bool]:
    """The cases with one of these kinds and selections, and no other options. Each argument is a list of words."""

    def can(case: Case) -> bool:
        given = {name for name, value in case.options.items() if value is not None and value is not False} - {"only"}
        if "max_size" in given and case.only != "all":  # peers judge closed and maximal among the short patterns only
            return False
        fits = set(required.split()) <= given <= {*allowed.split(), *required.split()}
        return fits and case.kind in kinds.split() and case.only in only.split()

    return can


def option(job: Job, name: str, flag: str) -> list[object]:
    """A flag for an option that the case has, with its value unless that is just True."""
    value = job.case.options.get(name)
    return [] if value is None or value is False else [flag] if value is True else [flag, value]


def lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def library(name: str, module: str, can: Callable[[Case], bool], form: str, read: Callable[[Job], int]) -> Peer:
    """A Python peer, called by the script `libraries.py`."""

    def commands(job: Job) -> list[list[object]]:
        task = {"data": str(job.data.path), "min_count": job.case.min_count, "only": job.case.only}
        task |= {"max_size": job.case.options.get("max_size"), "out": str(job.out) if job.write else None}
        return [[sys.executable, "-P", Path(__file__).resolve().with_name("libraries.py"), name, json.dumps(task)]]

    return Peer(name, [f"module:{module}"], can, form, commands, read)


def spmf(algorithm: str, can: Callable[[Case], bool], form: str, more: Callable[[Job], list[object]]) -> Peer:
    """An algorithm of SPMF. `more` gives its arguments after the threshold."""

    def commands(job: Job) -> list[list[object]]:
        java = [*JAVA, os.path.abspath(os.environ.get("SPMF_JAR", "spmf.jar"))]
        return [[*java, "run", algorithm, job.data.path, job.out, job.fraction(), *more(job)]]

    def read(job: Job) -> int:
        return sum(line.lstrip()[:1].isdigit() for line in lines(job.out))

    name = f"spmf-{algorithm.lower().removesuffix('_itemsets')}"
    return Peer(name, ["java", "variable:SPMF_JAR"], can, form, commands, read, always_writes=True)
