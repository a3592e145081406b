"""Read and compare text eight bytes at a time."""

from vatmine.vat.jit import U8, inline, kernel
from vatmine.vat.jit.ops import as_i64


@inline
def word_at(text: U8, at: int) -> int:
    """Eight bytes, the first lowest, with zeros past the end."""
    if at + 8 <= len(text):
        return int(as_i64(text[at : at + 8])[0])
    return _last_word(text, at)


@kernel
def _last_word(text: U8, at: int) -> int:
    word = 0
    for i in range(at, len(text)):
        word |= text[i] << 8 * (i - at)
    return word


@inline
def first_bytes(text: U8, at: int, length: int) -> int:
    """The word there, cut to `length` bytes if that is 0 to 7."""
    return word_at(text, at) & (1 << 8 * length) - 1 if length < 8 else word_at(text, at)


@inline
def same_bytes(a: U8, in_a: int, b: U8, in_b: int, length: int) -> bool:
    while length > 8:
        if word_at(a, in_a) != word_at(b, in_b):
            return False
        in_a, in_b, length = in_a + 8, in_b + 8, length - 8
    return first_bytes(a, in_a, length) == first_bytes(b, in_b, length)
