"""The adapters of bench/peers, on answers small enough to count by eye. Peers that are not installed are skipped."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[2] / "bench"))  # last, as two of its modules are named as helpers here are
from peers import PEERS, Case
from peers.convert import converted

BASKETS = "b a c\na b c d\n\na b a\n"
SEQUENCES = "@ITEM=1=x\n7 8 -1 9 -1 -2\n7 -1 9 -1 -2\n8 -1 -2\n"
TREES = "5 5 5 a b -1 c -1\n6 6 2 a b\n"
GRAPHS = "t # 4\nv 5 C\nv 9 O\nv 2 N\ne 5 9 s\ne 9 5 s\ne 2 9 s\nt # 7\nv 0 O\nv 1 C\ne 0 1 s\nt # -1\n"
KNOWN = [("itemset", BASKETS, 7), ("sequence", SEQUENCES, 4), ("tree", TREES, 3), ("graph", GRAPHS, 1)]


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    [
        ("fimi", BASKETS, "1 2 3\n1 2 3 4\n1 2\n"),
        ("quest", SEQUENCES, "1 1 2 1 2\n1 2 1 3\n2 1 1 1\n2 2 1 3\n3 1 1 2\n"),
        ("signed", SEQUENCES, "-1 2 -3\n-1 -3\n-2\n"),
        ("brackets", TREES, "(1(2)(3))\n(1(2))\n"),
        ("gspan", GRAPHS, "t # 0\nv 0 1\nv 1 2\nv 2 3\ne 0 1 4\ne 1 2 4\nt # 1\nv 0 2\nv 1 1\ne 0 1 4\n"),
    ],
)
def test_conversion(form, text, expected, tmp_path):
    (tmp_path / "data").write_text(text)
    assert converted(tmp_path / "data", form, tmp_path).path.read_text() == expected


@pytest.mark.parametrize(
    ("peer", "kind", "text", "patterns"),
    [
        pytest.param(peer, *known, id=peer.name)
        for peer in PEERS
        for known in KNOWN
        if peer.can(Case(known[0], Path(), 2)) and peer.name not in ("rusket", "mlxtend")  # which are slow to import
    ],
)
def test_a_peer_s_answer_is_read_as_vatmine_counts(peer, kind, text, patterns, tmp_path):
    if peer.missing():
        pytest.skip(f"needs {peer.missing()}")
    (tmp_path / "data").write_text(text)
    job = peer.job(Case(kind, tmp_path / "data", 2), tmp_path)
    job.run(timeout=60)
    assert job.patterns() == patterns
