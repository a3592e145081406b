"""Reading, stopped many times, stores what one reading does."""

import gzip
import json
import random
from pathlib import Path

import pytest
from slices import Slices, cramp, stored

import vatmine
from vatmine.errors import Note
from vatmine.readers import files
from vatmine.readers.grids import runs

rng = random.Random(2)
BASKETS = "".join(" ".join(f"i{rng.randrange(40)}" for _ in range(6)) + "\n" for _ in range(600))
ROWS = [(rng.randrange(100, 400), f"i{rng.randrange(30)}", f"{1 + i % 28}/{1 + i % 12}/2024") for i in range(13, 2000)]
LONG = "id,item,day,shop,price\n" + "".join(f"{a},{b},{c},s{a % 3},{a}.5\n" for a, b, c in ROWS) + ",i1,1/1/2024,s0,1\n"
FILES = {
    "a.dat": BASKETS,
    "b.dat": BASKETS[::-1].replace("i", "") + "\n",
    "a.classes": "".join(f"c{i % 3}\n" for i in range(600)),
    "a.outcomes": "".join(f"{i}.25\n" for i in range(600)),
    "rare.dat": "".join(f"page{i} page{i // 2} a{i % 5}\n" for i in range(1500)),
    "a.spmf": "@ITEM=1=one\n" + "".join(f"1 {2 + i % 9} -1 {1 + i % 4} -1 -2\n" for i in range(1500)),
    "a.gspan": "".join(f"t # {i}\nv 0 {i % 3}\nv 1 2\ne 0 1 1\n" for i in range(400)) + "t # -1\n" + "junk\n" * 400,
    "long.csv": LONG,
    "mixed.csv": LONG + "xyz,i1,1/1/2024,s0,1\n" + LONG.partition("\n")[2],
    "long.jsonl": "".join(json.dumps({"id": a, "item": b}) + "\n" for a, b, _ in ROWS[:700]),
    "onehot.csv": "a,b,c\n1,,1\n" + "1,1,\n,,\n,1,1\n" * 500,
}
GROUPED = "long.csv --id id --item item"
QUICK = ["a.dat b.dat", "rare.dat", GROUPED]
SLOW = [
    "a.dat.gz --classes a.classes",
    "a.dat --encoding cp1252 --outcomes a.outcomes",
    "a.spmf",
    "a.gspan",
    "onehot.csv --format onehot",
    "long.csv --format table --ignore price --class shop --where day>2024-02-01",
    "mixed.csv long.csv --id id --item item --time day --outcome price --threads 1 --where id!=xyz",
    "mixed.csv --id id --item item --value price --segment-by shop",
    f"{GROUPED} --time day --session-gap 20d",
    "long.jsonl --id id --item item",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("a.dat.gz").write_bytes(gzip.compress(BASKETS.encode()))
    monkeypatch.setattr(files, "HEAD", 1024)
    monkeypatch.setattr(runs, "LARGEST_RUN", 1200)
    monkeypatch.setattr(runs, "PAGES_A_RUN", 2)


def job(given):
    return f"mine {given} --min-count 9999 --page-size 1024 --json"


@pytest.mark.parametrize(
    ("given", "killed"),
    [(QUICK[0], False), *(pytest.param(each, True, marks=pytest.mark.slow) for each in QUICK + SLOW)],
)
def test_reading_goes_on_from_its_checkpoint(given, killed, monkeypatch):
    if given == "rare.dat":
        cramp(monkeypatch, labels=12_000)
    with monkeypatch.context() as patch:
        whole = Slices(patch, 10**9)
        assert whole.one(f"{job(given)} --session once")
    slices = Slices(monkeypatch, max(2, whole.steps // (24 if given in QUICK[1:] else 7)), killed)
    assert slices.finish(f"{job(given)} --session s", "resume s --page-size 1024 --json") > 4
    assert stored("s") == stored("once")
    assert killed or slices.steps <= whole.steps
    if given == GROUPED:
        assert any(state["pieces"]["_passing"] for state in slices.states) and slices.states[-1]["facts"]["pages"]
    if given == "rare.dat":
        assert any("open page" in state for state in slices.states) and any(
            state.get("to replace", [0, 0])[1] for state in slices.states
        )


def test_a_changed_file_is_read_afresh(monkeypatch):
    slices = Slices(monkeypatch, 5)
    assert not slices.one(f"{job('a.dat')} --session s")
    Path("a.dat").write_text(BASKETS.replace("i1 ", "j1 "))
    with pytest.warns(Note, match="read from its start"):
        slices.finish("resume s --json")
    slices.finish(f"{job('a.dat')} --session once", "resume once --json")
    assert stored("s") == stored("once")


def test_a_fault_after_a_checkpoint_names_its_line(monkeypatch):
    Path("a.dat").write_bytes(BASKETS.encode() + b"\xff\n")
    with pytest.raises(vatmine.InputError, match="line 601"):
        Slices(monkeypatch, 3).finish(f"{job('a.dat')} --session s", "resume s --page-size 1024")
