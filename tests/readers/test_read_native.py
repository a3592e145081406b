"""The formats that are not tables, and Python's iterables."""

import bz2
import datetime
import gzip
import io
import lzma
import os
import sys
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from reading import CRAMPED, Read, read, refusal, saved

import vatmine
from vatmine.options.reading import Reading
from vatmine.readers.identity import fingerprint
from vatmine.readers.opening import open_input
from vatmine.readers.text.chunks import _room
from vatmine.vat.bulk.dictionary import Labeller
from vatmine.vat.bulk.parse.fimi import parse_fimi
from vatmine.vat.texts import texts_of

BASKETS = [["1", "twelve_bytes", "8_bytes_"], ["é", "1", "1"], ["007"]]
TEXT = "\ufeff1 twelve_bytes\t8_bytes_ \r\n\r\n  é 1 1\n007".encode()
PACKERS = {
    "": bytes,
    ".gz": gzip.compress,
    ".xz": lzma.compress,
    ".bz2": bz2.compress,
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_fimi_packed_or_not(tmp_path, suffix):
    packed = PACKERS[suffix](TEXT)
    assert read(saved(tmp_path, f"a.dat{suffix}", packed)).records == BASKETS
    if suffix:
        assert "cannot be read" in refusal(saved(tmp_path, f"b.dat{suffix}", packed[:-9]))


def test_standard_input_several_files_and_encodings(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(b"a b\nc\n")))
    assert Read("-").records == [["a", "b"], ["c"]]
    path = saved(tmp_path, "a.dat", TEXT)
    assert read([path, str(path)]).records == 2 * BASKETS
    assert read(saved(tmp_path, "b.dat", TEXT.decode().encode("utf-16-le")), encoding="utf-16-le").records == BASKETS


def test_many_labels_outgrow_the_table(tmp_path):
    records = [[f"{i}", f"long label {i}".replace(" ", "_")] for i in range(20_000)]
    assert Read(saved(tmp_path, "a.dat", "\n".join(map(" ".join, records)))).records == records


@pytest.mark.parametrize("form", ["{}", "{:08}", "a_long_label_{}"])
def test_labels_spread_over_the_table(form):
    text, labeller = np.frombuffer("".join(form.format(i) + "\n" for i in range(4000)).encode(), np.uint8), Labeller()
    labeller.run(text, lambda table: parse_fimi(text, table, _room(len(text))))
    free = np.flatnonzero(labeller.slots == 0)
    assert np.diff(free).max() < 50 and free[0] < 50, "a long run of taken slots makes every probe slow"


def test_spmf(tmp_path):
    found = read(saved(tmp_path, "a.spmf", "# note\n@ITEM=1=green tea\n1 2 -1 3 -1 -2\n-2\n<5> 1 -1 <9> 2 -2\n"))
    assert found.records == [[("green tea", 1), ("2", 1), ("3", 2)], [], [("green tea", 5), ("2", 9)]]
    assert read(saved(tmp_path, "b.spmf", "1 2\n"), "itemset").records == [[("1", 1), ("2", 1)]]


def test_quest_lines_are_itemsets_or_events(tmp_path):
    path = saved(tmp_path, "a.txt", "2 20 1 c\n1 10 2 a b\n2 15 1 a\n")
    assert read(path, format="quest").records == [["c"], ["a", "b"], ["a"]]
    assert read(path, "sequence", format="quest").by_id() == {"1": [("a", 10), ("b", 10)], "2": [("a", 15), ("c", 20)]}


def test_trees_and_graphs(tmp_path):
    trees = read(saved(tmp_path, "a.trees", "7 7 7 a b c -1 -1 d -1\n8 8 2 a -1\n"))
    assert trees.by_id() == {"7": [("a", -1), ("b", 0), ("c", 1), ("d", 0)], "8": [("a", -1)]}
    text = "t # g\nv 5 C\ne 5 x =\nv x O\ne x 5\ne x x l\nt # h\nv 5 N\nt # -1\nwhatever\n"
    assert read(saved(tmp_path, "a.gspan", text)).by_id() == {
        "g": [("C", -1, -1), ("O", -1, -1), ("=", 0, 1), ("", 1, 0), ("l", 1, 1)],
        "h": [("N", -1, -1)],
    }


