"""Sessions as each released format wrote them must open and resume."""

import tarfile
from pathlib import Path

import pytest
from samples import KINDS

import vatmine
from vatmine.storage.session.folder import FORMAT


def unpacked(name, folder):
    with tarfile.open(Path(__file__).parents[1] / "stored" / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module", params=range(1, FORMAT + 1), ids="format-{}".format)
def stored(request, tmp_path_factory):
    return unpacked(f"format-{request.param}", tmp_path_factory.mktemp(f"format-{request.param}-"))


@pytest.mark.parametrize("store", ["lmdb", "hdf5", "flat"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_session_opens_and_resumes(stored, kind, store):
    folder = stored / f"{kind}-{store}"

    def text_of(family):
        family.sorted().write(folder / "now.jsonl")
        return (folder / "now.jsonl").read_text()

    with vatmine.open(folder / "session") as session:
        assert session.verify() == []
        assert session.info()["format"] == int(stored.name[len("format-")])
        finished, stopped = session.family(1), session.family(2)
        assert text_of(finished) == (folder / "1.jsonl").read_text()
        assert all(finished.count(each.pattern) == each.count for each in finished.top(5))
        assert not stopped.summary.complete and len(stopped) > 0
        assert text_of(session.resume()) == (folder / "2.jsonl").read_text()
        assert text_of(session.mine(kind=kind, min_count=4, order="breadth")) == (folder / "1.jsonl").read_text()
    assert vatmine.open(folder / "session").info()["format"] == FORMAT


@pytest.mark.parametrize("only", ["closed", "maximal"])
@pytest.mark.parametrize("kind", ["itemset", "sequence", "tree", "graph"])
def test_a_selection_that_format_1_stopped_keeps_to_its_route(tmp_path, kind, only):
    """Version 0.1 selected trees and graphs after the search, so their stored patterns are not yet judged."""
    folder = unpacked("format-1-selections", tmp_path) / f"{kind}-{only}"
    with vatmine.open(folder / "session") as session:
        assert not session.family(1).summary.complete
        session.resume().sorted().write(folder / "now.jsonl")
    assert (folder / "now.jsonl").read_text() == (folder / "1.jsonl").read_text()
