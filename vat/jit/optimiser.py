"""Link a kernel's translated parts, and optimise them into an object file with one symbol."""

import llvmlite.binding as llvm

from vatmine.vat.jit import cache


def process(kernel: cache.AnyKernel) -> None:
    symbol, module = cache.symbol_of(kernel), llvm.parse_bitcode(cache.fetch(cache.entry_of(kernel)))
    for callee in cache.callees([kernel]):
        module.link_in(llvm.parse_bitcode(cache.fetch(cache.part_of(callee))))
    for function in module.functions:
        if function.name != symbol and not function.is_declaration:
            function.linkage = llvm.Linkage.internal
    machine = cache.target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
    cache.store(symbol, bytes(machine.emit_object(module)))
