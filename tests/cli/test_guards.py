"""No output replaces an input, no option is ignored, and no limit or number gives a traceback."""

import os
import shlex
import shutil
import subprocess

import pytest
from support import COMMAND, command

import vatmine

TEXT = "oat,fig\noat,green tea,jam\noat\n"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(TEXT)
    (tmp_path / "classes.txt").write_text("x\ny\nx\n")
    return vatmine.mine("a.csv", min_count=1, classes="classes.txt", session="s")


@pytest.mark.parametrize(
    "line",
    [
        "mine a.csv -o a.csv",
        "mine a.csv -o link.csv",
        "mine - --format baskets -o a.csv",
        "mine a.csv --classes classes.txt -o classes.txt",
        "rules s -o ./a.csv",
        "show s -o classes.txt",
        "resume s -o a.csv",
        "report s -o a.csv",
        "report s -o s/vatmine-session.json",
    ],
)
def test_no_output_replaces_a_file_that_was_read(line, shop, tmp_path):
    os.symlink("a.csv", "link.csv")
    with open("a.csv") as piped:
        assert "name another" in command(*line.split(), status=2, stdin=piped).stderr
    assert (tmp_path / "a.csv").read_text() == TEXT and (tmp_path / "classes.txt").read_text() == "x\ny\nx\n"


def test_nor_from_python_nor_after_a_move(shop, tmp_path):
    (tmp_path / "b.csv").write_text(TEXT)
    os.mkdir("moved")
    for name in "a.csv", "s":
        shutil.move(name, "moved")
    family = vatmine.open("moved/s").family()
    for listing, path in (family, "moved/a.csv"), (family.rules(), "moved/a.csv"), (family.recount("b.csv"), "b.csv"):
        with pytest.raises(vatmine.InputError, match="would replace it"):
            listing.write(path)
    for _ in range(2):
        family.write("out.csv")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("rules a.csv --min-count 1 --class 1", "--ignore"),
        ("rules a.csv --min-count 1 --occurrences", "does not apply"),
        ("mine a.csv --seed 3", "belongs with --colossal"),
        ("mine a.csv --checkpoint-interval 3", "is for a session"),
        ("mine a.csv --algorithm apriori --cluster tcp://127.0.0.1:1", "one machine"),
        ("show s --count oat --sort", "leave out --sort"),
        ("show s --count 'oat gren'", "'gren' is not in the data"),
        (f"mine a.csv --top {2**63}", "out of range"),
        ("mine a.csv --min-count 1 --colossal 1 --seed -1", "out of range"),
        ("mine a.csv --min-support 1e-999999999", "out of range"),
        ("mine a.csv --time-limit nan", "out of range"),
    ],
)
def test_refusals(line, said, shop):
    assert said in command(*shlex.split(line), status=2).stderr


@pytest.mark.parametrize("name", ["top", "min_count", "min_size", "max_size", "threads", "colossal", "memory"])
def test_the_largest_numbers_work(name):
    family = vatmine.mine([["a", "b"], ["a"]], **{"min_count": 1} | {name: 10**18})
    assert len(family) == {"min_count": 0, "min_size": 0, "colossal": 2}.get(name, 3)
    assert len(family.where(min_count=10**18)) == 0 and len(family.rules(max_consequent=10**18)) in (0, 2)


def test_a_pattern_is_typed_as_it_is_written(shop, tmp_path):
    assert command("show", "s", "--count", "green tea").stdout == "1\n"
    assert command("show", "s", "--count", "oat 'green tea'").stdout == "1\n"
    assert "no label 'rye'" in command("show", "s", "--subpatterns", "oat rye").stderr
    vatmine.mine([[["a", "b"], ["a b"]], [["a"], ["b"], ["a b"]]], kind="sequence", min_count=1, session="events")
    assert command("show", "events", "--count", "a b -> 'a b'").stdout == "1\n"
    assert "one label or several" in command("show", "events", "--count", "a b", status=2).stderr


@pytest.mark.parametrize("line", ["ulimit -v 1500000; {} --session t", "set -o pipefail; {} | head -1"])
def test_a_limit_on_addresses_and_a_reader_that_leaves(line, tmp_path):
    (tmp_path / "a.dat").write_text(" ".join("abcdefghijklmnop") + "\n")
    mining = shlex.join([*COMMAND, "mine", "a.dat", "--min-count", "1"])
    done = subprocess.run(line.format(mining), shell=True, executable="bash", cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
