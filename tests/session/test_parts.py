"""The phases after the search, stopped many times, give what one call does."""

import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from pyarrow import parquet
from slices import Slices, call

import vatmine
from vatmine.family import containment, hash_join
from vatmine.family.view import View
from vatmine.rules import strides
from vatmine.search.plan import Plan
from vatmine.session import segment_runs
from vatmine.storage.family import log
from vatmine.vat.bulk.family import batches, text

SEQUENCES = "mine a.dat --kind sequence --min-count 3"
JOINED = "mine a.dat --algorithm apriori --min-count 3"
RULES = "rules a.dat --min-count 8 --min-confidence 0.2"
SORTED = "mine a.dat --min-count 2 --sort"
SEGMENTS = "a.csv --id id --item item --segment-by shop --min-count 2"
MEASURES = ("seconds", "peak_memory", "spilled_bytes", "buffer")
killed = pytest.mark.parametrize("killed", [False, pytest.param(True, marks=pytest.mark.slow)])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(1)
    baskets = [sorted(rng.sample("abcdefghijk", rng.randint(3, 8))) for _ in range(40)]
    Path("a.dat").write_text("".join(" ".join(basket) + "\n" for basket in baskets))
    monkeypatch.setattr(batches, "BATCH", 16)
    monkeypatch.setattr(log, "PAGE_BYTES", 600)
    monkeypatch.setattr(strides, "MOST_PATTERNS", 16)


def rows(name):
    return sorted(Path(name).read_text().splitlines())


def in_slices(job, monkeypatch, steps, killed=False, output="out.tsv"):
    def nothing_looks_complete():
        assert not Path(output).exists()

    slices = Slices(monkeypatch, steps, killed)
    assert slices.finish(f"{job} --session s -o {output}", between=nothing_looks_complete) > 3
    check_is_tidy()
    return slices


def check_is_tidy():
    assert {path.name for path in Path("s").iterdir()} == {"store", "vatmine-session.json", "writer.lock"}
    assert not list(Path().glob(".*.part"))
    with vatmine.open("s") as session:
        assert session.verify() == []
        assert not any("so far" in name for run in session.manifest.runs for name in run.derived)


def write_shops():
    baskets = enumerate(map(str.split, Path("a.dat").read_text().splitlines()))
    Path("a.csv").write_text("shop,id,item\n" + "".join(f"{i % 3},{i},{x}\n" for i, items in baskets for x in items))


def tiny_sorts(monkeypatch, memory=4000):
    from vatmine.family import ranking, view

    for module in (ranking, view):
        monkeypatch.setattr(module, "sorter_for", lambda run: view.Sorter(run.scratch, memory))


@killed
@pytest.mark.parametrize("join", ["one band", "loads", pytest.param("sort", marks=pytest.mark.slow)])
@pytest.mark.parametrize("only", ["closed", "maximal", "generators"])
def test_selecting(only, join, killed, monkeypatch):
    job = f"{JOINED} --only {only}"
    call(f"{job} -o whole.tsv")
    if join != "one band":
        monkeypatch.setattr(hash_join, "MOST_BYTES", 8000 if join == "loads" else 100)
        tiny_sorts(monkeypatch, 30_000)
    states = in_slices(job, monkeypatch, 9, killed).states
    assert rows("out.tsv") == rows("whole.tsv")
    assert any(state.get("join", {}).get("_load") for state in states) == (join == "loads")
    assert any(state.get("vetoes", {}).get("runs") for state in states) == (join == "sort")


@pytest.mark.slow
@pytest.mark.parametrize("only", ["closed", "generators"])
def test_selecting_graphs_by_their_digests(only, monkeypatch):
    call("generate graphs --records 30 --seed 1 -o a.gspan")
    job = f"mine a.gspan --algorithm apriori --min-count 3 --max-size 4 --only {only}"
    call(f"{job} -o whole.tsv")
    in_slices(job, monkeypatch, 5)
    assert rows("out.tsv") == rows("whole.tsv")


