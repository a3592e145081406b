"""What a session answers without a search or a scan: runs that others cover, and look-ups in the labels' VATs."""

import pytest
from samples import EVERY_KIND, sample
from support import counts_of, mined

import vatmine
from vatmine.session import indexing
from vatmine.storage import label_vats
from vatmine.storage.session import recode

pytestmark = pytest.mark.filterwarnings("ignore::vatmine.errors.Note")


def sources(session):
    return [run["answered_from"] for run in session.info()["runs"]]


@pytest.mark.parametrize("only", [None, "closed", "generators", "maximal"])
@pytest.mark.parametrize(
    "kind", ["itemset", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("sequence", "tree", "graph"))]
)
def test_a_higher_threshold_is_answered_from_a_stored_run(kind, only, tmp_path):
    records, options = sample(kind)
    classes, options = ["x", "y"] * 20 if kind == "itemset" else None, options | {"only": only, "max_size": 3}
    higher = options | {"min_count": 22 if kind == "itemset" else 10}
    vatmine.mine(records, classes=classes, session=tmp_path / "s", store="flat", **options)
    with vatmine.open(tmp_path / "s") as session:
        session.mine(**higher).sorted().write(tmp_path / "reused.tsv")
        assert sources(session) == [None, None if only == "maximal" else 1]
        session.drop(1)
        assert len(session.family(2)) > 0 and session.verify() == []
    vatmine.mine(records, classes=classes, **higher).sorted().write(tmp_path / "mined.tsv")
    assert (tmp_path / "reused.tsv").read_text() == (tmp_path / "mined.tsv").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "reading", "asked"),
    [
        ("itemset", {"outcomes": [i / 4 for i in range(40)]}, {"sort_by": "impact"}),
        ("itemset", {"classes": ["x", "y"] * 20}, {"target_class": "y", "include": "a", "exclude": "b"}),
        ("itemset", {"map": {"taxonomy": {"top": ["a", "b"]}}}, {"only": "closed"}),
        ("sequence", {}, {"occurrences": True, "starts_with": "a"}),
        ("graph", {}, {"max_hops": 2, "max_size": 2}),
    ],
)
def test_a_covered_run_keeps_its_other_options(kind, reading, asked, tmp_path):
    records, options = sample(kind)
    vatmine.mine(records, session=tmp_path / "s", **options, **reading, **asked)
    higher = options | asked | {"min_count": 12}
    with vatmine.open(tmp_path / "s") as session:
        reused, searched = session.mine(**higher), vatmine.mine(records, **reading, **higher)
        assert sources(session) == [None, 1]
        assert len(reused) > 0 and list(reused.sorted()) == list(searched.sorted())
        for family, name in ((reused, "reused.tsv"), (searched, "mined.tsv")):
            family.sorted().write(tmp_path / name)
    assert (tmp_path / "reused.tsv").read_text() == (tmp_path / "mined.tsv").read_text()


def test_only_a_run_that_holds_the_whole_answer_is_used(tmp_path):
    records, _ = sample("itemset")
    vatmine.mine(records[:30], session=tmp_path / "s", store="flat", min_count=5, min_size=2, max_size=3)
    with vatmine.open(tmp_path / "s") as session:
        for options in (
            {"min_support": 0.2, "min_size": 3, "max_size": 3},
            {"min_count": 8, "min_size": 2},
            {"min_count": 6, "max_size": 2},
            {"min_count": 4, "min_size": 2, "max_size": 3},
            {"min_count": 9, "min_size": 2, "only": "closed"},
            {"min_count": 9, "min_size": 2, "top": 5},
        ):
            assert counts_of(session.mine(**options)) == mined(records[:30], **options)
        session.add(records[30:])
        assert counts_of(session.mine(min_count=9, min_size=2)) == mined(records, min_count=9, min_size=2)
        assert sources(session) == [None, 1, *[None] * 6]


@pytest.fixture
def small_stripes(monkeypatch):
    monkeypatch.setattr(indexing, "LONGEST_STRIPE", 60)
    monkeypatch.setattr(label_vats, "ENTRIES_A_PAGE", 7)


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_look_ups_in_the_vats_equal_a_scan(kind, tmp_path, small_stripes):
    records, options = sample(kind)
    scanned = vatmine.mine(records, max_size=3, **options)
    family = vatmine.mine(records, session=tmp_path / "s", store="flat", page_size=64, kind=kind, min_count=39)
    assert not family.run.session.manifest.stripes
    with vatmine.open(tmp_path / "s") as session:
        db = session.db(kind=kind, min_count=1)
        for each in list(scanned.sorted())[:: len(scanned) // 8]:
            assert family.count(each.pattern) == db.vat(db.id_of(each.pattern)).count == each.count
            assert family.records(each.pattern) == scanned.records(each.pattern)
    assert len(family.run.session.manifest.stripes) > 1


@pytest.mark.slow
def test_edges_that_stand_for_paths_are_not_looked_up(tmp_path):
    records, _ = sample("graph")
    options = {"kind": "graph", "max_hops": 2, "max_size": 1}
    family = vatmine.mine(records, session=tmp_path / "s", page_size=64, min_count=40, **options)
    found = mined(records, min_count=1, **options)
    assert found and {pattern: len(family.records(pattern)) for pattern in found} == found


def test_vats_serve_later_processes_and_grow_with_the_records(tmp_path, small_stripes, monkeypatch):
    monkeypatch.setattr(recode, "MOST_DIRECT", 4)
    rows = {"id": list(range(300)) * 2, "item": [f"a{i % 7}" for i in range(300)] + [f"b{i % 11}" for i in range(300)]}
    holders = list(range(0, 300, 77))
    options = {"id": "id", "item": "item", "min_count": 40, "page_size": 64}
    vatmine.mine(rows, session=tmp_path / "s", **options)
    with vatmine.open(tmp_path / "s", read_only=True) as session:
        assert session.family().count(["a0", "b0"]) == 4 and not session.manifest.stripes
    with vatmine.open(tmp_path / "s") as session:
        assert session.family().records(["a0", "b0"]) == holders
        before = session.manifest.stripes
    with vatmine.open(tmp_path / "s") as session:
        read, get = [], session.storage.get
        monkeypatch.setattr(session.storage, "get", lambda key: read.append(key) or get(key))
        assert session.family().count(["a0", "b0"]) == 4
        assert not [key for key in read if key.startswith("data/records/")]
        session.add({"id": [7, 900, 900], "item": ["b0", "a0", "b0"]})
        assert session.mine(min_count=40).records(["a0", "b0"]) == [0, 7, *holders[1:], 900]
        assert session.family(1).records(["a0", "b0"]) == holders
        session.drop(1)
        assert sum(stripe not in session.manifest.stripes for stripe in before) == 1
        assert session.family().count(["a0", "b0"]) == 6 and session.verify() == []
