"""Many byte strings in two arrays, laid out as Arrow's large binary type."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vatmine.vat.jit import I64, U8, kernel
from vatmine.vat.jit.ops import copy


class Texts(NamedTuple):
    """String i is `data[starts[i]:starts[i + 1]]`."""

    starts: I64
    data: U8

    @property
    def number(self) -> int:
        return len(self.starts) - 1

    def at(self, i: int) -> bytes:
        return self.data[self.starts[i] : self.starts[i + 1]].tobytes()

    def take(self, chosen: np.ndarray) -> "Texts":
        """By a mask, or by rows, of which none may be negative: that would wrap round to another string."""
        if len(chosen) and chosen.min() < 0:
            raise IndexError(f"there is no string {chosen.min()}")
        return gather(self.data, np.column_stack([self.starts[:-1][chosen], self.starts[1:][chosen]]).ravel())

    def tolist(self) -> list[bytes]:
        data, starts = self.data.tobytes(), self.starts.tolist()
        return [data[starts[i] : starts[i + 1]] for i in range(self.number)]


def starts_of(lengths: Iterable[int] | np.ndarray) -> I64:
    """The offsets of consecutive runs of these lengths, with the total last."""
    sizes = lengths if isinstance(lengths, np.ndarray) else np.fromiter(lengths, np.int64)
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ragged_take(starts: I64, chosen: np.ndarray) -> tuple[I64, I64]:
    """For some runs of a ragged array: their new offsets, and the places of their elements in the old array."""
    lengths = starts[1:][chosen] - starts[:-1][chosen]
    taken = starts_of(lengths)
    return taken, np.repeat(starts[:-1][chosen] - taken[:-1], lengths) + np.arange(taken[-1])


def texts_of(strings: Iterable[bytes]) -> Texts:
    parts = list(strings)
    return Texts(starts_of(map(len, parts)), np.frombuffer(b"".join(parts), np.uint8))


@kernel
def copy_spans(text: U8, spans: I64, target: Texts) -> None:
    for i in range(len(target.starts) - 1):
        copy(target.data, target.starts[i], text, spans[2 * i], spans[2 * i + 1] - spans[2 * i])


def gather(text: U8, spans: I64) -> Texts:
    """The strings between these pairs of offsets."""
    starts = starts_of(spans[1::2] - spans[::2])
    texts = Texts(starts, np.empty(starts[-1], np.uint8))
    copy_spans(text, spans, texts)
    return texts
