import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vatmine.storage.backends import open_storage
from vatmine.storage.sort import Sorter, order, prepare_sort, sort_numbers
from vatmine.vat.bulk.sort import sort_words
from vatmine.vat.texts import Texts, texts_of

PIECES = st.sampled_from([b"\0", b"\1", b"\x7f", b"\x80", b"\xff", b"\xff" * 8, b"\0" * 7, b"shared" * 50])
ROWS = st.lists(st.lists(PIECES, max_size=6).map(b"".join), max_size=80)
SHAPES = {
    "random": lambda chance: chance.randbytes(chance.randrange(40)),
    "equal": lambda chance: b"the same row",
    "empty": lambda chance: b"",
    "duplicates": lambda chance: b"row %d" % chance.randrange(20),
    "long prefixes": lambda chance: chance.choice([b"a", b"b"]) * 300 + chance.randbytes(3),
    "nested": lambda chance: b"\0" * chance.randrange(600),
    "two letters": lambda chance: bytes(chance.choices(b"\0\xff", k=30)),
    "some huge": lambda chance: chance.randbytes(50_000 if chance.random() < 0.002 else 5),
}


def through(rows, memory, store, batch=97):
    with Sorter(lambda: store, memory) as sorter:
        whole = texts_of(rows)
        for at in range(0, len(rows), batch):
            sorter.add(Texts(whole.starts[at : at + batch + 1], whole.data))
        return [row for part in list(sorter.sorted()) for row in part.tolist()]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(ROWS, st.sampled_from([1, 600, 5000]))
def test_rows_sort_as_python_sorts_them(rows, memory):
    places = order(texts_of(rows))
    assert places.tolist() == sorted(range(len(rows)), key=rows.__getitem__)
    assert texts_of(rows).take(places).tolist() == sorted(rows)
    assert through(rows, memory, open_storage("memory", None)) == sorted(rows)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("memory", [8000, 1 << 24])
def test_awkward_shapes(shape, memory):
    chance, store = random.Random(1), open_storage("memory", None)
    rows = [SHAPES[shape](chance) for _ in range(3000)]
    assert through(rows, memory, store) == sorted(rows)
    assert not list(store.keys())


@pytest.mark.parametrize("distinct", [1, 3, 1 << 62])
def test_the_kernels_integer_sort(distinct):
    words = np.random.default_rng(1).integers(-distinct, distinct, 2000)
    expected = np.sort(words)
    sort_words(words)
    assert np.array_equal(words, expected)


def test_a_budget_beyond_the_machine_is_not_reserved():
    assert through([b"b", b"a"], 1 << 50, None) == [b"a", b"b"]


def test_threads_give_the_same_order():
    numbers = np.random.default_rng(1).integers(0, 1000, (300_000, 3)).astype(">u4")
    rows = Texts(np.arange(len(numbers) + 1) * 12, numbers.view(np.uint8).ravel())
    assert np.array_equal(order(rows, threads=2), np.lexsort(numbers.T[::-1]))


def test_take_refuses_a_row_that_is_not_there():
    with pytest.raises(IndexError):
        texts_of([b"a"]).take(np.array([1]))


def test_scratch_is_not_opened_if_all_fits():
    with Sorter(lambda: pytest.fail("opened"), 1 << 20) as sorter:
        sorter.add(texts_of([b"b", b"a"]))
        assert [part.tolist() for part in sorter.sorted()] == [[b"a", b"b"]]


def test_sorters_share_a_store_and_clean_up_when_left_early():
    store, rows = open_storage("memory", None), [b"%d" % i for i in range(3000)]
    with Sorter(lambda: store, 4000) as early:
        early.add(texts_of([b"other"] * 3000))
        assert next(early.sorted()).at(0) == b"other"
        assert through(rows, 4000, store) == sorted(rows)
        assert list(store.keys())
    assert not list(store.keys())


@pytest.mark.skipif(sys.platform != "linux", reason="measures through /proc")
def test_it_stays_within_its_memory(tmp_path):
    script = """
import sys, numpy as np
from vatmine.buffer import system
from vatmine.storage.backends import open_storage
from vatmine.storage.sort import Sorter, order
from vatmine.vat.bulk.sort import sort_words
from vatmine.vat.texts import Texts
store, chance = open_storage("flat", sys.argv[1], durable=False), np.random.default_rng(1)
rows = lambda width: Texts(np.arange(0, 100_001, width), chance.integers(0, 256, 100_000, np.uint8))
order(rows(4))
before = system.resident()
open("/proc/self/clear_refs", "w").write("5")
with Sorter(lambda: store, 16 << 20) as sorter:
    for width in [1000] * 200 + [4] * 50:
        sorter.add(rows(width))
    assert sum(len(part.data) for part in sorter.sorted()) == 250 * 100_000
print(system.peak_resident() - before)
"""
    prepare_sort()
    assert int(subprocess.check_output([sys.executable, "-c", script, tmp_path])) < 17 << 20


@pytest.mark.parametrize("width", [0, 1, 9, 12, 13, 24, 25, 50, 52, 63])
def test_numbers_of_any_width_are_sorted_stably(width):
    draw = np.random.default_rng(width)
    numbers = draw.choice(draw.integers(0, (1 << width) - 1, 700, endpoint=True), 3000) + (width < 63) * 12345
    expected = np.argsort(numbers, kind="stable")
    in_place = numbers.copy()
    assert sort_numbers(in_place).tolist() == expected.tolist()
    assert in_place.tolist() == numbers[expected].tolist()
