"""Any split of the data into `add`s equals one reading."""

import csv
import random
import shutil
import tarfile
from itertools import pairwise
from pathlib import Path

import pytest
from samples import EVERY_KIND, sample
from support import TINY, command, counts_of, mined, summary_of

import vatmine
from vatmine.errors import InputError, Note, Stopped
from vatmine.session import adding
from vatmine.storage.session import dataset, growth, labels

pytestmark = pytest.mark.filterwarnings("ignore::vatmine.errors.Note")
COLUMNS = ["id", "item", "to", "time", "class", "outcome", "value"]
LONG = {"id": "id", "item": "item"}
EDGES = {"id": "id", "source": "item", "target": "to"}
TABLES = {
    "itemset": LONG | {"class_": "class"},
    "multiset": LONG | {"kind": "multiset"},
    "outcomes": LONG | {"outcome": "outcome"},
    "values": LONG | {"value": "value"},
    "times": LONG | {"time": "time", "max_gap": 2},
    "positions": LONG | {"kind": "sequence", "max_gap": 1},
    "mapped positions": LONG | {"kind": "sequence", "max_gap": 2, "missing": "c", "map": {"groups": {"a": ["b"]}}},
    "taxonomy": LONG | {"map": {"taxonomy": {"top": ["a", "b"]}}, "where": "time>0"},
    "walk": EDGES | {"time": "time"},
    "graph": EDGES | {"kind": "graph"},
    "segments": LONG | {"segment_by": "to", "class_": "class", "outcome": "outcome"},
    "segments with times": LONG | {"segment_by": "class", "time": "time"},
    "segments of rows": {"item": ["item", "class"], "format": "table", "segment_by": "to"},
}


def split(rows, rng, parts=3):
    cuts = [0, *sorted(rng.sample(range(1, len(rows)), parts - 1)), len(rows)]
    return [rows[start:stop] for start, stop in pairwise(cuts)]


def table(path, rows, columns=COLUMNS):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])
    return path


