"""`drop`, and the state that `info` gives a run."""

import random
from datetime import UTC, datetime

import pytest
from samples import sample
from support import counts_of, mined

import vatmine
from vatmine.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::vatmine.errors.Note")


@pytest.mark.parametrize("store", ["lmdb", "flat", "hdf5"])
def test_a_dropped_run_frees_its_space_and_others_go_on(store, tmp_path):
    rng = random.Random(1)
    records = [rng.sample(range(40), 16) for _ in range(200)]
    kept = counts_of(vatmine.mine(records, min_count=40, session=tmp_path / "s", store=store))
    with vatmine.open(tmp_path / "s") as session, vatmine.open(tmp_path / "s") as reader:
        session.mine(min_count=3)
        family, before = reader.family(1), reader.info()
        assert session.drop(2) > 0.8 * before["runs"][1]["size"] > 100_000
        assert session.info()["size_on_disk"] < before["size_on_disk"] / 2
        assert counts_of(family) == counts_of(session.family()) == kept
        later = counts_of(session.mine(min_count=30))
        assert counts_of(reader.family()) == later
        assert [run["run"] for run in reader.info()["runs"]] == [1, 3]
        with pytest.raises(InputError, match="no run 2; give 1 or 3"):
            session.drop(2)
        assert reader.verify() == []


def test_records_go_with_the_last_run_that_needs_them(tmp_path):
    options = {"id": "id", "item": "item", "min_count": 1}
    vatmine.mine({"id": [1, 2], "item": ["a", "b"]}, session=tmp_path / "s", **options)
    with vatmine.open(tmp_path / "s") as session:
        session.add({"id": [2], "item": ["a"]})
        before = set(session.storage.keys("data/records/"))
        session.drop(1)
        assert len(before - set(session.storage.keys("data/records/"))) == 1
        assert counts_of(session.mine(min_count=1)) == mined([["a"], ["a", "b"]], min_count=1)


def test_info_tells_what_the_writer_is_doing(tmp_path):
    records, _ = sample("itemset")
    seen = set()

    def look(_pattern=None):
        info = vatmine.open(tmp_path / "s").info()
        seen.add((info["state"], *(run["state"] for run in info["runs"])))
        return True

    def watched():
        look()
        yield from records

    vatmine.mine(watched(), session=tmp_path / "s", min_count=25, predicate=look)
    with vatmine.open(tmp_path / "s") as session:
        session.add(watched())
        look()
        date = datetime.fromisoformat(session.info()["runs"][0]["date"])
    assert seen == {("reading",), ("running", "running"), ("reading", "complete"), ("complete", "complete")}
    assert 0 <= (datetime.now(UTC) - date).total_seconds() < 3600
