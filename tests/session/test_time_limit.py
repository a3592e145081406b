"""Every phase heeds the time limit, and a job that is given time in slices finishes."""

import itertools
import warnings
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

import vatmine
from vatmine import cli
from vatmine.family.view import View
from vatmine.run import parts, time_limit
from vatmine.run.time_limit import TimeLimit

BASKETS = [" ".join(items) for items in itertools.combinations("abcdefgh", 4)]
LIMIT = "--time-limit 1000"
JOBS = {
    "reading the input": "mine a.dat --min-count 2",
    "selecting": "mine a.dat --min-count 2 --kind sequence --only generators",
    "sorting": "mine a.dat --min-count 2 --sort",
    "making rules": "rules a.dat --min-count 2 --min-confidence 0.2",
    "writing": "mine a.dat --min-count 2 --top 30",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.dat").write_text("\n".join(BASKETS))


@pytest.fixture
def runs_out(monkeypatch):
    """Has the time of each call run out as it comes to a phase."""
    check = TimeLimit.check

    def at(wanted):
        def checking(limit, phase):
            if phase == wanted and limit.deadline < float("inf"):
                limit.deadline = 0
            check(limit, phase)

        monkeypatch.setattr(TimeLimit, "check", checking)

    return at


def call(line):
    CliRunner().invoke(cli.vatmine, line.split(), catch_exceptions=False)


def lines_of(path):
    return sorted(path.read_text().splitlines())


@pytest.mark.parametrize("phase", JOBS)
def test_a_phase_stops_and_leaves_no_file(phase, runs_out, tmp_path):
    runs_out(phase)
    with pytest.raises(vatmine.Stopped, match=f"time limit, while {phase}"):
        call(f"{JOBS[phase]} {LIMIT} -o out.tsv")
    assert [path.name for path in tmp_path.iterdir()] == ["a.dat"]


@pytest.mark.parametrize("phase", JOBS)
def test_a_session_finishes_in_slices(phase, runs_out, tmp_path):
    call(f"{JOBS[phase]} -o whole.tsv")
    runs_out(phase)
    with pytest.raises(vatmine.Stopped, match="time limit"):
        call(f"{JOBS[phase]} {LIMIT} --session s -o out.tsv")
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        for _ in range(5):
            try:
                call(f"resume s {LIMIT}")
                break
            except vatmine.Stopped:
                assert not (tmp_path / "out.tsv").exists()
    assert lines_of(tmp_path / "out.tsv") == lines_of(tmp_path / "whole.tsv")
    assert phase == "making rules" or any("going past --time-limit" in each.message.args[0] for each in told)


@pytest.fixture
def a_part_a_call(monkeypatch):
    """Has the time of each call run out after one step of work in parts, and lists those steps."""
    steps, keep_parts, until = [], parts._keep_parts, parts._until

    def late(run, *others):
        run.resources.limit.deadline, run.resources.began = 0, 1e18
        run.resources.limit.must_advance = True
        keep_parts(run, *others)

    monkeypatch.setattr(parts, "A_STEP", 60)
    monkeypatch.setattr(parts, "_keep_parts", late)
    monkeypatch.setattr(parts, "_until", lambda *given: (steps.append(x.number) or x for x in until(*given)))
    return steps


def slices(first):
    for number, line in enumerate([first, *[f"resume s {LIMIT}"] * 20], 1):
        with suppress(vatmine.Stopped):
            call(line)
            return number


@pytest.mark.filterwarnings("ignore:going past")
@pytest.mark.parametrize("job", [JOBS["making rules"], "mine a.dat --min-count 2 --kind sequence --occurrences"])
def test_no_part_is_done_twice(job, a_part_a_call, tmp_path):
    call(f"{job} -o whole.tsv")
    assert slices(f"{job} {LIMIT} --session s -o out.tsv") >= 2
    assert lines_of(tmp_path / "out.tsv") == lines_of(tmp_path / "whole.tsv")
    with vatmine.open("s") as session:
        assert sum(a_part_a_call) == session.family().where(min_size=2 if "rules" in job else 1).total > 60
        assert not any(name.startswith(parts.SO_FAR) for name in session.family().run.state.derived)


@pytest.mark.filterwarnings("ignore:going past")
def test_rows_in_another_order_are_all_done_again(a_part_a_call, monkeypatch, tmp_path):
    job = JOBS["making rules"]
    call(f"{job} -o whole.tsv")
    with pytest.raises(vatmine.Stopped):
        call(f"{job} {LIMIT} --session s -o out.tsv")
    scan = View.scan
    monkeypatch.setattr(View, "scan", lambda *given: (x.take(np.arange(x.number)[::-1].copy()) for x in scan(*given)))
    assert slices(f"resume s {LIMIT}") <= 2 and len(a_part_a_call) == 1
    assert lines_of(tmp_path / "out.tsv") == lines_of(tmp_path / "whole.tsv")


def test_a_result_can_be_used_after_its_time_is_up(monkeypatch, tmp_path):
    family = vatmine.mine("a.dat", min_count=2, time_limit=1000)
    monkeypatch.setattr(time_limit, "time", SimpleNamespace(monotonic=lambda: 1e18))
    family.sorted().write("out.tsv")
    assert len(lines_of(tmp_path / "out.tsv")) == len(family) + 1
    assert family.recount([["a", "b"]]).total == family.total
