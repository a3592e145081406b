"""Output that the disk cannot hold is refused, or stopped while there is still room."""

import pytest
from support import TINY

import vatmine
from vatmine.writers import room


def equal_records(items):
    return vatmine.mine([list(range(items))] * 2, min_count=2)


@pytest.mark.parametrize("name", ["out.tsv", "out.jsonl", "out.parquet"])
def test_output_that_cannot_fit_is_refused_before_it_is_written(tmp_path, name):
    with pytest.raises(vatmine.Stopped, match=r"about 1\.2e18 patterns would take .* ask for fewer"):
        equal_records(60).write(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_writing_stops_when_the_disk_is_nearly_full(tmp_path, monkeypatch):
    looks = iter([1 << 40, 0])
    monkeypatch.setattr(room, "SMALL", 1000)
    monkeypatch.setattr(room, "free_bytes", lambda _: next(looks))
    with pytest.raises(vatmine.Stopped, match="room is running out"):
        equal_records(10).write(tmp_path / "out.tsv")
    assert list(tmp_path.iterdir()) == []


def test_output_that_fits_is_written_though_its_widest_rows_would_not(tmp_path, monkeypatch):
    monkeypatch.setattr(room, "SMALL", 1000)
    monkeypatch.setattr(room, "free_bytes", lambda _: 50_000)
    equal_records(10).write(tmp_path / "out.tsv")
    assert len((tmp_path / "out.tsv").read_text().splitlines()) == 1024


def test_a_search_stops_while_there_is_room_and_resumes_when_there_is_more(tmp_path, monkeypatch):
    records = [[item for item in range(10) if item != lacking] for lacking in range(10)]
    with monkeypatch.context() as patch, pytest.raises(vatmine.Stopped, match="room is running out"):
        patch.setattr("vatmine.storage.family.log.PAGE_BYTES", 100)
        patch.setattr(room, "SMALL", 100)
        patch.setattr(room, "free_bytes", lambda _: 0)
        vatmine.mine(records, min_count=1, session=tmp_path, **TINY)
    with vatmine.open(tmp_path) as session:
        assert len(session.resume()) == 2**10 - 2
