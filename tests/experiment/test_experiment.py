"""Sweeps, and the measuring under them."""

import csv
import gzip
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import command

import vatmine
from vatmine import InputError
from vatmine.experiment import Results, Stand, Sweep, Trial, alternate, measure
from vatmine.experiment.inputs import first_records
from vatmine.experiment.plots import plot
from vatmine.experiment.sweep import KEYS, disagreements
from vatmine.options.reading import Reading

pytestmark = pytest.mark.slow

MB = 1 << 20


def python(code):
    return [sys.executable, "-S", "-c", code]


def rows_of(folder):
    with (folder / "results.csv").open() as file:
        return list(csv.DictReader(file))


def test_peak_memory_is_the_commands_own(tmp_path):
    ballast = b"x" * (100 * MB)
    small, large = (measure([python(f"b'x' * ({n} << 20)")], Stand(tmp_path / "run")) for n in (1, 60))
    assert small.peak_memory < 40 * MB < 60 * MB < large.peak_memory < len(ballast)


def test_endings(tmp_path):
    stand = Stand(tmp_path / "run")
    assert measure([python("import time; time.sleep(60)")], Stand(tmp_path / "run", 0.1)).status == "timeout"
    assert measure([python("raise SystemExit(2)")], stand).status == "refused"
    assert measure([[tmp_path / "missing"]], stand).status == "failed"
    failed = measure([python("print(1)"), python("raise SystemExit('why')"), python("print(2)")], stand)
    assert (failed.status, failed.message, failed.output) == ("failed", "status 1: why", "1\n")


def test_disk_use_with_eviction(tmp_path):
    stand = Stand(tmp_path / "run", evict=sys.platform == "linux", cwd=tmp_path / "run")
    assert measure([python("import os; open('a', 'wb').write(os.urandom(1 << 20))")], stand).peak_disk >= MB


def test_trials_alternate_and_go_on_where_they_stopped(tmp_path):
    calls = []

    def trials(limit):
        def trial(name, status):
            return Trial({"name": name}, lambda _: calls.append(name) or {"status": status}, lambda: limit)

        return [trial("a", "ok"), trial("b", "ok"), trial("slow", "timeout"), trial("bad", "failed")]

    def made(repeats, limit):
        calls.clear()
        list(alternate(trials(limit), Results(tmp_path / "r.csv", ["name"]), repeats))
        return calls

    assert made(2, 1) == ["a", "b", "slow", "bad", "a", "b"]
    assert made(3, 1) == ["bad", "a", "b"]
    assert made(3, 2) == ["slow", "bad"]
    with pytest.raises(InputError, match="some other table"):
        Results(tmp_path / "r.csv", ["other"])


def test_a_sweep_from_flags_is_resumed_from_a_file(tmp_path):
    (tmp_path / "a.dat").write_text("1 2\n1 2\n1 3\n1 3\n")
    words = ["--records", "2,4", "--min-count", 2, "--store", "flat", "--persistence", "buffered,persistent"]
    command("experiment", "a.dat", *words, "--repeats", 1, cwd=tmp_path)
    rows = rows_of(tmp_path / "experiment")
    assert [(row["records"], row["session"], row["patterns"]) for row in rows] == [
        ("2", "False", "3"), ("2", "True", "3"), ("4", "False", "5"), ("4", "True", "5"),
    ]  # fmt: skip
    assert all(int(row["peak_memory"]) > MB and row["versions"] and row["misses"] for row in rows)
    assert sorted(path.name for path in tmp_path.glob("experiment/*.png")) == ["persistence.png", "records.png"]

    settings = 'data = "a.dat"\nrecords = 4\nmin_count = 2\nstore = "flat"\npersistence = "buffered"\nrepeats = 5'
    (tmp_path / "s.toml").write_text(settings)
    command("experiment", "--config", tmp_path / "s.toml", "--repeats", 2, "-o", tmp_path / "experiment")
    *old, new = rows_of(tmp_path / "experiment")
    assert old == rows and (new["records"], new["repeat"]) == ("4", "2")


