import json
import os

import pytest
from samples import sample
from support import command, counts_of, mined, summary_of

import vatmine
from vatmine.storage.session import dataset
from vatmine.storage.session.folder import MARKER
from vatmine.storage.session.locks import lock_writer

DISK_STORES = ["lmdb", "hdf5", "flat"]
RECORDS, OPTIONS = sample("itemset")


@pytest.fixture
def baskets(tmp_path):
    path = tmp_path / "baskets.dat"
    path.write_text("".join(" ".join(record) + "\n" for record in RECORDS))
    return path


@pytest.mark.parametrize("store", DISK_STORES)
def test_runs_are_added_without_the_input(store, baskets, tmp_path):
    vatmine.mine(baskets, min_count=12, session=tmp_path / "run", store=store)
    baskets.unlink()
    with vatmine.open(tmp_path / "run") as session:
        assert counts_of(session.mine(min_count=5, only="closed")) == mined(RECORDS, min_count=5, only="closed")
        assert counts_of(session.mine(min_count=1, kind="multiset", max_size=2)) == mined(
            RECORDS, min_count=1, max_size=2
        )
        assert counts_of(session.family(1)) == mined(RECORDS, min_count=12)
        assert [run["min_count"] for run in session.info()["runs"]] == [12, 5, 1]
        assert session.verify() == []


def test_the_same_request_is_the_same_run(baskets, tmp_path):
    for data in (baskets, baskets, RECORDS):
        assert counts_of(vatmine.mine(data, min_count=9, session=tmp_path / "run")) == mined(RECORDS, min_count=9)
        os.utime(baskets, (0, 0))
    assert len(vatmine.open(tmp_path / "run").info()["runs"]) == 1


def test_a_changed_input_is_not_taken_for_the_old_one(baskets, tmp_path):
    before = mined(baskets, min_count=9, session=tmp_path / "run")
    baskets.write_text(baskets.read_text().replace("a", "z", 1))
    with pytest.raises(vatmine.InputError, match="has changed"):
        vatmine.mine(baskets, min_count=9, session=tmp_path / "run")
    assert counts_of(vatmine.open(tmp_path / "run").family()) == before


def test_an_input_read_in_part_is_never_complete(tmp_path):
    def failing():
        yield from RECORDS
        raise KeyError

    with pytest.raises(KeyError):
        vatmine.mine(failing(), min_count=9, session=tmp_path, page_size=64)
    for attempt in (vatmine.Session.family, vatmine.Session.resume, lambda session: session.mine(min_count=2)):
        with pytest.raises(vatmine.InputError, match="not read to its end"):
            attempt(vatmine.open(tmp_path))
    assert mined(RECORDS[:20], min_count=9, session=tmp_path) == mined(RECORDS[:20], min_count=9)


def test_resume_reads_a_file_again_and_writes_the_output(baskets, tmp_path):
    output = tmp_path / "out.tsv"
    done = command(
        "mine", baskets, "--min-count", 9, "--session", tmp_path / "run", "--time-limit", 1e-9, "-o", output, status=3
    )
    assert f"vatmine resume {tmp_path / 'run'}" in done.stderr
    assert not output.exists()
    assert summary_of("resume", tmp_path / "run")["patterns"] == len(mined(RECORDS, min_count=9))
    assert len(output.read_text().splitlines()) == 1 + len(mined(RECORDS, min_count=9))
    assert "40 records" in command("info", tmp_path / "run").stdout


def test_another_folder_is_never_overwritten(baskets, tmp_path):
    with pytest.raises(vatmine.InputError, match="not a session"):
        vatmine.mine(baskets, min_count=9, session=tmp_path)
    assert list(tmp_path.iterdir()) == [baskets]


def test_a_second_writer_is_refused_by_name_but_readers_are_not(tmp_path):
    wanted = mined(RECORDS, min_count=9, session=tmp_path)
    with lock_writer(tmp_path):
        assert f"process {os.getpid()}" in command("mine", tmp_path, "--min-count", 3, status=2).stderr
        family = vatmine.open(tmp_path).family()
        assert counts_of(family) == wanted
        assert family.count(["a", "b"]) == sum({"a", "b"} <= set(record) for record in RECORDS)


def test_a_newer_format_is_refused(tmp_path):
    vatmine.mine(RECORDS, min_count=9, session=tmp_path)
    (tmp_path / MARKER).write_text(json.dumps({"format": 99, "store": "lmdb"}))
    assert "upgrade vatmine" in command("info", tmp_path, status=2).stderr


@pytest.mark.parametrize("store", DISK_STORES)
@pytest.mark.parametrize("harm", ["flip", "truncate"])
def test_damage_is_named_and_never_mined(store, harm, tmp_path):
    marker = "a-label-that-is-easy-to-find"
    vatmine.mine([[marker, *record] for record in RECORDS], min_count=9, session=tmp_path, store=store)
    for path in (tmp_path / "store").rglob("*"):
        if path.is_file() and marker.encode() in (data := path.read_bytes()):
            cut = data[: data.index(marker.encode())]
            path.write_bytes(data.replace(marker.encode(), marker.upper().encode()) if harm == "flip" else cut)
    assert "Traceback" not in command("verify", tmp_path, status=1).stderr
    assert len(command("mine", tmp_path, "--min-count", 3, status=1).stderr.splitlines()) == 1


def test_temporary_pages_are_removed(baskets, tmp_path):
    (tmp_path / "temp").mkdir()
    summary = summary_of("mine", baskets, "--min-count", 9, "--buffer-size", 0, "--temp-dir", tmp_path / "temp")
    assert summary["spilled_bytes"] > 0
    assert list((tmp_path / "temp").iterdir()) == []


def test_more_records_than_a_count_can_hold_are_refused(monkeypatch):
    assert dataset.MOST_RECORDS < 1 << 31
    monkeypatch.setattr(dataset, "MOST_RECORDS", len(RECORDS))
    assert vatmine.count(RECORDS, **OPTIONS).records == len(RECORDS)
    with pytest.raises(vatmine.InputError, match="which is the limit"):
        vatmine.count([*RECORDS, ["a"]], **OPTIONS)
