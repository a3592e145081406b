"""Translate a kernel to LLVM's language, with an entry that takes its arguments as an array of words.

Numba translates each function alone, into a part that only declares the functions that it calls. Left to itself, it
keeps a copy of every callee in every caller, which more than doubles the memory of compiling.
"""

import functools
import itertools
import types as python
import typing
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import cgutils, codegen, compiler, registry
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from vatmine.vat.jit import cache
from vatmine.vat.jit.kernels import ELEMENTS, Kernel
from vatmine.vat.jit.lowering import Span, span_at

SCALARS = {int: types.int64, bool: types.boolean, float: types.float64, type(None): types.none}


class _Unoptimised(codegen.AOTCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass


@functools.cache
def _codegen() -> Any:
    return codegen.AOTCPUCodegen("kernels")


def _type_of(hint: Any) -> Any:
    if hint in SCALARS:
        return SCALARS[hint]
    if hint in ELEMENTS:
        return Span(numba.from_dtype(ELEMENTS[hint]))
    if typing.get_origin(hint) is tuple:
        return types.BaseTuple.from_types([_type_of(part) for part in typing.get_args(hint)])
    return types.BaseTuple.from_types([_type_of(part) for part in hint.__annotations__.values()], hint)


def _signature(kernel: cache.AnyKernel) -> Any:
    return _type_of(typing.get_type_hints(kernel.function)["return"])(*map(_type_of, kernel.parameters))


def _caller(function: Any, signature: Any, name: str | None) -> Any:
    """Make `function` stand for the part of that name, or without one for the part being translated."""
    template = type("Template", (ConcreteTemplate,), {"key": function, "cases": [signature]})
    infer_global(function, types.Function(template))

    def call(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        convention, result = context.call_conv, signature.return_type
        prototype = convention.get_function_type(result, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, prototype, name) if name else builder.function
        status, value = convention.call_function(builder, callee, result, signature.args, args)
        if numba.config.BOUNDSCHECK:
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
        return value

    lower_builtin(function, *signature.args)(call)
    return function


@functools.cache
def _stand_in(kernel: cache.AnyKernel, recursive: bool = False) -> Any:
    return _caller(lambda: None, _signature(kernel), None if recursive else cache.part_of(kernel))


def _translate(function: Any, signature: Any, name: str, inlined: bool = False) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", inlined
    contexts = registry.cpu_target.typing_context, registry.cpu_target.target_context
    library = _Unoptimised(_codegen(), name)
    with global_compiler_lock:
        result = compiler.compile_extra(*contexts, function, signature.args, signature.return_type, flags, {}, library)
        library.finalize()
    # Numba marks signed overflow as impossible. Hashes overflow on purpose, and LLVM would fold some to a constant.
    module = llvm.parse_assembly(library.get_llvm_str().replace(" nsw i64", " i64"))
    for value in itertools.chain(module.functions, module.global_variables):
        if value.name == result.fndesc.mangled_name:
            value.name = name
        elif not value.is_declaration:
            value.linkage = llvm.Linkage.internal
    return module


def _part(kernel: cache.AnyKernel) -> Any:
    def resolved(value: Any) -> Any:
        return _stand_in(value, value is kernel) if isinstance(value, Kernel) else value

    source: Any = kernel.function
    used = set(source.__code__.co_names) & set(source.__globals__)
    scope = source.__globals__ | {name: resolved(source.__globals__[name]) for name in used}
    cells = tuple(python.CellType(resolved(cell.cell_contents)) for cell in source.__closure__ or ())
    function = python.FunctionType(source.__code__, scope, source.__name__, None, cells)
    return _translate(function, _signature(kernel), cache.part_of(kernel), kernel.inlined)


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


def _entry(kernel: cache.AnyKernel) -> Any:
    scope: dict[str, Any] = {"np": np, "span_at": span_at, "kernel": _stand_in(kernel, False), "__name__": __name__}
    places = itertools.count()
    call = f"kernel({', '.join(_unpacking(hint, places, scope) for hint in kernel.parameters)})"
    returns = kernel.function.__annotations__["return"] is not None
    exec(f"def entry(words): return {call}" if returns else f"def entry(words): {call}; return 0", scope)
    return _translate(scope["entry"], types.int64(types.CPointer(types.int64)), cache.symbol_of(kernel))


def process(kernel: cache.AnyKernel) -> None:
    """Put the entry in the cache, and the parts that it lacks."""
    for callee in cache.callees([kernel]):
        if cache.fetch(cache.part_of(callee)) is None:
            cache.store(cache.part_of(callee), _part(callee).as_bitcode())
    cache.store(cache.entry_of(kernel), _entry(kernel).as_bitcode())
