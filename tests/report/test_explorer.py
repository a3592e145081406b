"""The explorer's server, on the loopback address."""

import json
import signal
import subprocess
import threading
from contextlib import closing
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request

import pages
import pytest
from pages import ask, fetch
from support import COMMAND, command

import vatmine
from vatmine.report import server, sources
from vatmine.session.session import Session
from vatmine.storage.session.locks import lock_writer


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer") / "run"
    vatmine.mine(pages.baskets(), min_count=2, session=folder)
    with pages.exploring(folder) as address:
        yield address, vatmine.mine(pages.baskets(), min_count=2), folder


def status_of(address, **more):
    try:
        return pages.opener.open(Request(address, **more)).status
    except HTTPError as error:
        assert b"bread" not in error.read()
        return error.code


def test_it_needs_the_token_and_its_own_host_name_and_only_reads(served):
    address, port = served[0], urlsplit(served[0]).port
    assert status_of(address) == status_of(address, headers={"Host": f"localhost:{port}"}) == 200
    for path in ("", "patterns", "patterns.csv"):
        assert status_of(f"http://127.0.0.1:{port}/wrong/{path}") == 403
        assert status_of(address + path, headers={"Host": "localhost.other.invalid"}) == 403
        assert status_of(address + path, method="POST", data=b"") == 405
    assert status_of(f"http://127.0.0.1:{port}/") == 404


@pytest.mark.parametrize("question", ["patterns?min_size=x", "patterns?search=%FF", "records?id=7", "minimal"])
def test_bad_questions_are_refused(served, question):
    assert status_of(served[0] + question) == 400


@pytest.mark.parametrize(
    ("parameters", "passes"),
    [
        ({"search": "milk"}, lambda found: "milk" in found.pattern),
        ({"search": "MIL, tea"}, lambda found: {"milk", "oat milk"} & {*found.pattern} and "tea" in found.pattern),
        ({"search": " MÍLK  oat"}, lambda found: "oat milk" in found.pattern),
        ({"search": "oatmilk"}, lambda found: "oat milk" in found.pattern),
        ({"search": "tea jam"}, lambda found: {"tea", "jam"} <= {*found.pattern}),
        ({"search": "nothing"}, lambda found: False),
        ({"min_count": 9, "min_size": 2, "max_size": 3}, lambda found: found.count >= 9 and 2 <= found.size <= 3),
    ],
)
def test_a_selection_is_shown_and_exported(served, parameters, passes):
    address, family, _ = served
    expected = [(found.pattern, found.count) for found in family.sorted() if passes(found)]
    rows = ask(address, "patterns", effort=1, **parameters)["rows"]
    assert [(tuple(row["labels"]), row["count"]) for row in rows] == expected
    lines = map(json.loads, fetch(address, "patterns.jsonl", **parameters).splitlines())
    assert [(tuple(line["pattern"]), line["count"]) for line in lines] == expected


@pytest.mark.parametrize("kind", pages.OPTIONS)
def test_the_records_behind_a_pattern(tmp_path, kind):
    family = pages.family_of(kind, "ab", session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        name = ask(address, "patterns", effort=1)["rows"][0]["id"]
        records = ask(address, "records", id=name) + ask(address, "records", id=name, skip=10)
    assert [int(record["id"]) for record in records] == family.records(next(iter(family.top(1))).pattern)
    assert all(record["drawing"]["form"] in ("set", "timeline", "edges", kind) for record in records)


def test_a_port_in_use_is_named(served):
    port = urlsplit(served[0]).port
    assert f"port {port} is in use" in command("explore", served[2], "--port", port, status=2).stderr


def test_the_command_prints_its_address_and_stops_on_a_signal(served):
    with subprocess.Popen([*COMMAND, "explore", served[2]], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert ask(process.stdout.readline().strip(), "overview")["records"] == 60
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 143


def test_a_search_that_runs_out_of_time_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "QUICK", sources.QUICK._replace(patience=-1))
    pages.family_of("tree", session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        quick, whole = ask(address, "patterns"), ask(address, "patterns", effort=1)
        assert not quick["rows"] and quick["floor"] > 0 and whole["rows"] and whole["floor"] == -1
        quick, whole = ask(address, "lattice"), ask(address, "lattice", effort=1)
        assert quick["hurried"] and "quick search" in quick["caption"] and not quick["nodes"]
        assert whole["nodes"] and not whole["hurried"]


def test_a_rare_label_is_told_from_an_unknown_one(tmp_path):
    vatmine.mine([["a", "Café"], ["a"]], min_count=2, session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        assert "“Café” is in the data with a count of 1, below" in ask(address, "patterns", search="cafe")["remarks"][0]
        assert "No label in the data" in ask(address, "patterns", search="tea")["remarks"][0]


def test_rules_and_record_ids_are_exported(served):
    address, family, _ = served
    asked = {"then": "jam", "min_confidence": 60, "by": "lift", "effort": 1}
    expected = [rule[:2] for rule in family.rules(0.6, consequent="jam").sorted("lift")]
    text = fetch(address, "rules.jsonl", **asked)
    found = [(tuple(row["antecedent"]), tuple(row["consequent"])) for row in map(json.loads, text.splitlines())]
    size = ask(address, "size", table="rules", **asked)
    assert found == expected and size["total"] == str(len(expected)) and size["bytes"]["jsonl"] == len(text)
    row = ask(address, "patterns", effort=1)["rows"][3]
    assert fetch(address, "records.tsv", id=row["id"]).split()[1:] == list(map(str, family.records(row["labels"])))


@pytest.mark.slow
@pytest.mark.parametrize("path", ["patterns.csv?", "rules.csv?", "patterns?by=size&effort=2", "rules?by=lift&effort=2"])
def test_endless_work_blocks_nobody_and_ends_with_its_connection(tmp_path, monkeypatch, path):
    vatmine.mine([list(range(40))] * 2, min_count=2, session=tmp_path / "run")
    monkeypatch.setattr(sources, "QUICK", sources.Effort(100, 100, 10, 60))
    began, ended, answer = threading.Event(), threading.Event(), server._Handler.do_GET

    def watched(handler):
        if not handler.path.endswith(path):
            return answer(handler)
        began.set()
        try:
            return answer(handler)
        finally:
            ended.set()

    monkeypatch.setattr(server._Handler, "do_GET", watched)
    with pages.exploring(
        tmp_path / "run",
    ) as address:
        parts = urlsplit(address)
        with closing(HTTPConnection(parts.netloc)) as connection:
            connection.request("GET", parts.path + path)
            assert began.wait(60)
            if "csv" in path:
                with connection.getresponse() as response:
                    assert len(response.read(1000)) == 1000
                    assert ask(address, "patterns")["total"] == f"{2**40 - 1:,}" and not ended.is_set()
            else:
                assert ask(address, "patterns")["total"] == f"{2**40 - 1:,}" and not ended.is_set()
        assert ended.wait(60)


def test_it_waits_for_the_input_and_tells_running_from_stopped(tmp_path):
    Session(tmp_path / "new", create=True).close()
    pages.leave_unfinished(tmp_path / "run")
    for name, running, stopped in ("new", "being read", "Stopped before"), ("run", "Running", "vatmine resume"):
        with pages.exploring(tmp_path / name) as address:
            with lock_writer(tmp_path / name):
                assert running in ask(address, "overview")["status"]
            assert stopped in ask(address, "overview")["status"]
