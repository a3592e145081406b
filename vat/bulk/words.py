"""Read and compare text eight bytes at a time."""

from vatmine.vat.jit import I64, U8, inline, kernel
from vatmine.vat.jit.ops import as_i64
from vatmine.vat.texts import Texts

AHEAD = 256  # strings to fetch at once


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
def fetch_starts(starts: I64, rows: I64, mask: int) -> int:
    """Bring the starts of some rows into the cache: a bare loop waits for many loads at once.

    Only the bits of `mask` name a row. The caller must keep the sum, or the loop is compiled away.
    """
    total = 0
    for i in range(len(rows)):
        total += starts[rows[i] & mask]
    return total


@inline
def fetch_texts(texts: Texts, rows: I64, mask: int) -> int:
    """The same for both ends of some strings."""
    total = fetch_starts(texts.starts, rows, mask)
    for i in range(len(rows) if len(texts.data) else 0):
        start, end = texts.starts[rows[i] & mask], texts.starts[(rows[i] & mask) + 1]
        total += texts.data[min(start, len(texts.data) - 1)] + texts.data[max(end - 1, 0)]
    return total


@inline
def same_bytes(a: U8, in_a: int, b: U8, in_b: int, length: int) -> bool:
    while length > 8:
        if word_at(a, in_a) != word_at(b, in_b):
            return False
        in_a, in_b, length = in_a + 8, in_b + 8, length - 8
    return first_bytes(a, in_a, length) == first_bytes(b, in_b, length)
