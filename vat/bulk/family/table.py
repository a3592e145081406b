"""A hash table that finds a code among distinct ones. It compares whole codes.

A slot holds the low half of a code's hash above 1 + the code's number, or 0 if it is free.
"""

import numpy as np

from vatmine.vat.bulk.family.codes import code_at, compare
from vatmine.vat.hashing import hash_slot, mix
from vatmine.vat.jit import I32, I64, inline, kernel
from vatmine.vat.jit.ops import bit_length
from vatmine.vat.patterns import Codes

NUMBER = (1 << 32) - 1
ABSENT = -1


@inline
def _hash(code: I32) -> int:
    digest = 1
    for i in range(len(code)):
        digest = mix(digest, code[i])
    return digest


@inline
def _first_slot(slots: I64, digest: int) -> int:
    return hash_slot(digest, bit_length(len(slots)) - 1)


@kernel
def fill_slots(slots: I64, held: Codes) -> None:
    for i in range(len(held.starts) - 1):
        digest = _hash(code_at(held, i))
        slot = _first_slot(slots, digest)
        while slots[slot]:
            slot = slot + 1 & len(slots) - 1
        slots[slot] = digest << 32 | i + 1


@inline
def _next_alike(slots: I64, digest: int, slot: int) -> int:
    """From this slot on, the first that is free or has the same half of a hash."""
    while slots[slot] and (slots[slot] ^ digest << 32) & ~NUMBER:
        slot = slot + 1 & len(slots) - 1
    return slot


@kernel
def find_codes(slots: I64, held: Codes, codes: Codes, digests: I64, found: I64) -> None:
    """Each step is taken for all the codes before the next, so that their cache misses overlap."""
    for i in range(len(found)):
        digests[i] = _hash(code_at(codes, i))
    for i in range(len(found)):
        found[i] = _next_alike(slots, digests[i], _first_slot(slots, digests[i]))
    for i in range(len(found)):
        slot = found[i]
        while slots[slot] and compare(code_at(held, (slots[slot] & NUMBER) - 1), code_at(codes, i)):
            slot = _next_alike(slots, digests[i], slot + 1 & len(slots) - 1)
        found[i] = (slots[slot] & NUMBER) - 1


class CodeTable:
    def __init__(self, held: Codes) -> None:
        self._held, self._slots = held, np.zeros(2 << (held.number * 3 // 4).bit_length(), np.int64)
        fill_slots(self._slots, held)

    def numbers_of(self, codes: Codes) -> I64:
        """ABSENT for a code that is not held."""
        digests, found = np.empty((2, codes.number), np.int64)
        find_codes(self._slots, self._held, codes, digests, found)
        return found
