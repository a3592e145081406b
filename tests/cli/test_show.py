"""`vatmine show`, `vatmine rules`, and what a terminal and a pipe get."""

import json
import sys

import pytest
from click.testing import CliRunner

import vatmine
from vatmine.cli import vatmine as group
from vatmine.cli.options import Output
from vatmine.cli.output import deliver


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.dat").write_text("a b c\na b\nb c d\na b c d\nb e\n")
    vatmine.mine("shop.dat", min_count=2, session="s")
    return lambda *words: CliRunner().invoke(group, words, catch_exceptions=False)


def cells(result, columns=1):
    return [" > ".join(line.split("\t")[:columns]) for line in result.stdout.splitlines()[1:]]


def test_show(run):
    assert cells(run("show", "s", "--top", "2", "--min-size", "2")) == ["a b", "b c"]
    assert "cut a tie" in run("show", "s", "--top", "2").stderr
    assert cells(run("show", "s", "--include", "d", "--only", "maximal")) == ["b c d"]
    assert cells(run("show", "s", "--subpatterns", '["a", "b"]', "--sort")) == ["b", "a", "a b"]
    assert cells(run("show", "s", "--superpatterns", "c a", "--exclude", "b")) == ["a c"]
    assert run("show", "s", "--count", "b e").stdout == "1\n"
    assert run("show", "s", "--records", "d").stdout == "2\n3\n"
    summary = json.loads(run("show", "s", "--min-support", "60%", "--json").stdout)
    assert (summary["patterns"], summary["support_sum"], summary["by_size"]) == (5, 17, {"1": 3, "2": 2})
    with pytest.raises(vatmine.InputError, match="add a run"):
        run("show", "s", "--min-count", "1")


def test_rules(run):
    options = "--min-confidence", "1", "--consequent", "c", "--sort"
    expected = ["d > c", "b d > c", "d > b c"]
    assert cells(run("rules", "s", *options), 2) == expected
    assert cells(run("rules", "shop.dat", "--min-count", "2", *options), 2) == expected
    assert cells(run("rules", "shop.dat", "--min-count", "2", "--minimal", *options), 2) == ["d > c"]
    assert json.loads(run("rules", "s", "--min-count", "1", "--json").stdout)["patterns"] == 52
    assert "no rule passes" in run("rules", "s", "--min-lift", "9").stderr


def test_a_pipe_gets_every_pattern_once_and_an_empty_result_says_what_to_do(run):
    assert sorted(cells(run("mine", "shop.dat", "--min-count", "3"))) == ["a", "a b", "b", "b c", "c"]
    empty = run("mine", "shop.dat", "--min-count", "5", "--min-size", "3")
    assert empty.stdout == "pattern\tsize\tcount\tsupport\n"
    assert "--min-count 2 (--min-support 40%)" in empty.stderr


def test_a_terminal_gets_a_short_table(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    deliver(vatmine.mine([["\x1b[2J", *"abcde"]], min_count=1), Output())
    out, err = capsys.readouterr()
    assert len(out.splitlines()) == 21 and "\x1b" not in out
    assert "63 patterns in 1 record" in err and "-o FILE" in err
