"""The `kernel` decorator, and the call from Python into compiled code."""

import ctypes
import importlib
import typing
from array import array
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

# In NumPy's C struct, the address of an array's data follows the object's header. `ndarray.ctypes` is far slower.
_DATA, _pointer_at = object.__basicsize__, ctypes.c_void_p.from_address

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

    @cached_property
    def _forms(self) -> tuple[Any, ...]:
        return tuple(map(_form_of, self.parameters))

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.native is None:
            prepare([self])
        assert self.native is not None and not kwargs
        words = [0, 0]  # room for the result, and for an exception
        _flatten(self._forms, args, words)
        frame = array("q", words)
        address = frame.buffer_info()[0]
        if self.native(address, address + 8, address + 16):
            raise IndexError(f"index out of bounds in kernel {self.function.__qualname__}")
        return typing.cast(R, frame[0])


def _form_of(hint: Any) -> Any:
    """`int`, `float`, an array's dtype, or a tuple of those."""
    if hint in (int, bool, float):
        return float if hint is float else int
    return ELEMENTS[hint] if hint in ELEMENTS else tuple(map(_form_of, hint.__annotations__.values()))


def _flatten(forms: tuple[Any, ...], values: Iterable[Any], words: list[int]) -> None:
    for form, value in zip(forms, values, strict=True):
        if form is int:
            words.append(int(value))
        elif form is float:
            words.append(int(np.float64(value).view(np.int64)))
        elif type(form) is tuple:
            _flatten(form, value, words)
        elif isinstance(value, np.ndarray) and value.dtype == form and value.flags.c_contiguous:
            words += (_pointer_at(id(value) + _DATA).value or 0, value.size)
        else:
            raise TypeError(f"a kernel wants a contiguous array of {form}, not {getattr(value, 'dtype', type(value))}")


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function, inlined=False)


def inline(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel that is always copied into the kernels that call it."""
    return Kernel(function, inlined=True)


def prepare(kernels: Iterable[Kernel[..., Any]]) -> None:
    """Load kernels, compiling those not in the cache. Calling it early keeps the compiler's memory apart from ours."""
    importlib.import_module("vatmine.vat.jit.cache").load(list(kernels))
