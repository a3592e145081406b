"""Labels beyond memory give the answers that labels within it give."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import vatmine
from vatmine.run import alphabet, resources
from vatmine.search import top_k
from vatmine.session import stages
from vatmine.storage.backends.memory import MemoryStorage
from vatmine.storage.session import companions, dataset, recode, spilled_labels, subsets
from vatmine.storage.session.dataset import Dataset
from vatmine.storage.session.labels import LabelRoom
from vatmine.vat.records import Batch, Records, Shape
from vatmine.vat.texts import texts_of

pytestmark = pytest.mark.slow


def baskets(seed, number=300):
    draw = random.Random(seed)
    return [
        [*draw.sample("abcdef", 2), f"rare-{draw.randrange(400)}", f"https://example.org/{i}"] for i in range(number)
    ]


def batches(records, step):
    for first in range(0, len(records), step):
        part = records[first : first + step]
        labels = [label.encode() for record in part for label in record]
        starts = np.cumsum([0, *map(len, part)])
        yield Batch(Records(starts, np.arange(len(labels), dtype=np.int32)), texts_of(labels))


def written(records, memory, step=7, scratch=None):
    room = LabelRoom(memory, lambda: scratch or MemoryStorage())
    return Dataset.write(MemoryStorage(), "", Shape.ITEMS, batches(records, step), room)


@pytest.fixture
def tiny_pages(monkeypatch):
    monkeypatch.setattr(spilled_labels, "LARGEST_PAGE", 500)
    monkeypatch.setattr(dataset, "HELD_LABELS", 100)
    monkeypatch.setattr(subsets, "HELD_LABELS", 100)
    monkeypatch.setattr(subsets, "HELD_TEXT", 0)
    monkeypatch.setattr(recode, "MOST_DIRECT", 0)


@pytest.fixture
def spilling(monkeypatch, tiny_pages):
    """Calling it makes every later reading spill."""
    whole = Dataset.write.__func__

    def write(cls, storage, prefix, shape, parts, room):
        return whole(cls, storage, prefix, shape, parts, replace(room, memory=1000))

    return lambda: monkeypatch.setattr(Dataset, "write", classmethod(write))


@pytest.mark.parametrize("memory", [1, 3000, 12_000])
def test_a_spilled_dictionary_holds_each_label_once_with_its_count(memory, tiny_pages):
    records, scratch = [*baskets(memory), ["", "a\0", "a", "a", "x" * 3000]], MemoryStorage()
    data = written(records, memory, scratch=scratch)
    labels = [label.decode() for _, texts, _ in data.labels() for label in texts.tolist()]
    counts = [count for _, _, counts in data.labels() for count in counts.tolist()]
    assert len(labels) == data.facts.labels and data.facts.label_cuts
    assert sorted(zip(labels, counts, strict=True)) == sorted(Counter(x for r in records for x in set(r)).items())
    rows = [labels[number] for page in range(data.facts.pages) for number in data.records(page).labels]
    assert rows == [label for record in records for label in record]
    assert set(data.keys()) == set(data.storage.keys()) and not list(scratch.keys())


def test_the_digest_depends_on_the_records_alone(tiny_pages):
    records = baskets(1)
    digest = written(records, 1 << 24, step=50).digest()
    assert written(records, 2000).digest() == digest
    records[5][3], records[6][3] = records[6][3], records[5][3]
    assert written(records, 2000).digest() != digest


def rows_of(family):
    return [(each.pattern, each.count) for each in family.sorted()]


@pytest.mark.parametrize("kind", ["itemset", "sequence"])
def test_mining_a_session_whose_labels_spilled(kind, spilling, tmp_path):
    records, options = baskets(2), {"kind": kind, "min_count": 2, "page_size": 1024}
    expected = rows_of(vatmine.mine(records, **options))
    spilling()
    family = vatmine.mine(records, session=tmp_path / "s", **options)
    assert family.run.data.facts.label_cuts and rows_of(family) == expected
    assert rows_of(vatmine.mine(records, session=tmp_path / "s", **options)) == expected
    with pytest.raises(vatmine.InputError, match=r"the nearest .*example\.org/299"):
        family.containing("example.org/299")
    with pytest.warns(vatmine.Note, match="lacks 1 of the other data's 3 labels, such as 'new'"):
        family.run.on([["a", "new", "https://example.org/7"]])


def test_segments_whose_labels_spilled(spilling, tmp_path):
    lines = (f"{i},{'xy'[i % 2]},{item}" for i, basket in enumerate(baskets(3)) for item in basket)
    (path := tmp_path / "a.csv").write_text("\n".join(["id,shop,item", *lines]))
    options = {"id": "id", "item": "item", "segment_by": "shop", "min_count": 2, "page_size": 1024}
    expected = [rows_of(vatmine.mine(path, **options)[shop]) for shop in "xy"]
    spilling()
    found = vatmine.mine(path, **options)
    assert [rows_of(found[shop]) for shop in "xy"] == expected


def test_adding_to_a_session_whose_labels_spilled(spilling, tmp_path):
    old, new = baskets(5), baskets(6, 400)
    expected = rows_of(vatmine.mine(old + new, min_count=1, max_size=1))
    spilling()
    vatmine.mine(old, session=tmp_path / "s", min_count=2, page_size=1024)
    with vatmine.open(tmp_path / "s") as session:
        session.add(new)
        assert rows_of(session.mine(min_count=1, max_size=1)) == expected


@pytest.mark.parametrize("options", [{}, {"kind": "sequence"}, {"exclude": ["a", "rare-7"]}, {"max_size": 1}])
@pytest.mark.parametrize("top", [3, 40, 700])
def test_a_top_needs_only_its_first_labels(options, top, monkeypatch):
    records = [*baskets(4), ["rare-7", 5, 10]]
    expected = vatmine.mine(records, top=top, **options)
    monkeypatch.setattr(stages, "MANY_LABELS", 0)
    whole = resources.budget_of
    monkeypatch.setattr(resources, "budget_of", lambda asked: replace(whole(asked), labels=20_000 + 230 * top))
    found = vatmine.mine(records, top=top, **options)
    assert len(found.run.alphabet) <= top + 1
    assert (rows_of(found), found.cut_tie) == (rows_of(expected), expected.cut_tie)


@pytest.mark.parametrize("call", [vatmine.mine, vatmine.mine_rules])
def test_a_top_leaves_out_the_tail_unless_it_needs_it(call, monkeypatch):
    records = [[*basket[:2], basket[3]] for basket in baskets(7)]
    options = {"top": 12, "min_size": 2} if call is vatmine.mine else {"top": 12, "sort_by": "count"}
    expected = list(call(records, **options))
    monkeypatch.setattr(top_k, "FEW_LABELS", 20)
    whole = resources.budget_of
    monkeypatch.setattr(resources, "budget_of", lambda asked: replace(whole(asked), labels=20_000))
    assert list(call(records, **options)) == expected and len(expected) == 12


@pytest.mark.parametrize("options", [{}, {"ties": True}, {"only": "generators"}, {"kind": "sequence", "min_size": 2}])
@pytest.mark.parametrize("include", [["rare-7"], ["rare-7", "a"]])
def test_a_top_with_a_label_needs_only_the_labels_beside_it(include, options, monkeypatch, tmp_path):
    records = [*baskets(4), ["rare-7", "a", "b"], ["rare-7", "a", 5]]
    expected = vatmine.mine(records, top=9, include=include, **options)
    monkeypatch.setattr(stages, "MANY_LABELS", 0)
    monkeypatch.setattr(alphabet, "FEW_FREQUENT", 20)
    monkeypatch.setattr(companions, "STRETCH", 100)
    whole = resources.budget_of
    monkeypatch.setattr(resources, "budget_of", lambda asked: replace(whole(asked), labels=20_000))
    vatmine.mine(records, top=9, include=include, session=tmp_path, **options)
    found = vatmine.open(tmp_path).family()
    assert (rows_of(found), found.cut_tie) == (rows_of(expected), expected.cut_tie) and found.run.min_count == 1
    assert found.count(["c", "d"]) == expected.count(["c", "d"])


@pytest.mark.parametrize("store", ["flat", "hdf5"])
def test_trees_whose_labels_spilled_in_other_stores(store, spilling, tmp_path):
    (path := tmp_path / "a.nwk").write_text(
        "".join(f"({b},({d}){c}){a};\n" for a, b, c, d in baskets(8)).replace(":", "")
    )
    options = {"min_count": 2, "page_size": 1024}
    expected = rows_of(vatmine.mine(path, **options))
    spilling()
    vatmine.mine(path, session=tmp_path / "s", store=store, **options)
    with vatmine.open(tmp_path / "s") as session:
        assert session.data.facts.label_cuts and not session.verify()
        assert rows_of(session.family()) == expected
