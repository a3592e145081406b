"""`resume` finishes whatever command was stopped."""

import shutil

import pytest
from click.testing import CliRunner
from support import command

import vatmine
from vatmine.cli import vatmine as group
from vatmine.writers.text import TextWriter

RULES = "rules a.dat --min-count 2 --min-confidence 0.7 --sort-by lift --top 3"


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.dat").write_text("oat fig\noat fig\noat yam\noat\nfig yam\nrye kale\nrye kale\n")


def run(line):
    return CliRunner().invoke(group, line.split(), catch_exceptions=False).stdout


def stopped_while_writing(line):
    def stop(*_):
        raise vatmine.Stopped("stopped")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(vatmine.Stopped):
        patch.setattr(TextWriter, "finish", stop)
        run(line)


def test_rules_that_were_stopped_while_reading(tmp_path):
    command(*f"{RULES} --session s -o r.tsv --memory 200M --time-limit 1e-9".split(), status=3)
    assert vatmine.open("s").resume().run.budget.total == 200 << 20
    run("resume s")
    assert (tmp_path / "r.tsv").read_text() == run(RULES) and "kale" in run(RULES)
    assert run("resume s").startswith("pattern")


@pytest.mark.parametrize(
    "line", ["rules s --consequent kale", "rules s --min-count 1 --sort", "show s --top 2 --min-size 2"]
)
def test_commands_on_a_session_that_were_stopped_while_writing(line, tmp_path):
    run("mine a.dat --min-count 2 --session s")
    before = run("show s --sort")
    stopped_while_writing(f"{line} -o out.tsv")
    assert run("show s --sort") == before
    run("resume s")
    assert (tmp_path / "out.tsv").read_text() == run(line) and run("show s --sort") == before


def test_each_stopped_run_keeps_its_own_output_and_resources(tmp_path):
    stopped_while_writing("mine a.dat --min-count 2 --session s --sort -o two.tsv --memory 200M --threads 1")
    stopped_while_writing("mine s --min-count 3 --sort -o three.tsv")
    budget = vatmine.open("s").resume(run=1, memory="300M").run.budget
    assert (budget.total, budget.threads) == (300 << 20, 1)
    shutil.copytree("s", "copy")
    assert run("resume copy") == run("show s --sort") and not (tmp_path / "three.tsv").exists()
    run("resume s"), run("resume s")
    assert [(tmp_path / name).read_text() for name in ("two.tsv", "three.tsv")] == [
        run(f"show s --run {number} --sort") for number in (1, 2)
    ]
