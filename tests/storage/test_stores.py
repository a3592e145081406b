"""The conformance suite: what every back end of Storage must do."""

import random
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from vatmine.errors import BudgetError, DamageError, InputError, StorageError
from vatmine.storage.backends import STORES, open_storage
from vatmine.storage.backends.lmdb import CHUNK

MB = 1 << 20
on_disk = pytest.mark.parametrize("name", [name for name in STORES if name != "memory"])


@pytest.fixture(params=[(name, durable) for name in STORES for durable in (True, False)], ids=str)
def store(request, tmp_path):
    name, durable = request.param
    with open_storage(name, tmp_path / "store", durable=durable) as opened:
        yield opened


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def test_pages_of_every_size_come_back(store):
    pages = {f"p/{size}": noise(size, size) for size in (0, 1, 50, CHUNK - 1, CHUNK, CHUNK + 1, 2 * CHUNK, 9 * MB)}
    for key, page in pages.items():
        store.put(key, page)
        assert bytes(store.get(key)) == page
    store.commit(b"")
    assert {key: bytes(store.get(key)) for key in store.keys()} == pages
    assert store.manifest() == b""


def test_any_contiguous_buffer_is_copied(store):
    array = np.arange(12, dtype=np.int32).reshape(3, 4)
    expected = array.tobytes()
    for i, page in enumerate([array, array.data, bytearray(expected)]):
        store.put(str(i), page)
    store.put("empty", np.empty((0, 4)))
    array[:] = 0
    assert [bytes(store.get(key)) for key in ["0", "1", "2", "empty"]] == [expected] * 3 + [b""]


def test_keys_are_kept_apart_and_inside_the_folder(store, tmp_path):
    keys = ["a", "A", "a/b", "a+b", "a%2bb", "a.page", "a/", "../up", "/root", "a b", "store.manifest"]
    for key in keys:
        store.put(key, key.encode())
    store.commit(b"m")
    assert sorted(store.keys()) == sorted(keys)
    assert sorted(store.keys("a/")) == ["a/", "a/b"]
    assert all(store.get(key) == key.encode() for key in keys)
    assert {path.name for path in tmp_path.iterdir()} <= {"store"}


def test_a_missing_page_is_damage_but_deleting_it_is_not(store):
    store.delete(["nowhere"])
    with pytest.raises(DamageError, match="nowhere"):
        store.get("nowhere")


def test_deleting_while_listing(store):
    for i in range(300):
        store.put(f"{i % 10 == 0}/{i}", b"x")
    store.commit(b"")
    store.delete(store.keys("False"))
    assert sorted(store.keys()) == sorted(f"True/{i}" for i in range(0, 300, 10))


def test_threads(store):
    def work(thread):
        for i in range(8):
            page = noise(i * 40_000, thread)
            store.put(f"{thread}/{i}", page)
            assert bytes(store.get(f"{thread}/{i}")) == page
            if i % 2:
                store.delete([f"{thread}/{i}"])
        store.commit(b"done")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert len(list(store.keys())) == 16


@on_disk
def test_deleted_space_is_reused_or_freed(name, tmp_path):
    page = memoryview(noise(MB))
    with open_storage(name, tmp_path, durable=False) as store:
        for i in range(60):
            store.put(str(i), page[i * 7919 :])
            store.delete([str(i - 3)])
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 8 * MB


@on_disk
@pytest.mark.parametrize("first", ["reader", "writer"])
def test_a_reader_in_the_same_process_sees_each_commit(name, first, tmp_path):
    with open_storage(name, tmp_path) as store:
        store.commit(b"0")
    opened = {role: open_storage(name, tmp_path, writable=role == "writer") for role in [first]}
    opened |= {role: open_storage(name, tmp_path, writable=role == "writer") for role in {"reader", "writer"} - {first}}
    with opened["reader"] as reader:
        with opened["writer"] as writer:
            writer.put("a", b"page")
            assert reader.manifest() == b"0"
            writer.commit(b"1")
            assert (reader.manifest(), reader.get("a")) == (b"1", b"page")
            for refused in (lambda: reader.put("b", b""), lambda: reader.delete(["a"]), lambda: reader.commit(b"")):
                with pytest.raises(StorageError, match="reading only"):
                    refused()
        assert reader.get("a") == b"page"


@on_disk
def test_a_reader_creates_nothing(name, tmp_path):
    with open_storage(name, tmp_path, writable=False) as reader:
        assert (reader.manifest(), list(reader.keys()), list(tmp_path.iterdir())) == (None, [], [])


def test_the_memory_store_stops_at_its_limit():
    store = open_storage("memory", None, limit=100)
    store.put("a", bytes(60))
    with pytest.raises(BudgetError, match="memory"):
        store.put("b", bytes(60))
    store.delete(["a"])
    store.put("b", bytes(100))
    assert list(store.keys()) == ["b"]


def test_an_unknown_store_is_refused(tmp_path):
    with pytest.raises(InputError, match="lmdb, hdf5, flat, memory"):
        open_storage("tape", tmp_path)


KEYS = st.sampled_from(["a", "a/1", "a/10", "b/1", "B/1"])


class Machine(RuleBasedStateMachine):
    """A store behaves as a dictionary; closing it may lose only pages that no commit followed."""

    def __init__(self, name):
        super().__init__()
        self.name, self.folder = name, Path(tempfile.mkdtemp())
        self.store = open_storage(name, self.folder)
        self.pages, self.committed, self.manifest = {}, set(), None

    @rule(key=KEYS, size=st.sampled_from([0, 50, 5000, CHUNK, 300_000]), seed=st.integers(0, 9))
    def put(self, key, size, seed):
        self.delete([key])
        self.pages[key] = noise(size, seed)
        self.store.put(key, self.pages[key])

    @rule(keys=st.lists(KEYS, max_size=3))
    def delete(self, keys):
        self.store.delete(keys)
        self.pages = {key: page for key, page in self.pages.items() if key not in keys}
        self.committed -= set(keys)

    @rule(manifest=st.binary(max_size=9))
    def commit(self, manifest):
        self.store.commit(manifest)
        self.committed, self.manifest = set(self.pages), manifest

    @precondition(lambda self: self.name != "memory")
    @rule()
    def reopen(self):
        self.store.close()
        self.store = open_storage(self.name, self.folder)
        kept = set(self.store.keys())
        assert self.committed <= kept
        self.pages = {key: self.pages[key] for key in kept}

    @invariant()
    def agrees(self):
        assert {key: bytes(self.store.get(key)) for key in self.store.keys()} == self.pages
        assert sorted(self.store.keys("a/1")) == sorted(key for key in self.pages if key.startswith("a/1"))
        assert self.store.manifest() == self.manifest

    def teardown(self):
        self.store.close()
        shutil.rmtree(self.folder)


@pytest.mark.parametrize("name", STORES)
def test_state_machine(name):
    quick = settings(max_examples=15, stateful_step_count=25, derandomize=True, deadline=None)
    run_state_machine_as_test(lambda: Machine(name), settings=quick)