def test_points_that_disagree_fail_the_command(tmp_path):
    sweep = Sweep.of(generate="itemsets", records=10, min_count=[1, 2], order=["depth", "breadth"])
    results = Results(tmp_path / "results.csv", KEYS)
    for point, answer in zip(sweep.points(), "aabc", strict=True):
        results.add(point | {"status": "ok", "answer": answer})
    assert [[row["answer"] for row in rows] for rows in disagreements(sweep, results)] == [["b", "c"]]
    words = ["--generate", "itemsets", "--records", 10, "--min-count", 2, "--order", "depth,breadth", "--repeats", 1]
    assert "answers differ between order depth" in command("experiment", *words, "-o", tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "one source of data"),
        ("data = 'none.dat'", "no such file"),
        ("generate = 'trees'", "number of records"),
        ("generate = 'trees'\nrecords = [1.5]", "whole number"),
        ("generate = 'trees'\nrecords = 1\nstore = ['tape']", "'tape' is unknown"),
        ("generate = 'trees'\nrecords = 1\nmemory = 'lots'", "not a size"),
        ("generate = 'trees'\nrecords = 1\noptions = '--store flat'", "holds store"),
        ("generate = 'trees'\nrecords = 1\nshape = {width = 2}", "no option width"),
        ("repeats = 'three'", "wrong type"),
        ("colour = 1", "not a setting"),
        ("[", "TOML"),
    ],
)
def test_bad_settings(tmp_path, settings, message):
    (tmp_path / "s.toml").write_text(settings)
    with pytest.raises(InputError, match=message):
        Sweep.of(tmp_path / "s.toml")


def test_the_first_records_of_a_file(tmp_path):
    source = tmp_path / "a.gspan.gz"
    source.write_bytes(gzip.compress(b"t # 0\nv 0 a\nt # 1\nv 0 b\nt # -1\n"))
    assert first_records(tmp_path, source, 1, Reading()).read_bytes() == b"t # 0\nv 0 a\n"
    with pytest.raises(InputError, match="has 2 records, not 3"):
        first_records(tmp_path, source, 3, Reading())


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.jsonl", "a.parquet"])
@pytest.mark.parametrize("ids", [[7, 3, 7, 5, 3, 9], ["g", "c", "g", "e", "c", None]])
def test_the_first_records_of_a_table(tmp_path, name, ids):
    frame, source = pd.DataFrame({"item": ["a", "b\nb", "c", "d", "é", "f"], "id": ids}), tmp_path / name
    if name == "a.jsonl":
        frame.to_json(source, orient="records", lines=True)
    else:
        getattr(frame, f"to_{name.split('.')[1]}")(source, index=False)

    def labels(records, **options):
        cut = first_records(tmp_path / str(len(options)), source, records, Reading(**options))
        family = vatmine.mine(cut, **options, min_count=1, max_size=1)
        assert family.summary.records == records
        return sorted(found.pattern[0] for found in family)

    assert labels(2, id="id", item="item") == ["a", "b\nb", "c", "é"]
    assert labels(2, item="item") == ["a", "b\nb"]
    with pytest.raises(InputError, match=f"has {len(set(ids) - {None})} records, not 5"):
        labels(5, id="id", item="item")


def test_a_sweep_cuts_a_table_and_plots_its_patterns(tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_text("Sales\nid;item\n1;é\n2;b\n1;b\n3;c\n", "utf-16")
    flags = "--id id --item item --encoding utf-16"
    words = ["experiment", "a.csv", "--records", "1,3", "--min-count", 1, "--repeats", 1, "--options"]
    assert "cannot count" in command(*words, f"{flags} --where id>1", cwd=tmp_path, status=2).stderr
    command(*words, flags, cwd=tmp_path)
    sweep = Sweep.of(data=str(tmp_path / "a.csv"), records=[1, 3], min_count=1, options=flags)
    figures = []
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda figure, *_, **__: figures.append(figure))
    list(plot(sweep, Results(tmp_path / "experiment/results.csv", KEYS), tmp_path))
    panel = figures[0].axes[-1]
    assert (panel.get_ylabel(), panel.lines[0].get_xydata().tolist()) == ("patterns", [[1, 3], [3, 4]])


@pytest.mark.parametrize(
    "config", sorted(Path(__file__).parents[2].glob("bench/experiments/*.toml")), ids=lambda p: p.stem
)
def test_the_published_sweeps_are_valid(config):
    assert Sweep.of(config, **({} if "generate =" in config.read_text() else {"data": __file__})).varied
