"""Take kernels through the stages of compiling, in child processes where those can import them."""

import functools
import os
import sys
from collections.abc import Callable

from vatmine.vat.jit.cache import fetch, folder
from vatmine.vat.jit.definition import Definition, callees
from vatmine.vat.jit.keys import symbol_of
from vatmine.vat.jit.machine import BOUNDS_CHECKED
from vatmine.vat.jit.naming import address_of

ANNOUNCE_FROM = 4000  # bytes of bytecode, which is a few seconds of compiling
STAGES = ("translator", "optimiser")  # each runs in a process of its own, so that their memory does not add up


@functools.cache
def _announce() -> None:
    print("vatmine: compiling kernels for this machine; this happens once", file=sys.stderr)


def _environment() -> dict[str, str]:
    """The user's settings for Numba are meant for the user's own code, and the cache key does not cover them."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    return inherited | {
        "NUMBA_BOUNDSCHECK": str(int(BOUNDS_CHECKED)),
        "NUMBA_OPT": "0",  # the whole module is optimised once at the end
        "VATMINE_CACHE": str(folder()),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }


def _compile_in_children(addresses: list[str], ways_to_make_room: list[Callable[[], None]]) -> None:
    import subprocess

    hooks = " ".join(f"{each.__module__}:{each.__name__}" for each in ways_to_make_room)
    for stage in STAGES:
        for make_room in ways_to_make_room:
            make_room()
        command = [sys.executable, "-P", "-m", "vatmine.vat.jit", stage, hooks, *addresses]
        child = subprocess.run(command, env=_environment(), stdin=subprocess.DEVNULL, capture_output=True)
        if child.returncode:
            raise RuntimeError(f"a kernel does not compile:\n{child.stderr.decode(errors='replace')[-3000:]}")


def _compile_here(kernel: Definition) -> None:
    from vatmine.vat.jit import optimiser, translator

    translator.process(kernel)
    optimiser.process(kernel)


def compile_kernels(kernels: list[Definition], ways_to_make_room: list[Callable[[], None]]) -> None:
    """Put the kernels' object files in the cache."""
    if sum(len(each.function.__code__.co_code) for each in callees(kernels)) > ANNOUNCE_FROM:
        _announce()
    if addresses := list(filter(None, map(address_of, kernels))):
        _compile_in_children(addresses, ways_to_make_room)
    for kernel in kernels:
        if fetch(symbol_of(kernel)) is None:  # defined in a script or a notebook, or changed since its import
            _compile_here(kernel)
