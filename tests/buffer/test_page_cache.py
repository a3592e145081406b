import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from vatmine.buffer.cache import ENTRY, PageCache


def cache_of(pages, disk):
    return PageCache(pages * (1000 + ENTRY), disk.__getitem__, disk.__setitem__)


def test_the_least_recently_used_page_is_spilled_once():
    disk = {}
    cache = cache_of(2, disk)
    cache.put("a", b"a" * 1000)
    cache.put("b", np.zeros(125))
    cache.get("a")
    cache.put("c", bytes(1000), dirty=False)
    assert list(disk) == ["b"]
    assert len(cache.get("b")) == 125
    cache.get("a")
    cache.put("d", bytes(1000))
    assert list(disk) == ["b", "a"]
    assert (cache.hits, cache.misses, cache.evictions, cache.spilled_bytes) == (1, 2, 4, 2000)


def test_an_oversized_page_is_written_through_and_replaces_the_old_one():
    disk = {}
    cache = cache_of(1, disk)
    cache.put("a", b"old")
    cache.put("a", bytes(5000))
    assert cache.get("a") == disk["a"] == bytes(5000)
    assert cache.used == 0


def test_a_discarded_page_is_never_spilled():
    disk = {}
    cache = cache_of(1, disk)
    cache.put("a", bytes(1000))
    cache.discard(["a", "unknown"])
    cache.put("b", bytes(1000))
    assert not disk


def test_a_failed_spill_loses_no_page():
    def refuse(key, page):
        raise OSError

    cache = PageCache(1000 + ENTRY, {}.__getitem__, refuse)
    cache.put("a", bytes(1000))
    with pytest.raises(OSError):
        cache.put("b", bytes(1000))
    assert cache.get("a") == bytes(1000)


def test_a_slow_load_does_not_replace_a_newer_page():
    def load(key):
        cache.put(key, b"new")
        return b"old"

    cache = PageCache(1000, load, {}.__setitem__)
    cache.get("a")
    assert cache.get("a") == b"new"


def test_threads_read_what_they_put():
    cache = cache_of(5, {})

    def work(thread):
        chance, mine = random.Random(thread), {}
        for _ in range(1000):
            key = f"{thread}/{chance.randrange(9)}"
            if key in mine:
                assert cache.get(key) == mine[key]
            mine[key] = chance.randbytes(chance.randrange(2000))
            cache.put(key, mine[key])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert cache.evictions and cache.used <= cache.capacity
