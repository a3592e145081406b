"""Turn a kernel into an object file whose one symbol takes its arguments as an array of words.

`python -m vatmine.vat.jit.compiler MODULE:NAME ...` fills the cache with those kernels.
"""

import functools
import importlib
import itertools
import sys
import types as python
import typing
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types

from vatmine.vat.jit import cache
from vatmine.vat.jit.kernels import ELEMENTS, Kernel
from vatmine.vat.jit.lowering import Span, span_at

SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, type(None): types.none}
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def _type_of(hint: Any) -> Any:
    if hint in SCALARS:
        return SCALARS[hint]
    if hint in ELEMENTS:
        return Span(numba.from_dtype(ELEMENTS[hint]))
    if typing.get_origin(hint) is tuple:
        return types.BaseTuple.from_types([_type_of(part) for part in typing.get_args(hint)])
    return types.BaseTuple.from_types([_type_of(part) for part in hint.__annotations__.values()], hint)


def _resolved(value: Any) -> Any:
    return _jit(value) if isinstance(value, Kernel) else value


@functools.cache
def _jit(kernel: Kernel[..., Any]) -> Any:
    source: Any = kernel.function
    scope = dict(source.__globals__)
    cells = tuple(python.CellType(_resolved(cell.cell_contents)) for cell in source.__closure__ or ())
    function = python.FunctionType(source.__code__, scope, source.__name__, None, cells)
    dispatcher = numba.njit(forceinline=kernel.inlined, **OPTIONS)(function)
    for name in set(source.__code__.co_names) & set(scope):
        scope[name] = dispatcher if scope[name] is kernel else _resolved(scope[name])
    result = _type_of(typing.get_type_hints(source)["return"])
    dispatcher.compile(result(*map(_type_of, kernel.parameters)))
    dispatcher.disable_compile()
    return dispatcher


def _unpacking(hint: Any, places: Iterator[int], scope: dict[str, Any]) -> str:
    """The expression that rebuilds one argument from the words that `kernels._flatten` laid out."""
    if hint in SCALARS:
        word = f"words[{next(places)}]"
        return {int: word, bool: f"{word} != 0", float: f"np.int64({word}).view(np.float64)"}[hint]
    if hint in ELEMENTS:
        return f"span_at(words[{next(places)}], words[{next(places)}], np.{ELEMENTS[hint]})"
    name = f"Tuple{len(scope)}"
    scope[name] = hint
    return f"{name}({', '.join(_unpacking(part, places, scope) for part in hint.__annotations__.values())})"


def object_code(kernel: Kernel[..., Any], symbol: str) -> bytes:
    scope: dict[str, Any] = {"np": np, "span_at": span_at, "kernel": _jit(kernel)}
    places = itertools.count()
    call = f"kernel({', '.join(_unpacking(hint, places, scope) for hint in kernel.parameters)})"
    returns = kernel.function.__annotations__["return"] is not None
    exec(f"def entry(words): return {call}" if returns else f"def entry(words): {call}; return 0", scope)
    entry = numba.njit(types.int64(types.CPointer(types.int64)), **OPTIONS)(scope["entry"])
    compiled = entry.overloads[entry.signatures[0]]
    module = llvm.parse_assembly(compiled.library.get_llvm_str())
    for value in itertools.chain(module.functions, module.global_variables):
        if value.name == compiled.fndesc.mangled_name:
            value.name = symbol
        elif not value.is_declaration:
            value.linkage = llvm.Linkage.internal
    machine = cache.target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))


def main(addresses: list[str]) -> None:
    for address in addresses:
        module, _, path = address.partition(":")
        kernel: Any = functools.reduce(getattr, path.split("."), importlib.import_module(module))
        cache.store(kernel, object_code(kernel, cache.symbol_of(kernel)))


if __name__ == "__main__":
    main(sys.argv[1:])
