"""Link a kernel's translated parts, and optimise them into an object file with one symbol."""

from typing import Any

import llvmlite.binding as llvm

from vatmine.vat.jit.cache import fetch, store
from vatmine.vat.jit.definition import Definition, callees
from vatmine.vat.jit.keys import entry_of, part_of, symbol_of
from vatmine.vat.jit.machine import linker, target_machine

NUMBA_RUNTIME = ("numba", "_numba", ".numba", "NRT_")  # how the names of its symbols begin


def _check_needs(kernel: Definition, module: Any) -> None:
    """A symbol that a process without Numba lacks would be linked as a null address."""
    linker()
    for value in [*module.functions, *module.global_variables]:
        if not value.is_declaration or value.name.startswith("llvm."):
            continue
        if value.name.startswith(NUMBA_RUNTIME) or not llvm.address_of_symbol(value.name):
            raise RuntimeError(f"{kernel.function.__qualname__} needs {value.name}, which a kernel cannot use")


def process(kernel: Definition) -> None:
    symbol, module = symbol_of(kernel), llvm.parse_bitcode(fetch(entry_of(kernel)))
    for part in dict.fromkeys(map(part_of, callees([kernel]))):  # kernels that are alike share a part
        module.link_in(llvm.parse_bitcode(fetch(part)))
    for function in module.functions:
        if function.name != symbol and not function.is_declaration:
            function.linkage = llvm.Linkage.internal
    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    _check_needs(kernel, module)
    store(symbol, bytes(machine.emit_object(module)))
