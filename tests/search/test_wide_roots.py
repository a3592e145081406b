"""A root class with many labels that does not fit an arena is searched a range of labels at a time."""

import random

import pytest
from support import mined

from vatmine.storage.search.db import SearchDB
from vatmine.vat.search import sieve


def records_of(kind):
    rng, records = random.Random(kind), []
    for _ in range(300):
        start = rng.randrange(100)
        trail = [f"v{start + step}" for step in sorted(rng.sample(range(7), 4))] + [f"rare{rng.random()}"]
        records.append([(trail[i], trail[i + 1], i) for i in range(4)] if kind == "walk" else trail)
    return records


@pytest.mark.parametrize("kind", ["sequence", "multiset", pytest.param("walk", marks=pytest.mark.slow)])
@pytest.mark.parametrize("query", [{}, {"only": "closed"}, {"only": "maximal"}, {"order": "breadth"}])
def test_no_child_of_the_root_becomes_an_entry(kind, query, monkeypatch):
    records = records_of(kind)
    wanted = mined(records, kind=kind, min_count=2, **query)
    entries, steps = [], SearchDB.steps
    monkeypatch.setattr(sieve, "WIDE", 50)
    monkeypatch.setattr(SearchDB, "steps", lambda db, ids, *more: entries.append(ids) or steps(db, ids, *more))
    assert mined(records, kind=kind, min_count=2, arena_size=12_000, page_size=2000, threads=1, **query) == wanted
    assert len(wanted) > 100 and len({ids.first for ids in entries if not ids.table}) > 3
    assert len({ids.table for ids in entries}) < 10  # one may have been paused
