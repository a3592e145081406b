"""Probes of a running search: they leave its answer alone, drive its bar, and stop it if it will not fit."""

import random

import pytest
from samples import KINDS, sample
from support import mined

import vatmine
from vatmine.cli.output import Streamed
from vatmine.errors import NoRoom
from vatmine.run.progress import Progress
from vatmine.run.state import PendingOutput
from vatmine.search import gauge, outlook, survey
from vatmine.session.opening import mine_into
from vatmine.storage.search import projection
from vatmine.storage.search.projection import Projector
from vatmine.writers import room


@pytest.fixture
def turns(monkeypatch):
    """Probing starts at the first step. Gives the outlook of each turn."""
    taken, take_turn = [], outlook.Outlook.take_turn
    monkeypatch.setattr(gauge, "FIRST_TURN", 0)
    monkeypatch.setattr(gauge, "SECONDS_A_ROW", 0)
    monkeypatch.setattr(outlook, "SHARE", 1e6)
    monkeypatch.setattr(
        outlook.Outlook, "take_turn", lambda self, **more: taken.append(self) or take_turn(self, **more)
    )
    return taken


def dense(records=60, labels=40, length=30):
    draw = random.Random(1)
    return [draw.sample(range(labels), length) for _ in range(records)]


@pytest.mark.parametrize(
    "kind", [kind if kind in ("itemset", "tree") else pytest.param(kind, marks=pytest.mark.slow) for kind in KINDS]
)
@pytest.mark.parametrize("more", [{}, {"order": "breadth"}, {"arena_size": 16, "page_size": 64}])
@pytest.mark.parametrize("spare", [0, 1e9], ids=["own arena", "second arena"])
def test_a_few_nodes_at_every_step_leave_the_answer_alone(kind, more, spare, turns, monkeypatch):
    def a_few_nodes(self, lasted):
        for _ in range(2):
            self._survey.advance(1)

    records, options = sample(kind, 12)
    options |= {"min_count": 3, "max_size": 3}
    with monkeypatch.context() as plain:
        plain.setattr(gauge, "FIRST_TURN", 1e9)
        expected = sorted(map(repr, vatmine.mine(records, **options)))
    take_turn = outlook.Outlook.take_turn
    monkeypatch.setattr(gauge, "SPARE", spare)
    monkeypatch.setattr(outlook.Outlook, "_probe", a_few_nodes)
    monkeypatch.setattr(outlook.Outlook, "take_turn", lambda self, **_: take_turn(self) * (len(turns) > 8))
    assert sorted(map(repr, vatmine.mine(records, **options, **more, quantum=3, threads=2))) == expected
    assert turns


def test_a_probe_of_a_class_that_is_being_projected_does_not_have_it_projected_again(monkeypatch):
    project, projected = Projector._project, []

    def project_beside_a_probe(self, parent, children):
        if not projected:
            self._tables.claim(children[0], 0, 1, soon=True)
        projected.extend(children)
        project(self, parent, children)

    records, options = dense(length=8), {"min_count": 2, "arena_size": 16, "page_size": 64, "threads": 1}
    expected = mined(records, **options)
    monkeypatch.setattr(Projector, "_project", project_beside_a_probe)
    monkeypatch.setattr(projection, "FAN_OUT", 1)
    assert mined(records, **options) == expected
    assert projected.count(projected[0]) == 1


def test_a_short_run_makes_no_probe(turns, monkeypatch):
    monkeypatch.setattr(gauge, "FIRST_TURN", 1e9)
    assert len(vatmine.mine(dense(length=6), min_count=2, quantum=5)) and not turns


def test_the_bar_follows_the_work(turns, monkeypatch):
    shown, accept = [], gauge.Gauge.add
    monkeypatch.setattr(Progress, "show", lambda _, phase, *figures: phase == "mining" and shown.append(figures))
    monkeypatch.setattr(gauge.Gauge, "add", lambda self, block: accept(self, block) or self.show(0.99))
    family = vatmine.mine(dense(length=12), kind="sequence", min_count=2, quantum=100, threads=1)
    timed = [(patterns, share) for patterns, _, share, left in shown if left]
    assert len(timed) > 10 and all(abs(share - patterns / len(family)) < 0.15 for patterns, share in timed)


@pytest.mark.parametrize("how", ["streamed", "sorted", "session"])
def test_a_run_that_is_heading_past_the_disk_stops_early(how, turns, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "WIDEST", 4)
    monkeypatch.setattr(room, "free_bytes", lambda _: 40_000_000)
    output, options = str(tmp_path / "out.tsv"), {"min_count": 2, "quantum": 20, "threads": 1}
    options |= {"session": tmp_path / "run"} if how == "session" else {}
    sink = Streamed(output) if how == "streamed" else None
    with pytest.raises(
        NoRoom, match=r"out.tsv: heading for about [\d,]+ patterns in .*B.*room for 40 MB.*top=K"
    ) as stop:
        mine_into(dense(), options, PendingOutput(output, {}), sink=sink)
    assert stop.value.status == 3 and not list(tmp_path.glob("*.tsv*"))


def test_a_flood_of_folded_patterns_is_judged_before_it_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(outlook, "SHARE", 1e-9)
    monkeypatch.setattr(outlook, "ALARMED", 600)
    monkeypatch.setattr(survey, "WIDEST", 4)
    monkeypatch.setattr(room, "free_bytes", lambda _: 40_000_000)
    records = [[*record, *range(100, 130)] for record in dense(length=12)] + [[0]]
    with pytest.raises(NoRoom, match="heading for about"):
        mine_into(records, {"min_count": 2, "threads": 1}, sink=Streamed(str(tmp_path / "out.tsv")))


def test_a_run_that_is_heading_past_a_workbook_stops_early(turns, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "WIDEST", 4)
    output = str(tmp_path / "out.xlsx")
    with pytest.raises(NoRoom, match=r"at most 1,048,575 rows; write \.csv"):
        mine_into(dense(), {"min_count": 2, "quantum": 1, "threads": 1}, sink=Streamed(output))


def test_a_run_that_may_fit_is_warned_once_and_goes_on(turns, tmp_path, monkeypatch):
    records, output = dense(length=12), tmp_path / "out.tsv"
    vatmine.mine(records, min_count=2).write(output)
    size = output.stat().st_size
    monkeypatch.setattr(room, "SMALL", 0)
    monkeypatch.setattr(room, "file_room", lambda *_: size * 2 // 3)
    monkeypatch.setattr(room, "check_reserve", lambda *_: None)
    with pytest.warns(vatmine.Note, match="it will stop if that proves true") as notes:
        mine_into(records, {"min_count": 2, "quantum": 5}, sink=Streamed(str(output)))
    assert len(notes) == 1 and output.stat().st_size == size
