"""The explorer's server, on the loopback address."""

import json
import signal
import subprocess
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request

import pages
import pytest
from pages import ask, fetch
from support import COMMAND, command

import vatmine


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
    for path in ("", "patterns", "export.csv"):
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
        ({"search": "nothing"}, lambda found: False),
        ({"min_count": 9, "min_size": 2, "max_size": 3}, lambda found: found.count >= 9 and 2 <= found.size <= 3),
    ],
)
def test_a_selection_is_shown_and_exported(served, parameters, passes):
    address, family, _ = served
    expected = [(found.pattern, found.count) for found in family.sorted() if passes(found)]
    rows = ask(address, "patterns", patient=1, **parameters)["rows"]
    assert [(tuple(row["labels"]), row["count"]) for row in rows] == expected
    lines = map(json.loads, fetch(address, "export.jsonl", **parameters).splitlines())
    assert sorted((tuple(line["pattern"]), line["count"]) for line in lines) == sorted(expected)


@pytest.mark.parametrize("kind", pages.OPTIONS)
def test_the_records_behind_a_pattern(tmp_path, kind):
    family = pages.family_of(kind, "ab", session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        name = ask(address, "patterns", patient=1)["rows"][0]["id"]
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
    monkeypatch.setattr("vatmine.report.server.PATIENCE", -1)
    pages.family_of("tree", session=tmp_path / "run")
    with pages.exploring(tmp_path / "run") as address:
        for question, parts in ("patterns", "rows"), ("lattice", "nodes"):
            quick, whole = ask(address, question), ask(address, question, patient=1)
            assert quick["hurried"] and "quick search" in quick["caption"] and not quick[parts]
            assert whole[parts] and not whole["hurried"]
