"""The calling convention: the types that a kernel takes, and how Python hands their values to compiled code.

Arguments travel as one array of 64-bit words. A number is one word, an array is its address and its length, and a named
tuple is its fields in order. `translator` writes the entry that unpacks them.
"""

import ctypes
import typing
from array import array
from collections.abc import Callable, Iterable
from typing import Any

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

# Numba's own: the addresses of the result, of an exception and of the words. It returns 0 unless it raised.
ENTRY = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)

# In NumPy's C struct, the address of an array's data follows the object's header. `ndarray.ctypes` is far slower.
DATA_OFFSET = object.__basicsize__
_pointer_at = ctypes.c_void_p.from_address


def check_array_layout() -> None:
    """Refuse to run where kernels would be handed something other than an array's data."""
    probe = np.zeros(2, np.int64)[1:]
    if _pointer_at(id(probe) + DATA_OFFSET).value != probe.ctypes.data:
        raise RuntimeError(f"the arrays of NumPy {np.__version__} on this Python have a layout that kernels cannot use")


def hints_of(annotated: Any) -> dict[str, Any]:
    """The annotations of a function or a named tuple. They are evaluated only if need be, as that is slow."""
    hints: dict[str, Any] = getattr(annotated, "__annotations__", {})
    if any(isinstance(hint, str | typing.ForwardRef) for hint in hints.values()):
        return typing.get_type_hints(annotated)
    return {name: type(None) if hint is None else hint for name, hint in hints.items()}


def form_of(hint: Any) -> Any:
    """`int`, `float`, an array's dtype, or a tuple of those."""
    if hint in (int, bool):
        return int
    if hint is float:
        return float
    if hint in ELEMENTS:
        return ELEMENTS[hint]
    return tuple(map(form_of, hints_of(hint).values()))


def _flatten(forms: tuple[Any, ...], values: Iterable[Any], words: list[int]) -> None:
    for form, value in zip(forms, values, strict=True):
        if form is int:
            words.append(int(value))
        elif form is float:
            words.append(int(np.float64(value).view(np.int64)))
        elif type(form) is tuple:
            _flatten(form, value, words)
        elif isinstance(value, np.ndarray) and value.dtype == form and value.flags.c_contiguous:
            words += (_pointer_at(id(value) + DATA_OFFSET).value or 0, value.size)
        else:
            raise TypeError(f"a kernel wants a contiguous array of {form}, not {getattr(value, 'dtype', type(value))}")


def call(entry: Callable[..., int], forms: tuple[Any, ...], values: Iterable[Any]) -> int | None:
    """The kernel's result, or None if it raised."""
    words = [0, 0]  # room for the result, and for an exception
    _flatten(forms, values, words)
    frame = array("q", words)
    address = frame.buffer_info()[0]
    if entry(address, address + 8, address + 16):
        return None
    return frame[0]
