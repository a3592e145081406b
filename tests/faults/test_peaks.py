"""Every writer and every command keeps to the smallest budget, measured from outside."""

import os
import random
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from pages import ask, fetch
from support import COMMAND

from vatmine.buffer.budget import MB
from vatmine.experiment.measure import LAUNCH
from vatmine.writers import FORMATS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the budget is tuned and measured on Linux"),
]
BUDGET = 192 * MB
MEMORY = f"--memory {BUDGET}"


def within(line, status=0, stdout=subprocess.DEVNULL):
    """The launcher is tiny, so this process's own peak stays out of the child's."""
    subprocess.run([*LAUNCH, "usage", "300", *COMMAND, *shlex.split(line)], stdout=stdout, check=True)
    ended, _, _, peak, _ = map(float, Path("usage").read_text().split())
    for output in Path().glob("out.*"):
        output.unlink()
    assert ended == status
    assert 10 * MB < peak <= BUDGET, f"{peak // MB:.0f} MB"


def write(name, records):
    with open(name, "w") as file:
        file.writelines(" ".join(record) + "\n" for record in records)


@pytest.fixture(scope="module", autouse=True)
def folder():
    """`long` has labels that fill their share of the budget. `wide` has few, but many of them in each row."""
    draw = random.Random(1)
    with TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        patch.chdir(name)
        write("long.dat", ([f"{i}{'x' * 30_000}", "a"] for i in range(1200)))
        write("wide.dat", [[letter * 60_000 for letter in "abcdefghi"]])
        write("many.dat", ([f"{i:040}", "a"] for i in range(150_000)))
        write("dense.dat", ([str(i) for i in range(14) if draw.random() < 0.8] for _ in range(200)))
        for data in "long", "wide":
            within(f"mine {data}.dat --min-count 1 --session {data} --json {MEMORY}")
        yield


@pytest.mark.parametrize("format", FORMATS)
def test_long_labels_streamed(format):
    within(f"mine long.dat --min-count 1 --min-size 2 -o out.{format} {MEMORY}")


@pytest.mark.parametrize("format", ["jsonl", "parquet"])
@pytest.mark.parametrize("line", ["show long --sort", "rules long --min-confidence 1"])
def test_long_labels_from_a_session(line, format):
    within(f"{line} -o out.{format} {MEMORY}")


@pytest.mark.parametrize("format", ["csv", "parquet"])
@pytest.mark.parametrize("line", ["mine wide.dat --min-count 1", "show wide --sort"])
def test_long_rows(line, format):
    within(f"{line} -o out.{format} {MEMORY}")


def test_many_labels_leave_room_for_pyarrow():
    within(f"mine many.dat --min-count 1 -o out.parquet {MEMORY}")


def test_a_top_that_holds_as_many_labels_as_fit():
    write("ring.dat", ([f"u{i}", f"u{(i + 1) % 195_000}"] for i in range(195_000)))
    within(f"mine ring.dat --top 300000 {MEMORY} -o out.tsv")


def test_parquet_of_many_small_blocks():
    within(f"mine dense.dat --min-count 1 --order breadth -o out.parquet {MEMORY}")


@pytest.mark.parametrize("line", ["show long", "rules long", "show wide --sort-by size"])
def test_a_terminal(line):
    ours, theirs = os.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as stdout:
        drain = subprocess.Popen(["cat"], stdin=terminal, stdout=subprocess.DEVNULL)
        try:
            within(f"{line} {MEMORY}", stdout=stdout)
        finally:
            drain.kill()
            drain.wait()


def test_resume():
    within(f"mine long.dat --min-count 1 --session stopped --time-limit 0.001 -o out.parquet {MEMORY}", status=3)
    within(f"resume stopped {MEMORY}")


def test_rules_tested_on_other_data():
    within(f"rules long --min-confidence 1 --test long.dat -o out.parquet {MEMORY}")


def test_recommendations_from_more_rules_than_the_index_holds():
    draw = random.Random(2)
    write("broad.dat", ([str(i) for i in range(17) if draw.random() < 0.9] for _ in range(100)))
    write("new.dat", (draw.sample([str(i) for i in range(17)], 4) for _ in range(5000)))
    within(f"mine broad.dat --min-count 1 --session broad --json {MEMORY}")
    within(f"recommend broad new.dat -k 3 -o out.parquet {MEMORY}")


def test_segments():
    write("till.csv", [["shop,id,item"], *([f"{i % 150},{i // 3},{i:040}"] for i in range(90_000))])
    within(f"mine till.csv --id id --item item --segment-by shop --min-count 1 -o out.parquet {MEMORY}")


@pytest.mark.parametrize("session", ["long", "wide"])
def test_a_report(session):
    within(f"report {session} -o out.html {MEMORY}")


def test_a_report_of_graphs():
    within("generate graphs --records 300 -o graphs.gspan")
    within(f"mine graphs.gspan --min-count 6 --session graphs --json {MEMORY}")
    within(f"report graphs -o out.html {MEMORY}")


def test_the_explorer():
    with subprocess.Popen([*COMMAND, "explore", "long", *MEMORY.split()], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert "cut short" in fetch(address, "overview")
            assert ask(address, "rules", effort=1)["rows"] and ask(address, "lattice", effort=1)["nodes"]
            assert ask(address, "records", id=ask(address, "patterns", search="xx", effort=1)["rows"][0]["id"])
            assert len(fetch(address, "patterns.csv", min_size=2)) > 1200 * 30_000
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        finally:
            server.terminate()
    assert int(peak[1]) << 10 <= BUDGET


@pytest.mark.parametrize("line", ["verify long", "info long", "generate itemsets --records 300000 -T 10"])
def test_commands_that_take_no_budget(line):
    within(line)


def test_very_long_patterns():
    """Had each class on the way its whole code, those alone would take 122M."""
    write("same.dat", [["a"] * 8000] * 2)
    within(f"mine same.dat --kind sequence --min-count 2 --session same --checkpoint-interval 0.2 --json {MEMORY}")
