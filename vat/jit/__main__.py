"""`python -m vatmine.vat.jit STAGE MODULE:NAME ...` takes those kernels through one stage of compiling."""

import functools
import importlib
import sys

stage = importlib.import_module(f"vatmine.vat.jit.{sys.argv[1]}")
for address in sys.argv[2:]:
    module, _, path = address.partition(":")
    stage.process(functools.reduce(getattr, path.split("."), importlib.import_module(module)))
