"""The `kernel` decorator, and the call from Python into compiled code."""

import typing
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, ParamSpec, TypeVar

from vatmine.vat.jit.convention import call, form_of
from vatmine.vat.jit.definition import Definition

P = ParamSpec("P")
R = TypeVar("R")
before_compiling: set[Callable[[], None]] = set()  # ways to make room for the compiler


class Kernel(Definition, Generic[P, R]):
    """A function that other kernels call directly and that Python calls through `__call__`."""

    function: Callable[P, R]

    def __init__(self, function: Callable[P, R], inlined: bool) -> None:
        super().__init__(function, inlined)
        self.native: Callable[..., int] | None = None
        self.__doc__ = function.__doc__

    @cached_property
    def _forms(self) -> tuple[Any, ...]:
        return tuple(map(form_of, self.parameters))

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self.native is None:
            prepare([self])
        assert self.native is not None and not kwargs
        result = call(self.native, self._forms, args)
        if result is None:
            raise IndexError(f"index out of bounds in kernel {self.function.__qualname__}")
        return typing.cast(R, result)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function, inlined=False)


def inline(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel that is always copied into the kernels that call it."""
    return Kernel(function, inlined=True)


def prepare(kernels: Iterable[Kernel[..., Any]]) -> None:
    """Load kernels, compiling those not in the cache. Calling it early keeps the compiler's memory apart from ours."""
    from vatmine.vat.jit.loader import load  # LLVM is too large for a command that runs no kernel

    wanted = [each for each in kernels if each.native is None]
    for each, entry in zip(wanted, load([*wanted], [*before_compiling]), strict=True):
        each.native = entry
