"""`python -m vatmine.vat.jit STAGE HOOKS MODULE:NAME ...` takes those kernels through one stage of compiling.

HOOKS are the functions that make room for the compiler, named as the kernels are and separated by blanks.
"""

import functools
import gc
import importlib
import sys
from typing import Any


def _named(address: str) -> Any:
    module, _, path = address.partition(":")
    return functools.reduce(getattr, path.split("."), importlib.import_module(module))


sys.modules["scipy"] = None  # type: ignore[assignment]  # Numba would load its BLAS, which no kernel uses
gc.set_threshold(10_000)
stage = importlib.import_module(f"vatmine.vat.jit.{sys.argv[1]}")
for kernel in map(_named, sys.argv[3:]):
    for make_room in map(_named, sys.argv[2].split()):
        make_room()
    stage.process(kernel)
