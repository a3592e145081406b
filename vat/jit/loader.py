"""Load compiled kernels with LLVM alone, compiling those that the cache lacks."""

import functools
import os
import threading
from collections.abc import Callable

import llvmlite.binding as llvm

from vatmine.vat.jit.cache import fetch, folder
from vatmine.vat.jit.compiler import compile_kernels
from vatmine.vat.jit.convention import ENTRY, check_array_layout
from vatmine.vat.jit.definition import Definition
from vatmine.vat.jit.keys import symbol_of
from vatmine.vat.jit.machine import linker

_lock = threading.RLock()


def _renew_lock() -> None:
    """A forked child has none of the threads that may have held it."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@functools.cache
def _link(symbol: str) -> Callable[..., int]:
    check_array_layout()
    code = fetch(symbol)
    if code is None:
        raise RuntimeError(f"{folder() / symbol} was removed as soon as it was compiled")
    linker().add_object_file(llvm.ObjectFileRef.from_data(code))
    linker().finalize_object()
    address = linker().get_function_address(symbol)
    if not address:
        raise RuntimeError(f"{folder() / symbol} does not hold its kernel; delete it to have it compiled again")
    return ENTRY(address)


def load(kernels: list[Definition], ways_to_make_room: list[Callable[[], None]]) -> list[Callable[..., int]]:
    """The entry of each kernel."""
    with _lock:
        if missing := [kernel for kernel in kernels if fetch(symbol_of(kernel)) is None]:
            compile_kernels(missing, ways_to_make_room)
        return [_link(symbol_of(kernel)) for kernel in kernels]
