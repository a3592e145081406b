"""A set of codes in fixed memory, which may claim one that it was never given but never denies one that it was."""

from vatmine.vat.hashing import mix
from vatmine.vat.jit import U8, inline, kernel
from vatmine.vat.jit.ops import bit_length, shift_right
from vatmine.vat.patterns import Codes


@inline
def _bit(bits: U8, codes: Codes, i: int) -> int:
    mixed = 1
    for at in range(codes.starts[i], codes.starts[i + 1]):
        mixed = mix(mixed, codes.words[at])
    return shift_right(mixed, 62 - bit_length(len(bits)))


@kernel
def remember(bits: U8, codes: Codes) -> None:
    """The length of `bits` is a power of two."""
    for i in range(len(codes.starts) - 1):
        bit = _bit(bits, codes, i)
        bits[bit >> 3] |= 1 << (bit & 7)


@kernel
def recall(bits: U8, codes: Codes, known: U8) -> None:
    for i in range(len(known)):
        bit = _bit(bits, codes, i)
        known[i] = bits[bit >> 3] >> (bit & 7) & 1
