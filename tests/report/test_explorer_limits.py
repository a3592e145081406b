"""The explorer's bounds: on memory, on the work of a click, and on the error of an export's size."""

import random
from contextlib import ExitStack

import pages
import pytest
from pages import ask, fetch

import vatmine
from vatmine.options.resources import Allowance
from vatmine.report import extensions, sources
from vatmine.report.lanes import Lane, Lanes
from vatmine.run.resources import Resources
from vatmine.run.run import Run
from vatmine.session.question import Question
from vatmine.storage.family.log import BlockLog
from vatmine.storage.session.locks import WRITER_LOCK, try_lock


def shown(rows):
    return [(tuple(row["labels"]), row["count"]) for row in rows]


def listed(family):
    return [(found.pattern, found.count) for found in family]


@pytest.mark.parametrize("memory", ["192M", "256M", "2G"])
def test_the_lanes_together_have_the_budget_and_wait_only_for_their_own(memory):
    resources, checks = Resources(Allowance(memory=memory, threads=8)), []
    whole, lanes = resources.budget, Lanes(resources)
    share = resources.budget
    assert (len(Lane) - 1) * share.work <= whole.work and 12 * share.page * share.threads <= share.work

    def give_up():
        checks.append(1)
        raise ConnectionAbortedError

    with ExitStack() as stack:
        for lane in Lane:
            stack.enter_context(lanes.turn(lane, lambda: None))
        with pytest.raises(ConnectionAbortedError), lanes.turn(Lane.SEARCH, give_up):
            pytest.fail("two requests were in one lane")
    with lanes.turn(Lane.SEARCH, lambda: checks.append(2)):
        assert checks == [1, 2]


@pytest.mark.parametrize("options", [{}, {"max_size": 2}, {"min_size": 2}, {"only": "closed"}])
def test_a_click_without_time_reads_no_pattern_and_says_so(tmp_path, monkeypatch, options):
    monkeypatch.setattr(sources, "QUICK", sources.Effort(0, 0, 5, -1))
    monkeypatch.setattr(extensions, "FEW_ROWS", 0)
    vatmine.mine(pages.baskets(), min_count=2, session=tmp_path / "run", **options)
    with pages.exploring(tmp_path / "run") as address:
        name, cursor = ask(address, "patterns", effort=1)["rows"][0]["id"], BlockLog.cursor

        def only_temporary(log, *page):
            assert log.prefix.startswith("derived/")
            return cursor(log, *page)

        monkeypatch.setattr(BlockLog, "cursor", only_temporary)
        monkeypatch.delattr(Run, "remine")
        for question in "extensions", "lattice":
            assert ask(address, question, search="tea")["hurried"] and ask(address, question, id=name)["hurried"]
        for table in "patterns", "rules":
            assert ask(address, table, search="tea", by="support")["floor"] > 0


@pytest.mark.parametrize("options", [{}, {"max_size": 2}, {"max_size": 3}, {"min_size": 2}])
def test_a_quick_lattice_is_right_or_hurried(tmp_path, monkeypatch, options):
    monkeypatch.setattr(sources, "QUICK", sources.QUICK._replace(patience=60))
    vatmine.mine(pages.baskets(), min_count=8, session=tmp_path / "run", **options)
    expected = set(listed(vatmine.mine(pages.baskets(), min_count=8, only="closed", **options).containing("butter")))
    with pages.exploring(tmp_path / "run") as address:
        quick, whole = (ask(address, "lattice", search="butter", effort=effort) for effort in (0, 1))
    assert set(shown(whole["nodes"])) == expected and not whole["hurried"]
    assert set(shown(quick["nodes"])) <= expected and (quick["hurried"] or len(quick["nodes"]) == len(expected))


@pytest.mark.parametrize("from_records", [False, True])
def test_the_tree_is_the_same_from_the_records_and_from_the_family(tmp_path, monkeypatch, from_records):
    monkeypatch.setattr(extensions, "_prefers_records", lambda *_: from_records)
    family = vatmine.mine(pages.baskets(), min_count=4, max_size=4, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        answer, labels = ask(address, "extensions", search="eggs", effort=1), ["eggs"]
        for size in range(1, 6):
            expected = listed(family.containing(*labels).where(size=size).sorted())
            assert shown(answer["rows"]) == expected[:3] and answer["more"] == (len(expected) > 3)
            assert bool(expected) == (size < 5)
            if expected:
                labels = expected[0][0]
                answer = ask(address, "extensions", id=answer["rows"][0]["id"], rows=3, effort=1)


@pytest.mark.parametrize("asked", [{}, {"by": "size"}, {"search": "label 3"}, {"table": "rules", "min_count": 14}])
def test_the_size_of_an_export_is_near_the_truth(tmp_path, asked):
    chance = random.Random(1)
    records = [[f"label {i}{'.' * i}" for i in range(13) if chance.random() < 0.9 - i / 25] for _ in range(60)]
    vatmine.mine(records, min_count=1, session=tmp_path / "run")
    asked = {"table": "patterns", "effort": 1, "rows": 20} | asked
    with pages.exploring(tmp_path / "run") as address:
        size = ask(address, "size", **asked)
        assert int(size["total"].replace(",", "")) > 2000
        for format, estimate in size["bytes"].items():
            assert estimate == pytest.approx(len(fetch(address, f"{asked['table']}.{format}", **asked)), rel=0.08)


def test_segments_are_tested_on_the_segment_of_the_same_name(tmp_path):
    for name, seed in ("mined", 4), ("other", 5):
        baskets = enumerate(pages.baskets(seed=seed))
        rows = [f"{i},{item},{'north' if i < 40 else 'south'}" for i, basket in baskets for item in basket]
        (tmp_path / f"{name}.csv").write_text("\n".join(["id,item,shop", *rows]))
    reading, test = {"id": "id", "item": "item", "segment_by": "shop"}, {"test": tmp_path / "other.csv"}
    segments = vatmine.mine(tmp_path / "mined.csv", **reading, min_count=6, session=tmp_path / "run")

    def tested(table):
        place = [column["name"] for column in table["columns"]].index("test_count")
        return [row["numbers"][place] for row in table["rows"]]

    report = pages.content_of(segments, tmp_path, **test)
    with pages.exploring(tmp_path / "run", **test) as address:
        for noun in "patterns", "rules":
            expected = Question(test | {"sort_by": "count"}, of_rules=noun == "rules").answer(segments)
            assert tested(report[noun]) == [row.test_count for row in expected["north"]]
            found = tested(ask(address, noun, segment="south", effort=1))
            assert found and found == [row.test_count for row in expected["south"]]


def test_asking_for_the_status_takes_no_writers_lock(tmp_path):
    """Or two explorers would each take the other for a run."""
    pages.leave_unfinished(tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address, (tmp_path / "run" / WRITER_LOCK).open("rb") as file:
        assert try_lock(file, shared=True)
        assert "Stopped" in ask(address, "overview")["status"]
