"""The hash mixer of all kernels: multiplicative hashing by the golden ratio (Knuth).

A digest is best in its high bits. Nothing relies on its value: equal digests are only ever a reason to compare.
"""

from vatmine.vat.jit import inline
from vatmine.vat.jit.ops import shift_right

GOLDEN = -0x61C8864680B583EB  # 2^64 divided by the golden ratio, as a signed word


@inline
def mix(digest: int, word: int) -> int:
    """The digest with one more word. `mix(0, word)` is a single multiplication."""
    return (digest ^ shift_right(digest, 32) ^ word) * GOLDEN


@inline
def hash_slot(word: int, bits: int) -> int:
    """The word's place in a table of `1 << bits` places; `bits` is at least 1."""
    return shift_right(mix(0, word), 64 - bits)