def test_deep_and_long_records(tmp_path):
    depth = 100_000
    chain = [("a", i - 1) for i in range(depth)]
    for name, text in {
        "a.trees": f"0 0 {2 * depth - 1} " + "a " * depth + "-1 " * (depth - 1),
        "a.xml": "<a>" * depth + "</a>" * depth,
        "a.nwk": "(" * (depth - 1) + "a" + ")a" * (depth - 1) + ";",
    }.items():
        assert Read(saved(tmp_path, name, text), budget=CRAMPED).records == [chain]
    with pytest.raises(ValueError, match="split it, or raise memory"):
        Read(saved(tmp_path, "a.dat", "a " * 3_000_000), budget=CRAMPED)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.dat", "", "no records"),
        ("a.dat", b"1 2\n" * 30 + b"\x00\x01\n", "line 31: this is binary"),
        ("a.dat", b"1 2\n" * 30 + b"caf\xe9\n", "line 31: the text is not UTF-8"),
        ("a.dat", "a\n" + "x" * 70_000, "line 2: a label has over"),
        ("a.spmf", "1 -1 -2\n" * 30 + "1 -1 2", "line 31: the sequence is cut short"),
        ("a.spmf", "1 -1 -2 3\n", "more after -2"),
        ("a.spmf", "<2> 1 -1 <1> 1 -1 -2\n", "backwards"),
        ("a.spmf", "<2> 1 -1 1 -1 -2\n", "only some events"),
        ("a.trees", "0 0 1 a\n1 1 2 a b\n", "line 2: the tree is unbalanced"),
        ("a.trees", "0 0 3 a -1 b\n", "unbalanced"),
        ("a.trees", "0 0 5 a b -1\n", "cut short"),
        ("a.gspan", "t # 0\nv 0 a\nv 1 a\nt # 1\nv 0 a\ne 0 1 x\n", "line 6: the edge names a vertex"),
        ("a.gspan", "t # 0\nv 0 a\nv 0 b\n", "line 3: this graph already"),
        ("a.gspan", "v 0 a\n", "no graph has begun"),
        ("a.nwk", "(a,b);\n(a,(b);\n", "line 2"),
        ("a.nwk", "(a,b)", "cut short"),
        ("a.xml", "<a>\n<b></a>", "line 2: this is not XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "entities are not expanded"),
        ("a.smi", "CC\nC1CC\n", "line 2: 'C1CC' is not a valid molecule"),
        ("a.jsonl", '["a"]\n["b"\n', "line 2: this is not JSON"),
        ("a.txt", "whole milk\nbread\n", "--format fimi"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files(tmp_path, name, content, expected):
    message = refusal(saved(tmp_path, name, content))
    assert name in message and expected in message


def test_options_and_kinds_that_do_not_fit(tmp_path):
    path = saved(tmp_path, "a.dat", TEXT)
    assert "--id does not apply" in refusal(path, id="x")
    assert "holds itemsets, not trees" in refusal(path, "tree")
    assert "No such file" in refusal(tmp_path / "none.dat")


def test_documents(tmp_path):
    path = saved(tmp_path, "a.xml", '<all><p k="v">text<b/><i><b/></i></p><p/></all>')
    assert read(path).records == [[("all", -1), ("p", 0), ("b", 1), ("i", 1), ("b", 3), ("p", 0)]]
    assert read(path, record="p").records == [[("p", -1), ("b", 0), ("i", 0), ("b", 2)], [("p", -1)]]
    newick = read(saved(tmp_path, "a.nwk", "((a:0.1,'b, it''s')x:2[a\nnote],\n c)root;(,d);"))
    assert newick.records == [
        [("root", -1), ("x", 0), ("a", 1), ("b, it's", 1), ("c", 0)],
        [("", -1), ("", 0), ("d", 0)],
    ]
    molecules = read(saved(tmp_path, "a.smi", "CC=O ethanal\nc1ccccc1\n")).by_id()
    assert molecules["ethanal"] == [("C", -1, -1), ("C", -1, -1), ("O", -1, -1), ("-", 0, 1), ("=", 1, 2)]
    assert [row[0] for row in molecules["c1ccccc1"]] == ["C"] * 6 + [":"] * 6


@pytest.mark.parametrize(
    "records",
    [
        [[1, 2, 2], [], [-5, 300]],
        [[1, "1"], [1 << 40, 2.5, ("a", 1)]],
        [[1, 2], [1 << 31, "x"]],
        [[], ["a", "A a"]],
    ],
)
def test_labels_come_back_as_given(records):
    assert read(records).records == records
    assert Read(map(iter, records)).records == records


def test_iterables_are_read_lazily():
    records = iter([[i] for i in range(1000)])
    next(open_input(records, Reading(), None, CRAMPED, None).batches())
    assert len(list(records)) > 900


def test_python_sequences_and_walks():
    assert read([[["a", "b"], {"c"}], []]).records == [[("a", 1), ("b", 1), ("c", 2)], []]
    assert read([["a", None, ("b", "c")]], "sequence").records == [[("a", 1), ("b", 3), ("c", 3)]]
    assert read([np.array([3, 4]), [None, float("nan")]]).records == [[3, 4], []]
    timed = read([[(2.5, ["b"]), {"time": 1, "items": [7]}], []])
    assert (timed.records, timed.clock.ticks, timed.ids) == ([[(7, 10), ("b", 25)], []], 10, [])
    dated = read([[(datetime.date(1970, 1, 2), ["a"])]])
    assert dated.records == [[("a", 86400)]] and dated.clock.dates
    assert read([[("q", "r", 2), ("p", "q", 1)]], "walk").records == [[("p", 1), ("q", 1), ("q", 2), ("r", 2)]]
    assert "record 2" in refusal([["a"], "bc"])
    assert "a label is text" in refusal([["a", ["b"]]])


def test_python_trees_and_graphs():
    assert read([SimpleNamespace(labels="ab", parents=[-1, 0])]).records == [[("a", -1), ("b", 0)]]
    assert "preorder" in refusal([{"labels": "abcd", "parents": [-1, 0, 0, 1]}])
    assert "record 1" in refusal([{"labels": "ab", "edges": [[0, 2, "x"]]}])
    network = nx.DiGraph([("v", "s", {"label": "subj"}), ("v", "o")])
    network.nodes["v"]["label"] = "verb"
    assert read([network], "tree").records == [[("verb", -1), ("subj:s", 0), ("o", 0)]]
    found = read([network])
    assert found.source.directed
    assert found.records == [[("verb", -1, -1), ("s", -1, -1), ("o", -1, -1), ("subj", 0, 1), ("", 0, 2)]]
    assert "not a tree" in refusal([nx.cycle_graph(3)], "tree")


def test_classes(tmp_path):
    path = saved(tmp_path, "a.dat", TEXT)
    assert read(path, classes=saved(tmp_path, "c.txt", "x\r\ny\r\nx")).classes == ["x", "y", "x"]
    assert read(path, classes=np.array([0, 1, 0])).classes == [0, 1, 0]
    assert "but more records" in refusal(path, classes=[0, 1])
    assert "more classes" in refusal(path, classes=[0, 1, 0, 1])


def test_fingerprint(tmp_path):
    path = saved(tmp_path, "a.dat", "1 2\n")
    before, status = fingerprint(path, Reading()), path.stat()
    assert before == fingerprint([str(path)], Reading()) != fingerprint(path, Reading(missing="1"))
    path.write_text("1 3\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert fingerprint(path, Reading()) != before
    assert fingerprint("-", Reading()) is fingerprint([[1]], Reading()) is None


@pytest.mark.parametrize("page_size", [64, None])
def test_equal_numbers_of_other_types_are_other_labels_in_any_batch(page_size):
    family = vatmine.mine([[1], [1.0], [True]] * 40 + [[1]], min_count=1, page_size=page_size)
    assert {repr(found.pattern): found.count for found in family} == {"(1,)": 41, "(1.0,)": 40, "(True,)": 40}
    assert [family.count([label]) for label in (1, 1.0, True)] == [41, 40, 40]


def test_a_negative_row_is_no_string():
    texts = texts_of([b"a", b"b"])
    assert texts.take(np.array([1, 1])).tolist() == [b"b", b"b"] and texts.take(np.array([True, False])).number == 1
    with pytest.raises(IndexError):
        texts.take(np.array([0, -1]))