@pytest.mark.slow
@killed
def test_selecting_maximal_sequences_by_containment(killed, monkeypatch):
    job = f"{SEQUENCES} --only maximal"
    call(f"{job} -o whole.tsv")
    monkeypatch.setattr(Plan, "defers", property(lambda plan: True, lambda plan, _: None), raising=False)
    monkeypatch.setattr(containment, "MOST_BYTES", 100)
    assert "sizes left" in in_slices(job, monkeypatch, 2, killed).states[0]
    assert rows("out.tsv") == rows("whole.tsv")


def test_selecting_from_a_stored_run(monkeypatch):
    call("mine a.dat --min-count 3 --only closed -o whole.tsv")
    call("mine a.dat --min-count 3 --session s --json")
    slices = Slices(monkeypatch, 11)
    assert slices.finish("show s --only closed -o out.tsv") > 3
    assert rows("out.tsv") == rows("whole.tsv") and "join" in slices.states[0]


@killed
def test_counting(killed, monkeypatch):
    call(f"{SEQUENCES} --occurrences -o whole.tsv")
    in_slices(f"{SEQUENCES} --occurrences", monkeypatch, 7, killed)
    assert rows("out.tsv") == rows("whole.tsv")


def summary_of(printed):
    return {name: value for name, value in json.loads(printed).items() if name not in MEASURES}


def check_goes_on(job, phase, monkeypatch, steps, killed, output="out.tsv"):
    """In slices, the job gives the same rows and summary, and does no step twice. A state of the phase moves on."""
    whole, stored = output.replace("out", "whole"), job.split()[1] == "s"
    summary = summary_of(call(f"{job} --json -o {whole}"))
    if stored:
        shutil.copytree("s", "once")
    with monkeypatch.context() as patch:
        once = Slices(patch, 10**9)
        assert once.one(f"{job.replace(' s ', ' once ')} {'--session once' * (not stored)} -o once{whole}")
    slices = Slices(monkeypatch, steps, killed)
    slices.finish(f"{job} {'--session s' * (not stored)} --json -o {output}", "resume s --json")
    assert rows(output) == rows(whole) and summary_of(slices.printed) == summary
    assert "--top" not in job or Path(output).read_bytes() == Path(whole).read_bytes()
    assert len({str([each[name] for name in each if re.fullmatch(phase, name)]) for each in slices.states} - {"[]"}) > 1
    assert slices.names == once.names
    assert killed or slices.steps <= once.steps + 2 * len(slices.states) + 2  # a pause asks again whether it is due
    check_is_tidy()
    return slices.states


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("job", "steps", "killed"),
    [
        (RULES, 3, False),
        (f"{RULES} --top 40 --sort-by lift", 4, True),
        slow(RULES, 3, True),
        slow(f"{RULES} --sort-by lift", 3, True),
        slow(f"{RULES} --top 40 --sort-by leverage", 4, False),
        slow(f"{RULES} --top 40 --sort", 3, True),
        slow(f"{RULES} --max-p 0.9 --correct fdr --min-improvement 0", 5, False),
        slow("rules a.dat --top 30 --max-size 3 --sort-by leverage", 11, False),
        slow("rules a.dat --kind sequence --min-count 8 --min-confidence 0.2", 3, True),
    ],
)
def test_making_rules(job, steps, killed, monkeypatch):
    check_goes_on(job, ".*rules.* done", monkeypatch, steps, killed)


@pytest.mark.parametrize(("order", "killed"), [slow("", True), ("--sort-by lift", False)])
def test_making_rules_of_filtered_patterns(order, killed, monkeypatch):
    call("mine a.dat --min-count 6 --session s --json")
    check_goes_on(f"rules s --exclude a --min-confidence 0.5 {order}", ".*rules.* done", monkeypatch, 4, killed)


