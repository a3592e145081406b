"""The pattern functions of a kind whose codes are lists of labels, in plain Python."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from vatmine.kinds.base import Kind
from vatmine.vat.jit import I64
from vatmine.vat.patterns import Codes, codes_of
from vatmine.vat.records import Records, Shape

Code = tuple[int, ...]


class ListKind(Kind):
    shapes: ClassVar[tuple[Shape, ...]] = (Shape.ITEMS, Shape.EVENTS)

    def grow(self, code: Code, key: int) -> Code | None:
        """The extension with this key; None if neither it nor anything grown from it is a pattern."""
        return (*code, key)

    def smaller(self, code: Code) -> Iterable[Code]:
        """The one-step sub-patterns."""
        return (code[:i] + code[i + 1 :] for i in range(len(code)))

    def size(self, code: Sequence[int]) -> int:
        return len(code)

    def encode(self, pattern: Any, number_of: Callable[[Any], int]) -> list[int]:
        code = list(map(number_of, pattern))
        return sorted(set(code)) if self.is_set else code

    def decode(self, code: Sequence[int], labels: Sequence[Any]) -> Any:
        return tuple(labels[word] for word in code)

    def parents(self, codes: Codes) -> tuple[Codes, I64]:
        found = [(i, part) for i, code in enumerate(codes.tolist()) for part in self.smaller(tuple(code)) if part]
        return codes_of(part for _, part in found), np.array([i for i, _ in found], np.int64)

    def as_records(self, codes: Codes) -> Records:
        return Records(codes.starts, np.maximum(codes.words, -1))

    def join(self, a: Sequence[int], b: Sequence[int]) -> list[list[int]]:
        grown = {self.grow(tuple(a), b[-1]), self.grow(tuple(b), a[-1])}
        return [list(code) for code in grown if code and {tuple(a), tuple(b)} <= set(self.smaller(code))]
