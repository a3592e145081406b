"""Every phase heeds the time limit, and a job that is given time in slices finishes."""

import itertools
import warnings
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import vatmine
from vatmine import cli
from vatmine.errors import Note
from vatmine.run import time_limit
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
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for _ in range(9):
            try:
                call(f"resume s {LIMIT}")
                break
            except vatmine.Stopped:
                assert not (tmp_path / "out.tsv").exists()
    assert lines_of(tmp_path / "out.tsv") == lines_of(tmp_path / "whole.tsv")


def test_work_that_cannot_be_kept_goes_past_the_limit_and_says_so(runs_out, tmp_path):
    runs_out("writing")
    with pytest.raises(vatmine.Stopped, match="time limit"):
        call(f"{JOBS['writing']} {LIMIT} --session s -o out.xlsx")
    with pytest.warns(Note, match="as writing has made no checkpoint"):
        call(f"resume s {LIMIT}")
    assert (tmp_path / "out.xlsx").exists()


def test_a_result_can_be_used_after_its_time_is_up(monkeypatch, tmp_path):
    family = vatmine.mine("a.dat", min_count=2, time_limit=1000)
    monkeypatch.setattr(time_limit, "time", SimpleNamespace(monotonic=lambda: 1e18))
    family.sorted().write("out.tsv")
    assert len(lines_of(tmp_path / "out.tsv")) == len(family) + 1
    assert family.recount([["a", "b"]]).total == family.total
