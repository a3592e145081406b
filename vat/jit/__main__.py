"""`python -m vatmine.vat.jit STAGE MODULE:NAME ...` takes those kernels through one stage of compiling."""

import functools
import gc
import importlib
import sys

sys.modules["scipy"] = None  # type: ignore[assignment]  # Numba would load its BLAS, which no kernel uses
gc.set_threshold(50_000)
stage = importlib.import_module(f"vatmine.vat.jit.{sys.argv[1]}")
for address in sys.argv[2:]:
    module, _, path = address.partition(":")
    stage.process(functools.reduce(getattr, path.split("."), importlib.import_module(module)))
