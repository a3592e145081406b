"""What every kind gets from the engine: the answer depends on no store, order, algorithm or persistence."""

import pytest
from samples import KINDS, sample
from support import TINY, counts_of, mined

import vatmine
from vatmine.storage import Persistence
from vatmine.storage.backends import STORES


@pytest.mark.parametrize("kind", KINDS)
def test_the_answer_is_the_same_however_it_is_searched(kind):
    records, options = sample(kind)
    options["max_size"] = 4
    wanted = mined(records, **options)
    assert len(wanted) > 5
    assert mined(records, **options, order="breadth") == wanted
    assert mined(records, **options, threads=1, quantum=1) == wanted
    assert mined(records, **options | {"max_size": 3}, algorithm="apriori") == mined(
        records, **options | {"max_size": 3}
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
def test_top_is_the_start_of_the_sorted_family(kind, only):
    records, options = sample(kind, 20)
    every = vatmine.mine(records, **options, only=only, min_size=2).sorted()
    if only != "maximal" and len(every) >= 7:
        del options["min_count"]
    assert list(vatmine.mine(records, **options, only=only, min_size=2, top=7).sorted()) == list(every)[:7]


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("persistence", [None, *Persistence])
def test_every_store_and_persistence(store, persistence, tmp_path):
    records, options = sample("itemset", 20)
    session = None if store == "memory" else tmp_path / "run"
    tuning = TINY | {"page_size": 400, "buffer_size": 1 << 20 if persistence == "volatile" else 0}
    family = vatmine.mine(
        records, **options, **tuning, max_size=3, store=store, persistence=persistence, session=session
    )
    assert counts_of(family) == mined(records, **options, max_size=3)
    assert (family.summary.spilled_bytes > 0) == (
        persistence in (None, "buffered") or (not session and persistence != "volatile")
    )


def test_top_stops_short_of_an_explosion():
    """Just below the last closed tree's count, each subset of 40 leaves is frequent."""
    star = {"labels": list(range(41)), "parents": [-1] + [0] * 40}
    records = [{"labels": [label], "parents": [-1]} for label in "a" * 100 + "b" * 99 + "c" * 61 + "e" * 61] + [
        star
    ] * 60
    pair = {"labels": ["c", "d"], "parents": [-1, 0]}  # d alone is not closed, so the first attempt falls short
    family = vatmine.mine(records + [pair] * 80, top=5, only="closed", time_limit=60)
    assert sorted(each.count for each in family) == [61, 80, 99, 100, 141]
