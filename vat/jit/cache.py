"""Compiled kernels on disk, and loading them with LLVM alone.

A file is named by a hash of all that its code depends on: the kernel's bytecode and constants, those of every kernel
that it calls, the compiler's sources and version, and the processor. It ends with a CRC-32.
"""

import atexit
import ctypes
import functools
import hashlib
import importlib
import os
import sys
import threading
import types
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from vatmine.vat.jit.kernels import Kernel, before_compiling

AnyKernel = Kernel[..., Any]
NATIVE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
ANNOUNCE_FROM = 4000  # bytes of bytecode, which is a few seconds of compiling
STAGES = ("translator", "optimiser")  # each runs in a process of its own, so that their memory does not add up
_lock = threading.RLock()


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    host = {"cpu": llvm.get_host_cpu_name(), "features": llvm.get_host_cpu_features().flatten()}
    return llvm.Target.from_default_triple().create_target_machine(opt=3, jit=True, **host)


@functools.cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())


@functools.cache
def _home() -> Path:
    """VATMINE_CACHE, else the user's cache folder."""
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("VATMINE_CACHE") or Path(home, "vatmine"))


@functools.cache
def folder() -> Path:
    """Where new kernels go: their home or, if that cannot be written, a folder for this process alone."""
    path = _home()
    try:
        path.mkdir(parents=True, exist_ok=True)
        if os.access(path, os.W_OK):
            return path
    except OSError:
        pass
    import shutil
    import tempfile

    path = Path(tempfile.mkdtemp(prefix="vatmine-kernels-"))
    atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


@functools.cache
def _toolchain() -> bytes:
    sources = [Path(__file__).with_name(f"{name}.py").read_bytes() for name in (*STAGES, "lowering")]
    checked = os.environ.get("NUMBA_BOUNDSCHECK", "0")
    facts = [llvmlite.__version__, sys.version, llvm.get_host_cpu_features().flatten(), checked]
    return hashlib.sha256(b"".join(sources) + repr(facts).encode()).digest()


def _references(kernel: AnyKernel) -> list[Any]:
    function: Any = kernel.function
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    return [
        value for value in named + [cell.cell_contents for cell in function.__closure__ or ()] if value is not kernel
    ]


def _describe(value: Any) -> str:
    if isinstance(value, Kernel):
        return _digest(value)
    if isinstance(value, type) and issubclass(value, tuple):
        return repr([(name, _describe(hint)) for name, hint in value.__annotations__.items()])
    if isinstance(value, types.FunctionType | types.ModuleType):
        return value.__name__
    return repr(value)


@functools.cache
def _digest(kernel: AnyKernel) -> str:
    code = kernel.function.__code__
    used = [*code.co_consts, *code.co_names, *kernel.function.__annotations__.values(), *_references(kernel)]
    facts = repr([kernel.inlined, *map(_describe, used)]).encode()
    return hashlib.sha256(_toolchain() + code.co_code + facts).hexdigest()[:24]


def symbol_of(kernel: AnyKernel) -> str:
    return f"{kernel.function.__name__}_{_digest(kernel)}"


def part_of(kernel: AnyKernel) -> str:
    return f"{symbol_of(kernel)}.part"


def entry_of(kernel: AnyKernel) -> str:
    return f"{symbol_of(kernel)}.entry"


def store(name: str, code: bytes) -> None:
    draft = folder() / f"draft-{os.getpid()}"
    draft.write_bytes(code + zlib.crc32(code).to_bytes(4))
    draft.replace(folder() / name)


def fetch(name: str) -> bytes | None:
    for place in (_home, folder):
        with suppress(OSError):
            data = (place() / name).read_bytes()
            if len(data) > 4 and data[-4:] == zlib.crc32(data[:-4]).to_bytes(4):
                return data[:-4]
    return None


def _address(kernel: AnyKernel) -> str | None:
    """Where a child process finds the kernel: a global of some module, or a field of a named tuple that is one."""
    if kernel.function.__module__ == "__main__":
        return None
    for module in [kernel.function.__module__, *list(sys.modules)]:
        scope = getattr(sys.modules.get(module), "__dict__", {})
        if module != "__main__" and scope.get("__file__"):
            for name, value in list(scope.items()):
                if value is kernel:
                    return f"{module}:{name}"
                if issubclass(type(value), tuple) and any(part is kernel for part in value):
                    return f"{module}:{name}.{value._fields[value.index(kernel)]}"
    return None


def callees(kernels: list[AnyKernel]) -> list[AnyKernel]:
    """The kernels and all that they call, each once."""
    found = list(kernels)
    for kernel in found:
        found += dict.fromkeys(each for each in _references(kernel) if isinstance(each, Kernel) and each not in found)
    return found


@functools.cache
def _announce() -> None:
    print("vatmine: compiling kernels for this machine; this happens once", file=sys.stderr)


def _compile(kernels: list[AnyKernel]) -> None:
    import subprocess

    if sum(len(each.function.__code__.co_code) for each in callees(kernels)) > ANNOUNCE_FROM:
        _announce()
    addresses = list(filter(None, map(_address, kernels)))
    hooks = " ".join(f"{each.__module__}:{each.__name__}" for each in before_compiling)
    for stage in STAGES if addresses else ():
        # The whole module is optimised once at the end, so Numba need not optimise its own helpers on the way.
        settings = {"NUMBA_OPT": "0", "VATMINE_CACHE": str(folder()), "PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-m", "vatmine.vat.jit", stage, hooks, *addresses]
        for make_room in before_compiling:
            make_room()
        child = subprocess.run(command, env=os.environ | settings, stdin=subprocess.DEVNULL, capture_output=True)
        if child.returncode:
            raise RuntimeError(f"a kernel does not compile:\n{child.stderr.decode(errors='replace')[-3000:]}")
    for kernel in kernels:
        if fetch(symbol_of(kernel)) is None:  # defined in a script or a notebook, where no child can import it
            for stage in STAGES:
                importlib.import_module(f"vatmine.vat.jit.{stage}").process(kernel)


@functools.cache
def _link(symbol: str, code: bytes) -> Any:
    _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    return NATIVE(_engine().get_function_address(symbol))


def load(kernels: list[AnyKernel]) -> None:
    with _lock:
        wanted = [kernel for kernel in kernels if kernel.native is None]
        if missing := [kernel for kernel in wanted if fetch(symbol_of(kernel)) is None]:
            _compile(missing)
        for kernel in wanted:
            kernel.native = _link(symbol_of(kernel), fetch(symbol_of(kernel)))