def rows_of(rng):
    """Later rows bring new ids, labels and classes, and more decimals. No record has an edge twice."""
    rows = {}
    for i in range(150):
        record, (a, b) = rng.randrange(5 + i // 6), rng.sample("abcdef"[: 3 + i // 40], 2)
        fine = 0.25 * (i > 100)
        outcome = record + 0.125 * (record > 20)
        row = [record * 7, a, b, rng.randrange(6) + fine, "xyz"[record // 11], outcome, rng.randint(1, 9) + fine]
        rows.setdefault((record, frozenset((a, b))), row)
    return list(rows.values())


def answer(family, folder):
    family.sorted().write(folder / "answer.tsv")
    families = [each for _, each in family.items()] if isinstance(family, vatmine.Segments) else [family]
    holders = [sorted(own.records(each.pattern)) for own in families for each in own.top(3)]
    facts = family.run.data.facts
    return (folder / "answer.tsv").read_text(), holders, facts.records, facts.rows, facts.longest, facts.outcome_total


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_records_added_in_parts_equal_one_reading(kind, tmp_path):
    records, options = sample(kind)
    options["max_size"] = 3
    first, *others = split(records, random.Random(kind))
    vatmine.mine(first, session=tmp_path / "s", store="flat", **options)
    with vatmine.open(tmp_path / "s") as session:
        assert [session.add(part, page_size=256).added for part in others] == list(map(len, others))
        assert answer(session.mine(**options), tmp_path) == answer(vatmine.mine(records, **options), tmp_path)
        assert counts_of(session.family(1)) == mined(first, **options)


@pytest.mark.parametrize("page_size", [64, pytest.param(None, marks=pytest.mark.slow)])
@pytest.mark.parametrize("case", TABLES)
def test_rows_join_their_records_as_in_one_reading(case, page_size, tmp_path, monkeypatch):
    for module in (dataset, growth, labels):
        monkeypatch.setattr(module, "LABELS_A_PAGE", 2 if page_size else 1 << 16)
    monkeypatch.setattr(growth, "MOST_DIRECT", 4)
    rng = random.Random(f"{case} {page_size}")
    paths = [table(tmp_path / f"{i}.csv", part) for i, part in enumerate(split(rows_of(rng), rng, 4))]
    options = TABLES[case] | {"min_count": 2, "max_size": 3}
    before = vatmine.mine(paths[0], session=tmp_path / "s", store="flat", page_size=page_size, **options)
    expected = answer(before, tmp_path)
    with vatmine.open(tmp_path / "s") as session:
        joined = sum(session.add(path, page_size=page_size).joined for path in paths[1:])
        assert (joined > 0) == ("id" in options)
        assert answer(session.family(1), tmp_path) == expected
        assert session.verify() == []
    with pytest.warns(Note, match="also holds the records added"):
        repeated = vatmine.mine(paths[0], session=tmp_path / "s", **options)
    whole = vatmine.mine(paths, **options)
    assert answer(repeated, tmp_path) == answer(whole, tmp_path)
    assert repeated.run.alphabet.counts.tolist() == whole.run.alphabet.counts.tolist()


def test_bins_keep_their_edges_and_classes_go_with_the_new_records(tmp_path):
    first = table(tmp_path / "1.csv", [[age, "x"] for age in range(20)], ["age", "town"])
    more = table(tmp_path / "2.csv", [[age, "x"] for age in (-5, 100, 101)], ["age", "town"])
    before = vatmine.mine(first, bins="age=2", classes=list("ab" * 10), min_count=1, session=tmp_path / "s")
    with vatmine.open(tmp_path / "s") as session:
        with pytest.raises(InputError, match="give those of the new records"):
            session.add(more)
        assert session.add(more, classes=list("acc")).new_labels == 0
        after = session.mine(min_count=1)
    assert counts_of(after).keys() == counts_of(before).keys()
    assert sorted(counts_of(after).values()) == [11, 11, 12, 12, 23]
    assert after.run.data.facts.class_sizes == [11, 10, 2]


def test_dates_keep_their_order_of_day_and_month(tmp_path):
    def dated(name, *rows):
        return table(tmp_path / name, rows, ["id", "item", "time"])

    options = LONG | {"time": "time", "min_count": 1}
    paths = [dated("1.csv", [1, "a", "25/02/2020"]), dated("2.csv", [1, "b", "01/03/2020"])]
    vatmine.mine(paths[0], session=tmp_path / "s", **options)
    with vatmine.open(tmp_path / "s") as session:
        with pytest.raises(InputError, match="like those before"):
            session.add(dated("3.csv", [1, "c", "03/25/2020"]))
        session.add(paths[1])
        assert counts_of(session.mine(min_count=1)) == mined(paths, **options)


def test_what_is_refused_changes_nothing(tmp_path, monkeypatch):
    row = [1, "a", "b", 0, "x", 1, 1]
    first = table(tmp_path / "1.csv", [row])
    vatmine.mine(first, session=tmp_path / "s", min_count=1, outcome="outcome", **TABLES["itemset"])
    new = table(tmp_path / "2.csv", [[2, *row[1:]]])
    with vatmine.open(tmp_path / "s") as session:
        keys = sorted(session.storage.keys())
        for data, options, cause in [
            (first, {}, "already in the session"),
            (shutil.copy(first, tmp_path / "copy.csv"), {}, "already in the session, as"),
            ([new, new], {}, "already in the session"),
            (table(tmp_path / "3.csv", [[1, "a", "b", 0, "y", 1, 1]]), {}, "id '1' has another class"),
            (table(tmp_path / "4.csv", [[1, "a", "b", 0, "x", 2, 1]]), {}, "id '1' has another outcome"),
            (new, {"item": "to"}, "differs from how"),
            ({"id": [1], "item": ["a"], "class": ["x"], "outcome": [1]}, {}, "its ids are numbers"),
            (new, {"cluster": "nowhere"}, "is for a search"),
        ]:
            with pytest.raises(InputError, match=cause):
                session.add(data, **options)
        with pytest.raises(InputError, match="has grown"):
            session.add(table(first, [row, row]))
        assert sorted(session.storage.keys()) == keys
        assert session.add(new, **LONG).records == 2
    vatmine.mine(first, session=tmp_path / "parts", min_count=1, segment_by="id", **LONG | {"id": "to"})
    monkeypatch.setattr(adding, "MOST_SEGMENTS", 1)
    with vatmine.open(tmp_path / "parts") as session:
        with pytest.raises(InputError, match="more than 1 segments"):
            session.add(new)
        assert session.family().names == ["1"] and session.data.facts.records == 1


def test_the_traces_of_another_log_are_new_records(tmp_path):
    paths = [tmp_path / "1.xes", tmp_path / "2.xes"]
    for path, names in zip(paths, ("abx", "ca"), strict=True):
        traces = (f'<trace><event><string key="concept:name" value="{name}"/></event></trace>' for name in names)
        path.write_text(f"<log>{''.join(traces)}</log>")
    options = {"where": "concept:name!=x", "min_count": 1}
    vatmine.mine(paths[0], session=tmp_path / "s", **options)
    with vatmine.open(tmp_path / "s") as session:
        assert session.add(paths[1]).added == 2
        assert answer(session.mine(min_count=1), tmp_path) == answer(vatmine.mine(paths, **options), tmp_path)


def test_new_ids_touch_no_stored_record(tmp_path, monkeypatch):
    paths = [table(tmp_path / f"{k}.csv", [[i, i % 5] for i in range(k, k + 200)], COLUMNS[:2]) for k in (0, 200)]
    vatmine.mine(paths[0], session=tmp_path / "s", min_count=1, page_size=64, store="flat", **LONG)
    with vatmine.open(tmp_path / "s") as session:
        read, get = [], session.storage.get
        monkeypatch.setattr(session.storage, "get", lambda key: read.append(key) or get(key))
        assert session.add(paths[1]).added == 200
    assert set(read) == {"data/labels/0"}


def test_a_stopped_run_resumes_on_the_records_as_they_were(tmp_path):
    records, options = sample("itemset")
    vatmine.mine(records[:30], session=tmp_path / "s", min_count=30)
    with vatmine.open(tmp_path / "s") as session:
        with pytest.raises(Stopped):
            session.mine(time_limit=1e-9, **TINY, **options)
        session.add(records[30:])
        states = [(run["state"], run["records"]) for run in session.info()["runs"]]
        assert states == [("complete", 30), ("stopped", 30)]
        with pytest.warns(Note, match="covers the 30 records"):
            assert counts_of(session.resume()) == mined(records[:30], **options)


@pytest.mark.parametrize("kind", ["itemset", "tree"])
def test_a_session_of_format_1_grows(kind, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, [each for each in archive if f"{kind}-lmdb" in each.name], filter="data")
    folder, (more, _) = tmp_path / f"{kind}-lmdb", sample(kind, 10)
    with vatmine.open(folder / "session") as session:
        before, gains = counts_of(session.family(1)), mined(more, kind=kind, min_count=1, max_size=2)
        session.add(more)
        after = counts_of(session.mine(kind=kind, min_count=4, max_size=2))
        assert after.keys() & before.keys() & gains.keys()
        assert all(after[each] == before[each] + gains.get(each, 0) for each in after.keys() & before.keys())
        session.resume(run=2).sorted().write(folder / "now.jsonl")
    assert (folder / "now.jsonl").read_text() == (folder / "2.jsonl").read_text()


@pytest.mark.slow
def test_the_commands(tmp_path):
    (tmp_path / "1.dat").write_text("1 2\n1 3\n")
    (tmp_path / "2.dat").write_text("1 2\n")
    run = {"cwd": tmp_path}
    command("mine", "1.dat", "--min-count", 2, "--session", "s", **run)
    assert summary_of("add", "s", "2.dat", **run)["records"] == 3
    assert summary_of("mine", "s", "--min-count", 2, **run)["patterns"] == 3
    assert "on the 2 records up to 1.dat" in command("info", "s", **run).stdout
    assert "--run N" in command("drop", "s", status=2, **run).stderr
    assert "dropped run 1" in command("drop", "s", "--run", 1, **run).stderr
