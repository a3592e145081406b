"""The calling convention, the machine operations, and loading."""

import ctypes
import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vatmine.vat.jit import F64, I16, I32, I64, U8, cache, convention, kernel, keys, loader, ops, prepare

WORDS = st.integers(-(2**63), 2**63 - 1)


class Inner(NamedTuple):
    small: U8
    share: float


class Outer(NamedTuple):
    flag: bool
    inner: Inner
    short: I16


@kernel
def unpack(number: int, outer: Outer, out: F64) -> int:
    out[0], out[1], out[2], out[3] = outer.flag, outer.inner.small[1], outer.inner.share, outer.short[0]
    out[4] = len(outer.inner.small)
    return number


@kernel
def bitwise(bits: int, mask: int, out: I64) -> None:
    out[0], out[1], out[2] = ops.popcount(bits), ops.lowest_bit(bits), ops.bit_length(bits)
    out[3], out[4] = ops.shift_right(bits, 1 + (mask & 31)), ops.extract_bits(bits, mask >> 1 & 2**62 - 1)


@kernel
def lanewise(values: I32, bits: int, least: int) -> int:
    lanes = ops.keep_lanes(ops.load_lanes(values, 1) + ops.splat(3), bits)
    ops.store_lanes(values, 0, lanes)
    ops.copy(values, 2, values, 0, 9)
    ops.clear(values, 4, 2)
    return ops.sum_lanes(lanes) * 2**16 + ops.lanes_at_least(lanes, least) + int(ops.as_u8(values)[5])


@kernel
def tick_twice(words: I64) -> int:
    first = ops.ticks()
    ops.as_f64(words)[0] = 0.5
    return ops.ticks() - first


@kernel
def is_even(n: int) -> bool:
    return n == 0 or is_odd(n - 1)


@kernel
def is_odd(n: int) -> bool:
    return n != 0 and is_even(n - 1)


@kernel
def factorial(n: int) -> int:
    return n * factorial(n - 1) if n else 1


@pytest.fixture(scope="module", autouse=True)
def _compiled_together():
    prepare([unpack, bitwise, lanewise, tick_twice, is_even, factorial])


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_home", lambda: tmp_path)
    monkeypatch.setattr(cache, "folder", lambda: tmp_path)
    return tmp_path


def test_every_type_of_argument_arrives():
    outer, out = Outer(True, Inner(np.array([1, 2, 255], np.uint8)[1:], -0.25), np.array([-7], np.int16)), np.zeros(5)
    assert unpack(-(2**63), outer, out) == -(2**63)
    assert out.tolist() == [1, 255, -0.25, -7, 2]


@pytest.mark.parametrize("out", [np.zeros(5, np.int32), np.zeros(10, np.int64)[::2], [0] * 5])
def test_another_sort_of_array_is_refused(out):
    with pytest.raises(TypeError, match="contiguous array of int64"):
        bitwise(1, 1, out)


@settings(derandomize=True, deadline=None)
@given(WORDS, WORDS)
def test_bit_operations_mean_what_their_python_does(bits, mask):
    compiled, plain = np.zeros(5, np.int64), np.zeros(5, np.int64)
    bitwise(bits, mask, compiled)
    bitwise.function(bits, mask, plain)
    assert compiled.tolist() == plain.tolist()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-999, 999), min_size=17, max_size=17), st.integers(0, 2**16 - 1), st.integers(-999, 999))
def test_array_operations_mean_what_their_python_does(values, bits, least):
    compiled, plain = np.array(values, np.int32), np.array(values, np.int32)
    assert lanewise(compiled, bits, least) == lanewise.function(plain, bits, least)
    assert compiled.tolist() == plain.tolist()


def test_the_clock_does_not_go_back_and_words_can_be_floats():
    words = np.zeros(1, np.int64)
    assert tick_twice(words) >= 0 and words.view(np.float64)[0] == 0.5


def test_kernels_recurse():
    assert (factorial(10), is_even(10), is_even(7)) == (math.factorial(10), True, False)


def test_python_cannot_call_a_kernel_that_returns_a_float():
    @kernel
    def half(n: int) -> float:
        return n / 2

    with pytest.raises(TypeError, match="must return an int or nothing"):
        half(1)


def test_a_kernel_that_needs_numba_at_run_time_is_refused():
    @kernel
    def gamma(x: float) -> int:
        return int(math.gamma(x))

    with pytest.raises(RuntimeError, match="needs numba_gamma"):
        gamma(4.0)


def test_an_unknown_layout_of_arrays_is_refused(monkeypatch):
    monkeypatch.setattr(convention, "DATA_OFFSET", convention.DATA_OFFSET + ctypes.sizeof(ctypes.c_void_p))
    with pytest.raises(RuntimeError, match="layout"):
        loader._link.__wrapped__(keys.symbol_of(factorial))


def test_a_file_without_its_symbol_is_refused(request):
    code = cache.fetch(keys.symbol_of(factorial))
    request.getfixturevalue("own_cache")
    cache.store("another", code)
    with pytest.raises(RuntimeError, match="does not hold its kernel"):
        loader._link("another")


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"x" + data[1:], lambda data: b""])
def test_a_damaged_file_is_a_miss(own_cache, damage):
    cache.store("name", b"machine code")
    assert cache.fetch("name") == b"machine code"
    (own_cache / "name").write_bytes(damage((own_cache / "name").read_bytes()))
    assert cache.fetch("name") is None


def test_writers_with_one_process_id_do_not_collide(own_cache):
    files = {f"name{n}": bytes([n]) * 50_000 for n in range(100)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(cache.store, files, files.values()))
    assert {path.name: cache.fetch(path.name) for path in own_cache.iterdir()} == files
