"""The readers that are written in Python, and bins, stopped at every checkpoint, do each thing once."""

import gzip
import json
import random
from pathlib import Path

import pandas
import pytest
from slices import Slices, call, stored

import vatmine
from vatmine.readers import files, opening
from vatmine.readers.grids.grouping import Grouper
from vatmine.readers.mapping import by_rate
from vatmine.readers.objects.molecules import Molecules
from vatmine.readers.tables import arff, json_table, records, rows, sheet_cells, survey, xes
from vatmine.readers.tables.survey import Survey
from vatmine.readers.text import documents, newick
from vatmine.storage.sort import Sorter

pytestmark = pytest.mark.filterwarnings("ignore::vatmine.errors.Note")
rng = random.Random(3)
SMILES = ["C(" if i % 17 == 5 else "C" * (1 + i % 9) + "NO"[i % 2] for i in range(150)]
MOLFILE = "m{}\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 {:3} 0  0\nM  END\n"
TREES = ["(a,(b{}:1,c)95);\n", "(d{},'e''s');\n", "(f[;\n]:1,\ng{});\n"]
EVENT = '<event><string key="concept:name" value="a{}"/></event>\n'
AGES = [rng.randrange(1000) for _ in range(300)]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


FILES = {
    "a.xml": "<all><x>" + "".join(f'<r k="{i % 3}"><é{i % 5}/><r/></r>\n<r/>' for i in range(320)) + "</x></all>",
    **{f"{i}.xml": f"<a><b{i % 2}/></a>\n" for i in range(6)},
    "a.nwk": "".join(TREES[i // 20 % 3].format(i % 7) for i in range(300)),
    "a.smi": "name smiles\r\n# these\r\n" + "".join(f"m{i:025} {each}\r\n" for i, each in enumerate(SMILES)),
    "a.classes": "".join(f"c{i % 4}\n" for i in range(150)),
    "a.outcomes": "".join(f"{i}\n" for i in range(150)),
    "chem.csv": "id,mol,note\n" + "".join(f"{i % 40},{each},{'x' * 20}\n" for i, each in enumerate(SMILES)),
    "a.sdf": "".join(
        MOLFILE.format(i, "CNOQ"[i % 4] * (1 + i % 4 // 3)) + f"> <c>\n{i % 2}\n\n$$$$\n" for i in range(50)
    ),
    "sets.jsonl": lines([[]] * 200 + [[["a", i % 5], [i % 3]] for i in range(300)]),
    "timed.jsonl": lines([[t, [f"e{i % 4}"]] for t in range(i % 3, 0, -1)] for i in range(600)),
    "trees.jsonl": lines({"labels": ["a", i % 4], "parents": [-1, 0]} | ({} if i else {"id": "x"}) for i in range(200)),
    "cells.jsonl": lines([["id", "item"], *([i % 50, f"i{i % 7}"] for i in range(500))]),
    "rows.jsonl": lines({"id": i % 50, "item": f"i{i % 7}", "x": {"y": 1} if i % 90 else 1} for i in range(200)),
    "a.arff": "@attribute a {x,y}\n@attribute b numeric\n@data\n"
    + "".join(f"{{1 {i % 7}}}\ny,2\r\n" for i in range(80)),
    "a.xes": "<log>" + "".join(f"<trace>{EVENT.format(i % 5) * (i % 3)}</trace><trace/>" for i in range(90)) + "</log>",
    "ages.csv": "age,late,sick\n" + "".join(f"{x},{i if i < 250 else 'x'},{x > 600}\n" for i, x in enumerate(AGES)),
    "ages.classes": "".join(f"{x > 300}\n" for x in AGES),
    "twins.csv": "id,item\n1,12\n" + "".join(f"{i},{'12.0' if i > 400 else 'a'}\n" for i in range(900)),
}
# With the costly step of each, which is taken as often as in one reading.
XML, RDKIT, TALLY = (documents.GrowingTree, "finish"), (Molecules, "graph"), (Survey, "_add")
JSON = json_table, "_decoded"
QUICK = {
    "a.xml --record r --attributes": XML,
    "a.smi --skip-invalid --classes a.classes": RDKIT,
    "ages.csv --bins age=4": TALLY,
}
SLOW = {
    "a.xml.gz --record r": XML,
    "wide.xml --record r": XML,
    "0.xml 1.xml 2.xml 3.xml 4.xml 5.xml": XML,
    "a.nwk": (newick, "_name"),
    "chem.csv --smiles mol --skip-invalid --outcomes a.outcomes": RDKIT,
    "chem.csv --smiles mol --skip-invalid --id id": RDKIT,
    "a.sdf a.sdf.gz --skip-invalid --class c": RDKIT,
    "sets.jsonl": JSON,
    "timed.jsonl": JSON,
    "trees.jsonl": JSON,
    "cells.jsonl --id id --item item": JSON,
    "rows.jsonl --id id --item item": (Grouper, "_observe"),
    "a.arff": (arff, "_row"),
    "a.xes a.xes.gz": (xes._Log, "give"),
    "ages.csv --bins auto --class sick --target-class True": TALLY,
    "ages.csv --bins auto --classes ages.classes --target-class True --ignore sick": TALLY,
    "twins.csv --id id --item item": (Grouper, "_observe"),
    "small.csv small.parquet small.csv folder --id id --item item": (Grouper, "_observe"),
    "a.xlsx --id id --item item": (sheet_cells, "_row"),
    "merged.xlsx --id id --item item": (Grouper, "_observe"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.fsync", lambda _: None)  # no power is cut here, and the checkpoints are many
    monkeypatch.setattr(files, "HEAD", 512)
    monkeypatch.setattr(records, "MOLECULES_A_STEP", 30)
    monkeypatch.setattr(by_rate, "PLACES", 16)
    monkeypatch.setattr(rows, "HEAD_ROWS", 20)


def write(name):
    columns = {"id": [str(i % 20) for i in range(40)], "item": [f"a rather long item {i % 7}" for i in range(40)]}
    if name.removesuffix(".gz") in FILES:
        text = FILES[name.removesuffix(".gz")].encode()
        Path(name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    elif name == "wide.xml":
        Path(name).write_text(FILES["a.xml"], "utf-16")
    elif name == "merged.xlsx":
        with pandas.ExcelWriter(name, engine="openpyxl") as book:
            pandas.DataFrame(columns).to_excel(book, index=False)
            book.sheets["Sheet1"].merge_cells("A25:A39")
    elif name == "folder":
        Path(name).mkdir()
        for part in "ab":
            pandas.DataFrame(columns).to_parquet(f"folder/{part}.parquet")
    elif method := {".csv": "to_csv", ".parquet": "to_parquet", ".xlsx": "to_excel"}.get(Path(name).suffix):
        getattr(pandas.DataFrame(columns), method)(name, index=False)


def job(given):
    for name in given.split():
        if not Path(name).exists():
            write(name)
    return f"mine {given} --min-count 9999 --page-size 1024 --store flat --json"


def count_calls(monkeypatch, owner, name):
    """A list that grows with each, except while an input is opened and its first rows are looked at."""
    calls, step, open_input = [], getattr(owner, name), opening.open_input

    def opened(*given):
        before = len(calls)
        source = open_input(*given)
        del calls[before:]
        return source

    monkeypatch.setattr(owner, name, lambda *given: calls.append(None) or step(*given))
    monkeypatch.setattr(opening, "open_input", opened)
    return calls


def with_bins(folder):
    with vatmine.open(folder) as session:
        facts = session.input
        return stored(folder), facts.notes, facts.bins, facts.cut_for


@pytest.mark.parametrize("given", [*QUICK, *(pytest.param(each, marks=pytest.mark.slow) for each in SLOW)])
def test_a_reader_goes_on_from_every_checkpoint(given, monkeypatch):
    calls = count_calls(monkeypatch, *(QUICK | SLOW)[given])
    call(f"{job(given)} --session once")
    once = len(calls)
    assert Slices(monkeypatch, 1).finish(f"{job(given)} --session s", "resume s --page-size 1024 --json") > 4
    assert with_bins("s") == with_bins("once")
    assert len(calls) == 2 * once > 0


@pytest.mark.slow
@pytest.mark.parametrize("given", [*QUICK, "chem.csv --smiles mol --skip-invalid --id id"])
def test_a_killed_reader_goes_on_with_pages_of_another_size(given, monkeypatch):
    line = job(given).replace("1024", "400")
    call(f"{line} --session once")
    assert Slices(monkeypatch, 4, killed=True).finish(f"{line} --session s", "resume s --page-size 500") > 2
    assert with_bins("s") == with_bins("once")


@pytest.mark.slow
def test_molecules_pause_while_they_are_grouped_though_no_checkpoint_came_before(monkeypatch):
    line = job("chem.csv --smiles mol --skip-invalid --id id").replace("1024", "65536")
    call(f"{line} --session once")
    slices = Slices(monkeypatch, 2)
    assert not slices.one(f"{line} --session s")
    assert 0 < slices.states[0]["records"] < 40
    slices.finish("resume s")
    assert with_bins("s") == with_bins("once")


@pytest.mark.slow
@pytest.mark.parametrize("bins", ["age=4", "auto --target-class True"])
def test_bins_are_cut_in_parts(bins, monkeypatch):
    line = job(f"ages.csv --class sick --bins {bins}").replace("1024", "8192")
    call(f"{line} --session once")
    monkeypatch.setattr(survey, "Sorter", lambda scratch, _: Sorter(scratch, 1 << 15))
    slices = Slices(monkeypatch, 1)
    slices.finish(f"{line} --session s", "resume s --page-size 8192")
    assert with_bins("s") == with_bins("once")
    assert len({state["survey"]["_sorted"] for state in slices.states}) > 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "fault"),
    [
        ("a.xml --record r", "</late>"),
        ("a.nwk", "(a,\nb));"),
        ("a.nwk", "(a,\nb"),
        ("a.sdf --skip-invalid", "\udcff"),
        ("sets.jsonl", "[1,"),
        ("sets.jsonl", "7"),
        ("trees.jsonl", "{}"),
        ("a.arff", "x"),
    ],
)
def test_a_fault_after_checkpoints_is_named_as_in_one_reading(given, fault, monkeypatch):
    name = given.split()[0]
    Path(name).write_text(FILES[name] + fault, errors="surrogateescape")
    with pytest.raises(vatmine.InputError, match=r"(line|record) \d{3}") as once:
        call(f"{job(given)} --session once")
    slices = Slices(monkeypatch, 3)
    with pytest.raises(vatmine.InputError) as resumed:
        slices.finish(f"{job(given)} --session s", f"{job(given)} --session s")
    assert slices.states and str(resumed.value) == str(once.value)