@pytest.mark.parametrize("asked", ["", slow("--json"), slow("--top 5")])
def test_rules_for_a_pipe_are_kept_under_a_time_limit(asked, monkeypatch):
    whole = call(f"{RULES} {asked}")
    slices = Slices(monkeypatch, 2)
    assert (
        slices.finish(f"{RULES} {asked} --time-limit 1000 --session s", f"resume s {'--json' * ('json' in asked)}") > 3
    )
    read = summary_of if "json" in asked else lambda printed: sorted(printed.splitlines())
    assert read(slices.printed) == read(whole)
    check_is_tidy()


def test_patterns_with_many_rules_are_taken_a_few_at_a_time(monkeypatch):
    call(f"{RULES} -o whole.tsv")
    monkeypatch.setattr(strides, "RULES_A_STEP", 8)
    slices = Slices(monkeypatch, 40)
    slices.finish(f"{RULES} --session s -o out.tsv")
    assert rows("out.tsv") == rows("whole.tsv") and 40 <= slices.states[0]["rules done"]["rows"] < 40 * 4


@pytest.mark.parametrize("order", ["", slow("--sort")])
def test_rules_of_rows_in_another_order_are_all_made_again(order, monkeypatch):
    call(f"{RULES} {order} -o whole.tsv")
    slices = Slices(monkeypatch, 2)
    assert not slices.one(f"{RULES} {order} --session s -o out.tsv")
    scan = View.scan
    monkeypatch.setattr(View, "scan", lambda *given: (x.take(np.arange(x.number)[::-1].copy()) for x in scan(*given)))
    slices.finish("resume s")
    assert rows("out.tsv") == rows("whole.tsv") and sum("rules done" in state for state in slices.states) == 1
    check_is_tidy()


def test_rules_that_were_stored_meanwhile_are_written_from_the_start(monkeypatch):
    call(f"{RULES} -o whole.tsv")
    with monkeypatch.context() as patch:
        assert not Slices(patch, 2).one(f"{RULES} --session s -o out.tsv")
    with vatmine.open("s") as session:
        assert session.family().rules(0.2).total == len(rows("whole.tsv")) - 1
    call("resume s")
    assert rows("out.tsv") == rows("whole.tsv")
    check_is_tidy()


@pytest.mark.parametrize(
    ("job", "killed"),
    [
        ("show s --top 150", False),
        slow("show s --top 70 --ties", True),
        slow(f"{JOINED} --top 70 --sort-by size", True),
    ],
)
def test_finding_the_first_rows(job, killed, monkeypatch):
    if job.startswith("show"):
        call("mine a.dat --min-count 2 --session s --json")
    tiny_sorts(monkeypatch)
    states = check_goes_on(job, r"ranking \w+", monkeypatch, 11, killed)
    assert any(state[name]["_left"] for state in states for name in state if re.fullmatch(r"ranking \w+", name))


@pytest.mark.parametrize(
    ("command", "asked", "phase", "steps", "killed"),
    [
        ("mine", "--min-improvement 0", r"testing \w+", 11, False),
        slow("show", "--max-p 1 --correct fdr", r"testing \w+ sorted", 31, True),
        slow("mine", "--max-p 0.9 --correct holm --min-improvement 0 --top 3", r"testing \w+ sorted", 11, True),
    ],
)
def test_testing(command, asked, phase, steps, killed, monkeypatch):
    Path("a.txt").write_text("".join(f"{' a b' in f' {line}' or 'k' in line}\n" for line in Path("a.dat").open()))
    job = "mine a.dat --classes a.txt --target-class True --min-count 4"
    if command == "show":
        call(f"{job} --session s --json")
    tiny_sorts(monkeypatch)
    check_goes_on(f"{job if command == 'mine' else 'show s'} {asked}", phase, monkeypatch, steps, killed)
    assert len(rows("out.tsv")) > 1


