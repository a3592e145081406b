"""The kernels for JSON Lines, ARFF and Newick give what Python gives, which reads whatever they leave to it."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import read, saved
from support import quick

from vatmine.errors import InputError
from vatmine.readers.tables.arff import ArffTable
from vatmine.readers.tables.json_table import JsonTable
from vatmine.readers.text import newick


def _outcome(path, **options):
    try:
        return read(path, **options).records
    except InputError as error:
        return error.message


def _both_ways(folders, name, text, replacement, **options):
    path = saved(folders.mktemp("both"), name, text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vatmine.readers.tables.rows.HEAD_ROWS", 1)  # or Python would meet every fault first
        compiled = _outcome(path, **options)
        patch.setattr(*replacement)
        assert _outcome(path, **options) == compiled


VALUES = st.sampled_from(["a", " a ", ":", "", "é", 'q"', "x,}", 0, -7, 10**20, 2.0, True, None, [1, "]"], {"k": 1}])
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES).map(lambda row: json.dumps(row, ensure_ascii=False))
PARTS = st.sampled_from(["{", '"a"', ":", "01", "-0", "1.", "1e2", ",", "}", " ", '"', "\\"])
FLAWED = st.lists(PARTS, max_size=4).map(lambda parts: '{"a":1,"c":' + "".join(parts) + "}")


@quick(60)
@given(st.lists(OBJECTS | FLAWED, max_size=2), st.sampled_from([{"format": "table"}, {"item": ["a", "b"]}]))
def test_json_lines(tmp_path_factory, lines, options):
    text = '{"a": 1, "b": "x", "c": 2}\r\n' + "\n".join(lines)
    _both_ways(tmp_path_factory, "a.jsonl", text, (JsonTable, "finished", lambda *_: None), **options)


CELLS = st.sampled_from(["1", "1.0", "-0", "a", "'a b'", '"?"', "?", " x ", "''", "it's", "'\\n'", "é", "", "1 % c"])


@quick(60)
@given(st.lists(st.tuples(CELLS, CELLS).map(",".join), max_size=2))
def test_arff(tmp_path_factory, lines):
    text = "@attribute n numeric\n@attribute s string\n@data\n% rows\n1,1.0\n" + "\n".join(lines)
    _both_ways(tmp_path_factory, "a.arff", text, (ArffTable, "finished", lambda *_: None))


NAMES = st.sampled_from(["", "a", "b_c", "_d", " e f ", "95", "9x", "'g_h'", "'i''j'", "é", "[c;]k", "l[m]", "\nn"])
NODES = st.tuples(NAMES, st.sampled_from(["", ":1", ":[&r=1]2", ": 1\n", ":1 x", "("])).map("".join)


def _branches(parts):
    return st.tuples(st.lists(parts, min_size=1, max_size=3).map(",".join), NODES).map("({0[0]}){0[1]}".format)


@quick(120)
@given(st.lists(st.recursive(NODES, _branches, max_leaves=4), min_size=1, max_size=2))
def test_newick(tmp_path_factory, trees):
    def in_python(files, job):
        (file,) = files
        trees = newick._Trees(file.name, job)
        yield from newick.batches_of([trees.of(file.lines(job.longest))], job)
        trees.finish()

    _both_ways(tmp_path_factory, "a.nwk", ";\n".join(trees) + ";", (newick, "_batches", in_python))
