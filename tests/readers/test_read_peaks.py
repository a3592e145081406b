"""Each reader keeps the smallest budget, measured from outside, on rows whose size their number does not tell."""

import json
import os
import shutil
import sqlite3
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vatmine.buffer.budget import MB
from vatmine.experiment.measure import VATMINE, Stand, measure_warm

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the bound is kept on Linux")]

LONG = "x" * 60_000
SHORT_ROWS, LONG_ROWS = 600, 2400  # the long rows come after the head, and take 137 MB
XES_TRACE = '<trace><event><string key="concept:name" value="a"/><string key="note" value="{}"/></event></trace>'
MOLFILE = (
    "\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n" + "    0.0000" * 3 + " C   0  0\nM  END\n> <note>\n{}\n\n$$$$"
)
BY_ID = ["--id", "id", "--item", "item"]


def _lines(path, lines):
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)


def _notes():
    """Rows whose last column is not read."""
    return ((i, "a", "" if i < SHORT_ROWS else LONG) for i in range(SHORT_ROWS + LONG_ROWS))


def _long_labels():
    codes = np.repeat(np.int32([0, 1]), [SHORT_ROWS, LONG_ROWS])
    return pa.table({"id": np.arange(len(codes)), "item": pa.DictionaryArray.from_arrays(codes, ["a", LONG])})


def _long_lists():
    """2,000 lists of 3,000 words, after many of one."""
    starts = np.concatenate([np.arange(20_000), 20_000 + 3000 * np.arange(2001)]).astype(np.int32)
    words = pa.array([f"word number {i}" for i in range(5000)]).take(np.arange(starts[-1]) % 5000)
    return pa.table({"item": pa.ListArray.from_arrays(starts, words)})


def _ipc(path, table, compression=None):
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as file:
        file.write_table(table)


def _row_groups(path):
    columns = {name: np.zeros(4000, np.int8) for name in ["item", *map(str, range(38))]}
    pq.write_table(pa.table({"id": np.arange(4000), **columns}), path, row_group_size=1)


def _big_page(path):
    table = pa.table({"id": np.arange(1000), "item": ["a"] * 1000, "note": [f"{i}{LONG}" for i in range(1000)]})
    pq.write_table(table, path, dictionary_pagesize_limit=100 * MB)


def _sqlite(path):
    database = sqlite3.connect(path)
    database.execute("CREATE TABLE t(id, item, note)")
    database.executemany("INSERT INTO t VALUES (?, ?, ?)", _notes())
    database.commit()
    database.close()


def _workbook(path):
    """Rows with attributes, as LibreOffice writes them, and no stated size."""
    openpyxl.Workbook().save(empty := path.with_name("empty.xlsx"))
    row = f'<row ht="12.8" customFormat="false" hidden="false" note="{"x" * 4500}"><c><v>1</v></c></row>'
    with zipfile.ZipFile(empty) as parts, zipfile.ZipFile(path, "w") as book:
        for name in parts.namelist():
            part = parts.read(name)
            if name.endswith("sheet1.xml"):
                space = openpyxl.xml.constants.SHEET_MAIN_NS
                part = f'<worksheet xmlns="{space}"><sheetData>{row * 40_000}</sheetData></worksheet>'
            book.writestr(name, part)


def _onehot(path):
    names = ",".join(f"{i}{'x' * 500}" for i in range(100))
    _lines(path, [f"id,{names}", *(f"{i}{',1' * 100}" for i in range(3000))])


# A file's name, how it is written, the options, and its records or the words of its refusal.
CASES = {
    "labels.dat": (lambda path: _lines(path, [f"{LONG} a"] * LONG_ROWS), [], LONG_ROWS),
    "cells.csv": (
        lambda path: _lines(path, ["id,item,note", *("{},{},{}".format(*row) for row in _notes())]),
        BY_ID,
        3000,
    ),
    "names.csv": (_onehot, ["--id", "id", "--format", "onehot"], 3000),
    "cells.jsonl": (
        lambda path: _lines(path, (json.dumps({"id": i, "item": note or item}) for i, item, note in _notes())),
        BY_ID,
        3000,
    ),
    "lists.jsonl": (lambda path: _lines(path, (json.dumps([note or item]) for _, item, note in _notes())), [], 3000),
    "cells.arff": (
        lambda path: _lines(path, ["@attribute a string", "@data", *(note or item for _, item, note in _notes())]),
        [],
        3000,
    ),
    "cells.db": (_sqlite, [*BY_ID, "--query", "SELECT * FROM t"], 3000),
    "rows.xlsx": (_workbook, ["--format", "baskets"], 40_000),
    "events.xes": (
        lambda path: _lines(path, ["<log>", *(XES_TRACE.format(note) for _, _, note in _notes()), "</log>"]),
        [],
        3000,
    ),
    "notes.sdf": (lambda path: _lines(path, (MOLFILE.format(note) for _, _, note in _notes())), [], 3000),
    "molecules.csv": (
        lambda path: _lines(path, ["m,note", *(f"CCO,{note}" for _, _, note in _notes())]),
        ["--smiles", "m"],
        3000,
    ),
    "colons.txt": (
        lambda path: _lines(path, ["id::item::note", *("{}::{}::{}".format(*row) for row in _notes())]),
        [*BY_ID, "--delimiter", "::"],
        3000,
    ),
    "parts": (
        lambda path: pq.write_to_dataset(_long_labels().append_column("k", [[0, 1, 2] * 1000]), path, ["k"]),
        BY_ID,
        3000,
    ),
    "tag.xml": (lambda path: _lines(path, ['<a b="', *[LONG] * LONG_ROWS, '"/>']), [], "a tag or a comment takes"),
    "labels.nwk": (lambda path: _lines(path, [f"({LONG},b);"] * LONG_ROWS), [], LONG_ROWS),
    "labels.parquet": (lambda path: pq.write_table(_long_labels(), path, store_schema=False), BY_ID, 3000),
    "lists.parquet": (lambda path: pq.write_table(_long_lists(), path), [], 22_000),
    "groups.parquet": (_row_groups, BY_ID, 4000),
    "unread.parquet": (_big_page, BY_ID, 1000),
    "page.parquet": (_big_page, ["--format", "table"], "the pages of its columns take"),
    "labels.arrow": (lambda path: _ipc(path, _long_labels()), BY_ID, 3000),
    "lists.arrow": (lambda path: _ipc(path, _long_lists()), [], 22_000),
    "packed.arrow": (lambda path: _ipc(path, _long_lists(), "lz4"), [], "its compressed batches take"),
}


@pytest.mark.parametrize("name", CASES)
def test_reading_keeps_the_budget(tmp_path, name):
    write, options, expected = CASES[name]
    write(path := tmp_path / name)
    given = f"sqlite:///{path}" if name.endswith(".db") else path
    line = ["mine", given, *options, "--min-count", 100_000, "--memory", "192M", "--json", "--quiet"]
    measured = measure_warm([*VATMINE, *line], Stand(tmp_path / "stand"))
    (shutil.rmtree if path.is_dir() else os.remove)(path)
    assert measured.peak_memory <= 192 * MB
    if isinstance(expected, str):
        assert measured.status == "refused" and expected in measured.message
    else:
        assert measured.status == "ok", measured.message
        assert measured.last_json()["records"] == expected