@pytest.mark.parametrize(
    ("job", "phase", "steps", "killed"),
    [
        (f"mine {SEGMENTS} --algorithm apriori --only closed", "join", 7, False),
        (f"mine {SEGMENTS} --sort", "segments", 17, True),
        slow(f"mine {SEGMENTS}", "segments", 3, False),
        slow(f"rules {SEGMENTS} --min-confidence 0.9", "segments", 11, True),
        slow(f"rules {SEGMENTS} --top 20 --sort-by lift", ".*rules.* done", 11, False),
    ],
)
def test_segments(job, phase, steps, killed, monkeypatch):
    write_shops()
    monkeypatch.setattr(segment_runs, "FEW_PATTERNS", 0)
    states = check_goes_on(job, phase, monkeypatch, steps, killed, "out.csv")
    assert len({state["draft"]["token"] for state in states if "draft" in state}) == 1
    assert "--sort" not in job or Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


@pytest.mark.slow
def test_segments_whose_rows_are_not_stored_are_kept_one_by_one(monkeypatch):
    write_shops()
    call(f"mine {SEGMENTS} --session s --json")
    call("show s --only closed --sort -o whole.parquet")
    slices = Slices(monkeypatch, 1)
    assert slices.finish("show s --only closed --sort -o out.parquet") == 4
    assert parquet.read_table("out.parquet").equals(parquet.read_table("whole.parquet"))


def test_another_process_may_write_the_session_while_rows_are_ranked(monkeypatch):
    call("mine a.dat --min-count 2 --session s --json")
    call("show s --top 150 -o whole.tsv")
    slices = Slices(monkeypatch, 7)
    assert not slices.one("show s --top 150 -o out.tsv")
    with vatmine.open("s") as other, other.writing():
        assert slices.one("show s --top 150 -o out.tsv") and len(slices.states) == 1
    assert Path("out.tsv").read_bytes() == Path("whole.tsv").read_bytes()


@killed
@pytest.mark.parametrize(("memory", "steps"), [(1 << 20, 13), (1000, 11)])
def test_sorting(memory, steps, killed, monkeypatch):
    call(f"{SORTED} -o whole.csv")
    tiny_sorts(monkeypatch, memory)
    states = in_slices(SORTED, monkeypatch, steps, killed, "out.csv").states
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    if memory == 1000:
        assert any(state["sorted"]["passing"] for state in states) and states[-1]["draft"]["size"] > 1000


def test_no_step_is_done_twice(monkeypatch):
    with monkeypatch.context() as patch:
        whole = Slices(patch, 10**9)
        assert whole.one(f"{SEQUENCES} --sort --session once -o whole.tsv")
    slices = in_slices(f"{SEQUENCES} --sort", monkeypatch, 10)
    assert slices.steps <= whole.steps + 2 * len(slices.states) + 2  # a pause asks again whether it is due


def test_a_sort_is_kept_for_a_file_that_is_not(monkeypatch):
    openpyxl = pytest.importorskip("openpyxl")
    call(f"{SORTED} --max-size 4 -o whole.xlsx")
    in_slices(f"{SORTED} --max-size 4", monkeypatch, 7, output="out.xlsx")
    whole, out = (list(openpyxl.load_workbook(name).active.values) for name in ("whole.xlsx", "out.xlsx"))
    assert out == whole


@killed
@pytest.mark.parametrize(("job", "steps"), [(SORTED, 17), (SEQUENCES, 5)])
def test_writing_parquet(job, steps, killed, monkeypatch):
    call(f"{job} -o whole.parquet")
    monkeypatch.setattr("vatmine.writers.parquet.ROW_GROUP_BYTES", 2000)
    tiny_sorts(monkeypatch)
    states = in_slices(job, monkeypatch, steps, killed, "out.parquet").states
    whole, out = (parquet.read_table(name).to_pylist() for name in ("whole.parquet", "out.parquet"))
    assert out == whole if job == SORTED else sorted(out, key=str) == sorted(whole, key=str)
    assert len({state["draft"]["token"] for state in states}) == 1
    assert parquet.read_metadata("out.parquet").num_row_groups > len(states[-1]["writer"]["ends"]) > 2
    assert parquet.read_metadata("out.parquet").num_rows == len(whole)


