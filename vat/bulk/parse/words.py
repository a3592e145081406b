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
def same_bytes(text: U8, a: int, b: int, length: int) -> bool:
    while length > 8:
        if word_at(text, a) != word_at(text, b):
            return False
        a, b, length = a + 8, b + 8, length - 8
    return length == 0 or (word_at(text, a) ^ word_at(text, b)) << 64 - 8 * length == 0
