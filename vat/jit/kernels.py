"""The `kernel` decorator, and the call from Python into compiled code."""

import ctypes
import importlib
import typing
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

U8 = NDArray[np.uint8]
I16 = NDArray[np.int16]
I32 = NDArray[np.int32]
I64 = NDArray[np.int64]
F64 = NDArray[np.float64]
ELEMENTS: dict[Any, np.dtype[Any]] = {
    U8: np.dtype(np.uint8),
    I16: np.dtype(np.int16),
    I32: np.dtype(np.int32),
    I64: np.dtype(np.int64),
    F64: np.dtype(np.float64),
}

P = ParamSpec("P")
R = TypeVar("R")
before_compiling: set[Callable[[], None]] = set()  # ways to make room for the compiler


class Kernel(Generic[P, R]):
    """A function that other kernels call directly and that Python calls through `__call__`."""

    def __init__(self, function: Callable[P, R], inlined: bool) -> None:
        self.function = function
        self.inlined = inlined
        self.native: Callable[..., int] | None = None
        self.__doc__ = function.__doc__

    @cached_property
    def parameters(self) -> list[Any]:
        return [hint for name, hint in typing.get_type_hints(self.function).items() if name != "return"]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.native is None:
            prepare([self])
        assert self.native is not None and not kwargs
        words: list[int] = []
        _flatten(self.parameters, args, words)
        result = ctypes.c_int64()
        if self.native(ctypes.byref(result), ctypes.byref(ctypes.c_void_p()), (ctypes.c_int64 * len(words))(*words)):
            raise IndexError(f"index out of bounds in kernel {self.function.__qualname__}")
        return typing.cast(R, result.value)


def _flatten(hints: Iterable[Any], values: Iterable[Any], words: list[int]) -> None:
    for hint, value in zip(hints, values, strict=True):
        if hint is int or hint is bool:
            words.append(int(value))
        elif hint is float:
            words.append(int(np.float64(value).view(np.int64)))
        elif isinstance(value, np.ndarray):
            if value.dtype != ELEMENTS[hint] or not value.flags.c_contiguous:
                raise TypeError(f"a kernel wants a contiguous array of {ELEMENTS[hint]}, not of {value.dtype}")
            words += (value.ctypes.data, value.size)
        else:
            _flatten(hint.__annotations__.values(), value, words)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function, inlined=False)


def inline(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel that is always copied into the kernels that call it."""
    return Kernel(function, inlined=True)


def prepare(kernels: Iterable[Kernel[..., Any]]) -> None:
    """Load kernels, compiling those not in the cache. Calling it early keeps the compiler's memory apart from ours."""
    importlib.import_module("vatmine.vat.jit.cache").load(list(kernels))
