"""What a kernel is made of: a function, and the values that it reaches outside itself, which are compiled in.

Those values are noted once, on first use. The cache key and the translator both read that note and nothing else, so
no value can reach the machine code without reaching the key.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from vatmine.vat.jit.convention import hints_of


class Attributes(NamedTuple):
    """Stands for a module: those of its attributes whose names occur in the function."""

    values: dict[str, Any]


class Definition:
    def __init__(self, function: Callable[..., Any], inlined: bool) -> None:
        self.function: Any = function
        self.inlined = inlined

    @cached_property
    def hints(self) -> dict[str, Any]:
        return hints_of(self.function)

    @cached_property
    def parameters(self) -> list[Any]:
        return [hint for name, hint in self.hints.items() if name != "return"]

    @cached_property
    def globals(self) -> dict[str, Any]:
        return _pick(self.function.__globals__, self._names, ())

    @cached_property
    def cells(self) -> tuple[Any, ...]:
        return tuple(_note(cell.cell_contents, self._names, ()) for cell in self.function.__closure__ or ())

    @cached_property
    def _names(self) -> list[str]:
        return list(_names_in(self.function.__code__))


def _names_in(code: CodeType) -> Iterator[str]:
    """The names of globals and attributes alike. Telling them apart is slow, and a value too many does no harm."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _pick(scope: dict[str, Any], names: list[str], within: tuple[ModuleType, ...]) -> dict[str, Any]:
    return {name: _note(scope[name], names, within) for name in names if name in scope}


def _note(value: Any, names: list[str], within: tuple[ModuleType, ...]) -> Any:
    if not isinstance(value, ModuleType):
        return value
    if value in within:  # modules may hold each other
        return Attributes({})
    return Attributes(_pick(vars(value), names, (*within, value)))


def _kernels_in(value: Any) -> Iterator[Definition]:
    if isinstance(value, Definition):
        yield value
    elif isinstance(value, Attributes):
        yield from _kernels_in(tuple(value.values.values()))
    elif isinstance(value, tuple):
        for part in value:
            yield from _kernels_in(part)


def callees(kernels: list[Definition]) -> list[Definition]:
    """The kernels and all that they call, each once."""
    found = list(dict.fromkeys(kernels))
    for kernel in found:
        called = _kernels_in((*kernel.globals.values(), *kernel.cells))
        found += dict.fromkeys(each for each in called if each not in found)
    return found
