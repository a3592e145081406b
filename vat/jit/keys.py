"""The names of a kernel's files in the cache: a hash of all that its machine code depends on.

That is the bytecode, types and outside values of the kernel and of every kernel that it calls; the sources of this
compiler, with the calling convention; the versions of Python, NumPy, Numba and llvmlite; and the machine.
"""

import enum
import functools
import hashlib
import importlib.util
import sys
import typing
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from vatmine.vat.jit.convention import ELEMENTS, hints_of
from vatmine.vat.jit.definition import Attributes, Definition
from vatmine.vat.jit.machine import BOUNDS_CHECKED, processor

SOURCES = ("convention", "definition", "lowering", "machine", "ops", "optimiser", "translator")
LITERALS = (int, float, complex, str, bytes, type(None), np.generic, np.dtype, range, slice)
VERSIONED = ("numpy", "numba", "vatmine.vat.jit.ops")  # the toolchain's hash answers for the functions of these


def _numba_version() -> bytes:
    """The file that states it. Importing Numba takes most of a second, and `importlib.metadata` is slow too."""
    spec = importlib.util.find_spec("numba")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'numba'", name="numba")
    return Path(spec.origin).with_name("_version.py").read_bytes()


@functools.cache
def _toolchain() -> bytes:
    sources = [Path(__file__).with_name(f"{name}.py").read_bytes() for name in SOURCES]
    versions = [sys.version, np.__version__, _numba_version(), llvmlite.__version__]
    machine = [llvm.get_default_triple(), processor(), BOUNDS_CHECKED]
    return hashlib.sha256(b"".join(sources) + repr([versions, machine]).encode()).digest()


@functools.cache
def _describe_type(hint: Any) -> str:
    if hint in ELEMENTS:
        return f"array of {ELEMENTS[hint]}"
    if not isinstance(hint, type):
        return repr([typing.get_origin(hint), *map(_describe_type, typing.get_args(hint))])
    if issubclass(hint, enum.Enum):
        return repr([(name, _describe(member.value, [])) for name, member in hint.__members__.items()])
    if issubclass(hint, tuple) and hasattr(hint, "_fields"):
        defaults = _describe(getattr(hint, "_field_defaults", None), [])
        return repr([hint._fields, defaults, *map(_describe_type, hints_of(hint).values())])
    return f"{hint.__module__}.{hint.__qualname__}"


@functools.cache
def _helper(function: FunctionType) -> Definition:
    """A function that is no kernel, but that Numba may have been taught to compile."""
    return Definition(function, inlined=False)


def _describe(value: Any, called: list[Definition]) -> Any:
    """Plain data that is the same in every process. Functions are only added to `called`, to be described in turn."""
    if isinstance(value, enum.Enum):
        return _describe_type(type(value)), value.name
    if isinstance(value, LITERALS):
        return repr(value) if not isinstance(value, np.generic) else (str(value.dtype), value.tobytes())
    if isinstance(value, Definition):
        called.append(value)
        return "call"
    if isinstance(value, Attributes):
        return _describe(value.values, called)
    if isinstance(value, dict):
        return [(_describe(name, called), _describe(part, called)) for name, part in value.items()]
    if isinstance(value, tuple):
        return _describe_type(type(value)), *[_describe(part, called) for part in value]
    if isinstance(value, frozenset):
        return sorted(repr(_describe(part, called)) for part in value)
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, CodeType):
        names = value.co_names, value.co_varnames, value.co_freevars
        return value.co_code, value.co_exceptiontable, names, _describe(value.co_consts, called)
    if isinstance(value, type):
        return _describe_type(value)
    function = getattr(value, "py_func", value)  # that of a Numba dispatcher
    if isinstance(function, FunctionType) and not (function.__module__ or "").startswith(VERSIONED):
        return _describe(_helper(function), called), _describe(function.__defaults__, called)
    return _describe_type(value.__class__), getattr(value, "__module__", None), getattr(value, "__name__", None)


@functools.cache
def _summary(kernel: Definition) -> tuple[bytes, list[Definition]]:
    """A hash of the kernel alone, and the functions that it names, in order."""
    called: list[Definition] = []
    parts = kernel.function.__code__, kernel.globals, kernel.cells
    facts = [kernel.inlined, *map(_describe_type, kernel.hints.values()), *[_describe(part, called) for part in parts]]
    return hashlib.sha256(repr(facts).encode()).digest(), called


@functools.cache
def symbol_of(kernel: Definition) -> str:
    """The name of the kernel's object file, and of the one symbol in it."""
    digest = hashlib.sha256(_toolchain())
    reached, numbers = [kernel], {kernel: 0}  # calls are hashed by number, as they may go round in a circle
    for each in reached:
        own, called = _summary(each)
        for callee in called:
            if callee not in numbers:
                numbers[callee] = len(reached)
                reached.append(callee)
        digest.update(own + repr([numbers[callee] for callee in called]).encode())
    return f"{kernel.function.__name__}_{digest.hexdigest()[:24]}"


def part_of(kernel: Definition) -> str:
    return f"{symbol_of(kernel)}.part"


def entry_of(kernel: Definition) -> str:
    return f"{symbol_of(kernel)}.entry"
