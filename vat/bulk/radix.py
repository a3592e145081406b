"""Kernels that sort numbers and keep their places. A word holds a number, less the least, above its place."""

from vatmine.vat.jit import I32, I64, kernel
from vatmine.vat.jit.ops import clear, shift_right


@kernel
def to_words(numbers: I64, least: int, bits: int) -> None:
    """The place takes `bits`, and as many low bits of the number as fit take the rest."""
    for place in range(len(numbers)):
        numbers[place] = shift_right(numbers[place] - least << bits + 1, 1) | place


@kernel
def sort_by_digit(words: I64, shift: int, starts: I32, out: I64) -> None:
    """One pass of a radix sort. `starts` has room for each value of the digit, whose lowest bit is at `shift`."""
    mask, total = len(starts) - 1, 0
    clear(starts, 0, len(starts))
    for i in range(len(words)):
        starts[words[i] >> shift & mask] += 1
    for digit in range(len(starts)):
        starts[digit], total = total, total + starts[digit]
    for i in range(len(words)):
        word = words[i]
        digit = word >> shift & mask
        at = starts[digit]
        out[at], starts[digit] = word, at + 1


@kernel
def from_words(words: I64, least: int, bits: int, numbers: I64, places: I64) -> None:
    """Either result may take the room of `words`."""
    for i in range(len(words)):
        word = words[i]
        numbers[i], places[i] = least + (word >> bits), word & (1 << bits) - 1


KERNELS = (to_words, sort_by_digit, from_words)
