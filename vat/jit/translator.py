"""Translate a kernel to LLVM's language, with an entry that takes its arguments as an array of words.

Numba translates each function alone, into a part that only declares the functions that it calls. Left to itself, it
keeps a copy of every callee in every caller, which more than doubles the memory of compiling.
"""

import builtins
import contextlib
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

from vatmine.vat.jit.cache import fetch, store
from vatmine.vat.jit.convention import ELEMENTS, hints_of
from vatmine.vat.jit.definition import Attributes, Definition, callees
from vatmine.vat.jit.keys import entry_of, part_of, symbol_of
from vatmine.vat.jit.lowering import Span, span_at
from vatmine.vat.jit.machine import BOUNDS_CHECKED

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
    return types.BaseTuple.from_types([_type_of(part) for part in hints_of(hint).values()], hint)


def _signature(kernel: Definition) -> Any:
    return _type_of(kernel.hints["return"])(*map(_type_of, kernel.parameters))


def _caller(function: Any, signature: Any, name: str | None) -> Any:
    """Make `function` stand for the part of that name, or without one for the part being translated."""
    template = type("Template", (ConcreteTemplate,), {"key": function, "cases": [signature]})
    infer_global(function, types.Function(template))

    def call(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        convention, result = context.call_conv, signature.return_type
        prototype = convention.get_function_type(result, signature.args)
        callee = cgutils.get_or_insert_function(builder.module, prototype, name) if name else builder.function
        status, value = convention.call_function(builder, callee, result, signature.args, args)
        if BOUNDS_CHECKED:
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
        return value

    lower_builtin(function, *signature.args)(call)
    return function


@functools.cache
def _stand_in(kernel: Definition, recursive: bool = False) -> Any:
    return _caller(lambda: None, _signature(kernel), None if recursive else part_of(kernel))


@contextlib.contextmanager
def _own_settings() -> Iterator[None]:
    """Set aside the user's settings for Numba, which a script or a configuration file may have made."""
    with global_compiler_lock:
        numba.config.reload_config()
        theirs = numba.config.DISABLE_JIT, numba.config.BOUNDSCHECK
        numba.config.DISABLE_JIT, numba.config.BOUNDSCHECK = False, BOUNDS_CHECKED
        try:
            yield
        finally:
            numba.config.DISABLE_JIT, numba.config.BOUNDSCHECK = theirs


def _translate(function: Any, signature: Any, name: str, inlined: bool = False) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", inlined
    library = _Unoptimised(_codegen(), name)
    with _own_settings():
        # With dynamic globals, a large array would be compiled in as its address in this process.
        target = registry.cpu_target.target_context.subtarget(allow_dynamic_globals=False)
        contexts = registry.cpu_target.typing_context, target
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


def _resolved(value: Any, caller: Definition) -> Any:
    """What Numba is shown in place of a value that the caller reaches."""
    if isinstance(value, Definition):
        return _stand_in(value, part_of(value) == part_of(caller))
    if isinstance(value, Attributes):
        module = python.ModuleType("attributes")
        vars(module).update({name: _resolved(part, caller) for name, part in value.values.items()})
        return module
    if isinstance(value, tuple):
        parts = [_resolved(part, caller) for part in value]
        return getattr(value, "_make", tuple)(parts)
    if isinstance(value, np.ndarray):
        return value.copy(order="C")
    return value


def _part(kernel: Definition) -> Any:
    source = kernel.function
    scope = {name: _resolved(value, kernel) for name, value in kernel.globals.items()}
    scope |= {"__name__": source.__module__, "__builtins__": builtins}
    cells = tuple(python.CellType(_resolved(value, kernel)) for value in kernel.cells)
    function = python.FunctionType(source.__code__, scope, source.__name__, None, cells)
    return _translate(function, _signature(kernel), part_of(kernel), kernel.inlined)


def _unpacking(hint: Any, places: Iterator[int], scope: dict[str, Any]) -> str:
    """The expression that rebuilds one argument from the words that `convention.call` laid out."""
    if hint in SCALARS:
        word = f"words[{next(places)}]"
        return {int: word, bool: f"{word} != 0", float: f"np.int64({word}).view(np.float64)"}[hint]
    if hint in ELEMENTS:
        return f"span_at(words[{next(places)}], words[{next(places)}], np.{ELEMENTS[hint]})"
    name = f"Tuple{len(scope)}"
    scope[name] = hint
    return f"{name}({', '.join(_unpacking(part, places, scope) for part in hints_of(hint).values())})"


def _entry(kernel: Definition) -> Any:
    scope: dict[str, Any] = {"np": np, "span_at": span_at, "kernel": _stand_in(kernel, False), "__name__": __name__}
    places = itertools.count()
    call = f"kernel({', '.join(_unpacking(hint, places, scope) for hint in kernel.parameters)})"
    if kernel.hints["return"] not in (int, bool, type(None)):
        raise TypeError(f"Python calls {kernel.function.__qualname__}, so it must return an int or nothing")
    returns = kernel.hints["return"] is not type(None)
    exec(f"def entry(words): return {call}" if returns else f"def entry(words): {call}; return 0", scope)
    return _translate(scope["entry"], types.int64(types.CPointer(types.int64)), symbol_of(kernel))


def process(kernel: Definition) -> None:
    """Put the entry in the cache, and the parts that it lacks."""
    for callee in callees([kernel]):
        if fetch(part_of(callee)) is None:
            store(part_of(callee), _part(callee).as_bitcode())
    store(entry_of(kernel), _entry(kernel).as_bitcode())
