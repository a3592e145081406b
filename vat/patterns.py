"""Patterns in bulk.

A pattern's code is a list of 32-bit words. A word from 0 up is a label's number in the run's alphabet; a negative word
is structure, which only the kind understands. One pattern has one code.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from vatmine.vat.jit import I32, I64
from vatmine.vat.texts import starts_of


class Codes(NamedTuple):
    """Code i is `words[starts[i]:starts[i + 1]]`."""

    starts: I64
    words: I32

    @property
    def number(self) -> int:
        return len(self.starts) - 1

    def at(self, i: int) -> I32:
        return self.words[self.starts[i] : self.starts[i + 1]]

    def tolist(self) -> list[list[int]]:
        words, starts = self.words.tolist(), self.starts.tolist()
        return [words[starts[i] : starts[i + 1]] for i in range(self.number)]


def codes_of(codes: Iterable[Sequence[int] | I32]) -> Codes:
    parts = list(codes)
    return Codes(starts_of(map(len, parts)), np.fromiter(chain.from_iterable(parts), np.int32))
