"""What kernels are compiled for: this processor, with or without bounds checks."""

import functools
import os
from typing import Any

import llvmlite.binding as llvm

BOUNDS_CHECKED = os.environ.get("NUMBA_BOUNDSCHECK", "") not in ("", "0")


@functools.cache
def processor() -> dict[str, str]:
    return {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(opt=3, jit=True, **processor())


@functools.cache
def linker() -> Any:
    """Holds all the code that this process has loaded. Making it also shows LLVM the process's own symbols."""
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
