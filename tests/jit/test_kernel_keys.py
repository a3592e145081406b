"""The cache key changes with all that the machine code depends on, and with nothing else."""

import enum
import subprocess
import sys
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pytest

from vatmine.vat.jit import I32, I64, inline, kernel, keys


def defined(body, hint=int, decorator=kernel, **scope):
    scope |= {"Hint": hint, "__name__": "__main__"}
    exec(f"def f(x: Hint) -> int: return {body}", scope)
    return decorator(scope["f"])


def module(**attributes):
    made = ModuleType("settings")
    vars(made).update(attributes)
    return made


def table(n):
    values = np.zeros(5000, np.int64)
    values[2500] = n
    return values


def closure(n):
    @kernel
    def f(x: int) -> int:
        return x + n

    return f


def pair(n):
    return NamedTuple("Pair", [("a", int), ("b", [I32, I64][n])])


VARIANTS = {
    "literal": lambda n: defined(f"x + {n}"),
    "global": lambda n: defined("x + N", N=n),
    "type of a global": lambda n: defined("x + N", N=[np.int32(1), np.uint32(1)][n]),
    "closure": closure,
    "attribute": lambda n: defined("x + m.N", m=module(N=n)),
    "attribute of an attribute": lambda n: defined("x + m.inner.N", m=module(inner=module(N=n))),
    "callee": lambda n: defined("g(x)", g=closure(n)),
    "callee in a module": lambda n: defined("m.g(x)", m=module(g=defined("m.N", m=module(N=n)))),
    "inlining": lambda n: defined("g(x)", g=defined("x", decorator=[kernel, inline][n])),
    "plain function": lambda n: defined("g(x)", g=closure(n).function),
    "inner function": lambda n: defined("(lambda: N)()", N=n),
    "large array": lambda n: defined("T[x]", T=table(n)),
    "array in a tuple": lambda n: defined("T[0][x]", T=(table(n), 1)),
    "enumeration": lambda n: defined("x + E.A", E=enum.IntEnum("E", {"A": n})),
    "parameter": lambda n: defined("len(x)", hint=[I32, I64][n]),
    "field of a parameter": lambda n: defined("x.a", hint=pair(n)),
    "postponed annotation": lambda n: defined("x.a", decorator=postponed, P=pair(n)),
}


def postponed(function):
    function.__annotations__ = {"x": "P", "return": "int"}
    return kernel(function)


@pytest.mark.parametrize("make", VARIANTS.values(), ids=VARIANTS)
def test_the_key_follows(make):
    assert keys.symbol_of(make(0)) == keys.symbol_of(make(0)) != keys.symbol_of(make(1))


def test_an_unused_attribute_is_not_in_the_key():
    first, second = (defined("m.N", m=module(N=1, OTHER=n)) for n in range(2))
    assert keys.symbol_of(first) == keys.symbol_of(second)


def test_modules_may_hold_each_other():
    made = module(N=1)
    made.m = made
    assert keys.symbol_of(defined("m.N", m=made)) != keys.symbol_of(defined("m.N", m=module(N=2)))


@pytest.mark.parametrize(
    "name, value",
    [
        ("_numba_version", lambda: b"another"),
        ("processor", dict),
        ("BOUNDS_CHECKED", not keys.BOUNDS_CHECKED),
        ("SOURCES", tuple(name for name in keys.SOURCES if name != "convention")),
    ],
)
def test_the_key_follows_the_toolchain(monkeypatch, name, value):
    before = keys.symbol_of(closure(0))
    monkeypatch.setattr(keys, "_toolchain", keys._toolchain.__wrapped__)
    assert keys.symbol_of(closure(0)) == before
    monkeypatch.setattr(keys, name, value)
    assert keys.symbol_of(closure(0)) != before


def test_numbas_version_is_read_without_importing_it():
    script = """
import sys
from vatmine.vat.jit import keys
stated = keys._numba_version().decode()
assert not {"numba", "importlib.metadata"} & set(sys.modules)
from importlib.metadata import version
assert f'"{version("numba")}"' in stated
"""
    subprocess.run([sys.executable, "-c", script], check=True)
