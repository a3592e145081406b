import json
import subprocess
import sys

import pytest
from support import command, summary_of

BASKETS = "a b c\na b\na c\nb\n"


@pytest.fixture
def baskets(tmp_path):
    (tmp_path / "baskets.dat").write_text(BASKETS)
    return tmp_path / "baskets.dat"


def test_a_pipe_gets_every_pattern_as_tsv():
    lines = command(
        "mine", "-", "--format", "fimi", "--min-support", "50%", "--sort", input=BASKETS
    ).stdout.splitlines()
    assert lines == [
        "pattern\tsize\tcount\tsupport",
        "a\t1\t3\t0.75",
        "b\t1\t3\t0.75",
        "c\t1\t2\t0.5",
        "a b\t2\t2\t0.5",
        "a c\t2\t2\t0.5",
    ]


def test_the_summary_and_the_file_agree(baskets, tmp_path):
    summary = summary_of("mine", baskets, "--min-count", 2, "-o", tmp_path / "out.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert sorted(row["pattern"] for row in rows) == [["a"], ["a", "b"], ["a", "c"], ["b"], ["c"]]
    assert (
        summary.items() >= {"kind": "itemset", "records": 4, "min_count": 2, "patterns": 5, "support_sum": 12}.items()
    )
    assert (summary["by_size"], summary["complete"]) == ({"1": 3, "2": 2}, True)
    assert summary["buffer"].keys() == {"hits", "misses", "evictions"}


def test_no_threshold_means_the_top_hundred(tmp_path):
    (tmp_path / "one.dat").write_text("1 2 3 4 5 6 7 8 9\n")
    assert summary_of("mine", tmp_path / "one.dat")["by_size"] == {"1": 9, "2": 36, "3": 55}


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--min-support 5", "5% or --min-count 5"),
        ("--min-support 1", "1% or --min-count 1"),
        ("--min-support 0", "out of range"),
        ("--min-support 120%", "out of range"),
        ("--min-support half", "not a number"),
        ("--min-count 0", "at least 1"),
        ("--min-count 2 --min-support 1%", "one of them"),
        ("--min-count x", "not a valid integer"),
        ("--only maximal", "needs a threshold"),
        ("--memory 20M", "the smallest budget is"),
        ("--memory lots", "like 256M"),
        ("--max-gap 3", "does not belong to the kind itemset"),
        ("--occurrences", "does not belong to the kind itemset"),
        ("--kind sequence --algorithm eclat", "does not belong to the kind sequence"),
        ("--kind tree", "tree"),
        ("--kind shape", "choose from itemset"),
        ("--include aa", "the nearest is 'a'"),
        ("--exclude B", "the nearest is 'b'"),
        ("--store memory --session run", "--store memory"),
        ("-o out.doc", ".tsv"),
        ("--frobnicate", "No such option"),
    ],
)
def test_bad_options_get_one_line_and_status_2(flags, said, baskets):
    message = command("mine", baskets, *flags.split(), status=2, cwd=baskets.parent).stderr
    assert said in message
    assert len(message.splitlines()) == 1


def test_help_imports_nothing_heavy():
    script = "import sys, vatmine.cli as c\ntry: c.main()\nfinally: print([*{'numpy', 'llvmlite'} & {*sys.modules}])"
    for arguments in (["--help"], ["mine", "--help"]):
        shown = subprocess.run(
            [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
        ).stdout
        assert "vatmine mine" in shown
        assert shown.endswith("[]\n")