@pytest.mark.slow
@pytest.mark.parametrize("reader", ["polars", "duckdb"])
def test_others_read_a_parquet_file_that_was_stopped(reader, monkeypatch):
    read = pytest.importorskip(reader).read_parquet
    call(f"{SORTED} -o whole.parquet")
    tiny_sorts(monkeypatch)
    assert len(in_slices(SORTED, monkeypatch, 23, output="out.parquet").states[-1]["writer"]["ends"]) > 1
    whole, out = read("whole.parquet"), read("out.parquet")
    assert out.rows() == whole.rows() if reader == "polars" else out.fetchall() == whole.fetchall()


def test_a_parquet_draft_with_a_damaged_footer_is_given_up(monkeypatch):
    call(f"{SORTED} -o whole.parquet")
    tiny_sorts(monkeypatch)
    monkeypatch.setattr("vatmine.writers.files.content_of", lambda *_: "samples that miss the damage")
    slices, line = Slices(monkeypatch, 23), f"{SORTED} --session s -o out.parquet"
    while not (slices.states and slices.states[-1]["writer"]["ends"]):
        assert not slices.one(line)
    [draft] = Path().glob(".out.parquet*")
    draft.write_bytes(draft.read_bytes().replace(b"PAR1", b"????"))
    with pytest.raises(vatmine.DamageError, match="its draft is damaged"):
        slices.finish(line, line)
    slices.finish(line, line)
    assert parquet.read_table("out.parquet").equals(parquet.read_table("whole.parquet"))


@killed
@pytest.mark.parametrize("extension", ["tsv", "jsonl"])
def test_writing_within_one_folded_entry(extension, killed, monkeypatch):
    Path("b.dat").write_text(" ".join(f"{'long' * 4}{i}" for i in range(15)))
    call(f"mine b.dat --min-count 1 -o whole.{extension}")
    assert Path(f"whole.{extension}").stat().st_size > 8 * text.CHUNK
    monkeypatch.setattr(batches, "BATCH", 2048)
    in_slices("mine b.dat --min-count 1", monkeypatch, 3, killed, f"out.{extension}")
    assert rows(f"out.{extension}") == rows(f"whole.{extension}")


@pytest.mark.parametrize("change", ["deleted", "altered", "cut", "no pages", "less memory", "another question"])
def test_work_that_no_longer_serves_starts_again(change, monkeypatch):
    call(f"{SORTED} --max-size 3 -o whole.tsv")
    tiny_sorts(monkeypatch)
    slices, line = Slices(monkeypatch, 9), f"{SORTED} --max-size 3 --memory 300M --session s -o out.tsv"
    while not (slices.states and slices.states[-1]["draft"]["size"] > 100):
        assert not slices.one(line)
    [draft] = Path().glob(".out.tsv*")
    if change == "deleted":
        draft.unlink()
    elif change in ("altered", "cut"):
        draft.write_bytes(draft.read_bytes().upper() if change == "altered" else b"pattern")
    elif change == "no pages":
        shutil.rmtree("s/parts")
    elif change == "another question":
        call("mine a.dat --min-count 9 --sort --max-size 3 -o whole.tsv")
        line = "show s --min-count 9 --sort -o out.tsv"
    line, before = line.replace("300M", "200M") if change == "less memory" else line, len(slices.states)
    slices.finish(line, line)
    assert slices.states[before]["draft"]["token"] != slices.states[before - 1]["draft"]["token"]
    assert Path("out.tsv").read_bytes() == Path("whole.tsv").read_bytes() and not list(Path().glob(".*.part"))


def test_dropping_a_run_frees_its_parts(monkeypatch):
    assert not Slices(monkeypatch, 5).one(f"{SORTED} --session s -o out.tsv") and Path("s/parts").exists()
    call("drop s --run 1")
    assert not Path("s/parts").exists()
