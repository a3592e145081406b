"""Kernels: annotated Python functions that Numba compiles once and that then run without the GIL.

A kernel takes `int`, `bool`, `float`, flat contiguous arrays (`U8`, `I16`, `I32`, `I64`, `F64`) and named tuples of
those, and returns such a value, a tuple of them or nothing. One that Python calls returns an `int` or nothing.
Inside a kernel an array offers `a[i]`, `a[i:j]` and `len(a)`, and the functions of `vatmine.vat.jit.ops`. Nothing is
allocated, indexes are never negative, and integers read from arrays are 64 bits wide. Other kernels and constants
are reached as globals, through a closure or as attributes of a module; their values at first use are compiled in.

Numba itself is imported only by a short-lived child process, which leaves machine code in a cache folder.
"""

from vatmine.vat.jit.convention import F64, I16, I32, I64, U8
from vatmine.vat.jit.kernels import Kernel, inline, kernel, prepare

__all__ = ["F64", "I16", "I32", "I64", "U8", "Kernel", "inline", "kernel", "prepare"]
