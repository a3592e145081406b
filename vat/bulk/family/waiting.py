"""The patterns that no super-pattern has struck out yet, counted by a hash of their digest and their mark.

A kind whose parents are dear to put in canonical form asks here first, by a digest that needs no such form. Patterns
may share a place, so a yes can be wrong; a no never is.
"""

from typing import NamedTuple

from vatmine.vat.hashing import hash_slot, mix
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import bit_length


class Waiting(NamedTuple):
    numbers: I32  # of patterns at each place; the length is a power of two
    marks: I64  # for each pattern of a batch, the mark of the parents that it strikes out
    wants_one: bool = False  # a pattern's first awaited parent is enough


@inline
def _place(w: Waiting, i: int, digest: int) -> int:
    return hash_slot(mix(digest, w.marks[i]), bit_length(len(w.numbers)) - 1)


@inline
def is_awaited(w: Waiting, i: int, digest: int) -> bool:
    """Whether the batch's pattern i might strike out its parent with this digest."""
    return bool(w.numbers[_place(w, i, digest)] != 0)


@kernel
def add_waiting(w: Waiting, digests: I64, places: I32) -> None:
    for i in range(len(digests)):
        places[i] = _place(w, i, digests[i])
        w.numbers[places[i]] += 1
