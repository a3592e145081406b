"""The harness of bench/: who runs, whose time counts, and what the tables say."""

import json
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from vatmine.experiment import Results
from vatmine.search import forecast

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from bench.__main__ import main, parse  # noqa: E402
from bench.contest import KEYS, OURS, PEER, Bench, Contest, Program  # noqa: E402
from bench.tables import losses, report  # noqa: E402


@pytest.fixture
def hold(tmp_path):
    def hold(entrants, *flags, case="a"):
        calls = []

        def program(role, name, seconds, patterns=7, status="ok"):
            figures = {"status": status, "seconds": seconds, "cpu_seconds": seconds, "patterns": patterns}
            return Program(role, name, lambda _: calls.append(name) or figures | {"peak_memory": 5 << 20})

        bench = Bench(parse(["scale", "--out", str(tmp_path), *flags]), Results(tmp_path / "results.csv", KEYS))
        bench.hold("command", Contest(case, lambda: [program(*entrant) for entrant in entrants], 7))
        return calls, report(bench.results.rows, ["command"], {"absent": "java"})

    return hold


def test_only_right_answers_have_times_and_peers_are_kept(hold):
    entrants = [(OURS, "us", 1), (PEER, "good", 4), (PEER, "slow", 9), (PEER, "cheat", 0.1, 6)]
    calls, table = hold(entrants, "--repeats", "2")
    assert calls == ["us", "good", "slow", "cheat", "us", "good"]
    assert "| a | 7 | good | 4.00 s, 5 MB | 1.00 s, 5 MB | 4.00 | slow 9.00 s, 5 MB; cheat wrong |" in table
    assert "absent (needs java)" in table
    assert hold(entrants[:3], "--repeats", "2", "--again")[0] == ["us", "us"]


def test_lost_rows_and_bounds_stay_in_the_table(hold, tmp_path):
    hold([(OURS, "us", 4), (PEER, "peer", 1)])
    hold([(OURS, "us", 1, 8), (PEER, "peer", 1)], case="b")
    _, table = hold([(OURS, "us", 1), (PEER, "peer", 16, None, "timeout")], case="c")
    assert losses(Results(tmp_path / "results.csv", KEYS).rows, ["command"]).count("| command | a | peer |") == 1
    assert "| 0.25 |" in table and "| wrong |  |" in table and "| > 16.00 |" in table
    assert "**2.00** of 2, least 0.25" in table and "**16.00** of 1" in table


def test_the_command_on_a_data_folder(tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/tiny.dat").write_text("1 2\n1 2\n3\n")
    case = {"data": "tiny.dat", "kind": "itemset", "min_count": 2, "options": {}, "patterns": 3, "tier": "medium"}
    (tmp_path / "sets/reference.json").write_text(json.dumps([case]))
    flags = ["--data", tmp_path, "--out", tmp_path / "out", "--repeats", "1", "--threads", "1", "--peer", "pyfim-eclat"]
    done = subprocess.run([sys.executable, "-m", "bench", *flags], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out/results.md").read_text().count("| itemset tiny 2 | 3 |") == 3


def test_estimates_are_set_beside_the_known_answers(tmp_path):
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/BMS2.dat").write_text("1 2\n1 2\n3\n")
    case = {"data": "BMS2.dat", "kind": "itemset", "min_count": 2, "options": {}, "tier": "medium"}
    (tmp_path / "sets/reference.json").write_text(json.dumps([case | {"patterns": 3}, case | {"patterns": 30}]))
    with mock.patch.object(forecast, "GRACE", 600):
        main(["estimates", "--data", str(tmp_path), "--out", str(tmp_path / "out")])
    table = (tmp_path / "out/estimates.md").read_text()
    assert "| itemset BMS2 2 | 30 | 0.1 | 0.1 to 0.1 |" in table and "| 3 | 2 | 1 | 1 | 1 |" in table
    assert "Of 2 cases, 1 are within a factor of 3, and the range holds the truth in 1." in table
